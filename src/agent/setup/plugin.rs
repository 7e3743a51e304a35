//! Reads and edits the plugin that we wrote for an agent, and that its user may have edited since.

use super::Program;
use anyhow::{Context, Result, bail};

const MANAGED: &str = "Managed by `omnicompress init`";
const PROGRAM: &str = "const program = ";
/// The user's options follow the agent's name, up to the closing bracket.
const ARGUMENTS: &str = "[\"hook\", ";

pub fn is_managed(text: &str) -> bool {
    text.contains(MANAGED)
}

pub fn is_exactly(text: &str, own: &str) -> bool {
    text.replace("\r\n", "\n") == own
}

pub fn add(text: &str, own: &str) -> Result<String> {
    if !text.is_empty() {
        bail!("it exists, and `omnicompress init` did not write it");
    }
    Ok(own.into())
}

/// Nothing is left of our plugin, and anyone else's stays as it is.
pub fn remove(text: &str, own: &str) -> Result<String> {
    if !is_managed(text) {
        return Ok(text.into());
    }
    if is_edited(text, own) {
        bail!(
            "it has been edited, or another version wrote it; save what you need of it, then delete it"
        );
    }
    Ok(String::new())
}

pub fn program(text: &str) -> Result<Option<Program>> {
    let Some(line) = program_line(text) else {
        return Ok(None);
    };
    let quoted = line[PROGRAM.len()..].trim_end_matches(';');
    Ok(Some(Program(serde_json::from_str(quoted)?)))
}

/// `text` with the program of `wanted`, and all else as it is.
pub fn repoint(text: &str, wanted: &str) -> Result<String> {
    let lines = program_line(text).zip(program_line(wanted));
    let (old, new) =
        lines.context("its line `const program = …` is gone; restore that, or delete the file")?;
    Ok(text.replacen(old, new, 1))
}

/// Whether `text` differs from `own` in more than the program and the hook's options.
fn is_edited(text: &str, own: &str) -> bool {
    !text.lines().map(fixed_ends).eq(own.lines().map(fixed_ends))
}

/// What comes before and after the part of a line that the user may change.
fn fixed_ends(line: &str) -> (&str, &str) {
    if line.starts_with(PROGRAM) {
        return (PROGRAM, "");
    }
    if let Some((before, rest)) = line.split_once(ARGUMENTS)
        && let Some((_options, after)) = rest.split_once(']')
    {
        return (before, after);
    }
    (line, "")
}

fn program_line(text: &str) -> Option<&str> {
    text.lines().find(|line| line.starts_with(PROGRAM))
}
