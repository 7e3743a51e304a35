//! The `session-dedup` engine: lines that the payload already holds become a reference to them.
//!
//! A reference points backwards, to text that is in the output, so it depends on nothing that follows.

use super::{Context, Engine, Kind, Order, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment},
    history::{
        index::Index,
        lines::{self, HashedLine},
        reference,
    },
};
use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::Arc};

/// A run of this many lines leaves a line of context on each side, to show the reader where it lies.
const LONG_RUN: usize = 24;
/// What a line weighs besides its text, in bytes. Its ending, its indentation and its number take few bytes but
/// whole tokens.
const LINE_WEIGHT: usize = 4;
const NUMBERED_LINE_WEIGHT: usize = 12;
/// Hidden lines weigh at least this share of their reference, whose numbers take more tokens for their bytes.
const LEAST_WEIGHT_PERCENT: usize = 175;
/// A text that shrinks more than this many times surely has fewer tokens, which spares counting them.
const SURE_SHRINKAGE: usize = 4;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Shorter runs stay.
    pub min_block_chars: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_block_chars: 80,
        }
    }
}

pub const KIND: Kind = Kind {
    id: "session-dedup",
    summary: "Replaces lines that an earlier result or write holds with a reference to them",
    table: Some("sessionDedup"),
    traits: Traits {
        touches_files: true,
        order: Order::References,
        ..Traits::TOOL_RESULTS
    },
    build: |all| Arc::new(SessionDedup(all.session_dedup.clone())),
};

struct SessionDedup(Settings);

impl Engine for SessionDedup {
    fn skip_reason(&self, document: &Document, _: &Context) -> Option<&'static str> {
        match &document.request {
            None => Some("the input is not a conversation"),
            Some(request) if request.may_lose_history => {
                Some("the provider may clear old tool results")
            }
            Some(_) => None,
        }
    }

    fn run(&self, document: &Document, _: &Context) -> Vec<Rewrite> {
        let least = self.0.min_block_chars;
        let mut index = Index::default();
        let mut epoch = 0;
        let mut rewrites = Vec::new();
        for (position, segment) in document.segments.iter().enumerate() {
            if segment.place.epoch != epoch {
                log::debug!(
                    "session-dedup: no reference reaches above segment {position}, where history was compacted"
                );
                epoch = segment.place.epoch;
                index = Index::default();
            }
            if !matches!(segment.role, Role::Tool | Role::Call)
                || segment.text().len() < least
                || segment.source.number == 0
                || segment.work.is_digest
            {
                continue;
            }
            let mut lines = lines::of(segment);
            if let Some((text, shown)) = refer(segment, &lines, &index, least) {
                rewrites.push(Rewrite::new(position, text, "back-reference"));
                lines = shown;
            }
            index.add(segment, lines);
        }
        rewrites
    }
}

struct Reference {
    /// The lines that it stands for.
    hidden: Range<usize>,
    text: String,
}

/// The text with its references, and its lines as they then stand.
fn refer<'t>(
    segment: &Segment,
    lines: &[HashedLine<'t>],
    index: &Index<'t>,
    least: usize,
) -> Option<(String, Vec<HashedLine<'t>>)> {
    // Text that has references has been here before.
    if segment.role != Role::Tool || lines.iter().any(HashedLine::is_reference) {
        return None;
    }
    let search = Search {
        segment,
        lines,
        index,
        least,
    };
    let mut text = String::new();
    let mut shown = Vec::new();
    let mut copied = 0;
    while let Some(reference) = search.next_reference(copied) {
        let kept = &lines[copied..reference.hidden.start];
        text.extend(kept.iter().map(|line| line.text));
        text += &reference.text;
        shown.extend(kept);
        shown.push(HashedLine::REFERENCE);
        copied = reference.hidden.end;
    }
    if shown.is_empty() {
        return None;
    }
    text.extend(lines[copied..].iter().map(|line| line.text));
    shown.extend(&lines[copied..]);
    // Later references count this text's lines, so the guard must not find cause to undo it.
    let saves_tokens = is_surely_smaller(text.len(), segment.text().len())
        || segment.tokens_with(&text) < segment.work.tokens;
    saves_tokens.then_some((text, shown))
}

