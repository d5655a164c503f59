//! The records of the comparisons, sums, functions and array accesses.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::builder::{Builder, queue_for};
use crate::int_set::IntSet;
use crate::kernel::layout::{self, BITS_PER_PART, Kind, Queue, words_in};
use crate::model::{Constraint, Linear, Relation, Term, VariableId, View};

/// A longer clause is queued, so that it is scanned once for many falsified literals.
const SHORT_CLAUSE: usize = 8;

/// A sum or a maximum of up to this many items takes less time to run than to queue.
const SHORT_ARITHMETIC: usize = 4;

fn queue_unless_short(items: usize) -> Queue {
    if items <= SHORT_ARITHMETIC { Queue::None } else { queue_for(items) }
}

/// The slot that says whether a Boolean is true.
fn literal(boolean: View) -> i64 {
    boolean.as_constant().unwrap_or_else(|| layout::View::from(boolean).bound)
}

impl Builder<'_> {
    pub fn post(&mut self, constraint: &Constraint) {
        match *constraint {
            Constraint::Clause(ref literals) => self.clause(literals),
            Constraint::Linear(ref linear) => self.linear(linear),
            Constraint::Equal { when, unless, left, right } => {
                self.equal(when, unless, left, right)
            }
            Constraint::Member { guard, item, ref set } => {
                self.member(guard, item, set);
            }
            Constraint::Product { left, right, result } => {
                self.operation(Kind::Product, [left, right, result])
            }
            Constraint::Power { base, exponent, result } => {
                self.operation(Kind::Power, [base, exponent, result])
            }
            Constraint::Maximum { ref items, result } => self.maximum(items, result),
            Constraint::Lookup { index, ref values, result } => self.lookup(index, values, result),
            Constraint::Element { index, ref items, result } => self.element(index, items, result),
            Constraint::Global(ref global) => self.global(global),
        }
    }

    /// Holes that no bitmap records are enforced at the bounds.
    pub fn post_sparse_domains(&mut self) {
        for (index, domain) in self.model.domains.iter().enumerate() {
            let item = View::of(VariableId::at(index));
            if domain.has_holes() && !self.has_bitmap(item) {
                self.outlines[index].ranges = self.member(View::TRUE, item, domain);
            }
        }
    }

    fn clause(&mut self, booleans: &[View]) {
        let queue = if booleans.len() <= SHORT_CLAUSE { Queue::None } else { Queue::Lane };
        let head = self.begin(Kind::Clause, queue, SHORT_CLAUSE);
        self.append(&[layout::Clause { head, count: booleans.len() as i64 }]);
        for &boolean in booleans {
            self.words.push(literal(boolean));
            self.on_lower(!boolean);
        }
    }

    fn linear(&mut self, linear: &Linear) {
        let Linear { guard, ref terms, relation, constant } = *linear;
        if relation == Relation::NotEqual {
            self.sum(Kind::LinearNotEqual, Queue::Lane, guard, terms, constant);
            return terms.iter().for_each(|term| self.on_fixed_or_exposed(term.view));
        }
        self.at_most(guard, terms, constant);
        if relation == Relation::Equal {
            let turned: Vec<_> =
                terms.iter().map(|&term| Term { view: -term.view, ..term }).collect();
            self.at_most(guard, &turned, -constant);
        }
    }

    fn at_most(&mut self, guard: View, terms: &[Term], constant: i64) {
        match *terms {
            [Term { coefficient: 1, view }] => {
                self.precedence(guard, view, View::constant(0), constant)
            }
            [Term { coefficient: 1, view: first }, Term { coefficient: 1, view: second }] => {
                self.precedence(guard, first, second, constant);
            }
            _ => {
                self.sum(Kind::Linear, queue_unless_short(terms.len()), guard, terms, constant);
                terms.iter().for_each(|term| self.on_lower(term.view));
            }
        }
    }

    fn sum(&mut self, kind: Kind, queue: Queue, guard: View, terms: &[Term], constant: i64) {
        let head = self.begin(kind, queue, terms.len());
        self.append(&[layout::Linear {
            head,
            guard: literal(guard),
            count: terms.len() as i64,
            constant_low: constant & i64::from(u32::MAX),
            constant_high: constant >> u32::BITS,
        }]);
        for term in terms {
            let term = layout::Term {
                coefficient: self.value(term.coefficient),
                bound: self.view(term.view).bound,
            };
            self.append(&[term]);
        }
        self.on_lower(guard);
    }

    /// `guard -> first + second <= limit`.
    fn precedence(&mut self, guard: View, first: View, second: View, limit: i64) {
        let limit = limit - first.offset - second.offset;
        let [first, second] = [first, second].map(|view| View { offset: 0, ..view });
        let ((first_low, first_high), (second_low, second_high)) =
            (self.model.bounds(first), self.model.bounds(second));
        if first_high + second_high <= limit {
            return;
        }
        let limit = limit.max(first_low + second_low - 1);
        let head = self.begin(Kind::Precedence, Queue::None, 1);
        let (first_bound, second_bound) = (self.view(first).bound, self.view(second).bound);
        self.append(&[layout::Precedence {
            head,
            guard: literal(guard),
            first: first_bound,
            second: second_bound,
            limit,
        }]);
        self.on_lower(guard);
        if second.as_constant().is_some() {
            self.on_value(first, limit);
        } else {
            self.on_lower(first);
            self.on_lower(second);
        }
    }

    fn equal(&mut self, when: View, unless: View, left: View, right: View) {
        let (when_literal, unless_literal) = (literal(when), literal(unless));
        if let Some(value) = right.as_constant() {
            let head = self.begin(Kind::EqualValue, Queue::None, 1);
            let bound = self.view(View::of(left.variable)).bound;
            let record = layout::EqualValue {
                head,
                when: when_literal,
                unless: unless_literal,
                bound,
                value: self.value(left.invert(value)),
            };
            self.append(&[record]);
            self.on_value(left, value);
        } else {
            let head = self.begin(Kind::Equal, Queue::None, 1);
            let record = layout::Equal {
                head,
                when: when_literal,
                unless: unless_literal,
                left: self.view(left),
                right: self.view(right),
            };
            self.append(&[record]);
            for side in [left, right] {
                if when == View::FALSE {
                    self.on_fixed_or_exposed(side)
                } else {
                    self.on_domain(side)
                }
            }
        }
        self.on_lower(when);
        self.on_lower(unless);
    }

    /// Returns a reference to the set's range list.
    fn member(&mut self, guard: View, item: View, set: &IntSet) -> i64 {
        let allowed = self.range_list(set, self.model.bounds(item));
        let head = self.begin(Kind::Member, Queue::Lane, 4);
        let record = layout::Member { head, guard: literal(guard), item: self.view(item), allowed };
        self.append(&[record]);
        self.on_lower(guard);
        if guard == View::TRUE {
            self.on_bounds(item)
        } else {
            self.on_domain(item)
        }
        allowed
    }

    fn operation(&mut self, kind: Kind, arguments: [View; 3]) {
        let head = self.begin(kind, Queue::Lane, 8);
        let [left, right, result] = arguments.map(|view| self.view(view));
        self.append(&[layout::Operation { head, left, right, result }]);
        arguments.into_iter().for_each(|view| self.on_bounds(view));
    }

    fn maximum(&mut self, items: &[View], result: View) {
        items.iter().for_each(|&item| self.precedence(View::TRUE, item, -result, 0));
        let head = self.begin(Kind::Maximum, queue_unless_short(items.len()), items.len());
        let record = layout::Maximum { head, result: self.view(result), count: items.len() as i64 };
        let views = self.views(items);
        self.append(&[record]);
        self.append(&views);
        self.on_lower(result);
        items.iter().for_each(|&item| self.on_lower(-item));
    }

    /// The array's entries in the order of the index's bitmap.
    fn by_bit<T: Copy>(&self, index: View, array: &[T]) -> Vec<T> {
        let (low, high) = self.model.domains[index.variable.index()].bounds();
        (low..=high).map(|value| array[index.apply(value) as usize]).collect()
    }

    /// A lookup record with only its arrays filled in.
    fn lookup_arrays(&mut self, values: &[i64]) -> layout::Lookup {
        let mut masks: BTreeMap<i64, Vec<layout::Mask>> = BTreeMap::new();
        for (position, &value) in (0..).zip(values) {
            let (part, bits) = (position / BITS_PER_PART, 1 << (position % BITS_PER_PART));
            let masks = masks.entry(self.value(value)).or_default();
            match masks.last_mut() {
                Some(last) if last.part == part => last.bits |= bits,
                _ => masks.push(layout::Mask { part, bits }),
            }
        }
        let supports: Vec<_> = (masks.iter())
            .map(|(&value, masks)| layout::Support {
                value,
                first: self.append(masks),
                end: self.words.len() as i64,
            })
            .collect();
        layout::Lookup {
            values: self.append(values),
            supports: self.append(&supports),
            count: supports.len() as i64,
            ..Default::default()
        }
    }

    fn lookup(&mut self, index: View, array: &Arc<[i64]>, result: View) {
        let (first, last) = self.model.bounds(index);
        let key = (array.as_ptr() as usize, index.negated, first, last);
        let arrays = self
            .tables
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.lookup_arrays(&self.by_bit(index, array)));
        self.tables.insert(key, arrays);
        let mut cost = (last - first + 1) as usize;
        if self.has_bitmap(result) {
            let supports: &[layout::Support] = bytemuck::cast_slice(
                &self.words[arrays.supports as usize..]
                    [..arrays.count as usize * words_in::<layout::Support>()],
            );
            cost = supports.iter().map(|support| (support.end - support.first) as usize).sum();
            let values: IntSet = supports.iter().map(|support| support.value).collect();
            let domain = self.model.domain(result);
            if domain.intersection(&values) != domain {
                self.member(View::TRUE, result, &values);
            }
        }
        let head = self.begin(Kind::Lookup, queue_for(cost / 2), cost);
        let record = layout::Lookup {
            head,
            index: self.view(View::of(index.variable)).bound,
            result: self.view(result),
            ..arrays
        };
        self.append(&[record]);
        self.on_domain(index);
        self.on_domain(result);
    }

    fn element(&mut self, index: View, items: &[View], result: View) {
        let items = self.by_bit(index, items);
        let head = self.begin(Kind::Element, queue_for(2 * items.len()), 4 * items.len());
        let bound = self.view(View::of(index.variable)).bound;
        let record = layout::Element {
            head,
            index: bound,
            result: self.view(result),
            count: items.len() as i64,
        };
        let views = self.views(&items);
        self.append(&[record]);
        self.append(&views);
        items.into_iter().chain([index, result]).for_each(|view| self.on_domain(view));
    }
}
