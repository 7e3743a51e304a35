//! The usage ledger: figures about each call, never content or arguments.
//! Files of JSON lines that are only appended to, in a folder whose name carries the format's version.

mod entry;
mod name;
pub mod summary;

pub use entry::{Delivery, Entry, ProviderUsage, Via};

use super::Home;
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

const FOLDER: &str = "usage-v1";
/// The file that is written to. Full ones are named by the time, and so sort before it.
const CURRENT: &str = "current.jsonl";
/// The ledger is dropped in this many parts, oldest first.
const PARTS: u64 = 8;
/// Only one append in about this many looks at the size, so that the rest cost an open and a write.
const APPENDS_PER_CHECK: u128 = 31;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub max_total_mb: u64,
    /// How much of a command's output an unknown reader is taken to read; 0 for all of it.
    pub reader_limit_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            max_total_mb: 16,
            reader_limit_bytes: 30_000,
        }
    }
}

pub struct Ledger {
    folder: PathBuf,
    max_bytes: u64,
}

impl Ledger {
    pub fn new(home: &Home, settings: &Settings) -> Self {
        Self {
            folder: home.data.join(FOLDER),
            max_bytes: settings.max_total_mb.max(1).saturating_mul(1 << 20),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// One write in append mode needs no lock.
    pub fn append(&self, entry: &Entry) -> io::Result<()> {
        // The line break comes first, so that a write cut short spoils no later entry.
        let mut line = Vec::with_capacity(512);
        line.push(b'\n');
        serde_json::to_writer(&mut line, entry)?;
        let mut file = self.open()?;
        file.write_all(&line)?;
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos();
        if now.is_multiple_of(APPENDS_PER_CHECK) && file.metadata()?.len() > self.max_bytes / PARTS
        {
            self.rotate(now)?;
        }
        Ok(())
    }

    /// Opens the current file for appending.
    fn open(&self) -> io::Result<File> {
        let open = || {
            super::private_options()
                .append(true)
                .open(self.folder.join(CURRENT))
        };
        match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                super::create_private_folder(&self.folder).and_then(|()| open())
            }
            opened => opened,
        }
    }

    /// A writer that still has the file open adds to it under its new name, so nothing is lost.
    fn rotate(&self, now: u128) -> io::Result<()> {
        fs::rename(
            self.folder.join(CURRENT),
            self.folder
                .join(format!("{now:020}-{}.jsonl", std::process::id())),
        )?;
        let mut total = self.max_bytes / PARTS;
        for path in self
            .files()?
            .iter()
            .rev()
            .filter(|path| !path.ends_with(CURRENT))
        {
            total += fs::metadata(path).map_or(0, |metadata| metadata.len());
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// Oldest first.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files: Vec<PathBuf> = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed?.flatten().map(|entry| entry.path()).collect(),
        };
        files.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "jsonl")
        });
        files.sort();
        Ok(files)
    }

    /// Gives `take` each entry, oldest first. Returns the number of lines that are no entry.
    pub fn read(&self, mut take: impl FnMut(Entry)) -> io::Result<usize> {
        let mut damaged = 0;
        for path in self.files()? {
            let bytes = super::read_if_present(&path)?.unwrap_or_default();
            for line in bytes
                .split(|&byte| byte == b'\n')
                .filter(|line| !line.trim_ascii().is_empty())
            {
                serde_json::from_slice(line).map_or_else(|_| damaged += 1, &mut take);
            }
        }
        Ok(damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_the_oldest_entries_to_stay_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger {
            folder: folder.path().join(FOLDER),
            max_bytes: 400_000,
        };
        for at in 0..20_000 {
            ledger
                .append(&Entry {
                    at,
                    ..Entry::default()
                })
                .unwrap();
        }
        let size: u64 = ledger
            .files()
            .unwrap()
            .iter()
            .map(|path| fs::metadata(path).unwrap().len())
            .sum();
        assert!((200_000..450_000).contains(&size), "{size}");
        let mut kept = Vec::new();
        assert_eq!(ledger.read(|entry| kept.push(entry.at)).unwrap(), 0);
        assert!(kept[0] > 0 && kept.iter().copied().eq(kept[0]..20_000));
    }
}
