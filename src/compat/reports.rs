//! The ledger's summary and the packs of prose rules, in OmniRoute's shapes.

use super::joined;
use crate::{prose::rules::spec::Pack, store::ledger::summary::Summary};
use indexmap::IndexMap;
use serde_json::{Value, json};

/// What `stats --json` prints, after the totals under OmniRoute's names.
pub fn analytics(summary: &Summary) -> Value {
    let totals = json!({
        "totalRequests": summary.total.calls,
        "totalTokensSaved": summary.total.saved_tokens,
        "avgSavingsPct": summary.total.savings_percent,
        "avgDurationMs": summary.average_duration_ms,
    });
    joined(totals, json!(summary))
}

pub fn combo_stats(combo_id: Option<&str>, summary: &Summary) -> Value {
    json!({
        "comboId": combo_id,
        "since": summary.since,
        "tokenizer": summary.tokenizer,
        "total": summary.total,
        "byCompressionCombo": summary.by_profile,
        "byMode": summary.by_mode,
        "byEngine": summary.by_engine,
    })
}

/// To OmniRoute, a pack is all the rules of one language.
pub fn language_packs(packs: impl Iterator<Item = Pack>) -> Value {
    #[derive(Default)]
    struct Language {
        rules: usize,
        categories: Vec<Value>,
    }

    let mut languages = IndexMap::<String, Language>::new();
    for pack in packs {
        let language = languages.entry(pack.language).or_default();
        language.rules += pack.rules.len();
        let category = json!(pack.category);
        if !language.categories.contains(&category) {
            language.categories.push(category);
        }
    }
    let mut packs = Vec::new();
    for (code, Language { rules, categories }) in &languages {
        packs.push(json!({ "language": code, "ruleCount": rules, "categories": categories }));
    }
    json!({ "languages": Vec::from_iter(languages.keys()), "packs": packs })
}
