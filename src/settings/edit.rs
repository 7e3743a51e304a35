//! Changes a settings file, keeping its comments and order.

use super::{FORMAT_VERSION, Settings};
use crate::{
    store,
    text::{encoding::text_of, mistakes::parse_toml},
};
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use std::path::Path;
use toml_edit::{DocumentMut, Item, TableLike};

/// Sets the keys of `changes`, and removes those that are null. Writes nothing unless the result is valid.
pub fn apply(path: &Path, changes: &Value) -> Result<()> {
    let bytes = store::read_if_present(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .unwrap_or_default();
    let text = text_of(&bytes);
    parse_toml::<toml::Table>(path, &text)?;
    let mut document: DocumentMut = text.parse()?;
    document
        .entry("version")
        .or_insert(toml_edit::value(i64::from(FORMAT_VERSION)));
    set(document.as_table_mut(), changes)?;
    let edited = document.to_string();
    Settings::from_keys(parse_toml(path, &edited)?)?.check()?;
    store::write_atomically(path, edited.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

fn set(table: &mut dyn TableLike, changes: &Value) -> Result<()> {
    for (key, value) in changes.as_object().into_iter().flatten() {
        match value {
            Value::Null => _ = table.remove(key),
            Value::Object(_) => set(inner_table(table, key)?, value)?,
            _ => {
                let mut new = value.serialize(toml_edit::ser::ValueSerializer::new())?;
                let item = table.entry(key).or_insert(Item::None);
                if let Some(old) = item.as_value() {
                    // The comment after the value stays.
                    *new.decor_mut() = old.decor().clone();
                }
                *item = Item::Value(new);
            }
        }
    }
    Ok(())
}

/// The table under `key`. One that is new gets a heading only once it has a value.
fn inner_table<'t>(table: &'t mut dyn TableLike, key: &str) -> Result<&'t mut dyn TableLike> {
    let mut new = toml_edit::Table::new();
    new.set_implicit(true);
    let item = table.entry(key).or_insert(Item::Table(new));
    item.as_table_like_mut()
        .with_context(|| format!("{key} is not a table"))
}
