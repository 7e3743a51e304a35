//! The `serve` settings. They are known without the feature too, so that one file suits every build.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub listen: String,
    /// Each is the base URL that the provider's SDK would be given; empty for the provider's own.
    pub anthropic_upstream: String,
    pub openai_upstream: String,
    pub gemini_upstream: String,
    pub vertex_upstream: String,
    pub code_assist_upstream: String,
    pub chatgpt_upstream: String,
    pub ollama_upstream: String,
    /// The largest body that is read into memory, before and after decompression.
    pub max_body_mb: usize,
    /// How long a client may keep the proxy waiting.
    pub client_timeout_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:20129".into(),
            anthropic_upstream: String::new(),
            openai_upstream: String::new(),
            gemini_upstream: String::new(),
            vertex_upstream: String::new(),
            code_assist_upstream: String::new(),
            chatgpt_upstream: String::new(),
            ollama_upstream: String::new(),
            max_body_mb: 64,
            client_timeout_seconds: 60,
        }
    }
}
