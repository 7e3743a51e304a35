//! Finds what there is to measure under the paths given.

use super::transcript::Transcript;
use crate::text::encoding::text_of;
use anyhow::{Context, Result, ensure};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

pub struct Item {
    pub path: PathBuf,
    /// The path from the folder that was given, so that a baseline holds on another machine.
    pub name: String,
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The user gave this very path, so it must hold something.
    Named,
    /// It lies in a folder that the user gave.
    Found,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Case,
    Body,
    /// A transcript, or one request body a line.
    Lines,
}

pub fn find(root: &Path) -> Result<Vec<Item>> {
    let resolved =
        fs::canonicalize(root).with_context(|| format!("cannot read {}", root.display()))?;
    let name = resolved.file_name().unwrap_or_default().to_string_lossy();
    let mut items = Vec::new();
    visit(root, name.into(), Origin::Named, &mut items)?;
    ensure!(
        !items.is_empty(),
        "{} holds no case folder (case.json and output.txt), request body (.json) or transcript (.jsonl)",
        root.display()
    );
    Ok(items)
}

fn visit(path: &Path, name: String, origin: Origin, items: &mut Vec<Item>) -> Result<()> {
    if let Some(kind) = kind_of(path, origin) {
        items.push(Item {
            path: path.into(),
            name,
            kind,
            origin,
        });
        return Ok(());
    }
    // A link may lead back up.
    if !path.is_dir() || (origin == Origin::Found && path.is_symlink()) {
        return Ok(());
    }
    let listed = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut children: Vec<_> = listed.flatten().map(|entry| entry.file_name()).collect();
    children.retain(|child| !child.as_encoded_bytes().starts_with(b"."));
    children.sort();
    for child in children {
        let name = format!("{name}/{}", child.to_string_lossy());
        visit(&path.join(child), name, Origin::Found, items)?;
    }
    Ok(())
}

fn kind_of(path: &Path, origin: Origin) -> Option<Kind> {
    if path.join("case.json").is_file() {
        return Some(Kind::Case);
    }
    if path.is_dir() {
        return None;
    }
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("jsonl") && path.is_file() {
        return Some(Kind::Lines);
    }
    if origin == Origin::Named || (extension.eq_ignore_ascii_case("json") && path.is_file()) {
        return Some(Kind::Body);
    }
    None
}

#[derive(Default)]
pub struct Conversations {
    /// The last request of each.
    pub bodies: Vec<String>,
    /// The lines of the file that are not JSON.
    pub damaged_lines: usize,
}

pub fn conversations(item: &Item) -> Result<Conversations> {
    let mut found = Conversations::default();
    if item.kind == Kind::Body {
        let body = text_of(&fs::read(&item.path)?).into_owned();
        serde_json::from_str::<serde::de::IgnoredAny>(&body).context("invalid JSON")?;
        found.bodies.push(body);
        return Ok(found);
    }
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(File::open(&item.path)?);
    let mut transcript = Transcript::default();
    for line in BufReader::new(decoded).split(b'\n') {
        let line = line?;
        match serde_json::from_slice::<serde_json::Value>(&line) {
            Ok(record) if record["type"].is_string() => transcript.add(record),
            Ok(_) => found.bodies.push(String::from_utf8_lossy(&line).into()),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => found.damaged_lines += 1,
        }
    }
    found.bodies.extend(transcript.bodies());
    Ok(found)
}

/// Where Claude Code keeps its transcripts.
pub fn claude_folder() -> Result<PathBuf> {
    Ok(agent_home("CLAUDE_CONFIG_DIR", ".claude")?.join("projects"))
}

/// Where Codex keeps its transcripts.
pub fn codex_folder() -> Result<PathBuf> {
    Ok(agent_home("CODEX_HOME", ".codex")?.join("sessions"))
}

fn agent_home(variable: &str, usual: &str) -> Result<PathBuf> {
    if let Some(moved) = std::env::var_os(variable)
        && !moved.is_empty()
    {
        return Ok(moved.into());
    }
    let folders = directories::BaseDirs::new().context("there is no home folder")?;
    Ok(folders.home_dir().join(usual))
}
