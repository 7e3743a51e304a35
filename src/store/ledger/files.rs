//! Appends to the ledger's files, rotates them and reads them back.

use super::{LedgerEntry, Settings};
use crate::store::{Home, MEGABYTE, create_private_folder, private_options, read_if_present};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

const FOLDER: &str = "usage-v1";
/// The file that is written to. Full ones are named by the time, and so sort before it.
const CURRENT: &str = "current.jsonl";
/// The ledger is evicted in this many parts, oldest first.
const PARTS: u64 = 8;
/// Only one append in about this many looks at the size, so that the rest cost an open and a write.
const APPENDS_PER_CHECK: u128 = 31;

pub struct Ledger {
    folder: PathBuf,
    max_bytes: u64,
}

impl Ledger {
    pub fn new(home: &Home, settings: &Settings) -> Self {
        Self {
            folder: home.data.join(FOLDER),
            max_bytes: settings.max_total_mb.max(1).saturating_mul(MEGABYTE),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// One write in append mode needs no lock.
    pub fn append(&self, entry: &LedgerEntry) -> io::Result<()> {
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
        // The clock stands in for a counter, which processes would have to share.
        if now.is_multiple_of(APPENDS_PER_CHECK) && self.is_full(file.metadata()?.len()) {
            self.rotate(now)?;
        }
        Ok(())
    }

    fn is_full(&self, file_bytes: u64) -> bool {
        file_bytes > self.max_bytes / PARTS
    }

    /// Opens the current file for appending.
    fn open(&self) -> io::Result<File> {
        let open = || {
            private_options()
                .append(true)
                .open(self.folder.join(CURRENT))
        };
        match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                create_private_folder(&self.folder)?;
                open()
            }
            opened => opened,
        }
    }

    /// A writer that still has the file open adds to it under its new name, so nothing is lost.
    fn rotate(&self, now: u128) -> io::Result<()> {
        let name = format!("{now:020}-{}.jsonl", std::process::id());
        fs::rename(self.folder.join(CURRENT), self.folder.join(name))?;
        // The next current file needs room too.
        let mut total = self.max_bytes / PARTS;
        for path in self.files()?.iter().rev() {
            if path.ends_with(CURRENT) {
                continue;
            }
            total += fs::metadata(path).map_or(0, |metadata| metadata.len());
            if total > self.max_bytes {
                log::debug!("ledger: over usage.maxTotalMb, so an old file is evicted");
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
    pub fn read(&self, mut take: impl FnMut(LedgerEntry)) -> io::Result<usize> {
        let mut damaged = 0;
        for path in self.files()? {
            let bytes = read_if_present(&path)?.unwrap_or_default();
            for line in bytes.split(|&byte| byte == b'\n') {
                if line.trim_ascii().is_empty() {
                    continue;
                }
                match serde_json::from_slice(line) {
                    Ok(entry) => take(entry),
                    Err(_) => damaged += 1,
                }
            }
        }
        Ok(damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_full_past_its_part() {
        let ledger = Ledger::new(&Home::at(""), &Settings::default());
        assert!(!ledger.is_full(ledger.max_bytes / PARTS));
        assert!(ledger.is_full(ledger.max_bytes / PARTS + 1));
    }

    #[test]
    fn drops_the_oldest_entries_to_stay_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger {
            folder: folder.path().join(FOLDER),
            max_bytes: 400_000,
        };
        for at in 0..20_000 {
            ledger
                .append(&LedgerEntry {
                    at,
                    ..LedgerEntry::default()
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
