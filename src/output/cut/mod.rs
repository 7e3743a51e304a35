//! Cuts: by priority to a size, with a marker that gives the count wherever lines went.

mod diff;
pub mod fold;
mod priority;
mod template;

use super::{Cuts, edit::Edit, sheet::Sheet};
use crate::{
    document::account::Account,
    text::{
        encoding,
        line::{self, Hold, Line, Mark, Part, Rank, counted},
    },
};
use priority::{Priority, Tier};

/// Left for the last line, which names the saved original.
pub const FOOTER_BYTES: usize = 100;
/// At least the size of a marker.
const MARKER_BYTES: usize = 36;
/// A line longer than this gives up its middle before other lines are cut.
const LONG_LINE: usize = 2000;
/// A cut tries again, this many times at most, while more than one part in `UNUSED_SHARE` of its room is unused.
const MOST_REFILLS: usize = 3;
const UNUSED_SHARE: usize = 32;
/// Within the budget, a log is cut only where that saves this many tokens. Fetching lines back costs a turn.
const WORTHWHILE_TOKENS: usize = 1000;

/// Cuts the lines that are not file contents down to `limit` bytes.
pub fn to_size<'a>(
    lines: Vec<Line<'a>>,
    limit: usize,
    account: Account,
) -> (Vec<Line<'a>>, Account) {
    let mut sheet = Sheet::new(lines, Cuts::Allowed, account);
    if cuttable_size(sheet.lines()) > limit {
        clip_long_lines(&mut sheet, limit);
    }
    if cuttable_size(sheet.lines()) > limit {
        diff::count_changes(&mut sheet);
        let priorities = priority::of(&mut sheet);
        sheet.apply(fill(sheet.lines(), &priorities, limit));
    }
    sheet.finish()
}

/// The cuts that leave as much as fits. Markers are mostly shorter than was allowed for, and that room is used too.
fn fill<'a>(lines: &[Line<'a>], priorities: &[Priority], limit: usize) -> Vec<Edit<'a, 'static>> {
    let order = in_order(lines, priorities, Tier::Passing);
    let size = cuttable_size(lines);
    let attempt = |room: usize| {
        let edits = gaps(lines, &choose(lines, priorities, &order, room), "budget");
        let added: usize = edits.iter().map(|edit| line::size(&edit.with)).sum();
        let removed: usize = edits
            .iter()
            .map(|edit| line::size(&lines[edit.range.clone()]))
            .sum();
        (edits, size + added - removed)
    };
    let (mut edits, mut used) = attempt(limit);
    let mut room = limit;
    for _ in 0..MOST_REFILLS {
        if used + limit / UNUSED_SHARE >= limit {
            break;
        }
        room += (limit - used) * 7 / 8;
        let (more, more_used) = attempt(room);
        if more_used > limit {
            break;
        }
        edits = more;
        used = more_used;
    }
    edits
}

/// Keeps the summaries, and as many errors and warnings as fit in `limit` bytes. Says whether that was worthwhile.
pub(super) fn keep_trouble(sheet: &mut Sheet, limit: usize) -> bool {
    let priorities = priority::of_trouble(sheet);
    let lines = sheet.lines();
    let summaries = lines.iter().filter(|line| line.mark.rank == Rank::Summary);
    let room = limit
        + summaries
            .map(|line| line.text.len() + 2 * MARKER_BYTES)
            .sum::<usize>();
    let kept = choose(
        lines,
        &priorities,
        &in_order(lines, &priorities, Tier::RepeatedWarning),
        room,
    );
    let going = lines
        .iter()
        .zip(&kept)
        .filter(|(_, kept)| !**kept)
        .map(|(line, _)| line);
    is_worthwhile(going, 0) && sheet.apply(gaps(lines, &kept, "a step that passed"))
}

pub fn cuttable_size(lines: &[Line]) -> usize {
    lines
        .iter()
        .filter(|line| line.mark.hold != Hold::Exact)
        .map(Line::size)
        .sum()
}

/// Whether losing `lines` saves enough, after the `cost` in tokens of what stands for them.
fn is_worthwhile<'l>(lines: impl Iterator<Item = &'l Line<'l>>, cost: usize) -> bool {
    let mut tokens = 0;
    for line in lines {
        tokens += encoding::count_tokens(&line.text) + 1;
        if tokens >= WORTHWHILE_TOKENS + cost {
            return true;
        }
    }
    false
}

fn clip_long_lines(sheet: &mut Sheet, limit: usize) {
    let lines = sheet.lines();
    let long = lines
        .iter()
        .filter(|line| line.text.len() > LONG_LINE)
        .count();
    // Long lines share what the others leave, and get at least three quarters of the room.
    let others: usize = lines
        .iter()
        .filter(|line| line.text.len() <= LONG_LINE)
        .map(Line::size)
        .sum();
    let shared = limit
        .saturating_sub(others + long * MARKER_BYTES)
        .max(limit * 3 / 4);
    let room = (shared / long.max(1)).max(LONG_LINE.min(limit / 4));
    let mut edits = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if line.mark.hold == Hold::Exact || line.text.len() <= room + MARKER_BYTES {
            continue;
        }
        let boundary = |at: usize| {
            (0..=at)
                .rev()
                .find(|&at| line.text.is_char_boundary(at))
                .unwrap_or(0)
        };
        let head = boundary(room * 3 / 4);
        let tail = boundary(line.text.len() - room / 4);
        let mut clipped = line.with(format!(
            "{}[{} bytes cut]{}",
            &line.text[..head],
            tail - head,
            &line.text[tail..]
        ));
        clipped.mark.cut += 1;
        edits.push(Edit::cut("long line", at..at + 1, vec![clipped]));
    }
    sheet.apply(edits);
}

