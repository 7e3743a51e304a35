//! The `session-dedup` engine: lines that the payload already holds become a reference to them.
//!
//! A reference points backwards, to text that is in the output, so it depends on nothing that follows.

mod index;
mod reference;
#[cfg(test)]
mod tests;

use super::{Engine, Environment, Rewrite};
use crate::document::{Document, Role, Segment};
use index::{Index, Row};
use serde::{Deserialize, Serialize};

const LONG_RUN: usize = 24;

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

pub struct SessionDedup;

impl Engine for SessionDedup {
    fn id(&self) -> &'static str {
        "session-dedup"
    }

    fn summary(&self) -> &'static str {
        "Replaces lines that an earlier result or write holds with a reference to them"
    }

    fn section(&self) -> &'static str {
        "sessionDedup"
    }

    fn touches_files(&self) -> bool {
        true
    }

    fn finishing_order(&self) -> u8 {
        1
    }

    fn skip_reason(&self, document: &Document, _: &Environment) -> Option<String> {
        match &document.request {
            None => Some("the input is not a conversation".into()),
            Some(request) => request
                .may_lose_history
                .then(|| "the provider may clear old tool results".into()),
        }
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let least = environment.settings.session_dedup.min_block_chars;
        let (mut index, mut epoch, mut rewrites) = (Index::default(), 0, Vec::new());
        for (position, segment) in document.segments.iter().enumerate() {
            if std::mem::replace(&mut epoch, segment.epoch) != segment.epoch {
                index = Index::default();
            }
            if !matches!(segment.role, Role::Tool | Role::Call)
                || segment.text().len() < least
                || segment.source.number == 0
                || segment.is_digest
            {
                continue;
            }
            let mut rows = index::rows(segment);
            if let Some((text, shown)) = refer(segment, &rows, &index, least) {
                rewrites.push(Rewrite::new(position, text, "back-reference"));
                rows = shown;
            }
            index.add(segment, rows);
        }
        rewrites
    }
}

/// The text with its references, and its rows as they then stand.
fn refer<'t>(
    segment: &Segment,
    rows: &[Row<'t>],
    index: &Index<'t>,
    least: usize,
) -> Option<(String, Vec<Row<'t>>)> {
    // Text that has references has been here before.
    if segment.role != Role::Tool || rows.iter().any(Row::is_reference) {
        return None;
    }
    let (mut text, mut shown, mut copied, mut at) = (String::new(), Vec::new(), 0, 0);
    while at < rows.len() {
        let follows_text = at > copied;
        let worthwhile = index.longest_run(&rows[at..], segment).and_then(|run| {
            let end = at + run.length;
            // A line of context on each side shows the reader where a long run lies.
            let is_long = run.length >= LONG_RUN;
            let before = usize::from(is_long && (follows_text || !run.is_numbered()));
            let after = usize::from(
                is_long && end < rows.len() && index.longest_run(&rows[end..], segment).is_none(),
            );
            let run = run.trimmed(before, after)?;
            let hidden = &rows[at + before..end - after];
            let bytes: usize = hidden
                .iter()
                .map(|row| row.body.trim_start().len() + if row.number.is_some() { 12 } else { 4 })
                .sum();
            let marker = (bytes >= least).then(|| reference::write(hidden, &run, segment))?;
            (4 * bytes >= 7 * marker.len()).then_some((at + before..end - after, marker))
        });
        let Some((hidden, marker)) = worthwhile else {
            at += 1;
            continue;
        };
        let kept = &rows[copied..hidden.start];
        text.extend(kept.iter().map(|row| row.line).chain([&*marker]));
        shown.extend(kept.iter().copied().chain([Row::REFERENCE]));
        (copied, at) = (hidden.end, hidden.end);
    }
    if shown.is_empty() {
        return None;
    }
    text.extend(rows[copied..].iter().map(|row| row.line));
    shown.extend(&rows[copied..]);
    // Later references count this text's lines, so the guard must not find cause to undo it.
    let is_surely_smaller = text.len() * 4 < segment.text().len();
    (is_surely_smaller || segment.tokens_with(&text) < segment.tokens).then_some((text, shown))
}
