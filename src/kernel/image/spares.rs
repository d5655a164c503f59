//! Room in an image for variables that no record mentions, so that a solver can add its own.

use bytemuck::cast_slice;

use super::Image;
use crate::kernel::layout::{Header, Outline, Variable, words_in};

impl Image {
    /// A copy whose root is `store`, with `count` more variables that are fixed to 0. Their bounds
    /// go before the bitmaps, which move up.
    pub fn with_spare_variables(&self, store: &[i64], count: usize) -> Self {
        let (old, mut image) = (self.header, Self { narrowed: Default::default(), ..self.clone() });
        let (total, added_slots) = (self.variable_count() + count, 2 * count as i64);
        let mut variables = self.variables().to_vec();
        for variable in variables.iter_mut().filter(|variable| variable.bitmap != 0) {
            variable.bitmap += added_slots;
        }
        variables.resize(total, Variable::default());
        let mut outlines = self.array(old.outlines, old.variable_count).to_vec();
        outlines.resize(total, Outline::default());
        let (bounds, bitmaps) = store.split_at(2 * self.variable_count());

        let mut append = |part: &[i64]| {
            image.words.extend_from_slice(part);
            (image.words.len() - part.len()) as i64
        };
        image.header = Header {
            variable_count: total as i64,
            slot_count: old.slot_count + added_slots,
            variables: append(cast_slice(&variables)),
            outlines: append(cast_slice(&outlines)),
            root: append(&[bounds, &vec![0; 2 * count], bitmaps].concat()),
            ..old
        };
        image.words[..words_in::<Header>()].copy_from_slice(cast_slice(&[image.header]));
        image
    }
}
