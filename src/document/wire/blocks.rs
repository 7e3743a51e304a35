//! Content that is a string or a list of typed blocks, as most formats have it.

use super::reader::Reader;
use crate::{
    document::{Role, Source},
    text::json::Node,
};
use serde_json::{Value, json};
use std::sync::Arc;

/// Finding a part's segment goes back over the later parts, so only the last few may get images.
const PARTS_WITH_IMAGES: usize = 32;

/// Whether the provider takes images in this content.
#[derive(Clone, Copy, PartialEq)]
pub enum Images {
    Allowed,
    Forbidden,
}

/// Whose content it is.
#[derive(Clone, Copy)]
enum Author<'s> {
    Speaker(Role),
    Tool(&'s Arc<Source>),
}

pub fn read_message<'a>(reader: &mut Reader<'a>, role: Role, content: Option<&Node<'a>>) {
    let images = match role {
        Role::User => Images::Allowed,
        _ => Images::Forbidden,
    };
    read(reader, Author::Speaker(role), content, images);
}

pub fn read_result<'a>(
    reader: &mut Reader<'a>,
    source: &Arc<Source>,
    content: Option<&Node<'a>>,
    images: Images,
) {
    let blocks = content.map(Node::items).unwrap_or_default();
    if blocks.len() < 2 || !blocks.iter().all(is_text) {
        read(reader, Author::Tool(source), content, images);
        return;
    }
    // A script prints one part for each of its calls, so the parts are paired together.
    let texts: Vec<&Node> = blocks
        .iter()
        .filter_map(|block| block.get("text"))
        .collect();
    reader.result_in_parts(source, &texts);
    if images == Images::Allowed {
        for block in blocks.iter().rev().take(PARTS_WITH_IMAGES) {
            reader.allow_images(block.get("text"), Some(block));
        }
    }
}

pub fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn read<'a>(reader: &mut Reader<'a>, author: Author, content: Option<&Node<'a>>, images: Images) {
    let Some(content) = content else {
        return;
    };
    add_text(reader, author, Some(content));
    if images == Images::Allowed {
        reader.allow_images(Some(content), None);
    }
    for block in content.items() {
        read_block(reader, author, block, images);
    }
}

fn read_block<'a>(reader: &mut Reader<'a>, author: Author, block: &Node<'a>, images: Images) {
    match block.kind() {
        _ if is_text(block) => {
            let author = match author {
                Author::Speaker(_) if is_cited(block) => Author::Speaker(Role::Fixed),
                _ => author,
            };
            add_text(reader, author, block.get("text"));
            if images == Images::Allowed {
                reader.allow_images(block.get("text"), Some(block));
            }
        }
        "tool_use" => {
            let name = block.string_at("name").unwrap_or_default();
            reader.call_by(
                block.get("caller"),
                block.string_at("id"),
                &name,
                block.get("input"),
            );
        }
        "tool_result" if matches!(author, Author::Speaker(_)) => {
            let source = reader.answer(block.string_at("tool_use_id"), None);
            let has_failed = block.string_at("status").as_deref() == Some("failed");
            let images = if has_failed || block.is_true_at("is_error") {
                Images::Forbidden
            } else {
                Images::Allowed
            };
            read_result(reader, &source, block.get("content"), images);
        }
        "thinking" | "redacted_thinking" => reader.thinking(block.get("thinking")),
        "compaction" => reader.compaction(),
        "image_url" | "input_image" => {
            let url = block
                .get("image_url")
                .map(|url| url.get("url").unwrap_or(url));
            reader.image(block, url);
        }
        "image" => {
            let media_type = block
                .get("source")
                .and_then(|source| source.get("media_type"));
            reader.image(block, media_type);
        }
        "document" | "search_result" | "server_tool_use" | "mcp_tool_use" => reader.fixed(block),
        kind if kind.ends_with("_tool_result") => reader.fixed(block),
        _ => {}
    }
}

fn is_text(block: &Node) -> bool {
    matches!(block.kind(), "text" | "input_text" | "output_text")
}

fn add_text<'a>(reader: &mut Reader<'a>, author: Author, text: Option<&Node<'a>>) {
    match author {
        Author::Speaker(role) => reader.text(role, text),
        Author::Tool(source) => reader.result(source, text),
    }
}

/// Citations and annotations hold offsets into the text, so it may not change.
fn is_cited(block: &Node) -> bool {
    !block.list("citations").is_empty() || !block.list("annotations").is_empty()
}
