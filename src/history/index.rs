//! The search for a run of lines among those that the reader has seen so far.

use super::{
    lines::{HashedLine, View},
    seen::Seen,
};
use crate::document::Source;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Runs are looked up by this many lines. Fewer often repeat by chance, as closing brackets do.
const FEWEST_LINES: usize = 3;
/// Of the places where a run could start, only the latest few are tried, so repetitive text is not quadratic.
const CANDIDATES: usize = 8;

#[derive(Default)]
pub struct Index {
    /// By the hash of its first lines, the latest of `starts`.
    latest: FxHashMap<u64, usize>,
    starts: Vec<RunStart>,
    /// The text and the line at which `add` goes on.
    next: (usize, usize),
}

/// A node in the linked list of the places that have the same hash.
struct RunStart {
    text: u32,
    line: u32,
    view: View,
    earlier: Option<usize>,
}

/// Lines that repeat earlier ones.
#[derive(Clone, Copy)]
pub struct Run<'i, 't> {
    /// The position of the text that holds the earlier lines.
    pub text: usize,
    pub lines: &'i [HashedLine<'t>],
    pub earlier_view: View,
    pub later_view: View,
}

impl Run<'_, '_> {
    /// The number of the first earlier line, if a reference can name the lines by their numbers.
    pub fn first_number(&self) -> Option<u32> {
        self.lines[0]
            .number
            .filter(|_| self.earlier_view == View::Plain)
    }
}

impl Index {
    /// Lets runs be found in the last of `texts`, above line `end`.
    pub fn add(&mut self, texts: &[Seen], end: usize) {
        let text = texts.len() - 1;
        if self.next.0 != text {
            self.next = (text, 0);
        }
        let lines = &texts[text].lines[..end];
        while self.next.1 + FEWEST_LINES <= end {
            let line = self.next.1;
            self.next.1 += 1;
            for view in View::HASHED {
                let Some(key) = key(&lines[line..], view) else {
                    continue;
                };
                let earlier = self.latest.insert(key, self.starts.len());
                self.starts.push(RunStart {
                    text: text as u32,
                    line: line as u32,
                    view,
                    earlier,
                });
            }
        }
    }

    /// The earlier runs that the last of `texts` repeats from line `at` on: the longest first, and of equals the latest.
    pub fn runs<'i, 't>(&self, texts: &'i [Seen<'t>], at: usize) -> Vec<Run<'i, 't>> {
        let current = texts.len() - 1;
        let later = &texts[current].lines[at..];
        let mut runs = Vec::new();
        for view in View::HASHED {
            for start in self.candidates(later, view) {
                // Two diffs match as plain lines.
                if view == View::Added && start.view == View::Added {
                    continue;
                }
                let text = start.text as usize;
                let lines = &texts[text].lines;
                let end = if text == current { at } else { lines.len() };
                let earlier = &lines[start.line as usize..end];
                let same_bodies = count_same_bodies(earlier, start.view, later, view);
                runs.push(Run {
                    text,
                    lines: &earlier[..same_bodies],
                    earlier_view: start.view,
                    later_view: view,
                });
                let is_plain = start.view == View::Plain && view == View::Plain;
                if is_plain && keeps_numbers(&texts[text].segment.source) {
                    let same_lines = count_same_lines(earlier, later);
                    if same_lines > same_bodies {
                        runs.push(Run {
                            text,
                            lines: &earlier[..same_lines],
                            earlier_view: View::Printed,
                            later_view: View::Printed,
                        });
                    }
                }
            }
        }
        runs.retain(|run| run.lines.len() >= FEWEST_LINES);
        runs.sort_by_key(|run| Reverse(run.lines.len()));
        runs
    }

    /// Whether `lines` begin as some earlier ones do.
    pub fn may_repeat(&self, lines: &[HashedLine]) -> bool {
        View::HASHED
            .into_iter()
            .any(|view| self.candidates(lines, view).next().is_some())
    }

    fn candidates(&self, lines: &[HashedLine], view: View) -> impl Iterator<Item = &RunStart> {
        let latest = key(lines, view).and_then(|key| self.latest.get(&key).copied());
        std::iter::successors(latest, |&at| self.starts[at].earlier)
            .take(CANDIDATES)
            .map(|at| &self.starts[at])
    }
}

/// A later engine may thin out a reader tool's numbers, so they cannot be quoted.
fn keeps_numbers(source: &Source) -> bool {
    !(source.numbers_lines && source.path.is_some())
}

/// The length of the common prefix, apart from line numbers, which must count on without a gap.
fn count_same_bodies(
    earlier: &[HashedLine],
    earlier_view: View,
    later: &[HashedLine],
    later_view: View,
) -> usize {
    let counts_on = |at: usize| {
        later[at].follows(&later[at - 1])
            && earlier[at].follows(&earlier[at - 1])
            && later[at].separator() == later[0].separator()
    };
    let is_same = |at: usize| {
        let seen = later[at].seen_as(later_view);
        let may_be_data = later[at].may_be_data || earlier[at].may_be_data;
        !may_be_data && seen.is_some() && seen == earlier[at].seen_as(earlier_view)
    };
    (0..later.len().min(earlier.len()))
        .take_while(|&at| (at == 0 || counts_on(at)) && is_same(at))
        .count()
}

/// The length of the common prefix, line numbers and all.
fn count_same_lines(earlier: &[HashedLine], later: &[HashedLine]) -> usize {
    std::iter::zip(earlier, later)
        .take_while(|(old, new)| old.text == new.text && old.seen_as(View::Plain).is_some())
        .count()
}

/// The hash of the first lines. The rotation makes it depend on their order.
fn key(lines: &[HashedLine], view: View) -> Option<u64> {
    let mut key = 0_u64;
    for line in lines.get(..FEWEST_LINES)? {
        let (hash, _) = line.seen_as(view)?;
        key = key.rotate_left(u64::BITS / FEWEST_LINES as u32) ^ hash;
    }
    Some(key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Role, Segment, wire::envelope::Envelope};
    use std::sync::Arc;

    /// The length of the longest run that the last text starts with.
    fn run_length(texts: &[&str]) -> Option<usize> {
        let result = |text: &&str| {
            Segment::new(
                Role::Tool,
                text.to_string().into(),
                Arc::default(),
                Envelope::default(),
            )
        };
        let results: Vec<Segment> = texts.iter().map(result).collect();
        let seen: Vec<Seen> = results.iter().map(Seen::of).collect();
        let mut index = Index::default();
        for at in 0..seen.len() - 1 {
            index.add(&seen[..=at], seen[at].lines.len());
        }
        Some(index.runs(&seen, 0).first()?.lines.len())
    }

    #[test]
    fn a_run_has_three_lines_or_more() {
        assert_eq!(run_length(&["a\nb\nc\n", "a\nb\nd\n"]), None);
        assert_eq!(run_length(&["a\nb\nc\n", "a\nb\nc\n"]), Some(3));
    }

    #[test]
    fn lines_match_without_their_numbers_or_signs() {
        assert_eq!(run_length(&["+a\n+b\n+c\n", "7\ta\n8\tb\n9\tc\n"]), Some(3));
    }

    #[test]
    fn only_the_latest_places_are_tried() {
        let across = |decoys| {
            let long = vec!["a\nb\nc\nd\n"];
            run_length(&[long.clone(), vec!["a\nb\nc\n"; decoys], long].concat())
        };
        assert_eq!(across(CANDIDATES - 1), Some(4));
        assert_eq!(across(CANDIDATES), Some(3));
    }
}
