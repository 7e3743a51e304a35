//! Claude Code, in which `env` in any settings file beats the environment, and `--settings` beats those files.

use super::{
    Client, Invocation, folder, home, own_base_url, parse_json, read_json, surroundings, text_at,
    variable,
};
use crate::serve::{Provider, Server};
use serde_json::{Value, json};
use std::{path::Path, process::Command};

const BASE_URL: &str = "/env/ANTHROPIC_BASE_URL";
/// Each makes Claude Code call a cloud's own API, with another base URL.
const CLOUD_SWITCHES: [&str; 3] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];

#[derive(Default)]
pub struct Claude {
    /// The base URL in its settings, which we replace and call in its stead.
    replaced: Option<String>,
    obstacle: Option<String>,
}

/// One source of settings.
struct Layer {
    name: String,
    settings: Value,
    is_from_project: bool,
}

impl Claude {
    pub fn find(invocation: &Invocation) -> Self {
        let given = invocation.values_of(&["--settings"]).pop();
        let mut layers = Vec::from_iter(given.map(Layer::given));
        layers.extend(files(invocation));
        if let Some(switch) = CLOUD_SWITCHES.iter().find(|name| is_on(name, &layers)) {
            return Self::blocked(format!(
                "with {switch}, Claude Code calls that cloud directly"
            ));
        }
        for layer in layers {
            let Some(url) = text_at(&layer.settings, BASE_URL) else {
                continue;
            };
            // Only the last `--settings` counts, and the user's may hold permission rules.
            if given.is_some() {
                return Self::blocked(format!(
                    "{} sets ANTHROPIC_BASE_URL, which cannot be replaced beside your --settings; \
                     set it in the environment instead",
                    layer.name
                ));
            }
            // Claude Code asks whether a project is trusted before it sends a key to that project's URL.
            if layer.is_from_project && !invocation.is_redirected(Provider::Anthropic) {
                return Self::blocked(own_base_url(&layer.name, Provider::Anthropic));
            }
            return Self {
                replaced: Some(url),
                obstacle: None,
            };
        }
        Self::default()
    }

    fn blocked(obstacle: String) -> Self {
        Self {
            replaced: None,
            obstacle: Some(obstacle),
        }
    }
}

impl Client for Claude {
    fn upstream(&self, provider: Provider) -> Option<String> {
        match &self.replaced {
            Some(url) if provider == Provider::Anthropic => Some(url.clone()),
            _ => variable(provider.variable()),
        }
    }

    fn prepare(&self, server: &Server, command: &mut Command) {
        if self.replaced.is_some() {
            let url = server.base_url(Provider::Anthropic);
            let settings = json!({ "env": { "ANTHROPIC_BASE_URL": url } });
            command.arg("--settings").arg(settings.to_string());
        }
    }

    fn obstacle(&self) -> Option<String> {
        self.obstacle.clone()
    }

    fn limits(&self) -> &'static str {
        "A base URL in Claude Code's managed settings cannot be replaced."
    }
}

impl Layer {
    /// The value of `--settings`, which is JSON or a path.
    fn given(value: &str) -> Self {
        if !value.trim_start().starts_with('{') {
            return Self::file(Path::new(value), false);
        }
        Self {
            name: "an argument".into(),
            settings: parse_json(value).unwrap_or_default(),
            is_from_project: false,
        }
    }

    fn file(path: &Path, is_from_project: bool) -> Self {
        Self {
            name: path.display().to_string(),
            settings: read_json(path),
            is_from_project,
        }
    }
}

/// The settings files that are in force, strongest first.
fn files(invocation: &Invocation) -> Vec<Layer> {
    let sources = invocation.values_of(&["--setting-sources"]).pop();
    let is_read =
        |source| sources.is_none_or(|list| list.split(',').any(|own| own.trim() == source));
    let user = folder("CLAUDE_CONFIG_DIR", ".claude").join("settings.json");
    let home = home().canonicalize().unwrap_or_default();
    let mut layers = Vec::new();
    for project in surroundings() {
        if is_read("local") {
            layers.push(Layer::file(
                &project.join(".claude/settings.local.json"),
                true,
            ));
        }
        // In the home folder, this file is the user's.
        if is_read("project") && project != home {
            layers.push(Layer::file(&project.join(".claude/settings.json"), true));
        }
    }
    if is_read("user") {
        layers.push(Layer::file(&user, false));
    }
    let state = folder("CLAUDE_CONFIG_DIR", "").join(".claude.json");
    layers.push(Layer::file(&state, false));
    layers
}

fn is_on(switch: &str, layers: &[Layer]) -> bool {
    let pointer = format!("/env/{switch}");
    let set = layers
        .iter()
        .find_map(|layer| text_at(&layer.settings, &pointer));
    set.or_else(|| variable(switch))
        .is_some_and(|value| matches!(&*value.to_ascii_lowercase(), "1" | "true" | "yes" | "on"))
}
