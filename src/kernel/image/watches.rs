//! Watch lists: what to run after a variable changes.

use crate::kernel::layout::Variable;
use crate::model::VariableId;

/// A variable's lists, in the order in which the image holds them.
#[derive(Clone, Copy, Debug)]
pub enum List {
    Lower,
    Fixed,
    Upper,
    Hole,
}

const LISTS: usize = 4;

#[derive(Debug, Default)]
pub struct Watches {
    /// Each with its list's number among those of all variables.
    general: Vec<(u32, u32)>,
    valued: Vec<(VariableId, i64, u32)>,
}

impl Watches {
    pub fn add(&mut self, variable: VariableId, list: List, watch: u32) {
        self.general.push(((variable.index() * LISTS + list as usize) as u32, watch));
    }

    pub fn add_valued(&mut self, variable: VariableId, value: i64, watch: u32) {
        self.valued.push((variable, value, watch));
    }

    /// Appends the lists to `words`, and points each variable at its own.
    pub fn write(mut self, words: &mut Vec<i64>, variables: &mut [Variable]) {
        self.general.sort_unstable();
        self.general.dedup();
        self.valued.sort_unstable();
        self.valued.dedup();
        let mut general = self.general.iter().peekable();
        let mut valued = self.valued.as_slice();
        for (index, variable) in variables.iter_mut().enumerate() {
            [variable.lower, variable.fixed, variable.upper, variable.hole] =
                std::array::from_fn(|list| {
                    let start = words.len() as i64;
                    while let Some(entry) =
                        general.next_if(|entry| entry.0 as usize == index * LISTS + list)
                    {
                        words.push(entry.1.into());
                    }
                    start
                });
            let count = valued.iter().take_while(|entry| entry.0.index() == index).count();
            let (own, rest) = valued.split_at(count);
            valued = rest;
            variable.valued = words.len() as i64;
            words.extend(own.iter().map(|entry| i64::from(entry.2)));
            variable.end = words.len() as i64;
            words.extend(own.iter().map(|entry| entry.1));
        }
    }
}
