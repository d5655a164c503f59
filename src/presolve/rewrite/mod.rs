//! The rules that bring one constraint into normal form.
//!
//! A rule changes no domain. It returns what is left of the constraint, and states facts that are
//! equivalent to the rest. What is left has no variable that the constraint did not have.

mod functions;
mod linear;
mod logic;

pub use self::logic::{Comparison, compare};
use crate::int_set::IntSet;
use crate::model::{Constraint, Context, SharedArrays, View};

/// A coefficient or a constant does not fit in 64 bits.
#[derive(Debug)]
pub struct Overflow;

/// What is left of a constraint.
type Rest = Option<Constraint>;

pub struct Rewriter<'a> {
    /// None of the constraint's variables is fixed.
    pub context: Context<'a>,
    pub arrays: &'a mut SharedArrays,
}

impl Rewriter<'_> {
    pub fn rewrite(&mut self, constraint: Constraint) -> Result<Rest, Overflow> {
        use Constraint::*;

        let rest = match constraint {
            Clause(literals) => self.clause(literals),
            Linear(linear) => self.linear(linear)?,
            Equal { when, unless, left, right } => self.equal(when, unless, left, right),
            Member { guard, item, set } => self.member(guard, item, &set)?,
            Product { left, right, result } => self.product(left, right, result)?,
            Power { base, exponent, result } => self.power(base, exponent, result)?,
            Maximum { items, result } => self.maximum(items, result),
            Lookup { index, values, result } => self.lookup(index, values, result),
            Element { index, items, result } => self.element(index, items, result),
            Global(global) => match global.simplify(&mut self.context) {
                rest @ (None | Some(Global(_))) => rest,
                Some(primitive) => self.rewrite(primitive)?,
            },
        };
        Ok(match rest {
            Some(rest) if rest.is_ground() => self.require(View::constant(rest.holds(&[0]).into())),
            rest => rest,
        })
    }

    fn within(&mut self, view: View, values: IntSet) -> Rest {
        self.context.restrict(view, values);
        None
    }

    fn same(&mut self, left: View, right: View) -> Rest {
        self.context.equate(left, right);
        None
    }

    /// States that a Boolean is true.
    fn require(&mut self, literal: View) -> Rest {
        if literal == View::TRUE { None } else { self.same(literal, View::TRUE) }
    }
}
