//! Where a tool's result came from.

use super::{command::Command, wire};
use crate::pattern::sets;

/// The call or command that produced a tool's result.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub tool: String,
    /// The call's place among the calls of the payload, from 1; 0 if the call is absent.
    pub number: usize,
    pub command: Command,
    /// The file that the call reads or edits.
    pub path: Option<String>,
    /// The result shows a file's lines, which must stay exact.
    pub shows_file: bool,
    /// Numbers in front of those lines are the tool's and not the file's.
    pub numbers_lines: bool,
    /// A program will parse the result, and a model may never see it.
    pub is_for_program: bool,
}

impl Source {
    /// The one file that the call reads or edits.
    pub fn only_file(&self) -> Option<&str> {
        if let Some(path) = &self.path {
            return Some(path);
        }
        let mut files = self.command.files();
        let first = files.next()?;
        if !self.command.programs.is_empty() || files.any(|other| other != first) {
            return None;
        }
        Some(first)
    }

    /// Whether the result may be a program's report. An agent's other tools return pages, messages and data.
    pub fn runs_programs(&self) -> bool {
        self.tool.is_empty()
            || !self.command.spellings.is_empty()
            || sets::RUNNING_TOOL.is_match(&self.tool)
    }

    /// Whether the call fetches a saved original.
    pub fn is_retrieval(&self) -> bool {
        let is_show = |spelling: &String| spelling.starts_with("omnicompress show");
        wire::tools::retrieves(&self.tool) || self.command.spellings.iter().any(is_show)
    }

    /// Whether the call asks for a file or a saved original, which a model may copy edits from.
    pub fn must_stay_exact(&self) -> bool {
        self.shows_file || !self.command.reads.is_empty() || self.is_retrieval()
    }

    /// Whether not one byte of the result may change, in any mode.
    pub fn is_untouchable(&self) -> bool {
        self.is_for_program || self.command.is_bypassed
    }

    pub fn of_command(line: &str) -> Self {
        let command = Command::parse(line);
        let numbers_lines = command
            .spellings
            .iter()
            .any(|program| sets::NUMBERING_COMMAND.is_match(program));
        Self {
            command,
            numbers_lines,
            ..Self::default()
        }
    }
}
