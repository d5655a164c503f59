//! The latest short nogoods. A reader that falls far behind misses some, and no more than that.

use std::collections::VecDeque;

use crate::workers::Nogood;

const KEPT: usize = 1 << 15;

#[derive(Debug, Default)]
pub struct SharedNogoods {
    /// Each with its author's number.
    latest: VecDeque<(usize, Nogood)>,
    /// How many there have been.
    total: u64,
}

impl SharedNogoods {
    pub fn add(&mut self, author: usize, nogood: Nogood) {
        if self.latest.len() == KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back((author, nogood));
        self.total += 1;
    }

    /// Those of other authors, after the `seen` that the reader has been through.
    pub fn read(&self, reader: usize, seen: &mut u64) -> Vec<Nogood> {
        let unseen = self.total - std::mem::replace(seen, self.total);
        let fresh = self.latest.range(self.latest.len().saturating_sub(unseen as usize)..);
        fresh.filter(|(author, _)| *author != reader).map(|(_, nogood)| nogood.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sharing_never_ends_and_its_memory_is_bounded() {
        let (mut store, mut seen, mut received) = (SharedNogoods::default(), 0, 0);
        let nogood = Nogood { cutoff: None, literals: [].into(), lbd: 1 };
        for number in 0..3 << 20 {
            store.add(number as usize % 2, Nogood { cutoff: Some(number), ..nogood.clone() });
            if number % 1024 == 1023 {
                for nogood in store.read(0, &mut seen) {
                    assert_eq!(nogood.cutoff, Some(2 * received + 1));
                    received += 1;
                }
            }
        }
        assert_eq!(received, 3 << 19);
        assert_eq!(store.read(2, &mut 0).len(), KEPT);
    }
}
