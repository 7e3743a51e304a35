//! What each agent needs, beyond the SDKs' variables, to send its requests through the proxy.
//!
//! A client's files are only read. Its key must reach the place that it would have reached without us, so where
//! that place is in doubt, the client is left to call it directly.

mod claude;
mod codex;
mod dotenv;
mod gemini;
mod opencode;

use super::variable;
use crate::{
    serve::{Provider, Server},
    text::encoding::text_of,
};
use jsonc_parser::{ParseOptions, cst::CstRootNode};
use serde_json::Value;
use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Each takes a package's name, and hands the words after it to that package's program.
const LAUNCHERS: [&str; 3] = ["npx", "bunx", "pnpx"];

pub trait Client {
    /// The base URL that it would call without us, unless that is the provider's own.
    fn upstream(&self, provider: Provider) -> Option<String> {
        variable(provider.variable())
    }

    /// Adds variables and arguments.
    fn prepare(&self, _server: &Server, _command: &mut Command) {}

    /// How many of the user's arguments come before those that `prepare` adds.
    fn place(&self, _invocation: &Invocation) -> usize {
        0
    }

    /// What is known to keep its requests from the proxy.
    fn obstacle(&self) -> Option<String> {
        None
    }

    /// A sentence on the requests that never come to the proxy.
    fn limits(&self) -> &'static str;
}

/// The command line of `serve -- CMD`.
pub struct Invocation<'a> {
    /// The program, or a launcher up to its package. Never empty.
    pub program: &'a [OsString],
    pub arguments: &'a [OsString],
    /// The values of `--upstream`.
    upstreams: &'a [String],
}

impl<'a> Invocation<'a> {
    pub fn new(words: &'a [OsString], upstreams: &'a [String]) -> Option<Self> {
        let mut last = 0;
        if LAUNCHERS.contains(&stem(words.first()?)) {
            let is_operand = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-");
            last = words[1..]
                .iter()
                .position(is_operand)
                .map_or(0, |at| at + 1);
        }
        let (program, arguments) = words.split_at(last + 1);
        Some(Self {
            program,
            arguments,
            upstreams,
        })
    }

    pub fn client(&self) -> Box<dyn Client> {
        match self.name() {
            "claude" | "@anthropic-ai/claude-code" => Box::new(claude::Claude::find(self)),
            "codex" | "@openai/codex" => Box::new(codex::Codex::find(self)),
            "gemini" | "@google/gemini-cli" => Box::new(gemini::Gemini::find(self)),
            "opencode" | "opencode-ai" => Box::new(opencode::OpenCode::find(self)),
            _ => Box::new(Other),
        }
    }

    /// The program's name, or the package's without its version.
    fn name(&self) -> &str {
        let [_launcher, .., package] = self.program else {
            return stem(&self.program[0]);
        };
        // After `--package` comes a package to install, and the program's name is yet to come.
        if self
            .program
            .iter()
            .any(|word| word == "-p" || word == "--package")
        {
            return "";
        }
        let package = package.to_str().unwrap_or_default();
        match package.rsplit_once('@') {
            Some((name, _version)) if !name.is_empty() => name,
            _ => package,
        }
    }

    /// Whether `--upstream` says where this provider's requests go, whatever the client's settings say.
    pub fn is_redirected(&self, provider: Provider) -> bool {
        self.upstreams
            .iter()
            .any(|flag| match flag.split_once('=') {
                Some((name, _)) if !name.contains('/') => {
                    name.eq_ignore_ascii_case(provider.name())
                }
                _ => true,
            })
    }

    /// The arguments that may be options.
    fn options(&self) -> impl Iterator<Item = &'a str> {
        let words = self.arguments.iter().filter_map(|word| word.to_str());
        words.take_while(|word| *word != "--")
    }

    /// The values of an option, given as `--name VALUE`, `--name=VALUE` or `-nVALUE`.
    fn values_of(&self, names: &[&str]) -> Vec<&'a str> {
        let mut values = Vec::new();
        let mut words = self.options();
        while let Some(word) = words.next() {
            for name in names {
                let Some(rest) = word.strip_prefix(name) else {
                    continue;
                };
                if rest.is_empty() {
                    values.extend(words.next());
                } else if let Some(value) = rest.strip_prefix('=') {
                    values.push(value);
                } else if !name.starts_with("--") {
                    values.push(rest);
                }
            }
        }
        values
    }
}

/// Any program that uses an SDK.
struct Other;

impl Client for Other {
    fn limits(&self) -> &'static str {
        "It must take its base URL from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL."
    }
}

/// The obstacle of a base URL that we do not take over unasked.
fn own_base_url(source: &str, provider: Provider) -> String {
    format!(
        "{source} names a base URL of its own; give that URL as --upstream {}=URL",
        provider.name()
    )
}

fn stem(program: &OsString) -> &str {
    let stem = Path::new(program).file_stem().unwrap_or_default();
    stem.to_str().unwrap_or_default()
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

/// The folder that a variable names, or else `usual` in the home folder.
fn folder(name: &str, usual: &str) -> PathBuf {
    variable(name).map_or_else(|| home().join(usual), PathBuf::from)
}

/// The current folder and those around it, nearest first.
fn surroundings() -> Vec<PathBuf> {
    let current = env::current_dir().unwrap_or_default();
    current.ancestors().map(Path::to_path_buf).collect()
}

/// A file without its byte-order mark, and empty if it is missing. A stray byte hides nothing else in it.
fn read_text(path: &Path) -> String {
    text_of(&fs::read(path).unwrap_or_default()).into_owned()
}

/// JSON with comments. `None` if it is something else, and null if it holds no value.
fn parse_json(text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(text, &ParseOptions::default()).ok()?;
    Some(root.to_serde_value().unwrap_or_default())
}

/// What cannot be read is null, and the client's to complain about.
fn read_json(path: &Path) -> Value {
    parse_json(&read_text(path)).unwrap_or_default()
}

/// The string at a JSON pointer, unless it is empty.
fn text_at(settings: &Value, pointer: &str) -> Option<String> {
    let text = settings.pointer(pointer)?.as_str()?;
    (!text.is_empty()).then(|| text.into())
}
