//! The `ultra` engine: deletes the words that say least, until a share of the prose remains.

use super::{
    Engine, Environment, Rewrite,
    caveman::{self, editor::Editor},
    protected::{Prose, inline},
};
use crate::{document::Document, tokens};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// The share of words to keep.
    pub compression_rate: Share,
    /// A word that scores this much stays, whatever the rate.
    pub min_score_threshold: Share,
    /// Messages of at most this many tokens are left alone.
    pub max_tokens_per_message: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { compression_rate: Share(0.5), min_score_threshold: Share(0.3), max_tokens_per_message: 0 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        (0.0..=1.0).contains(&share).then_some(Self(share)).ok_or(format!("{share} is not between 0 and 1"))
    }
}

pub struct Ultra;

impl Engine for Ultra {
    fn id(&self) -> &'static str {
        "ultra"
    }

    fn summary(&self) -> &'static str {
        "Prunes the words of prose that say least, down to a rate (lossy)"
    }

    fn edits_prose(&self) -> bool {
        true
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let settings = &environment.settings.ultra;
        let long = caveman::open_segments(document, environment)
            .filter(|(_, segment)| segment.tokens > settings.max_tokens_per_message);
        long.map(|(index, segment)| Rewrite::new(index, prune(&caveman::read(segment.text(), environment), settings), "ultra"))
            .collect()
    }
}

/// What a word is worth before rarity, repetition and position are weighed.
const FUNCTION_WORD: f64 = 0.05;
const COMMA: f64 = 0.15;
const CONTENT_WORD: f64 = 0.1;
/// The `o200k_base` ranks of the most and the least frequent words.
const RANKS: Range<f64> = 250.0..200_000.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Content,
    /// Protected, a name, or no word of a language whose negations are known.
    Fixed,
}

struct Word {
    range: Range<usize>,
    kind: Kind,
    /// Punctuation or the end of the line follows.
    ends_clause: bool,
}

fn k(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

fn prune(prose: &Prose, settings: &Settings) -> String {
    let mut seen = FxHashMap::default();
    let (mut scored, mut total) = (Vec::new(), 0);
    for (nth, sentence) in prose.sentences.iter().enumerate() {
        if sentence.language.is_none_or(|language| language.builtin.is_none()) {
            continue;
        }
        let words = words(prose, sentence.range.clone());
        total += words.len();
        for (at, word) in words.iter().enumerate() {
            let spelling = prose.text[word.range.clone()].to_lowercase();
            let before = at.checked_sub(1).map(|at| &words[at]).filter(|before| !before.ends_clause);
            let after = words.get(at + 1).filter(|_| !word.ends_clause);
            let kind = |word: Option<&Word>| word.map(|word| word.kind);
            let score = match (kind(before), word.kind, kind(after)) {
                (_, Kind::Fixed, _) => 1.0,
                (Some(Kind::Fixed), _, Some(Kind::Fixed)) => 1.0,
                (Some(Kind::Content), Kind::Function, Some(Kind::Content | Kind::Fixed)) | (Some(Kind::Fixed), Kind::Function, Some(Kind::Content)) if ["of", "and"].contains(&&*spelling) => k("G", 0.5),
                (_, Kind::Function, _) => FUNCTION_WORD,
                (_, Kind::Content, next) => {
                    let rarity = rarity(&spelling);
                    let is_verb = spelling.ends_with("ed") || spelling.ends_with("ly");
                    let times: &mut u32 = seen.entry(spelling).or_default();
                    *times += 1;
                    let position = match next { None => k("E", 0.3), Some(Kind::Function) => k("F", 0.0), _ => k("C", 0.0) } + if nth == 0 { k("S", 0.05) } else { 0.0 };
                    (CONTENT_WORD + k("R", 0.5) * rarity + position - if is_verb { k("V", 0.0) } else { 0.0 }) / f64::from(*times).powf(k("T", 1.0))
                }
            };
            scored.push((score, word.range.clone()));
            let rest = &prose.text[word.range.end..];
            let next = words.get(at + 1).map(|word| word.kind);
            if rest.starts_with(", ") && next.is_some() && (next == Some(Kind::Function) || k("A", 0.0) > 0.0) {
                scored.push((COMMA, word.range.end..word.range.end + 1));
            }
        }
    }
    scored.retain(|(score, _)| *score < settings.min_score_threshold.0);
    scored.sort_by(|one, other| one.0.total_cmp(&other.0));
    scored.truncate(total - (total as f64 * settings.compression_rate.0).ceil() as usize);
    scored.sort_by_key(|(_, range)| range.start);
    let mut editor = Editor::new(prose);
    for (_, range) in scored {
        if range.start < editor.done {
        } else if &prose.text[range.clone()] == "," {
            editor.swap(range, "");
        } else {
            editor.delete(range);
        }
    }
    editor.finish()
}

fn words(prose: &Prose, sentence: Range<usize>) -> Vec<Word> {
    let text = prose.text;
    let chunks = inline::chunks(&text[sentence.clone()]).map(|at| sentence.start + at.start..sentence.start + at.end);
    let words = chunks.enumerate().map(|(nth, chunk)| {
        let range = inline::core(text, chunk.clone());
        let word = &text[range.clone()];
        let is_name = word.starts_with(char::is_uppercase) && nth > 0 && !word.starts_with("I'") && word != "I";
        let kind = match () {
            _ if is_name || !word.starts_with(char::is_alphabetic) || prose.is_protected(range.clone()) => Kind::Fixed,
            _ if prose.is_common(range.clone()) => Kind::Function,
            _ if word.starts_with(char::is_uppercase) => Kind::Fixed,
            _ => Kind::Content,
        };
        Word { ends_clause: range.end < chunk.end, range, kind }
    });
    words.collect()
}

/// From 0 for the most frequent word to 1 for one that the vocabulary lacks. Its ranks stand in for frequencies.
fn rarity(word: &str) -> f64 {
    let rank = tokens::rank(&format!(" {word}")).map_or(RANKS.end, f64::from).clamp(RANKS.start, RANKS.end);
    (rank / RANKS.start).ln() / (RANKS.end / RANKS.start).ln()
}
