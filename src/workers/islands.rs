//! Islands of exploring teams, for when the neighbourhoods of the best solution have run dry.
//!
//! Each island runs an iterated local search (Lourenço, Martin and Stützle, 2003). In an epoch it
//! kicks a solution into a worse one, and climbs from there until it is stuck. One of its teams, the
//! *keeper*, rests, so that the others can read the island's solution from its memory.

use std::ops::Range;

use super::magnitude::Magnitude;
use super::tactics::Tactics;
use super::task::{Order, Task};
use crate::kernel::layout::{Berth, Goal, Report, Status, TACTIC_COUNT, TacticTally};
use crate::kernel::teams::Holdings;

const ISLAND_TEAMS: usize = 64;
/// The islands' share of the exploring teams is half of the greatest after so many fruitless
/// episodes a team.
const GREATEST_SHARE: f64 = 0.85;
const EPISODES_TO_HALF_SHARE: f64 = 8.0;
/// An island is stuck after a number of fruitless episodes a team that is drawn from this range.
const PATIENCE: Range<f64> = 4.0..32.0;
/// A kick is given up after this many failures a team. A solution that is no worse counts as many.
const KICK_FAILURES: i64 = 64;
/// Kicks grow when an epoch comes back to the objective that it began from, and shrink when it ends
/// below that.
const BOLDNESS: Range<f64> = 1.0..16.0;
const FIRST_BOLDNESS: f64 = 2.0;
const BOLDNESS_STEP: f64 = 1.1;
/// The chance that an island which ends below the best solution goes on from its own.
const LOYALTY: f64 = 0.5;

#[derive(Clone, Copy)]
struct Keeper {
    team: usize,
    objective: i64,
}

#[derive(Clone, Copy)]
enum Stage {
    Kicking {
        kick: i64,
        failures: i64,
    },
    /// `fruitless` counts episodes a team.
    Climbing {
        fruitless: f64,
        patience: f64,
    },
}

#[derive(Clone, Copy)]
struct Epoch {
    /// `None` while it kicks a solution of the pool.
    keeper: Option<Keeper>,
    /// The objective before the kick.
    origin: i64,
    stage: Stage,
    /// Whether its teams must drop what they have and do.
    is_new_stage: bool,
}

pub struct Islands {
    pub tactics: Tactics,
    /// From the last teams backwards, as the first ones search the tree. `None` if uninhabited.
    epochs: Vec<Option<Epoch>>,
    boldness: f64,
    is_of_use: bool,
    random: fastrand::Rng,
}

fn teams_of(island: usize, teams: usize) -> Range<usize> {
    teams - (island + 1) * ISLAND_TEAMS..teams - island * ISLAND_TEAMS
}

/// The team's next episode begins afresh, from a solution that it is yet to take up.
fn reset(report: &mut Report) {
    report.has_solution = 0;
    if report.status != Status::New as i64 {
        report.status = Status::Idle as i64;
    }
}

