//! The lines that the reader has seen so far, and the search for a run of them.

use super::lines::{HashedLine, View};
use crate::document::{Role, Segment};
use rustc_hash::FxHashMap;

/// Runs are looked up by this many lines. Fewer often repeat by chance, as closing brackets do.
const FEWEST_LINES: usize = 3;
/// A reference gives a range, so it hides more than one line.
const FEWEST_HIDDEN_LINES: usize = 2;
/// Of the places where a run could start, only the latest few are tried, so repetitive text is not quadratic.
const CANDIDATES: usize = 8;

#[derive(Default)]
pub struct Index<'t> {
    texts: Vec<SeenText<'t>>,
    /// By the hash of its first lines, the latest of `starts`.
    latest: FxHashMap<u64, usize>,
    starts: Vec<RunStart>,
}

struct SeenText<'t> {
    segment: &'t Segment<'t>,
    lines: Vec<HashedLine<'t>>,
    /// A line's number names it, as it does not where several files are shown.
    numbers_rise: bool,
}

/// A node in the linked list of the places that have the same hash.
struct RunStart {
    text: u32,
    line: u32,
    view: View,
    earlier: Option<usize>,
}

/// Lines that repeat those of an earlier text.
pub struct Run<'i, 't> {
    pub segment: &'t Segment<'t>,
    /// The earlier lines, and the position of the first in their text.
    pub lines: &'i [HashedLine<'t>],
    pub start: usize,
    /// The lines match with their numbers, which are then mere text, as those of scattered hits are.
    pub numbers_are_text: bool,
    numbers_rise: bool,
    pub earlier_view: View,
    pub later_view: View,
}

impl Run<'_, '_> {
    /// The number of the first earlier line, if a reference can name the lines by their numbers.
    pub fn first_number(&self) -> Option<u32> {
        if self.numbers_are_text || !self.numbers_rise {
            return None;
        }
        self.lines[0].number
    }

    pub fn is_numbered(&self) -> bool {
        self.first_number().is_some()
    }

    /// The run without this many lines at each end, if enough is left.
    pub fn trimmed(self, before: usize, after: usize) -> Option<Self> {
        let lines = self.lines.get(before..self.lines.len() - after)?;
        (lines.len() >= FEWEST_HIDDEN_LINES).then_some(Self {
            lines,
            start: self.start + before,
            ..self
        })
    }
}

impl<'t> Index<'t> {
    pub fn add(&mut self, segment: &'t Segment<'t>, lines: Vec<HashedLine<'t>>) {
        // A reference could not say which part of a result it means.
        if let Some(last) = self.texts.last()
            && last.segment.role == Role::Tool
            && last.segment.source.number == segment.source.number
        {
            return;
        }
        for line in 0..lines.len() {
            for view in View::ALL {
                let Some(key) = key(&lines[line..], view) else {
                    continue;
                };
                let earlier = self.latest.insert(key, self.starts.len());
                self.starts.push(RunStart {
                    text: self.texts.len() as u32,
                    line: line as u32,
                    view,
                    earlier,
                });
            }
        }
        let numbers_rise = lines
            .iter()
            .filter_map(|line| line.number)
            .is_sorted_by(|a, b| a < b);
        self.texts.push(SeenText {
            segment,
            lines,
            numbers_rise,
        });
    }

    /// The longest earlier run that `lines` begin with; of equals, the latest.
    pub fn longest_run(&self, lines: &[HashedLine<'t>], target: &Segment) -> Option<Run<'_, 't>> {
        let mut longest: Option<Run> = None;
        for view in View::ALL {
            for start in self.candidates(lines, view) {
                // Two diffs match as plain lines.
                if view == View::Added && start.view == View::Added {
                    continue;
                }
                let run = self.run_from(start, lines, view);
                if run.lines.len() >= FEWEST_LINES
                    && run.segment.source.number <= target.source.number
                    && longest
                        .as_ref()
                        .is_none_or(|best| run.lines.len() > best.lines.len())
                {
                    longest = Some(run);
                }
            }
        }
        longest
    }

    fn candidates(&self, lines: &[HashedLine], view: View) -> impl Iterator<Item = &RunStart> {
        let latest = key(lines, view).and_then(|key| self.latest.get(&key).copied());
        std::iter::successors(latest, |&at| self.starts[at].earlier)
            .take(CANDIDATES)
            .map(|at| &self.starts[at])
    }

    fn run_from(&self, start: &RunStart, later: &[HashedLine<'t>], view: View) -> Run<'_, 't> {
        let text = &self.texts[start.text as usize];
        let earlier = &text.lines[start.line as usize..];
        let same_bodies = count_same_bodies(earlier, start.view, later, view);
        let same_lines = match (start.view, view) {
            (View::Plain, View::Plain) => count_same_lines(earlier, later),
            _ => 0,
        };
        Run {
            segment: text.segment,
            lines: &earlier[..same_bodies.max(same_lines)],
            start: start.line as usize,
            numbers_are_text: same_lines > same_bodies,
            numbers_rise: text.numbers_rise,
            earlier_view: start.view,
            later_view: view,
        }
    }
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
        seen.is_some() && seen == earlier[at].seen_as(earlier_view)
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
    use crate::{
        document::{Source, wire::envelope::Envelope},
        history::lines,
    };

    /// The length of the run that the last text starts with, after `trim` lines are taken from its top.
    fn run_length(texts: &[&str], trim: usize) -> Option<usize> {
        let mut results = Vec::new();
        for (number, &text) in texts.iter().enumerate() {
            let source = Source {
                number,
                ..Source::default()
            };
            results.push(Segment::new(
                Role::Tool,
                text.into(),
                source.into(),
                Envelope::default(),
            ));
        }
        let (last, earlier) = results.split_last().unwrap();
        let mut index = Index::default();
        for result in earlier {
            index.add(result, lines::of(result));
        }
        let run = index.longest_run(&lines::of(last), last)?;
        Some(run.trimmed(trim, 0)?.lines.len())
    }

    #[test]
    fn a_run_has_three_lines_or_more() {
        assert_eq!(run_length(&["a\nb\nc\n", "a\nb\nd\n"], 0), None);
        assert_eq!(run_length(&["a\nb\nc\n", "a\nb\nc\n"], 0), Some(3));
    }

    #[test]
    fn a_trimmed_run_has_two_lines_or_more() {
        assert_eq!(run_length(&["a\nb\nc\n"; 2], 1), Some(2));
        assert_eq!(run_length(&["a\nb\nc\n"; 2], 2), None);
    }

    #[test]
    fn lines_match_without_their_numbers_or_signs() {
        assert_eq!(
            run_length(&["+a\n+b\n+c\n", "7\ta\n8\tb\n9\tc\n"], 0),
            Some(3)
        );
    }

    #[test]
    fn only_the_latest_places_are_tried() {
        let across = |decoys| {
            let long = vec!["a\nb\nc\nd\n"];
            run_length(&[long.clone(), vec!["a\nb\nc\n"; decoys], long].concat(), 0)
        };
        assert_eq!(across(CANDIDATES - 1), Some(4));
        assert_eq!(across(CANDIDATES), Some(3));
    }
}
