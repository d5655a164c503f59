//! The decisions on which the truth of a Boolean depends.

use super::{Role, uses_in};
use crate::flatzinc::{Program, Reification};

pub struct Reach<'a> {
    program: &'a Program,
    /// By variable: the calls that probably give it its meaning.
    meanings: Vec<Vec<usize>>,
}

impl<'a> Reach<'a> {
    pub fn new(program: &'a Program) -> Self {
        let [mut meanings, mut plain] = [(); 2].map(|()| vec![Vec::new(); program.variables.len()]);
        for (position, call) in program.constraints.iter().enumerate() {
            for (variable, role) in uses_in(program, call) {
                if role != Role::Operand {
                    meanings[variable].push(position);
                } else if call.reification == Reification::Plain {
                    plain[variable].push(position);
                }
            }
        }
        for (own, plain) in meanings.iter_mut().zip(plain).filter(|(own, _)| own.is_empty()) {
            *own = plain;
        }
        Self { program, meanings }
    }

    /// By variable: whether one of these Booleans depends on it.
    pub fn of(&self, booleans: impl Iterator<Item = usize>) -> Vec<bool> {
        let (mut is_reached, mut pending) =
            (vec![false; self.meanings.len()], Vec::from_iter(booleans));
        while let Some(variable) = pending.pop() {
            let calls = self.meanings[variable].iter().map(|&call| &self.program.constraints[call]);
            for other in calls.flat_map(|call| call.variables()).map(|id| id.0 as usize) {
                let is_new = !std::mem::replace(&mut is_reached[other], true);
                if is_new && self.program.variables[other].derived {
                    pending.push(other);
                }
            }
        }
        is_reached
    }
}
