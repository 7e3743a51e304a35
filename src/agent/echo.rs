//! Writes a reply that repeats part of the event. A `Value` rounds long numbers, so they come from the event's bytes.

use crate::text::json::{self, Node};
use serde_json::Value;

/// The part of the event that a reply gives back with other text in it.
pub struct Echo {
    /// The keys that lead to it. A string there holds it as JSON.
    pub in_event: &'static [&'static str],
    pub in_reply: &'static [&'static str],
}

impl Echo {
    pub fn write(&self, reply: &Value, event: &str) -> Option<String> {
        let written = reply.to_string();
        if !has_float(reply) {
            return Some(written);
        }
        let (event, copy) = (json::parse(event).ok()?, json::parse(&written).ok()?);
        let original = self
            .in_event
            .iter()
            .try_fold(&event, |node, key| node.get(key))?;
        let original = original.string().unwrap_or(original.raw.into());
        let copy = self
            .in_reply
            .iter()
            .try_fold(&copy, |node, key| node.get(key))?;
        let mut edits = Vec::new();
        pair_numbers(copy, &json::parse(&original).ok()?, &mut |own, exact| {
            edits.push((own.span_in(&written), exact.into()));
        })?;
        Some(crate::document::wire::splice(&written, edits))
    }
}

fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(members) => members.values().any(has_float),
        _ => value.is_f64(),
    }
}

/// Gives each number of `copy` with its spelling in `original`, and fails if one has none.
fn pair_numbers(copy: &Node, original: &Node, found: &mut impl FnMut(&Node, &str)) -> Option<()> {
    if copy.is_number() {
        return original.is_number().then(|| found(copy, original.raw));
    }
    let items = copy
        .items()
        .iter()
        .enumerate()
        .map(|(at, item)| (item, original.items().get(at)));
    let members = copy
        .members()
        .iter()
        .map(|(key, member)| (member, original.get(key)));
    items
        .chain(members)
        .try_for_each(|(own, other)| pair_numbers(own, other.unwrap_or(&Node::NULL), found))
}
