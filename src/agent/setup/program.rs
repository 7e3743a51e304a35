//! How an agent's settings name this program.

use super::Place;
use crate::{document::shell, store::executable};
use anyhow::{Context, Result};
use std::{
    env, fmt,
    ops::Range,
    path::{Path, PathBuf},
};

pub const NAME: &str = "omnicompress";

/// A bare name or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Program(pub String);

impl Program {
    pub fn bare() -> Self {
        Self(NAME.into())
    }

    /// A project's files are shared, so they get the bare name if that finds us. Global ones get a path, because an
    /// agent that a desktop starts has another `PATH`: the one on `PATH`, which outlasts an upgrade.
    pub fn this(place: &Place) -> Result<Self> {
        let running = env::current_exe().context("cannot find this program's path")?;
        let on_path = Self::bare()
            .find()
            .filter(|found| found.canonicalize().ok() == running.canonicalize().ok());
        if on_path.is_some() && !place.is_global {
            return Ok(Self::bare());
        }
        let path = on_path.unwrap_or(running);
        let path = path
            .to_str()
            .with_context(|| format!("the path {} is not UTF-8", path.display()))?;
        Ok(Self(if cfg!(windows) {
            path.replace('\\', "/")
        } else {
            path.into()
        }))
    }

    /// The file that a shell would run.
    pub fn find(&self) -> Option<PathBuf> {
        executable::find(&self.0)
    }

    /// The hook's command line, for this platform's shell.
    pub fn hook(&self, agent: &str) -> String {
        if cfg!(windows) {
            self.call(agent)
        } else {
            self.posix_hook(agent)
        }
    }

    /// Where the program is missing, the shell's status 127 would make some agents block the result.
    pub fn posix_hook(&self, agent: &str) -> String {
        format!("{} || true", self.call(agent))
    }

    pub fn powershell_hook(&self, agent: &str) -> String {
        let mut quoted = String::new();
        for character in self.0.chars() {
            // A quote is escaped by doubling, and PowerShell takes typographic quotes for plain ones.
            if matches!(character, '\'' | '\u{2018}'..='\u{201b}') {
                quoted.push(character);
            }
            quoted.push(character);
        }
        format!("& '{quoted}' hook {agent}")
    }

    fn call(&self, agent: &str) -> String {
        let quoted = shlex::try_quote(&self.0).unwrap_or_default();
        format!("{quoted} hook {agent}")
    }

    /// The program of a command line that calls our hook and does nothing else, but redirect or ignore a failure.
    pub fn of_hook(line: &str) -> Option<Self> {
        let pipelines = shell::pipelines(line);
        if pipelines.iter().any(|stages| stages.len() != 1) {
            return None;
        }
        let mut commands = pipelines.iter().map(|stages| &stages[0].words);
        let mut words = commands
            .next()?
            .iter()
            .skip_while(|word| *word == "env" || is_assignment(word));
        let program = words.next()?;
        let file_name = Path::new(program).file_name()?.to_str()?;
        if !file_name.starts_with(NAME) || words.next()? != "hook" {
            return None;
        }
        if !commands.all(|words| matches!(words[0].as_str(), "true" | ":" | "exit")) {
            return None;
        }
        Some(Self(program.clone()))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The hook's command line `line` with the program of `wanted`, and all else as the user wrote it.
pub fn repoint(line: &str, wanted: &str) -> Option<String> {
    Program::of_hook(line)?;
    let old = program_span(line)?;
    let new = program_span(wanted)?;
    Some([&line[..old.start], &wanted[new], &line[old.end..]].concat())
}

/// Where the word before `hook` is written, quotes included.
fn program_span(line: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for (gap, _) in line.match_indices([' ', '\t']) {
        let is_quoted = shlex::split(&line[..gap]).is_none();
        if is_quoted {
            continue;
        }
        if line[gap..].split_whitespace().next() == Some("hook") {
            return Some(start..gap);
        }
        start = gap + 1;
    }
    None
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
