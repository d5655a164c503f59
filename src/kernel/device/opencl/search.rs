//! The search kernel on an OpenCL device: which variant to build, and in what shape to launch it.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Found, Runtime};
use crate::kernel::device::{BUFFER_COUNT, Buffer, Class, Device, Traits, Word, widen};
use crate::kernel::image::Image;
use crate::kernel::layout::{LANE_BYTES, TEAM_BYTES};
use crate::options::Memory;

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/search.cl"));

const IMAGE_ARGUMENT: usize = 0;
const LOCAL_ARGUMENT: usize = 1 + BUFFER_COUNT;

/// Short enough for a desktop to stay fluid, long enough to dwarf the transfers.
const LAUNCH_TIME: Duration = Duration::from_millis(20);

const GPU_TEAM_SIZE: usize = 32;
/// Lanes that one compute unit keeps resident, at the registers that the kernel is allowed.
const LANES_PER_UNIT: usize = 1024;
const NVIDIA_REGISTERS: usize = 65536 / LANES_PER_UNIT;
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
    team_size: usize,
    staged: Vec<W>,
}

pub fn open(found: &Found, image: &Image, overrides: Overrides) -> Result<Box<dyn Device>> {
    ensure!(found.wide || !image.wide, "it lacks the 64-bit atomics that this model's values need");
    let is_cpu = found.class == Class::Cpu;
    let largest_team = found.handle.max_work_group_size()?;
    let team_size = match overrides.team_size {
        0 if is_cpu => 1,
        0 => GPU_TEAM_SIZE.min(1 << largest_team.ilog2()),
        size => size,
    };
    ensure!(
        team_size.is_power_of_two() && team_size <= largest_team,
        "--team-size must be a power of two up to {largest_team}"
    );
    let teams_per_unit =
        if is_cpu { 1 } else { (LANES_PER_UNIT / team_size.max(GPU_TEAM_SIZE)).max(1) };
    let teams =
        if overrides.teams == 0 { found.compute_units * teams_per_unit } else { overrides.teams };

    let capability = found
        .handle
        .compute_capability_major_nv()
        .ok()
        .filter(|_| found.platform.starts_with("NVIDIA"))
        .unwrap_or(0);
    let store_bytes = image.stored_words() as usize * image.word_bytes();
    let team_bytes = TEAM_BYTES as usize + team_size * LANE_BYTES as usize;
    let local_needed = store_bytes + team_bytes + LOCAL_BYTES_RESERVED;
    let local_limit = found.handle.local_mem_size()? as usize;
    let local_per_unit = local_limit * if capability >= 8 { NVIDIA_LOCAL_FACTOR } else { 1 };
    let local_store = match overrides.memory {
        Memory::Auto => !is_cpu && local_needed <= local_limit.min(local_per_unit / teams_per_unit),
        choice => choice == Memory::Local,
    };
    ensure!(
        !local_store || local_needed <= local_limit,
        "--memory local needs {local_needed} bytes for this model, and there are {local_limit}"
    );

    let definitions = [
        ("WIDE", image.wide.into()),
        ("TEAM_SIZE", team_size),
        ("LOCAL_STORE", local_store.into()),
        ("WITH_GLOBALS", image.with_globals.into()),
        ("PTX", capability as usize),
        ("LEARNING", 0),
        ("CHECKED", cfg!(debug_assertions).into()),
    ];
    let mut options = definitions.map(|(name, value)| format!("-D{name}={value}")).join(" ");
    if capability > 0 {
        options += &format!(" -cl-nv-maxrregcount={NVIDIA_REGISTERS}");
    }
    let mut runtime = Runtime::build(found, SOURCE, &options, "search")?;
    runtime.write(IMAGE_ARGUMENT, image.bytes())?;
    runtime
        .reserve_local(LOCAL_ARGUMENT, team_bytes + if local_store { store_bytes } else { 0 })?;

    let memory_bytes =
        (found.memory_bytes / 2).min(found.handle.max_mem_alloc_size()? as usize).min(MEMORY_BYTES);
    let traits = Traits {
        teams,
        memory_words: memory_bytes / image.word_bytes(),
        launch_time: Some(LAUNCH_TIME),
    };
    let place = if local_store { "local" } else { "global" };
    log::info!(
        "{} ({}): up to {teams} teams of {team_size}, stores of {store_bytes} bytes in {place} memory",
        found.label(),
        found.name
    );
    Ok(if image.wide {
        Box::new(OpenCl::<i64> { runtime, traits, team_size, staged: Vec::new() })
    } else {
        Box::new(OpenCl::<i32> { runtime, traits, team_size, staged: Vec::new() })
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
        self.runtime.launch(teams, self.team_size)
    }
}
