//! Counted work, which bounds a pass's time and yet lets every run repeat.

/// About how many more arguments of constraints may be visited.
#[derive(Debug)]
pub struct Budget(usize);

impl Budget {
    pub fn new(work: usize) -> Self {
        Self(work)
    }

    /// Whether anything is left afterwards.
    pub fn spend(&mut self, work: usize) -> bool {
        self.0 = self.0.saturating_sub(work);
        self.0 > 0
    }
}
