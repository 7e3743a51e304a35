//! Changes a settings file, keeping its comments and order.

use super::{FORMAT_VERSION, Settings, files};
use crate::{
    store::{self, Home},
    text::{encoding::text_of, mistakes::parse_toml},
};
use anyhow::{Context, Result, anyhow};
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

/// Changes the global file and loads it again. Both `changes` and `reload` run under its lock.
pub fn save<T, E: From<anyhow::Error>>(
    changes: impl FnOnce() -> Result<Value, E>,
    refused: impl FnOnce(anyhow::Error) -> E,
    reload: impl FnOnce() -> T,
) -> Result<T, E> {
    let path = files::global(&Home::require().map_err(anyhow::Error::from)?);
    let _lock = store::lock(&path)?;
    apply(&path, &changes()?).map_err(refused)?;
    Ok(reload())
}

fn set(table: &mut dyn TableLike, changes: &Value) -> Result<()> {
    for (key, value) in changes.as_object().into_iter().flatten() {
        if value.is_null() {
            table.remove(key);
        } else if value.is_object() {
            let mut fresh = toml_edit::Table::new();
            fresh.set_implicit(true);
            set(
                table
                    .entry(key)
                    .or_insert(Item::Table(fresh))
                    .as_table_like_mut()
                    .ok_or(anyhow!("{key} is not a table"))?,
                value,
            )?;
        } else {
            let mut new = value.serialize(toml_edit::ser::ValueSerializer::new())?;
            let item = table.entry(key).or_insert(Item::None);
            item.as_value()
                .inspect(|old| *new.decor_mut() = old.decor().clone());
            *item = Item::Value(new);
        }
    }
    Ok(())
}
