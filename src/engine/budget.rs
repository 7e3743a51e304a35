//! The output budget: cuts by priority, and leaves a marker with the count wherever lines went.

use super::{Engine, Environment, Rewrite, rtk::shape::log::template};
use crate::document::{
    Document,
    line::{self, Hold, Line, Mark, Part, Rank, counted},
};
use rustc_hash::FxHashMap;

/// Left for the last line, which names the saved original.
pub const FOOTER_BYTES: usize = 100;
const MARKER_BYTES: usize = 36;
/// A line longer than this gives up its middle before other lines are cut.
const LONG_LINE: usize = 2000;
const TAIL_LINES: usize = 40;
const LINES_AFTER_TROUBLE: usize = 20;
const LINES_BEFORE_TROUBLE: usize = 12;

const ORDINARY: u8 = 10;
const WARNING: u8 = 110;
const FAILURE: u8 = 200;
const TITLE: u8 = 230;
const SUMMARY: u8 = 240;

/// Cuts to this many bytes.
pub struct Budget(pub usize);

impl Engine for Budget {
    fn id(&self) -> &'static str {
        "output-budget"
    }

    fn summary(&self) -> &'static str {
        "Cuts long command output by priority"
    }

    fn run(&self, document: &Document, _: &Environment) -> Vec<Rewrite> {
        let rewrites = document.segments.iter().enumerate().map(|(index, segment)| {
            let mut lines = segment.lines();
            cut(&mut lines, self.0.saturating_sub(FOOTER_BYTES));
            Rewrite { techniques: vec!["budget"], ..Rewrite::of_lines(index, &lines, segment.text()) }
        });
        rewrites.collect()
    }
}

/// Cuts the lines that are not file contents down to `limit` bytes.
pub fn cut(lines: &mut Vec<Line>, limit: usize) {
    let cuttable = |lines: &[Line]| {
        lines
            .chunk_by(|a, b| a.mark.hold == b.mark.hold)
            .filter(|run| run[0].mark.hold != Hold::Exact)
            .map(line::size)
            .sum::<usize>()
    };
    if cuttable(lines) <= limit {
        return;
    }
    let long = lines.iter().filter(|line| line.text.len() > LONG_LINE).count();
    let room = (limit * 3 / 4 / long.max(1)).max(LONG_LINE.min(limit / 4));
    lines.iter_mut().filter(|line| line.mark.hold != Hold::Exact).for_each(|line| clip(line, room));
    if cuttable(lines) > limit {
        let mut scores = scores(lines, true);
        favour_ends(&mut scores);
        keep_best(lines, &scores, limit, 0);
    }
}

/// Keeps the summaries, and as many errors and warnings as fit in `limit` bytes.
pub fn keep_trouble(lines: &mut Vec<Line>, limit: usize) {
    lines.retain(|line| !line.is_blank());
    let scores = scores(lines, false);
    let summaries: usize = lines
        .iter()
        .filter(|line| line.mark.rank == Rank::Summary)
        .map(|line| line.text.len() + 2 * MARKER_BYTES)
        .sum();
    keep_best(lines, &scores, limit + summaries, ORDINARY + 1);
}

/// Keeps errors and warnings with their surroundings, and both ends.
pub fn keep_near_trouble(lines: &mut Vec<Line>) {
    let mut scores = scores(lines, true);
    favour_ends(&mut scores);
    keep_best(lines, &scores, usize::MAX, ORDINARY + 1);
}

fn clip(line: &mut Line, room: usize) {
    if line.text.len() > room + MARKER_BYTES {
        let boundary = |at: usize| (0..=at).rev().find(|&at| line.text.is_char_boundary(at)).unwrap_or(0);
        let (head, tail) = (boundary(room * 3 / 4), boundary(line.text.len() - room / 4));
        line.text = format!("{}[{} bytes cut]{}", &line.text[..head], tail - head, &line.text[tail..]).into();
        line.mark.cut += 1;
    }
}

