//! Which turns of a conversation can go and leave it valid. A turn is what the model said and all that answered it.

use crate::document::{Document, Role, wire::Message};
use std::ops::Range;

struct Turn {
    messages: Range<usize>,
    stays: bool,
    has_thinking: bool,
    has_result: bool,
    has_request: bool,
}

/// The messages of each turn that may go, in the order in which they may: oldest first, but thinking only after the
/// turns that go on from it, since providers refuse a call without the thinking that led to it.
pub fn droppable(document: &Document) -> Vec<Range<usize>> {
    let turns = of(document);
    let goes_on = |turn: &Turn, next: &Turn| {
        let is_finished = turn.has_request && !turn.has_result;
        !is_finished && !next.has_thinking
    };
    let mut order = Vec::new();
    for run in turns.chunk_by(goes_on) {
        let (first, rest) = (&run[0], &run[1..]);
        if !first.has_thinking {
            order.extend(run);
            continue;
        }
        order.extend(rest);
        if rest.iter().all(|turn| !turn.stays) {
            order.push(first);
        }
    }
    order.retain(|turn| !turn.stays);
    order.iter().map(|turn| turn.messages.clone()).collect()
}

fn of(document: &Document) -> Vec<Turn> {
    let Some(request) = &document.request else {
        return Vec::new();
    };
    let messages = &request.messages;
    let mut turns = group(messages, document.latest_request());
    for segment in &document.segments {
        let Some(message) = segment.place.message else {
            continue;
        };
        let at = position(&turns, message);
        turns[at].has_request |= segment.role == Role::User;
        turns[at].has_result |= segment.role == Role::Tool;
        let call = segment.source.number;
        if segment.role == Role::Tool && call > 0 {
            let after_call = messages.partition_point(|message| message.calls_before < call);
            let asked_at = position(&turns, after_call.saturating_sub(1));
            // A result that comes in a later turn than its call cannot go without it, nor the other way round.
            if asked_at != at {
                turns[asked_at].stays = true;
                turns[at].stays = true;
            }
        }
    }
    turns
}

fn group(messages: &[Message], latest_request: Option<usize>) -> Vec<Turn> {
    let mut turns = Vec::new();
    let mut start = 0;
    for turn in messages.chunk_by(|a, b| a.turn == b.turn) {
        let range = start..start + turn.len();
        start = range.end;
        turns.push(Turn {
            stays: turn[0].turn == 0
                || range.end == messages.len()
                || turn.iter().any(|message| message.role == Role::System)
                || latest_request.is_some_and(|latest| range.contains(&latest)),
            messages: range,
            has_thinking: turn.iter().any(|message| message.has_thinking),
            has_result: false,
            has_request: false,
        });
    }
    turns
}

/// The index of the turn that holds a message.
fn position(turns: &[Turn], message: usize) -> usize {
    turns.partition_point(|turn| turn.messages.end <= message)
}
