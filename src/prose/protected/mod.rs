//! Protected text: what no engine that edits prose may change.
//!
//! `ranges` finds it and `survives` is the guard's check. `Prose` also gives the sentences and their languages.

mod blocks;
pub mod cursor;
mod enclosures;
pub mod inline;
pub mod language;
pub mod line_kind;
pub mod words;

use language::{Known, Language, Votes};
use std::ops::Range;

/// A shorter sentence is too little to tell a language of its own by.
const FEWEST_WORDS_TO_DETECT: usize = 4;

/// The protected bytes of `text`, in order and apart: code, URLs, paths, data, identifiers, numbers, maths,
/// quotations, headings, error lines, negations and conditions.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    Prose::read(text).protected
}

/// Whether `after` holds all the protected text of `before`, in order and as whole words.
pub fn survives(before: &str, after: &str) -> bool {
    let splits_word = |text: &str, at: usize| {
        text[..at].ends_with(words::is_letter) && text[at..].starts_with(words::is_letter)
    };
    let mut from = 0;
    for range in ranges(before) {
        let piece = &before[range.clone()];
        let is_whole = |&start: &usize| {
            (!splits_word(after, start) || splits_word(before, range.start))
                && (!splits_word(after, start + piece.len()) || splits_word(before, range.end))
        };
        let mut starts = after[from..].match_indices(piece).map(|(at, _)| from + at);
        let Some(start) = starts.find(is_whole) else {
            log::debug!("the protected bytes {range:?} are missing from a rewrite");
            return false;
        };
        from = start + piece.len();
    }
    true
}

pub struct Prose<'t> {
    pub text: &'t str,
    pub protected: Vec<Range<usize>>,
    /// All but the protected lines. A line break ends a sentence too.
    pub sentences: Vec<Sentence>,
    /// The words that the lexicon has, in order.
    known: Vec<Known>,
}

pub struct Sentence {
    pub range: Range<usize>,
    pub language: Option<Language>,
}

/// A sentence whose words have been looked up.
struct Tally {
    range: Range<usize>,
    /// Its part of `Prose::known`.
    known: Range<usize>,
    words: usize,
}

impl<'t> Prose<'t> {
    pub fn read(text: &'t str) -> Self {
        let blocks = merged(blocks::find(text));
        let mut protected = blocks.clone();
        for gap in gaps(&blocks, 0..text.len()) {
            inline::find(text, gap, &mut protected);
        }
        let mut prose = Self {
            text,
            protected: merged(protected),
            sentences: Vec::new(),
            known: Vec::new(),
        };
        let mut tallies = Vec::new();
        for range in gaps(&blocks, 0..text.len()).flat_map(|gap| sentences(text, gap)) {
            tallies.push(prose.look_up(range));
        }
        prose.add_sentences(&tallies);
        prose
    }

    fn look_up(&mut self, sentence: Range<usize>) -> Tally {
        let first = self.known.len();
        let mut words = 0;
        for gap in gaps(&self.protected, sentence.clone()) {
            words += language::look_up(self.text, gap, &mut self.known);
        }
        Tally {
            range: sentence,
            known: first..self.known.len(),
            words,
        }
    }

    /// Gives each sentence its language, and protects the negations and conditions of any language that it may be in.
    fn add_sentences(&mut self, tallies: &[Tally]) {
        let words = tallies.iter().map(|tally| tally.words).sum();
        let overall = self.detect(0..self.text.len(), &Votes::of(&self.known, words));
        let english = Language::of_code("en").map_or(0, Language::bit);
        let always = english | overall.map_or(0, Language::bit);
        let mut guarded = Vec::new();
        for tally in tallies {
            let known = &self.known[tally.known.clone()];
            let votes = Votes::of(known, tally.words);
            let language = if overall.is_some_and(|overall| votes.allow(overall)) {
                overall
            } else if tally.words >= FEWEST_WORDS_TO_DETECT {
                self.detect(tally.range.clone(), &votes)
            } else {
                None
            };
            let suspects = always | language.map_or_else(|| votes.leaders(), Language::bit);
            guarded.extend(protected_words(known, suspects));
            self.sentences.push(Sentence {
                range: tally.range.clone(),
                language,
            });
        }
        self.protect(guarded);
    }

