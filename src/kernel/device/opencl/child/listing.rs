//! Asks the drivers about their devices.

use std::sync::LazyLock;

use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device,
};
use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};

use crate::kernel::device::Class;
use crate::kernel::device::opencl::description::{AMD, Description, Slot};

/// Drivers set themselves up when first asked, and PoCL crashes if two threads ask at once.
static DEVICES: LazyLock<Vec<(Description, Device)>> = LazyLock::new(ask_platforms);

pub fn descriptions() -> Vec<&'static Description> {
    DEVICES.iter().map(|(description, _)| description).collect()
}

/// Another process may have listed it, and memory that is free may have changed since.
pub fn find(wanted: &Description) -> Option<Device> {
    let is_it = |own: &Description| (own.place, own.model()) == (wanted.place, wanted.model());
    DEVICES.iter().find(|(own, _)| is_it(own)).map(|&(_, handle)| handle)
}

/// A missing loader, or a platform or device that does not describe itself, just gives none.
fn ask_platforms() -> Vec<(Description, Device)> {
    let mut devices: Vec<(Description, Device)> = Vec::new();
    for (outer, platform) in get_platforms().unwrap_or_default().into_iter().enumerate() {
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        for (inner, handle) in ids.into_iter().map(Device::new).enumerate() {
            if devices.iter().all(|(_, known)| known.id() != handle.id())
                && let Ok(Some(description)) = describe((outer, inner), platform, handle)
            {
                devices.push((description, handle));
            }
        }
    }
    devices
}

fn describe(
    place: (usize, usize),
    platform: Platform,
    handle: Device,
) -> Result<Option<Description>, ClError> {
    let kind = handle.dev_type()?;
    let classes = [
        (CL_DEVICE_TYPE_GPU, Class::Gpu),
        (CL_DEVICE_TYPE_CPU, Class::Cpu),
        (CL_DEVICE_TYPE_ACCELERATOR, Class::Accelerator),
    ];
    let Some((_, class)) = classes.into_iter().find(|(flag, _)| kind & flag != 0) else {
        return Ok(None);
    };
    let (extensions, vendor) = (handle.extensions()?, handle.vendor_id()?);
    let is_nvidias = platform.name()?.starts_with("NVIDIA");
    let nvidia = |answer: Result<u32, ClError>| answer.ok().filter(|_| is_nvidias);
    Ok(Some(Description {
        place,
        class,
        name: handle.name()?.trim().to_owned(),
        platform: platform.name()?,
        versions: [platform.version()?, handle.version()?, handle.driver_version()?].join(", "),
        vendor,
        slot: slot(handle, &extensions),
        compute_units: handle.max_compute_units()? as usize,
        wave: (class == Class::Gpu && vendor == AMD).then(|| amd_wave(handle)).flatten(),
        largest_team: handle.max_work_group_size()?,
        capability: nvidia(handle.compute_capability_major_nv()).unwrap_or(0) as usize,
        memory_bytes: handle.global_mem_size()? as usize,
        largest_buffer_bytes: handle.max_mem_alloc_size()? as usize,
        local_bytes: handle.local_mem_size()? as usize,
        shares_memory: class == Class::Cpu || handle.host_unified_memory().unwrap_or(false),
        has_watchdog: class == Class::Gpu
            && nvidia(handle.compute_kernel_exec_timeout_nv()) != Some(0),
        wide: extensions.contains("cl_khr_int64_extended_atomics"),
    }))
}

/// Mesa lacks AMD's own query, and gives the wave as the standard one's answer.
fn amd_wave(handle: Device) -> Option<usize> {
    let own = handle.wavefront_width_amd().map(|width| width as usize);
    own.or_else(|_| handle.preferred_work_group_size_multiple()).ok()
}

fn slot(handle: Device, extensions: &str) -> Option<Slot> {
    /// The low bits of NVIDIA's slot are the function.
    const FUNCTION_BITS: u32 = 3;
    if let Ok(info) = handle.pcibusinfokhr_intel() {
        Some(Slot { domain: Some(info.pci_domain), bus: info.pci_bus, device: info.pci_device })
    } else if extensions.contains("cl_amd_device_attribute_query") {
        let topology = handle.topology_amd().ok()?;
        Some(Slot { domain: None, bus: topology.bus.into(), device: topology.device.into() })
    } else {
        let (bus, slot) = (handle.pci_bus_id_nv().ok()?, handle.pci_slot_id_nv().ok()?);
        Some(Slot { domain: None, bus, device: slot >> FUNCTION_BITS })
    }
}
