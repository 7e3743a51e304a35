//! What a request's path and headers say: whose API it speaks, and whether it holds a conversation.

use super::request::{header, parameter, unescape};
use crate::Input;
use hyper::{Method, http::request::Parts};

const GOOGLE_PATHS: [&str; 3] = ["/v1beta", "/v1alpha", "/upload/"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
}

impl Provider {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Gemini => "gemini",
        }
    }

    /// The variable from which the SDK takes its base URL.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
        }
    }

    pub fn own_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com",
        }
    }

    /// The part of each path that the SDK expects in its base URL.
    pub fn base_path(self) -> &'static str {
        if self == Self::OpenAi { "/v1" } else { "" }
    }

    /// `None` where nothing marks the request, as with most of OpenAI's.
    pub fn of(head: &Parts) -> Option<Self> {
        let path = head.uri.path();
        if let Some(chat) = Chat::at(path) {
            return Some(chat.provider);
        }
        let has = |name: &str| head.headers.contains_key(name);
        if has("anthropic-version") || has("anthropic-beta") || path.starts_with("/v1/messages") {
            return Some(Self::Anthropic);
        }
        let is_google_path = GOOGLE_PATHS.iter().any(|start| path.starts_with(start));
        if has("x-goog-api-key") || has("x-goog-api-client") || is_google_path {
            return Some(Self::Gemini);
        }
        // The marks from here on are weaker, since other services use them too.
        let agent = header(&head.headers, "user-agent").to_ascii_lowercase();
        if agent.starts_with("openai") {
            return Some(Self::OpenAi);
        }
        let has_anthropic_key = header(&head.headers, "authorization").contains(" sk-ant-");
        if has("x-api-key") || agent.starts_with("claude") || has_anthropic_key {
            return Some(Self::Anthropic);
        }
        if parameter(&head.uri, "key").is_some() {
            return Some(Self::Gemini);
        }
        None
    }
}

/// A route whose body is a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    provider: Provider,
    pub input: Input,
    /// Gemini names it in the path.
    pub model: Option<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Generate,
    /// No model reads the body, so the ledger leaves it out.
    CountTokens,
}

/// The routes of one wire format, by the endings of their paths.
struct Routes {
    provider: Provider,
    input: Input,
    endings: &'static [(&'static str, Purpose)],
}

const ROUTES: [Routes; 4] = [
    Routes {
        provider: Provider::Anthropic,
        input: Input::Anthropic,
        endings: &[
            ("/v1/messages", Purpose::Generate),
            ("/v1/messages/count_tokens", Purpose::CountTokens),
        ],
    },
    Routes {
        provider: Provider::OpenAi,
        input: Input::Chat,
        endings: &[("/chat/completions", Purpose::Generate)],
    },
    Routes {
        provider: Provider::OpenAi,
        input: Input::Responses,
        endings: &[
            ("/responses", Purpose::Generate),
            ("/responses/input_tokens", Purpose::CountTokens),
        ],
    },
    Routes {
        provider: Provider::Gemini,
        input: Input::Gemini,
        endings: &[
            (":generateContent", Purpose::Generate),
            (":streamGenerateContent", Purpose::Generate),
            (":countTokens", Purpose::CountTokens),
        ],
    },
];

impl Chat {
    pub fn of(head: &Parts) -> Option<Self> {
        if head.method != Method::POST {
            return None;
        }
        Self::at(head.uri.path())
    }

    fn at(path: &str) -> Option<Self> {
        let path = unescape(path.trim_end_matches('/'));
        for routes in &ROUTES {
            for &(ending, purpose) in routes.endings {
                if let Some(start) = path.strip_suffix(ending) {
                    return Some(Self {
                        provider: routes.provider,
                        input: routes.input,
                        model: start.rsplit_once("/models/").map(|(_, model)| model.into()),
                        purpose,
                    });
                }
            }
        }
        None
    }
}
