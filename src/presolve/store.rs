//! The domains during presolve, and a union-find over views.
//!
//! Variables that are views of one another form a class, and only its root has a domain. Every
//! member points straight at the root, since a union relabels the smaller class.
//!
//! Beyond [`VALUE_LIMIT`] a domain holds everything or nothing, which keeps its finite ends small.
//! That only relaxes it, and no solution lies there, as the limits are enforced in the end.

use crate::int_set::IntSet;
use crate::model::{Fact, Interval, Origin, VALUE_LIMIT, VariableId, View};

/// A bound beyond this is worth inferring, lest a sum be too large.
pub const WIDE: i64 = 1 << 31;

/// Why presolve ends early.
#[derive(Debug)]
pub enum Stop {
    Infeasible,
    /// Something about these variables exceeds the limits, perhaps in one constraint.
    TooLarge(Vec<VariableId>, Origin),
}

impl Stop {
    pub fn too_large(variables: impl Into<Vec<VariableId>>) -> Self {
        Self::TooLarge(variables.into(), Origin::default())
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// This variable as a view of its root, or as a constant.
    image: View,
    /// The class is a circular list.
    next: VariableId,
    /// For a root: the size of its class.
    size: u32,
    /// For a root: no member was declared with both bounds within the limit.
    open: bool,
    /// For a root: whether it has a lower and an upper bound, which its domain forgets if they
    /// lie beyond the limit.
    bounded: [bool; 2],
}

#[derive(Clone, Debug)]
pub struct Store {
    domains: Vec<IntSet>,
    nodes: Vec<Node>,
    /// Variables whose constraints may have a simpler form now. Each enters only a few times:
    /// when it is relabelled, or a wide bound of its class halves.
    pub changed: Vec<VariableId>,
}

impl Store {
    pub fn new(domains: Vec<IntSet>) -> Self {
        let nodes = domains.iter().enumerate().map(|(index, domain)| {
            let open = Interval::of_range(domain.bounds()).magnitude() > VALUE_LIMIT.into();
            Node::root(VariableId::at(index), open, has_bounds(domain))
        });
        Self { nodes: nodes.collect(), domains, changed: Vec::new() }
    }

    /// Must come before any other change.
    pub fn normalize_domains(&mut self) -> Result<(), Stop> {
        for variable in (1..self.domains.len()).map(VariableId::at) {
            if self.nodes[variable.index()].open {
                let domain = &mut self.domains[variable.index()];
                *domain = preimage(View::of(variable), domain);
            }
            self.normalize(variable)?;
        }
        Ok(())
    }

    /// Meaningful for the variables of resolved views.
    pub fn domains(&self) -> &[IntSet] {
        &self.domains
    }

    /// A new variable that counts from 0 to `last`, which is positive.
    pub fn add_counter(&mut self, last: i64) -> View {
        let variable = VariableId::at(self.domains.len());
        self.domains.push(IntSet::range(0, last));
        self.nodes.push(Node::root(variable, false, [true; 2]));
        View::of(variable)
    }

    pub fn into_domains(self) -> Vec<IntSet> {
        self.domains
    }

    /// Each variable as a view of its root, or as a constant.
    pub fn images(&self) -> impl Iterator<Item = View> + '_ {
        self.nodes.iter().map(|node| node.image)
    }

    pub fn resolve(&self, view: View) -> View {
        view.substitute(self.nodes[view.variable.index()].image)
    }

