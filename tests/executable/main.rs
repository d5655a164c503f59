//! The executable as its users meet it, with the real MiniZinc.

mod bounds;
mod cases;
#[cfg(target_os = "linux")]
mod challenge;
mod checkpoints;
mod conflicts;
#[cfg(target_os = "linux")]
mod drivers;
mod explanations;
mod flags;
mod floats;
mod goals;
mod input;
#[cfg(target_os = "linux")]
mod installation;
mod limits;
#[cfg(target_os = "linux")]
mod memory;
mod ranks;
mod restarts;
#[cfg(target_os = "linux")]
mod running;
mod sharing;
#[cfg(target_os = "linux")]
mod stopping;
mod support;
#[cfg(target_os = "linux")]
mod surroundings;
#[cfg(windows)]
mod windows;
mod workers;
