//! How much a value looks like a secret.

use super::value::head;
use crate::pattern::sets;

/// With fewer characters, a word with a digit is a variable such as `pw1`.
const SHORTEST_MIXED: usize = 6;
/// Names such as `Ed25519Key` change between letters and digits twice.
const MOST_DIGIT_EDGES: usize = 2;
/// A shorter word, such as `i18n2x`, changes often by chance.
const SHORTEST_RANDOM: usize = 8;
/// From this length, letters alone can be told from words.
const SHORTEST_RANDOM_LETTERS: usize = 16;
/// More small letters in a row than this are neither a word nor a likely name.
const LONGEST_WORD: usize = 22;
/// Random case has a hump (`aB`) more often than once in this many bytes, and so do names of short words.
const BYTES_PER_HUMP: usize = 8;
/// What tells it from those is a capital more often than once in this many.
const BYTES_PER_CAPITAL: usize = 3;

/// From the least like a secret to the most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Look {
    /// `None`, `${PASSWORD}`, `<token>`, `***`
    Placeholder,
    /// `postgres`, `new_password`, `args.token`, `86`
    Word,
    /// `hunter2`, `p@ss`
    Mixed,
    /// `9f8a7c6e`
    Random,
}

pub fn look_of(value: &str) -> Look {
    let value = head(value);
    if sets::SECRET_PLACEHOLDER.is_match(value) {
        return Look::Placeholder;
    }
    if value.split(['.', ' ']).any(is_random) {
        return Look::Random;
    }
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let has_symbol = value.contains(['!', '@', '#', '$', '%', '^', '*', '+', '=', '~']);
    if has_letter && (has_digit || has_symbol) && value.len() >= SHORTEST_MIXED {
        return Look::Mixed;
    }
    Look::Word
}

fn is_random(word: &str) -> bool {
    let word = word.as_bytes();
    if word.len() < SHORTEST_RANDOM {
        return false;
    }
    let mut digit_edges = 0;
    let mut humps = 0;
    for &[left, right] in word.array_windows() {
        if left.is_ascii_lowercase() && right.is_ascii_uppercase() {
            humps += 1;
        } else if (left.is_ascii_alphabetic() && right.is_ascii_digit())
            || (left.is_ascii_digit() && right.is_ascii_alphabetic())
        {
            digit_edges += 1;
        }
    }
    if digit_edges > MOST_DIGIT_EDGES {
        return true;
    }
    if word.len() > LONGEST_WORD && word.iter().all(u8::is_ascii_lowercase) {
        return true;
    }
    if word.len() < SHORTEST_RANDOM_LETTERS {
        return false;
    }
    let capitals = word.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let has_random_case =
        humps * BYTES_PER_HUMP > word.len() && capitals * BYTES_PER_CAPITAL > word.len();
    has_random_case || word.iter().all(u8::is_ascii_hexdigit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_word_with_a_digit_is_a_variable() {
        assert_eq!(look_of("hunt2"), Look::Word);
        assert_eq!(look_of("hunte2"), Look::Mixed);
    }

    #[test]
    fn each_sign_of_randomness_has_its_threshold() {
        for (threshold, under, at) in [
            ("length", "a1b2c3d", "a1b2c3d4"),
            ("digit edges", "Ed25519Key", "Ed25519Key2"),
            ("length of letters", "abcdefabcdefabc", "abcdefabcdefabcd"),
            (
                "small letters",
                "abcdefghijklmnopqrstuv",
                "abcdefghijklmnopqrstuvw",
            ),
            ("humps", "gHIJkLMNopqrstuv", "gHIJkLMNoPqrstuv"),
            ("capitals", "gHiJkLmNoPqRstuvwz", "gHiJkLmNoPqRsTuvwz"),
        ] {
            assert!(!is_random(under), "{threshold}");
            assert!(is_random(at), "{threshold}");
        }
    }
}
