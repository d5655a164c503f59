//! Hands a call to the global constraint that declares its predicate.

use anyhow::Result;

use super::builder::Builder;
use super::logic::Guards;
use crate::flatzinc::{Argument, Call, Strength};
use crate::int_set::IntSet;
use crate::model::{Context, Fact, Global, NativeCall, Operand};

impl Builder<'_> {
    pub fn global(&mut self, call: &Call) -> Result<()> {
        let operands = call.arguments.iter().map(|argument| {
            Ok(match argument {
                Argument::Array(_) => Operand::Views(self.views(argument)?),
                Argument::Set(set) => Operand::Set(IntSet::clone(set)),
                _ => Operand::View(self.view(argument)?),
            })
        });
        let native_call = NativeCall {
            operands: operands.collect::<Result<_>>()?,
            asks_for_strength: call.strength != Strength::Default,
        };
        let mut facts = Vec::new();
        let mut context = Context { domains: &self.model.domains, facts: &mut facts };
        let constraints = (Global::native(call.name).lower)(native_call, &mut context);
        for fact in facts {
            match fact {
                Fact::Within(view, values) => self.restrict(view, &values),
                Fact::Same(left, right) => self.equal(Guards::ALWAYS, left, right),
            }
        }
        constraints.into_iter().for_each(|constraint| self.post(constraint));
        Ok(())
    }
}
