//! Reads settings files.

use super::{FORMAT_VERSION, Settings, top_level_keys};
use crate::{
    engine::AllSettings,
    error::Error,
    plan,
    store::Home,
    text::{
        encoding::text_of,
        mistakes::{line_at, parse_toml, unknown_key},
    },
};
use anyhow::bail;
use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::path::{Path, PathBuf};
use toml::Spanned;

pub const NAME: &str = "config.toml";

pub fn global(home: &Home) -> PathBuf {
    home.config.join(NAME)
}

/// The keys that a file sets, once they are known to be valid.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Value, Error> {
    read_keys(path, &text_of(bytes)).map_err(|error| Error::Settings(error.to_string()))
}

fn read_keys(path: &Path, text: &str) -> anyhow::Result<Value> {
    let keys: Value = parse_toml(path, text)?;
    if let Some(version) = keys["version"].as_u64()
        && version > FORMAT_VERSION.into()
    {
        bail!(
            "{}: version {version} needs a newer omnicompress",
            path.display()
        );
    }
    if let Err(error) = parse_toml::<Settings>(path, text) {
        locate_mistake(path, text)?;
        return Err(error);
    }
    Ok(keys)
}

/// Serde forgets where flattened keys stand, so each flattened part is read by itself to find the line.
fn locate_mistake(path: &Path, text: &str) -> anyhow::Result<()> {
    let known = top_level_keys();
    let given: IndexMap<Spanned<String>, IgnoredAny> = parse_toml(path, text)?;
    if let Some(key) = given.keys().find(|key| !known.contains(key.get_ref())) {
        let line = line_at(text, key.span().start);
        let cause = unknown_key(key.get_ref(), known.iter().map(String::as_str));
        bail!("{}:{line}: {cause}", path.display());
    }
    parse_toml::<plan::Settings>(path, text)?;
    parse_toml::<AllSettings>(path, text)?;
    Ok(())
}
