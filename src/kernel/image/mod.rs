//! Compiles a model into its image: one array of words that every device gets unchanged.
//!
//! `kernels/layout/image.h` describes the format.

mod bitmaps;
mod builder;
mod builtins;
mod choices;
mod globals;
mod objective;
mod plans;
mod shape;
mod spares;
mod stride;
mod watches;

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use bytemuck::Pod;

use crate::kernel::layout::{self, Header, QUEUE_COUNT, words_in};
use crate::model::Model;
use crate::options::Domains;
use builder::Builder;
pub use objective::terms as objective_terms;
pub use plans::Planning;
pub use shape::Capacity;

/// 32-bit words hold a model whose values stay within this, so that four of them can be added.
const NARROW_LIMIT: i64 = 500_000_000;

/// References are 32-bit on every device, and a watch needs two of the bits.
const WORD_LIMIT: usize = 1 << 29;

/// What an image is built for, beyond propagating.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    pub domains: Domains,
    /// Absent if nothing will search it.
    pub planning: Option<Planning>,
    /// Whether teams will search neighbourhoods.
    pub neighbourhoods: bool,
    /// Whether every propagator must be able to explain itself.
    pub learning: bool,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub words: Vec<i64>,
    pub header: Header,
    /// Whether it needs 64-bit words.
    pub wide: bool,
    /// Whether it needs the kernel that includes the global propagators.
    pub with_globals: bool,
    /// The words in 32 bits, made when a device first asks.
    narrowed: OnceLock<Vec<i32>>,
    queue_lengths: [usize; QUEUE_COUNT as usize],
    /// The most items that a propagator keeps in scratch memory.
    scratch_items: usize,
    link_count: usize,
}

impl Image {
    /// The image's root is the model's domains; [`crate::kernel::stepper::settle`] propagates it.
    pub fn build(model: &Model, purpose: Purpose) -> Result<Self> {
        Self::build_within(model, purpose, WORD_LIMIT)
    }

    fn build_within(model: &Model, purpose: Purpose, word_limit: usize) -> Result<Self> {
        let too_large =
            || format!("the model is too large: it compiles to more than {word_limit} words");
        let bitmaps = bitmaps::choose(model, purpose.domains);
        let bitmap_words = bitmaps::words(model, &bitmaps);
        ensure!(
            bitmap_words < word_limit,
            "{}, as its domains' bitmaps take {bitmap_words}; try --domains interval",
            too_large()
        );
        let mut builder = Builder::new(model, purpose, bitmaps);
        builder.post_sparse_domains();
        for (constraint, origin) in model.constraints.with_origins() {
            builder.post(constraint);
            ensure!(builder.words.len() < word_limit, model.refusal(origin, too_large()));
        }
        if purpose.neighbourhoods {
            builder.add_choices();
        }
        if let Some(planning) = purpose.planning {
            builder.add_plans(planning);
        }
        let image = builder.finish();
        ensure!(image.words.len() < word_limit, too_large());
        Ok(image)
    }

    /// The words as a device reads them.
    pub fn bytes(&self) -> &[u8] {
        if self.wide {
            return bytemuck::cast_slice(&self.words);
        }
        let narrow = || self.words.iter().map(|&word| word as i32).collect();
        bytemuck::cast_slice(self.narrowed.get_or_init(narrow))
    }

    pub fn word_bytes(&self) -> usize {
        if self.wide { size_of::<i64>() } else { size_of::<i32>() }
    }

    pub fn variable_count(&self) -> usize {
        self.header.variable_count as usize
    }

    /// The array of `count` layouts at a reference.
    pub fn array<T: Pod>(&self, reference: i64, count: i64) -> &[T] {
        bytemuck::cast_slice(&self.words[reference as usize..][..count as usize * words_in::<T>()])
    }

    pub fn variables(&self) -> &[layout::Variable] {
        self.array(self.header.variables, self.header.variable_count)
    }

    pub fn root(&self) -> &[i64] {
        self.array(self.header.root, self.header.slot_count)
    }

    pub fn set_root(&mut self, store: &[i64]) {
        self.words[self.header.root as usize..][..store.len()].copy_from_slice(store);
    }

    /// The least and greatest value of the objective at the root.
    pub fn objective_bounds(&self) -> (i64, i64) {
        let layout::View { bound, offset } = self.header.objective;
        (offset + self.root()[bound as usize], offset - self.root()[bound as usize ^ 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{flatzinc, lower};

    #[test]
    fn the_constraint_that_overfills_an_image_is_named() {
        let text = "array [1..500] of var 1..1000000: xs;
            constraint int_lt(xs[1], xs[2]);
            constraint pharos_all_different(xs, {});
            solve satisfy;";
        let model = lower::lower(&flatzinc::parse("test", text).unwrap()).unwrap();
        let error = Image::build_within(&model, Purpose::default(), 1000).unwrap_err().to_string();
        assert!(
            error.starts_with("line 3: pharos_all_different: the model is too large"),
            "{error}"
        );
    }
}
