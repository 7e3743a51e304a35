//! OpenCode, whose Google provider reads no variable, and in which a provider's `baseURL` beats the others'.

use super::{
    Client, Invocation, folder, home, own_base_url, parse_json, read_json, read_text, surroundings,
    text_at, variable,
};
use crate::serve::{Provider, Server};
use serde_json::{Value, json};
use std::{path::PathBuf, process::Command};

/// Settings as text, which beat those in files.
const INLINE_SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";
const GOOGLE_KEYS: [&str; 3] = [
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
];
/// Each provider with OpenCode's name for it, and what its SDK expects after our base URL.
const PROVIDERS: [(Provider, &str, &str); 3] = [
    (Provider::Anthropic, "anthropic", "/v1"),
    (Provider::OpenAi, "openai", ""),
    (Provider::Gemini, "google", "/v1beta"),
];

pub struct OpenCode {
    inline: Value,
    /// The providers that get our address as their `baseURL`.
    replaced: Vec<Provider>,
    obstacle: Option<String>,
}

/// One source of settings.
struct Layer {
    name: String,
    /// `None` if they are no JSON, which they may still become once OpenCode has replaced `{env:…}` and `{file:…}`.
    settings: Option<Value>,
}

impl OpenCode {
    pub fn find(invocation: &Invocation) -> Self {
        let inline = variable(INLINE_SETTINGS).map_or(Some(json!({})), |text| parse_json(&text));
        let mut layers = vec![Layer {
            name: INLINE_SETTINGS.into(),
            settings: inline.clone(),
        }];
        for path in files(invocation) {
            layers.push(Layer {
                name: path.display().to_string(),
                settings: parse_json(&read_text(&path)),
            });
        }
        let unread = layers.iter().find(|layer| layer.settings.is_none());
        let mut replaced = Vec::new();
        let mut obstacle = None;
        for (provider, id, _) in PROVIDERS {
            let is_redirected = invocation.is_redirected(provider);
            if let Some(setter) = layers.iter().find(|layer| layer.names_base_url(id)) {
                if is_redirected {
                    replaced.push(provider);
                } else {
                    obstacle = Some(own_base_url(&setter.name, provider));
                }
            } else if provider == Provider::Gemini && calls_google(invocation) {
                if !is_redirected && let Some(layer) = unread {
                    obstacle = Some(format!(
                        "{} is no plain JSON and may name a base URL for google, so that provider was left alone; \
                         give its URL as --upstream gemini=URL",
                        layer.name
                    ));
                } else {
                    replaced.push(provider);
                }
            }
        }
        Self {
            inline: inline.unwrap_or_default(),
            replaced,
            obstacle,
        }
    }
}

impl Client for OpenCode {
    fn prepare(&self, server: &Server, command: &mut Command) {
        if self.replaced.is_empty() {
            return;
        }
        let mut settings = self.inline.clone();
        for (provider, id, version) in PROVIDERS {
            if !self.replaced.contains(&provider) {
                continue;
            }
            // Settings that we cannot read are OpenCode's to complain about.
            let Some(slot) = slot(&mut settings, &["provider", id, "options", "baseURL"]) else {
                return;
            };
            *slot = format!("{}{version}", server.base_url(provider)).into();
        }
        command.env(INLINE_SETTINGS, settings.to_string());
    }

    fn obstacle(&self) -> Option<String> {
        self.obstacle.clone()
    }

    fn limits(&self) -> &'static str {
        "Only OpenCode's providers anthropic, openai and google are routed, with API keys."
    }
}

impl Layer {
    /// Whether it has one for the provider, or for one of that provider's models.
    fn names_base_url(&self, id: &str) -> bool {
        let Some(settings) = &self.settings else {
            return false;
        };
        let provider = &settings["provider"][id];
        let mut models = provider["models"].as_object().into_iter().flatten();
        text_at(provider, "/options/baseURL").is_some()
            || text_at(provider, "/api").is_some()
            || models.any(|(_, model)| text_at(model, "/provider/api").is_some())
    }
}

/// Whether it has a key for Google's own API. Naming a provider without one would offer models that cannot answer.
fn calls_google(invocation: &Invocation) -> bool {
    let logins = read_json(&folder("XDG_DATA_HOME", ".local/share").join("opencode/auth.json"));
    let has_key = logins["google"]["type"] == "api"
        || GOOGLE_KEYS.iter().any(|name| variable(name).is_some());
    if invocation.is_redirected(Provider::Gemini) {
        return has_key;
    }
    // An organisation's settings come from its server, and may name a gateway.
    let mut all = logins
        .as_object()
        .into_iter()
        .flat_map(|logins| logins.values());
    let is_managed = all.any(|login| login["type"] == "wellknown");
    // OpenCode does not read this variable, so its key is not meant for that upstream.
    has_key && !is_managed && variable(Provider::Gemini.variable()).is_none()
}

/// Every file that OpenCode may take settings from.
fn files(invocation: &Invocation) -> Vec<PathBuf> {
    let global = folder("XDG_CONFIG_HOME", ".config").join("opencode");
    let mut files = vec![global.join("config.json")];
    files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
    let mut folders = vec![global, home().join(".opencode")];
    folders.extend(variable("OPENCODE_CONFIG_DIR").map(PathBuf::from));
    let mut projects = surroundings();
    // An argument may name the project.
    for word in invocation.options().chain(invocation.values_of(&["--dir"])) {
        if let Ok(named) = PathBuf::from(word).canonicalize() {
            projects.extend(named.ancestors().map(PathBuf::from));
        }
    }
    for project in projects {
        folders.extend([project.join(".opencode"), project]);
    }
    for folder in folders {
        files.extend([folder.join("opencode.json"), folder.join("opencode.jsonc")]);
    }
    files
}

/// The place at the end of these keys, which are added where they are missing.
fn slot<'a>(mut value: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    for key in keys {
        value = value.as_object_mut()?.entry(*key).or_insert(json!({}));
    }
    Some(value)
}
