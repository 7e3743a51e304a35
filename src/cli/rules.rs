//! `omnicompress rules`.

use super::screen::{self, RED};
use crate::prose::{
    protected::language::Language,
    rules::{builtin, check, spec::Pack, user},
};
use anyhow::{Error, Result};
use serde_json::{Value, json};
use std::{io::Write, path::PathBuf, process::ExitCode};

const BUILT_IN: &str = "built-in";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the prose rules
    List {
        /// Just this language's
        #[arg(long, value_name = "CODE")]
        language: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Run the rules' inline tests
    Test {
        /// Test just these packs [default: the built-in ones and your own]
        files: Vec<PathBuf>,
    },
}

pub fn main(command: Command) -> Result<ExitCode> {
    match command {
        Command::List { language, json } => {
            list(language.as_deref(), json).map(|()| ExitCode::SUCCESS)
        }
        Command::Test { files } => test(files).map(|passed| ExitCode::from(u8::from(!passed))),
    }
}

/// Each pack with its source: those in `files`, or else the user's and the built-in ones.
fn packs(mut files: Vec<PathBuf>) -> Vec<(String, Result<Pack, String>)> {
    let builtin = if files.is_empty() {
        &builtin::ALL[..]
    } else {
        &[]
    };
    if files.is_empty() {
        files = crate::session::rule_files::find(super::load().home());
    }
    files.retain(|path| !path.ends_with(user::WORD_LISTS));
    let own = files.iter().map(|path| {
        (
            path.display().to_string(),
            crate::session::rule_files::read(path),
        )
    });
    own.chain(
        builtin
            .iter()
            .flat_map(|language| language.packs())
            .map(|pack| (BUILT_IN.into(), Ok(pack))),
    )
    .collect()
}

fn list(language: Option<&str>, as_json: bool) -> Result<()> {
    let wanted = language
        .map(Language::of_code)
        .transpose()
        .map_err(Error::msg)?;
    let mut rules = Vec::new();
    for (source, pack) in packs(Vec::new()) {
        match pack {
            Err(cause) => super::warn(format_args!("{source}: {cause}")),
            Ok(pack) if wanted.is_some() && wanted != Language::of_code(&pack.language).ok() => {}
            Ok(pack) => rules.extend(pack.rules.iter().map(|rule| {
                json!({
                    "language": pack.language,
                    "name": rule.scope.name,
                    "category": rule.category.unwrap_or(pack.category),
                    "minIntensity": rule.scope.min_intensity,
                    "context": rule.scope.context,
                    "source": source,
                    "description": rule.description,
                })
            })),
        }
    }
    if as_json {
        return screen::json(&rules);
    }
    let cells = |rule: &Value| {
        let values = rule.as_object().into_iter().flat_map(|rule| rule.values());
        values.filter_map(Value::as_str).map(String::from).collect()
    };
    let header = [
        "LANGUAGE",
        "RULE",
        "CATEGORY",
        "INTENSITY",
        "CONTEXT",
        "SOURCE",
        "DESCRIPTION",
    ];
    screen::table(&header, rules.iter().map(cells))
}

fn test(files: Vec<PathBuf>) -> Result<bool> {
    let (mut out, mut passed, mut failed, mut untested) = (anstream::stdout(), 0, 0, 0);
    for (source, pack) in packs(files) {
        let place = pack.as_ref().map_or(source.clone(), |pack| {
            format!("{source}: {}", pack.language)
        });
        for compiled in pack.map_or_else(|cause| vec![Err(cause)], |pack| user::compile(&pack)) {
            let is_untested = compiled
                .as_ref()
                .is_ok_and(|compiled| compiled.rule.tests.is_empty());
            let faults = compiled.map_or_else(
                |cause| vec![cause],
                |compiled| {
                    let faults = check::faults(&compiled, source == BUILT_IN);
                    faults
                        .iter()
                        .map(|fault| format!("{}: {fault}", compiled.rule.scope.name))
                        .collect()
                },
            );
            *match () {
                _ if !faults.is_empty() => &mut failed,
                _ if is_untested => &mut untested,
                _ => &mut passed,
            } += 1;
            for fault in faults {
                writeln!(
                    out,
                    "{RED}FAIL{RED:#} {}",
                    screen::visible(&format!("{place}: {fault}"))
                )?;
            }
        }
    }
    let untested = if untested > 0 {
        format!(", {untested} without tests")
    } else {
        String::new()
    };
    writeln!(out, "{passed} passed, {failed} failed{untested}")?;
    Ok(failed == 0)
}
