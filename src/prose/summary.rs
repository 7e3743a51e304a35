//! An extractive summary: the sentences that say most, whole and in their order.

use super::protected::{Prose, Sentence};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const CUT: &str = "[…]";
/// In bytes. Shorter words are mostly function words.
const SHORTEST_SUBJECT_WORD: usize = 4;
/// Uses beyond this many add nothing, so that one word does not decide the summary.
const MOST_USES: f64 = 6.0;
/// A passage gets all the score for exactness once this share of it is protected.
const FULLY_EXACT_SHARE: f64 = 0.25;
/// The first passage sets the subject, and the last concludes.
const AT_EITHER_END: f64 = 2.0;

/// Whether most of `text` is whole sentences.
pub fn reads_as_prose(text: &str) -> bool {
    let mut bytes = 0;
    for Sentence { range, language } in Prose::read(text).sentences {
        let sentence = &text[range];
        if language.is_some() && sentence.trim_end().ends_with(['.', '?', '!', '。']) {
            bytes += sentence.len();
        }
    }
    bytes > text.len() / 2
}

/// At most about `room` bytes of `text`; `None` if it fits as it is. A block of code is kept whole or not at all.
pub fn write(text: &str, room: usize) -> Option<String> {
    if text.len() <= room {
        return None;
    }
    let prose = Prose::read(text);
    let passages = passages(&prose);
    let kept = choose(&prose, &passages, room);
    kept.contains(&true).then(|| join(text, &passages, &kept))
}

/// The text, split at each end of a sentence that is not inside protected text.
fn passages(prose: &Prose) -> Vec<Range<usize>> {
    let mut ends = vec![0, prose.text.len()];
    for Sentence { range, .. } in &prose.sentences {
        for at in [range.start, range.end] {
            if !prose.is_protected(at..at) {
                ends.push(at);
            }
        }
    }
    ends.sort_unstable();
    ends.dedup();
    ends.array_windows()
        .map(|&[start, end]| start..end)
        .filter(|passage| !prose.text[passage.clone()].trim().is_empty())
        .collect()
}

/// For each passage, whether it stays. The best go first, and none twice.
fn choose(prose: &Prose, passages: &[Range<usize>], room: usize) -> Vec<bool> {
    let scores = scores(prose, passages);
    let mut order: Vec<usize> = (0..passages.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut kept = vec![false; passages.len()];
    let mut used = 0;
    let mut seen = FxHashSet::default();
    for at in order {
        let passage = &prose.text[passages[at].clone()];
        if used + passage.len() <= room && seen.insert(passage.trim()) {
            kept[at] = true;
            used += passage.len() + CUT.len() + " ".len();
        }
    }
    kept
}

/// What the text returns to is its subject; exact values and conditions are what a reader cannot guess.
fn scores(prose: &Prose, passages: &[Range<usize>]) -> Vec<f64> {
    let words = |passage: &Range<usize>| subject_words(&prose.text[passage.clone()]);
    let mut uses: FxHashMap<&str, f64> = FxHashMap::default();
    for word in passages.iter().flat_map(words) {
        *uses.entry(word).or_default() += 1.0;
    }
    let mut scores = Vec::with_capacity(passages.len());
    for (at, passage) in passages.iter().enumerate() {
        let length = passage.len() as f64;
        let subject: f64 = words(passage).map(|word| word_score(uses[word])).sum();
        let open: usize = prose.open(passage.clone()).map(|open| open.len()).sum();
        let mut score = subject / length.sqrt() + exactness_score(1.0 - open as f64 / length);
        if at == 0 || at + 1 == passages.len() {
            score += AT_EITHER_END;
        }
        scores.push(score);
    }
    scores
}

fn subject_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.len() >= SHORTEST_SUBJECT_WORD)
}

fn word_score(uses: f64) -> f64 {
    uses.min(MOST_USES).ln()
}

fn exactness_score(protected_share: f64) -> f64 {
    (protected_share / FULLY_EXACT_SHARE).min(1.0)
}

/// The kept passages, with a marker for each run of the others.
fn join(text: &str, passages: &[Range<usize>], kept: &[bool]) -> String {
    let mut summary = String::new();
    for (at, passage) in passages.iter().enumerate() {
        if kept[at] {
            summary += &text[passage.clone()];
            // A passage has no line ending after a block, and a fence or a heading must end its line.
            if !summary.ends_with('\n') && text[passage.end..].starts_with(['\r', '\n']) {
                summary.push('\n');
            }
        } else if at == 0 || kept[at - 1] {
            let next = (at..passages.len()).find(|&next| kept[next]);
            let ends_line = next.is_some_and(|next| text[..passages[next].start].ends_with('\n'));
            summary += CUT;
            summary.push(if ends_line { '\n' } else { ' ' });
        }
    }
    summary.trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_is_more_than_half_sentences() {
        let sentence = "This is one of the things that we have to do when the work is at an end.\n";
        let with_digits = |count| format!("{sentence}{}", "1".repeat(count));
        assert!(reads_as_prose(&with_digits(sentence.len() - 1)));
        assert!(!reads_as_prose(&with_digits(sentence.len())));
    }

    #[test]
    fn short_words_are_no_subject() {
        assert!(subject_words("the cart").eq(["cart"]));
    }

    #[test]
    fn scores_stop_growing() {
        assert!(word_score(MOST_USES - 1.0) < word_score(MOST_USES));
        assert_eq!(word_score(MOST_USES + 1.0), word_score(MOST_USES));
        assert!(exactness_score(0.24) < 1.0);
        assert_eq!([0.25, 0.9].map(exactness_score), [1.0; 2]);
    }

    #[test]
    fn a_heading_keeps_its_own_line() {
        let text = "# Steps\n\nThen wait.\nIt ends.";
        let passages = passages(&Prose::read(text));
        assert_eq!(
            join(text, &passages, &[true, false, true]),
            "# Steps\n[…]\nIt ends."
        );
    }

    #[test]
    fn a_closing_fence_keeps_its_own_line() {
        let text = "```sh\nmake\n```\n\nThen wait.\nIt ends.";
        let passages = passages(&Prose::read(text));
        assert_eq!(
            join(text, &passages, &[true, true, false]),
            "```sh\nmake\n```\nThen wait.\n[…]"
        );
        assert_eq!(
            join(text, &passages, &[true, false, true]),
            "```sh\nmake\n```\n[…]\nIt ends."
        );
    }
}
