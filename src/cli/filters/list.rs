//! `filters list` and `filters show`.

use crate::{
    Compressor,
    cli::{screen, warn},
    session::{
        inventory::{self, ListedFilter},
        sources::Standing,
    },
    text::mistakes::suggest,
};
use anyhow::{Result, bail};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn list(args: &Args) -> Result<()> {
    let filters = all_filters();
    if args.json {
        return screen::json(&filters);
    }
    let rows = filters.iter().map(|filter| {
        vec![
            filter.name.clone(),
            filter.place(),
            state_of(filter),
            filter.description.clone(),
        ]
    });
    screen::table(&["FILTER", "SOURCE", "STATE", "DESCRIPTION"], rows)
}

pub fn show(name: &str) -> Result<()> {
    let filters = all_filters();
    let found = filters
        .iter()
        .find(|filter| filter.has_name(name))
        .or_else(|| filters.iter().find(|filter| filter.has_alias(name)));
    let Some(filter) = found else {
        let names = filters.iter().map(|filter| filter.name.as_str());
        bail!("no filter is called \"{name}\"{}", suggest(name, names));
    };
    Ok(io::stdout().write_all(screen::visible(&filter.definition).as_bytes())?)
}

fn all_filters() -> Vec<ListedFilter> {
    let (compressor, _) = Compressor::load();
    let inventory = inventory::take(compressor.home(), &compressor.settings().engines.rtk);
    for problem in &inventory.problems {
        warn(problem);
    }
    inventory.filters
}

fn state_of(filter: &ListedFilter) -> String {
    if filter.trust == Standing::Untrusted {
        "untrusted".into()
    } else if filter.trust == Standing::Changed {
        "changed since trusted".into()
    } else if let Some(other) = &filter.shadowed_by {
        format!("shadowed by {other}")
    } else if !filter.enabled {
        "disabled".into()
    } else if let Some(other) = &filter.shadows {
        format!("trusted, shadows {other}")
    } else if filter.path.is_some() {
        "trusted".into()
    } else {
        String::new()
    }
}