/// The search of one result for lines that the index holds.
struct Search<'s, 't> {
    segment: &'s Segment<'s>,
    lines: &'s [HashedLine<'t>],
    index: &'s Index<'t>,
    /// The least weight of the lines that a reference hides.
    least: usize,
}

impl Search<'_, '_> {
    fn next_reference(&self, from: usize) -> Option<Reference> {
        (from..self.lines.len()).find_map(|at| self.reference_at(at, from))
    }

    /// The reference for the run that starts at line `at`. The previous reference ends at line `from`.
    fn reference_at(&self, at: usize, from: usize) -> Option<Reference> {
        let run = self.index.longest_run(&self.lines[at..], self.segment)?;
        let end = at + run.lines.len();
        let mut hidden = at..end;
        if run.lines.len() >= LONG_RUN {
            if at > from || !run.is_numbered() {
                hidden.start += 1;
            }
            let rest = &self.lines[end..];
            if !rest.is_empty() && self.index.longest_run(rest, self.segment).is_none() {
                hidden.end -= 1;
            }
        }
        let run = run.trimmed(hidden.start - at, end - hidden.end)?;
        let lines = &self.lines[hidden.clone()];
        let weight: usize = lines.iter().map(weight).sum();
        if weight < self.least {
            return None;
        }
        let text = reference::write(lines, &run, self.segment);
        outweighs(weight, text.len()).then_some(Reference { hidden, text })
    }
}

/// A stand-in for the line's tokens, in bytes.
fn weight(line: &HashedLine) -> usize {
    let overhead = match line.number {
        Some(_) => NUMBERED_LINE_WEIGHT,
        None => LINE_WEIGHT,
    };
    line.body.trim_start().len() + overhead
}

fn outweighs(hidden_weight: usize, reference_bytes: usize) -> bool {
    hidden_weight * 100 >= reference_bytes * LEAST_WEIGHT_PERCENT
}

fn is_surely_smaller(new_bytes: usize, old_bytes: usize) -> bool {
    new_bytes * SURE_SHRINKAGE < old_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Source, wire::envelope::Envelope};

    fn result(text: &str, number: usize) -> Segment<'_> {
        let source = Source {
            number,
            ..Source::default()
        };
        Segment::new(Role::Tool, text.into(), source.into(), Envelope::default())
    }

    /// The lines of `later` that its first reference to `earlier` hides.
    fn hidden(earlier: &str, later: &str, least: usize) -> Option<Range<usize>> {
        let earlier = result(earlier, 1);
        let later = result(later, 2);
        let mut index = Index::default();
        index.add(&earlier, lines::of(&earlier));
        let search = Search {
            segment: &later,
            lines: &lines::of(&later),
            index: &index,
            least,
        };
        Some(search.next_reference(0)?.hidden)
    }

    #[test]
    fn a_long_run_leaves_a_line_of_context_on_each_side() {
        let of_run = |length| {
            let run: String = (0..length).map(|n| format!("step {n} is done\n")).collect();
            hidden(&run, &format!("top\n{run}end\n"), 0)
        };
        assert_eq!(of_run(LONG_RUN - 1), Some(1..LONG_RUN));
        assert_eq!(of_run(LONG_RUN), Some(2..LONG_RUN));
    }

    #[test]
    fn lines_weigh_their_text_and_more_with_numbers() {
        let body = "a".repeat(50);
        let plain = format!("    {body}\n").repeat(3);
        let numbered: String = (1..=3).map(|n| format!("{n}\t{body}\n")).collect();
        for (text, weight) in [(plain, 3 * 54), (numbered, 3 * 62)] {
            assert_eq!(hidden(&text, &text, weight), Some(0..3));
            assert_eq!(hidden(&text, &text, weight + 1), None);
        }
    }

    #[test]
    fn hidden_lines_outweigh_their_reference() {
        assert!(!outweighs(69, 40));
        assert!(outweighs(70, 40));
        assert_eq!(hidden("a\nb\nc\n", "a\nb\nc\n", 0), None);
    }

    #[test]
    fn tokens_are_counted_unless_less_than_a_quarter_is_left() {
        assert!(is_surely_smaller(99, 400));
        assert!(!is_surely_smaller(100, 400));
    }
}
