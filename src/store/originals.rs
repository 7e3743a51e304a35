//! Saved originals: one plain file each, named by its hash, in a folder whose name carries the format's version.

use super::{Home, redact::Redactor};
use crate::{document::encoding, stats::Pointer};
use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

const FOLDER: &str = "originals-v1";
/// Hex digits of the SHA-256 in a file's name, and in the ID that a marker gives.
pub const HASH_LENGTH: usize = 24;
pub const ID_LENGTH: usize = 8;
/// Every save looks at every file, so their number is bounded too.
const MOST_FILES: usize = 2000;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub retention: Retention,
    pub max_age_hours: u64,
    pub max_total_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { retention: Retention::Cuts, max_age_hours: 72, max_total_mb: 512 }
    }
}

/// Which originals are saved. Each level includes those before it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Retention {
    /// Save nothing, and so cut nothing
    Never,
    /// Save output that was cut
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

/// An original that is being written.
pub struct Draft {
    store: Originals,
    file: tempfile::NamedTempFile,
    redactor: Redactor,
    hash: Sha256,
    bytes: usize,
    written: u64,
}

impl Originals {
    pub fn new(home: &Home, settings: &Settings) -> Self {
        let max_age = Duration::from_secs(settings.max_age_hours.saturating_mul(3600));
        Self { folder: home.data.join(FOLDER), max_age, max_bytes: settings.max_total_mb.saturating_mul(1 << 20) }
    }

    /// The name that `text` is saved under.
    pub fn hash_of(text: &str) -> String {
        hex::encode(Sha256::digest(encoding::encode(text)))[..HASH_LENGTH].into()
    }

    /// The ID that `text` is saved under.
    pub fn pointer_to(text: &str) -> Pointer {
        Pointer { id: Self::hash_of(text)[..ID_LENGTH].into(), bytes: encoding::encode(text).len() }
    }

    pub fn begin(&self) -> io::Result<Draft> {
        let file = super::draft_in(&self.folder)?;
        Ok(Draft {
            store: self.clone(),
            file,
            redactor: Redactor::default(),
            hash: Sha256::new(),
            bytes: 0,
            written: 0,
        })
    }

    pub fn save(&self, text: &str) -> io::Result<Pointer> {
        // Every request of a conversation brings the same blocks again.
        let (hash, now) = (Self::hash_of(text), std::time::SystemTime::now());
        if File::options().write(true).open(self.folder.join(&hash)).and_then(|file| file.set_modified(now)).is_ok() {
            return Ok(Pointer { id: hash[..ID_LENGTH].into(), bytes: encoding::encode(text).len() });
        }
        let mut draft = self.begin()?;
        draft.append(text)?;
        draft.commit()
    }

    /// Opens the original whose hash begins with `id`.
    pub fn open(&self, id: &str) -> anyhow::Result<File> {
        let id = id.trim().to_ascii_lowercase();
        if id.len() < ID_LENGTH || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            bail!("{id:?} is not an ID: an ID is the {ID_LENGTH} or more hex digits that a marker gives");
        }
        let named = self.entries().filter(|(path, age, _)| {
            *age <= self.max_age && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&id))
        });
        let Some((path, ..)) = named.min_by_key(|(_, age, _)| *age) else {
            let hours = self.max_age.as_secs() / 3600;
            bail!(
                "no saved output has the ID {id}: it is unknown or has expired (originals last {hours} hours at most). Run the command again"
            );
        };
        File::open(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn folder(&self) -> &std::path::Path {
        &self.folder
    }

    /// Each file with its age and size.
    pub fn entries(&self) -> impl Iterator<Item = (PathBuf, Duration, u64)> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((entry.path(), metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len()))
        })
    }

    /// Removes the oldest files until the limits hold. The newest always stays, for a marker points to it.
    fn expire(&self, newest: &std::path::Path) {
        let mut entries: Vec<_> = self.entries().collect();
        entries.sort_by_key(|(_, age, _)| *age);
        let mut total = 0;
        for (position, (path, age, bytes)) in entries.into_iter().enumerate() {
            total += bytes;
            let is_draft = path.file_name().is_some_and(|name| name.len() != HASH_LENGTH);
            let crowded = (total > self.max_bytes || position >= MOST_FILES) && !(is_draft && age.as_secs() < 3600);
            if path != newest && (age > self.max_age || crowded) {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl Draft {
    /// Adds `text`, less its secrets. After an error the draft holds just what was added before.
    pub fn append(&mut self, text: &str) -> io::Result<()> {
        let redacted = self.redactor.redact(text);
        let redacted = encoding::encode(&redacted);
        self.file.write_all(&redacted).inspect_err(|_| _ = self.file.as_file().set_len(self.written))?;
        let bytes = encoding::encode(text);
        self.hash.update(&bytes);
        (self.bytes, self.written) = (self.bytes + bytes.len(), self.written + redacted.len() as u64);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn commit(self) -> io::Result<Pointer> {
        let hash = hex::encode(self.hash.finalize());
        let path = self.store.folder.join(&hash[..HASH_LENGTH]);
        self.file.persist(&path).map_err(|error| error.error)?;
        self.store.expire(&path);
        Ok(Pointer { id: hash[..ID_LENGTH].into(), bytes: self.bytes })
    }
}
