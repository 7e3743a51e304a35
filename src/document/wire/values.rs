//! A tool's result that is any JSON value, and not only text.

use super::reader::Reader;
use crate::{
    document::{Role, Source},
    text::json::Node,
};
use std::sync::Arc;

/// The keys under which agents put text.
pub const RESULT_KEYS: [&str; 6] = ["output", "error", "result", "content", "stdout", "stderr"];

/// Only strings are rewritten, so the value keeps its shape.
pub fn read_result<'a>(reader: &mut Reader<'a>, source: &Arc<Source>, value: Option<&Node<'a>>) {
    let Some(value) = value else { return };
    if value.is_string() {
        reader.result(source, Some(value));
    } else if !value.is_object() {
        count(reader, Some(value));
    }
    for (key, member) in value.members() {
        if member.is_string() && RESULT_KEYS.contains(key) {
            reader.result(source, Some(member));
        } else {
            count(reader, Some(member));
        }
    }
}

/// Adds a value that the model reads and that must stay as it is.
pub fn count<'a>(reader: &mut Reader<'a>, value: Option<&Node<'a>>) {
    if let Some(value) = value {
        let text = value.string().unwrap_or_else(|| value.compact().into());
        reader.push_plain(Role::Fixed, value, text);
    }
}
