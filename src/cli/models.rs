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
use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    io::{self, Read, Write},
    path::PathBuf,
};

const COLUMNS: &[&str] = &["MODEL", "STATE", "DOWNLOAD MB", "DISK MB", "REPOSITORY"];
const DECIMAL_MEGABYTE: u64 = 1_000_000;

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
    let settings = &compressor.settings().engines.llmlingua;
    let scorer = Model::new(compressor.home().cloned());
    let models = || Home::require().map(|home| Models::new(&home));
    match command {
        Command::Pull { name } => pull(
            &models()?,
            name.unwrap_or(settings.model),
            settings,
            &scorer,
        ),
        Command::List { json } => {
            let listings = list(&models()?, settings);
            if json {
                return screen::json(&listings);
            }
            screen::table(COLUMNS, listings.iter().map(Listing::row))
        }
        Command::Remove { name } => {
            let state = if models()?.remove(name)? {
                "was removed"
            } else {
                "is not installed"
            };
            Ok(writeln!(io::stdout(), "{name} {state}")?)
        }
        Command::Score { file, jsonl } => {
            let mut bytes = Vec::new();
            super::filter::open(file.as_deref())?.read_to_end(&mut bytes)?;
            let input = text_of(&bytes);
            let texts = if jsonl {
                json_strings(&input)?
            } else {
                vec![input.into_owned()]
            };
            score(&texts, settings, &scorer)
        }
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
    if let Err(error) = scorer.runtime() {
        warn(format_args!("{error:#}"));
    }
    Ok(())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    name: Name,
    repository: &'static str,
    state: &'static str,
    selected: bool,
    download_mb: u64,
    disk_mb: u64,
    commit: Option<String>,
    path: String,
}

impl Listing {
    fn of(name: Name, models: &Models, settings: &Settings) -> Self {
        let folder = models.folder(name);
        let mut listing = Self {
            name,
            repository: name.model().repository,
            state: "not installed",
            selected: name == settings.model && settings.model_path.is_empty(),
            download_mb: name.model().download_mb,
            disk_mb: 0,
            commit: None,
            path: folder.to_string_lossy().into(),
        };
        if let Ok(Some(manifest)) = Manifest::read(&folder)
            && manifest.verify_sizes(&folder).is_ok()
        {
            listing.state = "installed";
            listing.disk_mb = manifest.bytes().div_ceil(DECIMAL_MEGABYTE);
            listing.commit = Some(manifest.commit);
        } else if folder.exists() {
            listing.state = "damaged";
        }
        listing
    }

    fn row(&self) -> Vec<String> {
        let mark = if self.selected { " *" } else { "" };
        vec![
            format!("{}{mark}", self.name),
            self.state.into(),
            self.download_mb.to_string(),
            self.disk_mb.to_string(),
            self.repository.into(),
        ]
    }
}

fn list(models: &Models, settings: &Settings) -> Vec<Listing> {
    Name::all()
        .map(|name| Listing::of(name, models, settings))
        .collect()
}

/// The JSON string on each line that is not blank.
fn json_strings(input: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for (at, line) in input.lines().enumerate() {
        if !line.trim().is_empty() {
            let text = serde_json::from_str(line)
                .with_context(|| format!("line {} is no JSON string", at + 1))?;
            texts.push(text);
        }
    }
    Ok(texts)
}

fn score(texts: &[String], settings: &Settings, scorer: &Model) -> Result<()> {
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let untimed = Settings {
        timeout_ms: 0,
        ..settings.clone()
    };
    let Scored { scores, failure } = scorer.score(&texts, &untimed);
    if let Some(failure) = failure {
        bail!(failure);
    }
    for (text, scores) in texts.iter().zip(scores.iter().flatten()) {
        let mut words = Vec::new();
        for verdict in select::verdicts(text, scores, settings.compression_rate.0) {
            let word = &text[verdict.word.range()];
            words.push(
                json!({ "word": word, "score": verdict.word.score(), "keep": verdict.keeps }),
            );
        }
        writeln!(io::stdout(), "{}", Value::Array(words))?;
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
