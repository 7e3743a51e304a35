//! Reads an event and writes a reply on the event's own text. A `serde_json::Value` would round long numbers, and
//! a reply often repeats part of the event.

use crate::text::json::Node;
use indexmap::IndexMap;
use std::fmt::{self, Display};

/// Questions about an event, in which any member may be absent.
pub trait Lookup<'a> {
    /// A member, or null.
    fn at(&self, key: &str) -> &Node<'a>;
    fn is_text(&self, text: &str) -> bool;
    fn is_true(&self) -> bool;
    fn is_null(&self) -> bool;
    fn exit_code(&self) -> Option<i32>;
}

impl<'a> Lookup<'a> for Node<'a> {
    fn at(&self, key: &str) -> &Node<'a> {
        self.get(key).unwrap_or(&Node::NULL)
    }

    fn is_text(&self, text: &str) -> bool {
        self.string().is_some_and(|own| own == text)
    }

    fn is_true(&self) -> bool {
        self.raw == "true"
    }

    fn is_null(&self) -> bool {
        self.raw == "null"
    }

    fn exit_code(&self) -> Option<i32> {
        self.raw.parse().ok()
    }
}

/// An object of a reply. Each member's value is JSON text.
#[derive(Default)]
pub struct Object<'a>(IndexMap<&'a str, String>);

impl<'a> Object<'a> {
    pub fn copy_of(node: &Node<'a>) -> Self {
        let members = node.members().iter();
        Self(
            members
                .map(|(key, value)| (*key, value.compact()))
                .collect(),
        )
    }

    /// Sets a member to `json`, which must display as JSON.
    pub fn with(mut self, key: &'a str, json: impl Display) -> Self {
        self.0.insert(key, json.to_string());
        self
    }

    pub fn without_keys_starting(mut self, prefix: &str) -> Self {
        self.0.retain(|key, _| !key.starts_with(prefix));
        self
    }
}

impl Display for Object<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        out.write_str("{")?;
        for (key, json) in &self.0 {
            write!(out, "{separator}\"{key}\":{json}")?;
            separator = ",";
        }
        out.write_str("}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::json;

    #[test]
    fn a_copy_keeps_the_order_of_keys_and_the_digits_of_numbers() {
        let event = r#"{"text": "long", "id": [123456789012345678901234, 1.50], "tmpPath": "x"}"#;
        let event = json::parse(event).unwrap();
        let reply = Object::copy_of(&event)
            .with("text", serde_json::json!("short"))
            .without_keys_starting("tmp");
        assert_eq!(
            reply.to_string(),
            r#"{"text":"short","id":[123456789012345678901234,1.50]}"#
        );
    }
}
