//! OmniRoute's JSON filters.

mod filter;
mod spec;

use super::{Import, Skipped};
use crate::{
    output::filter::{Origin, whole::Imported},
    text::mistakes::explain,
};
use anyhow::{Result, anyhow};
use filter::Filter;
use spec::Spec;
use std::mem;

/// Reads a file that holds one filter or an array of them.
pub fn read(origin: &Origin, text: &str) -> Result<Import> {
    let mut specs = parse(text).map_err(|error| {
        let cause = explain(&error.to_string());
        anyhow!("{}:{}: {cause}", origin.path.display(), error.line())
    })?;
    specs.sort_by(|a, b| a.id.cmp(&b.id));
    let mut import = Import::default();
    for mut spec in specs {
        let name = spec.id.clone();
        let description = spec.description_or_label().into();
        let tests = mem::take(&mut spec.tests);
        import.tests.insert(name.clone(), tests);
        let definition = match spec.into_definition() {
            Ok(definition) => definition,
            Err(fault) => {
                import.skip(Skipped::Filter, &name, fault);
                continue;
            }
        };
        let (filter, faults) = Filter::compile(definition);
        for fault in faults {
            import.skip(Skipped::Pattern, &name, fault);
        }
        import.filters.push(Imported {
            name,
            description,
            origin: origin.clone(),
            filter: Box::new(filter),
        });
    }
    Ok(import)
}

fn parse(text: &str) -> serde_json::Result<Vec<Spec>> {
    if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        Ok(vec![serde_json::from_str(text)?])
    }
}
