//! The search or the walk kernel on an OpenCL device: which variant to build, and running it.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::discovery::Found;
use super::geometry::{Geometry, Overrides};
use super::runtime::Runtime;
use crate::kernel::device::{BUFFER_COUNT, Buffer, Device, Traits, Word};
use crate::kernel::image::Image;

const IMAGE_ARGUMENT: usize = 0;
const LOCAL_ARGUMENT: usize = 1 + BUFFER_COUNT;

/// Short enough for a desktop to stay fluid, long enough to dwarf the transfers.
const LAUNCH_TIME: Duration = Duration::from_millis(20);

/// The name and the source of each kernel.
pub const SEARCH: (&str, &str) = ("search", include_str!(concat!(env!("OUT_DIR"), "/search.cl")));
pub const WALK: (&str, &str) = ("walk", include_str!(concat!(env!("OUT_DIR"), "/walk.cl")));

/// What tells one build of a kernel from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub wide: bool,
    pub with_globals: bool,
    pub local_store: bool,
    pub team_size: usize,
}

/// A variant that is built. It is a device for the image that it was last given.
pub struct Built {
    pub variant: Variant,
    pub traits: Traits,
    runtime: Runtime,
    team_bytes: usize,
}

impl Built {
    /// The variant that suits an image.
    pub fn for_search(found: &Found, image: &Image, overrides: Overrides) -> Result<Self> {
        let Image { wide, with_globals, .. } = *image;
        ensure!(found.wide || !wide, "it lacks the 64-bit atomics that this model's values need");
        let (geometry, store_bytes) =
            (Geometry::for_search(found, image, overrides)?, image.store_bytes());
        let local_store = geometry.has_local_store(found, store_bytes, overrides.memory)?;
        let Geometry { teams, team_size, .. } = geometry;
        ensure!(
            image.longest_stride(team_size) <= found.longest_stride(),
            "this model has a constraint too long for it to keep its launches short"
        );
        let place = if local_store { "local" } else { "global" };
        log::info!(
            "{} ({}): up to {teams} teams of {team_size}, stores of {store_bytes} bytes in {place} memory",
            found.label(),
            found.name
        );
        Self::new(found, SEARCH, Variant { wide, with_globals, local_store, team_size }, geometry)
    }

    /// The local search has one variant for all models.
    pub fn for_walks(found: &Found, overrides: Overrides) -> Result<Self> {
        let geometry = Geometry::for_walks(found, overrides)?;
        Self::new(found, WALK, Variant::of_walks(geometry.team_size), geometry)
    }

    fn new(
        found: &Found,
        (name, source): (&str, &str),
        variant: Variant,
        geometry: Geometry,
    ) -> Result<Self> {
        let mut options = variant.definitions(found.capability, cfg!(debug_assertions));
        if found.capability > 0 {
            options += &format!(" -cl-nv-maxrregcount={}", geometry.nvidia_registers());
        }
        let runtime = Runtime::build(found, source, &options, name, variant.team_size)?;
        let traits = Traits {
            teams: geometry.teams,
            team_size: variant.team_size,
            memory_words: found.room() / variant.word_bytes(),
            launch_time: Some(LAUNCH_TIME),
        };
        Ok(Self { variant, traits, runtime, team_bytes: geometry.team_bytes() })
    }

    /// The image must have the variant's width, and no globals that it lacks.
    pub fn load_search(&mut self, image: &Image) -> Result<()> {
        let Variant { wide, with_globals, local_store, .. } = self.variant;
        assert!(image.wide == wide && (with_globals || !image.with_globals));
        self.load(image.bytes(), if local_store { image.store_bytes() } else { 0 })
    }

    pub fn load_walk(&mut self, image: &[i64]) -> Result<()> {
        self.load(bytemuck::cast_slice(image), 0)
    }

    fn load(&mut self, image: &[u8], local_store_bytes: usize) -> Result<()> {
        self.runtime.write(IMAGE_ARGUMENT, image)?;
        self.runtime.reserve_local(LOCAL_ARGUMENT, self.team_bytes + local_store_bytes)
    }
}

impl Variant {
    /// The compiler's options that select it. `kernels/team/platform.h` explains them.
    pub fn definitions(self, capability: usize, checked: bool) -> String {
        let definitions = [
            ("WIDE", self.wide.into()),
            ("TEAM_SIZE", self.team_size),
            ("LOCAL_STORE", self.local_store.into()),
            ("WITH_GLOBALS", self.with_globals.into()),
            ("PTX", capability),
            ("LEARNING", 0),
            ("CHECKED", checked.into()),
        ];
        definitions.map(|(name, value)| format!("-D{name}={value}")).join(" ")
    }

    pub fn of_walks(team_size: usize) -> Self {
        Self { wide: true, with_globals: false, local_store: false, team_size }
    }

    fn word_bytes(self) -> usize {
        if self.wide { size_of::<i64>() } else { size_of::<i32>() }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let globals = if self.with_globals { " with globals" } else { "" };
        let (bits, place) =
            (8 * self.word_bytes(), if self.local_store { "local" } else { "global" });
        write!(out, "{bits} bits in {place} memory{globals}, teams of {}", self.team_size)
    }
}

/// The search kernel on an image, without its self-test.
#[cfg(test)]
pub fn open(found: &Found, image: &Image, overrides: Overrides) -> Result<Box<dyn Device>> {
    let mut built = Built::for_search(found, image, overrides)?;
    built.load_search(image)?;
    Ok(Box::new(built))
}

fn argument(buffer: Buffer) -> usize {
    IMAGE_ARGUMENT + 1 + buffer as usize
}

impl Device for Built {
    fn traits(&self) -> Traits {
        self.traits
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        self.runtime.reserve(argument(buffer), words * self.variant.word_bytes())
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        match self.variant.wide {
            true => self.runtime.write(argument(buffer), words),
            false => self.runtime.write_as(argument(buffer), words, i32::narrow),
        }
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        match self.variant.wide {
            true => self.runtime.read(argument(buffer), offset, words),
            false => self.runtime.read_as::<i32, _>(argument(buffer), offset, words, i64::from),
        }
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        self.runtime.launch(teams)
    }
}
