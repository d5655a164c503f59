//! The part of the tree that one device holds, as of its last committed launch.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::subproblem::{Lineage, Rank, Subproblem};
use crate::kernel::layout::{Report, Status, Step};

#[derive(Debug, Default)]
pub struct Holdings {
    /// One for each team. Changes here reach the device with the next launch.
    pub reports: Vec<Report>,
    /// The teams before this one search subproblems, and the others explore.
    pub complete_teams: usize,
    /// Waiting for a team.
    pub queue: VecDeque<Subproblem>,
    /// By team; only a busy one's means anything.
    paths: Vec<Vec<Step>>,
    lineages: Vec<Lineage>,
}

impl Holdings {
    /// Starts over with new teams; what the old ones held is queued.
    pub fn replace_teams(&mut self, seeds: impl Iterator<Item = i64>) {
        self.assign_roles(0);
        self.reports = seeds
            .map(|seed| Report { seed, status: Status::New as i64, ..Report::default() })
            .collect();
        self.paths = vec![Vec::new(); self.reports.len()];
        self.lineages = vec![Lineage::default(); self.reports.len()];
    }

    pub fn assign_roles(&mut self, complete_teams: usize) {
        for team in complete_teams.min(self.complete_teams)..complete_teams.max(self.complete_teams)
        {
            if self.is_busy(team) {
                let rest = self.withdraw(team);
                self.queue.push_front(rest);
            } else if self.reports[team].status != Status::New as i64 {
                self.reports[team].status = Status::Idle as i64;
            }
        }
        self.complete_teams = complete_teams;
    }

    fn is_busy(&self, team: usize) -> bool {
        team < self.complete_teams && self.reports[team].status >= Status::Busy as i64
    }

    fn busy_teams(&self) -> impl Iterator<Item = usize> {
        (0..self.complete_teams).filter(|&team| self.is_busy(team))
    }

    /// The number of subproblems, queued or being searched.
    pub fn len(&self) -> usize {
        self.busy_teams().count() + self.queue.len()
    }

    fn withdraw(&mut self, team: usize) -> Subproblem {
        self.reports[team].status = Status::Idle as i64;
        let lineage = std::mem::take(&mut self.lineages[team]);
        Subproblem::rest(&self.paths[team], self.reports[team].floor as usize, lineage)
    }

    /// A copy of all that it holds.
    pub fn subproblems(&self) -> Vec<Subproblem> {
        let rest = |team: usize| {
            let (path, floor) = (&self.paths[team], self.reports[team].floor as usize);
            Subproblem::rest(path, floor, self.lineages[team].clone())
        };
        self.busy_teams().map(rest).chain(self.queue.iter().cloned()).collect()
    }

    /// `None` unless the team is searching a subproblem.
    pub fn path(&self, team: usize) -> Option<&[Step]> {
        self.is_busy(team).then(|| &self.paths[team][..])
    }

    /// Takes the node at the end of a team's path to have failed, and queues what is left.
    pub fn skip_node(&mut self, team: usize) {
        let mut rest = self.withdraw(team);
        if let Some(depth) = rest.path.iter().rposition(|step| step.is_open()) {
            rest.path.truncate(depth + 1);
            rest.path[depth] = rest.path[depth].alternative();
            self.queue.push_front(rest);
        }
    }

    /// Has a team that explores begin another episode.
    pub fn end_episode(&mut self, team: usize) {
        assert!(!self.is_busy(team), "a subproblem would be lost");
        self.reports[team].status = Status::Idle as i64;
    }

    fn ranks(&self) -> impl Iterator<Item = &Rank> {
        let lineages = self.busy_teams().map(|team| &self.lineages[team]);
        lineages.chain(self.queue.iter().map(|queued| &queued.lineage)).map(|lineage| &lineage.rank)
    }

    pub fn leftmost(&self) -> Option<Rank> {
        self.ranks().min().cloned()
    }

    pub fn share_left(&self) -> f64 {
        let busy = self.busy_teams().map(|team| {
            self.lineages[team].share_left(&self.paths[team], self.reports[team].floor as usize)
        });
        busy.chain(self.queue.iter().map(Subproblem::share_left)).sum()
    }

    /// Gives up the subproblems whose ranks are chosen.
    pub fn release(&mut self, chosen: impl Fn(&Rank) -> bool) -> Vec<Subproblem> {
        let teams: Vec<_> =
            self.busy_teams().filter(|&team| chosen(&self.lineages[team].rank)).collect();
        let (mut released, kept): (Vec<_>, Vec<_>) =
            self.queue.drain(..).partition(|queued| chosen(&queued.lineage.rank));
        self.queue = kept.into();
        released.extend(teams.into_iter().map(|team| self.withdraw(team)));
        released
    }

    /// Gives up the `count` leftmost subproblems, where there are more than that.
    pub fn release_leftmost(&mut self, count: usize) -> Vec<Subproblem> {
        let mut ranks: Vec<_> = self.ranks().collect();
        if ranks.len() <= count {
            return Vec::new();
        }
        let first_kept = (*ranks.select_nth_unstable(count).1).clone();
        self.release(|rank| *rank < first_kept)
    }

    /// Gives up the newest `count` queued subproblems, but never the only one.
    pub fn release_queued(&mut self, count: usize) -> VecDeque<Subproblem> {
        let released = count.min(self.queue.len().saturating_sub(1));
        self.queue.split_off(self.queue.len() - released)
    }

    fn shallowest_branch(&self, team: usize) -> Option<usize> {
        let path = &self.paths[team];
        (self.reports[team].floor as usize..path.len()).find(|&depth| path[depth].is_splittable())
    }

    /// Takes up to `count` open branches from the busy teams, those nearest the root first.
    pub fn split(&mut self, count: usize) -> Vec<Subproblem> {
        if count == 0 {
            return Vec::new();
        }
        let candidate =
            |this: &Self, team| this.shallowest_branch(team).map(|depth| Reverse((depth, team)));
        let mut candidates: BinaryHeap<_> =
            self.busy_teams().filter_map(|team| candidate(self, team)).collect();
        let mut branches = Vec::new();
        while branches.len() < count
            && let Some(Reverse((depth, team))) = candidates.pop()
        {
            let lineage = self.lineages[team].next_child();
            branches.push(Subproblem::branch(&self.paths[team], depth, lineage));
            self.reports[team].floor = depth as i64 + 1;
            candidates.extend(candidate(self, team));
        }
        branches
    }

    /// The lineage behind a ticket of the launch that is being committed.
    pub fn lineage(&self, ticket: i64) -> &Lineage {
        let ticket = ticket as usize;
        self.lineages
            .get(ticket)
            .unwrap_or_else(|| &self.queue[ticket - self.lineages.len()].lineage)
    }

    /// Adopts the outcome of a launch in which the first `taken` queued subproblems were begun.
    /// `steps` holds the changed ends of the busy teams' paths.
    pub fn commit(&mut self, reports: &[Report], steps: &[Step], taken: usize) {
        for (team, report) in reports.iter().enumerate() {
            if let Some(place) = (report.ticket as usize).checked_sub(reports.len()) {
                self.lineages[team] = std::mem::take(&mut self.queue[place].lineage);
            }
            self.reports[team] = Report { ticket: team as i64, ..*report };
            if self.is_busy(team) {
                let changed = (report.length - report.kept) as usize;
                self.paths[team].truncate(report.kept as usize);
                self.paths[team].extend(&steps[report.first_step as usize..][..changed]);
            }
        }
        self.queue.drain(..taken);
    }
}
