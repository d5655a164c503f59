//! From a state to the work that is left, for whatever model presolve has made of the FlatZinc.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::glossary;
use super::state::{self, Condition, Part, State};
use crate::cdcl::Literal;
use crate::flatzinc::Program;
use crate::int_set::IntSet;
use crate::kernel::image::Image;
use crate::kernel::layout::{Atom, Step, Test};
use crate::kernel::teams::Subproblem;
use crate::model::{VariableId, View};
use crate::workers::{Cutoff, Nogood, Task};

pub struct Restorer<'a> {
    state: &'a State,
    task: &'a Task,
    /// Of the state's variables.
    views: Vec<View>,
}

fn has_bitmap(image: &Image, variable: usize) -> bool {
    image.variables()[variable].bitmap != 0
}

fn values_of(atom: Atom) -> IntSet {
    match atom.test() {
        Test::AtLeast => IntSet::range(atom.value, i64::MAX),
        Test::NegatedAtLeast => IntSet::range(i64::MIN, -atom.value),
        Test::Equal => IntSet::range(atom.value, atom.value),
        Test::NotEqual => IntSet::range(atom.value, atom.value).complement(),
    }
}

fn between(variable: usize, (low, high): (i64, i64)) -> [Literal; 2] {
    [Literal::at_least(2 * variable, low), Literal::at_most(2 * variable, high)]
}

impl<'a> Restorer<'a> {
    pub fn new(state: &'a State, program: &Program, task: &'a Task) -> Result<Self> {
        let entries = glossary::entries(program, task);
        let views = glossary::look_up(program, entries, state.variables.iter())?;
        Ok(Self { state, task, views })
    }

    fn literals(&self, conditions: &[Condition]) -> Result<Vec<Literal>> {
        let literal = |&Condition(position, relation, value)| {
            let view = self.views.get(position as usize).context("a condition has no variable")?;
            Ok(glossary::literal(&self.task.model, *view, relation, value))
        };
        conditions.iter().map(literal).collect()
    }

    /// From left to right.
    pub fn subproblems(&self) -> Result<Vec<Subproblem>> {
        let mut subproblems = Vec::new();
        for Part { path, open, share } in &self.state.parts {
            let steps = self.literals(path)?.into_iter().map(|each| Step::from(Atom::from(each)));
            let mut whole = Subproblem { path: steps.collect(), ..Subproblem::default() };
            for &depth in open {
                let step = whole.path.get_mut(depth as usize).context("a path is too short")?;
                *step = step.opened();
            }
            ensure!(share.is_finite(), "a share is not finite");
            let paths = match whole.path.iter().all(|&step| self.can_take(step)) {
                true => vec![whole.path],
                false => whole.leaves().flat_map(|leaf| self.rephrase(&leaf)).collect(),
            };
            let share = f64::from(share.clamp(0.0, 1.0)) / paths.len() as f64;
            let subproblem = |path| Subproblem { path, ..Subproblem::default() }.weighed(share);
            subproblems.extend(paths.into_iter().map(subproblem));
        }
        Ok(subproblems)
    }

    /// Another presolve may have decided a step, or left its variable without a bitmap for holes.
    fn can_take(&self, step: Step) -> bool {
        let (variable, test) = (step.atom().variable(), step.atom().test());
        let makes_hole = test == Test::NotEqual || (test == Test::Equal && step.is_open());
        let keeps_holes = || has_bitmap(&self.task.image, variable) && !self.task.completes();
        variable != VariableId::ZERO.index() && (!makes_hole || keeps_holes())
    }

    /// Closed paths with the same solutions as this one, and only steps that can be taken.
    fn rephrase(&self, leaf: &[Step]) -> Vec<Vec<Step>> {
        let (plain, awkward): (Vec<Step>, _) = leaf.iter().partition(|&&step| self.can_take(step));
        let mut paths = vec![plain];
        for variable in BTreeSet::from_iter(awkward.iter().map(|step| step.atom().variable())) {
            let (low, high) = self.task.model.domains[variable].bounds();
            let atoms = leaf.iter().map(|step| step.atom());
            let values = atoms
                .filter(|atom| atom.variable() == variable)
                .fold(IntSet::range(low, high), |left, atom| left.intersection(&values_of(atom)));
            let within = |path: &[Step], range| {
                let steps = between(variable, range).map(|bound| Step::from(Atom::from(bound)));
                [path, if range == (low, high) { &[] } else { &steps }].concat()
            };
            let split = |path| values.ranges().iter().map(move |&range| within(path, range));
            paths = paths.iter().map(Vec::as_slice).flat_map(split).collect();
        }
        paths
    }

    /// Those that the learning workers can use.
    pub fn nogoods(&self, cutoff: Cutoff) -> Result<Vec<Nogood>> {
        let is_wanted = !self.state.nogoods.is_empty() && self.task.suits_learning;
        let image = is_wanted.then(|| self.task.learning_image().ok().flatten()).flatten();
        let Some(image) = image else { return Ok(Vec::new()) };
        let mut nogoods = Vec::new();
        'nogoods: for state::Nogood { never, lbd } in &self.state.nogoods {
            let mut literals = Vec::new();
            for literal in self.literals(never)? {
                let (variable, value) = (literal.variable(), literal.value);
                match literal.test() {
                    _ if literal == Literal::FALSE => continue 'nogoods,
                    _ if literal == !Literal::FALSE => {}
                    _ if literal.is_bound() || has_bitmap(image, variable) => {
                        literals.push(literal)
                    }
                    Test::Equal => literals.extend(between(variable, (value, value))),
                    _ => continue 'nogoods,
                }
            }
            // 0 would make it permanent.
            nogoods.push(Nogood { cutoff, literals: literals.into(), lbd: (*lbd).max(1) });
        }
        Ok(nogoods)
    }
}