impl Islands {
    pub fn new(task: &Task, seed: u64) -> Self {
        let header = &task.image.header;
        Self {
            tactics: Tactics::new(task, header),
            epochs: Vec::new(),
            boldness: FIRST_BOLDNESS,
            is_of_use: task.goal == Goal::Optimise
                && task.order == Order::Free
                && header.choice_count > 0,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// How many teams were on islands in the last launch.
    pub fn teams(&self) -> usize {
        self.epochs.iter().flatten().count() * ISLAND_TEAMS
    }

    fn begin_epoch(&mut self, keeper: Option<Keeper>, best: i64) -> Epoch {
        let kick = self.random.magnitude(self.boldness / 2.0..self.boldness * 2.0).ceil() as i64;
        let origin = keeper.map_or(best, |keeper| keeper.objective);
        Epoch { keeper, origin, stage: Stage::Kicking { kick, failures: 0 }, is_new_stage: true }
    }

    /// What follows on an island in the next launch, given whether it is still wanted.
    fn proceed(&mut self, epoch: Option<Epoch>, is_wanted: bool, best: i64) -> Option<Epoch> {
        let Some(epoch) = epoch else { return is_wanted.then(|| self.begin_epoch(None, best)) };
        match (epoch.stage, epoch.keeper) {
            (Stage::Climbing { fruitless, patience }, Some(keeper)) if fruitless > patience => {
                let step = if keeper.objective >= epoch.origin {
                    BOLDNESS_STEP
                } else {
                    1.0 / BOLDNESS_STEP
                };
                self.boldness = (self.boldness * step).clamp(BOLDNESS.start, BOLDNESS.end);
                let stays = keeper.objective >= best || self.random.f64() < LOYALTY;
                is_wanted.then(|| self.begin_epoch(stays.then_some(keeper), best))
            }
            (Stage::Kicking { failures, .. }, _)
                if failures > KICK_FAILURES * ISLAND_TEAMS as i64 =>
            {
                None
            }
            _ => Some(epoch),
        }
    }

    /// Before a launch. The `best` objective has stood for `fruitless` episodes a team.
    pub fn give_orders(&mut self, holdings: &mut Holdings, best: i64, fruitless: f64) {
        let (reports, complete_teams) = (&mut holdings.reports, holdings.complete_teams);
        let (teams, room) = (reports.len(), (reports.len() - complete_teams) / ISLAND_TEAMS);
        if !self.is_of_use || (room == 0 && self.epochs.is_empty()) {
            return;
        }
        let wanted =
            room as f64 * GREATEST_SHARE * fruitless / (fruitless + EPISODES_TO_HALF_SHARE);
        // New teams, as after the buffers have grown, have lost the islands' solutions.
        if reports[teams - 1].status == Status::New as i64 {
            self.epochs.clear();
        }
        self.epochs.resize(room, None);
        let mut berths = vec![Berth::default(); teams];
        for island in 0..room {
            self.epochs[island] = self.proceed(self.epochs[island], island < wanted as usize, best);
            let Some(epoch) = &mut self.epochs[island] else { continue };
            let is_new_stage = std::mem::take(&mut epoch.is_new_stage);
            for team in teams_of(island, teams) {
                berths[team] = epoch.berth(team);
                if berths[team].rests != 0 {
                    reports[team].status = Status::Idle as i64;
                } else if is_new_stage {
                    reset(&mut reports[team]);
                }
            }
        }
        for (team, (report, berth)) in reports.iter_mut().zip(berths).enumerate() {
            let has_left = berth == Berth::default() && report.berth != berth;
            if has_left && team >= complete_teams {
                reset(report);
            }
            report.berth = berth;
        }
    }

    /// After a launch. Returns its number of episodes on islands.
    pub fn observe(
        &mut self,
        tallies: &[TacticTally; TACTIC_COUNT as usize],
        reports: &[Report],
    ) -> u64 {
        let islanders = self.teams();
        let episodes = self.tactics.observe(tallies, islanders);
        // Climbing wants short episodes, however long the best solution has stood.
        self.tactics.note_improvement();
        for island in 0..self.epochs.len() {
            let Some(mut epoch) = self.epochs[island] else { continue };
            let fresh = teams_of(island, reports.len()).filter(|&team| reports[team].fresh != 0);
            let mut finds: Vec<_> =
                fresh.map(|team| Keeper { team, objective: reports[team].objective }).collect();
            self.random.shuffle(&mut finds);
            match &mut epoch.stage {
                Stage::Kicking { failures, .. } => {
                    let cost =
                        |report: &Report| report.effort.failures + report.fresh * KICK_FAILURES;
                    *failures +=
                        reports[teams_of(island, reports.len())].iter().map(cost).sum::<i64>();
                    // One of the same objective is mostly the same solution.
                    if let Some(&find) = finds.iter().find(|find| find.objective != epoch.origin) {
                        let patience = self.random.magnitude(PATIENCE);
                        epoch.stage = Stage::Climbing { fruitless: 0.0, patience };
                        (epoch.keeper, epoch.is_new_stage) = (Some(find), true);
                    }
                }
                Stage::Climbing { fruitless, .. } => {
                    *fruitless += episodes as f64 / islanders as f64;
                    let kept = epoch.keeper.map(|keeper| keeper.objective);
                    let leader = finds.into_iter().max_by_key(|find| find.objective);
                    if let Some(leader) = leader.filter(|leader| Some(leader.objective) > kept) {
                        (epoch.keeper, *fruitless) = (Some(leader), 0.0);
                    }
                }
            }
            self.epochs[island] = Some(epoch);
        }
        episodes
    }
}

impl Epoch {
    fn berth(&self, team: usize) -> Berth {
        let kick = match self.stage {
            Stage::Kicking { kick, .. } => kick,
            Stage::Climbing { .. } => 0,
        };
        match self.keeper {
            None => Berth { kick, ..Berth::default() },
            Some(keeper) => Berth {
                rests: (keeper.team == team).into(),
                keeper: keeper.team as i64 - team as i64,
                objective: keeper.objective,
                kick,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::device::opencl::{self, Overrides};
    use crate::kernel::device::{Buffer, Selection};
    use crate::kernel::layout::Orders;
    use crate::kernel::teams::Squad;
    use crate::options::Options;
    use crate::tests::harness::{Case, classics};

    #[test]
    fn an_island_keeps_a_worse_solution_and_climbs_from_it() {
        const LAUNCHES: usize = 300;
        let options = Options { free_search: true, threads: 1, ..Options::default() };
        let task = Case::new(classics::ruler(8)).prepare(&options).job.unwrap().task;
        let (variables, shape) = (task.image.variable_count(), task.image.shape(task.capacity));
        let found = Selection::parse("cpu:0").unwrap().named.remove(0);
        let teams = Overrides { teams: 2 * ISLAND_TEAMS, ..Overrides::default() };
        let device = opencl::open(&found, &task.image, teams).unwrap();
        let mut squad = Squad::new(device, &task.image, task.capacity, 1).unwrap();
        let mut islands = Islands::new(&task, 1);
        let (mut best, mut last) = (None, None);
        for _ in 0..LAUNCHES {
            if let Some(best) = best {
                islands.give_orders(&mut squad.holdings, best, f64::MAX.sqrt());
            }
            let orders = Orders {
                goal: Goal::Optimise as i64,
                budget: 20_000,
                least_work: 20_000,
                pool_size: best.is_some().into(),
                tactics: Tactics::new(&task, &task.image.header).orders(&task),
                island_tactics: islands.tactics.orders(&task),
                ..Orders::default()
            };
            let harvest = squad.launch(orders, task.image.objective_bounds().0).unwrap();
            islands.observe(&harvest.tally.island_tactics, &squad.holdings.reports);
            let leader =
                harvest.solutions.into_iter().next().map(|each| task.solution(each.values));
            if let Some(leader) = leader.filter(|leader| Some(leader.objective) > best) {
                let bulletin = [&vec![0; 2 * variables][..], &[leader.objective], &leader.values];
                squad.device.write(Buffer::Bulletin, &bulletin.concat()).unwrap();
                best = Some(leader.objective);
            }

            let epoch = islands.epochs.first().copied().flatten();
            let climbing = epoch.filter(|epoch| matches!(epoch.stage, Stage::Climbing { .. }));
            let kept = climbing.and_then(|epoch| epoch.keeper).map(|Keeper { team, objective }| {
                let (mut values, place) = (vec![0; variables], team as i64 * shape.size);
                let place = (place + shape.solution) as usize;
                squad.device.read(Buffer::Memory, place, &mut values).unwrap();
                assert!(task.model.holds(&values));
                assert_eq!(task.solution(values).objective, objective);
                objective
            });
            if last.is_some() && last < best && kept > last {
                return;
            }
            last = kept;
        }
        panic!("no island has climbed");
    }
}
