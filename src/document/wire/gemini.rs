//! Gemini's `generateContent`, in camel or snake case.

use super::{
    messages,
    reader::{Reader, role_of},
};
use crate::{document::Role, text::json::Node};

pub fn is_turn(turn: &Node) -> bool {
    turn.list("parts").iter().any(|part| {
        [
            "text",
            "functionCall",
            "function_call",
            "functionResponse",
            "function_response",
            "inlineData",
            "inline_data",
            "fileData",
        ]
        .iter()
        .any(|key| part.get(key).is_some())
    })
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    for part in body
        .get("systemInstruction")
        .or(body.get("system_instruction"))
        .map_or(&[][..], |system| system.list("parts"))
    {
        reader.text(Role::System, part.get("text"));
    }
    for turn in body.list_or_self("contents") {
        reader.begin_message(turn, role_of(turn));
        turn.list("parts")
            .iter()
            .for_each(|part| read_part(reader, role_of(turn), part));
    }
}

fn read_part<'a>(reader: &mut Reader<'a>, role: Role, part: &Node<'a>) {
    let either = |camel, snake| part.get(camel).or(part.get(snake));
    let is_thought = either("thoughtSignature", "thought_signature").is_some()
        || part.get("thought").is_some_and(|flag| flag.raw == "true");
    if is_thought {
        reader.thinking(part.get("text"));
    } else {
        reader.text(role, part.get("text"));
    }
    if role == Role::User {
        reader.allow_images(part.get("text"), Some(part));
    }
    if let Some(call) = either("functionCall", "function_call") {
        reader.call(
            call.string_at("id"),
            &call.string_at("name").unwrap_or_default(),
            call.get("args"),
        );
    } else if let Some(result) =
        either("functionResponse", "function_response").filter(|_| !is_thought)
    {
        let source = reader.answer(result.string_at("id"), result.string_at("name"));
        for key in ["output", "error", "result", "content", "stdout", "stderr"] {
            messages::content(
                reader,
                Role::Tool,
                Some(&source),
                result
                    .get("response")
                    .and_then(|response| response.get(key)),
                false,
            );
        }
    } else if let Some(data) = either("inlineData", "inline_data").filter(|_| !is_thought) {
        reader.image(part, data.get("mimeType").or(data.get("mime_type")));
    }
}
