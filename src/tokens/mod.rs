//! Exact `o200k_base` token counts, from tables that are part of the binary and need no loading.

mod counter;
mod layout;
mod merge;
mod pieces;

use crate::memo::Memo;
use counter::Counter;
use layout::Key;
use std::{cell::RefCell, sync::Arc};

thread_local! {
    static COUNTER: RefCell<Counter> = RefCell::default();
    static REMEMBERED: RefCell<Option<Arc<Memo<usize>>>> = const { RefCell::new(None) };
}

/// Shorter text is counted as quickly as it is looked up.
const SHORTEST_REMEMBERED: usize = 32;

/// Counts the `o200k_base` tokens of `text`.
///
/// ```
/// assert_eq!(omnicompress::tokens::count("hello world"), 2);
/// ```
pub fn count(text: &str) -> usize {
    let count = || COUNTER.with_borrow_mut(|counter| counter.count(text));
    if text.len() < SHORTEST_REMEMBERED {
        return count();
    }
    REMEMBERED.with_borrow(|memo| match memo {
        Some(memo) => memo.get_or(text.as_bytes(), count),
        None => count(),
    })
}

/// While this lives, its thread keeps the counts of whole texts in a memo.
pub(crate) struct Remembering {
    previous: Option<Arc<Memo<usize>>>,
}

impl Remembering {
    pub fn begin(memo: Arc<Memo<usize>>) -> Self {
        Self {
            previous: REMEMBERED.replace(Some(memo)),
        }
    }
}

impl Drop for Remembering {
    fn drop(&mut self) {
        REMEMBERED.set(self.previous.take());
    }
}

/// The rank of `text` if it is one token. Frequent text has a low rank.
pub(crate) fn rank(text: &str) -> Option<u32> {
    merge::rank(&Key::of(text.as_bytes()))
}

/// The last line start in `bytes` where the counts of the two sides add up to the count of the whole.
pub(crate) fn last_boundary(bytes: &[u8]) -> Option<usize> {
    let starts_piece = |byte: &u8| byte.is_ascii_graphic() && *byte != b'/';
    memchr::memrchr_iter(b'\n', bytes)
        .map(|at| at + 1)
        .find(|&at| bytes.get(at).is_some_and(starts_piece))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn oracle(text: &str) -> usize {
        tiktoken_rs::o200k_base_singleton().count_ordinary(text)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[test]
        fn agrees_with_tiktoken(text in r"([a-zA-Z]{1,9}|[0-9]{1,5}|[ \t\r\n/]{1,4}|'[sStTrRvVeElLmMdDſ]{1,2}|[-=_.,:(){}]{1,6}|[ǅʰª中é́٣²\u{a0}\u{85}\u{2028}Ж😀]|\PC){0,30}") {
            prop_assert_eq!(count(&text), oracle(&text));
        }

        #[test]
        fn counts_add_up_at_a_boundary(text in r"([a-z]{1,3}|[ \r\n/.]){0,30}") {
            if let Some(at) = last_boundary(text.as_bytes()) {
                prop_assert_eq!(count(&text[..at]) + count(&text[at..]), count(&text));
            }
        }
    }

    #[test]
    fn agrees_on_short_numbers_and_long_runs() {
        let numbers = (0..1000).flat_map(|n| [format!("{n:02}"), format!("{n:03}")]);
        let runs = ["a", " ", "=", "\n", "é", "ab"].map(|unit| unit.repeat(3001));
        for text in numbers.chain(runs) {
            assert_eq!(count(&text), oracle(&text), "{text:.20}");
        }
    }

    #[test]
    fn only_text_from_a_length_on_is_looked_up() {
        let memo = Arc::new(Memo::default());
        let short = "a".repeat(SHORTEST_REMEMBERED - 1);
        let long = "a".repeat(SHORTEST_REMEMBERED);
        memo.get_or(short.as_bytes(), || 999);
        memo.get_or(long.as_bytes(), || 999);
        let _remembering = Remembering::begin(memo);
        assert_eq!(count(&short), oracle(&short));
        assert_eq!(count(&long), 999);
    }
}
