//! From scores to text: LLMLingua-2's choice of words, less the deletions that would do harm.

use super::{Scores, Word};
use crate::{
    prose::{
        protected::{Prose, Sentence, inline, words},
        rules::editor::Editor,
    },
    tokens,
};
use std::ops::Range;

pub struct Verdict {
    pub word: Word,
    pub keeps: bool,
}

/// What the model is shown, if anything: the sentences that may be edited, at their own offsets among spaces.
pub fn shown(prose: &Prose) -> Option<String> {
    let mut shown = String::new();
    for Sentence { range, .. } in prose.prunable_sentences() {
        shown.extend(std::iter::repeat_n(' ', range.start - shown.len()));
        shown += &prose.text[range.clone()];
    }
    (!shown.trim().is_empty()).then_some(shown)
}

/// LLMLingua-2's rule: in each window, the words stay that score above a percentile of its tokens.
pub fn verdicts(text: &str, scores: &Scores, rate: f64) -> Vec<Verdict> {
    let percentile = (100.0 * (1.0 - rate) + 1.0).floor().min(100.0);
    let mut verdicts = Vec::new();
    for window in scores {
        let by_token = |word: &Word| {
            std::iter::repeat_n(f64::from(word.score()), tokens::count(&text[word.range()]))
        };
        let threshold = interpolate(window.iter().flat_map(by_token).collect(), percentile);
        for &word in window {
            let score = f64::from(word.score());
            let keeps = rate >= 1.0 || score > threshold || score == 1.0;
            verdicts.push(Verdict { word, keeps });
        }
    }
    verdicts
}

fn interpolate(mut values: Vec<f64>, percentile: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let rank = values.len().saturating_sub(1) as f64 * percentile / 100.0;
    let at = |rank: f64| values.get(rank as usize).copied().unwrap_or_default();
    at(rank) + (at(rank.ceil()) - at(rank)) * rank.fract()
}

/// Deletes from the source the whole words and the commas that the model rejects.
pub fn apply(prose: &Prose, verdicts: &[Verdict]) -> String {
    let text = prose.text;
    let mut editor = Editor::new(prose);
    for sentence in prose.prunable_sentences() {
        let units = units(text, sentence.range.clone());
        let stays = staying(prose, &units, verdicts);
        let is_name = |at: usize| text[units[at].clone()].starts_with(char::is_uppercase);
        let parts_names = |at: usize| {
            stays[at] && is_name(at) && next_staying(&stays, at + 1).is_some_and(is_name)
        };
        for (at, unit) in units.iter().enumerate() {
            if !stays[at] && unit.start >= editor.done {
                editor.delete(unit.clone());
            }
            let comma = unit.end..unit.end + 1;
            if text[comma.start..].starts_with(", ")
                && comma.start >= editor.done
                && !prose.is_protected(unit.clone())
                && !parts_names(at)
                && is_rejected(text, &comma, verdicts)
            {
                editor.swap(comma, "");
            }
        }
    }
    editor.finish()
}

/// For each of a sentence's units, whether it stays.
fn staying(prose: &Prose, units: &[Range<usize>], verdicts: &[Verdict]) -> Vec<bool> {
    let text = prose.text;
    let may_go = |unit: &Range<usize>| {
        !prose.is_protected(unit.clone())
            && text[unit.clone()].starts_with(char::is_alphabetic)
            && is_rejected(text, unit, verdicts)
    };
    let mut stays: Vec<bool> = units.iter().map(|unit| !may_go(unit)).collect();
    let is_number = |at: usize| text[units[at].clone()].contains(char::is_numeric);
    for at in 1..units.len() {
        if !is_number(at - 1) {
            continue;
        }
        let between = &text[units[at - 1].end..units[at].start];
        let is_measure = between.trim().is_empty() && !prose.is_common(units[at].clone());
        // Two numbers must not read as one, and "5 to 10" is not "5 10".
        if is_measure || next_staying(&stays, at).is_some_and(is_number) {
            stays[at] = true;
        }
    }
    stays
}

fn next_staying(stays: &[bool], from: usize) -> Option<usize> {
    (from..stays.len()).find(|&at| stays[at])
}

/// The model splits "well-known" in three. It goes only if both halves do.
fn is_rejected(text: &str, range: &Range<usize>, verdicts: &[Verdict]) -> bool {
    let first = verdicts.partition_point(|verdict| verdict.word.range().end <= range.start);
    let mut parts = verdicts[first..]
        .iter()
        .take_while(|verdict| verdict.word.range().start < range.end)
        .filter(|verdict| !text[verdict.word.range()].chars().all(words::is_joiner))
        .peekable();
    parts.peek().is_some() && parts.all(|verdict| !verdict.keeps)
}

