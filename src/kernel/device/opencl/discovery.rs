//! Lists the machine's OpenCL devices.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, Once, OnceLock, mpsc};
use std::{env, fs, thread};

use anyhow::{Result, anyhow};

use super::description::Description;
use super::driver::{Driver, Patience, Vendor};
use super::protocol::Order;
use crate::kernel::device::Class;

const VENDORS_FOLDER: &str = "/etc/OpenCL/vendors";

#[derive(Clone, Debug)]
pub struct Found {
    /// Its place among the devices of its class.
    pub number: usize,
    description: Description,
    source: Arc<Source>,
    /// Started when it is first needed, and never again.
    driver: Arc<OnceLock<Result<Arc<Driver>, String>>>,
}

/// Where some devices were listed.
#[derive(Debug, Default)]
struct Source {
    vendor: Option<Vendor>,
    /// Loading a driver takes long, so the process that listed them serves the first to be used.
    lister: Mutex<Option<Arc<Driver>>>,
}

#[derive(Default)]
struct Listing {
    devices: Vec<Found>,
    faults: Vec<String>,
}

static LISTING: LazyLock<Listing> = LazyLock::new(list_all);

impl Found {
    /// The name that `--devices` knows it by.
    pub fn label(&self) -> String {
        format!("{}:{}", self.class, self.number)
    }

    /// Whether its driver has crashed, hung or been condemned.
    pub fn is_lost(&self) -> bool {
        self.driver.get().is_some_and(|driver| driver.as_ref().map_or(true, |own| own.is_lost()))
    }

    /// Ends all use of it, by this process. Returns the first reason for that.
    pub fn condemn(&self, reason: String) -> anyhow::Error {
        self.driver().map_or_else(|error| error, |driver| driver.lose(reason))
    }

    pub(super) fn driver(&self) -> Result<&Arc<Driver>> {
        let start = || {
            let lister = self.source.lister.lock().ok().and_then(|mut lister| lister.take());
            let started = lister.map_or_else(|| Driver::start(self.source.vendor.as_ref()), Ok);
            started.map_err(|error| format!("cannot start a process for its driver: {error:#}"))
        };
        self.driver.get_or_init(start).as_ref().map_err(|reason| anyhow!("{reason}"))
    }
}

