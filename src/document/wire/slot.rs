//! Where an added instruction goes.

use crate::text::json::Node;
use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Slot {
    /// At the end of the text with this span, which is empty for raw text.
    Segment(Range<usize>),
    /// As a JSON string between `before` and `after`, inserted at this offset.
    Insert {
        at: usize,
        before: String,
        after: &'static str,
    },
}

/// In each of these, `text` is the payload that holds the node, and a node of another type gives `None`.
impl Slot {
    pub(super) fn end_of_string(text: &str, string: Option<&Node>) -> Option<Self> {
        let string = string.filter(|node| node.string().is_some())?;
        Some(Self::Segment(string.span_in(text)))
    }

    pub(super) fn new_item(
        text: &str,
        array: &Node,
        before: &str,
        after: &'static str,
    ) -> Option<Self> {
        if !array.is_array() {
            return None;
        }
        Some(Self::last_in(text, array, before, after))
    }

    /// `after` ends with the comma that parts it from the item that was first.
    pub(super) fn first_item(
        text: &str,
        array: &Node,
        before: &str,
        after: &'static str,
    ) -> Option<Self> {
        if array.items().is_empty() {
            return Self::new_item(text, array, before, after.trim_end_matches(','));
        }
        Some(Self::Insert {
            at: array.span_in(text).start + 1,
            before: before.into(),
            after,
        })
    }

    /// Of repeated keys the last counts, so a new member overrides a null.
    pub(super) fn new_member(
        text: &str,
        object: &Node,
        before: &str,
        after: &'static str,
    ) -> Option<Self> {
        if !object.is_object() {
            return None;
        }
        Some(Self::last_in(text, object, before, after))
    }

    fn last_in(text: &str, holder: &Node, before: &str, after: &'static str) -> Self {
        let is_empty = holder.items().is_empty() && holder.members().is_empty();
        let comma = if is_empty { "" } else { "," };
        Self::Insert {
            at: holder.span_in(text).end - 1,
            before: format!("{comma}{before}"),
            after,
        }
    }
}
