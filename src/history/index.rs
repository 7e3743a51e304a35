//! The lines that the reader has seen so far, and the search for a run of them.

use crate::{
    document::{Role, Segment},
    pattern::sets,
    text::gutter::Gutter,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The hashes of rows that can match are odd.
const UNLIKE_ANY: u64 = 2;
const FEWEST_LINES: usize = 3;
/// Of the places where a run could start, only the latest few are tried.
const CANDIDATES: usize = 8;

#[derive(Clone, Copy)]
pub struct Row<'t> {
    /// All of it, with its ending.
    pub line: &'t str,
    /// Less its number and its line feed.
    pub body: &'t str,
    pub number: Option<u32>,
    hash: u64,
    /// The hash of an added line less its `+`; 0 for others.
    added_hash: u64,
}

impl<'t> Row<'t> {
    pub const REFERENCE: Self = Self {
        line: "",
        body: "",
        number: None,
        hash: 0,
        added_hash: 0,
    };

    pub fn is_reference(&self) -> bool {
        self.hash == 0
    }

    /// The text and its hash, in a diff's added line without the sign if `added`.
    fn view(&self, added: bool) -> Option<(u64, &'t str)> {
        let hash = if added { self.added_hash } else { self.hash };
        (hash % 2 == 1).then(|| (hash, &self.body[usize::from(added)..]))
    }

    /// Whether the row goes on from `previous` in the same numbering.
    fn follows(&self, previous: &Self) -> bool {
        self.number == previous.number.and_then(|number| number.checked_add(1))
    }
}

pub fn rows<'t>(segment: &'t Segment) -> Vec<Row<'t>> {
    let lines: Vec<&str> = segment.text().split_inclusive('\n').collect();
    let gutter = |at: usize| Gutter::of(lines.get(at)?).filter(|_| segment.role == Role::Tool);
    let hash = |text: &str| FxBuildHasher.hash_one(text) | 1;
    let mut previous: Option<u32> = None;
    let rows = lines.iter().enumerate().map(|(at, &line)| {
        if line.starts_with('[') && sets::REFERENCE.is_match(line) {
            return Row {
                line,
                ..Row::REFERENCE
            };
        }
        // One number alone may be the line's own text.
        let counts_on = |own: &Gutter| {
            previous == own.number.checked_sub(1)
                || gutter(at + 1).is_some_and(|next| next.number.checked_sub(1) == Some(own.number))
        };
        let (number, body) = gutter(at)
            .filter(counts_on)
            .map_or((None, line), |own| (Some(own.number), own.body));
        previous = number;
        let body = body.strip_suffix('\n').unwrap_or(body);
        if segment.role == Role::Call && segment.envelope.is_quoted() && body.contains(['"', '\\'])
        {
            // The model sees this line with escapes, which it would copy into an edit.
            return Row {
                line,
                body,
                number,
                hash: UNLIKE_ANY,
                added_hash: 0,
            };
        }
        Row {
            line,
            body,
            number,
            hash: hash(body),
            added_hash: body
                .strip_prefix('+')
                .filter(|_| number.is_none())
                .map_or(0, hash),
        }
    });
    rows.collect()
}

#[derive(Default)]
pub struct Index<'t> {
    /// Each with whether a line's number names it, as it does not where several files are shown.
    texts: Vec<(&'t Segment<'t>, Vec<Row<'t>>, bool)>,
    /// By the hash of its first lines, the latest place where a run starts.
    latest: FxHashMap<u64, usize>,
    places: Vec<Place>,
}

struct Place {
    text: u32,
    row: u32,
    added: bool,
    earlier: Option<usize>,
}

/// Rows that repeat those of an earlier text.
pub struct Run<'i, 't> {
    pub segment: &'t Segment<'t>,
    /// The earlier rows, and the position of the first in their text.
    pub rows: &'i [Row<'t>],
    pub start: usize,
    pub length: usize,
    /// The rows match with their numbers, which are then mere text, as those of scattered hits are.
    pub whole: bool,
    numbers_rise: bool,
    /// The earlier rows, or the later ones, are added lines of a diff, and match without their sign.
    pub from_added: bool,
    pub to_added: bool,
}

