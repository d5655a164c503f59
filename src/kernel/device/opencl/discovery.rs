//! Lists the machine's OpenCL devices.

use std::sync::LazyLock;

use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device,
};
use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};

use crate::kernel::device::Class;

#[derive(Clone, Debug)]
pub struct Found {
    pub class: Class,
    /// Its place among the devices of its class.
    pub number: usize,
    pub name: String,
    pub platform: String,
    pub compute_units: usize,
    pub memory_bytes: usize,
    /// Whether it has the atomics for models with 64-bit values.
    pub wide: bool,
    pub(super) handle: Device,
    /// Where the card is plugged in, if the driver says.
    bus: Option<(u32, u32, u32)>,
}

impl Found {
    /// The name that `--devices` knows it by.
    pub fn label(&self) -> String {
        format!("{}:{}", self.class, self.number)
    }

    /// A platform may list identical cards, but never one card twice.
    fn is_seen_again_as(&self, other: &Self) -> bool {
        let same_hardware = match (self.bus, other.bus) {
            (Some(own), Some(theirs)) => own == theirs,
            _ => self.name == other.name || (self.class, other.class) == (Class::Cpu, Class::Cpu),
        };
        same_hardware && self.platform != other.platform
    }
}

impl PartialEq for Found {
    fn eq(&self, other: &Self) -> bool {
        (self.class, self.number) == (other.class, other.number)
    }
}

/// Each device once. A missing loader or a broken platform just contributes none.
pub fn discover() -> Vec<Found> {
    // Drivers set themselves up when first asked, and PoCL crashes if two threads ask at once.
    static DEVICES: LazyLock<Vec<Found>> = LazyLock::new(ask_platforms);
    DEVICES.clone()
}

fn ask_platforms() -> Vec<Found> {
    let platforms = get_platforms().inspect_err(|error| log::info!("no OpenCL platform: {error}"));
    let mut devices: Vec<Found> = Vec::new();
    for platform in platforms.unwrap_or_default() {
        for handle in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            match describe(platform, Device::new(handle)) {
                Ok(Some(mut found))
                    if !devices.iter().any(|known| {
                        known.handle.id() == handle || known.is_seen_again_as(&found)
                    }) =>
                {
                    found.number =
                        devices.iter().filter(|known| known.class == found.class).count();
                    devices.push(found);
                }
                Ok(_) => {}
                Err(error) => log::info!("an OpenCL device does not describe itself: {error}"),
            }
        }
    }
    devices
}

fn describe(platform: Platform, handle: Device) -> Result<Option<Found>, ClError> {
    let kind = handle.dev_type()?;
    let classes = [
        (CL_DEVICE_TYPE_GPU, Class::Gpu),
        (CL_DEVICE_TYPE_CPU, Class::Cpu),
        (CL_DEVICE_TYPE_ACCELERATOR, Class::Accelerator),
    ];
    let Some((_, class)) = classes.into_iter().find(|(flag, _)| kind & flag != 0) else {
        return Ok(None);
    };
    let bus = handle.pcibusinfokhr_intel().ok();
    Ok(Some(Found {
        class,
        number: 0,
        name: handle.name()?.trim().to_owned(),
        platform: platform.name()?,
        compute_units: handle.max_compute_units()? as usize,
        memory_bytes: handle.global_mem_size()? as usize,
        wide: handle.extensions()?.contains("cl_khr_int64_extended_atomics"),
        handle,
        bus: bus.map(|bus| (bus.pci_domain, bus.pci_bus, bus.pci_device)),
    }))
}

/// Whether there is a GPU or an accelerator. Asking loads the drivers, which takes a while.
pub fn has_gpu() -> bool {
    discover().iter().any(|found| found.class != Class::Cpu)
}
