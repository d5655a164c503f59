//! Compiles a small model into a kernel of its own, with every domain a bitmap in a register.
//!
//! `plan` decides whether the model fits, `source` and `sweep` write its part of the kernel around
//! `kernels/specialised/`, and `kernel` launches that. Subproblems come in through `frames` and wait
//! in the `queue`; they go out from there, or from the copy of the `stacks`.

mod frames;
mod kernel;
mod plan;
mod queue;
mod source;
mod stacks;
mod sweep;

pub use self::kernel::{Kernel, Sizes};
pub use self::plan::Plan;
#[cfg(test)]
pub use self::source::{join, source};
use crate::kernel::device::Class;
use crate::kernel::device::opencl::Found;

/// Every GPU and accelerator. A CPU runtime is the last resort: those that are named, or the first.
pub fn choose_devices(devices: &[Found], named: &[Found]) -> Vec<Found> {
    let strong: Vec<_> =
        devices.iter().filter(|found| found.class != Class::Cpu).cloned().collect();
    match () {
        _ if !strong.is_empty() => strong,
        _ if !named.is_empty() => named.to_vec(),
        _ => devices.iter().take(1).cloned().collect(),
    }
}
