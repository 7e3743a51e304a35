//! Cuts: by priority to a size, with a marker that gives the count wherever lines went.

mod choose;
mod diff;
pub mod fold;
pub mod gap;
mod long_line;
mod priority;
mod template;

use super::{Cuts, edit::Edit, sheet::Sheet};
use crate::{
    document::account::Account,
    text::{
        encoding,
        line::{self, Hold, Line, Rank},
    },
};
use choose::Chooser;
use priority::{Priority, Tier};

/// Left for the last line, which names the saved original.
pub const FOOTER_BYTES: usize = 100;
/// At least the size of a marker.
const MARKER_BYTES: usize = 36;
/// A cut tries again, this many times at most, while more than one part in `UNUSED_SHARE` of its room is unused.
const MOST_REFILLS: usize = 3;
const UNUSED_SHARE: usize = 32;
/// A refill that overshoots is wasted, so it leaves one part in this many of the unused room.
const RESERVE_SHARE: usize = 8;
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
        log::debug!("{} bytes are cut to {limit}", cuttable_size(sheet.lines()));
        long_line::clip(&mut sheet, limit);
    }
    if cuttable_size(sheet.lines()) > limit {
        diff::count_changes(&mut sheet);
        let priorities = priority::of(sheet.lines());
        sheet.apply(fill(sheet.lines(), &priorities, limit));
    }
    sheet.finish()
}

/// The cuts that leave as much as fits. Markers are mostly shorter than was allowed for, and that room is used too.
fn fill<'a>(lines: &[Line<'a>], priorities: &[Priority], limit: usize) -> Vec<Edit<'a, 'static>> {
    let chooser = Chooser::new(lines, priorities, Tier::Passing);
    let cuts_for = |room| gap::edits(lines, &chooser.keep(room), "budget");
    let mut room = limit;
    let mut edits = cuts_for(room);
    let mut used = size_after(lines, &edits);
    for _ in 0..MOST_REFILLS {
        let Some(extra) = extra_room(used, limit) else {
            break;
        };
        room += extra;
        let fewer = cuts_for(room);
        used = size_after(lines, &fewer);
        if used > limit {
            break;
        }
        edits = fewer;
    }
    edits
}

/// How much more room to try with, if enough of `limit` is unused.
fn extra_room(used: usize, limit: usize) -> Option<usize> {
    let unused = limit.saturating_sub(used);
    if unused <= limit / UNUSED_SHARE {
        return None;
    }
    Some(unused - unused.div_ceil(RESERVE_SHARE))
}

fn size_after(lines: &[Line], edits: &[Edit]) -> usize {
    let added: usize = edits.iter().map(|edit| line::size(&edit.with)).sum();
    let removed: usize = edits
        .iter()
        .map(|edit| line::size(&lines[edit.range.clone()]))
        .sum();
    cuttable_size(lines) + added - removed
}

/// Keeps the summaries, and as many errors and warnings as fit in `limit` bytes. Says whether that was worthwhile.
pub(super) fn keep_trouble(sheet: &mut Sheet, limit: usize) -> bool {
    let lines = sheet.lines();
    let priorities = priority::of_trouble(lines);
    // A summary may have a marker on each side.
    let room_of_summaries: usize = lines
        .iter()
        .filter(|line| line.mark.rank == Rank::Summary)
        .map(|line| line.text.len() + 2 * MARKER_BYTES)
        .sum();
    let kept =
        Chooser::new(lines, &priorities, Tier::RepeatedWarning).keep(limit + room_of_summaries);
    let going = (0..lines.len())
        .filter(|&at| !kept[at])
        .map(|at| &lines[at]);
    is_worthwhile(going, 0) && sheet.apply(gap::edits(lines, &kept, "a step that passed"))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{lines, numbered};

    fn cut(text: &str, limit: usize) -> String {
        let (lines, _) = to_size(lines(text), limit, Account::default());
        line::join(&lines)
    }

    #[test]
    fn only_what_exceeds_the_limit_is_cut() {
        let text = numbered(100, "step #");
        assert_eq!(cut(&text, text.len()), text);
        let shorter = cut(&text, text.len() - 1);
        assert!(shorter.len() < text.len() && shorter.contains(" lines cut: "));
    }

    #[test]
    fn a_failure_outlasts_the_lines_around_it() {
        let steps = numbered(200, "step #");
        let output = cut(&format!("{steps}error: disk is full\n{steps}"), 300);
        assert!(output.len() <= 300 && output.contains("error: disk is full\n"));
    }

    #[test]
    fn room_is_refilled_only_if_enough_is_unused() {
        assert_eq!(extra_room(3100, 3200), None);
        assert_eq!(extra_room(3099, 3200), Some(88));
    }

    #[test]
    fn a_cut_within_the_budget_must_save_enough_tokens() {
        let blanks = "\n".repeat(WORTHWHILE_TOKENS);
        let lines = lines(&blanks);
        assert!(is_worthwhile(lines.iter(), 0));
        assert!(!is_worthwhile(lines.iter(), 1));
        assert!(!is_worthwhile(lines[1..].iter(), 0));
    }
}
