//! Eliminates a variable that equals another when some Boolean is true and a constant otherwise,
//! and that nothing else uses. That is what is left of an optional task's own start.

use smallvec::SmallVec;

use crate::int_set::IntSet;
use crate::model::{Constraint, Model, Recovery, Term, View};
use crate::presolve::simplifier::{Position, Simplifier};
use crate::presolve::store::Stop;

/// The constraints that have each variable; `None` for one that must stay.
type Uses<'s> = Vec<Option<SmallVec<[(Position, &'s Constraint); 2]>>>;

/// A variable is `original` if `presence` is true, and `default` if not.
struct Replica {
    presence: View,
    original: View,
    default: i64,
    /// What it may be if present.
    values: IntSet,
    /// The two equalities.
    positions: [Position; 2],
    /// A Boolean that only links the second to the absence.
    link: Option<View>,
}

pub fn eliminate(simplifier: &mut Simplifier, model: &mut Model) -> Result<usize, Stop> {
    let mut uses = uses(simplifier, model);
    let mut copies: Vec<Option<Replica>> = Vec::with_capacity(uses.len());
    for variable in 0..uses.len() {
        let is_kept = |view: View| copies.get(view.variable.index()).is_none_or(Option::is_none);
        let copy = Replica::find(variable, &uses, &simplifier.store.domains()[variable])
            .filter(|copy| copy.operands().all(is_kept));
        copy.iter().flat_map(Replica::operands).for_each(|view| uses[view.variable.index()] = None);
        copies.push(copy);
    }
    drop(uses);

    let copy_of = |view: View| copies[simplifier.store.resolve(view).variable.index()].as_ref();
    model.outputs.retain(|&output| copy_of(output).is_none());
    for (source, view) in model.sources.iter_mut().enumerate() {
        if let Some(copy) = copy_of(*view) {
            model.recoveries.push(copy.recovery(source, simplifier.store.resolve(*view)));
            *view = View::ZERO;
        }
    }
    let changes = copies.iter().flatten().count();
    for Replica { presence, original, values, positions, link, .. } in copies.into_iter().flatten()
    {
        let origin = simplifier.joint_origin(positions);
        let member = Constraint::Member { guard: presence, item: original, set: values };
        simplifier.replace(positions[0], member, origin);
        simplifier.remove(positions[1]);
        link.map_or(Ok(()), |link| simplifier.store.unify(link, !presence))?;
    }
    Ok(changes)
}

/// An output need not stay, as no two solutions are told apart where any best one will do.
fn uses<'s>(simplifier: &'s Simplifier, model: &mut Model) -> Uses<'s> {
    let store = &simplifier.store;
    let mut uses: Uses = vec![Some(SmallVec::new()); store.domains().len()];
    let outputs = std::mem::take(&mut model.outputs);
    model.for_each_needed_view(|view| uses[store.resolve(*view).variable.index()] = None);
    model.outputs = outputs;
    for (position, constraint) in simplifier.positioned() {
        constraint.for_each_view(|view| match &mut uses[view.variable.index()] {
            Some(list) if list.len() < 2 => list.push((position, constraint)),
            crowded => *crowded = None,
        });
    }
    uses
}

impl Replica {
    fn find(variable: usize, uses: &Uses, domain: &IntSet) -> Option<Self> {
        let &[first, second] = &uses[variable].as_ref()?[..] else { return None };
        let from = |pair| Self::from_equalities(variable, pair, uses, domain);
        from([first, second]).or_else(|| from([second, first]))
    }

    fn from_equalities(
        variable: usize,
        [copying, defaulting]: [(Position, &Constraint); 2],
        uses: &Uses,
        domain: &IntSet,
    ) -> Option<Self> {
        let is_own = |view: View| view.variable.index() == variable;
        let Constraint::Equal { when: presence, unless: View::FALSE, left, right } = *copying.1
        else {
            return None;
        };
        let (own, other) = if is_own(left) { (left, right) } else { (right, left) };
        let Constraint::Equal { when, unless, left, right } = *defaulting.1 else { return None };
        let default = left.invert(right.as_constant()?);
        if !is_own(own) || !is_own(left) || !domain.contains(default) {
            return None;
        }
        let values = match unless {
            View::FALSE => domain.clone(),
            _ if (when, unless) == (!presence, presence) => {
                domain.intersection(&IntSet::range(default, default).complement())
            }
            _ => return None,
        };
        let link = (when != !presence).then_some(when);
        link.is_none_or(|link| follows_absence(link, presence, uses)).then(|| Self {
            presence,
            original: own.solve_for(other),
            default,
            values,
            positions: [copying.0, defaulting.0],
            link,
        })
    }

    fn operands(&self) -> impl Iterator<Item = View> {
        [self.presence, self.original].into_iter().chain(self.link)
    }

    /// For a source that is this view of the variable.
    fn recovery(&self, source: usize, view: View) -> Recovery {
        let constant = view.apply(self.default);
        let factors = [self.presence, view.substitute(self.original) + -constant];
        let terms = factors.map(|factor| Term::new(1, factor)).into();
        Recovery { source, multiplies: true, terms, constant }
    }
}

/// Whether a guard's only other use is a clause by which the absence implies it.
fn follows_absence(guard: View, presence: View, uses: &Uses) -> bool {
    uses[guard.variable.index()].iter().flatten().any(|(_, constraint)| {
        matches!(constraint, Constraint::Clause(literals)
            if literals[..] == [guard, presence] || literals[..] == [presence, guard])
    })
}
