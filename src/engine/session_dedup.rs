//! The `session-dedup` engine: lines that the payload already holds become a reference to them.
//!
//! A reference points backwards, to text that is in the output, so it depends on nothing that follows.

use super::{Context, Engine, Kind, Order, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, wire::tools},
    history::{
        index::{Index, Run},
        lines::HashedLine,
        names::Names,
        reference,
        seen::Seen,
    },
    text::encoding,
};
use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::Arc};

/// A run of this many lines leaves a line of context on each side, to show the reader where it lies.
const LONG_RUN: usize = 24;
/// A reference gives a range, so it hides more than one line.
const FEWEST_HIDDEN_LINES: usize = 2;
/// A result refers to itself only for this many lines, since a hole in a text that is new costs the reader more.
const FEWEST_OWN_LINES: usize = 8;
/// In tokens. Less is not worth the reader's looking back.
const LEAST_SAVING: usize = 8;
/// A text that shrinks more than this many times surely has fewer tokens, which spares counting them.
const SURE_SHRINKAGE: usize = 6;
/// The search of a result ends when the runs that it has tried are this many times as long as the result. Text that
/// repeats itself throughout has long runs at every line, and none that can be named.
const MOST_EFFORT: usize = 200;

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
        let mut history = History::default();
        let mut epoch = 0;
        let mut rewrites = Vec::new();
        for (position, segment) in document.segments.iter().enumerate() {
            // A later reference's wording might also fit this text, which cannot be searched.
            if segment.place.is_surplus {
                break;
            }
            if segment.place.epoch != epoch {
                log::debug!(
                    "session-dedup: no reference reaches above segment {position}, where history was compacted"
                );
                epoch = segment.place.epoch;
                history = History::default();
            }
            if !history.add(document, position)
                || segment.text().len() < least
                || segment.source.number == 0
                || segment.work.is_digest
            {
                continue;
            }
            if let Some(text) = history.refer(segment, least) {
                rewrites.push(Rewrite::new(position, text, "back-reference"));
            }
            history.index.add(&history.texts, history.lines().len());
        }
        rewrites
    }
}

/// What the reader has seen, up to and with the text in hand.
#[derive(Default)]
struct History<'t> {
    /// All that a reader could take for a call or a result, even if no reference may point into it.
    texts: Vec<Seen<'t>>,
    index: Index,
    names: Names<'t>,
    /// What is left for the search of the text in hand, in lines.
    effort: usize,
}

struct Replacement {
    hidden: Range<usize>,
    text: String,
}

impl<'t> History<'t> {
    /// Takes in a segment, and says whether it is now the text in hand.
    fn add(&mut self, document: &'t Document, position: usize) -> bool {
        let segment = &document.segments[position];
        let said = document.segments[..position]
            .last()
            .filter(|said| said.role == Role::Assistant);
        match (segment.role, said) {
            (Role::Call, _) => self.names.add_call(&segment.source, segment.text()),
            (Role::Tool, Some(said))
                if segment.source.tool.is_empty() && segment.source.number > 0 =>
            {
                self.names.add_call(&segment.source, said.text());
            }
            (Role::Tool, _) => {}
            // These may be results that were not read as such.
            (Role::User, Some(said)) if !tools::fenced_command(said.text()).is_empty() => {}
            (Role::Fixed, _) if is_sent_to_model(document, segment) => {}
            _ => return false,
        }
        self.names.add_paths(&segment.source);
        self.texts.push(Seen::of(segment));
        true
    }

    fn lines(&self) -> &[HashedLine<'t>] {
        self.texts.last().map_or(&[], |text| &text.lines)
    }

    fn set_hidden(&mut self, lines: Range<usize>, is_hidden: bool) {
        if let Some(text) = self.texts.last_mut() {
            for line in &mut text.lines[lines] {
                line.is_hidden = is_hidden;
            }
        }
    }