/// What can be deleted on its own: a word without its punctuation, or a Han or kana character.
fn units(text: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
    let place = |range: Range<usize>| sentence.start + range.start..sentence.start + range.end;
    let own = &text[sentence.clone()];
    let mut units: Vec<_> = inline::chunks(own)
        .map(|chunk| inline::core(text, place(chunk)))
        .collect();
    units.extend(
        own.match_indices(words::is_unspaced)
            .map(|(at, character)| place(at..at + character.len())),
    );
    units.retain(|unit| !unit.is_empty());
    units.sort_by_key(|unit| unit.start);
    units
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{prose::protected, testing::seeded};
    use proptest::prelude::*;

    /// `text` after a model that splits words as BERT does, and keeps those that `keeps` names.
    fn pruned(text: &str, mut keeps: impl FnMut(&str) -> bool) -> String {
        let words = regex::Regex::new(r"\p{Han}|[\pL\pN&&\P{Han}]+|\S").unwrap();
        let verdict = |at: regex::Match| Verdict {
            word: Word(at.start(), at.end(), 0.0),
            keeps: keeps(at.as_str()),
        };
        apply(
            &Prose::read(text),
            &words.find_iter(text).map(verdict).collect::<Vec<_>>(),
        )
    }

    fn without(text: &str, rejected: &[&str]) -> String {
        pruned(text, |word| !rejected.contains(&word))
    }

    #[test]
    fn the_threshold_is_a_percentile_of_each_window() {
        let window = |scores: [f32; 4]| {
            (0..4)
                .map(|at| Word(2 * at, 2 * at + 1, scores[at]))
                .collect::<Vec<_>>()
        };
        let scores = vec![
            window([0.9, 0.1, 0.6, 0.3]),
            window([0.01, 0.02, 0.03, 0.04]),
            Vec::new(),
        ];
        let kept = |rate| {
            verdicts("a b c d", &scores, rate)
                .iter()
                .map(|own| u8::from(own.keeps))
                .collect::<Vec<_>>()
        };
        assert_eq!(kept(0.5), [1, 0, 1, 0, 0, 0, 1, 1]);
        assert_eq!(kept(0.0), [0; 8]);
        assert_eq!(kept(1.0), [1; 8]);
        assert!((interpolate(vec![0.9, 0.1, 0.6, 0.3], 51.0) - 0.459).abs() < 1e-9);
    }

    #[test]
    fn a_word_goes_whole_or_not_at_all() {
        let text = "This is the well-known part of the team's plan, and it is so-so.";
        let rejected = [
            "is", "the", "well", "-", "'", "s", ",", "and", "it", "of", ".",
        ];
        assert_eq!(
            without(text, &rejected),
            "This well-known part team's plan so-so."
        );
    }

    #[test]
    fn numbers_keep_their_units_and_stay_apart() {
        let text = "It takes from 5 to 10 seconds in 2024 and the rest is idle.";
        assert_eq!(
            without(text, &["from", "to", "seconds", "in", "and", "the"]),
            "It takes 5 to 10 seconds 2024 rest is idle."
        );
    }

    #[test]
    fn a_comma_between_names_stays() {
        let text = "It is sold in Peru, Chile, and the rest of it, too.";
        assert_eq!(
            without(text, &[",", "and", "the"]),
            "It is sold in Peru, Chile rest of it too."
        );
    }

    #[test]
    fn the_model_sees_prose_alone_at_its_offsets() {
        let text =
            "Please run this in the shell:\n```sh\nmake é\n```\nThen tell me what it said to you.";
        let shown = shown(&Prose::read(text)).unwrap();
        assert!(!shown.contains("make"));
        assert_eq!(shown.find("Then"), text.find("Then"));
        assert_eq!(super::shown(&Prose::read("```sh\nmake all\n```")), None);
    }

    const PIECES: [&str; 22] = [
        "the",
        "of",
        "server",
        "is",
        "not",
        "never",
        "don't",
        "42",
        "3.5",
        "`a  b`",
        "src/app.rs",
        "max_size",
        "café",
        "https://example.com/a?b=1",
        "it,",
        "done.",
        "(really)",
        "\n",
        "\r\n-",
        "**bold**",
        "这个不是",
        "\n```\nx  = 1\n```\n",
    ];

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn protected_text_survives_any_verdicts(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40),
            mut bits: u64,
        ) {
            let text = format!("This is one of the things that we have {}", pieces.join(" "));
            let after = pruned(&text, |_| { bits = bits.rotate_left(1); bits % 4 == 0 });
            prop_assert!(protected::survives(&text, &after), "{after:?}");
            prop_assert_eq!(pruned(&text, |_| true), text);
        }
    }
}
