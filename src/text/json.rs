//! JSON as a tree of slices of its own text, so that numbers, escapes and key order keep their spelling.

use serde::de::IgnoredAny;
use std::{borrow::Cow, ops::Range};

/// Whatever walks a tree recurses, so this bounds the stack.
pub const DEEPEST_NESTING: usize = 256;

pub struct Node<'a> {
    /// The value exactly as it is written.
    pub raw: &'a str,
    pub children: Children<'a>,
}

pub enum Children<'a> {
    None,
    Array(Vec<Node<'a>>),
    /// Keys are written as in the text, less their quotes.
    Object(Vec<(&'a str, Node<'a>)>),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("invalid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error("JSON is nested more than {DEEPEST_NESTING} levels deep")]
    TooDeep,
}

pub fn parse(text: &str) -> Result<Node<'_>, Error> {
    serde_json::from_str::<IgnoredAny>(text).map_err(Error::Syntax)?;
    Scanner { text, at: 0 }.node(0)
}

/// The values of a sequence such as NDJSON, up to the first thing that is not JSON, and the text from there on.
pub fn parse_sequence(text: &str) -> (Vec<Node<'_>>, &str) {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut scanner = Scanner { text, at: 0 };
    let mut nodes = Vec::new();
    let mut end = 0;
    while text[end..].trim_start().starts_with(['{', '['])
        && let Some(Ok(_)) = values.next()
        && let Ok(node) = scanner.node(0)
    {
        nodes.push(node);
        end = scanner.at;
    }
    (nodes, &text[end..])
}

impl<'a> Node<'a> {
    pub const NULL: Self = Self {
        raw: "null",
        children: Children::None,
    };

    /// Where the value lies in the text that it was parsed from.
    pub fn span_in(&self, text: &str) -> Range<usize> {
        let start = self.raw.as_ptr().addr() - text.as_ptr().addr();
        start..start + self.raw.len()
    }

    /// The `type` of a block; empty if it has none.
    pub fn kind(&self) -> &'a str {
        self.get("type")
            .map_or("", |kind| kind.raw.trim_matches('"'))
    }

    /// The items of a member; none if it is absent or no array.
    pub fn list(&self, key: &str) -> &[Node<'a>] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The items of a member, or the value's own if it has no such member.
    pub fn list_or_self(&self, key: &str) -> &[Node<'a>] {
        self.get(key).unwrap_or(self).items()
    }

    /// A member's value. Of repeated keys the last counts, as in most parsers.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.members()
            .iter()
            .rfind(|(name, _)| *name == key)
            .map(|(_, value)| value)
    }

    pub fn members(&self) -> &[(&'a str, Node<'a>)] {
        if let Children::Object(members) = &self.children {
            members
        } else {
            &[]
        }
    }

    pub fn items(&self) -> &[Node<'a>] {
        if let Children::Array(items) = &self.children {
            items
        } else {
            &[]
        }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.children, Children::Object(_))
    }

    /// Whether the member is the literal `true`.
    pub fn is_true_at(&self, key: &str) -> bool {
        self.get(key).is_some_and(|flag| flag.raw == "true")
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// Whether it is an array that is not empty and holds only such items.
    pub fn is_list_of(&self, is_item: impl Fn(&Node) -> bool) -> bool {
        !self.items().is_empty() && self.items().iter().all(is_item)
    }

    pub fn has_list_of(&self, key: &str, is_item: impl Fn(&Node) -> bool) -> bool {
        self.get(key).is_some_and(|list| list.is_list_of(is_item))
    }

    pub fn is_string(&self) -> bool {
        self.raw.starts_with('"')
    }

    pub fn is_array(&self) -> bool {
        matches!(self.children, Children::Array(_))
    }

    /// A string's value; `None` for other values and for a string with half a surrogate pair.
    pub fn string(&self) -> Option<Cow<'a, str>> {
        let inner = self.raw.strip_prefix('"')?.strip_suffix('"')?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        serde_json::from_str(self.raw).ok().map(Cow::Owned)
    }

    pub fn string_at(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.string()
    }

    /// Writes the value without white space, letting `replace` write any part of it instead.
    pub fn write_compact(
        &self,
        out: &mut String,
        replace: &mut impl FnMut(&Node, &mut String) -> bool,
    ) {
        if replace(self, out) {
            return;
        }
        match &self.children {
            Children::None => out.push_str(self.raw),
            Children::Array(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        out.push(',');
                    }
                    item.write_compact(out, replace);
                }
                out.push(']');
            }
            Children::Object(members) => {
                out.push('{');
                for (position, (key, value)) in members.iter().enumerate() {
                    if position > 0 {
                        out.push(',');
                    }
                    out.extend(["\"", key, "\":"]);
                    value.write_compact(out, replace);
                }
                out.push('}');
            }
        }
    }

    pub fn compact(&self) -> String {
        let mut out = String::new();
        self.write_compact(&mut out, &mut |_, _| false);
        out
    }
}

/// Finds the extent of each value in text that is known to be valid.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn node(&mut self, depth: usize) -> Result<Node<'a>, Error> {
        let first = self.next_token();
        let start = self.at;
        self.at += 1;
        let children = match first {
            b'[' | b'{' if depth >= DEEPEST_NESTING => return Err(Error::TooDeep),
            b'[' => {
                let mut items = Vec::new();
                while self.next_token() != b']' {
                    items.push(self.node(depth + 1)?);
                }
                self.at += 1;
                Children::Array(items)
            }
            b'{' => {
                let mut members = Vec::new();
                while self.next_token() != b'}' {
                    let key = self.node(depth + 1)?.raw;
                    members.push((&key[1..key.len() - 1], self.node(depth + 1)?));
                }
                self.at += 1;
                Children::Object(members)
            }
            b'"' => {
                self.skip_string();
                Children::None
            }
            _ => {
                self.skip_while(|byte| {
                    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-')
                });
                Children::None
            }
        };
        Ok(Node {
            raw: &self.text[start..self.at],
            children,
        })
    }

    /// Skips separators, and gives the byte after them without taking it.
    fn next_token(&mut self) -> u8 {
        self.skip_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':'));
        self.text.as_bytes()[self.at]
    }

    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..]
            .iter()
            .take_while(|&&byte| skipped(byte))
            .count();
    }

    fn skip_string(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        let is_escaped = |quote: usize| {
            let backslashes = rest[..quote]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b'\\');
            backslashes.count() % 2 == 1
        };
        self.at += memchr::memchr_iter(b'"', rest)
            .find(|&quote| !is_escaped(quote))
            .map_or(rest.len(), |quote| quote + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_has_a_limit() {
        let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
        assert!(parse(&nested(DEEPEST_NESTING)).is_ok());
        assert!(matches!(
            parse(&nested(DEEPEST_NESTING + 1)),
            Err(Error::TooDeep)
        ));
    }
}
