//! `omnicompress config`.

mod value;

use super::{filter::open, load, screen, warn};
use crate::{
    Error, compat,
    output::filter::Scope,
    session::sources::{self, UserFile},
    settings::{Settings, edit, files},
    store::{self, Home, trust::Trust},
    text::{encoding::text_of, keys},
};
use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};
use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// Change the project's settings, not the global ones
    #[arg(long, global = true)]
    project: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show every effective value and its origin (the default)
    Show,
    /// Print one value
    Get {
        /// A dotted key, such as rtk.intensity
        key: String,
    },
    /// Set one value
    Set {
        /// A dotted key, such as rtk.intensity
        key: String,
        /// A TOML value; plain words are a string, or a comma-separated list
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Remove one value
    Unset {
        /// A dotted key
        key: String,
    },
    /// Check settings files
    Validate {
        /// Check just this file
        file: Option<PathBuf>,
    },
    /// Take over OmniRoute's settings JSON
    Import {
        /// The JSON [default: standard input]
        file: Option<PathBuf>,
    },
    /// Print the path of the settings file
    Path,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    match args.command.as_ref().unwrap_or(&Command::Show) {
        Command::Show => show(args)?,
        Command::Get { key } => get(args, key)?,
        Command::Set { key, value } => change(args, &keys::nest(key, value::parse(key, value)?))?,
        Command::Unset { key } => change(args, &keys::nest(key, Value::Null))?,
        Command::Validate { file } => return validate(file.as_deref()),
        Command::Import { file } => import(args, file.as_deref())?,
        Command::Path => writeln!(io::stdout(), "{}", target(args)?.display())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The settings files that exist, the one that wins first.
fn settings_files(home: Option<&Home>) -> Vec<UserFile> {
    let mut files = sources::find(home).files;
    files.retain(|file| file.is_settings);
    files
}

fn show(args: &Args) -> Result<()> {
    let compressor = load();
    let settings = serde_json::to_value(compressor.settings())?;
    let mut in_force = Vec::new();
    for file in settings_files(compressor.home()) {
        if file.is_trusted()
            && let Ok(keys) = files::parse(&file.path, &file.bytes)
        {
            in_force.push((file, keys));
        }
    }
    let leaves = keys::leaves(&settings);
    if args.json {
        let mut shown = Map::new();
        for (key, value) in leaves {
            let origin = origin_of(&key, &in_force);
            shown.insert(key, json!({ "value": value, "origin": origin }));
        }
        return screen::json(&shown);
    }
    let rows = leaves
        .iter()
        .map(|(key, value)| vec![key.clone(), origin_of(key, &in_force), value.to_string()]);
    screen::table(&["KEY", "ORIGIN", "VALUE"], rows)
}

fn origin_of(key: &str, in_force: &[(UserFile, Value)]) -> String {
    for (file, keys) in in_force {
        if value::get(keys, key).is_some() {
            let scope = match file.scope {
                Scope::Project => "project",
                _ => "global",
            };
            return format!("{scope} ({})", file.path.display());
        }
    }
    "default".into()
}

fn get(args: &Args, key: &str) -> Result<()> {
    let settings = serde_json::to_value(load().settings())?;
    match value::require(&settings, key)? {
        Value::String(text) if !args.json => writeln!(io::stdout(), "{text}")?,
        value => writeln!(io::stdout(), "{value}")?,
    }
    Ok(())
}

/// The file that a change goes to.
fn target(args: &Args) -> Result<PathBuf> {
    if args.project {
        sources::project_settings().context("there is no working directory")
    } else {
        Ok(files::global(&Home::require()?))
    }
}

fn change(args: &Args, changes: &Value) -> Result<()> {
    let home = Home::require()?;
    let path = target(args)?;
    let _lock = store::lock(&files::global(&home))?;
    let was_untrusted = settings_files(Some(&home))
        .iter()
        .any(|file| file.path == path && !file.is_trusted());
    edit::apply(&path, changes)?;
    // The user's own edit keeps a project's file trusted, and does not make it so.
    if args.project && !was_untrusted {
        let bytes = fs::read(&path)?;
        Trust::edit(&home, |trust| trust.grant(&path, &bytes))?;
    }
    Ok(())
}

fn import(args: &Args, file: Option<&Path>) -> Result<()> {
    let mut bytes = Vec::new();
    open(file)?.read_to_end(&mut bytes)?;
    let theirs: Map<String, Value> =
        serde_json::from_str(&text_of(&bytes)).context("invalid settings JSON")?;
    let (changes, ignored) = compat::settings::translate(&theirs.into());
    change(args, &changes)?;
    for (key, value) in keys::leaves(&changes) {
        writeln!(io::stdout(), "{key} = {value}")?;
    }
    if !ignored.is_empty() {
        warn(format_args!(
            "not imported, having no counterpart here: {}",
            ignored.join(", ")
        ));
    }
    Ok(())
}

fn validate(file: Option<&Path>) -> Result<ExitCode> {
    let paths: Vec<PathBuf> = match file {
        Some(file) => vec![file.into()],
        None => {
            // The global file comes first, since a project's may name a profile that it defines.
            let files = settings_files(Home::locate().as_ref());
            files.into_iter().rev().map(|file| file.path).collect()
        }
    };
    if paths.is_empty() {
        writeln!(
            io::stdout(),
            "there is no settings file, so the defaults apply"
        )?;
    }
    let mut settings = Settings::default();
    for path in &paths {
        let Ok(bytes) = fs::read(path) else {
            bail!("cannot read {}", path.display())
        };
        match with_file(&settings, path, &bytes) {
            Ok(merged) => settings = merged,
            Err(error) => {
                warn(error);
                return Ok(ExitCode::FAILURE);
            }
        }
        writeln!(io::stdout(), "{} is valid", path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// `settings` with the keys of a file, if the result is valid.
fn with_file(settings: &Settings, path: &Path, bytes: &[u8]) -> Result<Settings, Error> {
    let merged = settings.with(files::parse(path, bytes)?)?;
    merged
        .check()
        .map_err(|error| error.in_setting(path.display()))?;
    Ok(merged)
}
