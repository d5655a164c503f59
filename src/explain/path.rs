//! Reads the call stacks that the compiler keeps with `--keep-paths`.
//!
//! A frame is `file|line|column|line|column|what`, and `;` ends it.

use std::fmt;

/// The frames that lead from a constraint item to the body of its loops.
const DESCENTS: &[&str] = &["ca|forall", "ac", "al", "bin|'/\\'", "l", "ite"];

/// Where a constraint is written, and the round of its loops.
pub struct Source<'a> {
    file: &'a str,
    line: &'a str,
    indices: Vec<(&'a str, &'a str)>,
}

impl<'a> Source<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let mut frames = path.split(';').filter_map(|frame| {
            let fields: Vec<_> = frame.splitn(6, '|').collect();
            Some((fields[0], *fields.get(1)?, *fields.get(5)?))
        });
        let first @ (file, line, _) = frames.find(|(file, ..)| !file.is_empty())?;
        let mut source = Self { file, line, indices: Vec::new() };
        for (_, line, what) in [first].into_iter().chain(frames).take_while(|frame| frame.0 == file)
        {
            source.line = line;
            match what.split_once('=').filter(|(index, _)| !index.contains('|')) {
                Some(index) => source.indices.push(index),
                None if DESCENTS.contains(&what) => {}
                None => break,
            }
        }
        Some(source)
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file.rsplit(['/', '\\']).next().unwrap_or_default(), self.line)?;
        self.indices.iter().try_for_each(|(index, value)| write!(out, ", {index} = {value}"))
    }
}
