//! Reads settings files.

use super::{FORMAT_VERSION, Settings, explain};
use crate::store::{self, Home};
use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub fn global(home: &Home) -> PathBuf {
    home.config.join("config.toml")
}

/// The keys that a file sets, once they are known to be valid.
pub fn parse(path: &Path, bytes: &[u8]) -> Result<Value> {
    let text = store::text_of(bytes);
    let keys: Value = parse_toml(path, &text)?;
    if let Some(version) = keys["version"]
        .as_u64()
        .filter(|&version| version > FORMAT_VERSION.into())
    {
        bail!(
            "{}: version {version} needs a newer omnicompress",
            path.display()
        );
    }
    parse_toml::<Settings>(path, &text).map(|_| keys)
}

/// Parses TOML, with an error that names the file, the line and the cause.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        anyhow!("{}:{line}: {}", path.display(), explain(error.message()))
    })
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}
