//! The providers that clients are set up for, and the services that requests go to.

use crate::settings::serve::Settings;

const PROVIDERS_DOMAINS: [&str; 4] = [
    ".anthropic.com",
    ".chatgpt.com",
    ".googleapis.com",
    ".openai.com",
];
/// The first steps of Gemini's paths, after the version.
const GEMINI_COLLECTIONS: [&str; 10] = [
    "batches",
    "cachedContents",
    "corpora",
    "fileSearchStores",
    "files",
    "generatedFiles",
    "interactions",
    "models",
    "operations",
    "tunedModels",
];

/// A maker of SDKs and of keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
}

impl Provider {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenAi, Self::Gemini];

    /// Its name in `--upstream`.
    pub fn name(self) -> &'static str {
        self.service().name()
    }

    /// The variable from which the SDK takes its base URL.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
        }
    }

    /// The part of each path that the SDK expects in its base URL.
    pub fn base_path(self) -> &'static str {
        if self == Self::OpenAi { "/v1" } else { "" }
    }

    /// The service that its SDK calls.
    pub(super) fn service(self) -> Service {
        match self {
            Self::Anthropic => Service::Anthropic,
            Self::OpenAi => Service::OpenAi,
            Self::Gemini => Service::Gemini,
        }
    }
}

/// An API with an upstream of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    Anthropic,
    OpenAi,
    Gemini,
    /// Google Cloud, which serves Claude too.
    Vertex,
    /// What Gemini CLI calls after a Google login.
    CodeAssist,
    /// What Codex calls after a ChatGPT login.
    ChatGpt,
    Ollama,
}

impl Service {
    pub const ALL: [Self; 7] = [
        Self::Anthropic,
        Self::OpenAi,
        Self::Gemini,
        Self::Vertex,
        Self::CodeAssist,
        Self::ChatGpt,
        Self::Ollama,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Gemini => "gemini",
            Self::Vertex => "vertex",
            Self::CodeAssist => "code-assist",
            Self::ChatGpt => "chatgpt",
            Self::Ollama => "ollama",
        }
    }

    pub fn provider(self) -> Option<Provider> {
        match self {
            Self::Anthropic => Some(Provider::Anthropic),
            Self::OpenAi | Self::ChatGpt => Some(Provider::OpenAi),
            Self::Gemini | Self::Vertex | Self::CodeAssist => Some(Provider::Gemini),
            Self::Ollama => None,
        }
    }

    pub fn own_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::Vertex => "https://aiplatform.googleapis.com",
            Self::CodeAssist => "https://cloudcode-pa.googleapis.com",
            Self::ChatGpt => "https://chatgpt.com/backend-api/codex",
            Self::Ollama => "http://127.0.0.1:11434",
        }
    }

    /// Its upstream in the settings, if they name one.
    pub fn setting(self, settings: &Settings) -> Option<&str> {
        let url = match self {
            Self::Anthropic => &settings.anthropic_upstream,
            Self::OpenAi => &settings.openai_upstream,
            Self::Gemini => &settings.gemini_upstream,
            Self::Vertex => &settings.vertex_upstream,
            Self::CodeAssist => &settings.code_assist_upstream,
            Self::ChatGpt => &settings.chatgpt_upstream,
            Self::Ollama => &settings.ollama_upstream,
        };
        (!url.is_empty()).then_some(url.as_str())
    }

    /// The version that `path` lacks. Vercel's SDK and Anthropic's for Vertex expect it in their base URL.
    pub fn missing_version(self, path: &str) -> Option<&'static str> {
        let (version, collections): (_, &[&str]) = match self {
            Self::Anthropic => ("/v1", &["messages", "models", "files", "skills"]),
            Self::Gemini => ("/v1beta", &GEMINI_COLLECTIONS),
            Self::Vertex => ("/v1", &["projects", "publishers"]),
            _ => return None,
        };
        let first = path.split('/').nth(1)?;
        collections.contains(&first).then_some(version)
    }
}

/// Whether `host` is one of a provider's own, and so no gateway.
pub fn is_providers_host(host: &str) -> bool {
    let host = format!(".{}", host.trim_end_matches('.').to_ascii_lowercase());
    PROVIDERS_DOMAINS
        .iter()
        .any(|domain| host.ends_with(domain))
}

/// The host of the Vertex location that `path` names. Whatever the path, it is one of Google's.
pub fn regional_vertex_url(path: &str) -> Option<String> {
    let (_, rest) = path.split_once("/locations/")?;
    let location = rest.split('/').next()?;
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    match location {
        "" | "global" => None,
        "us" | "eu" => Some(format!("https://aiplatform.{location}.rep.googleapis.com")),
        _ if location.bytes().all(is_plain) => {
            Some(format!("https://{location}-aiplatform.googleapis.com"))
        }
        _ => None,
    }
}
