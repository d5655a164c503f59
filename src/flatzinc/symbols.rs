//! A table of names.
//!
//! Nearly all names in a large file are the compiler's, which it numbers. Those are found by their
//! number, because hashing them would miss the cache twice for each use.

use rustc_hash::FxHashMap;

const ABSENT: u32 = u32::MAX;

pub struct Symbols<'a, T> {
    meanings: Vec<T>,
    /// Positions in `meanings`, by the name's number.
    numbered: Vec<u32>,
    /// Names with a number from this on are hashed like any other.
    number_limit: usize,
    named: FxHashMap<&'a str, u32>,
}

impl<'a, T> Symbols<'a, T> {
    /// Whatever the numbers in `text`, they take no more memory than it does.
    pub fn for_text(text: &str) -> Self {
        Self {
            meanings: Vec::new(),
            numbered: Vec::new(),
            number_limit: text.len() / size_of::<u32>(),
            named: FxHashMap::default(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let position = match self.number(name) {
            Some(number) => self.numbered.get(number),
            None => self.named.get(name),
        };
        self.meanings.get(*position? as usize)
    }

    /// Returns whether the name is new.
    pub fn insert(&mut self, name: &'a str, meaning: T) -> bool {
        let position = match self.number(name) {
            Some(number) => {
                self.numbered.resize(self.numbered.len().max(number + 1), ABSENT);
                &mut self.numbered[number]
            }
            None => self.named.entry(name).or_insert(ABSENT),
        };
        let is_new = *position == ABSENT;
        *position = self.meanings.len() as u32;
        self.meanings.push(meaning);
        is_new
    }

    /// No two names have the same number, so one with a leading zero has none.
    fn number(&self, name: &str) -> Option<usize> {
        let digits = name.strip_prefix("X_INTRODUCED_")?.strip_suffix('_')?;
        let number = digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))?;
        (number < self.number_limit).then_some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_stay_apart() {
        let endings =
            ["7_", "07_", "7", "7__", "0_", "_", "8_", "999_", "99999999999999999999999_"];
        let names = endings.map(|ending| format!("X_INTRODUCED_{ending}"));
        let mut symbols = Symbols::for_text(&names.concat());
        for name in &names {
            assert_eq!(symbols.get(name), None);
            assert!(symbols.insert(name, name));
        }
        assert_eq!(symbols.get("X_INTRODUCED_6_"), None);
        for name in &names {
            assert_eq!(symbols.get(name), Some(&name));
            assert!(!symbols.insert(name, name));
        }
    }
}
