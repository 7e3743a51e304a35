//! What goes from a diagnostic: source that nothing points at, a warning's source, and notes by the hundred.

use super::finding::{Finding, location, underlined_source};
use crate::{
    output::{
        edit::{Edit, Gist},
        filter::Intensity,
        shape::{
            Found,
            excerpt::{self, Source},
        },
    },
    pattern::sets,
    text::line::{Line, Rank, counted},
};

/// This few notes about a library are likely to name the very overload that was meant.
const LIBRARY_NOTES_SHOWN: usize = 4;

pub fn excerpts<'a>(lines: &[Line<'a>], intensity: Intensity) -> Option<Found<'a>> {
    let finding = Finding::parse(lines)?;
    let is_shown = intensity == Intensity::Minimal || finding.rank() == Rank::Failure;
    let usual = if is_shown {
        Source::PointedAt
    } else {
        Source::Labelled
    };
    let mut source = usual;
    let mut edits = Vec::new();
    let mut at = finding.head_length;
    let end = finding.length();
    while at < end {
        let rows = excerpt::rows(&lines[at..end]);
        if !rows.is_empty() {
            edits.append(&mut excerpt::reduce(&rows, at, finding.line(), source));
            at += rows.len();
        } else if let Some(length) = underlined_source(&lines[at..end]) {
            // Without a column, the underline is all that gives the place.
            if finding.position.contains(':') && at == finding.head_length {
                if length > 2 {
                    edits.push(Edit::noise(
                        "source excerpt",
                        Gist::Words,
                        at..at + 1,
                        Vec::new(),
                    ));
                }
                let underline = at + length - 1;
                edits.push(Edit::noise(
                    "source excerpt",
                    Gist::Words,
                    underline..underline + 1,
                    Vec::new(),
                ));
            }
            at += length;
        } else {
            // The suggested code is all that a bare help has to say.
            source = if sets::BARE_HELP.is_match(&lines[at].text) {
                Source::PointedAt
            } else {
                usual
            };
            at += 1;
        }
    }
    Some(Found { length: end, edits })
}

/// A C++ compiler's notes on the overloads that it tried inside libraries become a count.
pub fn library_notes<'a>(lines: &[Line<'a>]) -> Option<Found<'a>> {
    let mut notes = 0;
    let mut length = 0;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if sets::INCLUDE_CHAIN.is_match(&line.text) {
            at += 1;
            continue;
        }
        let Some((path, _, rest)) = location(&line.text) else {
            break;
        };
        let message = rest.strip_prefix(": ").unwrap_or_default();
        // The reason why a candidate does not fit is indented, and may point into the project.
        let is_reason = notes > 0 && message.starts_with("note:  ");
        let is_candidate = sets::LIBRARY.is_match(path) && sets::ROUTINE_NOTE.is_match(message);
        if !is_reason && !is_candidate {
            break;
        }
        notes += 1;
        at += 1 + excerpt::rows(&lines[at + 1..]).len();
        length = at;
    }
    if notes <= LIBRARY_NOTES_SHOWN {
        return (at > 0).then(|| Found::nothing(at));
    }
    let count = lines[0].with(format!(
        " [{}]",
        counted(notes, "notes on library candidates")
    ));
    Some(Found {
        length,
        edits: vec![Edit::noise(
            "library notes",
            Gist::Trouble,
            0..length,
            vec![count],
        )],
    })
}
