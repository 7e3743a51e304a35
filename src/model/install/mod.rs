//! Token classifiers on disk: a folder each, which appears whole or not at all.

mod bert;
mod hub;
mod manifest;
mod onnx;
mod proto;
mod redirect;
mod weights;

pub use hub::Progress;
pub use manifest::Manifest;
pub use onnx::PRODUCER;

use crate::{
    prose::scored::{CONFIG, Name, SAFETENSORS, TOKENIZER, catalog::Source},
    store::{self, Home, create_private_folder},
};
use anyhow::{Context, Result};
use sha2::Digest;
use std::{
    fs::{self, File},
    io::{self, BufRead},
    path::{Path, PathBuf},
};

/// Where a folder or a repository may keep its graph.
pub const GRAPHS: [&str; 2] = ["model.onnx", "onnx/model.onnx"];
const HASH_BUFFER_BYTES: usize = 1 << 20;

pub struct Models {
    root: PathBuf,
}

impl Models {
    pub fn new(home: &Home) -> Self {
        Self {
            root: home.data.join("models"),
        }
    }

    pub fn folder(&self, name: Name) -> PathBuf {
        self.root.join(name.model().name)
    }

    /// Fetches the model, unless it is there and sound. Says whether it did.
    pub fn pull(&self, name: Name, progress: &dyn Progress) -> Result<bool> {
        let folder = self.folder(name);
        let _lock = store::lock(&folder)?;
        if let Ok(Some(manifest)) = Manifest::read(&folder)
            && manifest.verify(&folder).is_ok()
        {
            return Ok(false);
        }
        let draft = draft_of(&folder);
        remove_folder(&draft)?;
        create_private_folder(&draft)
            .with_context(|| format!("cannot write {}", draft.display()))?;
        let installed =
            fetch(name, &draft, progress).and_then(|()| replace_folder(&folder, &draft));
        if let Err(error) = installed {
            _ = fs::remove_dir_all(&draft);
            return Err(error);
        }
        Ok(true)
    }

    /// Removes the model and what an interrupted pull left. Says whether there was either.
    pub fn remove(&self, name: Name) -> Result<bool> {
        let folder = self.folder(name);
        // Taking the lock would create the folder.
        let _lock = if self.root.exists() {
            Some(store::lock(&folder)?)
        } else {
            None
        };
        let had_draft = remove_folder(&draft_of(&folder))?;
        let had_model = remove_folder(&folder)?;
        Ok(had_draft || had_model)
    }
}

fn fetch(name: Name, draft: &Path, progress: &dyn Progress) -> Result<()> {
    let model = name.model();
    let hub = hub::Repository::new(model.repository, progress);
    let commit = match model.source {
        Source::Safetensors { commit, files } => {
            for (file, hash) in files {
                hub.download(commit, file, hash, &draft.join(file))?;
            }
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
    Manifest::write(draft, model.repository, commit)
}

fn draft_of(folder: &Path) -> PathBuf {
    folder.with_extension("partial")
}

fn replace_folder(folder: &Path, draft: &Path) -> Result<()> {
    remove_folder(folder)?;
    fs::rename(draft, folder).with_context(|| format!("cannot write {}", folder.display()))
}

/// Says whether the folder was there.
fn remove_folder(folder: &Path) -> Result<bool> {
    match fs::remove_dir_all(folder) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot remove {}", folder.display())),
    }
}

fn hash_file(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let mut file = io::BufReader::with_capacity(HASH_BUFFER_BYTES, File::open(path)?);
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}

fn create_private(path: &Path) -> Result<File> {
    let file = store::private_options()
        .write(true)
        .truncate(true)
        .open(path);
    file.with_context(|| format!("cannot write {}", path.display()))
}
