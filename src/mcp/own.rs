//! Recognises a call of this program, as an MCP tool or as a command, so that its result is not filtered again.

use super::tools;
use crate::document::command::Command;

/// What agents put between the server's name, which the user chooses, and the tool's.
const SEPARATORS: [char; 5] = ['_', '-', '.', ':', '/'];

/// Whether an agent's name for a tool is one of ours.
pub fn is_tool(name: &str) -> bool {
    let mut after_separators = name
        .match_indices(SEPARATORS)
        .map(|(at, _)| &name[at + 1..]);
    tools::find(name).is_some() || after_separators.any(|ending| tools::find(ending).is_some())
}

pub fn is_run_by(command: &Command) -> bool {
    arguments_in(command).next().is_some()
}

/// Whether the command shows a saved original, or runs a program with the filter off.
pub fn asks_for_original(command: &Command) -> bool {
    command.is_bypassed || arguments_in(command).any(|arguments| arguments.starts_with(" show"))
}

/// The arguments of each call of this program.
fn arguments_in(command: &Command) -> impl Iterator<Item = &str> {
    command
        .spellings
        .iter()
        .filter_map(|spelling| spelling.strip_prefix("omnicompress"))
        .filter(|rest| rest.is_empty() || rest.starts_with(' '))
}
