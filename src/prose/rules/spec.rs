//! The format of a rule pack, and its compilation into a table of phrases. Shared with the build script.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MOST_PHRASES: usize = 4000;

/// A key of the table is a `Kind`, a phrase, this byte, which UTF-8 never holds, and the rule's number.
pub const END_OF_PHRASE: u8 = 0xff;

/// A word's value in the lexicon has three fields with a bit for each language: it is common, protected, a link.
pub const MOST_LANGUAGES: usize = 21;

#[derive(Clone, Copy)]
pub enum Kind {
    Match,
    /// Spelt backwards, as is `NotAfter`.
    After,
    NotAfter,
    Before,
    NotBefore,
}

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

/// What a table holds of a rule besides its phrases.
#[derive(Deserialize, Serialize)]
pub struct Entry {
    pub scope: Scope,
    pub needs_after: bool,
    pub needs_before: bool,
    pub replacements: Vec<String>,
}

impl Rule {
    /// Each phrase that the rule matches, with its replacement.
    pub fn phrases(&self) -> Result<Vec<(String, &str)>, String> {
        let phrases = match &self.pattern {
            Some(pattern) => spell_out(pattern)?,
            None => self
                .replacement_map
                .keys()
                .map(|phrase| phrase.chars().map(fold).collect())
                .collect(),
        };
        let replacements = phrases.into_iter().filter_map(|phrase| {
            let replacement = self
                .replacement_map
                .get(&phrase)
                .or(self.replacement.as_ref())?;
            Some((phrase, replacement.as_str()))
        });
        Some(replacements.collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .ok_or("it needs a pattern and a replacement, or a replacementMap".into())
    }
}

/// The table of `rules`, whose values index each entry's replacements, and the entries.
pub fn compile<'r>(
    rules: impl IntoIterator<Item = &'r Rule>,
) -> Result<(Vec<u8>, Vec<Entry>), String> {
    let (mut keys, mut entries) = (BTreeMap::new(), Vec::new());
    for (number, rule) in rules.into_iter().enumerate() {
        let located = |cause: String| format!("rule {}: {cause}", rule.scope.name);
        let number =
            u8::try_from(number).map_err(|_| located("there are more than 256 rules".into()))?;
        let key = |kind: Kind, phrase: &str| {
            [&[kind as u8], phrase.as_bytes(), &[END_OF_PHRASE, number]].concat()
        };
        let mut replacements: Vec<String> = Vec::new();
        for (phrase, replacement) in rule.phrases().map_err(located)? {
            let index = replacements
                .iter()
                .position(|known| known == replacement)
                .unwrap_or_else(|| {
                    replacements.push(replacement.into());
                    replacements.len() - 1
                });
            keys.insert(key(Kind::Match, &phrase), index as u64);
        }
        for (kind, pattern) in [
            (Kind::After, &rule.after),
            (Kind::NotAfter, &rule.not_after),
            (Kind::Before, &rule.before),
            (Kind::NotBefore, &rule.not_before),
        ] {
            for phrase in pattern
                .as_deref()
                .map_or(Ok(Vec::new()), spell_out)
                .map_err(located)?
            {
                let backwards = matches!(kind, Kind::After | Kind::NotAfter);
                keys.insert(
                    key(
                        kind,
                        &if backwards {
                            phrase.chars().rev().collect()
                        } else {
                            phrase
                        },
                    ),
                    0,
                );
            }
        }
        let (needs_after, needs_before) = (rule.after.is_some(), rule.before.is_some());
        entries.push(Entry {
            scope: rule.scope.clone(),
            needs_after,
            needs_before,
            replacements,
        });
    }
    let table = fst::Map::from_iter(keys).map_err(|error| error.to_string())?;
    Ok((table.into_fst().into_inner(), entries))
}

/// A character as the tables spell it.
pub fn fold(character: char) -> char {
    match character {
        '’' => '\'',
        _ if character.is_ascii() => character.to_ascii_lowercase(),
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

fn spell_out(pattern: &str) -> Result<Vec<String>, String> {
    let tree = regex_syntax::parse(pattern).map_err(|error| {
        error
            .to_string()
            .lines()
            .last()
            .unwrap_or_default()
            .replacen("error: ", "", 1)
    })?;
    let phrases = spellings(&tree).ok_or(format!(
        "{pattern} must spell at most {MOST_PHRASES} phrases, with no repetition or anchor"
    ))?;
    let folded = phrases
        .iter()
        .map(|phrase| phrase.trim().chars().map(fold).collect::<String>());
    Ok(folded.filter(|phrase| !phrase.is_empty()).collect())
}

fn spellings(tree: &Hir) -> Option<Vec<String>> {
    let all = match tree.kind() {
        HirKind::Empty => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8(literal.0.to_vec()).ok()?],
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .flat_map(|range| range.start()..=range.end())
            .take(MOST_PHRASES + 1)
            .map(Into::into)
            .collect(),
        HirKind::Capture(group) => spellings(&group.sub)?,
        HirKind::Repetition(optional) if (optional.min, optional.max) == (0, Some(1)) => {
            [vec![String::new()], spellings(&optional.sub)?].concat()
        }
        HirKind::Alternation(choices) => choices
            .iter()
            .map(spellings)
            .collect::<Option<Vec<_>>>()?
            .concat(),
        HirKind::Concat(parts) => parts.iter().try_fold(vec![String::new()], |heads, part| {
            let tails =
                spellings(part).filter(|tails| heads.len() * tails.len() <= MOST_PHRASES)?;
            Some(
                heads
                    .iter()
                    .flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")))
                    .collect(),
            )
        })?,
        _ => return None,
    };
    (all.len() <= MOST_PHRASES).then_some(all)
}
