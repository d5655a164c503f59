//! A checkpoint on disk: the FlatZinc, between comments that give the version, the state and a
//! checksum. So the file is itself that FlatZinc.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use crc32fast::Hasher;
use tempfile::NamedTempFile;

use super::state::State;

const VERSION: u64 = 1;
/// Every version begins with this and its number, and is free in all that follows.
const HEAD: &str = "% Pharos checkpoint, version ";
const BUFFER_BYTES: usize = 1 << 16;

fn last_line(checksum: u32) -> String {
    format!("% CRC-32 {checksum:08x}\n")
}

/// The state and the FlatZinc; `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<(State, String)>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        metadata => ensure!(metadata?.is_file(), "it is not a plain file"),
    }
    let bytes = std::fs::read(path)?;
    let rest = bytes.strip_prefix(HEAD.as_bytes());
    let rest = rest.context("it is not a Pharos checkpoint, or its first line is damaged")?;
    let number = rest.split(|byte| !byte.is_ascii_digit()).next().unwrap_or_default();
    if let Ok(version) = String::from_utf8_lossy(number).parse::<u64>()
        && version > VERSION
    {
        bail!("it is of version {version}, from a newer Pharos; this one reads up to {VERSION}");
    }
    let (body, last) = bytes.split_at(bytes.len().saturating_sub(last_line(0).len()));
    ensure!(
        last == last_line(crc32fast::hash(body)).as_bytes(),
        "it is damaged: it was cut short or changed, and does not match its checksum"
    );
    parse(body).map(Some).context("it is damaged")
}

fn parse(body: &[u8]) -> Result<(State, String)> {
    let rest = str::from_utf8(body)?.strip_prefix(&format!("{HEAD}{VERSION}\n% "));
    let (state, flatzinc) =
        rest.and_then(|rest| rest.split_once('\n')).context("it has no state")?;
    Ok((serde_json::from_str(state)?, flatzinc.to_owned()))
}

/// A file in the same folder, which is removed unless it takes the checkpoint's place.
pub fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".pharos-").make_in(folder, |draft| File::create_new(draft))
}

/// Replaces the file in one step, once all of the new one is on the disk.
pub fn write(path: &Path, state: &State, flatzinc: &str) -> Result<()> {
    let draft = draft(path)?;
    let summed = Summed { file: draft.as_file(), checksum: Hasher::new() };
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, summed);
    write!(out, "{HEAD}{VERSION}\n% ")?;
    serde_json::to_writer(&mut out, state)?;
    write!(out, "\n{flatzinc}{}", if flatzinc.ends_with('\n') { "" } else { "\n" })?;
    let Summed { mut file, checksum } = out.into_inner().map_err(|error| error.into_error())?;
    file.write_all(last_line(checksum.finalize()).as_bytes())?;
    file.sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Whether two texts differ only in whole lines of comment, and in the space around lines. The
/// compiler puts its command line, with the names of temporary files, in a comment.
pub fn are_same_flatzinc(left: &str, right: &str) -> bool {
    fn lines(text: &str) -> impl Iterator<Item = &str> {
        let lines = text.split(['\n', '\r']).map(str::trim);
        lines.filter(|line| !line.is_empty() && !line.starts_with('%'))
    }
    lines(left).eq(lines(right))
}

struct Summed<'a> {
    file: &'a File,
    checksum: Hasher,
}

impl Write for Summed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.checksum.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
