//! JSON as a tree of slices of its own text, so that numbers, escapes and key order keep their spelling.

use serde::de::IgnoredAny;
use std::{borrow::Cow, fmt};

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

#[derive(Debug)]
pub enum Error {
    Syntax(serde_json::Error),
    TooDeep,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax(error) => write!(f, "invalid JSON: {error}"),
            Self::TooDeep => write!(f, "JSON is nested more than {DEEPEST_NESTING} levels deep"),
        }
    }
}

impl std::error::Error for Error {}

pub fn parse(text: &str) -> Result<Node<'_>, Error> {
    serde_json::from_str::<IgnoredAny>(text).map_err(Error::Syntax)?;
    Index { text, at: 0 }.node(0)
}

/// The values of a sequence such as NDJSON, up to the first thing that is not JSON, and the text from there on.
pub fn parse_sequence(text: &str) -> (Vec<Node<'_>>, &str) {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut index, mut nodes, mut end) = (Index { text, at: 0 }, Vec::new(), 0);
    while text[end..].trim_start().starts_with(['{', '['])
        && let Some(Ok(_)) = values.next()
        && let Ok(node) = index.node(0)
    {
        nodes.push(node);
        end = index.at;
    }
    (nodes, &text[end..])
}

impl<'a> Node<'a> {
    pub const NULL: Self = Self {
        raw: "null",
        children: Children::None,
    };

    /// Where the value lies in the text that it was parsed from.
    pub fn span_in(&self, text: &str) -> std::ops::Range<usize> {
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

    pub fn is_number(&self) -> bool {
        self.raw
            .starts_with(|first: char| first == '-' || first.is_ascii_digit())
    }

    pub fn is_array(&self) -> bool {
        matches!(self.children, Children::Array(_))
    }

    /// A string's value; `None` for other values and for a string with half a surrogate pair.
    pub fn string(&self) -> Option<Cow<'a, str>> {
        let inner = self.raw.strip_prefix('"')?.strip_suffix('"')?;
        match inner.contains('\\') {
            true => serde_json::from_str(self.raw).ok().map(Cow::Owned),
            false => Some(inner.into()),
        }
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
                    out.push_str(if position > 0 { "," } else { "" });
                    item.write_compact(out, replace);
                }
                out.push(']');
            }
            Children::Object(members) => {
                out.push('{');
                for (position, (key, value)) in members.iter().enumerate() {
                    out.extend([if position > 0 { ",\"" } else { "\"" }, key, "\":"]);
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
struct Index<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Index<'a> {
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
        let escaped = |quote: usize| {
            rest[..quote]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b'\\')
                .count()
                % 2
                == 1
        };
        self.at += memchr::memchr_iter(b'"', rest)
            .find(|&quote| !escaped(quote))
            .map_or(rest.len(), |quote| quote + 1);
    }
}