/// The lines down to the `last` tier, the most important first.
fn in_order(lines: &[Line], priorities: &[Priority], last: Tier) -> Vec<usize> {
    let mut order: Vec<usize> = (0..lines.len())
        .filter(|&at| priorities[at].tier <= last)
        .collect();
    order.retain(|&at| lines[at].mark.part != Part::Gap);
    order.sort_by_key(|&at| priorities[at]);
    order
}

/// The first lines of `order` that fit in `limit` bytes with their markers and headings.
fn choose(lines: &[Line], priorities: &[Priority], order: &[usize], limit: usize) -> Vec<bool> {
    let mut kept: Vec<bool> = lines
        .iter()
        .map(|line| line.mark.hold == Hold::Exact)
        .collect();
    let headings = headings(lines);
    let last_line = lines
        .iter()
        .map(|line| line.mark.origin as usize)
        .max()
        .unwrap_or(0)
        .max(lines.len());
    let marker = format!("[{last_line} lines cut: {last_line}-{last_line}]\n").len();
    let mut used = marker;
    for &at in order {
        if kept[at] {
            continue;
        }
        // A heading may stand under another, as a folder does.
        let mut wanted = vec![at];
        while let Some(heading) =
            headings[wanted[wanted.len() - 1]].filter(|&heading| !kept[heading])
        {
            wanted.push(heading);
        }
        let cost: usize = wanted.iter().map(|&at| lines[at].size() + marker).sum();
        if used + cost > limit {
            // Ordinary lines are kept as one stretch, which reads better than the short ones among them.
            if priorities[at].tier >= Tier::Ordinary
                && (limit.saturating_sub(used) < LONG_LINE.min(limit / 4))
            {
                break;
            }
            continue;
        }
        used += cost;
        for at in wanted {
            kept[at] = true;
            // Each kept neighbour saves a marker.
            let joins = usize::from(at == 0 || kept[at - 1])
                + usize::from(kept.get(at + 1).is_none_or(|&next| next));
            used = used.saturating_sub(joins * marker);
        }
    }
    kept
}

/// For each line, the one without which it would be misread.
fn headings(lines: &[Line]) -> Vec<Option<usize>> {
    let mut headings = Vec::with_capacity(lines.len());
    let mut open: Vec<usize> = Vec::new();
    let mut title = None;
    for (at, line) in lines.iter().enumerate() {
        let part = line.mark.part;
        let is_under = |heading: usize| match part {
            Part::Row if line.indent() > 0 && lines[heading].text.ends_with('/') => {
                lines[heading].indent() < line.indent()
            }
            Part::Row | Part::Context | Part::Change | Part::Gap => true,
            Part::Heading => lines[heading].indent() < line.indent(),
            _ => false,
        };
        while open.pop_if(|&mut heading| !is_under(heading)).is_some() {}
        if matches!(part, Part::Title | Part::Close) {
            title = None;
        }
        headings.push(open.last().copied().or(title));
        if part == Part::Title {
            title = Some(at);
        }
        if matches!(part, Part::Heading | Part::DiffFile) {
            open.push(at);
        }
    }
    headings
}

fn gaps<'a>(lines: &[Line<'a>], kept: &[bool], rule: &'static str) -> Vec<Edit<'a, 'static>> {
    let mut edits = Vec::new();
    let mut start = 0;
    for run in kept.chunk_by(|a, b| a == b) {
        let range = start..start + run.len();
        start = range.end;
        let stretch = &lines[range.clone()];
        if run[0] {
            continue;
        }
        let marker = gap(stretch, lines.get(range.end));
        // The header of a diff has the counts, so where all under it goes, it needs only the range.
        if let Some(header) = lines[..range.start]
            .last()
            .filter(|header| header.mark.part == Part::DiffFile)
            && stretch
                .iter()
                .all(|line| matches!(line.mark.part, Part::Context | Part::Change))
            && !lines
                .get(range.end)
                .is_some_and(|next| matches!(next.mark.part, Part::Context | Part::Change))
        {
            let last = marker.mark.origin + marker.mark.cut - 1;
            let mut header = header.with(format!(
                "{} [cut: {}-{last}]",
                header.text, marker.mark.origin
            ));
            header.mark.cut = marker.mark.cut;
            edits.push(Edit::cut(rule, range.start - 1..range.end, vec![header]));
            continue;
        }
        if line::size(stretch) > marker.size()
            || stretch.iter().any(|line| line.mark.part == Part::Gap)
        {
            edits.push(Edit::cut(rule, range, vec![marker]));
        }
    }
    edits
}

/// The marker for `cut`, with the range of the input that it came from where that is known.
fn gap(cut: &[Line], next: Option<&Line>) -> Line<'static> {
    let length = |line: &Line| {
        if line.mark.part == Part::Gap {
            line.mark.cut
        } else {
            1
        }
    };
    let first = cut.iter().map(|line| line.mark.origin).min().unwrap_or(0);
    let last = cut
        .iter()
        .map(|line| line.mark.origin + length(line) - 1)
        .max()
        .unwrap_or(0);
    // A shape may have put many lines of the input on the last one, so the gap runs up to what follows it.
    let last = last.max(next.map_or(0, |next| next.mark.origin.saturating_sub(1)));
    let lines: u32 = cut.iter().map(length).sum();
    let (count, range) = if first == 0 {
        (lines, String::new())
    } else {
        (lines.max(last - first + 1), format!(": {first}-{last}"))
    };
    let mark = Mark {
        origin: first,
        cut: count,
        hold: Hold::Settled,
        rank: Rank::Plain,
        part: Part::Gap,
        ..Mark::default()
    };
    Line {
        text: format!("[{} cut{range}]", counted(count as usize, "lines")).into(),
        mark,
    }
}