    pub fn class(&self, variable: VariableId) -> impl Iterator<Item = VariableId> + '_ {
        std::iter::successors(Some(variable), move |member| {
            Some(self.nodes[member.index()].next).filter(|&next| next != variable)
        })
    }

    /// Whether a root's bounds were left to the solver.
    pub fn is_open(&self, root: VariableId) -> bool {
        self.nodes[root.index()].open
            || self.domains[root.index()].size() > 2 * VALUE_LIMIT as u64 + 1
    }

    /// Whether the model is known to give the view an upper bound, however large.
    pub fn is_bounded_above(&self, view: View) -> bool {
        let view = self.resolve(view);
        self.nodes[view.variable.index()].bounded[usize::from(!view.negated)]
    }

    /// Records that the view has a lower bound, or an upper one.
    pub fn note_bounds(&mut self, view: View, [below, above]: [bool; 2]) {
        let view = self.resolve(view);
        let bounded = &mut self.nodes[view.variable.index()].bounded;
        bounded[usize::from(view.negated)] |= below;
        bounded[usize::from(!view.negated)] |= above;
    }

    pub fn apply(&mut self, fact: &Fact) -> Result<(), Stop> {
        match fact {
            Fact::Within(view, values) => self.restrict(*view, values),
            Fact::Same(left, right) => self.unify(*left, *right),
        }
    }

    pub fn restrict(&mut self, view: View, values: &IntSet) -> Result<(), Stop> {
        let view = self.resolve(view);
        if let Some(value) = view.as_constant() {
            return if values.contains(value) { Ok(()) } else { Err(Stop::Infeasible) };
        }
        let domain = &mut self.domains[view.variable.index()];
        if let [range] = *values.ranges()
            && Interval::of_range(range)
                .encloses(Interval::of_range(domain.bounds()).seen_through(view))
        {
            return Ok(());
        }
        let before = wideness(domain);
        *domain = domain.intersection(&preimage(view, values));
        if wideness(domain) != before {
            self.changed.extend(self.class(view.variable).collect::<Vec<_>>());
        }
        self.note_bounds(view, has_bounds(values));
        self.normalize(view.variable)
    }

    pub fn unify(&mut self, left: View, right: View) -> Result<(), Stop> {
        let (left, right) = (self.resolve(left), self.resolve(right));
        let size = |view: View| match view.as_constant() {
            Some(_) => u32::MAX,
            None => self.nodes[view.variable.index()].size,
        };
        let (kept, merged) = if size(left) >= size(right) { (left, right) } else { (right, left) };
        if let Some(value) = kept.as_constant() {
            return self.restrict(merged, &IntSet::range(value, value));
        }
        let image = merged.solve_for(kept);
        if image.variable != merged.variable {
            let domain = std::mem::take(&mut self.domains[merged.variable.index()]);
            self.absorb(merged.variable, image)?;
            self.restrict(image, &domain)?;
            return self.check_confined(image, &domain);
        }
        match (image.negated, image.offset) {
            (false, 0) => Ok(()),
            (true, sum) if sum % 2 == 0 => {
                self.unify(View::of(image.variable), View::constant(sum / 2))
            }
            _ => Err(Stop::Infeasible),
        }
    }

    /// Indices and Booleans rely on their narrow domains, so those must never be relaxed.
    fn check_confined(&self, view: View, domain: &IntSet) -> Result<(), Stop> {
        let view = self.resolve(view);
        let values = Interval::of(view, &self.domains);
        if domain.size() <= WIDE as u64 && !Interval::of_range(domain.bounds()).encloses(values) {
            return Err(Stop::too_large([view.variable]));
        }
        Ok(())
    }

    /// Replaces a root by a constant or a Boolean if its domain allows.
    fn normalize(&mut self, root: VariableId) -> Result<(), Stop> {
        let (low, high) = self.domains[root.index()].bounds();
        if low > high {
            Err(Stop::Infeasible)
        } else if low > VALUE_LIMIT || high < -VALUE_LIMIT {
            Err(Stop::too_large([root]))
        } else if low == high {
            self.relabel(root, View::constant(low))
        } else if low + 1 < high {
            Ok(())
        } else {
            self.shift_to_boolean(root, low)
        }
    }

    fn shift_to_boolean(&mut self, root: VariableId, low: i64) -> Result<(), Stop> {
        if low == 0 {
            return Ok(());
        }
        // A new variable, because views that are already resolved must keep their meaning.
        let boolean = self.add_counter(1);
        self.absorb(root, boolean + low)
    }

    /// Joins the class of `root` to that of `image`, which it equals.
    fn absorb(&mut self, root: VariableId, image: View) -> Result<(), Stop> {
        self.relabel(root, image)?;
        let merged = self.nodes[root.index()];
        let kept = &mut self.nodes[image.variable.index()];
        kept.size += merged.size;
        kept.open &= merged.open;
        self.nodes[root.index()].next = std::mem::replace(&mut kept.next, merged.next);
        self.note_bounds(image, merged.bounded);
        Ok(())
    }

    fn relabel(&mut self, root: VariableId, image: View) -> Result<(), Stop> {
        let mut member = root;
        loop {
            let node = &mut self.nodes[member.index()];
            node.image = node.image.substitute(image);
            if node.image.offset.abs() > VALUE_LIMIT {
                return Err(Stop::too_large([root, image.variable]));
            }
            self.changed.push(member);
            member = node.next;
            if member == root {
                return Ok(());
            }
        }
    }
}

impl Node {
    fn root(variable: VariableId, open: bool, bounded: [bool; 2]) -> Self {
        Self { image: View::of(variable), next: variable, size: 1, open, bounded }
    }
}

fn has_bounds(values: &IntSet) -> [bool; 2] {
    let (low, high) = values.bounds();
    [low != i64::MIN, high != i64::MAX]
}

/// The values of the variable that put the view in `values`, relaxed beyond the limit.
fn preimage(view: View, values: &IntSet) -> IntSet {
    IntSet::from_ranges(values.ranges().iter().map(|&range| {
        let shifted = Interval::of_range(range) - Interval::point(view.offset);
        let (low, high) = (if view.negated { -shifted } else { shifted }).to_range();
        (
            if low < -VALUE_LIMIT { i64::MIN } else { low.min(VALUE_LIMIT + 1) },
            if high > VALUE_LIMIT { i64::MAX } else { high.max(-VALUE_LIMIT - 1) },
        )
    }))
}

/// Changes when a bound beyond [`WIDE`] loses a binary digit, or only two values are left.
fn wideness(domain: &IntSet) -> (u32, u32, bool) {
    let (low, high) = domain.bounds();
    (low.min(-WIDE).unsigned_abs().ilog2(), high.max(WIDE).ilog2(), high.abs_diff(low) == 1)
}
