//! Puts our hooks into an agent's files, takes them out again, and says whether they are there.

mod change;
mod hooks;
mod plugin;
mod program;

pub use change::Change;
pub use program::Program;

use super::Agent;
use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde_json::Value;
use std::{ops::Range, path::PathBuf};

pub const INSTRUCTION: &str = include_str!("instruction.md");
pub const RUN_IS_ANOTHER_COMMAND: &str = "Your permission rules see `omnicompress run -- CMD` as a command of its own. \
    Allow it with the CMD that you mean, never alone; --hooks-only leaves this instruction out.";
const MANAGED: &str = "Managed by `omnicompress init`";

/// A project, or the user's home.
pub struct Place {
    pub root: PathBuf,
    pub is_global: bool,
    /// Where no hook is safe, the model is asked to use `omnicompress run`.
    pub instructs: bool,
}

/// What one agent needs in one place. The first part is the hook, and any other holds the instruction.
pub struct Setup {
    pub parts: Vec<(PathBuf, Part)>,
    /// What the user has to know or do next.
    pub notes: Vec<&'static str>,
}

pub enum Part {
    /// An entry for each of these events, under `hooks` in a JSON file that may demand a `version`.
    Hooks {
        entries: Vec<(&'static str, Value)>,
        version: Option<u32>,
    },
    /// The instruction, as a block in a Markdown file. A new file starts with `header`.
    Instruction { header: &'static str },
    /// A script that is all ours.
    Plugin(String),
}

/// One of our hooks, found in an agent's file.
pub struct Installation {
    pub agent: Agent,
    pub is_global: bool,
    pub path: PathBuf,
    /// The program that the hook names, or why the file cannot be read.
    pub program: Result<Program>,
}

/// Our hooks for every agent, in the current project and in the user's home.
pub fn installations() -> Vec<Installation> {
    let places: Vec<Place> = [true, false]
        .into_iter()
        .filter_map(|is_global| Place::locate(is_global).ok())
        .collect();
    let mut found: Vec<Installation> = Vec::new();
    for &agent in Agent::value_variants() {
        found.extend(places.iter().filter_map(|place| agent.installation(place)));
    }
    // In the home folder, the project's files are the global ones.
    found.dedup_by(|project, global| project.path == global.path);
    found
}

impl Agent {
    pub fn setup(self, place: &Place, program: &Program) -> Setup {
        (self.adapter().setup)(place, program)
    }

    pub fn installation(self, place: &Place) -> Option<Installation> {
        let (path, part) = self
            .setup(place, &Program::bare())
            .parts
            .into_iter()
            .next()?;
        let bytes = std::fs::read(&path).ok()?;
        let text = crate::text::encoding::text_of(&bytes);
        let program = match part {
            _ if !text.contains("omnicompress") => None,
            Part::Hooks { .. } => hooks::program(&text).transpose(),
            _ => plugin::program(&text),
        }?;
        Some(Installation {
            agent: self,
            is_global: place.is_global,
            path,
            program,
        })
    }
}

impl Place {
    pub fn locate(is_global: bool) -> Result<Self> {
        let root = match is_global {
            true => std::env::home_dir().context("there is no home folder; set HOME")?,
            false => std::env::current_dir().context("cannot find the current folder")?,
        };
        Ok(Self {
            root,
            is_global,
            instructs: true,
        })
    }

    /// The agent's folder, which an environment variable may move out of the home folder.
    pub fn folder(&self, name: &str, variable: &str) -> PathBuf {
        self.global_variable(variable)
            .unwrap_or_else(|| self.root.join(name))
    }

    pub fn global_variable(&self, name: &str) -> Option<PathBuf> {
        std::env::var_os(name)
            .filter(|value| self.is_global && !value.is_empty())
            .map(PathBuf::from)
    }
}

impl Part {
    fn is_in(&self, text: &str) -> Result<bool> {
        Ok(match self {
            Self::Hooks { entries, .. } => hooks::has(text, entries)?,
            Self::Instruction { .. } => text.replace("\r\n", "\n").contains(INSTRUCTION),
            Self::Plugin(own) => text.replace("\r\n", "\n") == *own,
        })
    }

    fn add_to(&self, text: &str) -> Result<String> {
        Ok(match self {
            Self::Hooks { entries, version } => hooks::add(text, entries, *version)?,
            Self::Instruction { header } if text.is_empty() => format!("{header}{INSTRUCTION}"),
            Self::Instruction { .. } => {
                let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
                let block = format!("{gap}{INSTRUCTION}");
                format!(
                    "{text}{}",
                    if text.contains("\r\n") {
                        block.replace('\n', "\r\n")
                    } else {
                        block
                    }
                )
            }
            Self::Plugin(own) if text.is_empty() => own.clone(),
            Self::Plugin(_) => bail!("it exists, and `omnicompress init` did not write it"),
        })
    }

    /// `text` without this part; empty if nothing else is in it.
    fn take_from(&self, text: &str) -> Result<String> {
        Ok(match self {
            Self::Hooks { .. } => hooks::remove(text, &[])?,
            Self::Instruction { header } => {
                match block_in(text)?.map(|at| [&text[..at.start], &text[at.end..]].concat()) {
                    Some(rest) if rest.lines().eq(header.lines()) => String::new(),
                    rest => rest.unwrap_or_else(|| text.into()),
                }
            }
            Self::Plugin(_) if !text.contains(MANAGED) => text.into(),
            Self::Plugin(own) if plugin::is_edited(text, own) => {
                bail!(
                    "it has been edited, or another version wrote it; save what you need of it, then delete it"
                )
            }
            Self::Plugin(_) => String::new(),
        })
    }
}

/// The instruction with its markers, and the blank line before it.
fn block_in(text: &str) -> Result<Option<Range<usize>>> {
    let [first, last] =
        [INSTRUCTION.lines().next(), INSTRUCTION.lines().last()].map(Option::unwrap_or_default);
    let Some(start) = text.find(first) else {
        return Ok(None);
    };
    let end = start
        + text[start..]
            .find(last)
            .with_context(|| format!("the line {last} is missing"))?
        + last.len();
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let has_gap = text[..start].ends_with(&line_break.repeat(2));
    let length_if = |is_there: bool| if is_there { line_break.len() } else { 0 };
    Ok(Some(
        start - length_if(has_gap)..end + length_if(text[end..].starts_with(line_break)),
    ))
}
