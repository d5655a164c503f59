//! The host device: a kernel compiled as C, with one team on the calling thread.
#![allow(unsafe_code, reason = "this is a C boundary")]

use std::ffi::c_void;

use anyhow::{Result, anyhow};

use super::{BUFFER_COUNT, Buffer, Device, Traits, Word, widen};
use crate::kernel::entries::{pharos_search_narrow, pharos_search_wide, pharos_walk};
use crate::kernel::image::Image;

/// A team's memory is indexed with 32 bits.
const MEMORY_WORDS: usize = i32::MAX as usize;

struct Host<'a, W> {
    entry: unsafe extern "C" fn(*const c_void, *const *mut c_void, i32),
    image: &'a [u8],
    buffers: [Vec<W>; BUFFER_COUNT],
}

pub fn host(image: &Image) -> Box<dyn Device + '_> {
    if image.wide {
        Box::new(Host::<i64> {
            entry: pharos_search_wide,
            image: image.bytes(),
            buffers: Default::default(),
        })
    } else {
        Box::new(Host::<i32> {
            entry: pharos_search_narrow,
            image: image.bytes(),
            buffers: Default::default(),
        })
    }
}

pub fn host_for_walks(image: &[i64]) -> Box<dyn Device + '_> {
    let image = bytemuck::cast_slice(image);
    Box::new(Host::<i64> { entry: pharos_walk, image, buffers: Default::default() })
}

impl<W: Word> Device for Host<'_, W> {
    fn traits(&self) -> Traits {
        Traits { teams: 1, team_size: 1, memory_words: MEMORY_WORDS, launch_time: None }
    }

    fn reserve(&mut self, buffer: Buffer, words: usize) -> Result<()> {
        if self.buffers[buffer as usize].len() < words {
            let fresh = bytemuck::allocation::try_zeroed_vec(words);
            self.buffers[buffer as usize] = fresh.map_err(|()| anyhow!("out of memory"))?;
        }
        Ok(())
    }

    fn write(&mut self, buffer: Buffer, words: &[i64]) -> Result<()> {
        self.reserve(buffer, words.len())?;
        let slots = self.buffers[buffer as usize].iter_mut();
        slots.zip(words).for_each(|(slot, &word)| *slot = W::narrow(word));
        Ok(())
    }

    fn read(&mut self, buffer: Buffer, offset: usize, words: &mut [i64]) -> Result<()> {
        widen(&self.buffers[buffer as usize][offset..][..words.len()], words);
        Ok(())
    }

    fn launch(&mut self, teams: usize) -> Result<()> {
        let image = self.image.as_ptr().cast();
        let buffers = self.buffers.each_mut().map(|buffer| buffer.as_mut_ptr().cast());
        // SAFETY: the image and the buffers have this entry's width and outlive the call, and
        // the caller has sized the buffers by the orders that it wrote.
        unsafe { (self.entry)(image, buffers.as_ptr(), teams as i32) };
        Ok(())
    }
}
