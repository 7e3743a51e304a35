//! The files that the user has seen and trusted, by path and SHA-256. RTK keeps its own in the same layout.

use super::{Home, read_if_present, write_atomically};
use crate::text::encoding::text_of;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct Trust {
    version: u32,
    trusted: BTreeMap<String, Grant>,
}

#[derive(Deserialize, Serialize)]
struct Grant {
    sha256: String,
    #[serde(default)]
    trusted_at: String,
}

/// From the least trusted to the most.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Untrusted,
    /// It was trusted, and has been edited since.
    Changed,
    Trusted,
}

impl Trust {
    pub fn path(home: &Home) -> PathBuf {
        home.data.join("trust.json")
    }

    pub fn read(store: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {}", store.display());
        let Some(bytes) = read_if_present(store).with_context(unreadable)? else {
            return Ok(Self {
                version: FORMAT_VERSION,
                trusted: BTreeMap::new(),
            });
        };
        let trust: Self = serde_json::from_str(&text_of(&bytes)).with_context(unreadable)?;
        if trust.version > FORMAT_VERSION {
            bail!(
                "{}: version {} needs a newer omnicompress",
                store.display(),
                trust.version
            );
        }
        Ok(trust)
    }

    /// Changes the user's store, while no other process does.
    pub fn edit<T>(home: &Home, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let store = Self::path(home);
        let _lock = super::lock(&store)?;
        let mut trust = Self::read(&store)?;
        let result = change(&mut trust);
        write_atomically(&store, &serde_json::to_vec_pretty(&trust)?)
            .with_context(|| format!("cannot write {}", store.display()))?;
        Ok(result)
    }

    pub fn standing(&self, file: &Path, bytes: &[u8]) -> Standing {
        match self.trusted.get(&key(file)) {
            Some(grant) if grant.sha256.eq_ignore_ascii_case(&digest(bytes)) => Standing::Trusted,
            Some(_) => Standing::Changed,
            None => Standing::Untrusted,
        }
    }

    #[cfg(feature = "cli")]
    pub fn grant(&mut self, file: &Path, bytes: &[u8]) {
        let trusted_at = format!("{:.0}", jiff::Timestamp::now());
        self.trusted.insert(
            key(file),
            Grant {
                sha256: digest(bytes),
                trusted_at,
            },
        );
    }

    pub fn revoke(&mut self, file: &Path) -> bool {
        self.trusted.remove(&key(file)).is_some()
    }
}

pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A link in another project to a trusted file must not inherit the trust, so the last two names stay as they are.
fn key(file: &Path) -> String {
    let file = std::path::absolute(file).unwrap_or(file.into());
    let project = file.ancestors().nth(2).unwrap_or(&file);
    let resolved = fs::canonicalize(project)
        .ok()
        .zip(file.strip_prefix(project).ok())
        .map(|(project, rest)| project.join(rest));
    resolved.unwrap_or(file).to_string_lossy().into()
}
