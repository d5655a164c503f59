//! A set of trail entries that gives them back latest first.

const BITS: usize = u64::BITS as usize;

#[derive(Default)]
pub struct EntrySet {
    words: Vec<u64>,
    /// The words from here on are 0.
    end: usize,
}

impl EntrySet {
    pub fn make_room(&mut self, entries: usize) {
        self.words.resize(self.words.len().max(entries.div_ceil(BITS)), 0);
    }

    #[inline]
    pub fn insert(&mut self, entry: usize) {
        self.words[entry / BITS] |= 1 << (entry % BITS);
        self.end = self.end.max(entry / BITS + 1);
    }

    #[inline]
    pub fn last(&mut self) -> Option<usize> {
        self.end =
            self.words[..self.end].iter().rposition(|&word| word != 0).map_or(0, |at| at + 1);
        let place = self.end.checked_sub(1)?;
        Some(place * BITS + self.words[place].ilog2() as usize)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        self.last().inspect(|entry| self.words[entry / BITS] ^= 1 << (entry % BITS))
    }
}
