//! Compiles a small model into a kernel of its own, with every domain a bitmap in a register.
//!
//! `plan` decides whether the model fits, `source` and `sweep` write its part of the kernel around
//! `kernels/specialised/`, and `kernel` launches that.

mod kernel;
mod plan;
mod source;
mod sweep;

pub use self::kernel::{Kernel, Sizes};
pub use self::plan::Plan;
#[cfg(test)]
pub use self::source::join;
use crate::kernel::device::Class;
use crate::kernel::device::opencl::Found;

/// The strongest of some devices. A CPU runtime is the last resort.
pub fn choose_device(devices: &[Found]) -> Option<&Found> {
    // Of equals the last is the maximum, and the first is wanted.
    devices.iter().rev().max_by_key(|found| (found.class != Class::Cpu, found.compute_units))
}
