//! How a kernel fills a device.

use anyhow::{Result, ensure};

use super::description::{Description, INTEL};
use crate::kernel::device::Class;
use crate::kernel::image::Image;
use crate::kernel::layout::{LANE_BYTES, TEAM_BYTES};
use crate::memory;
use crate::options::Memory;

/// A narrower wave would leave a team too few lanes.
const LEAST_WAVE: usize = 32;
/// Lanes that one compute unit keeps resident, at the registers that the kernel is allowed.
const LANES_PER_UNIT: usize = 1024;
/// Waves of 64 come with half as many registers for each lane, and no way to ask for fewer.
const WIDE_WAVES_PER_UNIT: usize = 8;
/// Improving is a chain of steps, so fewer and larger teams serve it better.
pub const LARGE_TEAM_SIZE: usize = 128;
const WALKING_LANES_PER_UNIT: usize = 512;
/// Intel counts execution units. About this many share the local memory, as others' units do.
const INTEL_UNITS_PER_UNIT: usize = 16;
/// Of a compute unit.
const NVIDIA_REGISTERS: usize = 65536;
/// Since compute capability 8, a unit has this many times the local memory that one team may use.
const NVIDIA_LOCAL_FACTOR: usize = 4;
/// Local memory that the driver keeps for each team.
const LOCAL_BYTES_RESERVED: usize = 1024;
/// Beyond this, allocating takes longer than more teams would save.
const MEMORY_BYTES: usize = 16 << 30;
/// A kernel whose memory is the host's takes this fraction of what the run may still have.
const SHARED_MEMORY_DIVISOR: usize = 8;
/// A lane takes up to about 2 µs for an item, and a desktop's watchdog may allow less than a second.
const WATCHED_STRIDE: u64 = 1 << 17;
/// Without a watchdog, a launch must still not be taken for a hang.
const UNWATCHED_STRIDE: u64 = 1 << 21;

/// The user's choices of launch shape; 0 leaves a number to Pharos.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub teams: usize,
    pub team_size: usize,
    pub memory: Memory,
}

#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub team_size: usize,
    pub teams: usize,
    teams_per_unit: usize,
    lanes_per_unit: usize,
}

impl Description {
    /// Its compute units, of a size that is comparable between makers.
    pub fn units(&self) -> usize {
        match (self.class, self.vendor) {
            (Class::Gpu, INTEL) => self.compute_units.div_ceil(INTEL_UNITS_PER_UNIT),
            _ => self.compute_units,
        }
    }

    /// The bytes that one kernel's buffers may take.
    pub fn room(&self) -> usize {
        let own = (self.memory_bytes / 2).min(self.largest_buffer_bytes).min(MEMORY_BYTES);
        if self.shares_memory { own.min(memory::headroom() / SHARED_MEMORY_DIVISOR) } else { own }
    }

    /// The most items that a lane may look at without a chance to pause.
    pub fn longest_stride(&self) -> u64 {
        match self.class {
            Class::Cpu => u64::MAX,
            _ if self.has_watchdog => WATCHED_STRIDE,
            _ => UNWATCHED_STRIDE,
        }
    }

    fn least_team(&self) -> usize {
        self.wave.unwrap_or(0).next_power_of_two().max(LEAST_WAVE)
    }
}

impl Geometry {
    /// A team is one wave, or several where they would shorten its neighbourhood searches: a long
    /// propagator and a large store both have work for more lanes.
    pub fn for_search(device: &Description, image: &Image, overrides: Overrides) -> Result<Self> {
        let waves = Self::of_waves(device, overrides)?;
        let is_small = !image.with_globals
            && waves.has_local_store(device, image.store_bytes(), Memory::Auto)?;
        match image.header.choice_count == 0 || is_small {
            true => Ok(waves),
            false => Self::new(device, overrides, LARGE_TEAM_SIZE, waves.lanes_per_unit),
        }
    }

    fn of_waves(device: &Description, overrides: Overrides) -> Result<Self> {
        let wave = device.least_team();
        let lanes = if wave > LEAST_WAVE { WIDE_WAVES_PER_UNIT * wave } else { LANES_PER_UNIT };
        Self::new(device, overrides, wave, lanes)
    }

    pub fn for_walks(device: &Description, overrides: Overrides) -> Result<Self> {
        Self::new(device, overrides, LARGE_TEAM_SIZE, WALKING_LANES_PER_UNIT)
    }

    fn new(
        device: &Description,
        overrides: Overrides,
        usual_size: usize,
        lanes_per_unit: usize,
    ) -> Result<Self> {
        let (is_cpu, largest_team) = (device.class == Class::Cpu, device.largest_team.max(1));
        let team_size = match overrides.team_size {
            0 if is_cpu => 1,
            0 => usual_size.min(1 << largest_team.ilog2()),
            size => size,
        };
        ensure!(
            team_size.is_power_of_two() && team_size <= largest_team,
            "--team-size must be a power of two up to {largest_team}"
        );
        let teams_per_unit =
            if is_cpu { 1 } else { (lanes_per_unit / team_size.max(device.least_team())).max(1) };
        let teams =
            if overrides.teams == 0 { device.units() * teams_per_unit } else { overrides.teams };
        Ok(Self { team_size, teams, teams_per_unit, lanes_per_unit })
    }

    /// The local memory of a team, before any store.
    pub fn team_bytes(&self) -> usize {
        TEAM_BYTES as usize + self.team_size * LANE_BYTES as usize
    }

    /// What NVIDIA's compiler must keep to, for all the teams to be resident.
    pub fn nvidia_registers(&self) -> usize {
        NVIDIA_REGISTERS / self.lanes_per_unit
    }

    pub fn has_local_store(
        &self,
        device: &Description,
        store_bytes: usize,
        choice: Memory,
    ) -> Result<bool> {
        let needed = store_bytes + self.team_bytes() + LOCAL_BYTES_RESERVED;
        let limit = device.local_bytes;
        let per_unit = limit * if device.capability >= 8 { NVIDIA_LOCAL_FACTOR } else { 1 };
        let is_local = match choice {
            Memory::Auto => {
                device.class != Class::Cpu && needed <= limit.min(per_unit / self.teams_per_unit)
            }
            choice => choice == Memory::Local,
        };
        ensure!(
            !is_local || needed <= limit,
            "--memory local needs {needed} bytes for this model, and there are {limit}"
        );
        Ok(is_local)
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::AMD;
    use super::*;

    fn shape(vendor: u32, compute_units: usize, wave: Option<usize>) -> (usize, usize) {
        let (class, largest_team) = (Class::Gpu, 256);
        let device =
            Description { class, vendor, compute_units, wave, largest_team, ..Default::default() };
        let geometry = Geometry::of_waves(&device, Overrides::default()).unwrap();
        (geometry.teams, geometry.team_size)
    }

    #[test]
    fn a_team_is_a_wave_and_all_teams_are_resident() {
        assert_eq!(shape(0x10de, 132, Some(32)), (4224, 32));
        assert_eq!(shape(AMD, 104, Some(64)), (832, 64));
        assert_eq!(shape(INTEL, 96, None), (192, 32));
    }

    #[test]
    fn an_integrated_gpu_leaves_the_host_most_of_the_memory() {
        let (memory_bytes, largest_buffer_bytes) = (usize::MAX, usize::MAX);
        let card = Description { memory_bytes, largest_buffer_bytes, ..Description::default() };
        assert_eq!(card.room(), MEMORY_BYTES);
        let room = Description { shares_memory: true, ..card }.room();
        assert!(room > 0 && room < memory::headroom() / 4, "{room}");
    }
}
