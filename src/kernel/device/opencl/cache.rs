//! Builds and passed self-tests, kept between runs.
//!
//! It is disposable: any file may be missing or damaged, or the folder read-only, and all that
//! costs is time. An entry is written under another name first, and begins with its checksum.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const FOLDER_VARIABLE: &str = "PHAROS_CACHE_DIR";
const ENTRY: &str = "entry";
const LOCK: &str = "lock";

/// Beyond either, the entries that were used longest ago are removed.
const MOST_BYTES: u64 = 256 << 20;
const MOST_ENTRIES: usize = 1000;

pub fn key<'a>(parts: impl IntoIterator<Item = &'a str>) -> u128 {
    let mut hasher = Xxh3::new();
    parts.into_iter().for_each(|part| hasher.update(&xxh3_128(part.as_bytes()).to_le_bytes()));
    hasher.digest128()
}

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `None` if the user has no folder for it.
    pub fn open() -> Option<Self> {
        let chosen = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
        let folder =
            chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("pharos")))?;
        fs::create_dir_all(&folder).ok().map(|()| Self { folder })
    }

    fn path(&self, key: u128, kind: &str) -> PathBuf {
        self.folder.join(format!("{key:032x}.{kind}"))
    }

    pub fn load(&self, key: u128) -> Option<Vec<u8>> {
        let path = self.path(key, ENTRY);
        let bytes = fs::read(&path).ok()?;
        let (checksum, contents) = bytes.split_first_chunk()?;
        let touch = |file: File| file.set_modified(SystemTime::now());
        _ = File::options().write(true).open(&path).and_then(touch);
        (u128::from_le_bytes(*checksum) == xxh3_128(contents)).then(|| contents.to_vec())
    }

    pub fn store(&self, key: u128, contents: &[u8]) {
        let write = || {
            let mut file = NamedTempFile::new_in(&self.folder)?;
            file.write_all(&xxh3_128(contents).to_le_bytes())?;
            file.write_all(contents)?;
            file.persist(self.path(key, ENTRY))?;
            self.prune(MOST_BYTES, MOST_ENTRIES)
        };
        _ = write();
    }

    pub fn remove(&self, key: u128) {
        _ = fs::remove_file(self.path(key, ENTRY));
    }

    /// A file by which processes take turns at something.
    pub fn lock_file(&self, name: &str) -> Option<File> {
        let path = self.folder.join(format!("{name}.{LOCK}"));
        File::options().create(true).truncate(false).write(true).open(path).ok()
    }

    /// The user may have named a folder with other files in it, and those stay.
    fn prune(&self, most_bytes: u64, most_entries: usize) -> io::Result<()> {
        let describe = |file: fs::DirEntry| {
            let key = u128::from_str_radix(file.path().file_stem()?.to_str()?, 16).ok()?;
            let details = file.metadata().ok().filter(|_| file.path() == self.path(key, ENTRY))?;
            Some((details.modified().ok()?, details.len(), key))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        entries.sort_unstable();
        let mut bytes = 0;
        for (newer, &(_, length, key)) in entries.iter().rev().enumerate() {
            bytes += length;
            if bytes > most_bytes || newer >= most_entries {
                self.remove(key);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_damaged_entry_is_a_missing_one() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned() };
        cache.store(7, b"a binary");
        assert_eq!(cache.load(7).unwrap(), b"a binary");
        let whole = fs::read(cache.path(7, ENTRY)).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&whole[..at], &flipped] {
                fs::write(cache.path(7, ENTRY), damaged).unwrap();
                assert_eq!(cache.load(7), None);
            }
        }
    }

    #[test]
    fn pruning_keeps_what_was_used_last_and_what_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned() };
        let other = folder.path().join("face.entry");
        fs::write(&other, [0; 1000]).unwrap();
        for key in 0..5 {
            cache.store(key, &[0; 84]);
            let file = File::options().write(true).open(cache.path(key, ENTRY)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64)).unwrap();
        }
        let kept = || Vec::from_iter((0..5).filter(|&key| cache.path(key, ENTRY).exists()));
        cache.load(0).unwrap();
        cache.prune(300, 9).unwrap();
        assert_eq!(kept(), [0, 3, 4]);
        cache.prune(300, 2).unwrap();
        assert_eq!(kept(), [0, 4]);
        assert!(other.exists());
    }
}
