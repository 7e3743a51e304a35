//! What a request's path and headers say: whose API it speaks, and whether it holds a conversation.

use super::reply::{header, parameter, unescape};
use crate::Input;
use hyper::{Method, http::request::Parts};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
}

impl Provider {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Gemini];

    pub fn name(self) -> &'static str {
        ["anthropic", "openai", "gemini"][self as usize]
    }

    /// The variable from which the SDK takes its base URL.
    pub fn variable(self) -> &'static str {
        [
            "ANTHROPIC_BASE_URL",
            "OPENAI_BASE_URL",
            "GOOGLE_GEMINI_BASE_URL",
        ][self as usize]
    }

    pub fn own_url(self) -> &'static str {
        [
            "https://api.anthropic.com",
            "https://api.openai.com/v1",
            "https://generativelanguage.googleapis.com",
        ][self as usize]
    }

    /// The part of each path that the SDK expects in its base URL.
    pub fn base_path(self) -> &'static str {
        if self == Self::OpenAi { "/v1" } else { "" }
    }

    /// `None` where nothing marks the request, as with most of OpenAI's.
    pub fn of(head: &Parts) -> Option<Self> {
        let has = |name: &str| head.headers.contains_key(name);
        let (path, agent) = (
            head.uri.path(),
            header(&head.headers, "user-agent").to_ascii_lowercase(),
        );
        let is_google_path = ["/v1beta", "/v1alpha", "/upload/"]
            .iter()
            .any(|start| path.starts_with(start));
        match Chat::at(path) {
            Some(chat) => Some(chat.provider),
            _ if has("anthropic-version")
                || has("anthropic-beta")
                || path.starts_with("/v1/messages") =>
            {
                Some(Self::Anthropic)
            }
            _ if has("x-goog-api-key") || has("x-goog-api-client") || is_google_path => {
                Some(Self::Gemini)
            }
            _ if agent.starts_with("openai") => Some(Self::OpenAi),
            _ if has("x-api-key") || agent.starts_with("claude") => Some(Self::Anthropic),
            _ if header(&head.headers, "authorization").contains(" sk-ant-") => {
                Some(Self::Anthropic)
            }
            _ => parameter(&head.uri, "key").map(|_| Self::Gemini),
        }
    }
}

/// A route whose body is a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    provider: Provider,
    pub input: Input,
    /// Gemini names it in the path.
    pub model: Option<String>,
    /// No model reads the body, so the ledger leaves it out.
    pub only_counts: bool,
}

impl Chat {
    pub fn of(head: &Parts) -> Option<Self> {
        Self::at(head.uri.path()).filter(|_| head.method == Method::POST)
    }

    fn at(path: &str) -> Option<Self> {
        const ENDINGS: [(&str, Provider, Input, bool); 8] = [
            ("/v1/messages", Provider::Anthropic, Input::Anthropic, false),
            (
                "/v1/messages/count_tokens",
                Provider::Anthropic,
                Input::Anthropic,
                true,
            ),
            ("/chat/completions", Provider::OpenAi, Input::Chat, false),
            ("/responses", Provider::OpenAi, Input::Responses, false),
            (
                "/responses/input_tokens",
                Provider::OpenAi,
                Input::Responses,
                true,
            ),
            (":generateContent", Provider::Gemini, Input::Gemini, false),
            (
                ":streamGenerateContent",
                Provider::Gemini,
                Input::Gemini,
                false,
            ),
            (":countTokens", Provider::Gemini, Input::Gemini, true),
        ];
        let path = unescape(path.trim_end_matches('/'));
        ENDINGS
            .into_iter()
            .find_map(|(ending, provider, input, only_counts)| {
                let model = path
                    .strip_suffix(ending)?
                    .rsplit_once("/models/")
                    .map(|(_, model)| model.into());
                Some(Self {
                    provider,
                    input,
                    model,
                    only_counts,
                })
            })
    }
}
