//! Output that a tool returns inside JSON, as in `{"exit_code": 0, "output": "…"}`, at any depth.
//!
//! Each output gets an envelope whose plain form is one line with the other fields, and then the output unescaped.

use super::envelope::Envelope;
use crate::text::json::{self, Node};
use std::{borrow::Cow, ops::Range};

const OUTPUT_KEYS: [&str; 3] = ["output", "stdout", "stderr"];
const STATUS_KEYS: [&str; 6] = [
    "exit_code",
    "exitCode",
    "returncode",
    "return_code",
    "returnCode",
    "exit_status",
];
/// Codex's bookkeeping.
const IDLE_KEYS: [&str; 2] = ["chunk_id", "original_token_count"];
const TIME_KEYS: [&str; 2] = ["wall_time_seconds", "duration_seconds"];
/// A wait of this long may tell the model that something is slow.
const TELLING_SECONDS: f64 = 5.0;
/// These only say that there is something inside.
const WRAPPER_KEYS: [&str; 3] = ["value", "result", "metadata"];

pub struct Opened {
    /// In the order in which they stand.
    pub outputs: Vec<(Envelope, String)>,
    /// Every object has fields that only Codex writes.
    pub is_from_codex: bool,
}

struct Walk<'t> {
    text: &'t str,
    /// The fields that wait for the next output, as `path: value`.
    fields: Vec<String>,
    outputs: Vec<Output>,
    is_from_codex: bool,
}

struct Output {
    span: Range<usize>,
    heading: String,
    text: String,
}

/// `None` unless `text` is JSON with at least one result object, whose plain form would be unambiguous.
pub fn open(text: &str) -> Option<Opened> {
    if !text.starts_with(['{', '[']) || !OUTPUT_KEYS.iter().any(|key| text.contains(key)) {
        return None;
    }
    let root = json::parse(text).ok()?;
    if !holds_result(&root) {
        return None;
    }
    let mut walk = Walk {
        text,
        fields: Vec::new(),
        outputs: Vec::new(),
        is_from_codex: true,
    };
    walk.visit(&root, "")?;
    let last = walk.outputs.len() - 1;
    if walk.outputs[..last]
        .iter()
        .any(|output| has_heading(&output.text))
    {
        return None;
    }
    let mut outputs = Vec::new();
    let mut start = 0;
    for (at, output) in walk.outputs.into_iter().enumerate() {
        let before = &text[start..output.span.start];
        let after = if at == last {
            &text[output.span.end..]
        } else {
            ""
        };
        let heading = if at == 0 {
            output.heading
        } else {
            format!("\n{}", output.heading)
        };
        outputs.push((Envelope::in_json(before, after, heading), output.text));
        start = output.span.end;
    }
    Some(Opened {
        outputs,
        is_from_codex: walk.is_from_codex,
    })
}

fn is_result(node: &Node) -> bool {
    let has_text = |key| node.get(key).is_some_and(Node::is_string);
    let has_status = node.has_any(&STATUS_KEYS) || is_from_codex(node);
    (has_status && OUTPUT_KEYS.into_iter().any(has_text))
        || (has_text("stdout") && has_text("stderr"))
}

fn is_from_codex(node: &Node) -> bool {
    let has_own_fields = match node.get("metadata") {
        Some(metadata) => metadata.get("exit_code").is_some(),
        None => node.has_any(&TIME_KEYS),
    };
    has_own_fields && node.get("output").is_some()
}

fn holds_result(node: &Node) -> bool {
    is_result(node) || children(node).iter().any(|(_, child)| holds_result(child))
}

/// Whether a line of an output would read as the heading of the next.
fn has_heading(output: &str) -> bool {
    output
        .lines()
        .filter_map(|line| line.strip_suffix(':'))
        .any(|line| OUTPUT_KEYS.iter().any(|key| line.ends_with(key)))
}

/// The members or the items, each with its name in a path.
fn children<'n, 'a>(node: &'n Node<'a>) -> Vec<(Cow<'a, str>, &'n Node<'a>)> {
    let members = node
        .members()
        .iter()
        .map(|(key, member)| ((*key).into(), member));
    let items = node
        .items()
        .iter()
        .enumerate()
        .map(|(at, item)| (format!("[{at}]").into(), item));
    members.chain(items).collect()
}

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() || name.starts_with('[') {
        return format!("{path}{name}");
    }
    format!("{path}.{name}")
}