    fn detect(&self, range: Range<usize>, votes: &Votes) -> Option<Language> {
        language::detect(self.open(range).map(|gap| &self.text[gap]), votes)
    }

    /// The sentences that may lose words. In a language whose negations are unknown, those could not be kept.
    pub fn prunable_sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.sentences
            .iter()
            .filter(|sentence| sentence.language.is_some_and(|own| own.builtin.is_some()))
    }

    /// Takes every sentence to be in `language`. What was protected stays so.
    pub fn assume(&mut self, language: Language) {
        let words: Vec<_> = protected_words(&self.known, language.bit()).collect();
        self.protect(words);
        for sentence in &mut self.sentences {
            sentence.language = Some(language);
        }
    }

    pub fn protect(&mut self, more: impl IntoIterator<Item = Range<usize>>) {
        self.protected.extend(more);
        self.protected = merged(std::mem::take(&mut self.protected));
    }

    pub fn is_protected(&self, range: Range<usize>) -> bool {
        let next = self.protected.partition_point(|own| own.end <= range.start);
        self.protected
            .get(next)
            .is_some_and(|own| own.start < range.end)
    }

    pub fn language_at(&self, at: usize) -> Option<Language> {
        let index = self
            .sentences
            .partition_point(|sentence| sentence.range.end <= at);
        self.sentences.get(index)?.language
    }

    /// Whether `word` is a function word of its sentence's language.
    pub fn is_common(&self, word: Range<usize>) -> bool {
        self.is_listed(word, |known| known.common_in)
    }

    /// Whether `word` is one such as "of", which joins two others into a phrase.
    pub fn is_link(&self, word: Range<usize>) -> bool {
        self.is_listed(word, |known| known.link_in)
    }

    fn is_listed(&self, word: Range<usize>, languages: fn(&Known) -> u32) -> bool {
        let found = self
            .known
            .binary_search_by_key(&(word.start, word.end), |own| {
                (own.range.start, own.range.end)
            });
        found.is_ok_and(|at| {
            self.language_at(word.start)
                .is_some_and(|own| languages(&self.known[at]) & own.bit() != 0)
        })
    }

    /// The parts of `within` that may be edited.
    pub fn open(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        gaps(&self.protected, within)
    }
}

/// The words that are protected in any of `languages`, which has a bit for each.
fn protected_words(known: &[Known], languages: u32) -> impl Iterator<Item = Range<usize>> {
    known
        .iter()
        .filter(move |word| word.protected_in & languages != 0)
        .map(|word| word.range.clone())
}

fn sentences(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = within.start;
    let mut after_stop = false;
    let is_end = move |character: char| {
        let ends =
            matches!(character, '\n' | '。' | '！' | '？') || (character == ' ' && after_stop);
        after_stop = matches!(character, '.' | '!' | '?');
        ends
    };
    text[within].split_inclusive(is_end).map(move |sentence| {
        let range = start..start + sentence.len();
        start = range.end;
        range
    })
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// What `ranges`, which are in order and apart, leave of `within`.
fn gaps(ranges: &[Range<usize>], within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let Range { mut start, end } = within;
    let first = ranges.partition_point(|range| range.end <= start);
    let inside = ranges[first..]
        .iter()
        .take_while(move |range| range.start < end)
        .cloned();
    inside
        .chain(std::iter::once(end..end))
        .map(move |range| {
            let gap = start..range.start;
            start = range.end;
            gap
        })
        .filter(|gap| !gap.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_short_sentence_gets_no_language_of_its_own() {
        let english =
            "This is one of the things that we have to do when the work is at an end. ".repeat(8);
        let language =
            |last: &str| Prose::read(&format!("{english}{last}")).language_at(english.len());
        assert_eq!(language("Das ist und."), None);
        assert_eq!(language("Das ist und eine."), Language::of_code("de").ok());
    }
}
