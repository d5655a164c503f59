//! Tasks on one resource cannot all be early: their energy is, on average, no earlier than if it
//! filled the resource from the first release on (Queyranne, Mathematical Programming 1993).

use super::{Round, TOLERANCE};
use crate::cdcl::lp::relaxation::Resource;
use crate::cdcl::lp::rows::Expression;

/// Beyond this, the products of a cut could overflow.
const LARGEST_ENERGY: i128 = 1 << 40;
const MOST_RELEASES: usize = 12;

struct Task<'a> {
    start: &'a Expression,
    release: i128,
    length: i128,
    energy: i128,
    /// Of its run, at the point.
    middle: f64,
}

impl Round<'_> {
    pub fn energy(&mut self, resource: &Resource) {
        let mut tasks: Vec<_> = (resource.tasks.iter())
            .map(|&(ref start, length, demand)| Task {
                start,
                release: start.least(self.ranges),
                length: length.into(),
                energy: i128::from(length) * i128::from(demand),
                middle: start.value_at(self.point) + length as f64 / 2.0,
            })
            .collect();
        if resource.capacity <= 0
            || tasks.iter().map(|task| task.energy).sum::<i128>() > LARGEST_ENERGY
        {
            return;
        }
        tasks.sort_by(|left, right| left.middle.total_cmp(&right.middle));
        let mut releases: Vec<_> = tasks.iter().map(|task| task.release).collect();
        releases.sort_unstable();
        releases.dedup();
        for &release in releases.iter().step_by(releases.len().div_ceil(MOST_RELEASES).max(1)) {
            self.work += 4 * tasks.len() as u64;
            let later: Vec<_> = tasks.iter().filter(|task| task.release >= release).collect();
            self.earliest_of(&later, release, resource.capacity.into());
        }
    }

    /// Offers the cut on the first few tasks, for the number that the point violates most.
    fn earliest_of(&mut self, tasks: &[&Task], release: i128, capacity: i128) {
        let (mut energy, mut moment, mut squares, mut best) = (0.0, 0.0, 0.0, (TOLERANCE, 0));
        for (count, task) in (1..).zip(tasks) {
            energy += task.energy as f64;
            moment += task.energy as f64 * (task.middle - release as f64);
            squares += (task.energy as f64).powi(2);
            let depth = (energy * energy / (2 * capacity) as f64 - moment) / squares.sqrt();
            best = if depth > best.0 { (depth, count) } else { best };
        }
        let tasks = &tasks[..best.1];
        let energy: i128 = tasks.iter().map(|task| task.energy).sum();
        let doubled_moment = tasks.iter().map(|task| {
            (task.start.clone() * 2 + Expression::constant(task.length - 2 * release)) * task.energy
        });
        self.offer(
            Expression::constant(energy * energy) - doubled_moment.sum::<Expression>() * capacity,
        );
    }
}
