//! The self-tests that a device has passed, in this run or an earlier one.
//!
//! A pass holds for one executable on one device with one version of its driver, and is forgotten
//! when that device is lost.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use super::cache::{self, Cache};
use super::discovery::Found;

/// A run may solve many programs with one variant, and have no cache.
static OF_THIS_RUN: Mutex<Vec<u128>> = Mutex::new(Vec::new());

/// Changes with the kernels and the tests. `None` if the executable has been removed.
static EXECUTABLE: LazyLock<Option<String>> = LazyLock::new(|| {
    let path = env::current_exe().ok()?;
    let details = fs::metadata(&path).ok()?;
    let (length, made) = (details.len(), details.modified().ok()?);
    Some(format!("{} {path:?} {length} {made:?}", env!("CARGO_PKG_VERSION")))
});

fn of_this_run() -> MutexGuard<'static, Vec<u128>> {
    OF_THIS_RUN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lasting() -> Option<Cache> {
    EXECUTABLE.as_ref().and_then(|_| Cache::open())
}

impl Found {
    pub fn has_passed(&self, test: &str) -> bool {
        let key = self.pass_key(test);
        of_this_run().contains(&key) || lasting().is_some_and(|cache| cache.load(key).is_some())
    }

    pub fn note_pass(&self, test: &str) {
        let key = self.pass_key(test);
        of_this_run().push(key);
        lasting().inspect(|cache| cache.store(key, &[]));
    }

    fn pass_key(&self, test: &str) -> u128 {
        let (card, executable) =
            (format!("{} {:?}", self.label(), self.slot), EXECUTABLE.as_deref());
        let key = cache::key(self.model().into_iter().chain([&card, test]).chain(executable));
        _ = self.driver().inspect(|driver| driver.rely_on(key));
        key
    }
}
