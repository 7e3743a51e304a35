//! Finds a setting by its dotted key, and reads a value for it from the command line.

use crate::{
    settings::Settings,
    text::{keys, mistakes::suggest},
};
use anyhow::{Result, bail};
use serde_json::{Value, json};

pub fn get<'v>(settings: &'v Value, key: &str) -> Option<&'v Value> {
    settings.pointer(&format!("/{}", key.replace('.', "/")))
}

/// As `get`, with an error that suggests the nearest key.
pub fn require<'v>(settings: &'v Value, key: &str) -> Result<&'v Value> {
    if let Some(value) = get(settings, key) {
        return Ok(value);
    }
    let leaves = keys::leaves(settings);
    let known = leaves.iter().map(|(key, _)| key.as_str());
    bail!("unknown key \"{key}\"{}", suggest(key, known))
}

/// The type of the key's default says how `text` is meant, so that strings and lists need no quotes.
pub fn parse(key: &str, text: &str) -> Result<Value> {
    let value = match (default_of(key)?, literal(text)) {
        (Value::String(_), Some(quoted @ Value::String(_))) => quoted,
        (Value::String(_), _) => text.into(),
        (Value::Array(_), Some(list @ Value::Array(_))) => list,
        (Value::Array(_), _) => {
            let items = text.split(',').map(str::trim);
            items.filter(|item| !item.is_empty()).collect()
        }
        (_, Some(value)) => value,
        (_, None) => text.into(),
    };
    Ok(value)
}

fn default_of(key: &str) -> Result<Value> {
    // In `profiles.NAME.KEY` any name will do, so the defaults get a profile of that name.
    let name = key.split('.').nth(1).unwrap_or_default();
    let defaults = Settings::default().with(json!({ "profiles": { name: {} } }))?;
    let defaults = serde_json::to_value(defaults)?;
    // Tables whose keys are the user's own have no defaults to go by.
    if let Some((table, _)) = key.rsplit_once('.')
        && get(&defaults, table) == Some(&json!({}))
    {
        return Ok(Value::Null);
    }
    require(&defaults, key).cloned()
}

/// `text` as a TOML value, or else as JSON in lower case, which takes `True` too.
fn literal(text: &str) -> Option<Value> {
    match toml::from_str::<Value>(&format!("value = {text}")) {
        Ok(mut table) => table.get_mut("value").map(Value::take),
        Err(_) => text.to_lowercase().parse().ok(),
    }
}
