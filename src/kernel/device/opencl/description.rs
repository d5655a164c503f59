//! What a driver says about one of its devices.

use serde::{Deserialize, Serialize};

use crate::kernel::device::Class;

/// PCI vendors.
pub const AMD: u32 = 0x1002;
pub const INTEL: u32 = 0x8086;

/// Platforms that reach the cards of any maker. The maker's own driver is preferred to them.
const GENERIC_PLATFORMS: [&str; 5] = ["Clover", "rusticl", "OpenCLOn12", "clvk", POCL];
const POCL: &str = "Portable Computing Language";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// The numbers of its platform, and of it there.
    pub place: (usize, usize),
    pub class: Class,
    pub name: String,
    pub platform: String,
    /// Of the platform, the device and the driver.
    pub versions: String,
    pub vendor: u32,
    /// Where the card is plugged in, if the driver says.
    pub slot: Option<Slot>,
    pub compute_units: usize,
    /// The lanes that run in step, if the driver says.
    pub wave: Option<usize>,
    pub largest_team: usize,
    /// NVIDIA's major compute capability, or 0.
    pub capability: usize,
    pub memory_bytes: usize,
    pub largest_buffer_bytes: usize,
    pub local_bytes: usize,
    /// Whether its memory is the host's, as on an integrated GPU.
    pub shares_memory: bool,
    /// Whether the system may end a long launch, as it does on a GPU that draws a desktop.
    pub has_watchdog: bool,
    /// Whether it has the atomics for models with 64-bit values.
    pub wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// Only the standard extension gives it.
    pub domain: Option<u32>,
    pub bus: u32,
    pub device: u32,
}

impl Description {
    /// A platform may list identical cards, but never one card twice.
    pub fn may_be(&self, other: &Self) -> bool {
        let same_hardware = match (self.slot, other.slot) {
            (Some(own), Some(theirs)) => {
                (own.bus, own.device) == (theirs.bus, theirs.device)
                    && own.domain.zip(theirs.domain).is_none_or(|(own, theirs)| own == theirs)
            }
            // Each driver has names of its own for a card.
            _ => self.class == Class::Cpu || self.name == other.name || self.vendor == other.vendor,
        };
        same_hardware && self.class == other.class && self.platform != other.platform
    }

    pub fn has_generic_driver(&self) -> bool {
        self.class != Class::Cpu && GENERIC_PLATFORMS.contains(&self.platform.as_str())
    }

    /// PoCL has a cache of its own, and compiles a kernel once more if asked for its binary.
    pub fn gives_binaries(&self) -> bool {
        self.platform != POCL
    }

    /// Equal for devices that can share a build.
    pub fn model(&self) -> [&str; 3] {
        [&self.platform, &self.name, &self.versions]
    }
}
