//! Runs of neighbouring items, as the ranges that edits need.

use std::ops::Range;

/// Like `chunk_by`, but gives where each chunk is.
pub fn by<T>(
    items: &[T],
    is_same: impl FnMut(&T, &T) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    items.chunk_by(is_same).map(move |run| {
        let range = start..start + run.len();
        start = range.end;
        range
    })
}

/// Each run of items that `fit`.
pub fn matching<T>(
    items: &[T],
    fit: impl Fn(&T) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    by(items, move |a, b| fit(a) == fit(b)).filter(move |run| fit(&items[run.start]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_are_found_at_both_ends_and_between() {
        let runs = super::matching(&[1, 1, 0, 1, 0, 0, 1], |&item| item == 1);
        assert_eq!(Vec::from_iter(runs), [0..2, 3..4, 6..7]);
    }
}
