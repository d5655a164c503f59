//! What a solver's owner can add to it, and ask of it.

use fastrand::Rng;
use strum::VariantArray;

use super::{all_hold, brute_force, image_of, learning_model};
use crate::cdcl::propagator::{Context, Event, Failure, Past, Propagator};
use crate::cdcl::propagators::{Sum, Term};
use crate::cdcl::{Branching, Grain, Halt, Literal, Solver};
use crate::kernel::layout::Test;
use crate::tests::harness::{self, Size, seeds};

/// Listing more than this teaches nothing new.
const MOST_LISTED: usize = 150;

/// A solver on a random model, beside all the solutions that it should have.
struct Trial<'a> {
    solver: Solver<'a>,
    solutions: Vec<Vec<i64>>,
    random: Rng,
    /// The nogoods that were checked.
    nogoods: usize,
}

/// Returns the sum of what `check` counts.
fn on_random_models(models: u64, check: impl Fn(&mut Trial) -> usize) -> usize {
    let trial = |seed| {
        let model = learning_model(&harness::mixed(seed, Size::Small))?;
        let image = image_of(&model, seed)?;
        let solutions = brute_force(&model, &Vec::from_iter(0..model.domains.len()))?;
        println!("seed {seed}");
        // A short trail has to grow on the way.
        let length = [16, 4096][seed as usize % 2];
        let grain = [Grain::Atoms, Grain::Variables][seed as usize / 2 % 2];
        let mut solver = Solver::with_trail(&image, length, grain, seed);
        solver.failures_left = u64::MAX;
        solver.branch_by([Branching::Annotation, Branching::Activity][seed as usize / 4 % 2]);
        Some(check(&mut Trial { solver, solutions, random: Rng::with_seed(seed), nogoods: 0 }))
    };
    seeds(models).filter_map(trial).sum()
}

fn value_in(slot: usize, values: &[i64]) -> i64 {
    values[slot / 2] * if slot.is_multiple_of(2) { 1 } else { -1 }
}

impl Trial<'_> {
    /// Searches, and checks that no solution violates a nogood.
    fn search(&mut self) -> Halt {
        loop {
            if let Err(halt) = self.solver.step(u64::MAX) {
                return halt;
            } else if self.solver.take_counts().nogoods > 0 {
                let nogood = &self.solver.analysis.nogood;
                let lost =
                    self.solutions.iter().find(|values| all_hold(nogood.iter().copied(), values));
                assert_eq!(lost, None, "{nogood:?}");
                self.nogoods += 1;
            }
        }
    }

    /// Checks the solver's next solution, and excludes it by a clause. False if there is none.
    fn take_next(&mut self) -> bool {
        let halt = self.search();
        if halt != Halt::Solved {
            assert_eq!((halt, self.solutions.len()), (Halt::Refuted, 0));
            return false;
        }
        let values = self.solver.take_solution().to_vec();
        let position = self.solutions.iter().position(|each| *each == values);
        self.solutions.swap_remove(position.unwrap_or_else(|| panic!("{values:?} is wrong")));
        let slots = 0..2 * values.len();
        let differs = slots.map(|slot| Literal::at_least(slot, value_in(slot, &values) + 1));
        self.solver.add_clause(&differs.collect::<Vec<_>>());
        true
    }

    fn list(&mut self, most: usize) -> bool {
        (0..most).all(|_| self.take_next())
    }

    fn literal(&mut self) -> Literal {
        let (trail, random) = (self.solver.trail(), &mut self.random);
        let variable = random.usize(..trail.variable_count());
        let test = Test::VARIANTS[random.usize(..if trail.has_bitmap(variable) { 4 } else { 2 })];
        let slot = 2 * variable + usize::from(test == Test::NegatedAtLeast);
        Literal::new(variable, test, random.i64(trail.root[slot]..=-trail.root[slot ^ 1]))
    }

    /// Slots of different variables.
    fn slots(&mut self, count: usize) -> Vec<usize> {
        let variables = self.random.choose_multiple(0..self.solver.trail().variable_count(), count);
        variables.into_iter().map(|variable| 2 * variable + self.random.usize(..2)).collect()
    }

    /// One that some solution just meets.
    fn add_sum(&mut self) {
        let slots = self.slots(4).into_iter();
        let terms: Vec<_> =
            slots.map(|slot| Term { coefficient: self.random.i64(1..5), slot }).collect();
        let Some(values) = self.random.choice(&self.solutions) else { return };
        let limit = terms.iter().map(|term| term.times(value_in(term.slot, values))).sum();
        let sum = Sum { terms, limit };
        self.solutions.retain(|values| sum.slack(|slot| value_in(slot, values)) >= 0);
        self.solver.add_propagator(sum);
    }
}

#[test]
fn no_solution_violates_a_nogood() {
    let checked = on_random_models(600, |trial| {
        trial.list(MOST_LISTED);
        trial.nogoods
    });
    assert!(checked > 1000, "only {checked} nogoods were learnt");
}

#[test]
fn clauses_hold_for_good_from_when_they_are_added() {
    let removed = on_random_models(400, |trial| {
        let before = trial.solutions.len();
        for _ in 0..8 {
            let clause: Vec<_> = (0..trial.random.usize(1..5)).map(|_| trial.literal()).collect();
            trial
                .solutions
                .retain(|values| clause.iter().any(|&literal| all_hold([literal], values)));
            trial.solver.add_clause(&clause);
            if !trial.list(MOST_LISTED / 8) || trial.solver.settle().is_err() {
                assert_eq!(trial.solutions.len(), 0);
                break;
            }
            let engine = &mut trial.solver.engine;
            (0..3).for_each(|_| assert!(engine.nogoods.reduce(&engine.trail)));
        }
        before - trial.solutions.len()
    });
    assert!(removed > 1000, "only {removed} solutions were removed");
}