impl Walk<'_> {
    /// Fields go before the outputs beside them, so that nothing follows the last output.
    fn visit(&mut self, node: &Node, path: &str) -> Option<()> {
        if is_result(node) {
            return self.visit_result(node, path);
        }
        let (holders, others): (Vec<_>, Vec<_>) = children(node)
            .into_iter()
            .partition(|(_, child)| holds_result(child));
        for (name, other) in others {
            if name != "status" || other.raw != r#""fulfilled""# {
                self.add_field(path, &name, other);
            }
        }
        let is_alone = holders.len() == 1;
        for (name, holder) in holders {
            if is_alone && WRAPPER_KEYS.contains(&&*name) {
                self.visit(holder, path)?;
            } else {
                self.visit(holder, &joined(path, &name))?;
            }
        }
        Some(())
    }

    fn visit_result(&mut self, result: &Node, path: &str) -> Option<()> {
        let is_from_codex = is_from_codex(result);
        self.is_from_codex &= is_from_codex;
        let is_output = |key: &str, value: &Node| OUTPUT_KEYS.contains(&key) && value.is_string();
        for (key, value) in result.members() {
            if is_from_codex && *key == "metadata" {
                for (key, value) in value
                    .members()
                    .iter()
                    .filter(|(key, value)| !is_idle(key, value))
                {
                    self.add_field(path, key, value);
                }
            } else if !(is_output(key, value) || (is_from_codex && is_idle(key, value))) {
                self.add_field(path, key, value);
            }
        }
        let mut streams: Vec<_> = result
            .members()
            .iter()
            .filter(|(key, value)| is_output(key, value))
            .collect();
        if streams.iter().any(|(_, value)| value.raw != r#""""#) {
            streams.retain(|(_, value)| value.raw != r#""""#);
        }
        for (key, value) in streams {
            self.fields.push(format!("{}:\n", joined(path, key)));
            self.outputs.push(Output {
                span: value.span_in(self.text),
                heading: std::mem::take(&mut self.fields).join(", "),
                text: value.string()?.into_owned(),
            });
        }
        Some(())
    }

    fn add_field(&mut self, path: &str, name: &str, value: &Node) {
        self.fields
            .push(format!("{}: {}", joined(path, name), value.compact()));
    }
}

fn is_idle(key: &str, value: &Node) -> bool {
    let is_short = || {
        value
            .raw
            .parse()
            .is_ok_and(|seconds: f64| seconds < TELLING_SECONDS)
    };
    IDLE_KEYS.contains(&key) || (TIME_KEYS.contains(&key) && is_short())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The plain form. The pieces must also give the text back.
    fn plain(text: &str) -> Option<String> {
        let outputs = open(text)?.outputs;
        let as_given: String = outputs
            .iter()
            .map(|(envelope, output)| envelope.wrap(output))
            .collect();
        assert_eq!(as_given, text);
        Some(
            outputs
                .iter()
                .map(|(envelope, output)| envelope.wrap_plainly(output))
                .collect(),
        )
    }

    #[test]
    fn an_object_keeps_the_fields_that_the_model_needs() {
        let codex = r#"{"chunk_id":"c1","wall_time_seconds":4.9,"exit_code":1,"original_token_count":2,"output":"a \"b\"\n"}"#;
        for (text, expected) in [
            (codex.into(), "exit_code: 1, output:\na \"b\"\n"),
            (
                format!(r#"{{"status":"fulfilled","value":{codex}}}"#),
                "exit_code: 1, output:\na \"b\"\n",
            ),
            (
                format!(r#"{{"i":0,"result":{codex}}}"#),
                "i: 0, exit_code: 1, output:\na \"b\"\n",
            ),
            (
                r#"{"wall_time_seconds":5,"session_id":7,"output":""}"#.into(),
                "wall_time_seconds: 5, session_id: 7, output:\n",
            ),
            (
                r#"{"output":"ok","metadata":{"exit_code":0,"duration_seconds":0.1}}"#.into(),
                "exit_code: 0, output:\nok",
            ),
            (
                r#"{"stdout":"a\n","stderr":"","returncode":0,"chunk_id":3}"#.into(),
                "returncode: 0, chunk_id: 3, stdout:\na\n",
            ),
            (
                r#"{"stdout":"a","stderr":"b"}"#.into(),
                "stdout:\na\nstderr:\nb",
            ),
        ] {
            assert_eq!(plain(&text).unwrap(), expected);
        }
    }

    #[test]
    fn several_objects_keep_their_places_and_what_stands_beside_them() {
        let text = r#"[{"exit_code":0,"output":"a\n"},{"status":"rejected"},{"diff":{"exit_code":1,"output":"b"}}]"#;
        let expected = "[1]: {\"status\":\"rejected\"}, [0].exit_code: 0, [0].output:\na\n\n[2].diff.exit_code: 1, [2].diff.output:\nb";
        assert_eq!(plain(text).unwrap(), expected);
    }

    #[test]
    fn other_json_stays_closed_and_so_does_what_would_be_ambiguous() {
        for text in [
            r#"{"input":"src","output":"dist"}"#,
            r#"{"exit_code":0,"output":["a"]}"#,
            r#"{"exit_code":0,"output":"a""#,
            r#"{"stdout":"a\nstderr:\nb","stderr":"c"}"#,
        ] {
            assert_eq!(plain(text), None, "{text}");
        }
    }
}
