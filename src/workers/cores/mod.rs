//! Core-guided search (Gange, Berg, Demirović and Stuckey, CPAIOR 2020): it works on the bound.
//!
//! It assumes that every cost is at its least. If some cannot all be, a new variable for their sum
//! takes over their common weight, and is known to be above its least. Heavy costs are assumed
//! first, and new ones only once the old have no more cores (Berg and Järvisalo, CP 2017).

mod objective;

use anyhow::Result;

use super::messages::{Inbox, Outbox, Worker};
use super::peer::Peer;
use super::task::Task;
use crate::cdcl::propagators::{Sum, Term, add_strong};
use crate::cdcl::{Branching, Grain, Halt, Literal, Solver};
use crate::kernel::image::Image;
use crate::model::{Restart, VALUE_LIMIT};

/// A core up to this long is tried without each of its literals, for a few failures each.
const LONGEST_MINIMISED: usize = 40;
const MINIMISING_FAILURES: u64 = 10;
/// The next stratum begins at this share of the greatest weight that is left out.
const STRATUM_RATIO: i64 = 2;

#[derive(Debug, PartialEq)]
pub struct Approach {
    /// Whether a summed objective is taken apart. If not, its own bound is pushed.
    pub opens_sums: bool,
    pub restart: Restart,
}

#[derive(Clone, Copy)]
struct Cost {
    term: Term,
    /// How far above its least it may be. That grows while it is refuted on its own.
    leeway: i64,
    is_new: bool,
}

pub struct Cores<'a> {
    approach: &'a Approach,
    solver: Solver<'a>,
    peer: Peer<'a>,
    /// The objective's term and the costs add up to at most `limit`.
    objective: Term,
    costs: Vec<Cost>,
    limit: i128,
    /// The least weight that is assumed.
    stratum: i64,
    /// The costs that are assumed, each with its literal.
    assumed: Vec<(usize, Literal)>,
    runs: u64,
}

impl<'a> Cores<'a> {
    pub fn new(task: &'a Task, image: &'a Image, approach: &'a Approach, seed: u64) -> Self {
        let slot = image.header.objective.bound as usize;
        let alone = || Sum {
            terms: [slot, slot ^ 1].map(|slot| Term { coefficient: 1, slot }).into(),
            limit: 0,
        };
        let Sum { terms, limit } = approach
            .opens_sums
            .then(|| objective::costs(&task.model))
            .flatten()
            .unwrap_or_else(alone);
        let mut solver = task.solver(image, Grain::Atoms, seed);
        add_strong(&mut solver, &task.model);
        solver.branch_by(Branching::Activity);
        Self {
            approach,
            solver,
            peer: Peer::new(task),
            objective: terms[0],
            costs: terms[1..].iter().map(|&term| Cost { term, leeway: 0, is_new: false }).collect(),
            limit,
            stratum: terms[1..].iter().map(|term| term.coefficient).max().unwrap_or(0)
                / STRATUM_RATIO,
            assumed: Vec::new(),
            runs: 0,
        }
    }

    /// Goes back to the root, bounds the objective and the costs by each other, and assumes anew.
    fn restart(&mut self) -> Result<(), Halt> {
        self.peer.catch_up(&mut self.solver)?;
        let terms = self.costs.iter().map(|cost| cost.term).chain([self.objective]);
        let sum = Sum { terms: terms.collect(), limit: self.limit };
        self.solver.add_work(sum.terms.len() as u64);
        let consequences: Vec<_> = sum.consequences(self.solver.trail()).collect();
        consequences.into_iter().for_each(|literal| self.solver.require(literal));
        self.solver.settle()?;

        let trail = self.solver.trail();
        let wish = |(position, cost): (usize, &Cost)| {
            let (least, slot) = (trail.least(cost.term.slot), cost.term.slot);
            let room = trail.greatest(slot) - least;
            let is_due = !cost.is_new && cost.term.coefficient >= self.stratum && room > 0;
            is_due.then(|| (position, Literal::at_most(slot, least + cost.leeway.min(room / 2))))
        };
        self.assumed = self.costs.iter().enumerate().filter_map(wish).collect();
        self.solver.assume(self.assumed.iter().map(|assumed| assumed.1).collect());
        self.solver.failures_left = self.approach.restart.cutoff(self.runs);
        Ok(())
    }

    /// Assumes more than before: the new costs or, failing that, lighter ones.
    fn widen(&mut self) {
        if !self.costs.iter().any(|cost| cost.is_new) {
            let weights = self.costs.iter().map(|cost| cost.term.coefficient);
            self.stratum =
                weights.filter(|&weight| weight < self.stratum).max().unwrap_or(0) / STRATUM_RATIO;
        }
        self.costs.iter_mut().for_each(|cost| cost.is_new = false);
    }

