//! Chat payloads. Each wire format has a small reader that finds the segments; text is spliced back in place.

mod blocks;
mod calls;
pub mod envelope;
mod format;
mod messages;
mod open_calls;
mod reader;
mod request;
mod result_object;
mod script;
mod slot;
pub mod tools;
mod values;
mod writer;

pub use format::Format;
pub use request::{Message, Request};
pub use slot::Slot;
pub use writer::{Holder, edits, splice};

use super::Document;
use crate::text::json::Node;
use reader::Reader;

/// The keys under which batch files, JSON-RPC, Code Assist and token counts hold a request.
const WRAPPER_KEYS: [&str; 6] = [
    "body",
    "modelInput",
    "params",
    "request",
    "generateContentRequest",
    "result",
];

/// The request inside a wrapper, or else the value itself.
pub fn body<'n, 'a>(root: &'n Node<'a>) -> &'n Node<'a> {
    let mut wrapped = WRAPPER_KEYS.iter().filter_map(|key| root.get(key));
    match wrapped.find(|inner| inner.is_object()) {
        Some(inner) if Format::of(root).is_none() => inner,
        _ => root,
    }
}

/// The document of `text`, which was parsed as `root`.
pub fn read<'a>(text: &'a str, root: &Node<'a>, format: Format) -> Document<'a> {
    let body = body(root);
    let mut request = Request::of(text, body, format);
    // A wrapper may name the model for the request inside it.
    request.model = request.model.or_else(|| request::model(root));
    let mut reader = Reader::new(text, request);
    (format.spec().read)(&mut reader, body);
    reader.finish()
}