impl Deref for Found {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

impl PartialEq for Found {
    fn eq(&self, other: &Self) -> bool {
        (self.class, self.number) == (other.class, other.number)
    }
}

/// Each device once. A missing loader just gives none, and a broken driver a warning too.
pub fn discover() -> Vec<Found> {
    listing_fault().inspect(|fault| warn_once(fault));
    LISTING.devices.clone()
}

/// Why some devices may be missing.
pub fn listing_fault() -> Option<String> {
    (!LISTING.faults.is_empty()).then(|| LISTING.faults.join("; "))
}

/// Whether there is a GPU or an accelerator. The search waits for this, so a driver that hangs is
/// given less time.
pub fn has_gpu() -> bool {
    let (sender, listed) = mpsc::channel();
    let limit = Patience::Glance.limit();
    // Without the thread, the channel is closed at once.
    _ = thread::Builder::new().spawn(move || sender.send(discover()));
    let devices = listed.recv_timeout(limit).inspect_err(|_| {
        warn_once(&format!("OpenCL is left out: its drivers listed no device within {limit:?}"));
    });
    devices.is_ok_and(|devices| devices.iter().any(|found| found.class != Class::Cpu))
}

fn warn_once(fault: &str) {
    static WARNING: Once = Once::new();
    WARNING.call_once(|| log::warn!("{fault}"));
}

/// The loader knows best where the drivers are, but loads them all at once. If that fails, each
/// is tried alone, so that one driver does not cost the devices of another.
fn list_all() -> Listing {
    let vendors = vendors();
    let patience = if vendors.len() > 1 { Patience::Glance } else { Patience::Listing };
    let mut listing = Listing::default();
    match list(None, patience) {
        Ok(devices) => listing.add(devices),
        Err(error) if vendors.len() <= 1 => {
            listing.faults.push(format!("OpenCL is left out: {error:#}"));
        }
        Err(_) => thread::scope(|scope| {
            let start = |vendor: &Vendor| {
                let vendor = Some(vendor.clone());
                thread::Builder::new().spawn_scoped(scope, || list(vendor, Patience::Listing))
            };
            for (vendor, thread) in vendors.iter().zip(Vec::from_iter(vendors.iter().map(start))) {
                let listed = thread.map(|thread| thread.join().expect("it does not panic"));
                match listed.unwrap_or_else(|error| Err(error.into())) {
                    Ok(devices) => listing.add(devices),
                    Err(error) => {
                        let file = vendor.file.display();
                        listing.faults.push(format!("{file} is left out: {error:#}"));
                    }
                }
            }
        }),
    }
    listing
}

/// Those that the loader finds through files, as it does on Linux.
fn vendors() -> Vec<Vendor> {
    let chosen = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"].into_iter().find_map(env::var_os);
    let folder = fs::read_dir(chosen.map_or(VENDORS_FOLDER.into(), PathBuf::from));
    let mut files = Vec::from_iter(folder.into_iter().flatten().flatten().map(|file| file.path()));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
    files.sort();
    let read = |file: PathBuf| {
        Some(Vendor { library: fs::read_to_string(&file).ok()?.trim().to_owned(), file })
    };
    files.into_iter().filter_map(read).collect()
}

fn list(vendor: Option<Vendor>, patience: Patience) -> Result<Vec<Found>> {
    let driver = Driver::start(vendor.as_ref())?;
    let descriptions: Vec<Description> = driver.channel()?.call(Order::List, patience)?;
    if descriptions.is_empty() {
        driver.lose("it has no devices".to_owned());
    }
    let source = Arc::new(Source { vendor, lister: Mutex::new(Some(driver)) });
    Ok(descriptions.into_iter().map(|description| found(description, &source)).collect())
}

fn found(description: Description, source: &Arc<Source>) -> Found {
    Found { number: 0, description, source: source.clone(), driver: Arc::default() }
}

impl Listing {
    /// Numbers the devices, and leaves out those that another driver has listed.
    fn add(&mut self, devices: Vec<Found>) {
        let earlier = self.devices.len();
        // A known card stands for at most one of a platform's.
        let mut paired: Vec<(usize, String)> = Vec::new();
        for mut found in devices {
            // Two files may name one driver.
            let is_repeat = |known: &Found| {
                known.description == Description { place: known.place, ..found.description.clone() }
            };
            if self.devices[..earlier].iter().any(is_repeat) {
                continue;
            }
            let is_twin = |&index: &usize| {
                self.devices[index].may_be(&found)
                    && (found.class == Class::Cpu
                        || !paired.contains(&(index, found.platform.clone())))
            };
            let Some(index) = (0..self.devices.len()).find(is_twin) else {
                found.number =
                    self.devices.iter().filter(|known| known.class == found.class).count();
                self.devices.push(found);
                continue;
            };
            paired.push((index, found.platform.clone()));
            let known = &mut self.devices[index];
            if known.has_generic_driver() && !found.has_generic_driver() {
                *known = Found { number: known.number, ..found };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::{AMD, INTEL, Slot};
    use super::*;

    fn gpu(
        platform: &str,
        name: &str,
        vendor: u32,
        slot: Option<(Option<u32>, u32)>,
    ) -> Description {
        let slot = slot.map(|(domain, bus)| Slot { domain, bus, device: 0 });
        let (platform, name) = (platform.to_owned(), name.to_owned());
        Description { class: Class::Gpu, platform, name, vendor, slot, ..Description::default() }
    }

    fn listed(batches: &[&[Description]]) -> Vec<String> {
        let mut listing = Listing::default();
        for batch in batches {
            listing.add(batch.iter().map(|each| found(each.clone(), &Arc::default())).collect());
        }
        listing.devices.iter().map(|found| format!("{} {}", found.label(), found.name)).collect()
    }

    #[test]
    fn a_card_that_two_drivers_list_goes_to_its_makers() {
        let mesa = |bus| gpu("rusticl", "Radeon", AMD, Some((Some(0), bus)));
        let rocm = gpu("AMD APP", "gfx1100", AMD, Some((None, 3)));
        assert_eq!(listed(&[&[mesa(3), rocm.clone()]]), ["gpu:0 gfx1100"]);
        assert_eq!(listed(&[std::slice::from_ref(&rocm), &[mesa(3)]]), ["gpu:0 gfx1100"]);
        assert_eq!(listed(&[&[mesa(4), mesa(3), rocm]]), ["gpu:0 Radeon", "gpu:1 gfx1100"]);
    }

    #[test]
    fn cards_without_a_slot_are_paired_by_their_maker() {
        let (intel, layered) = (gpu("Intel", "Iris", INTEL, None), |name, vendor| {
            gpu("OpenCLOn12", name, vendor, None)
        });
        let all = [intel, layered("Xe", INTEL), layered("Arc", INTEL), layered("Radeon", AMD)];
        assert_eq!(listed(&[&all]), ["gpu:0 Iris", "gpu:1 Arc", "gpu:2 Radeon"]);
    }

    #[test]
    fn equal_cards_of_one_driver_are_all_kept_however_often_it_is_named() {
        let pair = [(); 2].map(|()| gpu("Acme", "card", 1, None));
        assert_eq!(listed(&[&pair, &pair]), ["gpu:0 card", "gpu:1 card"]);
    }
}
