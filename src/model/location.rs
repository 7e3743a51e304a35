//! Finds the files of the model that the settings name.

use super::{
    Fault,
    install::{GRAPHS, Manifest, Models},
};
use crate::{
    error::Error,
    prose::scored::{Settings, TOKENIZER},
    store::Home,
};
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub struct Location {
    pub folder: PathBuf,
    pub graph: PathBuf,
    pub tokenizer: PathBuf,
    /// Changes when any of the model's files does.
    pub identity: String,
    manifest: Option<Manifest>,
    /// What to do about a model that does not work.
    pub fix: String,
}

impl Location {
    pub fn find(settings: &Settings, home: Option<&Home>) -> Result<Self> {
        let name = settings.model;
        let (path, fix) = if settings.model_path.is_empty() {
            let folder = Models::new(home.ok_or(Error::NoStore)?).folder(name);
            let fix = format!("run: omnicompress models pull {name}");
            ensure!(
                folder.exists(),
                Fault::error(format!("the model {name} is not installed"), &fix)
            );
            (folder, fix)
        } else {
            (
                expanded(&settings.model_path),
                "set modelPath to the folder of an LLMLingua-2 model in ONNX".into(),
            )
        };
        Self::at(&path, fix.clone()).map_err(|error| Fault::error(error, &fix))
    }

    /// Reads every byte of a pulled model, where `find` compares sizes.
    pub fn verify(&self) -> Result<()> {
        let verified = self
            .manifest
            .as_ref()
            .map_or(Ok(()), |manifest| manifest.verify(&self.folder));
        verified.map_err(|error| Fault::error(error, &self.fix))
    }

    fn at(path: &Path, fix: String) -> Result<Self> {
        ensure!(path.exists(), "{} does not exist", path.display());
        let path = std::path::absolute(path)?;
        // The path may name the graph itself, which may be in a folder below the tokenizer.
        let folder = path
            .ancestors()
            .skip(1)
            .take(2)
            .find(|folder| path.is_file() && folder.join(TOKENIZER).is_file());
        let folder = folder.unwrap_or(&path).to_path_buf();
        let manifest = Manifest::read(&folder)?;
        manifest
            .as_ref()
            .map(|manifest| manifest.verify_sizes(&folder))
            .transpose()?;
        let graph = GRAPHS
            .iter()
            .map(|graph| path.join(graph))
            .chain([path.clone()])
            .find(|graph| graph.is_file());
        let graph =
            graph.with_context(|| format!("{} has no {}", path.display(), GRAPHS.join(" or ")))?;
        let tokenizer = folder.join(TOKENIZER);
        ensure!(tokenizer.is_file(), "{} has no {TOKENIZER}", path.display());
        Ok(Self {
            identity: identity(&graph, &tokenizer)?,
            folder,
            graph,
            tokenizer,
            manifest,
            fix,
        })
    }
}

/// Hashing the contents would take longer than scoring a message, so sizes and times stand in for them.
fn identity(graph: &Path, tokenizer: &Path) -> Result<String> {
    let (mut hash, stem) = (
        Sha256::new(),
        graph.file_name().unwrap_or_default().as_encoded_bytes(),
    );
    let beside = fs::read_dir(graph.parent().unwrap_or(graph))?.flatten();
    // A graph's weights are in files whose names begin with its own.
    let own = beside.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(stem));
    let mut files: Vec<PathBuf> = own
        .map(|entry| entry.path())
        .chain([tokenizer.into()])
        .collect();
    files.sort();
    for file in files {
        let metadata = fs::metadata(&file)?;
        hash.update(format!(
            "{file:?} {} {:?}\n",
            metadata.len(),
            metadata.modified().ok()
        ));
    }
    Ok(hex::encode(hash.finalize()))
}

fn expanded(path: &str) -> PathBuf {
    path.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
