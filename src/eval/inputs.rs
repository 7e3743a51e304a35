//! Finds what there is to measure under the paths given.

use super::transcript::Transcript;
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
    /// The user gave this very path, so it must hold something.
    pub was_named: bool,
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
    let mut items = Vec::new();
    visit(
        root,
        resolved
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        true,
        &mut items,
    )?;
    ensure!(
        !items.is_empty(),
        "{} holds no case folder (case.json and output.txt), request body (.json) or transcript (.jsonl)",
        root.display()
    );
    Ok(items)
}

fn visit(path: &Path, name: String, was_named: bool, items: &mut Vec<Item>) -> Result<()> {
    let has_extension = |wanted| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(wanted))
    };
    let kind = if path.join("case.json").is_file() {
        Kind::Case
    } else if path.is_dir() {
        // A link may lead back up.
        if was_named || !path.is_symlink() {
            let listed =
                fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
            let mut names: Vec<_> = listed.flatten().map(|entry| entry.file_name()).collect();
            names.sort();
            for own in names
                .iter()
                .filter(|own| !own.as_encoded_bytes().starts_with(b"."))
            {
                visit(
                    &path.join(own),
                    format!("{name}/{}", own.to_string_lossy()),
                    false,
                    items,
                )?;
            }
        }
        return Ok(());
    } else if has_extension("jsonl") && path.is_file() {
        Kind::Lines
    } else if was_named || (has_extension("json") && path.is_file()) {
        Kind::Body
    } else {
        return Ok(());
    };
    items.push(Item {
        path: path.into(),
        name,
        kind,
        was_named,
    });
    Ok(())
}

/// The last request of each conversation in a file, and the number of lines that are not JSON.
pub fn conversations(item: &Item) -> Result<(Vec<String>, usize)> {
    if item.kind == Kind::Body {
        let body = crate::text::encoding::text_of(&fs::read(&item.path)?).into_owned();
        serde_json::from_str::<serde::de::IgnoredAny>(&body).context("invalid JSON")?;
        return Ok((vec![body], 0));
    }
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(File::open(&item.path)?);
    let (mut transcript, mut bodies, mut damaged) = (Transcript::default(), Vec::new(), 0);
    for line in BufReader::new(decoded).split(b'\n') {
        let line = line?;
        match serde_json::from_slice::<serde_json::Value>(&line) {
            Ok(record) if record["type"].is_string() => transcript.add(record),
            Ok(_) => bodies.push(String::from_utf8_lossy(&line).into()),
            Err(_) => damaged += usize::from(!line.trim_ascii().is_empty()),
        }
    }
    bodies.extend(transcript.bodies());
    Ok((bodies, damaged))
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
    let moved = std::env::var_os(variable)
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    moved
        .or_else(|| Some(directories::BaseDirs::new()?.home_dir().join(usual)))
        .context("there is no home folder")
}
