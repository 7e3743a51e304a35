//! Reads and edits the plugin that we wrote for an agent, and that its user may have edited since.

use super::Program;
use anyhow::{Context, Result};

const PROGRAM: &str = "const program = ";
/// The user's options follow the agent's name, up to the closing bracket.
const ARGUMENTS: &str = "[\"hook\", ";

pub fn program(text: &str) -> Option<Result<Program>> {
    let name = program_line(text)?[PROGRAM.len()..].trim_end_matches(';');
    Some(serde_json::from_str(name).map(Program).map_err(Into::into))
}

/// `text` with the program of `wanted`, and all else as it is.
pub fn repoint(text: &str, wanted: &str) -> Result<String> {
    let lines = program_line(text).zip(program_line(wanted));
    let (old, new) =
        lines.context("its line `const program = …` is gone; restore that, or delete the file")?;
    Ok(text.replacen(old, new, 1))
}

/// Whether `text` differs from `own` in more than the program and the hook's options.
pub fn is_edited(text: &str, own: &str) -> bool {
    fn fixed(line: &str) -> (&str, &str) {
        match line
            .split_once(ARGUMENTS)
            .and_then(|(start, rest)| Some((start, rest.split_once(']')?.1)))
        {
            _ if line.starts_with(PROGRAM) => (PROGRAM, ""),
            around => around.unwrap_or((line, "")),
        }
    }
    !text.lines().map(fixed).eq(own.lines().map(fixed))
}

fn program_line(text: &str) -> Option<&str> {
    text.lines().find(|line| line.starts_with(PROGRAM))
}
