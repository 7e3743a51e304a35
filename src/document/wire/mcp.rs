//! An MCP server's answer to `tools/call` or `tools/list`.

use super::{messages, reader::Reader};
use crate::{document::Role, text::json::Node};

pub fn is_result(body: &Node) -> bool {
    let is_block = |block: &Node| {
        matches!(
            block.kind(),
            "text" | "image" | "audio" | "resource" | "resource_link"
        )
    };
    let (blocks, tools) = (body.list("content"), body.list("tools"));
    (!blocks.is_empty()
        && blocks.iter().all(is_block)
        && body.get("role").is_none()
        && body.get("type").is_none())
        || (!tools.is_empty() && tools.iter().all(|tool| tool.get("inputSchema").is_some()))
}

pub fn read<'a>(reader: &mut Reader<'a>, body: &Node<'a>) {
    reader.begin_message(body, Role::Tool);
    let source = reader.answer(None, None);
    messages::content(
        reader,
        Role::Tool,
        Some(&source),
        body.get("content"),
        false,
    );
}
