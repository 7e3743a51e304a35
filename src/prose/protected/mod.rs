//! Protected text: what no engine that edits prose may change.
//!
//! `ranges` finds it and `survives` is the guard's check. `Prose` also gives the sentences and their languages.

pub mod blocks;
pub mod inline;
pub mod language;
pub mod words;

use language::{Known, Language, Votes};
use std::ops::Range;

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
    let find = |from: usize, range: Range<usize>| {
        let piece = &before[range.clone()];
        let is_whole = |&start: &usize| {
            (!splits_word(after, start) || splits_word(before, range.start))
                && (!splits_word(after, start + piece.len()) || splits_word(before, range.end))
        };
        let mut starts = after[from..].match_indices(piece).map(|(at, _)| from + at);
        starts.find(is_whole).map(|start| start + piece.len())
    };
    ranges(before).into_iter().try_fold(0, find).is_some()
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

impl<'t> Prose<'t> {
    pub fn read(text: &'t str) -> Self {
        let blocks = merged(blocks::find(text));
        let mut protected = blocks.clone();
        gaps(&blocks, 0..text.len()).for_each(|gap| inline::find(text, gap, &mut protected));
        let mut protected = merged(protected);

        let mut known = Vec::new();
        let mut tallies = Vec::new();
        for range in gaps(&blocks, 0..text.len()).flat_map(|gap| sentences(text, gap)) {
            let first = known.len();
            let words = gaps(&protected, range.clone())
                .map(|gap| language::look_up(text, gap, &mut known))
                .sum();
            tallies.push((range, first..known.len(), words));
        }
        let detect = |range, votes: &Votes| {
            language::detect(gaps(&protected, range).map(|gap| &text[gap]), votes)
        };
        let overall = detect(
            0..text.len(),
            &Votes::of(&known, tallies.iter().map(|(.., words)| words).sum()),
        );

        let always = [overall, Language::of_code("en").ok()]
            .iter()
            .flatten()
            .fold(0, |bits, own| bits | own.bit());
        let (mut sentences, mut guarded) = (Vec::new(), Vec::new());
        for (range, own, words) in tallies {
            let (known, votes) = (&known[own.clone()], Votes::of(&known[own], words));
            let language = match overall {
                Some(overall) if votes.allow(overall) => Some(overall),
                _ if words < 4 => None,
                _ => detect(range.clone(), &votes),
            };
            let suspects = always | language.map_or_else(|| votes.leaders(), Language::bit);
            guarded.extend(
                known
                    .iter()
                    .filter(|word| word.protected_in & suspects != 0)
                    .map(|word| word.range.clone()),
            );
            sentences.push(Sentence { range, language });
        }
        protected.extend(guarded);
        Self {
            text,
            protected: merged(protected),
            sentences,
            known,
        }
    }

    /// Takes every sentence to be in `language`. What was protected stays so.
    pub fn assume(&mut self, language: Language) {
        let own = self
            .known
            .iter()
            .filter(|word| word.protected_in & language.bit() != 0);
        self.protect(own.map(|word| word.range.clone()).collect::<Vec<_>>());
        self.sentences
            .iter_mut()
            .for_each(|sentence| sentence.language = Some(language));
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
        self.sentences
            .get(
                self.sentences
                    .partition_point(|sentence| sentence.range.end <= at),
            )?
            .language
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

fn sentences(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut previous) = (within.start, ' ');
    let is_end = move |character: char| {
        let after_stop = matches!(std::mem::replace(&mut previous, character), '.' | '!' | '?');
        matches!(character, '\n' | '。' | '！' | '？') || (character == ' ' && after_stop)
    };
    text[within].split_inclusive(is_end).map(move |sentence| {
        start += sentence.len();
        start - sentence.len()..start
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
        .map(move |range| std::mem::replace(&mut start, range.end)..range.start)
        .filter(|gap| !gap.is_empty())
}
