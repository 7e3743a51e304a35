//! The format of a rule pack, and its compilation into a table of phrases. Shared with the build script.

mod spelling;
pub mod table;

pub use table::compile;

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A word's value in the lexicon has three fields with a bit for each language: it is common, protected, a link.
pub const MOST_LANGUAGES: usize = 21;

#[derive(Clone, Deserialize)]
pub struct Pack {
    pub language: String,
    pub category: Category,
    #[serde(default)]
    pub syntax: Syntax,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    JavaScript,
    Phrases,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(default)]
    pub description: String,
    pub category: Option<Category>,
    pub pattern: Option<String>,
    pub flags: Option<String>,
    pub replacement: Option<String>,
    #[serde(default)]
    pub replacement_map: BTreeMap<String, String>,
    pub after: Option<String>,
    pub not_after: Option<String>,
    pub before: Option<String>,
    pub not_before: Option<String>,
    #[serde(default)]
    pub tests: Vec<Test>,
}

/// Where a rule applies.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub name: String,
    #[serde(default)]
    pub min_intensity: Intensity,
    #[serde(default)]
    pub context: Context,
    #[serde(default)]
    pub position: Position,
}

#[derive(Clone, Deserialize)]
pub struct Test {
    pub input: String,
    pub expected: String,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Filler,
    Context,
    Structural,
    Dedup,
    Terse,
    Ultra,
}

/// How far prose is shortened.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Intensity {
    /// The text stays grammatical.
    #[default]
    Lite,
    /// Articles and the like go.
    Full,
    /// The text becomes telegraphic.
    Ultra,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Context {
    #[default]
    All,
    User,
    Assistant,
    System,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    Any,
    Start,
    End,
    Whole,
}

impl Rule {
    /// Each phrase that the rule matches, with its replacement.
    pub fn phrases(&self) -> Result<Vec<(String, &str)>, String> {
        let phrases = match &self.pattern {
            Some(pattern) => spelling::spell_out(pattern)?,
            None => self
                .replacement_map
                .keys()
                .map(|phrase| phrase.chars().map(fold).collect())
                .collect(),
        };
        let mut pairs = Vec::new();
        for phrase in phrases {
            if let Some(replacement) = self
                .replacement_map
                .get(&phrase)
                .or(self.replacement.as_ref())
            {
                pairs.push((phrase, replacement.as_str()));
            }
        }
        if pairs.is_empty() {
            return Err("it needs a pattern and a replacement, or a replacementMap".into());
        }
        Ok(pairs)
    }
}

/// A character as the tables spell it.
pub fn fold(character: char) -> char {
    match character {
        '’' => '\'',
        _ if character.is_ascii() => character.to_ascii_lowercase(),
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}
