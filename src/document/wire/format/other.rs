//! A request with nothing to compress, such as one for embeddings, or a batch of requests.

use super::{Format, Spec};
use crate::{
    document::wire::{self, blocks},
    text::json::Node,
};

pub const SPEC: Spec = Spec {
    detect,
    read: |_, _| {},
    instruction_slot: |_, _| None,
    text_part: blocks::text_part,
    image_part: None,
    provider: None,
    is_cached_by_default: false,
};

fn detect(body: &Node) -> bool {
    if body.get("model").is_some() && body.has_any(&["input", "prompt", "messages", "content"]) {
        return true;
    }
    body.has_list_of("requests", |request| {
        Format::of(wire::body(request)).is_some()
    })
}
