//! What there is to choose from: filters, language packs, modes and styles.

use super::{Answer, Refusal, joined};
use crate::{
    Compressor,
    engine::ENGINES,
    plan::MODES,
    prose::{rules::builtin, styles},
    session::{
        inventory::{self, Inventory, ListedFilter},
        rule_files,
    },
};
use indexmap::IndexMap;
use serde_json::{Value, json};

pub fn filters(compressor: &Compressor) -> Answer {
    let Inventory {
        filters: entries,
        problems,
    } = inventory::take(compressor.home(), &compressor.settings().engines.rtk);
    Ok(
        json!({ "filters": entries.iter().map(described).collect::<Answer>()?, "problems": problems }),
    )
}

/// `path` picks among filters of one name, and is empty for the built-in one.
pub fn filter(compressor: &Compressor, name: &str, path: Option<String>) -> Answer {
    let is_there = |entry: &ListedFilter| {
        path.as_ref()
            .is_none_or(|path| entry.path.clone().unwrap_or_default().as_os_str() == &**path)
    };
    let entry = inventory::take(compressor.home(), &compressor.settings().engines.rtk)
        .filters
        .into_iter()
        .find(|entry| entry.name == name && is_there(entry));
    let entry =
        entry.ok_or_else(|| Refusal::not_found(format_args!("no filter is called \"{name}\"")))?;
    Ok(joined(
        described(&entry)?,
        json!({ "definition": *entry.definition }),
    ))
}

fn described(entry: &ListedFilter) -> Answer {
    Ok(joined(
        json!({ "id": entry.name }),
        serde_json::to_value(entry)?,
    ))
}

pub fn language_packs(compressor: &Compressor) -> Value {
    let own = rule_files::find(compressor.home())
        .into_iter()
        .filter_map(|path| rule_files::read(&path).ok());
    let mut languages = IndexMap::<String, (usize, Vec<Value>)>::new();
    for pack in builtin::ALL
        .iter()
        .flat_map(|language| language.packs())
        .chain(own)
    {
        let (rules, categories) = languages.entry(pack.language).or_default();
        *rules += pack.rules.len();
        categories
            .extend(Some(json!(pack.category)).filter(|category| !categories.contains(category)));
    }
    let packs = languages.iter().map(
        |(language, (rules, categories))| json!({ "language": language, "ruleCount": rules, "categories": categories }),
    );
    json!({ "languages": languages.keys().collect::<Vec<_>>(), "packs": packs.collect::<Value>() })
}

pub fn choices() -> Value {
    json!({
        "modes": MODES.iter().map(|mode| mode.name).collect::<Value>(),
        "engines": ENGINES.iter().map(|engine| json!({ "id": engine.id, "summary": engine.summary })).collect::<Value>(),
        "styles": styles::catalog(),
    })
}
