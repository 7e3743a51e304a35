//! Tells file contents, which must stay exact, from the output of a program.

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

/// Whether most entries begin with a time or a level. Dated rows are data unless some have a level or the like.
pub fn looks_like_log<'t>(lines: impl Iterator<Item = &'t str>) -> bool {
    let (mut stamped, mut logged, mut unindented) = (0, 0, 0);
    for line in lines
        .take(400)
        .filter(|line| !line.is_empty() && !line.starts_with([' ', '\t']))
        .take(60)
    {
        stamped += usize::from(sets::LOG_HEADER.is_match(line));
        logged += usize::from(sets::LOG_SIGN.is_match(line.get(..120).unwrap_or(line)));
        unindented += 1;
    }
    stamped >= 3 && stamped * 2 > unindented && logged * 3 > stamped
}

/// Whether the lines read as source, settings, a document or delimited data.
pub fn looks_like_file<'t>(lines: impl ExactSizeIterator<Item = &'t str>) -> bool {
    const SAMPLE: usize = 48;
    // An odd stride does not fall into step with alternating lines.
    let stride = (lines.len() / SAMPLE) | 1;
    let sample: Vec<&str> = lines
        .step_by(stride)
        .filter(|line| !line.trim_start().is_empty())
        .collect();
    if sample.len() < 4 || looks_like_log(sample.iter().copied()) {
        return false;
    }
    let start = |line: &'t str| line.get(..line.len().min(400)).unwrap_or_default();
    let source = sample
        .iter()
        .filter(|line| !sets::GUTTER.is_match(line) && sets::SOURCE.is_match(start(line)))
        .count();
    let is_delimited = |delimiter: u8| {
        let fields = |line: &str| memchr::memchr_iter(delimiter, line.as_bytes()).count();
        let expected = fields(sample[0]);
        // One comma may be punctuation, and one tab a size before a path.
        let is_pair =
            delimiter == b',' && expected == 1 && sample.len() >= 20 && !sample[0].contains(", ");
        (expected >= 2 || is_pair)
            && sample
                .iter()
                .filter(|line| fields(line) == expected)
                .count()
                * 10
                >= sample.len() * 9
    };
    source * 10 >= sample.len() * 3
        || (!sample[0].starts_with('{') && [b',', b';', b'\t'].into_iter().any(is_delimited))
}
