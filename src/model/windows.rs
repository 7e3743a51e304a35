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

#[derive(Clone, Copy, Debug)]
pub enum Batching {
    /// Windows of one length may share a batch.
    Shared,
    /// Each window runs alone.
    Single,
}

/// Splits `tokens` into windows of at most `most`.
pub fn split<'t>(text: &str, mut tokens: &'t [Token], most: usize) -> Vec<&'t [Token]> {
    let mut windows = Vec::new();
    while !tokens.is_empty() {
        let end = window_end(text, tokens, most);
        windows.push(&tokens[..end]);
        tokens = &tokens[end..];
    }
    windows
}

/// A window ends with its last full sentence or line, or failing that its last full word.
fn window_end(text: &str, tokens: &[Token], most: usize) -> usize {
    if tokens.len() <= most {
        return tokens.len();
    }
    (1..=most)
        .rfind(|&end| ends_sentence(text, &tokens[end - 1], &tokens[end]))
        .or_else(|| (1..=most).rfind(|&end| tokens[end].starts_word))
        .unwrap_or(most)
}

fn ends_sentence(text: &str, last: &Token, next: &Token) -> bool {
    let gap = text.get(last.range.end..next.range.start);
    matches!(text.get(last.range.clone()), Some("." | "。"))
        || gap.is_some_and(|gap| gap.contains('\n'))
}

/// The indices of `lengths` in batches of one length each, which need no padding.
pub fn batches(lengths: &[usize], batching: Batching) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.sort_by_key(|&at| lengths[at]);
    let mut batches = Vec::new();
    for alike in order.chunk_by(|&one, &other| lengths[one] == lengths[other]) {
        let size = match batching {
            Batching::Shared => (BATCH_TOKENS / lengths[alike[0]]).max(1),
            Batching::Single => 1,
        };
        batches.extend(alike.chunks(size).map(Vec::from));
    }
    batches
}

/// The window's words, each with the mean score of its tokens.
pub fn words(text: &str, window: &[Token], mut scores: &[f32]) -> Vec<Word> {
    let mut words = Vec::new();
    for pieces in window.chunk_by(|_, next| !next.starts_word) {
        if let Some(piece_scores) = scores.split_off(..pieces.len())
            && let Some(word) = word_of(text, pieces, piece_scores)
        {
            words.push(word);
        }
    }
    words
}

fn word_of(text: &str, pieces: &[Token], scores: &[f32]) -> Option<Word> {
    let end = pieces.last()?.range.end;
    // SentencePiece counts the space before a word as part of it.
    let spelling = text.get(pieces[0].range.start..end)?.trim_start();
    if spelling.is_empty() {
        return None;
    }
    let mean = scores.iter().sum::<f32>() / scores.len() as f32;
    Some(Word(end - spelling.len(), end, mean))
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
            batches(&[200, 9, 200, 9, 200], Batching::Shared),
            [vec![1, 3], vec![0, 2], vec![4]]
        );
        assert_eq!(batches(&[9, 9], Batching::Single), [[0], [1]]);
    }

    #[test]
    fn a_batch_is_held_to_its_tokens() {
        let half = BATCH_TOKENS / 2;
        assert_eq!(batches(&[half; 2], Batching::Shared), [[0, 1]]);
        assert_eq!(batches(&[half + 1; 2], Batching::Shared), [[0], [1]]);
    }

    #[test]
    fn a_word_scores_the_mean_of_its_tokens() {
        assert_eq!(
            words("aB c", &tokens("aB c"), &[0.25, 0.75, 1.0]),
            [Word(0, 2, 0.5), Word(3, 4, 1.0)]
        );
    }
}
