//! Lines whose controls are data: a part of a file, or of a value that a test compares. They are not decoded.

use super::has_controls;
use crate::{
    output::{Job, shape::diff},
    pattern::sets,
    text::line::Line,
};
use anstream::adapter::strip_str;
use rustc_hash::FxHashSet;

const ESCAPE: char = '\x1b';
/// The marks before a file's lines in diff's normal and context formats.
const DIFF_MARKS: [&str; 6] = ["< ", "> ", "! ", "+ ", "- ", "  "];

/// For each line, whether its controls are data.
pub fn lines(lines: &[Line], job: &Job) -> Vec<bool> {
    let mut literal = vec![false; lines.len()];
    mark_diffs(lines, &mut literal);
    mark_hits(lines, job, &mut literal);
    mark_values(lines, &mut literal);
    mark_twins(lines, &mut literal);
    literal
}

/// A diff that is coloured itself has coloured headers.
fn mark_diffs(lines: &[Line], literal: &mut [bool]) {
    let mut is_in_hunk = false;
    for (at, line) in lines.iter().enumerate() {
        let text = &*line.text;
        if !literal[at] && text.starts_with("@@ -") {
            literal[at..at + diff::length(&lines[at..])].fill(true);
        }
        let goes_on = text == "---"
            || text.starts_with('\\')
            || DIFF_MARKS.iter().any(|mark| text.starts_with(mark));
        is_in_hunk = (is_in_hunk && goes_on) || sets::OLDER_HUNK_HEADER.is_match(text);
        literal[at] |= is_in_hunk;
    }
}

fn mark_hits(lines: &[Line], job: &Job, literal: &mut [bool]) {
    let programs = &job.source.command.programs;
    let is_search = !programs.is_empty()
        && programs
            .iter()
            .all(|program| sets::SEARCH_COMMAND.is_match(program));
    for (line, is_literal) in lines.iter().zip(literal) {
        if has_controls(&line.text) && (is_search || sets::PLAIN_HIT.is_match(&line.text)) {
            *is_literal |= !sets::COLOURED_MATCH.is_match(&line.text);
        }
    }
}

/// A program that colours a value puts the colour outside its quotes, and begins some lines with colour too.
fn mark_values(lines: &[Line], literal: &mut [bool]) {
    let is_coloured = lines
        .iter()
        .any(|line| line.text.trim_start().starts_with(ESCAPE));
    for (line, is_literal) in lines.iter().zip(literal) {
        let Some((before, after)) = line.text.split_once([ESCAPE, '\r']) else {
            continue;
        };
        let is_redrawn = after.contains('\r');
        let is_quoted = before.ends_with(['"', '\'']);
        if !is_redrawn && (is_quoted || !is_coloured) {
            *is_literal |= sets::COMPARED_VALUE.is_match(before);
        }
    }
}

/// A line that only its colours tell from a neighbour is likely to be what a test got, beside what it wanted.
fn mark_twins(lines: &[Line], literal: &mut [bool]) {
    let has_comparison = lines
        .iter()
        .any(|line| sets::COMPARISON_HEADING.is_match(&line.text));
    if !has_comparison {
        return;
    }
    let plain: FxHashSet<&str> = lines.iter().map(|line| line.text.trim()).collect();
    for (line, is_literal) in lines.iter().zip(literal) {
        if line.text.contains(ESCAPE) {
            let stripped = strip_str(&line.text).to_string();
            *is_literal |= !stripped.trim().is_empty() && plain.contains(stripped.trim());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::shown;

    #[test]
    fn controls_in_a_compared_value_or_a_file_stay() {
        for input in [
            "Expected: \"Sum\"\nReceived: \"\x1b[31mSum\x1b[0m\"\n",
            "Error: got \x1b[1mSum\x1b[0m, want Sum\n",
            "- 50%\r  done\n+ done\n",
            "got:\n\x1b[1mSum\x1b[0m\nwant:\nSum\n",
            "2c2\n< bold=\x1b[1m\n---\n> bold=\x1b[4m\n",
            "*** 1,2 ****\n  warn=\x1b[33m\n! bold=\x1b[1m\n",
        ] {
            assert_eq!(shown(input), input);
        }
    }

    #[test]
    fn a_program_s_own_colours_around_values_go() {
        for (input, expected) in [
            (
                "\x1b[1mcart\x1b[0m\nReceived: \x1b[31m\"7\"\x1b[39m\n",
                "cart\nReceived: \"7\"\n",
            ),
            ("\x1b[36m2c2\x1b[0m\n\x1b[31m< a\x1b[0m\n", "2c2\n< a\n"),
            ("- wait\r\x1b[K\\ wait\r\x1b[Kdone\n", "done\n"),
        ] {
            assert_eq!(shown(input), expected);
        }
    }
}
