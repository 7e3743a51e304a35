//! How an agent's settings name this program.

use crate::{document::shell, store::executable};
use anyhow::{Context, Result};
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

const NAME: &str = "omnicompress";

/// A bare name or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Program(pub String);

impl Program {
    pub fn bare() -> Self {
        Self(NAME.into())
    }

    /// A project's files are shared, so they get the bare name if that finds us. Global ones get a path, because an
    /// agent that a desktop starts has another `PATH`: the one on `PATH`, which outlasts an upgrade.
    pub fn this(is_global: bool) -> Result<Self> {
        let running = std::env::current_exe().context("cannot find this program's path")?;
        let path = match Self::bare()
            .find()
            .filter(|found| found.canonicalize().ok() == running.canonicalize().ok())
        {
            Some(_) if !is_global => return Ok(Self::bare()),
            found => found.unwrap_or(running),
        };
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
        // PowerShell takes typographic quotes for plain ones.
        let doubled = |c: char| {
            std::iter::repeat_n(
                c,
                if matches!(c, '\'' | '\u{2018}'..='\u{201b}') {
                    2
                } else {
                    1
                },
            )
        };
        format!(
            "& '{}' hook {agent}",
            self.0.chars().flat_map(doubled).collect::<String>()
        )
    }

    fn call(&self, agent: &str) -> String {
        format!(
            "{} hook {agent}",
            shlex::try_quote(&self.0).unwrap_or_default()
        )
    }

    /// The program of a command line that calls our hook and does nothing else, but redirect or ignore a failure.
    pub fn of_hook(line: &str) -> Option<Self> {
        let pipelines = shell::pipelines(line);
        let mut commands = pipelines
            .iter()
            .map(|stages| (stages.len() == 1).then(|| stages[0].words.as_slice()));
        let mut words = commands
            .next()??
            .iter()
            .skip_while(|word| *word == "env" || is_assignment(word));
        let (program, hook) = (words.next()?, words.next()?);
        let is_ours = Path::new(program).file_name()?.to_str()?.starts_with(NAME) && hook == "hook";
        let is_idle = |words: &[String]| matches!(words[0].as_str(), "true" | ":" | "exit");
        (is_ours && commands.all(|words| words.is_some_and(is_idle))).then(|| Self(program.clone()))
    }
}

/// The hook's command line `line` with the program of `wanted`, and all else as the user wrote it.
pub fn repoint(line: &str, wanted: &str) -> Option<String> {
    Program::of_hook(line)?;
    let (old, new) = (program_span(line)?, program_span(wanted)?);
    Some([&line[..old.start], &wanted[new], &line[old.end..]].concat())
}

/// Where the word before `hook` is written, quotes included.
fn program_span(line: &str) -> Option<Range<usize>> {
    let is_unquoted = |at: &usize| shlex::split(&line[..*at]).is_some();
    let gaps = line
        .match_indices([' ', '\t'])
        .map(|(at, _)| at)
        .filter(is_unquoted);
    let end = gaps
        .clone()
        .find(|&at| line[at..].split_whitespace().next() == Some("hook"))?;
    Some(
        gaps.take_while(|&at| at < end)
            .last()
            .map_or(0, |at| at + 1)..end,
    )
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
