//! Turns a solution that breaks only one part into one that breaks only another, which is then
//! needed too (Belov and Marques-Silva, "Accelerating MUS extraction with recursive model rotation",
//! FMCAD 2011). Where they flip a Boolean, this searches the variables of the two parts.
//!
//! A total that is out of reach needs hundreds of parts, and each subset is tight. From the start
//! its solution is hard to find, but it is near to that of the subset before.

use rustc_hash::FxHashMap;

use super::guarded::Guarded;
use super::subset::Reach;
use crate::cdcl::{Branching, Halt, Literal, Solver};
use crate::flatzinc::{Assignment, Program, Type, Value};
use crate::workers::Task;
use crate::{lower, verify};

/// For each attempt: how many other parts have their variables searched too.
const BYSTANDERS: [usize; 3] = [0, 2, 8];
const FAILURES: u64 = 100;
/// Of an attempt, in the kernels' units.
const WORK: u64 = 10_000_000;

/// The decisions of a solution. They go by name, as each subset numbers them in its own way.
#[derive(Default)]
pub struct Witness(FxHashMap<String, i64>);

impl Witness {
    pub fn of(program: &Program, solution: &Assignment) -> Self {
        let pairs = program.variables.iter().zip(&solution.0).filter(|(own, _)| !own.derived);
        let decisions = pairs.filter_map(|(own, value)| match value {
            Value::Int(value) => Some((own.name.to_string(), *value)),
            _ => None,
        });
        Self(decisions.collect())
    }
}

pub struct Rotation<'a> {
    guarded: &'a Guarded,
    task: &'a Task,
    solver: Solver<'a>,
    root: Vec<i64>,
    reach: Reach<'a>,
    random: fastrand::Rng,
}

impl<'a> Rotation<'a> {
    /// `None` unless each variable is one integer of the model.
    pub fn new(guarded: &'a Guarded) -> Option<Self> {
        let mut kinds = guarded.program.variables.iter().map(|own| own.kind);
        let task = guarded.task.as_ref()?;
        let is_plain = kinds.all(|kind| matches!(kind, Type::Bool | Type::Int));
        let solver = (is_plain && task.model.floats.is_none()).then(|| guarded.solver())??;
        Some(Self {
            guarded,
            task,
            root: solver.root().to_vec(),
            solver,
            reach: Reach::new(&guarded.program),
            random: fastrand::Rng::with_seed(0),
        })
    }

    /// Given a solution of the kept parts without `from`, finds one of those without `to`.
    pub fn rotate(
        &mut self,
        kept: &[bool],
        witness: &Witness,
        [from, to]: [usize; 2],
    ) -> Option<Witness> {
        let parts = &self.guarded.parts;
        let ends = [parts.binary_search(&from).ok()?, parts.binary_search(&to).ok()?];
        let demanded = (0..parts.len()).filter(|&guard| kept[parts[guard]] && guard != ends[1]);
        let demanded: Vec<_> = demanded.collect();
        BYSTANDERS.into_iter().find_map(|count| {
            let bystanders = self.random.choose_multiple(demanded.iter().copied(), count);
            let is_free = self.reach.of(bystanders.into_iter().chain(ends));
            let solution = self.search(&demanded, witness, &is_free)?;
            let is_on = |&guard: &usize| solution.0[guard] == Value::Int(1);
            (demanded.iter().all(is_on) && verify::check(&self.guarded.program, &solution).is_ok())
                .then(|| Witness::of(&self.guarded.program, &solution))
        })
    }

    fn search(
        &mut self,
        demanded: &[usize],
        witness: &Witness,
        is_free: &[bool],
    ) -> Option<Assignment> {
        let (Guarded { program, parts, .. }, model) = (self.guarded, &self.task.model);
        self.solver.restore(&self.root);
        let guards =
            (0..parts.len()).map(|guard| (guard, demanded.binary_search(&guard).is_ok().into()));
        let held = (parts.len()..program.variables.len()).filter(|&variable| !is_free[variable]);
        let values = held.filter_map(|variable| {
            Some((variable, *witness.0.get(program.variables[variable].name.as_str())?))
        });
        for (variable, value) in guards.chain(values) {
            for bound in Literal::view_equals(model.sources[variable], value) {
                self.solver.require(bound);
            }
        }
        self.solver.branch_by(Branching::Activity);
        self.solver.failures_left = FAILURES;
        (self.solver.search(self.solver.work() + WORK) == Halt::Solved).then(|| {
            let solution = self.task.take_solution(&mut self.solver);
            lower::assignment(program, model, &solution.values, None)
        })
    }
}
