//! How to get back the very bytes that a file had, as long as nobody has edited it since.

use crate::store::{self, Home};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    fs, io,
    ops::Range,
    path::{Path, PathBuf},
};

const FOLDER: &str = "installs-v1";

#[derive(Deserialize, Serialize)]
pub struct Receipt {
    /// The SHA-256 of what was written.
    written: String,
    changed: Range<usize>,
    /// What was in that range; `None` if there was no file.
    was: Option<String>,
}

impl Receipt {
    pub fn of(before: Option<&str>, after: &str) -> Self {
        let old = before.unwrap_or_default();
        let prefix = common_bytes(old.chars(), after.chars());
        let suffix = common_bytes(old[prefix..].chars().rev(), after[prefix..].chars().rev());
        Self {
            written: hash(after),
            changed: prefix..after.len() - suffix,
            was: before.map(|old| old[prefix..old.len() - suffix].into()),
        }
    }

    /// The receipt for a file, if `text` is still what we wrote there.
    pub fn find(file: &Path, text: &str) -> Option<Self> {
        let bytes = fs::read(path_for(file)?).ok()?;
        let receipt: Self = serde_json::from_slice(&bytes).ok()?;
        let fits = receipt.written == hash(text)
            && text.is_char_boundary(receipt.changed.start)
            && text.is_char_boundary(receipt.changed.end);
        if !fits {
            log::debug!("{} has been edited since init wrote it", file.display());
            return None;
        }
        Some(receipt)
    }

    /// The file as it was, or `None` if there was none. `text` is what `find` was given.
    pub fn undo(self, text: &str) -> Option<String> {
        let was = self.was?;
        Some([&text[..self.changed.start], &was, &text[self.changed.end..]].concat())
    }

    pub fn save(&self, file: &Path) -> io::Result<()> {
        let path = path_for(file).ok_or(io::ErrorKind::NotFound)?;
        store::write_atomically(&path, &serde_json::to_vec(self)?)
    }

    pub fn discard(file: &Path) {
        if let Some(path) = path_for(file) {
            _ = fs::remove_file(path);
        }
    }
}

/// The length in bytes of the characters that both start with.
fn common_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let common = one.zip(other).take_while(|(a, b)| a == b);
    common.map(|(character, _)| character.len_utf8()).sum()
}

fn path_for(file: &Path) -> Option<PathBuf> {
    let folder = Home::locate()?.data.join(FOLDER);
    Some(folder.join(hash(&file.to_string_lossy())))
}

fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
