//! The record of a model's files, by which damage is found.

use super::hash_file;
use crate::store::{read_if_present, write_atomically};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs, io, path::Path};

const MANIFEST: &str = "omnicompress.json";
const FORMAT_VERSION: u32 = 1;

/// What a pull put in a model's folder.
#[derive(Deserialize, Serialize)]
pub struct Manifest {
    version: u32,
    pub repository: String,
    pub commit: String,
    files: BTreeMap<String, Fingerprint>,
}

#[derive(Deserialize, Serialize)]
struct Fingerprint {
    bytes: u64,
    sha256: String,
}

impl Manifest {
    /// Records every file that is in `folder` now.
    pub(super) fn write(folder: &Path, repository: &str, commit: String) -> Result<()> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let fingerprint = Fingerprint {
                bytes: entry.metadata()?.len(),
                sha256: hash_file(Sha256::new(), &entry.path())?,
            };
            files.insert(entry.file_name().to_string_lossy().into(), fingerprint);
        }
        let manifest = Self {
            version: FORMAT_VERSION,
            repository: repository.into(),
            commit,
            files,
        };
        let json = serde_json::to_vec_pretty(&manifest)?;
        Ok(write_atomically(&folder.join(MANIFEST), &json)?)
    }

    /// `None` for a folder that no pull made.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        Self::read_file(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read_file(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = read_if_present(path)? else {
            return Ok(None);
        };
        let manifest: serde_json::Value = serde_json::from_slice(&bytes)?;
        ensure!(
            manifest["version"] == FORMAT_VERSION,
            "another version of omnicompress wrote it"
        );
        Ok(Some(serde_json::from_value(manifest)?))
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|file| file.bytes).sum()
    }

    /// The check that is quick enough for every use.
    pub fn verify_sizes(&self, folder: &Path) -> Result<()> {
        self.check(folder, |path, file| {
            Ok(fs::metadata(path)?.len() == file.bytes)
        })
    }

    pub fn verify(&self, folder: &Path) -> Result<()> {
        self.check(folder, |path, file| {
            Ok(hash_file(Sha256::new(), path)? == file.sha256)
        })
    }

    fn check(
        &self,
        folder: &Path,
        is_sound: impl Fn(&Path, &Fingerprint) -> io::Result<bool>,
    ) -> Result<()> {
        for (name, file) in &self.files {
            let path = folder.join(name);
            let is_sound =
                is_sound(&path, file).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(is_sound, "{} is damaged", path.display());
        }
        Ok(())
    }
}
