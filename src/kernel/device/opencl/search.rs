//! A kernel on an OpenCL device: which variant to build, and in what shape to launch it.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Found, Runtime};
use crate::kernel::device::{BUFFER_COUNT, Buffer, Class, Device, Traits, Word, widen};
use crate::kernel::image::Image;
use crate::kernel::layout::{LANE_BYTES, TEAM_BYTES};
use crate::options::Memory;

const IMAGE_ARGUMENT: usize = 0;
const LOCAL_ARGUMENT: usize = 1 + BUFFER_COUNT;

/// Short enough for a desktop to stay fluid, long enough to dwarf the transfers.
const LAUNCH_TIME: Duration = Duration::from_millis(20);

const GPU_TEAM_SIZE: usize = 32;
/// Lanes that one compute unit keeps resident, at the registers that the kernel is allowed.
const LANES_PER_UNIT: usize = 1024;
/// A walk is a chain of steps, so fewer and larger teams serve it better.
const WALKING_TEAM_SIZE: usize = 128;
const WALKING_LANES_PER_UNIT: usize = 512;
/// Of a compute unit.
const NVIDIA_REGISTERS: usize = 65536;
/// Since compute capability 8, a unit has this many times the local memory that one team may use.
const NVIDIA_LOCAL_FACTOR: usize = 4;
/// Local memory that the driver keeps for each team.
const LOCAL_BYTES_RESERVED: usize = 1024;
/// Beyond this, allocating takes longer than more teams would save.
const MEMORY_BYTES: usize = 16 << 30;

/// The user's choices of launch shape; 0 leaves a number to Pharos.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub teams: usize,
    pub team_size: usize,
    pub memory: Memory,
}

struct OpenCl<W> {
    runtime: Runtime,
    traits: Traits,
    staged: Vec<W>,
}

/// One build of a kernel, and the image that it runs on.
struct Variant<'a> {
    name: &'static str,
    source: &'static str,
    image: &'a [u8],
    wide: bool,
    with_globals: bool,
    /// Of a store in local memory; 0 without one.
    store_bytes: usize,
}

/// How a kernel fills a device.
struct Geometry {
    team_size: usize,
    teams_per_unit: usize,
    teams: usize,
    /// NVIDIA's major compute capability, or 0.
    capability: usize,
    lanes_per_unit: usize,
}

impl Geometry {
    fn new(
        found: &Found,
        overrides: Overrides,
        usual_size: usize,
        lanes_per_unit: usize,
    ) -> Result<Self> {
        let is_cpu = found.class == Class::Cpu;
        let largest_team = found.handle.max_work_group_size()?;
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
            if is_cpu { 1 } else { (lanes_per_unit / team_size.max(GPU_TEAM_SIZE)).max(1) };
        let teams = if overrides.teams == 0 {
            found.compute_units * teams_per_unit
        } else {
            overrides.teams
        };
        let capability = found.handle.compute_capability_major_nv().ok();
        let capability = capability.filter(|_| found.platform.starts_with("NVIDIA")).unwrap_or(0);
        Ok(Self {
            team_size,
            teams_per_unit,
            teams,
            capability: capability as usize,
            lanes_per_unit,
        })
    }

    fn team_bytes(&self) -> usize {
        TEAM_BYTES as usize + self.team_size * LANE_BYTES as usize
    }
}

