//! `omnicompress rules`.

use super::{load, screen, tally::Tally, warn};
use crate::{
    prose::{
        protected::language::Language,
        rules::{
            builtin, check,
            spec::{Category, Context, Intensity, Pack, Rule},
            user::{self, Compiled},
        },
    },
    session::rule_files,
};
use anyhow::{Error, Result};
use serde::Serialize;
use serde_json::Value;
use std::{path::PathBuf, process::ExitCode};

const BUILT_IN: &str = "built-in";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the prose rules
    List(ListArgs),
    /// Run the rules' inline tests
    Test {
        /// Test just these packs [default: the built-in ones and your own]
        files: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct ListArgs {
    /// Just this language's
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct SourcedPack {
    /// A path, or `BUILT_IN`.
    source: String,
    pack: Result<Pack, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedRule {
    language: String,
    name: String,
    category: Category,
    min_intensity: Intensity,
    context: Context,
    source: String,
    description: String,
}

pub fn main(command: Command) -> Result<ExitCode> {
    match command {
        Command::List(args) => list(&args).map(|()| ExitCode::SUCCESS),
        Command::Test { files } if files.is_empty() => test(all_packs()),
        Command::Test { files } => test(read_packs(&files)),
    }
}

/// The user's packs, then the built-in ones.
fn all_packs() -> Vec<SourcedPack> {
    let mut packs = read_packs(&rule_files::find(load().home()));
    for pack in builtin::ALL.iter().flat_map(|language| language.packs()) {
        packs.push(SourcedPack {
            source: BUILT_IN.into(),
            pack: Ok(pack),
        });
    }
    packs
}

fn read_packs(files: &[PathBuf]) -> Vec<SourcedPack> {
    let packs = files
        .iter()
        .filter(|path| !path.ends_with(user::WORD_LISTS));
    packs
        .map(|path| SourcedPack {
            source: path.display().to_string(),
            pack: rule_files::read(path),
        })
        .collect()
}

fn list(args: &ListArgs) -> Result<()> {
    let wanted = match &args.language {
        Some(code) => Some(Language::of_code(code).map_err(Error::msg)?),
        None => None,
    };
    let mut rules = Vec::new();
    for SourcedPack { source, pack } in all_packs() {
        let pack = match pack {
            Ok(pack) => pack,
            Err(cause) => {
                warn(format_args!("{source}: {cause}"));
                continue;
            }
        };
        if wanted.is_none() || wanted == Language::of_code(&pack.language).ok() {
            rules.extend(
                pack.rules
                    .iter()
                    .map(|rule| ListedRule::new(rule, &pack, &source)),
            );
        }
    }
    if args.json {
        return screen::json(&rules);
    }
    let header = [
        "LANGUAGE",
        "RULE",
        "CATEGORY",
        "INTENSITY",
        "CONTEXT",
        "SOURCE",
        "DESCRIPTION",
    ];
    screen::table(&header, rules.into_iter().map(ListedRule::into_cells))
}

impl ListedRule {
    fn new(rule: &Rule, pack: &Pack, source: &str) -> Self {
        Self {
            language: pack.language.clone(),
            name: rule.scope.name.clone(),
            category: rule.category.unwrap_or(pack.category),
            min_intensity: rule.scope.min_intensity,
            context: rule.scope.context,
            source: source.into(),
            description: rule.description.clone(),
        }
    }

    fn into_cells(self) -> Vec<String> {
        vec![
            self.language,
            self.name,
            name_of(self.category),
            name_of(self.min_intensity),
            name_of(self.context),
            self.source,
            self.description,
        ]
    }
}

/// An enum's variant as a pack spells it.
fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(Value::String(name)) => name,
        _ => String::new(),
    }
}

fn test(packs: Vec<SourcedPack>) -> Result<ExitCode> {
    let mut tally = Tally::default();
    for SourcedPack { source, pack } in packs {
        let pack = match pack {
            Ok(pack) => pack,
            Err(cause) => {
                tally.fail(&[format!("{source}: {cause}")])?;
                continue;
            }
        };
        let place = format!("{source}: {}", pack.language);
        for compiled in user::compile(&pack) {
            match compiled {
                Ok(compiled) => test_rule(&compiled, &source, &place, &mut tally)?,
                Err(cause) => tally.fail(&[format!("{place}: {cause}")])?,
            }
        }
    }
    tally.finish()
}

fn test_rule(compiled: &Compiled, source: &str, place: &str, tally: &mut Tally) -> Result<()> {
    let name = &compiled.rule.scope.name;
    let faults = if source == BUILT_IN {
        check::built_in_faults(compiled)
    } else {
        check::faults(compiled)
    };
    let faults: Vec<String> = faults
        .iter()
        .map(|fault| format!("{place}: {name}: {fault}"))
        .collect();
    if !faults.is_empty() {
        tally.fail(&faults)?;
    } else if compiled.rule.tests.is_empty() {
        tally.untested += 1;
    } else {
        tally.passed += 1;
    }
    Ok(())
}
