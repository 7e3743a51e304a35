//! Codex, which reads no base URL from the environment, and takes any setting after `-c`.

use super::{Client, Invocation, folder, read_text, variable};
use crate::serve::{Provider, Server};
use hyper::Uri;
use std::{path::Path, process::Command};
use toml::{Table, Value};

const SYSTEM_SETTINGS: &str = "/etc/codex/config.toml";
const BUILT_IN_PROVIDER: &str = "openai";
const HEADLESS_KEY: &str = "CODEX_API_KEY";
const BUILT_IN_URL: &str = "openai_base_url";
/// The provider that we define where Codex has no login.
const KEY_PROVIDER: &str = "model_providers.omnicompress";
/// These subcommands take another program's command line, in which `-c` is that program's.
const RUNS_PROGRAMS: [&str; 3] = ["sandbox", "mcp", "debug"];

pub struct Codex {
    route: Route,
    upstream: Option<String>,
}

enum Route {
    /// The setting that holds the base URL of the provider in use.
    Setting(String),
    /// The built-in provider, with this key under the name that `codex exec` reads.
    HeadlessKey(String),
    /// A provider of ours, with the key in this variable. In a terminal, the built-in one would ask for a login.
    Key(&'static str),
    /// Not through the proxy, for this reason.
    Direct(String),
}

/// Sources of settings, strongest first.
struct Layers(Vec<Table>);

impl Codex {
    pub fn find(invocation: &Invocation) -> Self {
        let home = folder("CODEX_HOME", ".codex");
        let overrides = invocation.values_of(&["-c", "--config"]);
        let layers = Layers::read(invocation, &home, &overrides);
        if invocation.options().any(|word| word == "--oss") {
            return Self::direct("with --oss, Codex calls its local model directly".into());
        }
        // A provider or a base URL that is given for this one run stays as it is.
        let key_of = |setting: &str| {
            setting
                .split('=')
                .next()
                .unwrap_or_default()
                .trim()
                .to_string()
        };
        let mut keys = overrides.iter().map(|setting| key_of(setting));
        if let Some(key) =
            keys.find(|key| key == BUILT_IN_URL || key.starts_with("model_providers"))
        {
            return Self::direct(format!(
                "`-c {key}` beats the proxy's address; put that setting in Codex's config.toml"
            ));
        }
        match layers.text(&["model_provider"]) {
            Some(id) if id != BUILT_IN_PROVIDER => Self::with_provider(&id, &layers),
            _ => Self::with_openai(invocation, &home, &layers),
        }
    }

    fn with_provider(id: &str, layers: &Layers) -> Self {
        let upstream = layers.text(&["model_providers", id, "base_url"]);
        // `-c` splits its key at each dot, and knows no quotes.
        if upstream.is_none() || id.contains('.') {
            return Self::direct(format!(
                "the base URL of Codex's provider \"{id}\" cannot be replaced"
            ));
        }
        Self {
            route: Route::Setting(format!("model_providers.{id}.base_url")),
            upstream,
        }
    }

    fn with_openai(invocation: &Invocation, home: &Path, layers: &Layers) -> Self {
        let upstream = layers.text(&[BUILT_IN_URL]);
        let store = layers.text(&["cli_auth_credentials_store"]);
        let is_headless = invocation
            .options()
            .any(|word| matches!(word, "exec" | "e" | "review"));
        let may_have_login = home.join("auth.json").exists()
            || store.is_some_and(|store| store != "file")
            || variable("CODEX_ACCESS_TOKEN").is_some()
            || (is_headless && variable(HEADLESS_KEY).is_some());
        let mut keys = [HEADLESS_KEY, "OPENAI_API_KEY"].into_iter();
        let key = keys.find_map(|name| Some((name, variable(name)?)));
        let Some((name, key)) = key.filter(|_| !may_have_login) else {
            return Self {
                route: Route::Setting(BUILT_IN_URL.into()),
                upstream,
            };
        };
        Self {
            route: if is_headless {
                Route::HeadlessKey(key)
            } else {
                Route::Key(name)
            },
            // A key in the environment belongs to the base URL beside it.
            upstream: upstream.or_else(|| variable(Provider::OpenAi.variable())),
        }
    }

