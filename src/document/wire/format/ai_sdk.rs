//! The Vercel AI SDK's model messages: a bare array, or the options of a call such as `generateText`.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            Slot,
            blocks::{self, Images},
            messages,
            reader::{Reader, is_program, role_of},
            request::provider_options,
            values,
        },
    },
    text::json::Node,
};
use rustc_hash::FxHashSet;
use std::slice;

pub const SPEC: Spec = Spec {
    detect,
    read,
    instruction_slot,
    text_part: blocks::text_part,
    image_part: None,
    provider: Some("vercel"),
    is_cached_by_default: false,
};

const OWN_KEYS: [&str; 3] = ["instructions", "maxOutputTokens", "allowSystemInMessages"];

/// The IDs of calls that a program made, which will parse their results.
type Scripted<'a> = FxHashSet<&'a str>;

fn list<'n, 'a>(body: &'n Node<'a>) -> &'n Node<'a> {
    body.get("messages").or(body.get("prompt")).unwrap_or(body)
}

fn instructions<'n, 'a>(body: &'n Node<'a>) -> Option<&'n Node<'a>> {
    body.get("instructions").or(body.get("system"))
}

/// Plain text messages are the same as those of Chat Completions, so something else must tell them apart.
fn detect(body: &Node) -> bool {
    let is_marked = |message: &Node| {
        message.get("providerOptions").is_some() || message.list("content").iter().any(is_own_part)
    };
    list(body).is_list_of(is_message)
        && (body.has_any(&OWN_KEYS) || list(body).items().iter().any(is_marked))
}

fn is_message(message: &Node) -> bool {
    let is_anthropic = |part: &Node| matches!(part.kind(), "tool_use" | "tool_result");
    message.string_at("role").is_some()
        && message.get("content").is_some()
        && !message.has_any(&["tool_calls", "tool_call_id", "tool_name"])
        && !message.list("content").iter().any(is_anthropic)
}

fn is_own_part(part: &Node) -> bool {
    match part.kind() {
        "tool-call" | "tool-result" => part.get("toolCallId").is_some(),
        "reasoning" => part.get("text").is_some(),
        "image" => part.get("image").is_some(),
        _ => part.has_any(&["providerOptions", "mediaType"]),
    }
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    if let Some(tools) = body.get("tools") {
        reader.tools(tools.items());
        for (name, tool) in tools.members() {
            reader.request.tools.push(name.to_string());
            reader.tools(slice::from_ref(tool));
        }
    }
    if let Some(given) = instructions(body) {
        reader.text(Role::System, Some(given.get("content").unwrap_or(given)));
        for message in given.items() {
            reader.text(Role::System, message.get("content"));
        }
    }
    let mut scripted = Scripted::default();
    for message in list(body).items() {
        let role = role_of(message);
        reader.begin_message(message, role);
        if message.is_true_at("summary") {
            reader.compaction();
        }
        // A tool's message holds parts, so a string there is no result that we know.
        let speaker = match role {
            Role::Tool => Role::Fixed,
            _ => messages::speaker(message, role),
        };
        reader.text(speaker, message.get("content"));
        for part in message.list("content") {
            match part.kind() {
                "text" => read_text(reader, speaker, part),
                "reasoning" => read_reasoning(reader, part),
                "tool-call" => read_call(reader, part, &mut scripted),
                "tool-result" => read_result(reader, role, part, &scripted),
                _ => {}
            }
        }
    }
}

fn read_text<'a>(reader: &mut Reader<'a>, role: Role, part: &Node<'a>) {
    if provider_options(part).any(|options| options.kind() == "compaction") {
        reader.compaction();
    }
    // On the model's own words, the options hold signatures, citations and the IDs of stored items.
    let is_bound = role == Role::Assistant && part.get("providerOptions").is_some();
    reader.text(if is_bound { Role::Fixed } else { role }, part.get("text"));
}

fn read_reasoning<'a>(reader: &mut Reader<'a>, part: &Node<'a>) {
    let is_signed = |holder: &Node| holder.has_any(&["signature", "redactedData"]);
    reader.request.may_be_signed |= is_signed(part) || provider_options(part).any(is_signed);
    reader.thinking(part.get("text"));
}

/// Before version 5, `input` was `args` and `output` was `result`.
fn read_call<'a>(reader: &mut Reader<'a>, part: &Node<'a>, scripted: &mut Scripted<'a>) {
    let mut callers = provider_options(part).filter_map(|options| options.get("caller"));
    if callers.any(|caller| is_program(Some(caller))) {
        scripted.extend(part.get("toolCallId").map(|id| id.raw));
    }
    let name = part.string_at("toolName").unwrap_or_default();
    let input = part.get("input").or(part.get("args"));
    reader.call(part.string_at("toolCallId"), &name, input);
}

fn read_result<'a>(reader: &mut Reader<'a>, role: Role, part: &Node<'a>, scripted: &Scripted) {
    let source = reader.answer(part.string_at("toolCallId"), part.string_at("toolName"));
    let (kind, value) = match part.get("output") {
        Some(output) => (output.kind(), output.get("value")),
        None => ("json", part.get("result")),
    };
    let id = part.get("toolCallId").map_or("", |id| id.raw);
    // In the model's own message, it is the result of one of the provider's tools.
    let must_stay = role != Role::Tool || scripted.contains(id);
    match kind {
        "content" if must_stay => blocks::read_message(reader, Role::Fixed, value),
        "content" => blocks::read_result(reader, &source, value, Images::Forbidden),
        "text" | "error-text" | "json" | "error-json" if !must_stay => {
            values::read_result(reader, &source, value);
        }
        _ => values::count(reader, value),
    }
}

/// The SDK refuses a system message among the others unless the caller allows it, so none is added to a bare array.
fn instruction_slot(text: &str, body: &Node) -> Option<Slot> {
    if let Some(given) = instructions(body) {
        return Slot::end_of_string(text, Some(given.get("content").unwrap_or(given)))
            .or_else(|| Slot::new_item(text, given, r#"{"role":"system","content":"#, "}"));
    }
    messages::end_of_first_message(text, list(body))
        .or_else(|| Slot::new_member(text, body, r#""system":"#, ""))
}
