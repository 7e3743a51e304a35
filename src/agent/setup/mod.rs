//! Puts our hooks into an agent's files, takes them out again, and says whether they are there.

mod change;
mod hooks;
mod instruction;
mod plugin;
mod program;
mod receipt;

pub use change::Change;
pub use instruction::INSTRUCTION;
pub use program::Program;

use super::Agent;
use crate::text::encoding::text_of;
use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;
use std::{env, fs, path::PathBuf};

pub const RUN_IS_ANOTHER_COMMAND: &str = "Your permission rules see `omnicompress run -- CMD` as a command of its own. \
    Allow it with the CMD that you mean, never alone; --hooks-only leaves this instruction out.";

/// A project, or the user's home.
#[derive(Clone)]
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
    pub place: Place,
    pub path: PathBuf,
    /// The program that the hook names, or why the file cannot be read.
    pub program: Result<Program>,
}

/// Our hooks for every agent, in the current project and in the user's home.
pub fn installations() -> Vec<Installation> {
    let places = [Place::global(), Place::project()];
    let mut found: Vec<Installation> = Vec::new();
    for &agent in Agent::value_variants() {
        for place in places.iter().flatten() {
            found.extend(agent.installation(place));
        }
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
        let setup = self.setup(place, &Program::bare());
        let (path, hook) = setup.parts.into_iter().next()?;
        let bytes = fs::read(&path).ok()?;
        let text = text_of(&bytes);
        // A broken file that has nothing of ours is not ours to report.
        if !text.contains(program::NAME) {
            return None;
        }
        let program = match hook {
            Part::Hooks { .. } => hooks::program(&text),
            _ => plugin::program(&text),
        };
        Some(Installation {
            agent: self,
            place: place.clone(),
            path,
            program: program.transpose()?,
        })
    }
}

impl Place {
    pub fn global() -> Result<Self> {
        Ok(Self {
            root: env::home_dir().context("there is no home folder; set HOME")?,
            is_global: true,
            instructs: true,
        })
    }

    pub fn project() -> Result<Self> {
        Ok(Self {
            root: env::current_dir().context("cannot find the current folder")?,
            is_global: false,
            instructs: true,
        })
    }

    /// The agent's folder, which an environment variable may move out of the home folder.
    pub fn folder(&self, name: &str, variable: &str) -> PathBuf {
        self.global_variable(variable)
            .unwrap_or_else(|| self.root.join(name))
    }

    pub fn global_variable(&self, name: &str) -> Option<PathBuf> {
        if !self.is_global {
            return None;
        }
        let value = env::var_os(name).filter(|value| !value.is_empty())?;
        Some(value.into())
    }
}

impl Part {
    fn is_in(&self, text: &str) -> Result<bool> {
        match self {
            Self::Hooks { entries, .. } => hooks::has(text, entries),
            Self::Instruction { .. } => Ok(instruction::is_in(text)),
            Self::Plugin(own) => Ok(plugin::is_exactly(text, own)),
        }
    }

    fn add_to(&self, text: &str) -> Result<String> {
        match self {
            Self::Hooks { entries, version } => hooks::add(text, entries, *version),
            Self::Instruction { header } => Ok(instruction::add(text, header)),
            Self::Plugin(own) => plugin::add(text, own),
        }
    }

    /// `text` without this part; empty if nothing else is in it.
    fn take_from(&self, text: &str) -> Result<String> {
        match self {
            Self::Hooks { .. } => hooks::remove(text, &[]),
            Self::Instruction { header } => instruction::remove(text, header),
            Self::Plugin(own) => plugin::remove(text, own),
        }
    }

    /// The least that the agent accepts in this part's file.
    fn empty_file(&self) -> &'static str {
        match self {
            Self::Hooks { .. } => "{}\n",
            Self::Instruction { .. } | Self::Plugin(_) => "",
        }
    }
}
