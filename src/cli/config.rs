//! `omnicompress config`.

use super::{screen, warn};
use crate::{
    compat,
    output::filter::Scope,
    session::sources::{self, Standing},
    settings::{Settings, edit, files},
    store::{self, Home, trust::Trust},
    text::{keys, mistakes::suggest},
};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::{
    fs,
    io::{self, Read, Write},
    path::PathBuf,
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

pub fn main(args: Args) -> Result<ExitCode> {
    match args.command.as_ref().unwrap_or(&Command::Show) {
        Command::Show => show(args.json)?,
        Command::Get { key } => {
            let settings = serde_json::to_value(super::load().settings())?;
            let value = lookup(&settings, key)?;
            writeln!(
                io::stdout(),
                "{}",
                value
                    .as_str()
                    .filter(|_| !args.json)
                    .map_or(value.to_string(), String::from)
            )?;
        }
        Command::Set { key, value } => change(&args, &keys::nest(key, parse_value(key, value)?))?,
        Command::Unset { key } => change(&args, &keys::nest(key, Value::Null))?,
        Command::Validate { file } => return validate(file.clone()),
        Command::Import { file } => {
            let mut bytes = Vec::new();
            super::filter::open(file.as_deref())?.read_to_end(&mut bytes)?;
            let theirs: serde_json::Map<String, Value> =
                serde_json::from_str(&crate::text::encoding::text_of(&bytes))
                    .context("invalid settings JSON")?;
            let (changes, ignored) = compat::settings::translate(&theirs.into());
            change(&args, &changes)?;
            keys::leaves(&changes)
                .iter()
                .try_for_each(|(key, value)| writeln!(io::stdout(), "{key} = {value}"))?;
            if !ignored.is_empty() {
                warn(format_args!(
                    "not imported, having no counterpart here: {}",
                    ignored.join(", ")
                ));
            }
        }
        Command::Path => writeln!(io::stdout(), "{}", target(&args)?.display())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn target(args: &Args) -> Result<PathBuf> {
    match args.project {
        true => Ok(sources::project_folders()
            .pop()
            .context("there is no working directory")?
            .join(".omnicompress")
            .join("config.toml")),
        false => Ok(files::global(&Home::require()?)),
    }
}

fn change(args: &Args, changes: &Value) -> Result<()> {
    let (home, path) = (Home::require()?, target(args)?);
    let _lock = store::lock(&files::global(&home))?;
    let is_unseen = sources::find(Some(&home))
        .0
        .iter()
        .any(|file| file.path == path && file.standing != Standing::Trusted);
    edit::apply(&path, changes)?;
    // The user's own edit keeps a project's file trusted, and does not make it so.
    if args.project && !is_unseen {
        let bytes = fs::read(&path)?;
        Trust::edit(&home, |trust| trust.grant(&path, &bytes))?;
    }
    Ok(())
}

fn lookup<'v>(settings: &'v Value, key: &str) -> Result<&'v Value> {
    settings
        .pointer(&format!("/{}", key.replace('.', "/")))
        .with_context(|| {
            let keys = keys::leaves(settings);
            format!(
                "unknown key \"{key}\"{}",
                suggest(key, keys.iter().map(|(key, _)| key.as_str()))
            )
        })
}

fn parse_value(key: &str, text: &str) -> Result<Value> {
    let defaults = serde_json::to_value(
        Settings::default()
            .with(json!({ "profiles": { key.split('.').nth(1).unwrap_or_default(): {} } }))?,
    )?;
    // Tables whose keys are the user's own have no defaults to go by.
    let is_open = key
        .rsplit_once('.')
        .is_some_and(|(table, _)| lookup(&defaults, table).is_ok_and(|table| *table == json!({})));
    let default = if is_open {
        &Value::Null
    } else {
        lookup(&defaults, key)?
    };
    let literal = toml::from_str::<Value>(&format!("value = {text}"))
        .ok()
        .and_then(|mut table| table.get_mut("value").map(Value::take));
    Ok(
        match (
            default,
            literal.or_else(|| text.to_lowercase().parse().ok()),
        ) {
            (Value::String(_), Some(Value::String(quoted))) => quoted.into(),
            (Value::Array(_), Some(Value::Array(items))) => items.into(),
            (Value::Array(_), _) => text
                .split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .collect(),
            (Value::String(_), _) | (_, None) => text.into(),
            (_, Some(value)) => value,
        },
    )
}

fn show(json: bool) -> Result<()> {
    let compressor = super::load();
    let settings = serde_json::to_value(compressor.settings())?;
    let in_force = sources::find(compressor.home())
        .0
        .into_iter()
        .filter(|file| file.is_settings && file.standing == Standing::Trusted);
    let files: Vec<_> = in_force
        .filter_map(|file| Some((files::parse(&file.path, &file.bytes).ok()?, file)))
        .collect();
    let origin = |key: &str| match files.iter().find(|(keys, _)| lookup(keys, key).is_ok()) {
        Some((_, file)) => {
            format!(
                "{} ({})",
                if file.scope == Scope::Project {
                    "project"
                } else {
                    "global"
                },
                file.path.display()
            )
        }
        None => "default".into(),
    };
    let rows = keys::leaves(&settings);
    match json {
        true => screen::json(
            &rows
                .iter()
                .map(|(key, value)| {
                    (
                        key.clone(),
                        json!({ "value": value, "origin": origin(key) }),
                    )
                })
                .collect::<Value>(),
        ),
        false => screen::table(
            &["KEY", "ORIGIN", "VALUE"],
            rows.iter()
                .map(|(key, value)| vec![key.clone(), origin(key), value.to_string()]),
        ),
    }
}

fn validate(file: Option<PathBuf>) -> Result<ExitCode> {
    let found = || {
        sources::find(Home::locate().as_ref())
            .0
            .into_iter()
            .filter(|file| file.is_settings)
            .map(|file| file.path)
            .rev()
            .collect()
    };
    let mut settings = Settings::default();
    let paths: Vec<PathBuf> = file.map_or_else(found, |file| vec![file]);
    for path in &paths {
        let Ok(bytes) = fs::read(path) else {
            bail!("cannot read {}", path.display())
        };
        let checked = files::parse(path, &bytes)
            .and_then(|keys| settings.with(keys))
            .and_then(|merged| {
                merged
                    .check()
                    .map_err(|error| error.in_setting(path.display()))?;
                Ok(merged)
            });
        match checked {
            Ok(merged) => settings = merged,
            Err(error) => {
                warn(format_args!("{error:#}"));
                return Ok(ExitCode::FAILURE);
            }
        }
        writeln!(io::stdout(), "{} is valid", path.display())?;
    }
    if paths.is_empty() {
        writeln!(
            io::stdout(),
            "there is no settings file, so the defaults apply"
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