pub fn open(found: &Found, image: &Image, overrides: Overrides) -> Result<Box<dyn Device>> {
    ensure!(found.wide || !image.wide, "it lacks the 64-bit atomics that this model's values need");
    let geometry = Geometry::new(found, overrides, GPU_TEAM_SIZE, LANES_PER_UNIT)?;
    let store_bytes = image.stored_words() as usize * image.word_bytes();
    let local_needed = store_bytes + geometry.team_bytes() + LOCAL_BYTES_RESERVED;
    let local_limit = found.handle.local_mem_size()? as usize;
    let local_per_unit =
        local_limit * if geometry.capability >= 8 { NVIDIA_LOCAL_FACTOR } else { 1 };
    let local_store = match overrides.memory {
        Memory::Auto => {
            found.class != Class::Cpu
                && local_needed <= local_limit.min(local_per_unit / geometry.teams_per_unit)
        }
        choice => choice == Memory::Local,
    };
    ensure!(
        !local_store || local_needed <= local_limit,
        "--memory local needs {local_needed} bytes for this model, and there are {local_limit}"
    );
    let place = if local_store { "local" } else { "global" };
    log::info!(
        "{} ({}): up to {} teams of {}, stores of {store_bytes} bytes in {place} memory",
        found.label(),
        found.name,
        geometry.teams,
        geometry.team_size
    );
    let variant = Variant {
        name: "search",
        source: include_str!(concat!(env!("OUT_DIR"), "/search.cl")),
        image: image.bytes(),
        wide: image.wide,
        with_globals: image.with_globals,
        store_bytes: if local_store { store_bytes } else { 0 },
    };
    Ok(build(found, &variant, &geometry)?)
}

/// The local search has one variant for all models.
pub fn open_for_walks(
    found: &Found,
    image: &[i64],
    overrides: Overrides,
) -> Result<Box<dyn Device + Send>> {
    let variant = Variant {
        name: "walk",
        source: include_str!(concat!(env!("OUT_DIR"), "/walk.cl")),
        image: bytemuck::cast_slice(image),
        wide: true,
        with_globals: false,
        store_bytes: 0,
    };
    build(
        found,
        &variant,
        &Geometry::new(found, overrides, WALKING_TEAM_SIZE, WALKING_LANES_PER_UNIT)?,
    )
}

fn build(found: &Found, variant: &Variant, geometry: &Geometry) -> Result<Box<dyn Device + Send>> {
    let &Geometry { team_size, teams, capability, .. } = geometry;
    let definitions = [
        ("WIDE", variant.wide.into()),
        ("TEAM_SIZE", team_size),
        ("LOCAL_STORE", (variant.store_bytes > 0).into()),
        ("WITH_GLOBALS", variant.with_globals.into()),
        ("PTX", capability),
        ("LEARNING", 0),
        ("CHECKED", cfg!(debug_assertions).into()),
    ];
    let mut options = definitions.map(|(name, value)| format!("-D{name}={value}")).join(" ");
    if capability > 0 {
        options += &format!(" -cl-nv-maxrregcount={}", NVIDIA_REGISTERS / geometry.lanes_per_unit);
    }
    let mut runtime = Runtime::build(found, variant.source, &options, variant.name)?;
    runtime.write(IMAGE_ARGUMENT, variant.image)?;
    runtime.reserve_local(LOCAL_ARGUMENT, geometry.team_bytes() + variant.store_bytes)?;

    let memory_bytes =
        (found.memory_bytes / 2).min(found.handle.max_mem_alloc_size()? as usize).min(MEMORY_BYTES);
    let memory_words =
        memory_bytes / if variant.wide { size_of::<i64>() } else { size_of::<i32>() };
    let traits = Traits { teams, team_size, memory_words, launch_time: Some(LAUNCH_TIME) };
    Ok(if variant.wide {
        Box::new(OpenCl::<i64> { runtime, traits, staged: Vec::new() })
    } else {
        Box::new(OpenCl::<i32> { runtime, traits, staged: Vec::new() })
    })
}

fn argument(buffer: Buffer) -> usize {
    IMAGE_ARGUMENT + 1 + buffer as usize
}

impl<W: Word> Device for OpenCl<W> {
    fn traits(&self) -> Traits {
        self.traits
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        self.runtime.reserve(argument(buffer), words * size_of::<W>())
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        self.staged.clear();
        self.staged.extend(words.iter().map(|&word| W::narrow(word)));
        self.runtime.write(argument(buffer), &self.staged)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        self.staged.resize(words.len(), W::zeroed());
        self.runtime.read(argument(buffer), offset, &mut self.staged)?;
        widen(&self.staged, words);
        Ok(())
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        self.runtime.launch(teams, self.traits.team_size)
    }
}