    fn direct(reason: String) -> Self {
        Self {
            route: Route::Direct(reason),
            upstream: variable(Provider::OpenAi.variable()),
        }
    }

    fn base_url(&self, server: &Server) -> String {
        let url = server.base_url(Provider::OpenAi);
        // To a URL without a path, Codex adds no `/v1`.
        let own = self
            .upstream
            .as_ref()
            .and_then(|own| own.parse::<Uri>().ok());
        if matches!(self.route, Route::Setting(_)) && own.is_some_and(|own| own.path() == "/") {
            return url.trim_end_matches(Provider::OpenAi.base_path()).into();
        }
        url
    }
}

impl Client for Codex {
    fn upstream(&self, provider: Provider) -> Option<String> {
        if provider == Provider::OpenAi {
            return self.upstream.clone();
        }
        variable(provider.variable())
    }

    fn prepare(&self, server: &Server, command: &mut Command) {
        let url = self.base_url(server);
        // A value that is no TOML is taken as a string, so none needs quotes.
        let settings = match &self.route {
            Route::Setting(key) => vec![format!("{key}={url}")],
            Route::HeadlessKey(key) => {
                command.env(HEADLESS_KEY, key);
                vec![format!("{BUILT_IN_URL}={url}")]
            }
            Route::Key(key) => vec![
                "model_provider=omnicompress".into(),
                // By this name Codex knows which features the API has.
                format!("{KEY_PROVIDER}.name=OpenAI"),
                format!("{KEY_PROVIDER}.base_url={url}"),
                format!("{KEY_PROVIDER}.env_key={key}"),
                format!("{KEY_PROVIDER}.env_http_headers.OpenAI-Organization=OPENAI_ORGANIZATION"),
                format!("{KEY_PROVIDER}.env_http_headers.OpenAI-Project=OPENAI_PROJECT"),
            ],
            Route::Direct(_) => return,
        };
        for setting in settings {
            command.arg("-c").arg(setting);
        }
    }

    /// After the user's last `-c`. A later one could undo ours, as could any after a subcommand in some releases.
    fn place(&self, invocation: &Invocation) -> usize {
        let mut place = 0;
        for (index, word) in invocation.arguments.iter().enumerate() {
            let word = word.to_string_lossy();
            if word == "--" || RUNS_PROGRAMS.contains(&&*word) {
                break;
            }
            if word == "-c" || word == "--config" {
                place = index + 2;
            } else if word.starts_with("-c") || word.starts_with("--config=") {
                place = index + 1;
            }
        }
        place.min(invocation.arguments.len())
    }

    fn obstacle(&self) -> Option<String> {
        match &self.route {
            Route::Direct(reason) => Some(reason.clone()),
            _ => None,
        }
    }

    fn limits(&self) -> &'static str {
        "Codex's cloud and remote sessions call the model from another machine."
    }
}

impl Layers {
    fn read(invocation: &Invocation, home: &Path, overrides: &[&str]) -> Self {
        let mut layers = Vec::new();
        for setting in overrides.iter().rev() {
            let (key, value) = setting.split_once('=').unwrap_or_default();
            let as_string = || format!("{key}={}", Value::from(value.trim())).parse();
            layers.extend(setting.parse::<Table>().or_else(|_| as_string()));
        }
        let profile = invocation.values_of(&["-p", "--profile"]).pop();
        let mut files =
            Vec::from_iter(profile.map(|name| home.join(format!("{name}.config.toml"))));
        if !invocation
            .options()
            .any(|word| word == "--ignore-user-config")
        {
            files.push(home.join("config.toml"));
        }
        files.push(SYSTEM_SETTINGS.into());
        for file in files {
            layers.extend(read_text(&file).parse::<Table>());
        }
        Self(layers)
    }

    fn text(&self, keys: &[&str]) -> Option<String> {
        let (first, rest) = keys.split_first()?;
        self.0.iter().find_map(|layer| {
            let mut value = layer.get(*first)?;
            for key in rest {
                value = value.get(key)?;
            }
            value
                .as_str()
                .filter(|text| !text.is_empty())
                .map(String::from)
        })
    }
}
