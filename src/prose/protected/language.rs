//! The language of a text and of each of its sentences.
//!
//! A library names the text's language. It needs more than a sentence to be sure, so function words decide
//! where it is not, and show which sentences need a look of their own.

use super::{
    cursor::Cursor,
    words::{self, Starts},
};
use crate::prose::rules::{builtin, spec::MOST_LANGUAGES};
use std::ops::Range;
use whatlang::Lang;

/// The library sees only this much, so that a long text costs no more.
const SAMPLE_BYTES: usize = 400;
// A stray word that another language happens to list names no language.
const FEWEST_VOTES: usize = 2;
const MOST_WORDS_PER_VOTE: usize = 4;
/// Latin names would outnumber the few characters that a Chinese or Japanese sentence needs. So where those are
/// more than one part in this many, they are judged alone.
const UNSPACED_DIVISOR: usize = 3;

/// The two-letter codes of packs. Any other language goes by its three-letter code.
const CODES: &str = "en:eng es:spa pt:por id:ind de:deu fr:fra it:ita ja:jpn ru:rus zh:cmn hu:hun \
    ar:ara cs:ces da:dan el:ell fi:fin he:heb hi:hin ko:kor nl:nld pl:pol ro:ron sv:swe tr:tur uk:ukr vi:vie";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    name: Lang,
    /// Its place among the built-in languages.
    pub builtin: Option<usize>,
}

impl Language {
    /// The language of a code such as `de`, `pt-BR` or `nld`.
    pub fn of_code(code: &str) -> Result<Self, String> {
        let unknown =
            || format!("unknown language \"{code}\"; use a code such as en, pt-BR or nld");
        named(code).map(Self::new).ok_or_else(unknown)
    }

    fn new(name: Lang) -> Self {
        Self {
            name,
            builtin: builtin::ALL
                .iter()
                .position(|language| named(language.code) == Some(name)),
        }
    }

    pub fn bit(self) -> u32 {
        self.builtin.map_or(0, |index| 1 << index)
    }
}

fn named(code: &str) -> Option<Lang> {
    let code = code.split(['-', '_']).next()?;
    let long = CODES
        .split(' ')
        .find(|pair| pair[..2].eq_ignore_ascii_case(code))
        .map_or(code, |pair| &pair[3..]);
    Lang::from_code(long)
}

/// A word or phrase of the lexicon, with a bit for each language that lists it.
pub struct Known {
    pub range: Range<usize>,
    pub common_in: u32,
    pub protected_in: u32,
    pub link_in: u32,
}

impl Known {
    /// From the three fields of a value in the lexicon.
    fn new(range: Range<usize>, value: u64) -> Self {
        let field = |nth: usize| (value >> (nth * MOST_LANGUAGES)) as u32 % (1 << MOST_LANGUAGES);
        Self {
            range,
            common_in: field(0),
            protected_in: field(1),
            link_in: field(2),
        }
    }
}

/// Adds the known words of `text[span]` to `found`, and counts all its words.
pub fn look_up(text: &str, span: Range<usize>, found: &mut Vec<Known>) -> usize {
    let lexicon = builtin::lexicon();
    let mut count = 0;
    for offset in words::starts(&text[span.clone()], Starts::Words) {
        count += 1;
        let start = span.start + offset;
        let characters = text[start..span.end].chars();
        Cursor::root(&lexicon).walk(&lexicon, characters, |length, cursor| {
            if cursor.node.is_final() {
                found.push(Known::new(start..start + length, cursor.value()));
            }
        });
    }
    count
}

/// How many of a passage's words are known in each built-in language.
#[derive(Default)]
pub struct Votes {
    counts: [usize; builtin::COUNT],
    words: usize,
}

impl Votes {
    pub fn of(known: &[Known], words: usize) -> Self {
        let count = |index: usize| {
            known
                .iter()
                .filter(|word| (word.common_in | word.protected_in) >> index & 1 == 1)
                .count()
        };
        Self {
            counts: std::array::from_fn(count),
            words,
        }
    }

    /// The bits of the languages that have the most votes.
    pub fn leaders(&self) -> u32 {
        let most = self.counts.iter().max();
        let mut leaders = 0;
        for (index, count) in self.counts.iter().enumerate() {
            if Some(count) == most {
                leaders |= 1 << index;
            }
        }
        leaders
    }

    /// Whether no other language has more votes.
    pub fn allow(&self, language: Language) -> bool {
        language.builtin.is_none() || self.leaders() & language.bit() != 0
    }

    fn clear_winner(&self) -> Option<Language> {
        let leaders = self.leaders();
        if leaders.count_ones() != 1 {
            return None;
        }
        let index = leaders.trailing_zeros() as usize;
        let votes = self.counts[index];
        if votes < FEWEST_VOTES || votes * MOST_WORDS_PER_VOTE < self.words {
            return None;
        }
        Language::of_code(builtin::ALL[index].code).ok()
    }
}

/// The language of the prose in `pieces`, if it can be told.
pub fn detect<'t>(pieces: impl Iterator<Item = &'t str>, votes: &Votes) -> Option<Language> {
    let info = whatlang::detect(&sample(pieces))?;
    let guess = Language::new(info.lang());
    let is_confirmed = guess.bit() != 0 && votes.leaders() == guess.bit();
    if info.is_reliable() || is_confirmed {
        Some(guess)
    } else {
        votes.clear_winner()
    }
}

fn sample<'t>(pieces: impl Iterator<Item = &'t str>) -> String {
    let mut sample = String::new();
    for character in pieces.flat_map(|piece| piece.chars().chain([' '])) {
        sample.push(character);
        if sample.len() >= SAMPLE_BYTES {
            break;
        }
    }
    let unspaced: String = sample.matches(words::is_unspaced).collect();
    if unspaced.len() * UNSPACED_DIVISOR > sample.len() {
        unspaced
    } else {
        sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clear_winner_has_two_votes_and_a_quarter_of_the_words() {
        let wins = |count, words| {
            let mut votes = Votes {
                words,
                ..Votes::default()
            };
            votes.counts[0] = count;
            votes.clear_winner().is_some()
        };
        assert!(!wins(1, 1));
        assert!(wins(2, 8));
        assert!(!wins(2, 9));
    }

    #[test]
    fn a_sample_is_short() {
        assert_eq!(sample(std::iter::repeat("word")).len(), SAMPLE_BYTES);
    }

    #[test]
    fn han_is_judged_alone_above_a_third() {
        assert_eq!(sample(["中abcde"].into_iter()), "中abcde ");
        assert_eq!(sample(["中abcd"].into_iter()), "中");
    }
}
