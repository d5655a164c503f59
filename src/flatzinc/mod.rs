//! Reads FlatZinc into a [`Program`]: names resolved, arguments type-checked, nothing rewritten.

mod argument;
mod declaration;
mod directives;
mod fault;
mod limits;
mod literal;
mod predicate;
mod program;
mod reader;
mod scope;
pub mod signature;
mod solution;
mod symbols;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub use crate::parameter::Type;
pub use argument::{Argument, DeclarationId, Items};
pub use predicate::{Comparison, FloatPredicate, Predicate, Reification};
pub use program::*;

/// Some editors put this at the start of a file.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Reads a FlatZinc file, or standard input if `path` is `-`.
pub fn read(path: &Path) -> Result<Program> {
    let (name, text) = read_text(path)?;
    parse(&name, &text)
}

/// The file's name for messages, and what it holds.
pub fn read_text(path: &Path) -> Result<(String, String)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        ("standard input".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        ensure!(!path.is_dir(), "{} is a folder, not a FlatZinc file", path.display());
        (path.to_string_lossy(), std::fs::read(path))
    };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    refuse_utf16(&name, &bytes)?;
    // Only comments and strings can hold other than ASCII, and neither affects a solution.
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Ok((name.into_owned(), text))
}

/// Windows PowerShell's `>` writes it. Without a byte-order mark, the first letter gives it away.
pub fn refuse_utf16(name: impl Display, bytes: &[u8]) -> Result<()> {
    let is_utf16 =
        matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, ..] | [0, 1..=127, ..]);
    ensure!(!is_utf16, "{name} is UTF-16 text: save it as UTF-8");
    Ok(())
}

/// Parses FlatZinc text. Errors begin with `name`, the line and the column.
pub fn parse(name: &str, text: &str) -> Result<Program> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut reader = reader::Reader::new(text);
    let Err(fault) = reader.read_items() else {
        return Ok(reader.program);
    };
    let (line, column) = fault.position(text);
    let message = fault.message;
    match syntax::other_language(reader.rest) {
        Some(advice) => bail!("{name}:{line}:{column}: {advice} ({message})"),
        None => bail!("{name}:{line}:{column}: {message}"),
    }
}