impl Run<'_, '_> {
    pub fn is_numbered(&self) -> bool {
        self.rows[0].number.is_some() && !self.whole && self.numbers_rise
    }

    pub fn trimmed(self, before: usize, after: usize) -> Option<Self> {
        let rows = self
            .rows
            .get(before..self.length - after)
            .filter(|rows| rows.len() >= 2)?;
        Some(Self {
            rows,
            start: self.start + before,
            length: rows.len(),
            ..self
        })
    }
}

impl<'t> Index<'t> {
    pub fn add(&mut self, segment: &'t Segment<'t>, rows: Vec<Row<'t>>) {
        // A reference could not say which part of a result it means.
        let is_same_result =
            |last: &Segment| last.role == Role::Tool && last.source.number == segment.source.number;
        if self
            .texts
            .last()
            .is_some_and(|(last, ..)| is_same_result(last))
        {
            return;
        }
        for (row, added) in (0..rows.len()).flat_map(|row| [(row, false), (row, true)]) {
            if let Some(key) = key(&rows[row..], added) {
                let earlier = self.latest.insert(key, self.places.len());
                self.places.push(Place {
                    text: self.texts.len() as u32,
                    row: row as u32,
                    added,
                    earlier,
                });
            }
        }
        let numbers_rise = rows
            .iter()
            .filter_map(|row| row.number)
            .is_sorted_by(|a, b| a < b);
        self.texts.push((segment, rows, numbers_rise));
    }

    /// The longest earlier run that `rows` begin with.
    pub fn longest_run(&self, rows: &[Row<'t>], target: &Segment) -> Option<Run<'_, 't>> {
        let runs = [false, true].into_iter().flat_map(|to_added| {
            let latest = key(rows, to_added)
                .and_then(|key| self.latest.get(&key))
                .map(|&at| &self.places[at]);
            let places = std::iter::successors(latest, |place| Some(&self.places[place.earlier?]));
            places.take(CANDIDATES).filter_map(move |place| {
                let (segment, earlier, numbers_rise) = &self.texts[place.text as usize];
                let earlier = &earlier[place.row as usize..];
                let is_same = |&at: &usize| {
                    let in_step = at == 0
                        || (rows[at].follows(&rows[at - 1])
                            && earlier[at].follows(&earlier[at - 1])
                            && mark(&rows[at]) == mark(&rows[0]));
                    in_step
                        && rows[at]
                            .view(to_added)
                            .is_some_and(|view| earlier[at].view(place.added) == Some(view))
                };
                let in_step = (0..rows.len().min(earlier.len()))
                    .take_while(is_same)
                    .count();
                let whole = rows
                    .iter()
                    .zip(earlier)
                    .take_while(|(row, held)| {
                        !to_added
                            && !place.added
                            && row.line == held.line
                            && held.view(false).is_some()
                    })
                    .count();
                let length = in_step.max(whole);
                let run = Run {
                    segment,
                    rows: &earlier[..length],
                    start: place.row as usize,
                    length,
                    whole: whole > in_step,
                    numbers_rise: *numbers_rise,
                    from_added: place.added,
                    to_added,
                };
                (length >= FEWEST_LINES
                    && segment.source.number <= target.source.number
                    && !(place.added && to_added))
                    .then_some(run)
            })
        });
        runs.min_by_key(|run| std::cmp::Reverse(run.length))
    }
}

/// The separator after a row's number, which in a search tells a hit from its context.
fn mark(row: &Row) -> Option<u8> {
    row.number.and_then(|_| {
        row.line
            .bytes()
            .find(|byte| !byte.is_ascii_digit() && *byte != b' ')
    })
}

fn key(rows: &[Row], added: bool) -> Option<u64> {
    rows.get(..FEWEST_LINES)?.iter().try_fold(0u64, |key, row| {
        Some(key.rotate_left(21) ^ row.view(added)?.0)
    })
}
