//! `all_different`, with or without exceptions, by a matching of the items to their values.
//!
//! Method       Régin's (AAAI 1994), repairing the last run's matching. An item leads to the owners
//!              of its values. A strongly connected component that leads to no spare value is, with
//!              all that it leads to, a Hall set: it needs its values for itself.
//! Consistency  Domain, given that the kernels remove the values of fixed items.
//! Cost         O(m) for m values in all the domains, and as much for each item that is rematched.
//! Reason       The Hall set's items lack every other value (Downing, Feydy and Stuckey,
//!              "Explaining alldifferent", ACSC 2012).

use std::ops::Range;

use super::deduction::{Deduction, at_least, at_most, rises};
use super::redundant::Filter;
use crate::cdcl::literal::Literal;
use crate::cdcl::propagator::{Event, Failure};
use crate::cdcl::trail::Trail;
use crate::int_set::IntSet;
use crate::kernel::layout::{BITS_PER_PART, Test};
use crate::model::View;

/// An item's value, counted from the least of any item.
type Value = usize;

/// What one run knows of an item.
#[derive(Clone, Default)]
struct Vertex {
    /// Its domain, within `Matching::edges`. That of a fixed item is left empty.
    edges: Range<usize>,
    /// The last walk that came here.
    walk: u64,
    /// For Tarjan's search: its place on the stack, and the lowest that it leads to.
    lowest: Option<usize>,
    /// The first item of its component, once that is complete.
    component: Option<usize>,
    leads_to_spare: bool,
}

/// Each item has a bitmap or at most two values. Recursion goes as deep as there are items.
pub struct Matching {
    items: Vec<View>,
    least: i64,
    is_excepted: Vec<bool>,
    /// By item. It outlives a run, but only as a hint.
    matched: Vec<Value>,
    /// By value. An excepted one has no owner, and so is always spare.
    owners: Vec<Option<usize>>,
    vertices: Vec<Vertex>,
    edges: Vec<Value>,
    walk: u64,
    stack: Vec<usize>,
    /// Each with the component that needs the value.
    removals: Vec<(usize, usize, Value)>,
}

/// In ascending order.
fn for_each_value(trail: &Trail, variable: usize, mut visit: impl FnMut(i64)) {
    let (low, high) = trail.bounds(variable);
    if !trail.has_bitmap(variable) {
        return (low..=high).for_each(visit);
    }
    let layout = trail.stepper.image.variables()[variable];
    for part in (low - layout.base) / BITS_PER_PART..=(high - layout.base) / BITS_PER_PART {
        let mut bits = trail.stepper.slot((layout.bitmap + part) as usize) as u32;
        while bits != 0 {
            let value = layout.base + part * BITS_PER_PART + i64::from(bits.trailing_zeros());
            bits &= bits - 1;
            if (low..=high).contains(&value) {
                visit(value);
            }
        }
    }
}

impl Matching {
    /// No item ever has a value outside `least..=greatest`.
    pub fn new(items: Vec<View>, except: &IntSet, (least, greatest): (i64, i64)) -> Self {
        let is_excepted: Vec<_> = (least..=greatest).map(|value| except.contains(value)).collect();
        Self {
            least,
            matched: vec![0; items.len()],
            owners: vec![None; is_excepted.len()],
            is_excepted,
            items,
            vertices: Vec::new(),
            edges: Vec::new(),
            walk: 0,
            stack: Vec::new(),
            removals: Vec::new(),
        }
    }

    fn read(&mut self, trail: &Trail) {
        self.vertices.clear();
        self.edges.clear();
        for item in &self.items {
            let (variable, first) = (item.variable.index(), self.edges.len());
            let (low, high) = trail.bounds(variable);
            if low < high {
                let add = |value| self.edges.push((item.apply(value) - self.least) as Value);
                for_each_value(trail, variable, add);
            }
            self.vertices.push(Vertex { edges: first..self.edges.len(), ..Vertex::default() });
        }
    }

    fn domain(&self, item: usize) -> &[Value] {
        &self.edges[self.vertices[item].edges.clone()]
    }

    fn assign(&mut self, item: usize, value: Value) {
        self.matched[item] = value;
        self.owners[value] = (!self.is_excepted[value]).then_some(item);
    }

    fn match_all(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.owners.fill(None);
        self.stack.clear();
        for item in 0..self.items.len() {
            let hint = self.matched[item];
            if self.owners[hint].is_none() && self.domain(item).contains(&hint) {
                self.assign(item, hint);
            } else if !self.domain(item).is_empty() {
                self.stack.push(item);
            }
        }
        while let Some(item) = self.stack.pop() {
            self.walk += 1;
            if !self.augment(deduction, item) {
                self.cite_confinement(deduction, item);
                return deduction.conclude(Literal::FALSE);
            }
        }
        Ok(())
    }

