//! The wire formats. A format is one file with a `SPEC`, declared here as a module and named in the list below.

mod ai_sdk;
mod anthropic;
mod chat;
mod converse;
mod gemini;
mod interactions;
mod mcp;
mod other;
mod responses;

use super::{Slot, reader::Reader};
use crate::text::json::Node;
use serde_json::Value;

/// All that is particular to one format.
pub(super) struct Spec {
    /// Whether a body is in this format, given that it is in none before it in the list.
    pub detect: fn(body: &Node) -> bool,
    /// Hands the body's tools and texts to the reader, in the order in which a model reads them.
    pub read: for<'a> fn(reader: &mut Reader<'a>, body: &Node<'a>),
    /// Where in `text`, which holds `body`, an added instruction goes.
    pub instruction_slot: fn(text: &str, body: &Node) -> Option<Slot>,
    /// The part of a message that holds a text.
    pub text_part: fn(text: &str) -> Value,
    /// The part that holds a PNG, given in Base64. `None` if the format takes no images.
    pub image_part: Option<fn(png: &str) -> Value>,
    /// The provider, as model patterns name it. `None` if the body is no chat request.
    pub provider: Option<&'static str>,
    /// Whether a request that names no model counts as cached.
    pub is_cached_by_default: bool,
}

macro_rules! formats {
    ($($name:ident => $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Format {
            $($name,)*
        }

        impl Format {
            const ALL: &[Self] = &[$(Self::$name,)*];

            pub(super) fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$name => &$module::SPEC,)*
                }
            }
        }
    };
}

// In the order of detection: a format goes before any whose `detect` would also take its bodies.
formats! {
    Gemini => gemini,
    Interactions => interactions,
    Converse => converse,
    AiSdk => ai_sdk,
    Anthropic => anthropic,
    Chat => chat,
    Responses => responses,
    Mcp => mcp,
    Other => other,
}

impl Format {
    pub fn of(body: &Node) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|format| (format.spec().detect)(body))
    }

    pub fn provider(self) -> Option<&'static str> {
        self.spec().provider
    }

    pub fn is_cached_by_default(self) -> bool {
        self.spec().is_cached_by_default
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::json;

    #[test]
    fn each_format_is_told_from_those_like_it() {
        for (body, format) in [
            (
                r#"{"contents":[{"parts":[{"text":"a"}]}]}"#,
                Some(Format::Gemini),
            ),
            (
                r#"{"system":"s","messages":[{"role":"user","content":"a"}]}"#,
                Some(Format::Anthropic),
            ),
            (
                r#"{"messages":[{"role":"user","content":"a"}]}"#,
                Some(Format::Chat),
            ),
            (r#"[{"role":"user","content":"a"}]"#, Some(Format::Chat)),
            (
                r#"[{"role":"user","content":[{"type":"input_text"}]}]"#,
                Some(Format::Responses),
            ),
            (
                r#"{"content":[{"type":"text","text":"a"}]}"#,
                Some(Format::Mcp),
            ),
            (
                r#"{"model":"m","input":"a","dimensions":8}"#,
                Some(Format::Other),
            ),
            (
                r#"{"requests":[{"params":{"model":"m","prompt":"a"}}]}"#,
                Some(Format::Other),
            ),
            (
                r#"{"input":[{"type":"user_input","content":[{"type":"text"}]}]}"#,
                Some(Format::Interactions),
            ),
            (
                r#"{"model":"gemini-3","input":[{"type":"function_call","call_id":"c"}]}"#,
                Some(Format::Responses),
            ),
            (
                r#"{"messages":[{"role":"user","content":[{"text":"a"}]}]}"#,
                Some(Format::Converse),
            ),
            (
                r#"[{"role":"tool","content":[{"type":"tool-result","toolCallId":"c"}]}]"#,
                Some(Format::AiSdk),
            ),
            (
                r#"{"agent":"deep-research","input":"a"}"#,
                Some(Format::Interactions),
            ),
            (
                r#"{"model":"claude-opus-5-5","messages":[{"role":"assistant","tool_calls":[]}]}"#,
                Some(Format::Chat),
            ),
            (r#"{"agent":"curl","input":"a"}"#, None),
            (r#"{"messages":[]}"#, None),
        ] {
            assert_eq!(Format::of(&json::parse(body).unwrap()), format, "{body}");
        }
    }
}