    /// The text in hand with its references.
    fn refer(&mut self, segment: &Segment, least: usize) -> Option<String> {
        // Text that has references has been here before.
        if segment.role != Role::Tool || self.lines().iter().any(HashedLine::is_reference) {
            return None;
        }
        let length = self.lines().len();
        self.effort = length * MOST_EFFORT;
        let mut text = String::new();
        let mut copied = 0;
        while let Some(found) =
            (copied..length).find_map(|at| self.replacement_at(at, copied, least))
        {
            text.extend(
                self.lines()[copied..found.hidden.start]
                    .iter()
                    .map(|line| line.text),
            );
            text += &found.text;
            copied = found.hidden.end;
            self.set_hidden(found.hidden, true);
        }
        if copied == 0 {
            return None;
        }
        text.extend(self.lines()[copied..].iter().map(|line| line.text));
        // Later references rely on what this text shows, so the guard must not find cause to undo it.
        if is_surely_smaller(text.len(), segment.text().len())
            || segment.tokens_with(&text) < segment.work.tokens
        {
            return Some(text);
        }
        self.set_hidden(0..length, false);
        None
    }

    /// The best reference for the lines from `at` on. The previous reference ends at line `from`.
    fn replacement_at(&mut self, at: usize, from: usize, least: usize) -> Option<Replacement> {
        if self.effort == 0 {
            return None;
        }
        self.index.add(&self.texts, at);
        let current = self.texts.len() - 1;
        let lines = &self.texts[current].lines;
        let bytes = |range: &Range<usize>| {
            lines[range.clone()]
                .iter()
                .map(|line| line.text.len())
                .sum::<usize>()
        };
        let mut best = None;
        let mut most_saved = 0;
        for run in self.index.runs(&self.texts, at) {
            self.effort = self.effort.saturating_sub(run.lines.len());
            let mut hidden = self.without_context(&run, at, from);
            if bytes(&hidden) < least.max(most_saved) {
                continue;
            }
            let run = Run {
                lines: &run.lines[hidden.start - at..hidden.end - at],
                ..run
            };
            let fewest = if run.text == current {
                FEWEST_OWN_LINES
            } else {
                FEWEST_HIDDEN_LINES
            };
            // Without numbers the text may be a failure's values, which stay as printed.
            let is_own_unnumbered = run.text == current && run.first_number().is_none();
            if hidden.len() < fewest || is_own_unnumbered {
                continue;
            }
            let Some(reference) =
                reference::write(&lines[hidden.clone()], &run, &self.texts, &mut self.names)
            else {
                continue;
            };
            hidden.end = hidden.start + reference.length;
            let saved = bytes(&hidden).saturating_sub(reference.text.len());
            if hidden.len() >= fewest && bytes(&hidden) >= least && saved > most_saved {
                most_saved = saved;
                best = Some(Replacement {
                    hidden,
                    text: reference.text,
                });
            }
        }
        best.filter(|best| is_worthwhile(&best.text, &lines[best.hidden.clone()]))
    }

    /// The lines to hide for a run at line `at`. A quote shows where a run starts as well as a line of context does.
    fn without_context(&self, run: &Run, at: usize, from: usize) -> Range<usize> {
        let mut hidden = at..at + run.lines.len();
        if hidden.len() < LONG_RUN {
            return hidden;
        }
        if at > from && run.first_number().is_some() {
            hidden.start += 1;
        }
        if hidden.end < self.lines().len() && !self.index.may_repeat(&self.lines()[hidden.end..]) {
            hidden.end -= 1;
        }
        hidden
    }
}

/// Whether it stands in a message that is not the model's own.
fn is_sent_to_model(document: &Document, segment: &Segment) -> bool {
    let (Some(request), Some(message)) = (&document.request, segment.place.message) else {
        return false;
    };
    matches!(request.messages[message].role, Role::Tool | Role::User)
}

fn is_worthwhile(reference: &str, hidden: &[HashedLine]) -> bool {
    let hidden: String = hidden.iter().map(|line| line.text).collect();
    is_surely_smaller(reference.len(), hidden.len())
        || encoding::count_tokens(reference) + LEAST_SAVING <= encoding::count_tokens(&hidden)
}

fn is_surely_smaller(new_bytes: usize, old_bytes: usize) -> bool {
    new_bytes * SURE_SHRINKAGE < old_bytes
}