    /// Finds a value for an item, moving other items on if need be.
    fn augment(&mut self, deduction: &mut Deduction, item: usize) -> bool {
        if std::mem::replace(&mut self.vertices[item].walk, self.walk) == self.walk {
            return false;
        }
        let edges = self.vertices[item].edges.clone();
        deduction.charge(edges.len() / 2);
        let spare = edges.clone().find(|&edge| self.owners[self.edges[edge]].is_none());
        let edge = spare.or_else(|| {
            edges.into_iter().find(|&edge| {
                self.owners[self.edges[edge]].is_some_and(|owner| self.augment(deduction, owner))
            })
        });
        edge.inspect(|&edge| self.assign(item, self.edges[edge])).is_some()
    }

    /// Tarjan's search, which notes the edges that enter a Hall set from outside.
    fn find_components(&mut self, item: usize) {
        let place = self.stack.len();
        self.stack.push(item);
        self.vertices[item].lowest = Some(place);
        let (mut lowest, mut leads_to_spare) = (place, false);
        for edge in self.vertices[item].edges.clone() {
            let value = self.edges[edge];
            let Some(owner) = self.owners[value] else {
                leads_to_spare = true;
                continue;
            };
            if self.vertices[owner].lowest.is_none() {
                self.find_components(owner);
            }
            let next = &self.vertices[owner];
            leads_to_spare |= next.leads_to_spare;
            match next.component {
                None => lowest = lowest.min(next.lowest.unwrap_or(place)),
                Some(_) if next.leads_to_spare => {}
                Some(component) => self.removals.push((component, item, value)),
            }
        }
        self.vertices[item].lowest = Some(lowest);
        self.vertices[item].leads_to_spare = leads_to_spare;
        if lowest == place {
            for member in self.stack.drain(place..) {
                self.vertices[member].component = Some(item);
                self.vertices[member].leads_to_spare = leads_to_spare;
            }
        }
    }

    /// Cites that an item, and those that it leads to, have no values but the ones that they own.
    fn cite_confinement(&mut self, deduction: &mut Deduction, first: usize) {
        self.walk += 1;
        self.vertices[first].walk = self.walk;
        self.stack.clear();
        self.stack.push(first);
        let (mut low, mut high, mut visited) = (Value::MAX, 0, 0);
        while let Some(&item) = self.stack.get(visited) {
            visited += 1;
            for &value in &self.edges[self.vertices[item].edges.clone()] {
                (low, high) = (low.min(value), high.max(value));
                let owner = self.owners[value].expect("a Hall set has no spare value");
                if std::mem::replace(&mut self.vertices[owner].walk, self.walk) != self.walk {
                    self.stack.push(owner);
                }
            }
        }
        let is_inside = |owner: usize| self.vertices[owner].walk == self.walk;
        for &item in &self.stack {
            let view = self.items[item];
            if !deduction.has_bitmap(view.variable.index()) {
                deduction.cite(at_least(view, deduction.low(view)));
                deduction.cite(at_most(view, deduction.high(view)));
                continue;
            }
            deduction.charge((high - low) / 2);
            deduction.cite(at_least(view, self.least + low as i64));
            deduction.cite(at_most(view, self.least + high as i64));
            for gap in (low..high).filter(|&value| !self.owners[value].is_some_and(is_inside)) {
                deduction.cite(self.lacks(item, gap));
            }
        }
    }

    fn lacks(&self, item: usize, value: Value) -> Literal {
        let view = self.items[item];
        Literal::new(view.variable.index(), Test::NotEqual, view.invert(self.least + value as i64))
    }
}

impl Filter for Matching {
    fn events(&self) -> Vec<Event> {
        let events = |&item: &View| [rises(item), rises(-item), Event::Hole(item.variable.index())];
        self.items.iter().flat_map(events).collect()
    }

    fn filter(&mut self, deduction: &mut Deduction) -> Result<(), Failure> {
        self.read(deduction);
        deduction.charge(2 * self.items.len() + 2 * self.edges.len() / 3 + self.owners.len() / 16);
        self.match_all(deduction)?;
        self.removals.clear();
        for item in 0..self.items.len() {
            if self.vertices[item].lowest.is_none() {
                self.find_components(item);
            }
        }
        self.removals.sort_unstable();
        let mut cited = None;
        for place in 0..self.removals.len() {
            let (component, item, value) = self.removals[place];
            if cited.replace(component) == Some(component) {
                deduction.conclude_too(self.lacks(item, value))?;
            } else {
                self.cite_confinement(deduction, component);
                deduction.conclude(self.lacks(item, value))?;
            }
        }
        Ok(())
    }
}
