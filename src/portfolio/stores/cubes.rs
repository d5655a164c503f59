//! The parts into which the `cubes` workers have divided the problem, and who is in which.
//!
//! No verdict rests on it. A refuted cube is shared as a nogood, and once all are, a solver refutes
//! the whole from those.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::workers::{Assignment, Cube, CubeReport};

/// Cubes are split until there are this many for each worker.
const CUBES_EACH: usize = 2;

#[derive(Debug)]
pub struct Cubes {
    /// From left to right, so that neighbours have much in common.
    open: Vec<Cube>,
    /// Each worker's last, by its number.
    assigned: BTreeMap<usize, Cube>,
    pub last_refuted: Option<Duration>,
}

impl Default for Cubes {
    fn default() -> Self {
        Self { open: vec![Cube::default()], assigned: BTreeMap::new(), last_refuted: None }
    }
}

impl Cubes {
    pub fn start_over(&mut self) {
        self.open = vec![Cube::default()];
    }

    /// Of the cubes with the fewest other workers, the one most like its last.
    pub fn assign(&mut self, worker: usize) -> Assignment {
        let last = self.assigned.remove(&worker).unwrap_or_default();
        let mut crowds = FxHashMap::<&Cube, usize>::default();
        self.assigned.values().for_each(|cube| *crowds.entry(cube).or_default() += 1);
        let crowd = |cube: &Cube| crowds.get(cube).copied().unwrap_or(0);
        let common = |cube: &Cube| cube.iter().zip(&*last).take_while(|(a, b)| a == b).count();
        let best = self.open.iter().min_by_key(|cube| (crowd(cube), Reverse(common(cube))));
        let cube = best.expect("a cube is always open").clone();
        self.assigned.insert(worker, cube.clone());
        Assignment { cube, may_split: self.open.len() < CUBES_EACH * self.assigned.len() }
    }

    pub fn dismiss(&mut self, worker: usize) {
        self.assigned.remove(&worker);
    }

    pub fn file(&mut self, report: CubeReport, time: Duration) {
        match report {
            CubeReport::Split(cube, literal) => {
                // Another worker may have split or refuted it first.
                if let Some(place) = self.open.iter().position(|each| *each == cube) {
                    let half = |side| cube.iter().copied().chain([side]).collect();
                    self.open.splice(place..=place, [literal, !literal].map(half));
                }
            }
            CubeReport::Refuted(core) => {
                self.last_refuted = Some(time);
                self.open.retain(|cube| !core.iter().all(|literal| cube.contains(literal)));
                if self.open.is_empty() {
                    self.start_over();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cdcl::Literal;

    #[test]
    fn workers_spread_over_the_cubes_that_are_left() {
        let [x, y] = [2, 4].map(|slot| Literal::at_least(slot, 1));
        let mut cubes = Cubes::default();
        let split = |cube: &[Literal], on| CubeReport::Split(cube.into(), on);
        // The second comes too late.
        for report in [split(&[], x), split(&[], y), split(&[x], y), split(&[!x], y)] {
            cubes.file(report, Duration::ZERO);
        }
        let assigned = [0, 1, 2, 1].map(|worker| cubes.assign(worker));
        assert_eq!(assigned.each_ref().map(|each| each.may_split), [false, false, true, true]);
        assert_eq!(assigned.map(|each| each.cube.to_vec()), [[x, y], [x, !y], [!x, y], [x, !y]]);

        cubes.file(CubeReport::Refuted([y].into()), Duration::ZERO);
        cubes.dismiss(1);
        assert_eq!([2, 0].map(|worker| cubes.assign(worker).cube.to_vec()), [[!x, !y], [x, !y]]);

        cubes.file(CubeReport::Refuted([!y].into()), Duration::ZERO);
        assert!(cubes.assign(0).cube.is_empty());
    }
}
