//! Gemini CLI, which has a base URL for each kind of login, and takes ours for a kind that it then refuses.

use super::{
    Client, Invocation, dotenv, folder, own_base_url, read_json, surroundings, text_at, variable,
};
use crate::serve::{Provider, Server};
use std::{collections::HashMap, fs, path::PathBuf, process::Command};

/// Stands for the kind of login in the user's settings, for one run.
const LOGIN_OVERRIDE: &str = "GEMINI_CLI_AUTH_OVERRIDE";
/// The base URL of a Google login.
const CODE_ASSIST: &str = "CODE_ASSIST_ENDPOINT";
const VERTEX: &str = "GOOGLE_VERTEX_BASE_URL";
const SYSTEM_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli"
} else {
    "/etc/gemini-cli"
};

pub struct Gemini {
    /// The kind of login that it would have chosen without our base URL, if none is saved.
    unsaved_login: Option<&'static str>,
    /// The variables that get our address. The others stay as the user has them.
    routed: Vec<&'static str>,
    obstacle: Option<String>,
}

/// The `.env` file from which Gemini CLI takes the variables that are not set.
#[derive(Default)]
struct EnvFile {
    path: PathBuf,
    entries: HashMap<String, String>,
}

impl Gemini {
    pub fn find(invocation: &Invocation) -> Self {
        let home = folder("GEMINI_CLI_HOME", "");
        let saved = saved_login(home.join(".gemini/settings.json"));
        let file = EnvFile::find(home);
        let implied = implied_login(&file);
        let key_url = Provider::Gemini.variable();
        let mut routed = Vec::new();
        // Only Gemini CLI knows whether it trusts the file, so a base URL in there is left for it to read.
        let is_filed = variable(key_url).is_none() && file.value(key_url).is_some();
        if !is_filed || invocation.is_redirected(Provider::Gemini) {
            routed.push(key_url);
        }
        if file.or_environment(CODE_ASSIST).is_none() {
            routed.push(CODE_ASSIST);
        }
        if file.or_environment(VERTEX).is_none() && !hides_vertex_region(&file) {
            routed.push(VERTEX);
        }
        let login = saved.as_deref().or(implied);
        let used = match login {
            Some("vertex-ai") => VERTEX,
            Some("gemini-api-key") => key_url,
            _ => CODE_ASSIST,
        };
        let obstacle = if login.is_none() {
            Some("Gemini CLI had no login; set GEMINI_API_KEY, or sign in".into())
        } else if routed.contains(&used) {
            None
        } else if used == key_url {
            Some(own_base_url(
                &file.path.display().to_string(),
                Provider::Gemini,
            ))
        } else {
            Some(format!(
                "Gemini CLI has an endpoint of its own for this login, so {used} was not changed"
            ))
        };
        Self {
            unsaved_login: implied.filter(|_| saved.is_none()),
            routed,
            obstacle,
        }
    }
}

impl Client for Gemini {
    fn prepare(&self, server: &Server, command: &mut Command) {
        if let Some(login) = self.unsaved_login {
            command.env(LOGIN_OVERRIDE, login);
        }
        command.env_remove(Provider::Gemini.variable());
        for name in &self.routed {
            // The other logins' requests were never meant for the base URL of a key.
            if *name == Provider::Gemini.variable() {
                command.env(name, server.base_url(Provider::Gemini));
            } else {
                command.env(name, server.root_url());
            }
        }
    }

    fn obstacle(&self) -> Option<String> {
        self.obstacle.clone()
    }

    fn limits(&self) -> &'static str {
        "From a container sandbox, Gemini CLI cannot reach the proxy."
    }
}

/// The kind of login in the settings that an override would beat.
fn saved_login(user_settings: PathBuf) -> Option<String> {
    let system = variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").map_or_else(
        || PathBuf::from(SYSTEM_FOLDER).join("settings.json"),
        PathBuf::from,
    );
    let defaults = variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH").map_or_else(
        || system.with_file_name("system-defaults.json"),
        PathBuf::from,
    );
    let login_in = |path: &PathBuf| text_at(&read_json(path), "/security/auth/selectedType");
    variable(LOGIN_OVERRIDE).or_else(|| [system, user_settings, defaults].iter().find_map(login_in))
}

/// With a key, the path names no location, and the proxy would call the global host in place of the region's.
fn hides_vertex_region(file: &EnvFile) -> bool {
    let location = file.or_environment("GOOGLE_CLOUD_LOCATION");
    file.or_environment("GOOGLE_API_KEY").is_some()
        && matches!(location.as_deref(), Some("us" | "eu"))
}

/// As `getAuthTypeFromEnv` in Gemini CLI, less the base URL.
fn implied_login(file: &EnvFile) -> Option<&'static str> {
    let is_on = |name| {
        file.or_environment(name)
            .is_some_and(|value| value == "true")
    };
    if is_on("GOOGLE_GENAI_USE_GCA") {
        Some("oauth-personal")
    } else if is_on("GOOGLE_GENAI_USE_VERTEXAI") {
        Some("vertex-ai")
    } else if file.or_environment("GEMINI_API_KEY").is_some() {
        Some("gemini-api-key")
    } else if is_on("CLOUD_SHELL") || is_on("GEMINI_CLI_USE_COMPUTE_ADC") {
        Some("compute-default-credentials")
    } else {
        None
    }
}

impl EnvFile {
    fn find(home: PathBuf) -> Self {
        for folder in surroundings().into_iter().chain([home]) {
            for path in [folder.join(".gemini/.env"), folder.join(".env")] {
                if let Ok(bytes) = fs::read(&path) {
                    let entries = dotenv::parse(&bytes);
                    return Self { path, entries };
                }
            }
        }
        Self::default()
    }

    fn value(&self, name: &str) -> Option<String> {
        let value = self.entries.get(name)?;
        (!value.is_empty()).then(|| value.into())
    }

    fn or_environment(&self, name: &str) -> Option<String> {
        variable(name).or_else(|| self.value(name))
    }
}
