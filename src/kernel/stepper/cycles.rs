//! Refutes cycles such as `x < y < x`, round which propagation would creep across whole domains.
//!
//! The constraints on the creeping variables are relaxed to inequalities, from which those variables
//! are eliminated one by one (Fourier and Motzkin, with Pugh's rounding for integers). An inequality
//! that overflows is left out, so a refutation is always sound.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;

use crate::model::{
    Constraint, Diffn, Disjunctive, Global, Linear, Model, Relation, Span, VariableId, View,
};

/// Elimination can square the number of inequalities, so an attempt ends after handling this many.
const EFFORT: usize = 1 << 18;
/// Weakening a refutation may take this many times the effort of finding it.
const WEAKENING_FACTOR: usize = 512;
/// The most tasks or boxes of one constraint whose pairs are tried.
const MOST_SHAPES: usize = 8;

/// A variable's bounds so far, and whether they are still moving.
#[derive(Clone, Copy)]
pub struct Progress {
    pub bounds: (i64, i64),
    pub creeps: bool,
}

/// Whether a model in normal form surely has no solution within the bounds, given by variable.
pub fn refutes(model: &Model, progress: &[Progress]) -> bool {
    contradict(&on_creeping(model, progress), progress, &mut { EFFORT })
}

/// As [`refutes`], with few and weak bounds that suffice for that, as slots of the store `root` with
/// their least values. It gives up on finding one after about `effort` inequalities.
pub fn refutation(
    model: &Model,
    progress: Vec<Progress>,
    root: &[i64],
    effort: usize,
) -> Option<Vec<(usize, i64)>> {
    let (constraints, granted) = (on_creeping(model, &progress), effort.min(EFFORT));
    let mut left = granted;
    if !contradict(&constraints, &progress, &mut left) {
        return None;
    }
    let mut variables = BTreeSet::new();
    for constraint in &constraints {
        constraint.for_each_view(|view| _ = variables.insert(view.variable.index()));
    }
    let widest = |variable: usize| (root[2 * variable], -root[2 * variable + 1]);
    let mut variables = Vec::from_iter(variables);
    // A nogood over wide variables may be needed again for each of their values.
    variables.sort_by_key(|&variable| Reverse(widest(variable).1.abs_diff(widest(variable).0)));
    let effort = ((granted - left) * WEAKENING_FACTOR).min(EFFORT);
    let mut refuted = Refuted { constraints, progress, effort };
    variables.retain(|&variable| !refuted.holds_within(variable, widest(variable)));
    let slots = variables.into_iter().flat_map(|variable| [2 * variable, 2 * variable + 1]);
    let weakest = slots.map(|slot| (slot, refuted.weaken(slot, root[slot])));
    Some(weakest.filter(|&(slot, least)| least > root[slot]).collect())
}

/// Constraints that have no solution within some bounds, while those are widened.
struct Refuted<'m> {
    constraints: Vec<&'m Constraint>,
    progress: Vec<Progress>,
    effort: usize,
}

impl Refuted<'_> {
    /// Takes wider bounds for a variable, if the refutation survives that. The variable is then
    /// eliminated like one that creeps, so it may cancel out, as `z` does in `x + z < y <= x + z`.
    fn holds_within(&mut self, variable: usize, bounds: (i64, i64)) -> bool {
        let before = self.progress[variable];
        if bounds == before.bounds {
            return true;
        }
        self.progress[variable] = Progress { bounds, creeps: true };
        let holds = contradict(&self.constraints, &self.progress, &mut self.effort);
        if !holds {
            self.progress[variable] = before;
        }
        holds
    }

    /// Lowers a slot towards its value at the root, by bisection. Returns how far it got.
    fn weaken(&mut self, slot: usize, at_root: i64) -> i64 {
        let (variable, is_lower) = (slot / 2, slot.is_multiple_of(2));
        let (low, high) = self.progress[variable].bounds;
        let (mut enough, mut too_weak) = (if is_lower { low } else { -high }, at_root - 1);
        // Mostly a bound is not needed at all, or just as it is.
        let mut guesses = [at_root, enough - 1].into_iter();
        while too_weak + 1 < enough {
            let least = guesses.next().unwrap_or(too_weak.midpoint(enough));
            let bounds = if is_lower { (least, high) } else { (low, -least) };
            *if self.holds_within(variable, bounds) { &mut enough } else { &mut too_weak } = least;
        }
        enough
    }
}

/// The constraints that have a creeping variable.
fn on_creeping<'m>(model: &'m Model, progress: &[Progress]) -> Vec<&'m Constraint> {
    let has_creeping = |constraint: &&Constraint| {
        let mut creeps = false;
        constraint.for_each_view(|view| creeps |= progress[view.variable.index()].creeps);
        creeps
    };
    model.constraints.iter().filter(has_creeping).collect()
}

