//! `omnicompress engines`.

use super::screen::{self, BOLD};
use crate::{engine::ENGINES, plan::MODES, settings::Settings, text::keys};
use anyhow::Result;
use serde_json::{Value, json};
use std::io::Write;

pub fn main(json: bool) -> Result<()> {
    let defaults = serde_json::to_value(Settings::default())?;
    let engines = ENGINES.iter().map(|engine| {
        let modes: Vec<&str> = MODES.iter().filter(|mode| mode.engines.contains(&engine.id)).map(|mode| mode.name).collect();
        let table = engine.table.unwrap_or_default();
        let settings = keys::leaves(&defaults[table]).into_iter().map(|(key, default)| {
            let key = format!("{}.{key}", table);
            json!({ "type": type_of(&key, default), "key": key, "default": default })
        });
        json!({ "id": engine.id, "summary": engine.summary, "modes": modes, "settings": settings.collect::<Value>() })
    });
    if json {
        return screen::json(&engines.collect::<Value>());
    }
    let (mut out, text) = (anstream::stdout(), |value: &Value| {
        value.as_str().unwrap_or_default().to_string()
    });
    for engine in engines {
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}: {}",
            text(&engine["id"]),
            text(&engine["summary"])
        )?;
        for setting in engine["settings"].as_array().into_iter().flatten() {
            writeln!(
                out,
                "  {} = {}  ({})",
                text(&setting["key"]),
                setting["default"],
                text(&setting["type"])
            )?;
        }
    }
    Ok(())
}

fn type_of(key: &str, default: &Value) -> String {
    match default {
        Value::Bool(_) => "boolean".into(),
        Value::Number(_) => "number".into(),
        Value::Array(_) => "list".into(),
        Value::Object(_) => "table".into(),
        // A setting with a fixed choice names the alternatives when it is given none of them.
        _ => Settings::default()
            .with(keys::nest(key, "?".into()))
            .err()
            .map_or("string".into(), |error| {
                error
                    .to_string()
                    .split('`')
                    .skip(3)
                    .step_by(2)
                    .collect::<Vec<_>>()
                    .join(" | ")
            }),
    }
}
