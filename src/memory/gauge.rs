//! Watching the size of the process, with what HiGHS holds, and of its drivers' processes.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::shortage;

const MEBIBYTE: u64 = 1 << 20;
const READING_INTERVAL: Duration = Duration::from_millis(10);
/// Linux grants memory that it does not have, and kills the process that then uses it.
const SYSTEM_OVERCOMMITS: bool = cfg!(target_os = "linux");
/// The machine's free memory is read again when the process has grown by this.
const GROWTH: u64 = 4 * MEBIBYTE;
/// A run leaves the machine this fraction of its own size, up to a limit. A small run is therefore
/// not stopped because others fill the machine.
const MARGIN_DIVISOR: u64 = 8;
const WIDEST_MARGIN: u64 = 256 * MEBIBYTE;

/// The processes whose size counts as this one's.
static CHILDREN: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
/// In MiB; 0 is none.
static LIMIT: AtomicU64 = AtomicU64::new(0);

pub fn count_child(id: u32, counts: bool) {
    let mut children = CHILDREN.lock().unwrap_or_else(PoisonError::into_inner);
    children.retain(|child| child.as_u32() != id);
    children.extend(counts.then_some(Pid::from_u32(id)));
}

/// The bytes that the machine has free, or the run's limit if that is less.
pub fn headroom() -> usize {
    let mut system = System::new();
    let free = free_memory(&mut system).map(|free| free - system.free_swap());
    let limit =
        Some(LIMIT.load(Ordering::Relaxed).saturating_mul(MEBIBYTE)).filter(|&limit| limit > 0);
    free.into_iter()
        .chain(limit)
        .min()
        .and_then(|bytes| bytes.try_into().ok())
        .unwrap_or(usize::MAX)
}

/// Why memory is exhausted. Sizes are in MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Refused,
    Limit(u64),
    MachineIsFull { size: u64 },
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "out of memory: ")?;
        match self {
            Self::Refused => write!(out, "the system refused to give more"),
            Self::Limit(limit) => write!(out, "the --memory-limit of {limit} MiB was reached"),
            Self::MachineIsFull { size } => write!(out, "the machine is full, at {size} MiB"),
        }
    }
}

pub struct Gauge {
    readings: Mutex<Readings>,
    measured: OnceLock<Cause>,
}

struct Readings {
    /// Made when first needed, so that a short run reads nothing.
    system: Option<System>,
    latest: Instant,
    /// The size of the process when the machine's free memory was last read.
    size_then: u64,
}

impl Gauge {
    /// The limit is in MiB; 0 is none.
    pub fn new(limit: u64) -> Self {
        LIMIT.store(limit, Ordering::Relaxed);
        let readings = Readings { system: None, latest: Instant::now(), size_then: 0 };
        Self { readings: Mutex::new(readings), measured: OnceLock::new() }
    }

    /// Takes a reading if one is due. Call it every few milliseconds.
    pub fn is_exhausted(&self) -> bool {
        if !shortage::is_exhausted()
            && let Ok(mut readings) = self.readings.try_lock()
            && readings.latest.elapsed() >= READING_INTERVAL
            && let Some(cause) = readings.take(LIMIT.load(Ordering::Relaxed))
        {
            self.measured.get_or_init(|| cause);
            shortage::declare_exhausted();
        }
        shortage::is_exhausted()
    }

    /// `None` unless memory is exhausted.
    pub fn cause(&self) -> Option<Cause> {
        shortage::is_exhausted().then(|| self.measured.get().copied().unwrap_or(Cause::Refused))
    }
}

impl Readings {
    fn take(&mut self, limit: u64) -> Option<Cause> {
        self.latest = Instant::now();
        let (system, own) =
            (self.system.get_or_insert_with(System::new), sysinfo::get_current_pid().ok()?);
        let details = ProcessRefreshKind::nothing().without_tasks().with_memory();
        // A thread that has run out of memory may stand still with the lock.
        let family = [&[own], &CHILDREN.try_lock().ok()?[..]].concat();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&family), true, details);
        let size = family.iter().filter_map(|&id| Some(system.process(id)?.memory())).sum();
        let free = (SYSTEM_OVERCOMMITS && size >= self.size_then + GROWTH).then(|| {
            self.size_then = size;
            free_memory(system)
        });
        judge(size, limit, free.flatten())
    }
}

/// With swap, and within a container's share. Cached files make way, so they count as free.
fn free_memory(system: &mut System) -> Option<u64> {
    system.refresh_memory();
    (system.total_memory() > 0).then(|| {
        let share = system.cgroup_limits().map(|own| own.total_memory.saturating_sub(own.rss));
        system.available_memory().min(share.unwrap_or(u64::MAX)) + system.free_swap()
    })
}

/// The limit is in MiB, and the others in bytes.
fn judge(size: u64, limit: u64, free: Option<u64>) -> Option<Cause> {
    if limit > 0 && size / MEBIBYTE >= limit {
        return Some(Cause::Limit(limit));
    }
    let margin = WIDEST_MARGIN.min(size / MARGIN_DIVISOR);
    (free? < margin).then_some(Cause::MachineIsFull { size: size / MEBIBYTE })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(size: u64, limit: u64, free: u64) -> Option<Cause> {
        judge(size * MEBIBYTE, limit, Some(free * MEBIBYTE))
    }

    #[test]
    fn a_limit_is_reached_at_its_size() {
        assert_eq!(judged(99, 100, 1000), None);
        assert_eq!(judged(100, 100, 1000), Some(Cause::Limit(100)));
        assert_eq!(judged(100_000, 0, 1000), None);
    }

    #[test]
    fn a_full_machine_stops_a_large_run_before_a_small_one() {
        assert_eq!(judged(8000, 0, 200), Some(Cause::MachineIsFull { size: 8000 }));
        assert_eq!(judged(8000, 0, 300), None);
        assert_eq!(judged(80, 0, 200), None);
    }
}
