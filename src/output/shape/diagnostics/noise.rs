//! What goes from a diagnostic: source that nothing points at, a warning's source, and notes by the hundred.

use super::finding::{Finding, Location, UnderlinedSource};
use crate::{
    output::{
        edit::{Edit, Gist},
        filter::Intensity,
        shape::{
            Found,
            excerpt::{self, Shown},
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
        Shown::PointedAt
    } else {
        Shown::Labelled
    };
    let mut shown = usual;
    let mut edits = Vec::new();
    let mut at = finding.head_length;
    let end = finding.length();
    while at < end {
        let rows = excerpt::rows(&lines[at..end]);
        if !rows.is_empty() {
            edits.append(&mut excerpt::reduce(&rows, at, Some(finding.line()), shown));
            at += rows.len();
        } else if let Some(source) = UnderlinedSource::parse(&lines[at..end]) {
            // Without a column, the underline is all that gives the place.
            if finding.has_column() && at == finding.head_length {
                if source.follows_blank {
                    edits.push(Edit::remove_line("source excerpt", Gist::Words, at));
                }
                let underline = at + source.length - 1;
                edits.push(Edit::remove_line("source excerpt", Gist::Words, underline));
            }
            at += source.length;
        } else {
            // The suggested code is all that a bare help has to say.
            shown = if sets::BARE_HELP.is_match(&lines[at].text) {
                Shown::PointedAt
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
        let Some(Location { path, rest, .. }) = Location::parse(&line.text) else {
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
        return Some(Found::nothing(at));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{numbered, shaped},
    };

    #[test]
    fn only_many_library_notes_become_a_count() {
        let after = |count| {
            let notes = numbered(
                count,
                "/usr/include/c++/ostream:#:7: note: candidate: operator<<",
            );
            let text = format!("a.cc:4:1: error: no match\n{notes}");
            shaped(Shape::Diagnostics, Expected::Alone, &text)
        };
        assert_eq!(
            after(LIBRARY_NOTES_SHOWN).matches("candidate:").count(),
            LIBRARY_NOTES_SHOWN
        );
        assert_eq!(
            after(LIBRARY_NOTES_SHOWN + 1),
            "a.cc:4:1: error: no match\n [5 notes on library candidates]\n"
        );
    }
}
