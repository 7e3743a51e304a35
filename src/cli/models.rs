//! `omnicompress models`.

use super::{screen, warn};
use crate::{
    model::{
        Model,
        install::{Manifest, Models, Progress},
    },
    prose::scored::{Name, Scored, Scorer, Settings, select},
    store::Home,
    text::encoding::text_of,
};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download a model from Hugging Face, verify it and make it ready
    Pull {
        /// bert-multilingual, tinybert or bert-base [default: llmlingua.model]
        name: Option<Name>,
    },
    /// List the models, and which are installed
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Delete a model
    Remove {
        /// The model
        name: Name,
    },
    /// Print each word's score and the model's own verdict, before any protection, as JSON Lines
    Score {
        /// The text [default: standard input]
        #[arg(value_hint = clap::ValueHint::FilePath)]
        file: Option<PathBuf>,
        /// Read one text per line, as a JSON string
        #[arg(long)]
        jsonl: bool,
    },
}

pub fn main(command: Command) -> Result<()> {
    let compressor = super::load();
    let (settings, scorer) = (
        &compressor.settings().engines.llmlingua,
        &Model::new(compressor.home().cloned()),
    );
    let models = || Home::require().map(|home| Models::new(&home));
    match command {
        Command::Pull { name } => {
            pull(&models()?, name.unwrap_or(settings.model), settings, scorer)
        }
        Command::List { json } => list(&models()?, settings, json),
        Command::Remove { name } => {
            let state = if models()?.remove(name)? {
                "was removed"
            } else {
                "is not installed"
            };
            Ok(writeln!(io::stdout(), "{name} {state}")?)
        }
        Command::Score { file, jsonl } => score(file.as_deref(), jsonl, settings, scorer),
    }
}

fn pull(models: &Models, name: Name, settings: &Settings, scorer: &Model) -> Result<()> {
    let bar = Bar(ProgressBar::no_length());
    let pulled = models.pull(name, &bar);
    bar.0.finish_and_clear();
    let state = if pulled? {
        "installed"
    } else {
        "already installed"
    };
    writeln!(
        io::stdout(),
        "{name} is {state} in {}",
        models.folder(name).display()
    )?;
    if name != settings.model {
        writeln!(
            io::stdout(),
            "To use it, run: omnicompress config set llmlingua.model {name}"
        )?;
    }
    _ = scorer
        .runtime()
        .inspect_err(|error| warn(format_args!("{error:#}")));
    Ok(())
}

fn list(models: &Models, settings: &Settings, as_json: bool) -> Result<()> {
    let entries = Name::all().map(|name| {
        let (folder, model) = (models.folder(name), name.model());
        let manifest = Manifest::read(&folder)
            .ok()
            .flatten()
            .filter(|own| own.verify_sizes(&folder).is_ok());
        let state = match &manifest {
            Some(_) => "installed",
            None if folder.exists() => "damaged",
            None => "not installed",
        };
        json!({
            "name": name,
            "repository": model.repository,
            "state": state,
            "selected": name == settings.model && settings.model_path.is_empty(),
            "downloadMb": model.download_mb,
            "diskMb": manifest.as_ref().map_or(0, |own| own.bytes().div_ceil(1_000_000)),
            "commit": manifest.as_ref().map(|own| &own.commit),
            "path": folder.to_string_lossy(),
        })
    });
    if as_json {
        return screen::json(&entries.collect::<Value>());
    }
    let row = |entry: Value| {
        let cell = |key| {
            entry[key]
                .as_str()
                .map_or_else(|| entry[key].to_string(), String::from)
        };
        let name = cell("name") + if entry["selected"] == true { " *" } else { "" };
        vec![
            name,
            cell("state"),
            cell("downloadMb"),
            cell("diskMb"),
            cell("repository"),
        ]
    };
    screen::table(
        &["MODEL", "STATE", "DOWNLOAD MB", "DISK MB", "REPOSITORY"],
        entries.map(row),
    )
}

fn score(file: Option<&Path>, jsonl: bool, settings: &Settings, scorer: &Model) -> Result<()> {
    let mut bytes = Vec::new();
    super::filter::open(file)?.read_to_end(&mut bytes)?;
    let input = text_of(&bytes);
    let parse = |(at, line)| {
        serde_json::from_str(line).with_context(|| format!("line {} is no JSON string", at + 1))
    };
    let lines = input
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty());
    let texts: Vec<String> = if jsonl {
        lines.map(parse).collect::<Result<_>>()?
    } else {
        vec![input.to_string()]
    };
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let Scored { scores, failure } = scorer.score(
        &texts,
        &Settings {
            timeout_ms: 0,
            ..settings.clone()
        },
    );
    if let Some(failure) = failure {
        anyhow::bail!(failure);
    }
    for (text, scores) in texts.iter().zip(scores.iter().flatten()) {
        let words = select::verdicts(text, scores, settings.compression_rate.0)
            .into_iter()
            .map(|own| json!({ "word": text[own.word.range()], "score": own.word.score(), "keep": own.keeps }));
        writeln!(io::stdout(), "{}", words.collect::<Value>())?;
    }
    Ok(())
}

/// A bar on a terminal, and elsewhere a line for each step.
struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, step: &str, bytes: Option<u64>) {
        if self.0.is_hidden() {
            return warn(step);
        }
        let template = if bytes.is_some() {
            "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {eta}"
        } else {
            "{msg}"
        };
        self.0.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.0.set_length(bytes.unwrap_or(0));
        self.0.set_message(step.to_string());
        self.0.reset();
    }

    fn advance(&self, bytes: u64) {
        self.0.inc(bytes);
    }
}
