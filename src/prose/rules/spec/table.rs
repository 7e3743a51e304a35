//! Compiles rules into one table of phrases, a finite-state transducer.

use super::{Rule, Scope, spelling::spell_out};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A key of the table is a `PhraseKind`, a phrase, this byte, which UTF-8 never holds, and the rule's number.
pub const END_OF_PHRASE: u8 = 0xff;

#[derive(Clone, Copy)]
pub enum PhraseKind {
    Match,
    /// Spelt backwards, as is `NotAfter`.
    After,
    NotAfter,
    Before,
    NotBefore,
}

/// What a table holds of a rule besides its phrases.
#[derive(Deserialize, Serialize)]
pub struct TableRule {
    pub scope: Scope,
    pub needs_after: bool,
    pub needs_before: bool,
    pub replacements: Vec<String>,
}

/// The table, whose values index a rule's replacements, and the rules by their numbers.
pub fn compile<'r>(
    rules: impl IntoIterator<Item = &'r Rule>,
) -> Result<(Vec<u8>, Vec<TableRule>), String> {
    let mut keys = BTreeMap::new();
    let mut compiled = Vec::new();
    for (number, rule) in rules.into_iter().enumerate() {
        let added = add(rule, number, &mut keys);
        compiled.push(added.map_err(|cause| format!("rule {}: {cause}", rule.scope.name))?);
    }
    let table = fst::Map::from_iter(keys).map_err(|error| error.to_string())?;
    Ok((table.into_fst().into_inner(), compiled))
}

fn add(rule: &Rule, number: usize, keys: &mut BTreeMap<Vec<u8>, u64>) -> Result<TableRule, String> {
    let Ok(number) = u8::try_from(number) else {
        return Err("there are more than 256 rules".into());
    };
    let key = |kind: PhraseKind, phrase: &str| {
        [&[kind as u8], phrase.as_bytes(), &[END_OF_PHRASE, number]].concat()
    };
    let mut replacements: Vec<String> = Vec::new();
    for (phrase, replacement) in rule.phrases()? {
        let known = replacements.iter().position(|known| known == replacement);
        let index = known.unwrap_or(replacements.len());
        if known.is_none() {
            replacements.push(replacement.into());
        }
        keys.insert(key(PhraseKind::Match, &phrase), index as u64);
    }
    for (kind, pattern) in [
        (PhraseKind::After, &rule.after),
        (PhraseKind::NotAfter, &rule.not_after),
        (PhraseKind::Before, &rule.before),
        (PhraseKind::NotBefore, &rule.not_before),
    ] {
        let Some(pattern) = pattern else {
            continue;
        };
        for mut phrase in spell_out(pattern)? {
            if matches!(kind, PhraseKind::After | PhraseKind::NotAfter) {
                phrase = phrase.chars().rev().collect();
            }
            keys.insert(key(kind, &phrase), 0);
        }
    }
    Ok(TableRule {
        scope: rule.scope.clone(),
        needs_after: rule.after.is_some(),
        needs_before: rule.before.is_some(),
        replacements,
    })
}
