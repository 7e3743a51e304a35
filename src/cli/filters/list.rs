//! `filters list` and `filters show`.

use crate::{
    cli::{screen, warn},
    session::{
        inventory::{self, Entry},
        sources::Standing,
    },
    text::mistakes::suggest,
};
use anyhow::{Context, Result};
use std::io::{self, Write};

fn entries() -> Vec<Entry> {
    let (compressor, _) = crate::Compressor::load();
    let (entries, problems) =
        inventory::take(compressor.home(), &compressor.settings().engines.rtk);
    problems.iter().for_each(warn);
    entries
}

pub fn list(json: bool) -> Result<()> {
    let entries = entries();
    if json {
        return screen::json(&entries);
    }
    let rows = entries.iter().map(|entry| {
        let state = match (entry.trust, &entry.shadowed_by, &entry.shadows) {
            (Standing::Untrusted, ..) => "untrusted".into(),
            (Standing::Changed, ..) => "changed since trusted".into(),
            (_, Some(other), _) => format!("shadowed by {other}"),
            _ if !entry.enabled => "disabled".into(),
            (.., Some(other)) => format!("trusted, shadows {other}"),
            _ => String::from(if entry.path.is_some() { "trusted" } else { "" }),
        };
        vec![
            entry.name.clone(),
            entry.place(),
            state,
            entry.description.clone(),
        ]
    });
    screen::table(&["FILTER", "SOURCE", "STATE", "DESCRIPTION"], rows)
}

pub fn show(name: &str) -> Result<()> {
    let entries = entries();
    let named = entries
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name));
    let entry = named.or_else(|| {
        entries.iter().find(|entry| {
            entry
                .aliases
                .iter()
                .any(|alias| alias.eq_ignore_ascii_case(name))
        })
    });
    let entry = entry.with_context(|| {
        format!(
            "no filter is called \"{name}\"{}",
            suggest(name, entries.iter().map(|entry| entry.name.as_str()))
        )
    })?;
    Ok(io::stdout().write_all(screen::visible(&entry.definition).as_bytes())?)
}
