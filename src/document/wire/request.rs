//! What a payload says besides its text.

use super::{Format, Slot};
use crate::{document::Role, text::json::Node};
use std::{borrow::Cow, iter, ops::Range};

const MAX_OUTPUT_KEYS: [&str; 6] = [
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "maxTokens",
    "num_predict",
];
/// The members in which some formats group their options.
const OPTION_KEYS: [&str; 5] = [
    "generationConfig",
    "generation_config",
    "inferenceConfig",
    "additionalModelRequestFields",
    "options",
];
const CACHE_MARKS: [&str; 3] = [r#""cache_control""#, r#""cacheControl""#, r#""cachePoint""#];

#[derive(Clone, Debug)]
pub struct Request {
    pub format: Format,
    pub model: Option<String>,
    pub tools: Vec<String>,
    pub messages: Vec<Message>,
    pub max_output: Option<usize>,
    /// The request asks for its prefix to be cached.
    pub asks_for_cache: bool,
    pub instruction_slot: Option<Slot>,
    /// Changes to the payload's structure: bytes, and what replaces them.
    pub edits: Vec<(Range<usize>, String)>,
    /// The provider may clear old tool results.
    pub may_lose_history: bool,
    /// The request has or asks for thinking as Claude's is, or may be for Claude without naming it. This counts where
    /// the model's name does not say whether thinking is signed over all that precedes it.
    pub may_be_signed: bool,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub span: Range<usize>,
    pub role: Role,
    /// How many times the model has spoken, up to and including this message.
    pub turn: usize,
    /// How many calls the messages before it make.
    pub calls_before: usize,
    pub has_thinking: bool,
}

impl Request {
    /// Gateways pass one format's options on in another, so these keys count in every format. A format with keys
    /// of its own sets the fields through `Reader::request`.
    pub(super) fn of(text: &str, body: &Node, format: Format) -> Self {
        Self {
            format,
            model: model(body),
            tools: Vec::new(),
            messages: Vec::new(),
            max_output: options(body).find_map(max_output),
            asks_for_cache: asks_for_cache(body),
            instruction_slot: (format.spec().instruction_slot)(text, body),
            edits: Vec::new(),
            may_lose_history: options(body).any(may_lose_history),
            // Bedrock's and Vertex's bodies for Claude have this key, and the model is in the URL.
            may_be_signed: body.get("anthropic_version").is_some()
                || options(body).any(asks_for_thinking),
        }
    }
}

pub(super) fn model(body: &Node) -> Option<String> {
    let model = body
        .string_at("model")
        .or_else(|| body.string_at("modelId"));
    model.map(Cow::into_owned)
}

/// What the Vercel AI SDK passes on to each provider for a call, a message or a part.
pub(super) fn provider_options<'n, 'a>(holder: &'n Node<'a>) -> impl Iterator<Item = &'n Node<'a>> {
    let providers = holder.get("providerOptions").map_or(&[][..], Node::members);
    providers.iter().map(|(_, options)| options)
}

/// The body, and each of its members that holds options.
fn options<'n, 'a>(body: &'n Node<'a>) -> impl Iterator<Item = &'n Node<'a>> {
    let groups = OPTION_KEYS.iter().filter_map(|key| body.get(key));
    iter::once(body).chain(groups).chain(provider_options(body))
}

fn max_output(options: &Node) -> Option<usize> {
    MAX_OUTPUT_KEYS
        .iter()
        .find_map(|key| options.get(key)?.raw.parse().ok())
}

fn asks_for_cache(body: &Node) -> bool {
    let has = |mark: &&str| memchr::memmem::find(body.raw.as_bytes(), mark.as_bytes()).is_some();
    body.get("prompt_cache_key").is_some() || CACHE_MARKS.iter().any(has)
}

fn may_lose_history(options: &Node) -> bool {
    if options.string_at("truncation").as_deref() == Some("auto") {
        return true;
    }
    let Some(management) = options
        .get("context_management")
        .or(options.get("contextManagement"))
    else {
        return false;
    };
    let clears_only_thinking =
        management.has_list_of("edits", |edit| edit.kind().starts_with("clear_thinking"));
    management.raw != "null" && !clears_only_thinking
}

fn asks_for_thinking(options: &Node) -> bool {
    options
        .get("thinking")
        .is_some_and(|thinking| thinking.is_object() && thinking.kind() != "disabled")
}
