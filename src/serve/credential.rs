//! Whose credentials a request carries, so that none goes to another provider.

use super::{
    request::{parameter, unescape},
    service::Provider,
};
use hyper::{header::AUTHORIZATION, http::request::Parts};

/// The shortest real keys, Google's, have 39 characters. A word well below that is a name, such as `AIzawa`.
const SHORTEST_KEY: usize = 30;

/// A provider whose credentials can be told from others'. OpenAI's look like those of any gateway.
pub struct Issuer {
    pub provider: Provider,
    pub name: &'static str,
    /// Every host under it is the issuer's own.
    pub domain: &'static str,
    /// How its keys and tokens begin.
    prefixes: &'static [&'static str],
    /// Whether a request has a credential in a place where only this provider takes one.
    fills_own_place: fn(&Parts) -> bool,
}

static ISSUERS: [Issuer; 2] = [
    Issuer {
        provider: Provider::Anthropic,
        name: "Anthropic",
        domain: ".anthropic.com",
        prefixes: &["sk-ant-"],
        fills_own_place: |head| {
            let has = |name| head.headers.contains_key(name);
            // Some gateways take a key of their own here, beside the provider's.
            has("x-api-key") && (has("anthropic-version") || !has("authorization"))
        },
    },
    Issuer {
        provider: Provider::Gemini,
        name: "Google",
        domain: ".googleapis.com",
        prefixes: &["AIza", "AQ.", "ya29."],
        fills_own_place: |head| {
            let has = |name| head.headers.contains_key(name);
            let is_googles_client = has("x-goog-api-client") || has("x-goog-user-project");
            has("x-goog-api-key")
                || (is_googles_client && has("authorization"))
                || parameter(&head.uri, "key").is_some()
                || parameter(&head.uri, "access_token").is_some()
        },
    },
];

pub fn issuers(head: &Parts) -> Vec<&'static Issuer> {
    ISSUERS.iter().filter(|issuer| issuer.is_in(head)).collect()
}

impl Issuer {
    fn is_in(&self, head: &Parts) -> bool {
        for (name, value) in &head.headers {
            // Whatever stands in this header is a credential.
            let shortest = if name == AUTHORIZATION {
                0
            } else {
                SHORTEST_KEY
            };
            if self.has_key_in(&String::from_utf8_lossy(value.as_bytes()), shortest) {
                return true;
            }
        }
        let query = unescape(head.uri.query().unwrap_or_default());
        self.has_key_in(&query, SHORTEST_KEY) || (self.fills_own_place)(head)
    }

    fn has_key_in(&self, text: &str, shortest: usize) -> bool {
        // A prefix in the middle of another token, or of a path, is chance.
        let ends_word = |it: char| !it.is_ascii_alphanumeric() && !"-_./+".contains(it);
        text.split(ends_word)
            .filter(|word| word.len() >= shortest)
            .any(|word| self.prefixes.iter().any(|prefix| word.starts_with(prefix)))
    }
}
