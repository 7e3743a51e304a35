//! Removes the structured copy of a tool's result, for clients that would read it in place of the text.

use crate::document::{json::Node, wire};
use serde_json::Value;
use std::ops::Range;

/// A `tools/list` response without output schemas, which would oblige every result to have the copy.
pub fn without_schemas(line: &str, result: &Node) -> String {
    wire::splice(line, result.list("tools").iter().filter_map(|tool| removal(line, tool, "outputSchema")).collect())
}

/// A `tools/call` response without `structuredContent`, if its text says the same.
pub fn without_copy(line: &str, result: &Node) -> Option<String> {
    let structured = result.get("structuredContent")?;
    let texts: Vec<_> = result.list("content").iter().filter_map(|block| block.string_at("text")).collect();
    let is_text = |node: &Node| {
        texts.iter().any(|text| node.string().is_some_and(|own| own == *text) || is_same_json(node.raw, text))
    };
    // Servers put a value that is no object under a single key.
    let is_copy = is_text(structured) || matches!(structured.members(), [(_, only)] if is_text(only));
    is_copy.then(|| wire::splice(line, removal(line, result, "structuredContent").into_iter().collect()))
}

fn is_same_json(one: &str, other: &str) -> bool {
    matches!([one, other].map(serde_json::from_str::<Value>), [Ok(one), Ok(other)] if one == other)
}

/// The edit that takes a member, and one comma, out of an object that has others.
fn removal(line: &str, object: &Node, key: &str) -> Option<(Range<usize>, String)> {
    let members = object.members();
    let at = members.iter().position(|(name, _)| *name == key)?;
    let opening_quote = |name: &str| name.as_ptr().addr() - line.as_ptr().addr() - 1;
    let span = match at.checked_sub(1) {
        Some(before) => members[before].1.span_in(line).end..members[at].1.span_in(line).end,
        None => opening_quote(members[0].0)..opening_quote(members.get(1)?.0),
    };
    Some((span, String::new()))
}

#[cfg(test)]
mod tests {
    use crate::document::json;

    #[test]
    fn drops_only_what_the_text_repeats() {
        let text = r#""content":[{"type":"text","text":"{\"a\": 1}"}]"#;
        for (line, is_dropped) in [
            (format!(r#"{{{text}, "structuredContent":{{"a":1}}}}"#), true),
            (format!(r#"{{"structuredContent":{{"result":{{"a":1}}}} ,{text}}}"#), true),
            (format!(r#"{{{text},"structuredContent":{{"content":"{{\"a\": 1}}"}}}}"#), true),
            (format!(r#"{{{text},"structuredContent":{{"a":1,"b":2}}}}"#), false),
        ] {
            let stripped = super::without_copy(&line, &json::parse(&line).unwrap());
            assert_eq!(stripped, is_dropped.then(|| format!("{{{text}}}")), "{line}");
        }
    }
}
