//! Gemini's Interactions, whose `input` is a prompt or a list of steps.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            Slot,
            blocks::{self, Images},
            reader::{Reader, role_of},
            values,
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
    text_part: blocks::text_part,
    image_part: Some(image_part),
    provider: Some("google"),
    is_cached_by_default: true,
};

const OWN_KEYS: [&str; 5] = [
    "system_instruction",
    "generation_config",
    "previous_interaction_id",
    "agent_config",
    "response_modalities",
];
/// Those of Responses, embeddings and speech, for which gateways take Gemini's models too.
const FOREIGN_KEYS: [&str; 8] = [
    "instructions",
    "previous_response_id",
    "max_output_tokens",
    "reasoning",
    "truncation",
    "encoding_format",
    "dimensions",
    "voice",
];
const CONTENT_KINDS: [&str; 5] = ["text", "image", "audio", "video", "document"];

fn detect(body: &Node) -> bool {
    if body.is_list_of(|step| !step.kind().is_empty()) {
        return body.items().iter().any(is_own_step);
    }
    let Some(input) = body.get("input") else {
        return false;
    };
    if input.items().iter().any(is_own_step) {
        return true;
    }
    if !body.has_any(&["model", "agent"]) {
        return false;
    }
    body.has_any(&OWN_KEYS)
        || input.items().iter().any(is_turn_of_model)
        || (is_prompt(input) && takes_prompt(body))
}

fn is_own_step(step: &Node) -> bool {
    match step.kind() {
        "user_input" | "model_output" => step.has_list_of("content", is_content),
        "function_result" => step.get("call_id").is_some() && step.get("result").is_some(),
        _ => false,
    }
}

/// Earlier versions of the API group the steps into turns.
fn is_turn_of_model(turn: &Node) -> bool {
    turn.string_at("role").as_deref() == Some("model") && turn.get("content").is_some()
}

fn is_content(block: &Node) -> bool {
    CONTENT_KINDS.contains(&block.kind())
}

fn is_prompt(input: &Node) -> bool {
    input.is_string() || is_content(input) || input.is_list_of(is_content)
}

fn takes_prompt(body: &Node) -> bool {
    let model = body.string_at("model").unwrap_or_default();
    let name = model.trim_start_matches("models/");
    let agent = body.string_at("agent").unwrap_or_default();
    (name.starts_with("gemini") || name.starts_with("gemma") || agent.starts_with("deep-research"))
        && !sets::NOT_CHAT_MODEL.is_match(name)
        && !body.has_any(&FOREIGN_KEYS)
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.tools(body.list("tools"));
    reader.text(Role::System, body.get("system_instruction"));
    let input = body.get("input").unwrap_or(body);
    if is_prompt(input) {
        reader.begin_message(input, Role::User);
        reader.text(Role::User, input.get("text"));
        blocks::read_message(reader, Role::User, Some(input));
        return;
    }
    for step in input.items() {
        let role = match step.kind() {
            "" => role_of(step),
            "user_input" => Role::User,
            "system_input" => Role::System,
            "function_result" => Role::Tool,
            _ if is_content(step) => Role::User,
            // The calls of the provider's own tools, and their results, are part of the model's turn.
            _ => Role::Assistant,
        };
        reader.begin_message(step, role);
        read_step(reader, role, step);
    }
}

fn read_step<'a>(reader: &mut Reader<'a>, role: Role, step: &Node<'a>) {
    match step.kind() {
        "" => {
            reader.text(role, step.get("content"));
            for inner in step.list("content") {
                read_step(reader, role, inner);
            }
        }
        "text" if step.list("annotations").is_empty() => reader.text(role, step.get("text")),
        "text" => reader.text(Role::Fixed, step.get("text")),
        "user_input" | "model_output" | "system_input" => {
            reader.tools(step.list("added_tools"));
            blocks::read_message(reader, role, step.get("content"));
        }
        "thought" => {
            reader.thinking(None);
            blocks::read_message(reader, Role::Fixed, step.get("summary"));
        }
        "function_call" => {
            let name = step.string_at("name").unwrap_or_default();
            reader.call(step.string_at("id"), &name, step.get("arguments"));
        }
        "function_result" => {
            let source = reader.answer(step.string_at("call_id"), step.string_at("name"));
            match step.get("result") {
                Some(list) if list.is_list_of(|block| !block.kind().is_empty()) => {
                    blocks::read_result(reader, &source, Some(list), Images::Forbidden);
                }
                other => values::read_result(reader, &source, other),
            }
        }
        _ => blocks::read_message(reader, Role::Fixed, step.get("result")),
    }
}

fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    if let Some(slot) = Slot::end_of_string(text, body.get("system_instruction")) {
        return Some(slot);
    }
    // A request that uses a stored cache may not have an instruction of its own.
    if body.get("cached_content").is_some() {
        return None;
    }
    Slot::new_member(text, body, r#""system_instruction":"#, "")
}

fn image_part(png: &str) -> Value {
    json!({ "type": "image", "mime_type": "image/png", "data": png })
}
