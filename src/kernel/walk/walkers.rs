//! A device's walks, and the buffers of their launches.

use anyhow::{Result, ensure};
use bytemuck::{cast_slice, cast_slice_mut};

use super::image::WalkImage;
use crate::kernel::device::{Buffer, Device};
use crate::kernel::layout::{
    SHARED_WORDS_PER_NODE, WORDS_PER_CAPACITY, WORDS_PER_CELL, WalkOrders, Walker, words_in,
};

/// Teams start on separate cache lines.
const ALIGNMENT: usize = 16;

pub struct Walkers<'a> {
    pub device: Box<dyn Device + 'a>,
    /// Orders before a launch, and reports after it.
    pub teams: Vec<Walker>,
    orders: WalkOrders,
    nodes: usize,
}

impl<'a> Walkers<'a> {
    pub fn new(mut device: Box<dyn Device + 'a>, image: &WalkImage) -> Result<Self> {
        let (header, traits) = (image.header(), device.traits());
        let lane_words = WORDS_PER_CELL * header.node_count + WORDS_PER_CAPACITY * header.capacity;
        let team_words =
            SHARED_WORDS_PER_NODE * header.node_count + traits.team_size as i64 * lane_words;
        let (team_words, nodes) =
            ((team_words as usize).next_multiple_of(ALIGNMENT), header.node_count as usize);
        let teams = traits.teams.min(traits.memory_words / (team_words + 2 * nodes));
        ensure!(teams > 0, "the local search needs more memory than it has");
        device.reserve(Buffer::Memory, teams * team_words)?;
        device.reserve(Buffer::Outbox, 2 * teams * nodes)?;
        for unused in [Buffer::Bulletin, Buffer::Paths] {
            device.reserve(unused, 1)?;
        }
        let orders = WalkOrders { team_words: team_words as i64, ..WalkOrders::default() };
        Ok(Self { device, teams: vec![Walker::default(); teams], orders, nodes })
    }

    /// For the teams whose source is the inbox.
    pub fn send(&mut self, state: &[i64]) -> Result<()> {
        self.device.write(Buffer::Inbox, state)
    }

    pub fn launch(&mut self, budget: u64) -> Result<()> {
        self.orders = WalkOrders {
            budget: budget as i64,
            half_in_use: 1 - self.orders.half_in_use,
            ..self.orders
        };
        let control = [cast_slice(&[self.orders]), cast_slice::<_, i64>(&self.teams)].concat();
        self.device.write(Buffer::Control, &control)?;
        self.device.launch(self.teams.len())?;
        self.device.read(Buffer::Control, words_in::<WalkOrders>(), cast_slice_mut(&mut self.teams))
    }

    /// A team's best state of the last launch.
    pub fn best_state(&mut self, team: usize) -> Result<Vec<i64>> {
        let mut state = vec![0; self.nodes];
        let place = self.orders.half_in_use as usize * self.teams.len() + team;
        self.device.read(Buffer::Outbox, place * self.nodes, &mut state)?;
        Ok(state)
    }
}
