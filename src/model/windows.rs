//! Cuts a text's tokens into windows that the model can take, and groups windows into batches.

use crate::prose::scored::Word;
use std::ops::Range;

/// More tokens at a time gain nothing on a CPU, and would delay the check for a timeout.
const BATCH_TOKENS: usize = 512;

pub struct Token {
    pub id: u32,
    pub range: Range<usize>,
    pub starts_word: bool,
}

/// Each window ends with its last full sentence or line, or failing that its last full word.
pub fn split<'t>(text: &str, mut tokens: &'t [Token], most: usize) -> Vec<&'t [Token]> {
    let mut windows = Vec::new();
    while !tokens.is_empty() {
        let ends_sentence = |&end: &usize| {
            let (last, next) = (&tokens[end - 1].range, &tokens[end].range);
            matches!(text.get(last.clone()), Some("." | "。"))
                || text
                    .get(last.end..next.start)
                    .is_some_and(|gap| gap.contains('\n'))
        };
        let ends = || (1..=most).rev();
        let end = match tokens.len() <= most {
            true => tokens.len(),
            false => ends()
                .find(ends_sentence)
                .or_else(|| ends().find(|&end| tokens[end].starts_word))
                .unwrap_or(most),
        };
        windows.push(&tokens[..end]);
        tokens = &tokens[end..];
    }
    windows
}

/// The indices of `lengths` in batches of one length each, which need no padding.
pub fn batches(lengths: &[usize], may_share: bool) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.sort_by_key(|&at| lengths[at]);
    let size = |length: usize| {
        if may_share {
            (BATCH_TOKENS / length).max(1)
        } else {
            1
        }
    };
    let alike = order.chunk_by(|&one, &other| lengths[one] == lengths[other]);
    alike
        .flat_map(|alike| alike.chunks(size(lengths[alike[0]])))
        .map(Vec::from)
        .collect()
}

/// The window's words, each with the mean score of its tokens.
pub fn words(text: &str, window: &[Token], mut scores: &[f32]) -> Vec<Word> {
    let words = window
        .chunk_by(|_, next| !next.starts_word)
        .filter_map(|pieces| {
            let own = scores.split_off(..pieces.len())?;
            let end = pieces.last()?.range.end;
            // SentencePiece counts the space before a word as part of it.
            let spelling = text.get(pieces[0].range.start..end)?.trim_start();
            (!spelling.is_empty()).then(|| {
                Word(
                    end - spelling.len(),
                    end,
                    own.iter().sum::<f32>() / own.len() as f32,
                )
            })
        });
    words.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A token for each character; a capital continues a word.
    fn tokens(text: &str) -> Vec<Token> {
        let token = |(at, own): (usize, char)| Token {
            id: 0,
            range: at..at + 1,
            starts_word: !own.is_uppercase(),
        };
        text.char_indices()
            .filter(|(_, own)| !own.is_whitespace())
            .map(token)
            .collect()
    }

    #[test]
    fn windows_end_at_sentences_then_lines_then_words() {
        for (text, lengths) in [
            ("a . b c d e", &[2, 4][..]),
            ("a . b\nc d e", &[3, 3]),
            ("a b cDE f", &[2, 4]),
            ("aBCDEF", &[4, 2]),
            ("a . b c", &[4]),
            ("", &[]),
        ] {
            let found: Vec<_> = split(text, &tokens(text), 4)
                .iter()
                .map(|window| window.len())
                .collect();
            assert_eq!(found, lengths, "{text:?}");
        }
    }

    #[test]
    fn only_windows_of_one_length_share_a_batch() {
        assert_eq!(
            batches(&[200, 9, 200, 9, 200], true),
            [vec![1, 3], vec![0, 2], vec![4]]
        );
        assert_eq!(batches(&[9, 9], false), [[0], [1]]);
    }

    #[test]
    fn a_word_scores_the_mean_of_its_tokens() {
        assert_eq!(
            words("aB c", &tokens("aB c"), &[0.25, 0.75, 1.0]),
            [Word(0, 2, 0.5), Word(3, 4, 1.0)]
        );
    }
}
