//! The language of a text and of each of its sentences.
//!
//! A library names the text's language. It needs more than a sentence to be sure, so function words decide
//! where it is not, and show which sentences need a look of their own.

use super::words;
use crate::prose::rules::{builtin, spec::MOST_LANGUAGES};
use fst::raw::Output;
use std::ops::Range;
use whatlang::Lang;

const SAMPLE_BYTES: usize = 400;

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

/// Adds the known words of `text[span]` to `found`, and counts all its words.
pub fn look_up(text: &str, span: Range<usize>, found: &mut Vec<Known>) -> usize {
    let lexicon = builtin::lexicon();
    let starts = words::starts(&text[span.clone()], false).map(|at| span.start + at);
    let look = |&start: &usize| {
        words::walk(
            &lexicon,
            (lexicon.root(), Output::zero()),
            text[start..span.end].chars(),
            |length, node, output| {
                if node.is_final() {
                    let bits = output.cat(node.final_output()).value();
                    let [common_in, protected_in, link_in] = [0, 1, 2].map(|field| {
                        (bits >> (field * MOST_LANGUAGES)) as u32 % (1 << MOST_LANGUAGES)
                    });
                    found.push(Known {
                        range: start..start + length,
                        common_in,
                        protected_in,
                        link_in,
                    });
                }
            },
        );
    };
    starts.inspect(look).count()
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
        self.counts
            .iter()
            .enumerate()
            .map(|(index, count)| u32::from(Some(count) == most) << index)
            .sum()
    }

    /// Whether no other language has more votes.
    pub fn allow(&self, language: Language) -> bool {
        language.builtin.is_none() || self.leaders() & language.bit() != 0
    }

    fn clear_winner(&self) -> Option<Language> {
        let index = Some(self.leaders())
            .filter(|leaders| leaders.is_power_of_two())?
            .trailing_zeros() as usize;
        let is_clear = self.counts[index] >= 2 && self.counts[index] * 4 >= self.words;
        Language::of_code(builtin::ALL[index].code)
            .ok()
            .filter(|_| is_clear)
    }
}

/// The language of the prose in `pieces`, if it can be told.
pub fn detect<'t>(pieces: impl Iterator<Item = &'t str>, votes: &Votes) -> Option<Language> {
    let characters = pieces.flat_map(|piece| piece.chars().chain([' ']));
    let mut sample = String::new();
    for character in characters {
        sample.push(character);
        if sample.len() >= SAMPLE_BYTES {
            break;
        }
    }
    // Latin names would outnumber the few characters that a Chinese or Japanese sentence needs.
    let unspaced: String = sample
        .chars()
        .filter(|&character| words::is_unspaced(character))
        .collect();
    let info = whatlang::detect(if unspaced.len() * 3 > sample.len() {
        &unspaced
    } else {
        &sample
    })?;
    let guess = Language::new(info.lang());
    let is_confirmed = guess.bit() != 0 && votes.leaders() == guess.bit();
    if info.is_reliable() || is_confirmed {
        Some(guess)
    } else {
        votes.clear_winner()
    }
}
