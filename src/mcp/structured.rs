//! Removes the structured copy of a tool's result, for clients that would read it in place of the text.

use crate::{
    document::wire,
    text::json::{self, Children, Node},
};
use rustc_hash::FxHashMap;
use std::ops::Range;

const COPY: &str = "structuredContent";

pub fn is_in(result: &Node) -> bool {
    result.get(COPY).is_some_and(|copy| copy.raw != "null")
}

/// A `tools/list` response without output schemas, which would oblige every result to have the copy.
pub fn without_schemas(line: &str, result: &Node) -> String {
    let tools = result.list("tools").iter();
    remove(
        line,
        tools.filter_map(|tool| member_span(line, tool, "outputSchema")),
    )
}

/// A `tools/call` response without `structuredContent`, if its text says the same.
pub fn without_copy(line: &str, result: &Node) -> Option<String> {
    let structured = result.get(COPY)?;
    let blocks = result.list("content").iter();
    let texts: Vec<_> = blocks.filter_map(|block| block.string_at("text")).collect();
    let is_repeated = |node: &Node| texts.iter().any(|text| says_the_same(text, node));
    // Servers put a value that is no object under a single key.
    let is_copy =
        is_repeated(structured) || matches!(structured.members(), [(_, only)] if is_repeated(only));
    if !is_copy {
        return None;
    }
    Some(remove(line, member_span(line, result, COPY)))
}

fn says_the_same(text: &str, node: &Node) -> bool {
    node.string().is_some_and(|own| own == text)
        || json::parse(text).is_ok_and(|said| is_same_json(node, &said))
}

/// Numbers are compared as they are written, since long ones that differ can round to the same float.
fn is_same_json(one: &Node, other: &Node) -> bool {
    match (&one.children, &other.children) {
        (Children::Array(own), Children::Array(others)) => {
            own.len() == others.len()
                && own
                    .iter()
                    .zip(others)
                    .all(|(one, other)| is_same_json(one, other))
        }
        (Children::Object(own), Children::Object(others)) => {
            let others: FxHashMap<_, _> = others.iter().map(|(key, value)| (key, value)).collect();
            own.len() == others.len()
                && own.iter().all(|(key, one)| {
                    others
                        .get(key)
                        .is_some_and(|other| is_same_json(one, other))
                })
        }
        _ => one.raw == other.raw || one.string().is_some_and(|own| Some(own) == other.string()),
    }
}

/// Where a member and one comma stand, in an object that has other members.
fn member_span(line: &str, object: &Node, key: &str) -> Option<Range<usize>> {
    let members = object.members();
    let at = members.iter().position(|(name, _)| *name == key)?;
    let (name, value) = &members[at];
    if at > 0 {
        let (_, previous) = &members[at - 1];
        return Some(previous.span_in(line).end..value.span_in(line).end);
    }
    let (next_name, _) = members.get(1)?;
    // A name is a slice of the line, less its quotes.
    let opening_quote = |name: &str| name.as_ptr().addr() - line.as_ptr().addr() - 1;
    Some(opening_quote(name)..opening_quote(next_name))
}

fn remove(line: &str, spans: impl IntoIterator<Item = Range<usize>>) -> String {
    let edits = spans.into_iter().map(|span| (span, String::new()));
    wire::splice(line, edits.collect())
}

#[cfg(test)]
mod tests {
    use crate::text::json;

    #[test]
    fn long_numbers_must_match_in_every_digit() {
        for (id, is_dropped) in [
            ("12345678901234567890123", true),
            ("12345678901234567890999", false),
        ] {
            let text = r#"{"type":"text","text":"{\"id\": 12345678901234567890123, \"a\": [\"\\u00e9\"]}"}"#;
            let line =
                format!(r#"{{"content":[{text}],"structuredContent":{{"a":["é"],"id":{id}}}}}"#);
            assert_eq!(
                super::without_copy(&line, &json::parse(&line).unwrap()).is_some(),
                is_dropped
            );
        }
    }

    #[test]
    fn drops_only_what_the_text_repeats() {
        let text = r#""content":[{"type":"text","text":"{\"a\": 1}"}]"#;
        for (line, is_dropped) in [
            (
                format!(r#"{{{text}, "structuredContent":{{"a":1}}}}"#),
                true,
            ),
            (
                format!(r#"{{"structuredContent":{{"result":{{"a":1}}}} ,{text}}}"#),
                true,
            ),
            (
                format!(r#"{{{text},"structuredContent":{{"content":"{{\"a\": 1}}"}}}}"#),
                true,
            ),
            (
                format!(r#"{{{text},"structuredContent":{{"a":1,"b":2}}}}"#),
                false,
            ),
        ] {
            let stripped = super::without_copy(&line, &json::parse(&line).unwrap());
            assert_eq!(
                stripped,
                is_dropped.then(|| format!("{{{text}}}")),
                "{line}"
            );
        }
    }
}
