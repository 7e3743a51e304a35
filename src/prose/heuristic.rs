//! Pruning without a model: a word scores by its rarity and its place.

use super::{
    Share,
    protected::{Prose, inline},
    rules::editor::Editor,
};
use crate::tokens;
use rustc_hash::FxHashMap;
use std::ops::Range;

// Scores, from 0 for what says least to 1. A content word's is its rarity and its place, and fades when repeated.
const FUNCTION_WORD: f64 = 0.05;
const COMMA: f64 = 0.1;
const LINK: f64 = 0.5;
const RARITY_WEIGHT: f64 = 0.5;
const BEFORE_FUNCTION_WORD: f64 = 0.1;
const IN_COMPOUND: f64 = 0.2;
const AT_CLAUSE_END: f64 = 0.4;
const IN_FIRST_SENTENCE: f64 = 0.05;
/// The nth use of a word scores the first's divided by n to this power.
const FADING: f64 = 3.0;
/// A word that opens a sentence is taken for a name if it is rarer than this in lower case.
const RARITY_OF_NAMES: f64 = 0.7;
/// The `o200k_base` ranks of the most and the least frequent words.
const RANKS: Range<f64> = 250.0..200_000.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Content,
    /// Protected, or a name.
    Fixed,
}

struct Word {
    range: Range<usize>,
    kind: Kind,
    /// Punctuation follows.
    ends_clause: bool,
}

/// Deletes words that score below `threshold`, until only `rate` of all words is left.
pub fn prune(prose: &Prose, rate: Share, threshold: Share) -> String {
    let (mut scored, words) = score(prose);
    scored.retain(|(score, _)| *score < threshold.0);
    scored.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut surplus = words - (words as f64 * rate.0).ceil() as usize;
    let is_comma = |range: &Range<usize>| &prose.text[range.clone()] == ",";
    let within_rate = |range: &Range<usize>| {
        let has_room = surplus > 0;
        surplus -= usize::from(has_room && !is_comma(range));
        has_room
    };
    let mut doomed: Vec<_> = scored
        .into_iter()
        .map(|(_, range)| range)
        .take_while(within_rate)
        .collect();
    doomed.sort_by_key(|range| range.start);
    let mut editor = Editor::new(prose);
    for range in doomed {
        match range.start >= editor.done {
            true if is_comma(&range) => _ = editor.swap(range, ""),
            true => editor.delete(range),
            false => {}
        }
    }
    editor.finish()
}

/// The words and commas that may go, and the number of all words. A language whose negations are unknown has none.
fn score(prose: &Prose) -> (Vec<(f64, Range<usize>)>, usize) {
    let (text, mut repeats, mut scored, mut total) =
        (prose.text, FxHashMap::default(), Vec::new(), 0);
    let known = prose
        .sentences
        .iter()
        .filter(|sentence| sentence.language.is_some_and(|own| own.builtin.is_some()));
    for (nth, sentence) in known.enumerate() {
        let words = words(prose, sentence.range.clone());
        total += words.len();
        for (at, word) in words.iter().enumerate() {
            let (range, next) = (word.range.clone(), words.get(at + 1));
            let before = at
                .checked_sub(1)
                .map(|at| &words[at])
                .filter(|before| !before.ends_clause);
            let after = next.filter(|_| !word.ends_clause).map(|after| after.kind);
            let is_unit = before.is_some_and(|before| {
                text[before.range.clone()].ends_with(|c: char| c.is_numeric())
            }) && (word.kind == Kind::Content || after.is_none());
            let score = match (before.map(|before| before.kind), word.kind, after) {
                // Without the word between them, two names or numbers would read as one.
                (_, Kind::Fixed, _) | (Some(Kind::Fixed), _, Some(Kind::Fixed)) => None,
                _ if is_unit => None,
                (
                    Some(Kind::Content | Kind::Fixed),
                    Kind::Function,
                    Some(Kind::Content | Kind::Fixed),
                ) if prose.is_link(range.clone()) => Some(LINK),
                (_, Kind::Function, _) => Some(FUNCTION_WORD),
                (_, Kind::Content, _) => {
                    let spelling = text[range.clone()].to_lowercase();
                    let place = match after {
                        None => AT_CLAUSE_END,
                        Some(Kind::Function) => BEFORE_FUNCTION_WORD,
                        Some(_) => IN_COMPOUND,
                    };
                    let worth = RARITY_WEIGHT * rarity(&spelling)
                        + place
                        + if nth == 0 { IN_FIRST_SENTENCE } else { 0.0 };
                    let times = repeats
                        .entry(spelling)
                        .and_modify(|times| *times += 1.0)
                        .or_insert(1.0);
                    Some(worth / f64::powf(*times, FADING))
                }
            };
            scored.extend(score.map(|score| (score, range.clone())));
            let parts_names =
                word.kind == Kind::Fixed && next.is_none_or(|next| next.kind == Kind::Fixed);
            if text[range.end..].starts_with(", ") && !parts_names {
                scored.push((COMMA, range.end..range.end + 1));
            }
        }
    }
    (scored, total)
}

fn words(prose: &Prose, sentence: Range<usize>) -> Vec<Word> {
    let text = prose.text;
    let chunks = inline::chunks(&text[sentence.clone()])
        .map(|at| sentence.start + at.start..sentence.start + at.end);
    let words = chunks.enumerate().map(|(nth, chunk)| {
        let range = inline::core(text, chunk.clone());
        let word = &text[range.clone()];
        let is_name = word.starts_with(char::is_uppercase)
            && nth > 0
            && !word.starts_with("I'")
            && word != "I";
        let kind = match () {
            _ if is_name
                || !word.starts_with(char::is_alphabetic)
                || prose.is_protected(range.clone()) =>
            {
                Kind::Fixed
            }
            _ if prose.is_common(range.clone()) => Kind::Function,
            _ if word.starts_with(char::is_uppercase)
                && rarity(&word.to_lowercase()) > RARITY_OF_NAMES =>
            {
                Kind::Fixed
            }
            _ => Kind::Content,
        };
        Word {
            ends_clause: range.end < chunk.end,
            range,
            kind,
        }
    });
    words.collect()
}

/// From 0 for the most frequent word to 1 for one that the vocabulary lacks. Its ranks stand in for frequencies.
fn rarity(word: &str) -> f64 {
    let rank = tokens::rank(&format!(" {word}"))
        .map_or(RANKS.end, f64::from)
        .clamp(RANKS.start, RANKS.end);
    (rank / RANKS.start).ln() / (RANKS.end / RANKS.start).ln()
}
