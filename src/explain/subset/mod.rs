//! A program with only some of its parts, and without what only the others needed.
//!
//! So the cost of a run follows the size of its subset, and not that of the model.

mod guards;
mod reach;

use self::guards::{guarded, unguard_certain};
pub use self::reach::Reach;
use super::parts::Parts;
use crate::flatzinc::{
    Argument, Call, Declaration, DeclarationId, Directives, Goal, Predicate, Program, Reification,
};

/// How a call depends on one use of a variable that may be 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The call holds if it is 0.
    Escape,
    /// One of the two makes the call hold, whatever the other arguments are.
    Result,
    Operand,
}

/// The uses of one variable, by [`Role`].
type Uses = [u32; 3];

pub struct Subsets<'a> {
    whole: &'a Program,
    parts: &'a Parts,
    /// By call.
    uses: Vec<Vec<(usize, Role)>>,
    /// By variable: the calls in which it is not an operand.
    outlets: Vec<Vec<usize>>,
}

impl<'a> Subsets<'a> {
    pub fn new(whole: &'a Program, parts: &'a Parts) -> Self {
        let uses: Vec<_> = whole.constraints.iter().map(|call| uses_in(whole, call)).collect();
        let mut outlets = vec![Vec::new(); whole.variables.len()];
        for (call, uses) in uses.iter().enumerate() {
            for &(variable, _) in uses.iter().filter(|&&(_, role)| role != Role::Operand) {
                outlets[variable].push(call);
            }
        }
        Self { whole, parts, uses, outlets }
    }

    /// Whether each of its calls can be made to depend on a Boolean.
    pub fn can_guard(&self, part: usize) -> bool {
        let calls = &self.parts[part].calls;
        calls.iter().all(|&call| guarded(&self.whole.constraints[call], DeclarationId(0)).is_some())
    }

    /// It has a solution exactly if the kept parts have. But each of the `optional` ones, which it
    /// must be able to guard, holds only if the variable at its position in that list is true.
    pub fn program(&self, kept: &[bool], optional: &[usize]) -> Program {
        let mut is_live = vec![true; self.uses.len()];
        for (part, _) in self.parts.iter().zip(kept).filter(|&(_, &is_kept)| !is_kept) {
            part.calls.iter().for_each(|&call| is_live[call] = false);
        }
        self.drop_harmless(&mut is_live);

        let mut guards = vec![None; is_live.len()];
        for (position, &part) in optional.iter().enumerate() {
            let guard = Some(DeclarationId(position as u32));
            self.parts[part].calls.iter().for_each(|&call| guards[call] = guard);
        }
        let mut variables = vec![Declaration::boolean("guard"); optional.len()];
        let mut is_used: Vec<_> = self.whole.variables.iter().map(Declaration::is_empty).collect();
        let live = || (0..is_live.len()).filter(|&call| is_live[call]);
        live()
            .flat_map(|call| &self.uses[call])
            .for_each(|&(variable, _)| is_used[variable] = true);
        let ids = self.whole.variables.iter().zip(is_used).map(|(declaration, is_used)| {
            let id = DeclarationId(variables.len() as u32);
            variables.extend(is_used.then(|| declaration.clone()));
            id
        });
        let ids: Vec<_> = ids.collect();
        let constraints = live().map(|position| {
            let call = &self.whole.constraints[position];
            let arguments = call.arguments.iter().map(|each| renumbered(each, &ids)).collect();
            let call = Call { arguments, ..*call };
            guards[position].and_then(|guard| guarded(&call, guard)).unwrap_or(call)
        });
        let mut constraints: Vec<_> = constraints.collect();
        unguard_certain(&mut constraints, variables.len());
        Program {
            constraints,
            variables,
            outputs: Vec::new(),
            goal: Goal::Satisfy,
            annotations: Vec::new(),
            directives: Directives::default(),
        }
    }

    /// Drops the calls that a variable can satisfy at no cost to any other.
    fn drop_harmless(&self, is_live: &mut [bool]) {
        let mut counts = vec![Uses::default(); self.outlets.len()];
        for (uses, _) in self.uses.iter().zip(&*is_live).filter(|&(_, &is_live)| is_live) {
            uses.iter().for_each(|&(variable, role)| counts[variable][role as usize] += 1);
        }
        let is_free = |uses: Uses| matches!(uses, [(1..), 0, 0] | [0, 1, 0]);
        let mut pending: Vec<_> = (0..counts.len()).collect();
        while let Some(free) = pending.pop() {
            if !is_free(counts[free]) {
                continue;
            }
            for &call in &self.outlets[free] {
                if std::mem::take(&mut is_live[call]) {
                    for &(variable, role) in &self.uses[call] {
                        counts[variable][role as usize] -= 1;
                        pending.push(variable);
                    }
                }
            }
        }
    }
}

fn uses_in(program: &Program, call: &Call) -> Vec<(usize, Role)> {
    let role_of_last = match (call.reification, call.predicate) {
        (Reification::Half, _) | (Reification::Plain, Predicate::BoolClause) => Role::Escape,
        (Reification::Full, _) | (_, Predicate::Bool2Int) => Role::Result,
        _ => Role::Operand,
    };
    let uses = call.arguments.iter().enumerate().flat_map(|(position, argument)| {
        argument.variables().map(move |DeclarationId(id)| {
            let domain = &program.variables[id as usize].domain;
            let is_outlet =
                position + 1 == call.arguments.len() && domain.contains(0) && domain.contains(1);
            (id as usize, if is_outlet { role_of_last } else { Role::Operand })
        })
    });
    uses.collect()
}

fn renumbered(argument: &Argument, ids: &[DeclarationId]) -> Argument {
    match argument {
        Argument::Variable(id) => Argument::Variable(ids[id.0 as usize]),
        Argument::Array(items) if argument.variables().next().is_some() => {
            Argument::Array(items.iter().map(|item| renumbered(item, ids)).collect())
        }
        constant => constant.clone(),
    }
}