/// How much each line matters. The hundredth error of one kind matters less than the first of another.
fn scores(lines: &mut [Line], with_context: bool) -> Vec<u8> {
    let mut scores = vec![ORDINARY; lines.len()];
    let mut seen: FxHashMap<u64, u32> = FxHashMap::default();
    let mut failures = [0u32; 2];
    for at in 0..lines.len() {
        let rank = lines[at].rank();
        let line = &lines[at];
        let (full, after, before) = match rank {
            Rank::Summary => (SUMMARY, 0, 0),
            Rank::Failure if line.mark.part == Part::Listed => (TITLE, 0, 0),
            Rank::Failure if line.mark.part == Part::Title => (TITLE, LINES_AFTER_TROUBLE, 0),
            Rank::Failure => (FAILURE, LINES_AFTER_TROUBLE, LINES_BEFORE_TROUBLE),
            Rank::Warning if line.mark.part == Part::Heading => (WARNING, 0, 0),
            Rank::Warning => (WARNING, 2, 0),
            _ if line.mark.part == Part::Entry => (WARNING, 0, 0),
            _ => continue,
        };
        let repeats = seen.entry(template::of(&line.text)).and_modify(|count| *count += 1).or_insert(1);
        // The first failure is often the cause of the rest.
        let failures = &mut failures[usize::from(line.mark.part == Part::Listed)];
        *failures += u32::from(rank == Rank::Failure);
        let lateness = if rank == Rank::Failure { failures.ilog2() * 4 } else { 0 };
        let score = full - (repeats.ilog2() * 25 + lateness).min(85) as u8;
        let near = (at + 1..lines.len())
            .take(after)
            .zip((1..).step_by(2))
            .chain((0..at).rev().take(before).zip((5..).step_by(3)));
        // What surrounds a repeated message is mostly a repeat too.
        for (other, distance) in near.filter(|_| with_context && (*repeats <= 3 || rank == Rank::Failure)) {
            scores[other] = scores[other].max(score.saturating_sub(distance));
        }
        scores[at] = scores[at].max(score);
    }
    scores
}

fn favour_ends(scores: &mut [u8]) {
    for (score, distance) in scores.iter_mut().rev().take(TAIL_LINES).zip(0..) {
        *score = (SUMMARY - 10 - 3 * distance).max(*score);
    }
    for (score, distance) in scores.iter_mut().take(5).zip(0..) {
        *score = (SUMMARY - 20 - 20 * distance).max(*score);
    }
}

/// Keeps the best lines that score at least `least` and fit in `limit` bytes, with their markers and headings.
fn keep_best(lines: &mut Vec<Line>, scores: &[u8], limit: usize, least: u8) {
    let mut kept: Vec<bool> = lines.iter().map(|line| line.mark.hold == Hold::Exact).collect();
    let mut heading = None;
    let headings: Vec<Option<usize>> = (0..lines.len())
        .map(|at| {
            heading = if lines[at].mark.part == Part::Heading { Some(at) } else { heading };
            heading.filter(|_| lines[at].mark.part == Part::Row)
        })
        .collect();
    let mut order: Vec<usize> =
        (0..lines.len()).filter(|&at| scores[at] >= least && lines[at].mark.part != Part::Gap).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(scores[at]));

    let mut used = MARKER_BYTES;
    for at in order {
        let wanted = [headings[at], Some(at)].into_iter().flatten().filter(|&at| !kept[at]).collect::<Vec<_>>();
        let cost = wanted.iter().map(|&at| lines[at].text.len() + 2 + MARKER_BYTES).sum::<usize>();
        match used + cost <= limit {
            // Ordinary lines are kept as one stretch, which reads better than the short ones among them.
            false if scores[at] == ORDINARY => break,
            false => continue,
            true => used += cost,
        }
        for at in wanted {
            kept[at] = true;
            let joins = usize::from(at == 0 || kept[at - 1]) + usize::from(kept.get(at + 1).is_none_or(|&next| next));
            used -= (joins * MARKER_BYTES).min(used);
        }
    }
    mark_gaps(lines, &kept);
}

fn mark_gaps(lines: &mut Vec<Line>, kept: &[bool]) {
    let mut old = std::mem::take(lines).into_iter();
    for run in kept.chunk_by(|a, b| a == b) {
        let stretch: Vec<Line> = old.by_ref().take(run.len()).collect();
        if run[0] || (line::size(&stretch) <= MARKER_BYTES && stretch.iter().all(|line| line.mark.part != Part::Gap)) {
            lines.extend(stretch);
        } else {
            lines.push(gap(&stretch));
        }
    }
}

/// The marker for `cut`, with the range of the input that it came from where that is known.
fn gap(cut: &[Line]) -> Line<'static> {
    let length = |line: &Line| if line.mark.part == Part::Gap { line.mark.cut } else { 1 };
    let first = cut.iter().map(|line| line.mark.origin).min().unwrap_or(0);
    let last = cut.iter().map(|line| line.mark.origin + length(line) - 1).max().unwrap_or(0);
    let count = if first == 0 { cut.iter().map(length).sum() } else { last - first + 1 };
    let range = if first == 0 { String::new() } else { format!(": {first}-{last}") };
    let mark = Mark { origin: first, cut: count, hold: Hold::Settled, rank: Rank::Plain, part: Part::Gap, crlf: false };
    Line { text: format!("[{} cut{range}]", counted(count as usize, "lines")).into(), mark }
}
