//! What a request's path and headers say: which service it is for, and whether it holds a conversation.

use super::{
    credential,
    request::{header, unescape},
    service::Service,
};
use crate::Input;
use hyper::{Method, http::request::Parts};

const GEMINI_PATHS: [&str; 3] = ["/v1beta", "/v1alpha", "/upload/"];
/// The steps after `/v1/` that only OpenAI has. A gateway's key in another's header must not send them elsewhere.
const OPENAI_STEPS: [&str; 10] = [
    "audio",
    "chat",
    "completions",
    "conversations",
    "embeddings",
    "images",
    "moderations",
    "realtime",
    "responses",
    "vector_stores",
];
/// The steps after `/api/`. Anthropic has paths there too.
const OLLAMA_STEPS: [&str; 14] = [
    "blobs",
    "chat",
    "copy",
    "create",
    "delete",
    "embed",
    "embeddings",
    "generate",
    "ps",
    "pull",
    "push",
    "show",
    "tags",
    "version",
];

/// `None` where nothing marks the request, as with most of OpenAI's.
pub fn service_of(head: &Parts) -> Option<Service> {
    let service = by_path(head.uri.path()).or_else(|| by_headers(head));
    // Codex calls the same paths after a ChatGPT login, and adds this header.
    if matches!(service, None | Some(Service::OpenAi))
        && head.headers.contains_key("chatgpt-account-id")
    {
        return Some(Service::ChatGpt);
    }
    service
}

fn by_path(path: &str) -> Option<Service> {
    // Google serves other providers' formats too, so its paths are looked for first.
    let is_located = path.contains("/projects/") && path.contains("/locations/");
    if is_located || path.contains("/publishers/") || path.starts_with("/v1beta1/") {
        return Some(Service::Vertex);
    }
    if path.starts_with("/v1internal") {
        return Some(Service::CodeAssist);
    }
    let is_gemini_path = GEMINI_PATHS.iter().any(|start| path.starts_with(start));
    if is_gemini_path && path.contains("/openai/") {
        return Some(Service::Gemini);
    }
    if let Some((service, _)) = Chat::at(path) {
        return Some(service);
    }
    if is_gemini_path {
        return Some(Service::Gemini);
    }
    if path.starts_with("/v1/messages") {
        return Some(Service::Anthropic);
    }
    if let Some(rest) = path.strip_prefix("/v1/") {
        let step = rest.split('/').next()?;
        return OPENAI_STEPS.contains(&step).then_some(Service::OpenAi);
    }
    let step = path.strip_prefix("/api/")?.split('/').next()?;
    OLLAMA_STEPS.contains(&step).then_some(Service::Ollama)
}

fn by_headers(head: &Parts) -> Option<Service> {
    let has = |name: &str| head.headers.contains_key(name);
    if has("anthropic-version") || has("anthropic-beta") {
        return Some(Service::Anthropic);
    }
    if has("x-goog-api-key") || has("x-goog-api-client") {
        return Some(Service::Gemini);
    }
    // The marks from here on are weaker, since other services use them too.
    let agent = header(&head.headers, "user-agent").to_ascii_lowercase();
    if agent.starts_with("openai") || agent.contains("ai-sdk-openai/") {
        return Some(Service::OpenAi);
    }
    if let Some(issuer) = credential::issuers(head).first() {
        return Some(issuer.provider.service());
    }
    (has("x-api-key") || agent.starts_with("claude")).then_some(Service::Anthropic)
}

/// A route whose body is a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Chat {
    pub input: Input,
    /// Gemini and Vertex name it in the path.
    pub model: Option<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Generate,
    /// No model reads the body, so the ledger leaves it out.
    CountTokens,
    /// A gateway takes the body back, and sends it on with options that it does not show.
    HandBack,
}

/// The routes of one wire format, by the endings of their paths.
struct Routes {
    service: Service,
    input: Input,
    endings: &'static [(&'static str, Purpose)],
}

const ROUTES: [Routes; 7] = [
    Routes {
        service: Service::Anthropic,
        input: Input::Anthropic,
        endings: &[
            ("/v1/messages", Purpose::Generate),
            ("/v1/messages/count_tokens", Purpose::CountTokens),
        ],
    },
    Routes {
        service: Service::OpenAi,
        input: Input::Chat,
        endings: &[("/chat/completions", Purpose::Generate)],
    },
    Routes {
        service: Service::OpenAi,
        input: Input::Responses,
        endings: &[
            ("/responses", Purpose::Generate),
            ("/responses/compact", Purpose::Generate),
            ("/responses/input_tokens", Purpose::CountTokens),
        ],
    },
    Routes {
        service: Service::Gemini,
        input: Input::Gemini,
        endings: &[
            (":generateContent", Purpose::Generate),
            (":streamGenerateContent", Purpose::Generate),
            (":countTokens", Purpose::CountTokens),
        ],
    },
    Routes {
        service: Service::Gemini,
        input: Input::Payload,
        endings: &[("/interactions", Purpose::Generate)],
    },
    // The body of a raw prediction is in the format of the model's publisher.
    Routes {
        service: Service::Vertex,
        input: Input::Payload,
        endings: &[
            ("/count-tokens:rawPredict", Purpose::CountTokens),
            (":rawPredict", Purpose::Generate),
            (":streamRawPredict", Purpose::Generate),
        ],
    },
    Routes {
        service: Service::Ollama,
        input: Input::Payload,
        endings: &[("/api/chat", Purpose::Generate)],
    },
];

impl Chat {
    pub fn of(head: &Parts) -> Option<Self> {
        if head.method != Method::POST {
            return None;
        }
        Self::at(head.uri.path()).map(|(_, chat)| chat)
    }

    fn at(path: &str) -> Option<(Service, Self)> {
        let path = unescape(path.trim_end_matches('/'));
        for routes in &ROUTES {
            let version = routes.service.missing_version(&path).unwrap_or_default();
            let path = format!("{version}{path}");
            for &(ending, purpose) in routes.endings {
                if let Some(start) = path.strip_suffix(ending) {
                    let chat = Self {
                        input: routes.input,
                        model: start.rsplit_once("/models/").map(|(_, model)| model.into()),
                        purpose,
                    };
                    return Some((routes.service, chat));
                }
            }
        }
        None
    }
}
