//! The `session-dedup` engine: lines that the payload already holds become a reference to them.
//!
//! A reference points backwards, to text that is in the output, so it depends on nothing that follows.

use super::{Context, Engine, Kind, Order, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment},
    history::{
        index::{self, Index, Row},
        reference,
    },
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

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
        let (mut index, mut epoch, mut rewrites) = (Index::default(), 0, Vec::new());
        for (position, segment) in document.segments.iter().enumerate() {
            if std::mem::replace(&mut epoch, segment.place.epoch) != segment.place.epoch {
                index = Index::default();
            }
            if !matches!(segment.role, Role::Tool | Role::Call)
                || segment.text().len() < least
                || segment.source.number == 0
                || segment.work.is_digest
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
    (is_surely_smaller || segment.tokens_with(&text) < segment.work.tokens).then_some((text, shown))
}
