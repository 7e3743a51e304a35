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
        if !settings.model_path.is_empty() {
            let fix = "set modelPath to the folder of an LLMLingua-2 model in ONNX";
            return Self::at(&expand_home(&settings.model_path), fix)
                .map_err(|error| Fault::error(error, fix));
        }
        let name = settings.model;
        let folder = Models::new(home.ok_or(Error::NoStore)?).folder(name);
        let fix = format!("run: omnicompress models pull {name}");
        ensure!(
            folder.exists(),
            Fault::error(format!("the model {name} is not installed"), &fix)
        );
        Self::at(&folder, &fix).map_err(|error| Fault::error(error, &fix))
    }

    /// Reads every byte of a pulled model, where `find` compares sizes.
    pub fn verify(&self) -> Result<()> {
        let Some(manifest) = &self.manifest else {
            return Ok(());
        };
        manifest
            .verify(&self.folder)
            .map_err(|error| Fault::error(error, &self.fix))
    }

    /// `path` is the model's folder, or its graph.
    fn at(path: &Path, fix: &str) -> Result<Self> {
        ensure!(path.exists(), "{} does not exist", path.display());
        let path = std::path::absolute(path)?;
        let folder = folder_of(&path).to_path_buf();
        let manifest = Manifest::read(&folder)?;
        if let Some(manifest) = &manifest {
            manifest.verify_sizes(&folder)?;
        }
        let graph = graph_of(&path)
            .with_context(|| format!("{} has no {}", path.display(), GRAPHS.join(" or ")))?;
        let tokenizer = folder.join(TOKENIZER);
        ensure!(tokenizer.is_file(), "{} has no {TOKENIZER}", path.display());
        Ok(Self {
            identity: identity(&graph, &tokenizer)?,
            folder,
            graph,
            tokenizer,
            manifest,
            fix: fix.into(),
        })
    }
}

/// A graph lies beside its tokenizer, or in a folder below it.
fn folder_of(path: &Path) -> &Path {
    if !path.is_file() {
        return path;
    }
    let mut parents = path.ancestors().skip(1).take(2);
    parents
        .find(|folder| folder.join(TOKENIZER).is_file())
        .unwrap_or(path)
}

fn graph_of(path: &Path) -> Option<PathBuf> {
    if path.is_file() {
        return Some(path.into());
    }
    GRAPHS
        .iter()
        .map(|graph| path.join(graph))
        .find(|graph| graph.is_file())
}

/// Hashing the contents would take longer than scoring a message, so sizes and times stand in for them.
fn identity(graph: &Path, tokenizer: &Path) -> Result<String> {
    let graph_name = graph.file_name().unwrap_or_default().as_encoded_bytes();
    let mut files = vec![tokenizer.to_path_buf()];
    for entry in fs::read_dir(graph.parent().unwrap_or(graph))?.flatten() {
        // A graph's weights are in files whose names begin with its own.
        if entry.file_name().as_encoded_bytes().starts_with(graph_name) {
            files.push(entry.path());
        }
    }
    files.sort();
    let mut hash = Sha256::new();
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

fn expand_home(path: &str) -> PathBuf {
    if let Some(rest) = path.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    path.into()
}
