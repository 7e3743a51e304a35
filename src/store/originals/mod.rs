//! Saved originals: one plain file each, named by its hash, in a folder whose name carries the format's version.

mod draft;
mod expiry;
mod redactions;

pub use draft::Draft;
pub use redactions::Redactions;

use super::{Home, MEGABYTE, touch};
use crate::{
    error::Error,
    stats::Pointer,
    text::{
        digest::{HASH_LENGTH, hash_of, name_of},
        encoding,
    },
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    cmp::Reverse,
    fs::{self, DirEntry, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

const FOLDER: &str = "originals-v1";
const SECONDS_PER_HOUR: u64 = 3600;
/// The hex digits of an original's hash that a marker gives.
pub const ID_LENGTH: usize = 8;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub retention: Retention,
    pub max_age_hours: u64,
    pub max_total_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            retention: Retention::Cuts,
            max_age_hours: 72,
            max_total_mb: 512,
        }
    }
}

/// Which originals are saved. Each level includes those before it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Retention {
    /// Save nothing, and so cut nothing
    Never,
    /// Save output that was cut, and failed runs that lost lines
    Cuts,
    /// Also save the output of failed commands
    Failures,
    /// Save all output
    Always,
}

#[derive(Clone)]
pub struct Originals {
    folder: PathBuf,
    max_age: Duration,
    max_bytes: u64,
}

/// A file of the store.
pub struct StoredFile {
    /// For an original, its hash.
    pub name: String,
    pub bytes: u64,
    saved: SystemTime,
}

/// An original that is open for reading.
pub struct Original {
    pub hash: String,
    pub text: File,
    pub redactions: Redactions,
}

impl Originals {
    pub fn new(home: &Home, settings: &Settings) -> Self {
        let max_age = Duration::from_secs(settings.max_age_hours.saturating_mul(SECONDS_PER_HOUR));
        Self {
            folder: home.data.join(FOLDER),
            max_age,
            max_bytes: settings.max_total_mb.saturating_mul(MEGABYTE),
        }
    }

    /// The ID that `text` is saved under.
    pub fn pointer_to(text: &str) -> Pointer {
        pointer(&hash_of(text), encoding::encode(text).len())
    }

    /// The size of the store, and so of the largest original.
    pub fn limit_bytes(&self) -> u64 {
        self.max_bytes
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn begin(&self) -> io::Result<Draft> {
        Draft::new(self)
    }

    pub fn save(&self, text: &str) -> io::Result<Pointer> {
        let bytes = encoding::encode(text);
        self.check_size(bytes.len() as u64)?;
        let hash = name_of(Sha256::new_with_prefix(&bytes));
        // Every request of a conversation brings the same blocks again.
        if touch(&self.folder.join(&hash)).is_err() {
            self.begin()?.commit_whole(text, &hash)?;
        }
        Ok(pointer(&hash, bytes.len()))
    }

    fn check_size(&self, bytes: u64) -> io::Result<()> {
        if bytes <= self.limit_bytes() {
            return Ok(());
        }
        let message = format!(
            "it is larger than the store's limit of {} MB (store.maxTotalMb)",
            self.max_bytes / MEGABYTE
        );
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    /// Opens the newest original whose hash begins with `id`.
    pub fn open(&self, id: &str) -> Result<Original, Error> {
        let id = id.trim().to_ascii_lowercase();
        if id.len() < ID_LENGTH || !is_hex(&id) {
            return Err(Error::NoOriginal(format!(
                "{id:?} is not an ID: an ID is the {ID_LENGTH} or more hex digits that a marker gives"
            )));
        }
        let Some(entry) = self.starting_with(&id).into_iter().next() else {
            let hours = self.max_age.as_secs() / SECONDS_PER_HOUR;
            return Err(Error::NoOriginal(format!(
                "no saved output has the ID {id}: it is unknown or has expired (originals last {hours} hours at most). Run the command again"
            )));
        };
        let path = self.folder.join(&entry.name);
        let unreadable = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot read {}: {error}", path.display()),
            )
        };
        let text = File::open(&path).map_err(unreadable)?;
        let redactions = Redactions::of(&path).map_err(unreadable)?;
        Ok(Original {
            hash: entry.name,
            text,
            redactions,
        })
    }

    /// The originals that have not expired, newest first.
    pub fn list(&self) -> Vec<StoredFile> {
        self.starting_with("")
    }

    fn starting_with(&self, id: &str) -> Vec<StoredFile> {
        let mut entries = self.files(|name| is_hash(name) && name.starts_with(id));
        entries.retain(|entry| entry.age() <= self.max_age);
        entries
    }

    /// The files with a wanted name, newest first. The others cost no system call.
    fn files(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<StoredFile> {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if let Ok(name) = file.file_name().into_string()
                && is_wanted(&name)
                && let Some(stored) = StoredFile::read(name, &file)
            {
                entries.push(stored);
            }
        }
        entries.sort_by_key(|entry| Reverse(entry.saved));
        entries
    }
}

impl StoredFile {
    fn read(name: String, file: &DirEntry) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self {
            name,
            bytes: metadata.len(),
            saved: metadata.modified().ok()?,
        })
    }

    pub fn age(&self) -> Duration {
        self.saved.elapsed().unwrap_or_default()
    }
}

fn pointer(hash: &str, bytes: usize) -> Pointer {
    Pointer {
        id: hash[..ID_LENGTH].into(),
        bytes,
    }
}

fn is_hash(name: &str) -> bool {
    name.len() == HASH_LENGTH && is_hex(name)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests;
