//! OpenAI Responses.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            Slot,
            blocks::{self, Images},
            reader::{Reader, is_program, role_of},
        },
    },
    pattern::sets,
    text::json::Node,
};
use serde_json::{Value, json};

pub const SPEC: Spec = Spec {
    detect,
    read,
    instruction_slot,
    text_part,
    image_part: Some(image_part),
    provider: Some("openai"),
    is_cached_by_default: false,
};

const OWN_KEYS: [&str; 7] = [
    "instructions",
    "tools",
    "previous_response_id",
    "max_output_tokens",
    "reasoning",
    "store",
    "truncation",
];
/// Those of embeddings and speech.
const FOREIGN_KEYS: [&str; 3] = ["encoding_format", "dimensions", "voice"];

fn detect(body: &Node) -> bool {
    if body.is_list_of(is_known_item) {
        return true;
    }
    let Some(input) = body.get("input") else {
        return false;
    };
    input.items().iter().any(is_known_item) || (input.is_string() && takes_prompt(body))
}

fn is_known_item(item: &Node) -> bool {
    let kind = item.kind();
    (item.get("role").is_some() && item.get("content").is_some())
        || kind.ends_with("_call")
        || kind.ends_with("_call_output")
        || matches!(kind, "reasoning" | "compaction" | "item_reference")
}

/// A string `input` is also what embeddings, speech and moderation take, so something else must say "Responses".
fn takes_prompt(body: &Node) -> bool {
    let model = body.string_at("model").unwrap_or_default();
    if model.is_empty() || sets::NOT_CHAT_MODEL.is_match(&model) || body.has_any(&FOREIGN_KEYS) {
        return false;
    }
    sets::CHAT_MODEL.is_match(&model) || body.has_any(&OWN_KEYS)
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.tools(body.list("tools"));
    reader.text(Role::System, body.get("instructions"));
    if let Some(prompt) = body.get("input")
        && !prompt.is_array()
    {
        reader.begin_message(prompt, Role::User);
        reader.text(Role::User, Some(prompt));
    }
    for item in body.list_or_self("input") {
        read_item(reader, item);
    }
}

fn read_item<'a>(reader: &mut Reader<'a>, item: &Node<'a>) {
    let kind = item.kind();
    let role = match kind {
        "" | "message" => role_of(item),
        // Like an instruction, they must never be dropped.
        "additional_tools" => Role::System,
        _ if kind.ends_with("_output") || kind.ends_with("_response") => Role::Tool,
        _ => Role::Assistant,
    };
    reader.begin_message(item, role);
    let id = || item.string_at("call_id").or_else(|| item.string_at("id"));
    // Here a result needs no ID, and its call may be in an earlier request.
    let answered_id = || id().or(Some("".into()));
    match kind {
        "" | "message" => blocks::read_message(reader, role, item.get("content")),
        "additional_tools" | "tool_search_output" => reader.tools(item.list("tools")),
        // Its call may be in an earlier request.
        _ if role == Role::Tool && is_program(item.get("caller")) => reader.fixed(item),
        "function_call" | "custom_tool_call" => {
            let name = item.string_at("name").unwrap_or_default();
            reader.call_by(
                item.get("caller"),
                id(),
                &name,
                item.get("arguments").or(item.get("input")),
            );
        }
        "shell_call" | "local_shell_call" => {
            reader.call_by(item.get("caller"), id(), "shell", item.get("action"));
        }
        "apply_patch_call" => reader.call_by(
            item.get("caller"),
            id(),
            "apply_patch",
            item.get("operation"),
        ),
        "function_call_output" | "custom_tool_call_output" => {
            let source = reader.answer(answered_id(), item.string_at("name"));
            blocks::read_result(reader, &source, item.get("output"), Images::Allowed);
        }
        "local_shell_call_output" | "apply_patch_call_output" => {
            let source = reader.answer(answered_id(), item.string_at("name"));
            blocks::read_result(reader, &source, item.get("output"), Images::Forbidden);
        }
        "shell_call_output" => {
            let source = reader.answer(answered_id(), None);
            for run in item.list("output") {
                reader.result(&source, run.get("stdout"));
                reader.result(&source, run.get("stderr"));
            }
        }
        "reasoning" => reader.thinking(None),
        "compaction" => reader.compaction(),
        // Its result is an image.
        "image_generation_call" => {}
        _ => reader.fixed(item),
    }
}

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    Slot::end_of_string(text, body.get("instructions"))
        .or_else(|| Slot::new_member(text, body, r#""instructions":"#, ""))
}

fn text_part(text: &str) -> Value {
    json!({ "type": "input_text", "text": text })
}

fn image_part(png: &str) -> Value {
    let url = format!("data:image/png;base64,{png}");
    json!({ "type": "input_image", "image_url": url, "detail": "high" })
}
