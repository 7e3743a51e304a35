//! An MCP server's answer to `tools/call` or `tools/list`.

use super::Spec;
use crate::{
    document::{
        Role,
        wire::{
            blocks::{self, Images},
            reader::Reader,
        },
    },
    text::json::Node,
};
use std::sync::Arc;

pub const SPEC: Spec = Spec {
    detect,
    read,
    instruction_slot: |_, _| None,
    text_part: blocks::text_part,
    image_part: None,
    provider: None,
    is_cached_by_default: false,
};

fn detect(body: &Node) -> bool {
    // A chat message has such content too.
    let is_call_result = body.has_list_of("content", is_block) && !body.has_any(&["role", "type"]);
    is_call_result || body.has_list_of("tools", |tool| tool.get("inputSchema").is_some())
}

fn is_block(block: &Node) -> bool {
    matches!(
        block.kind(),
        "text" | "image" | "audio" | "resource" | "resource_link"
    )
}

fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.tools(body.list("tools"));
    reader.begin_message(body, Role::Tool);
    // Whoever has the call has already decided that this is no file.
    let source = Arc::default();
    blocks::read_result(reader, &source, body.get("content"), Images::Forbidden);
}