fn contradict(constraints: &[&Constraint], progress: &[Progress], effort: &mut usize) -> bool {
    if *effort == 0 {
        return false;
    }
    *effort = effort.saturating_sub(constraints.len()).max(1);
    let relaxer = Relaxer { progress };
    let mut system = System::default();
    let mut disjunctions = Vec::new();
    for constraint in constraints {
        system.extend(relaxer.consequences(constraint));
        disjunctions.extend(relaxer.disjunctions(constraint));
    }
    for (index, &Progress { bounds: (low, high), creeps }) in progress.iter().enumerate() {
        let view = View::of(VariableId::at(index));
        if creeps {
            system.extend(relaxer.at_most(View::constant(low), view));
            system.extend(relaxer.at_most(view, View::constant(high)));
        }
    }
    let mut refutes_case = |case: Vec<Inequality>| {
        *effort > 0 && {
            let mut system = system.clone();
            system.extend(case);
            system.yields_contradiction(effort)
        }
    };
    refutes_case(Vec::new())
        || disjunctions.into_iter().any(|cases| cases.into_iter().all(&mut refutes_case))
}

/// Coefficients, none of which is 0.
type Sum = BTreeMap<VariableId, i128>;

/// Lists of inequalities, one of which holds.
type Disjunction = Vec<Vec<Inequality>>;

struct Inequality {
    sum: Sum,
    limit: i128,
}

impl Inequality {
    /// `terms` add up to at most `limit`. `None` on overflow.
    fn new(terms: impl IntoIterator<Item = (VariableId, i128)>, limit: i128) -> Option<Self> {
        let mut sum = Sum::new();
        for (variable, coefficient) in terms {
            let total = sum.entry(variable).or_default();
            // Such a coefficient can be negated.
            *total = total.checked_add(coefficient).filter(|&total| total != i128::MIN)?;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        let factor = sum.values().fold(0, |factor, coefficient| coefficient.gcd(&factor)).max(1);
        sum.values_mut().for_each(|coefficient| *coefficient /= factor);
        Some(Self { sum, limit: limit.div_euclid(factor) })
    }

    /// What follows without `variable`, whose coefficient is positive here and negative in `other`.
    fn cancel(&self, other: &Self, variable: VariableId) -> Option<Self> {
        let (mut terms, mut limit) = (Vec::new(), 0_i128);
        for (part, weight) in [(self, -other.sum[&variable]), (other, self.sum[&variable])] {
            limit = limit.checked_add(part.limit.checked_mul(weight)?)?;
            for (&variable, coefficient) in &part.sum {
                terms.push((variable, coefficient.checked_mul(weight)?));
            }
        }
        Self::new(terms, limit)
    }
}

/// The tightest limit of each sum.
#[derive(Clone, Default)]
struct System(BTreeMap<Sum, i128>);

impl System {
    fn extend(&mut self, inequalities: impl IntoIterator<Item = Inequality>) {
        for Inequality { sum, limit } in inequalities {
            self.0.entry(sum).and_modify(|known| *known = limit.min(*known)).or_insert(limit);
        }
    }

    fn yields_contradiction(mut self, effort: &mut usize) -> bool {
        while self.0.get(&Sum::new()).is_none_or(|&limit| limit >= 0) {
            let Some((variable, pairs)) = self.cheapest_variable() else { return false };
            *effort = effort.saturating_sub(pairs + self.0.len());
            if *effort == 0 {
                return false;
            }
            let (mut above, mut below) = (Vec::new(), Vec::new());
            for (sum, limit) in std::mem::take(&mut self.0) {
                match sum.get(&variable) {
                    None => self.extend([Inequality { sum, limit }]),
                    Some(1..) => above.push(Inequality { sum, limit }),
                    Some(_) => below.push(Inequality { sum, limit }),
                }
            }
            for upper in &above {
                self.extend(below.iter().filter_map(|lower| upper.cancel(lower, variable)));
            }
        }
        true
    }

    /// The variable with the fewest pairs of an upper and a lower limit, and their number.
    fn cheapest_variable(&self) -> Option<(VariableId, usize)> {
        let mut counts = BTreeMap::<_, [usize; 2]>::new();
        for (&variable, &coefficient) in self.0.keys().flatten() {
            counts.entry(variable).or_default()[usize::from(coefficient > 0)] += 1;
        }
        let pairs = counts.into_iter().map(|(variable, [below, above])| (variable, below * above));
        pairs.min_by_key(|&(_, pairs)| pairs)
    }
}

/// Turns constraints into inequalities over the creeping variables alone.
struct Relaxer<'a> {
    progress: &'a [Progress],
}

