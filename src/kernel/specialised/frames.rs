//! Frames, as `kernels/specialised/search.cl` defines them, to and from subproblems.
//!
//! A *cell* is a domain for each slot. It stands for the solutions within it, so the values that
//! propagation removed need not be named. Only the outputs' slots are ever divided.

use super::plan::Plan;
use crate::kernel::layout::{Step, Test};
use crate::kernel::teams::Subproblem;
use crate::model::{Model, VariableId};

pub type Cell = Box<[u64]>;

pub struct Frames<'a> {
    model: &'a Model,
    pub plan: &'a Plan,
    root: Cell,
    /// By variable, for the outputs.
    slots: Vec<Option<usize>>,
    /// By slot: the values that some subproblem has excluded one by one. Other holes are implied.
    holes: Cell,
}

fn low(domain: u64) -> i64 {
    domain.trailing_zeros().into()
}

fn high(domain: u64) -> i64 {
    domain.ilog2().into()
}

/// The positions from this one on.
fn from(position: i64) -> u64 {
    u64::MAX.checked_shl(position.clamp(0, u64::BITS.into()) as u32).unwrap_or(0)
}

impl<'a> Frames<'a> {
    pub fn new(model: &'a Model, plan: &'a Plan) -> Self {
        let bits = |&(id, _): &(VariableId, usize)| {
            let domain = &model.domains[id.index()];
            domain.values().map(|value| 1 << (value - domain.bounds().0)).sum::<u64>()
        };
        let mut slots = vec![None; model.domains.len()];
        for (slot, (id, _)) in plan.slots[..plan.outputs].iter().enumerate() {
            slots[id.index()] = Some(slot);
        }
        let holes = vec![0; plan.slots.len()].into();
        Self { model, plan, root: plan.slots.iter().map(bits).collect(), slots, holes }
    }

    /// A slot's variable, and the value of its first bit.
    fn origin(&self, slot: usize) -> (usize, i64) {
        let variable = self.plan.slots[slot].0.index();
        (variable, self.model.domains[variable].bounds().0)
    }

    /// The slot that a step is about, and the bits that it keeps.
    fn effect(&mut self, step: Step) -> Option<(usize, u64)> {
        let atom = step.atom();
        if atom.variable() == VariableId::ZERO.index() {
            return Some((0, if atom.holds_for(0) { u64::MAX } else { 0 }));
        }
        let slot = self.slots[atom.variable()]?;
        let least = self.origin(slot).1;
        let only = from(atom.value - least) & !from(atom.value - least + 1);
        let kept = match atom.test() {
            Test::AtLeast => from(atom.value - least),
            Test::NegatedAtLeast => !from(1 - atom.value - least),
            Test::Equal => only,
            Test::NotEqual => {
                self.holes[slot] |= only;
                !only
            }
        };
        Some((slot, kept))
    }

    /// Steps that are not about outputs are left out, which only repeats a search that has not
    /// found a solution yet.
    pub fn cells(&mut self, subproblem: &Subproblem) -> Vec<Cell> {
        let (mut cells, mut cell) = (Vec::new(), self.root.clone());
        for &step in subproblem.visible_path() {
            let Some((slot, kept)) = self.effect(step) else { break };
            if step.is_open() {
                let mut other = cell.clone();
                other[slot] &= self.effect(step.alternative()).map_or(0, |effect| effect.1);
                cells.push(other);
            }
            cell[slot] &= kept;
        }
        cells.push(cell);
        cells.retain(|cell| !cell.contains(&0));
        cells
    }

    fn step(&self, slot: usize, test: Test, position: i64) -> Step {
        let (variable, least) = self.origin(slot);
        let sign = if test == Test::NegatedAtLeast { -1 } else { 1 };
        Step::new(variable, test, sign * (least + position))
    }

    /// Adds the steps that lead from one domain to a narrower one.
    fn narrow(&self, slot: usize, wider: u64, domain: u64, path: &mut Vec<Step>) {
        let mut add = |test, position| path.push(self.step(slot, test, position));
        if domain.is_power_of_two() && domain != wider {
            return add(Test::Equal, low(domain));
        }
        if low(domain) > low(wider) {
            add(Test::AtLeast, low(domain));
        }
        if high(domain) < high(wider) {
            add(Test::NegatedAtLeast, high(domain));
        }
        let holes = self.holes[slot] & wider & !domain;
        (low(domain)..high(domain))
            .filter(|position| holes >> position & 1 == 1)
            .for_each(|position| add(Test::NotEqual, position));
    }

    pub fn of_cell(&self, cell: &[u64]) -> Subproblem {
        let mut path = Vec::new();
        for (slot, &domain) in cell[..self.plan.outputs].iter().enumerate() {
            self.narrow(slot, self.root[slot], domain, &mut path);
        }
        Subproblem { path, ..Subproblem::default() }
    }

    /// The output that was chosen in a frame, and its untried values.
    pub fn choice(&self, frame: &[u64]) -> Option<(usize, u64)> {
        let &[.., chosen, untried] = frame else { unreachable!("a frame ends in its choice") };
        (chosen < self.plan.outputs as u64).then_some((chosen as usize, untried))
    }

    /// What is left of a search, from the frames on its stack.
    pub fn of_stack(&self, words: &[u64]) -> Subproblem {
        let mut frames = words.chunks(self.plan.frame_words());
        let mut frame = frames.next().expect("a busy search has a frame");
        let mut path = self.of_cell(frame).path;
        // Once the outputs are fixed, any frames above are about the same solution.
        while let Some((chosen, untried)) = self.choice(frame) {
            let Some(above) = frames.next() else {
                self.narrow(chosen, frame[chosen], untried, &mut path);
                break;
            };
            // Values are tried from the lowest, and given away from the highest.
            self.narrow(chosen, frame[chosen], frame[chosen] & !from(high(untried) + 1), &mut path);
            path.push(self.step(chosen, Test::NegatedAtLeast, low(untried) - 1).opened());
            for slot in (0..self.plan.outputs).filter(|&slot| above[slot].is_power_of_two()) {
                self.narrow(slot, frame[slot], above[slot], &mut path);
            }
            frame = above;
        }
        Subproblem { path, ..Subproblem::default() }
    }
}
