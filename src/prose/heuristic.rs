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
enum WordKind {
    Function,
    Content,
    /// Protected, or a name.
    Fixed,
}

struct ClassedWord {
    range: Range<usize>,
    kind: WordKind,
    /// Punctuation follows.
    ends_clause: bool,
}

/// A word or a comma that may go.
struct Candidate {
    range: Range<usize>,
    score: f64,
    is_comma: bool,
}

/// Deletes words that score below `threshold`, until only `rate` of all words is left.
pub fn prune(prose: &Prose, rate: Share, threshold: Share) -> String {
    let mut scoring = Scoring {
        prose,
        uses: FxHashMap::default(),
        candidates: Vec::new(),
        words: 0,
    };
    for (nth, sentence) in prose.prunable_sentences().enumerate() {
        let bonus = if nth == 0 { IN_FIRST_SENTENCE } else { 0.0 };
        scoring.add_sentence(sentence.range.clone(), bonus);
    }
    let Scoring {
        mut candidates,
        words,
        ..
    } = scoring;
    candidates.retain(|candidate| candidate.score < threshold.0);
    candidates.sort_by(|one, other| one.score.total_cmp(&other.score));

    let mut surplus = words - (words as f64 * rate.0).ceil() as usize;
    let mut doomed = Vec::new();
    for candidate in candidates {
        if surplus == 0 {
            break;
        }
        if !candidate.is_comma {
            surplus -= 1;
        }
        doomed.push(candidate);
    }
    doomed.sort_by_key(|candidate| candidate.range.start);

    let mut editor = Editor::new(prose);
    for Candidate {
        range, is_comma, ..
    } in doomed
    {
        if range.start < editor.done {
            continue;
        }
        if is_comma {
            editor.swap(range, "");
        } else {
            editor.delete(range);
        }
    }
    editor.finish()
}

struct Scoring<'p> {
    prose: &'p Prose<'p>,
    /// How often each content word has come so far, in lower case.
    uses: FxHashMap<String, f64>,
    candidates: Vec<Candidate>,
    /// All words so far, candidates or not.
    words: usize,
}

impl Scoring<'_> {
    /// `bonus` is added to the score of each content word.
    fn add_sentence(&mut self, sentence: Range<usize>, bonus: f64) {
        let words = words(self.prose, sentence);
        self.words += words.len();
        let mut before = None;
        for (at, word) in words.iter().enumerate() {
            let next = words.get(at + 1);
            let after = if word.ends_clause { None } else { next };
            if let Some(score) = self.score(before, word, after, bonus) {
                self.candidates.push(Candidate {
                    range: word.range.clone(),
                    score,
                    is_comma: false,
                });
            }
            let end = word.range.end;
            let parts_names = word.kind == WordKind::Fixed
                && next.is_none_or(|next| next.kind == WordKind::Fixed);
            if self.prose.text[end..].starts_with(", ") && !parts_names {
                self.candidates.push(Candidate {
                    range: end..end + 1,
                    score: COMMA,
                    is_comma: true,
                });
            }
            before = if word.ends_clause { None } else { Some(word) };
        }
    }

    /// `None` for a word that must stay. `before` and `after` are its neighbours in its clause.
    fn score(
        &mut self,
        before: Option<&ClassedWord>,
        word: &ClassedWord,
        after: Option<&ClassedWord>,
        bonus: f64,
    ) -> Option<f64> {
        use WordKind::{Content, Fixed, Function};
        let text = self.prose.text;
        let follows_number =
            before.is_some_and(|before| text[before.range.clone()].ends_with(char::is_numeric));
        let is_unit = follows_number && (word.kind == Content || after.is_none());
        if is_unit {
            return None;
        }
        let before = before.map(|before| before.kind);
        let after = after.map(|after| after.kind);
        match (before, word.kind, after) {
            // Without the word between them, two names or numbers would read as one.
            (_, Fixed, _) | (Some(Fixed), _, Some(Fixed)) => None,
            (Some(Content | Fixed), Function, Some(Content | Fixed))
                if self.prose.is_link(word.range.clone()) =>
            {
                Some(LINK)
            }
            (_, Function, _) => Some(FUNCTION_WORD),
            (_, Content, _) => {
                let spelling = text[word.range.clone()].to_lowercase();
                let place = match after {
                    None => AT_CLAUSE_END,
                    Some(Function) => BEFORE_FUNCTION_WORD,
                    Some(Content | Fixed) => IN_COMPOUND,
                };
                let worth = RARITY_WEIGHT * rarity(&spelling) + place + bonus;
                let uses = self.uses.entry(spelling).or_default();
                *uses += 1.0;
                Some(worth / uses.powf(FADING))
            }
        }
    }
}

fn words(prose: &Prose, sentence: Range<usize>) -> Vec<ClassedWord> {
    let mut words = Vec::new();
    for (nth, chunk) in inline::chunks(&prose.text[sentence.clone()]).enumerate() {
        let chunk = sentence.start + chunk.start..sentence.start + chunk.end;
        let range = inline::core(prose.text, chunk.clone());
        words.push(ClassedWord {
            kind: kind_of(prose, range.clone(), nth),
            ends_clause: range.end < chunk.end,
            range,
        });
    }
    words
}

/// The kind of the `nth` word of a sentence, from 0.
fn kind_of(prose: &Prose, range: Range<usize>, nth: usize) -> WordKind {
    let word = &prose.text[range.clone()];
    let has_capital = word.starts_with(char::is_uppercase);
    let is_name = has_capital && nth > 0 && !word.starts_with("I'") && word != "I";
    if is_name || !word.starts_with(char::is_alphabetic) || prose.is_protected(range.clone()) {
        WordKind::Fixed
    } else if prose.is_common(range) {
        WordKind::Function
    } else if has_capital && rarity(&word.to_lowercase()) > RARITY_OF_NAMES {
        WordKind::Fixed
    } else {
        WordKind::Content
    }
}

/// From 0 for the most frequent word to 1 for one that the vocabulary lacks. Its ranks stand in for frequencies.
fn rarity(word: &str) -> f64 {
    let rank = tokens::rank(&format!(" {word}"))
        .map_or(RANKS.end, f64::from)
        .clamp(RANKS.start, RANKS.end);
    (rank / RANKS.start).ln() / (RANKS.end / RANKS.start).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_scores_the_threshold_stays() {
        let text = "We have seen the results and we are happy with the work.";
        let pruned = |threshold| prune(&Prose::read(text), Share(0.0), Share(threshold));
        assert!(pruned(FUNCTION_WORD).contains(" the "));
        assert!(!pruned(FUNCTION_WORD.next_up()).contains(" the "));
    }

    #[test]
    fn a_rare_word_that_opens_a_sentence_is_a_name() {
        let is_name = |word: &str| kind_of(&Prose::read(word), 0..word.len(), 0) == WordKind::Fixed;
        assert!(!is_name("Water"));
        assert!(is_name("Zanzibar"));
    }
}
