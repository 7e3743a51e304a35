//! Tells file contents, which must stay exact, from the output of a program.

mod appearance;

pub use appearance::{looks_like_file, looks_like_log};

use super::command::Command;
use crate::pattern::sets;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// All of it is a file, or a format meant for another program.
    File,
    /// The command prints files and other things.
    Mixed,
    /// A log file, or its end. It is a file until it exceeds the budget.
    Log,
    /// Nothing in the command says that it holds a file, though its text still may.
    Output,
}

impl Content {
    pub fn of(text: &str, command: &Command) -> Self {
        let for_programs = command
            .programs
            .iter()
            .any(|program| sets::MACHINE_COMMAND.is_match(program) || is_git_alias(program));
        let first_line = text.lines().next().unwrap_or_default();
        if for_programs
            || sets::MACHINE_OUTPUT.is_match(first_line)
            || command.files().any(|file| sets::PATCH_FILE.is_match(file))
        {
            return Self::File;
        }
        if command.reads.is_empty() {
            return Self::Output;
        }
        let is_log_file = |file: &str| {
            sets::LOG_FILE.is_match(file)
                || (sets::POSSIBLE_LOG_FILE.is_match(file) && looks_like_log(text.lines()))
        };
        if !command.reads_range
            && command.files().next().is_some()
            && command.files().all(is_log_file)
        {
            return Self::Log;
        }
        // A saved report cannot be told from the report of a program beside it.
        if command.programs.is_empty()
            || command.files().any(|file| sets::REPORT_FILE.is_match(file))
        {
            return Self::File;
        }
        Self::Mixed
    }
}

/// An alias hides what it runs and with which options.
fn is_git_alias(program: &str) -> bool {
    program.starts_with("git ") && !sets::GIT_COMMAND.is_match(program)
}