    /// A core within some assumptions, if a short search finds one.
    fn core_within(
        &mut self,
        assumed: &[(usize, Literal)],
        limit: u64,
    ) -> Result<Option<Vec<(usize, Literal)>>, Halt> {
        self.solver.assume(assumed.iter().map(|assumed| assumed.1).collect());
        self.solver.failures_left = MINIMISING_FAILURES;
        match self.solver.search_assumptions(limit) {
            Halt::Contradicted => {
                Ok(Some(self.solver.core().into_iter().map(|place| assumed[place]).collect()))
            }
            halt @ (Halt::Refuted | Halt::Overwhelmed) => Err(halt),
            _ => Ok(None),
        }
    }

    fn minimised(
        &mut self,
        mut core: Vec<(usize, Literal)>,
        limit: u64,
    ) -> Result<Vec<(usize, Literal)>, Halt> {
        // The last assumption is sure to be needed, and deciding it first often spares others.
        core.reverse();
        if core.len() > 1 {
            core = self.core_within(&core, limit)?.unwrap_or(core);
        }
        let mut kept = 0;
        while (2..=LONGEST_MINIMISED).contains(&core.len())
            && kept < core.len()
            && self.solver.work() < limit
        {
            let mut others = core.clone();
            others.remove(core.len() - 1 - kept);
            match self.core_within(&others, limit)? {
                Some(shorter) => core = shorter,
                None => kept += 1,
            }
        }
        Ok(core)
    }

    fn relax(&mut self, core: &[(usize, Literal)]) -> Result<(), Halt> {
        self.solver.add_clause(&core.iter().map(|assumed| !assumed.1).collect::<Vec<_>>());
        self.solver.settle()?;
        if let [(position, _)] = *core {
            let leeway = &mut self.costs[position].leeway;
            *leeway = (2 * *leeway + 1).min(VALUE_LIMIT);
            return Ok(());
        }
        let trail = self.solver.trail();
        let slots = || core.iter().map(|&(position, _)| self.costs[position].term.slot);
        let total = |bound: &dyn Fn(usize) -> i64| {
            slots().map(|slot| i128::from(bound(slot))).sum::<i128>()
        };
        // One of them is past what was assumed of it.
        let excesses =
            core.iter().map(|&(_, literal)| (!literal).value - trail.least((!literal).slot()));
        let low = total(&|slot| trail.least(slot)) + i128::from(excesses.min().unwrap_or(0).max(0));
        let high = total(&|slot| trail.greatest(slot));
        if low.abs().max(high.abs()) > VALUE_LIMIT.into() {
            return Err(Halt::Overwhelmed);
        }
        let mut terms: Vec<_> = slots().map(|slot| Term { coefficient: 1, slot }).collect();
        let slot = 2 * self.solver.add_variable(low as i64, high as i64)?;
        terms.push(Term { coefficient: 1, slot: slot ^ 1 });
        self.solver.add_propagator(Sum { terms, limit: 0 });

        let weights = core.iter().map(|&(position, _)| self.costs[position].term.coefficient);
        let coefficient = weights.min().expect("a core is not empty");
        for &(position, _) in core {
            self.costs[position].term.coefficient -= coefficient;
            self.costs[position].leeway = 0;
        }
        self.costs.retain(|cost| cost.term.coefficient > 0);
        self.costs.push(Cost { term: Term { coefficient, slot }, leeway: 0, is_new: true });
        Ok(())
    }

    fn search(&mut self, budget: u64) -> Result<(), Halt> {
        let limit = self.solver.work() + budget;
        if self.peer.is_behind() {
            self.restart()?;
        }
        while self.solver.work() < limit {
            match self.solver.search(limit) {
                Halt::OutOfWork => break,
                Halt::OutOfFailures => {
                    self.runs += 1;
                    self.costs.iter_mut().for_each(|cost| cost.leeway /= 2);
                    self.widen();
                }
                Halt::Solved => {
                    self.peer.keep_solution(&mut self.solver)?;
                    self.widen();
                }
                Halt::Contradicted => {
                    let core =
                        self.solver.core().into_iter().map(|place| self.assumed[place]).collect();
                    let core = self.minimised(core, self.solver.work() + budget)?;
                    self.relax(&core)?;
                }
                halt => return Err(halt),
            }
            self.restart()?;
        }
        Ok(())
    }
}

impl Worker for Cores<'_> {
    fn turn(&mut self, inbox: Inbox) -> Result<Outbox> {
        let budget = inbox.budget;
        self.peer.receive(inbox);
        let halt = self.search(budget).err();
        Ok(self.peer.report(&mut self.solver, halt, "Cores"))
    }
}
