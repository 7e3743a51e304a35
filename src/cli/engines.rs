//! `omnicompress engines`.

use super::screen::{self, BOLD};
use crate::{
    engine::{ENGINES, Kind},
    plan::MODES,
    settings::Settings,
    text::keys,
};
use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ListedEngine<'d> {
    id: &'static str,
    summary: &'static str,
    modes: Vec<&'static str>,
    settings: Vec<ListedSetting<'d>>,
}

#[derive(Serialize)]
struct ListedSetting<'d> {
    #[serde(rename = "type")]
    type_name: String,
    key: String,
    default: &'d Value,
}

pub fn main(args: &Args) -> Result<()> {
    let defaults = serde_json::to_value(Settings::default())?;
    let engines: Vec<ListedEngine> = ENGINES.iter().map(|kind| list(kind, &defaults)).collect();
    if args.json {
        return screen::json(&engines);
    }
    let mut out = anstream::stdout();
    for engine in engines {
        writeln!(out, "{BOLD}{}{BOLD:#}: {}", engine.id, engine.summary)?;
        for setting in engine.settings {
            writeln!(
                out,
                "  {} = {}  ({})",
                setting.key, setting.default, setting.type_name
            )?;
        }
    }
    Ok(())
}

fn list<'d>(kind: &Kind, defaults: &'d Value) -> ListedEngine<'d> {
    let mut settings = Vec::new();
    if let Some(table) = kind.table {
        for (key, default) in keys::leaves(&defaults[table]) {
            let key = format!("{table}.{key}");
            settings.push(ListedSetting {
                type_name: type_name(&key, default),
                key,
                default,
            });
        }
    }
    let modes = MODES.iter().filter(|mode| mode.engines.contains(&kind.id));
    ListedEngine {
        id: kind.id,
        summary: kind.summary,
        modes: modes.map(|mode| mode.name).collect(),
        settings,
    }
}

fn type_name(key: &str, default: &Value) -> String {
    match default {
        Value::Bool(_) => "boolean".into(),
        Value::Number(_) => "number".into(),
        Value::Array(_) => "list".into(),
        Value::Object(_) => "table".into(),
        Value::String(_) | Value::Null => match choices_from_serde_error(key) {
            Some(choices) => choices.join(" | "),
            None => "string".into(),
        },
    }
}

/// The values that a setting allows, or `None` if any string will do.
///
/// Serde has no way to list an enum's variants, but names them when it refuses a value:
/// ``unknown variant `?`, expected one of `lite`, `full`, `ultra` ``. A test fails if that wording changes.
fn choices_from_serde_error(key: &str) -> Option<Vec<String>> {
    let wrong = keys::nest(key, "?".into());
    let message = Settings::default().with(wrong).err()?.to_string();
    let quoted = message.split('`').skip(1).step_by(2);
    // The first is the value that was refused.
    Some(quoted.skip(1).map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_with_a_fixed_choice_lists_it() {
        assert_eq!(
            choices_from_serde_error("rtk.intensity").unwrap(),
            ["minimal", "standard", "aggressive"]
        );
        assert_eq!(choices_from_serde_error("llmlingua.modelPath"), None);
    }
}
