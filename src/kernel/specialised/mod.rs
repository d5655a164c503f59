//! Compiles a small model into a kernel of its own, with every domain a bitmap in a register.
//!
//! `plan` decides whether the model fits, `source` and `sweep` write its part of the kernel around
//! `kernels/specialised/`, `kernel` launches that, and `race` sets it against the general engine.

mod kernel;
mod plan;
mod race;
mod source;
mod sweep;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use self::kernel::Kernel;
pub use self::plan::Plan;
pub use self::race::Race;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::Found;
use crate::kernel::layout::Goal;
use crate::options::{Specialise, Strategy};
use crate::portfolio::{Board, Task};

/// The error says why the task is not one for a kernel of its own.
pub fn plan(task: &Task) -> Result<Plan> {
    let options = &task.options;
    ensure!(options.specialise != Specialise::Off, "--specialise is off");
    ensure!(
        task.devices.automatic || !task.devices.named.is_empty(),
        "--devices names no OpenCL device"
    );
    let plan = Plan::new(&task.model, task.goal != Goal::First)?;
    let wants_leftmost = (task.ordered || task.repeatable)
        && !task.model.search.phases.is_empty()
        && task.goal != Goal::Count;
    // Beside the general engine, the kernel can join a list once its first solution is known.
    let may_join_later = task.goal == Goal::List && options.specialise == Specialise::Auto;
    ensure!(
        !wants_leftmost || may_join_later,
        "the annotation's first solution must come first; -f lifts that"
    );
    if options.specialise == Specialise::Auto {
        ensure!(!task.repeatable, "one worker follows the annotation");
        ensure!(
            matches!(options.strategy, Strategy::Auto | Strategy::Complete),
            "--strategy asks for another kind of search"
        );
    }
    Ok(plan)
}

/// The strongest of some devices. A CPU runtime is the last resort.
pub fn choose_device(devices: &[Found]) -> Option<&Found> {
    // Of equals the last is the maximum, and the first is wanted.
    devices.iter().rev().max_by_key(|found| (found.class != Class::Cpu, found.compute_units))
}

/// Builds the kernel and searches with it, until there is a verdict or it drops out of the race.
pub fn search(task: &Task, plan: &Plan, board: &Board, found: &Found) -> Result<()> {
    let mut kernel = Kernel::build(task, plan, found)?;
    race::run(task, board, &found.label().into(), || kernel.launch())
}
