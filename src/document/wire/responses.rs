//! OpenAI Responses.

use super::{
    messages,
    reader::{Reader, role_of},
};
use crate::{document::Role, pattern::sets, text::json::Node};

pub fn is_known_item(item: &Node) -> bool {
    let kind = item.kind();
    (item.get("role").is_some() && item.get("content").is_some())
        || kind.ends_with("_call")
        || kind.ends_with("_call_output")
        || matches!(kind, "reasoning" | "compaction" | "item_reference")
}

/// A string `input` is also what embeddings, speech and moderation take, so something else must say "Responses".
pub fn is_request(body: &Node) -> bool {
    let own_keys = [
        "instructions",
        "tools",
        "previous_response_id",
        "max_output_tokens",
        "reasoning",
        "store",
        "truncation",
    ];
    let model = body.string_at("model").unwrap_or_default();
    let is_prompt = |input: &Node| {
        let is_other = sets::NOT_CHAT_MODEL.is_match(&model)
            || ["encoding_format", "dimensions", "voice"]
                .iter()
                .any(|key| body.get(key).is_some());
        input.raw.starts_with('"')
            && !model.is_empty()
            && !is_other
            && (sets::CHAT_MODEL.is_match(&model)
                || own_keys.iter().any(|key| body.get(key).is_some()))
    };
    body.get("input")
        .is_some_and(|input| input.items().iter().any(is_known_item) || is_prompt(input))
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.text(Role::System, body.get("instructions"));
    if let Some(prompt) = body.get("input").filter(|input| !input.is_array()) {
        reader.begin_message(prompt, Role::User);
        reader.text(Role::User, Some(prompt));
    }
    for item in body.list_or_self("input") {
        let role = match item.kind() {
            "" | "message" => role_of(item),
            kind if kind.ends_with("_output") || kind.ends_with("_response") => Role::Tool,
            _ => Role::Assistant,
        };
        reader.begin_message(item, role);
        let id = || item.string_at("call_id").or_else(|| item.string_at("id"));
        match item.kind() {
            "" | "message" => {
                messages::content(reader, role, None, item.get("content"), role == Role::User);
            }
            "function_call" | "custom_tool_call" => {
                reader.call(
                    id(),
                    &item.string_at("name").unwrap_or_default(),
                    item.get("arguments").or(item.get("input")),
                );
            }
            "shell_call" | "local_shell_call" => reader.call(id(), "shell", item.get("action")),
            "apply_patch_call" => reader.call(id(), "apply_patch", item.get("operation")),
            "function_call_output"
            | "custom_tool_call_output"
            | "local_shell_call_output"
            | "apply_patch_call_output" => {
                let source = reader.answer(id(), item.string_at("name"));
                messages::content(
                    reader,
                    Role::Tool,
                    Some(&source),
                    item.get("output"),
                    matches!(
                        item.kind(),
                        "function_call_output" | "custom_tool_call_output"
                    ),
                );
            }
            "shell_call_output" => {
                let source = reader.answer(id(), None);
                item.list("output")
                    .iter()
                    .flat_map(|run| [run.get("stdout"), run.get("stderr")])
                    .for_each(|text| reader.result(&source, text));
            }
            "reasoning" => reader.thinking(None),
            "compaction" => reader.compaction(),
            _ => {}
        }
    }
}
