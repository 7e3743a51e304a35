//! Token classifiers on disk: a folder each, which appears whole or not at all.

mod bert;
mod hub;
mod onnx;
mod weights;

pub use hub::Progress;
pub use onnx::PRODUCER;

use crate::{
    prose::scored::{CONFIG, Name, SAFETENSORS, TOKENIZER, catalog::Source},
    store::{Home, create_private_folder, read_if_present, write_atomically},
};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead},
    path::{Path, PathBuf},
};

/// Where a folder or a repository may keep its graph.
pub const GRAPHS: [&str; 2] = ["model.onnx", "onnx/model.onnx"];
const MANIFEST: &str = "omnicompress.json";
const FORMAT_VERSION: u32 = 1;

pub struct Models(PathBuf);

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

impl Models {
    pub fn new(home: &Home) -> Self {
        Self(home.data.join("models"))
    }

    pub fn folder(&self, name: Name) -> PathBuf {
        self.0.join(name.model().name)
    }

    /// Fetches the model, unless it is there and sound. Says whether it did.
    pub fn pull(&self, name: Name, progress: &dyn Progress) -> Result<bool> {
        let folder = self.folder(name);
        let _lock = crate::store::lock(&folder)?;
        if Manifest::read(&folder)
            .is_ok_and(|manifest| manifest.is_some_and(|own| own.verify(&folder).is_ok()))
        {
            return Ok(false);
        }
        let draft = draft_of(&folder);
        remove_folder(&draft)?;
        create_private_folder(&draft)
            .with_context(|| format!("cannot write {}", draft.display()))?;
        let installed = fetch(name, &draft, progress).and_then(|()| {
            remove_folder(&folder)?;
            fs::rename(&draft, &folder)
                .with_context(|| format!("cannot write {}", folder.display()))
        });
        installed
            .inspect_err(|_| _ = fs::remove_dir_all(&draft))
            .map(|()| true)
    }

    /// Removes the model and what an interrupted pull left. Says whether there was either.
    pub fn remove(&self, name: Name) -> Result<bool> {
        let folder = self.folder(name);
        let _lock = self
            .0
            .exists()
            .then(|| crate::store::lock(&folder))
            .transpose()?;
        Ok(remove_folder(&draft_of(&folder))? | remove_folder(&folder)?)
    }
}

fn fetch(name: Name, draft: &Path, progress: &dyn Progress) -> Result<()> {
    let model = name.model();
    let hub = hub::Repository::new(model.repository, progress);
    let commit = match model.source {
        Source::Safetensors { commit, files } => {
            files
                .iter()
                .try_for_each(|(file, hash)| hub.download(commit, file, hash, &draft.join(file)))?;
            progress.begin("converting to ONNX", None);
            bert::convert(draft).context("cannot convert the model")?;
            fs::remove_file(draft.join(SAFETENSORS))?;
            commit.into()
        }
        Source::Onnx => {
            let commit = hub.locate("main", &[CONFIG])?.commit;
            for paths in [&[CONFIG][..], &[TOKENIZER], &GRAPHS] {
                let found = hub.locate(&commit, paths)?;
                hub.download(&commit, found.path, &found.hash, &draft.join(paths[0]))?;
            }
            commit
        }
    };
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(draft)? {
        let entry = entry?;
        let fingerprint = Fingerprint {
            bytes: entry.metadata()?.len(),
            sha256: hash(Sha256::new(), &entry.path())?,
        };
        files.insert(entry.file_name().to_string_lossy().into(), fingerprint);
    }
    let manifest = Manifest {
        version: FORMAT_VERSION,
        repository: model.repository.into(),
        commit,
        files,
    };
    Ok(write_atomically(
        &draft.join(MANIFEST),
        &serde_json::to_vec_pretty(&manifest)?,
    )?)
}

impl Manifest {
    /// `None` for a folder that no pull made.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let read = || {
            let Some(bytes) = read_if_present(&path)? else {
                return Ok(None);
            };
            let manifest: serde_json::Value = serde_json::from_slice(&bytes)?;
            ensure!(
                manifest["version"] == FORMAT_VERSION,
                "another version of omnicompress wrote it"
            );
            Ok(Some(serde_json::from_value(manifest)?))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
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
            Ok(hash(Sha256::new(), path)? == file.sha256)
        })
    }

    fn check(
        &self,
        folder: &Path,
        is_sound: impl Fn(&Path, &Fingerprint) -> io::Result<bool>,
    ) -> Result<()> {
        self.files.iter().try_for_each(|(name, file)| {
            let path = folder.join(name);
            let is_sound =
                is_sound(&path, file).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(is_sound, "{} is damaged", path.display());
            Ok(())
        })
    }
}

fn draft_of(folder: &Path) -> PathBuf {
    folder.with_extension("partial")
}

fn remove_folder(folder: &Path) -> Result<bool> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed
            .map(|()| true)
            .with_context(|| format!("cannot remove {}", folder.display())),
    }
}

fn hash(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let mut file = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

fn create_private(path: &Path) -> Result<File> {
    let file = crate::store::private_options()
        .write(true)
        .truncate(true)
        .open(path);
    file.with_context(|| format!("cannot write {}", path.display()))
}
