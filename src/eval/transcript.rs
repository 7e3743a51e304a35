//! Rebuilds request bodies from the records that Claude Code and Codex write. Unknown records are passed over.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Transcript {
    /// Conversations that a compaction ended.
    ended: Vec<Value>,
    /// The main conversation, and each subagent's.
    open: IndexMap<String, Value>,
    /// A resumed session repeats records.
    seen: FxHashSet<String>,
}

impl Transcript {
    pub fn add(&mut self, mut record: Value) {
        if let Some(id) = record["uuid"].as_str()
            && !self.seen.insert(id.into())
        {
            return;
        }
        let thread = if record["isSidechain"] == true {
            record["agentId"].to_string()
        } else {
            String::new()
        };
        let body = self.open.entry(thread).or_insert(json!({}));
        let payload = record["payload"].take();
        match record["type"].as_str().unwrap_or_default() {
            role @ ("user" | "assistant") => add_claude_message(body, role, &record["message"]),
            "attachment" => {
                let role = record["renderedRole"].as_str().unwrap_or("user");
                for message in record["rendered"].as_array().into_iter().flatten() {
                    add_claude_message(body, role, message);
                }
            }
            // Later shapes may be those of side requests, such as for a title.
            "api-request-shape" if body["tools"][0].is_null() => {
                for key in ["system", "tools"] {
                    if record["shape"][key].is_array() {
                        body[key] = record["shape"][key].clone();
                    }
                }
            }
            "system" if record["subtype"] == "compact_boundary" => {
                self.ended.push(body.clone());
                list(body, "messages").clear();
            }
            "session_meta" => {
                set_text(body, "instructions", &payload["instructions"]);
                set_text(body, "instructions", &payload["base_instructions"]["text"]);
            }
            "turn_context" => set_text(body, "model", &payload["model"]),
            "response_item" if payload.is_object() => list(body, "input").push(payload),
            "compacted" => {
                self.ended.push(body.clone());
                let summary =
                    json!({ "type": "message", "role": "user", "content": payload["message"] });
                *list(body, "input") = payload["replacement_history"]
                    .as_array()
                    .cloned()
                    .unwrap_or(vec![summary]);
            }
            _ => {}
        }
    }

    pub fn bodies(self) -> impl Iterator<Item = String> {
        let has_turns =
            |body: &Value| !body["messages"][0].is_null() || !body["input"][0].is_null();
        self.ended
            .into_iter()
            .chain(self.open.into_values())
            .filter(has_turns)
            .map(|mut body| {
                body["model"] = body["model"].as_str().unwrap_or("unknown").into();
                body.to_string()
            })
    }
}

/// Claude Code writes each block as a record of its own, and sends neighbours of one role as one message.
fn add_claude_message(body: &mut Value, role: &str, message: &Value) {
    // The client's own notices never reach the model.
    if message["model"] == "<synthetic>" {
        return;
    }
    let blocks = match &message["content"] {
        Value::String(text) => vec![json!({ "type": "text", "text": text })],
        Value::Array(blocks) => blocks.clone(),
        _ => return,
    };
    set_text(body, "model", &message["model"]);
    let messages = list(body, "messages");
    match messages.last_mut() {
        Some(last) if last["role"] == role => list(last, "content").extend(blocks),
        _ => messages.push(json!({ "role": role, "content": blocks })),
    }
}

fn set_text(body: &mut Value, key: &str, text: &Value) {
    if text.is_string() {
        body[key] = text.clone();
    }
}

fn list<'v>(object: &'v mut Value, key: &str) -> &'v mut Vec<Value> {
    if !object[key].is_array() {
        object[key] = json!([]);
    }
    object[key].as_array_mut().expect("it was just made a list")
}
