//! What there is to choose from: filters, language packs, modes and styles.

use super::{Answer, Refusal};
use crate::{
    Compressor,
    compat::reports,
    engine::ENGINES,
    plan::MODES,
    prose::{rules::builtin, styles},
    session::{
        inventory::{self, Inventory, ListedFilter},
        rule_files,
    },
    text::keys,
};
use serde_json::{Value, json};

pub fn filters(compressor: &Compressor) -> Answer {
    let Inventory { filters, problems } =
        inventory::take(compressor.home(), &compressor.settings().engines.rtk);
    let filters = filters.iter().map(described).collect::<Answer>()?;
    Ok(json!({ "filters": filters, "problems": problems }))
}

/// `path` picks among filters of one name, and is empty for the built-in one.
pub fn filter(compressor: &Compressor, name: &str, path: Option<&str>) -> Answer {
    let inventory = inventory::take(compressor.home(), &compressor.settings().engines.rtk);
    for entry in inventory.filters {
        let own_path = entry.path.clone().unwrap_or_default();
        if entry.name == name && path.is_none_or(|path| own_path.as_os_str() == path) {
            let mut filter = described(&entry)?;
            filter["definition"] = json!(*entry.definition);
            return Ok(filter);
        }
    }
    Err(Refusal::not_found(format_args!(
        "no filter is called \"{name}\""
    )))
}

fn described(entry: &ListedFilter) -> Answer {
    let mut filter = json!({ "id": entry.name });
    keys::merge(&mut filter, serde_json::to_value(entry)?);
    Ok(filter)
}

pub fn language_packs(compressor: &Compressor) -> Value {
    let built_in = builtin::ALL.iter().flat_map(|language| language.packs());
    let paths = rule_files::find(compressor.home());
    let users = paths.iter().filter_map(|path| rule_files::read(path).ok());
    reports::language_packs(built_in.chain(users))
}

pub fn choices() -> Value {
    let modes: Value = MODES.iter().map(|mode| mode.name).collect();
    let engines: Value = ENGINES
        .iter()
        .map(|engine| json!({ "id": engine.id, "summary": engine.summary }))
        .collect();
    json!({ "modes": modes, "engines": engines, "styles": styles::catalog() })
}