impl Relaxer<'_> {
    fn consequences(&self, constraint: &Constraint) -> Vec<Inequality> {
        let is_true = |guard| self.bounds(guard).0 == 1;
        match *constraint {
            Constraint::Linear(Linear { guard, ref terms, relation, constant })
                if is_true(guard) =>
            {
                let signs: &[i128] = match relation {
                    Relation::AtMost => &[1],
                    Relation::Equal => &[1, -1],
                    Relation::NotEqual => &[],
                };
                let side = |&sign: &i128| {
                    let terms =
                        terms.iter().map(|term| (sign * i128::from(term.coefficient), term.view));
                    self.sum(terms, sign * i128::from(constant))
                };
                signs.iter().filter_map(side).collect()
            }
            Constraint::Equal { when, left, right, .. } if is_true(when) => self.equal(left, right),
            Constraint::Maximum { ref items, result } => {
                items.iter().filter_map(|&item| self.at_most(item, result)).collect()
            }
            Constraint::Product { left, right, result } => self.envelope(left, right, result),
            _ => Vec::new(),
        }
    }

    fn disjunctions(&self, constraint: &Constraint) -> Vec<Disjunction> {
        let one_of =
            |items: &[View], result| items.iter().map(|&item| self.equal(item, result)).collect();
        match *constraint {
            Constraint::Maximum { ref items, result } => vec![one_of(items, result)],
            Constraint::Element { index, ref items, result } => {
                let (first, last) = self.bounds(index);
                let reachable = items.get(first as usize..=last as usize);
                reachable.map(|items| one_of(items, result)).into_iter().collect()
            }
            Constraint::Global(Global::Disjunctive(Disjunctive { ref tasks, strict })) => {
                self.apart(tasks.chunks(1).filter(|task| strict || self.is_solid(task)))
            }
            Constraint::Global(Global::Diffn(Diffn { ref boxes, strict })) => {
                let boxes = boxes.iter().map(|sides| &sides[..]);
                self.apart(boxes.filter(|sides| strict || self.is_solid(sides)))
            }
            _ => Vec::new(),
        }
    }

    fn is_solid(&self, sides: &[Span]) -> bool {
        sides.iter().all(|side| self.bounds(side.length).0 > 0)
    }

    /// For each pair of shapes that creep: on some axis, one ends before the other starts.
    fn apart<'s>(&self, shapes: impl Iterator<Item = &'s [Span]>) -> Vec<Disjunction> {
        let creeps = |view: View| self.progress[view.variable.index()].creeps;
        let shapes = shapes
            .filter(|sides| sides.iter().any(|side| creeps(side.start) || creeps(side.length)));
        let shapes: Vec<_> = shapes.take(MOST_SHAPES).collect();
        let before = |first: &Span, second: &Span| {
            Vec::from_iter(self.sum([(1, first.start), (1, first.length), (-1, second.start)], 0))
        };
        let mut disjunctions = Vec::new();
        for (position, first) in shapes.iter().enumerate() {
            for second in &shapes[..position] {
                let axes = first.iter().zip(*second);
                disjunctions.push(axes.flat_map(|(a, b)| [before(a, b), before(b, a)]).collect());
            }
        }
        disjunctions
    }

    /// McCormick's: the factors' distances from their bounds have a product that is not negative.
    fn envelope(&self, left: View, right: View, result: View) -> Vec<Inequality> {
        let ends = |view| {
            let (low, high) = self.bounds(view);
            [(1, i128::from(low)), (-1, i128::from(high))]
        };
        let corners = ends(left).into_iter().flat_map(|end| ends(right).map(|other| (end, other)));
        let planes = corners.filter_map(|((left_sign, left_end), (right_sign, right_end))| {
            let sign = left_sign * right_sign;
            let terms = [(-sign, result), (sign * right_end, left), (sign * left_end, right)];
            self.sum(terms, sign * left_end * right_end)
        });
        planes.collect()
    }

    fn equal(&self, left: View, right: View) -> Vec<Inequality> {
        self.at_most(left, right).into_iter().chain(self.at_most(right, left)).collect()
    }

    fn at_most(&self, left: View, right: View) -> Option<Inequality> {
        self.sum([(1, left), (-1, right)], 0)
    }

    /// The terms add up to at most `limit`. One that does not creep counts with its least value.
    fn sum(
        &self,
        terms: impl IntoIterator<Item = (i128, View)>,
        mut limit: i128,
    ) -> Option<Inequality> {
        let mut creeping = Vec::new();
        for (coefficient, view) in terms {
            let (low, high) = self.bounds(view);
            let known = if self.progress[view.variable.index()].creeps {
                creeping
                    .push((view.variable, if view.negated { -coefficient } else { coefficient }));
                view.offset
            } else if coefficient > 0 {
                low
            } else {
                high
            };
            limit = limit.checked_sub(coefficient.checked_mul(known.into())?)?;
        }
        Inequality::new(creeping, limit)
    }

    fn bounds(&self, view: View) -> (i64, i64) {
        view.bounds_for(self.progress[view.variable.index()].bounds)
    }
}