/// At most one of some literals holds. It remembers which, as long as that stays true.
struct AtMostOne {
    literals: Vec<Literal>,
    /// With the level at which it was noticed.
    chosen: Option<(usize, usize)>,
}

impl Propagator for AtMostOne {
    fn events(&self) -> Vec<Event> {
        self.literals.iter().map(|literal| Event::Bound(literal.slot())).collect()
    }

    fn propagate(&mut self, context: &mut Context) -> Result<(), Failure> {
        let holding = self.literals.iter().position(|&literal| context.is_true(literal));
        self.chosen = self.chosen.or(holding.map(|position| (position, context.level())));
        let Some((chosen, _)) = self.chosen else { return Ok(()) };
        let mut others = self.literals.iter().enumerate().filter(|other| other.0 != chosen);
        others.try_for_each(|(_, &literal)| context.impose(!literal, chosen as u32))
    }

    fn explain(&mut self, _: &Past, tag: u32, _: Literal, reason: &mut Vec<Literal>) {
        reason.push(self.literals[tag as usize]);
    }

    fn backtrack(&mut self, level: usize) {
        self.chosen = self.chosen.filter(|chosen| chosen.1 <= level);
    }
}

#[test]
fn rust_propagators_prune_explain_and_backtrack() {
    let checked = on_random_models(600, |trial| {
        if trial.list(2) {
            trial.add_sum();
            let literals: Vec<_> =
                (0..4).map(|_| trial.literal()).filter(|each| each.is_bound()).collect();
            let holding =
                |values: &[i64]| literals.iter().filter(|&&each| all_hold([each], values)).count();
            trial.solutions.retain(|values| holding(values) <= 1);
            trial.solver.add_propagator(AtMostOne { literals, chosen: None });
            trial.list(MOST_LISTED);
        }
        trial.nogoods
    });
    assert!(checked > 300, "only {checked} nogoods were learnt");
}

/// Each new variable says whether a literal holds. There are more than the first spares.
#[test]
fn variables_can_be_added_between_searches() {
    let added = on_random_models(200, |trial| {
        let mut added = 0;
        while added < 40 && trial.solutions.len() < 2000 && trial.take_next() {
            let (literal, low) = (trial.literal(), trial.random.i64(-3..3));
            let Ok(variable) = trial.solver.add_variable(low, low + 1) else { break };
            let holds = Literal::at_least(2 * variable, low + 1);
            trial.solver.add_clause(&[holds, !literal]);
            trial.solver.add_clause(&[!holds, literal]);
            for values in &mut trial.solutions {
                values.push(low + i64::from(all_hold([literal], values)));
            }
            if trial.random.u32(..8) == 0 {
                trial.add_sum();
            }
            added += 1;
        }
        if added > 0
            && let Ok(_) = trial.solver.add_variable(0, 1)
        {
            // Nothing decides this one, so the solver has to.
            let both = |values: &Vec<i64>| [0, 1].map(|value| [&values[..], &[value]].concat());
            trial.solutions = trial.solutions.iter().flat_map(both).collect();
            trial.list(MOST_LISTED);
        }
        added
    });
    assert!(added > 1000, "only {added} variables were added");
}

#[test]
fn assumptions_hold_in_the_solution_or_have_a_core() {
    let proper_cores = on_random_models(600, |trial| {
        let mut proper_cores = 0;
        for _ in 0..20 {
            let assumed: Vec<_> = (0..trial.random.usize(..8)).map(|_| trial.literal()).collect();
            trial.solver.assume(assumed.clone());
            match trial.search() {
                Halt::Solved => {
                    let values = trial.solver.take_solution().to_vec();
                    assert!(trial.solutions.contains(&values) && all_hold(assumed, &values));
                }
                Halt::Contradicted => {
                    let core: Vec<_> =
                        trial.solver.core().into_iter().map(|at| assumed[at]).collect();
                    let lost = trial.solutions.iter().find(|values| all_hold(core.clone(), values));
                    assert_eq!(lost, None, "{core:?} of {assumed:?}");
                    proper_cores += usize::from((2..assumed.len()).contains(&core.len()));
                }
                halt => {
                    assert_eq!((halt, trial.solutions.len()), (Halt::Refuted, 0));
                    break;
                }
            }
        }
        proper_cores
    });
    assert!(proper_cores > 300, "only {proper_cores} cores were neither one literal nor all");
}

#[test]
fn no_solution_violates_a_vivified_nogood() {
    let shortened = on_random_models(600, |trial| {
        let mut shortened = 0;
        for _ in 0..MOST_LISTED / 5 {
            if !trial.list(5) {
                break;
            }
            trial.solver.take_shareable();
            if trial.solver.vivify(0).is_err() {
                assert_eq!(trial.solutions.len(), 0);
                break;
            }
            shortened += trial.solver.take_shareable().len();
            for (nogood, _) in trial.solver.knowledge() {
                let lost = trial.solutions.iter().find(|values| all_hold(nogood.clone(), values));
                assert_eq!(lost, None, "{nogood:?}");
            }
        }
        shortened
    });
    assert!(shortened > 100, "only {shortened} nogoods were shortened");
}
