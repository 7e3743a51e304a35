//! How old each segment counts as. Only the turns before the last whole step are looked at,
//! so the answer stays the same until the conversation reaches the next step.

use super::{Settings, Thresholds};
use crate::{
    document::{Document, Role, Segment, content::Content},
    text::gutter::Gutter,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;

/// A read is compared with only this many later ones, so that many reads of a file are not quadratic.
const READS_COMPARED: usize = 64;
/// Shorter output of `cat` may be an error message, and not the file.
const FEWEST_FILE_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Tier {
    Verbatim,
    Light,
    Moderate,
    Summary,
    /// A later read shows the same lines.
    Superseded,
}

impl Tier {
    fn of_age(turns: usize, thresholds: &Thresholds) -> Self {
        if turns <= thresholds.verbatim {
            Self::Verbatim
        } else if turns <= thresholds.light {
            Self::Light
        } else if turns <= thresholds.moderate {
            Self::Moderate
        } else {
            Self::Summary
        }
    }

    /// By how much a message's room shrinks.
    pub fn divisor(self) -> usize {
        match self {
            Self::Verbatim => 1,
            Self::Light => 2,
            Self::Moderate => 6,
            Self::Summary | Self::Superseded => 20,
        }
    }
}

/// `None` for what must stay: the task statement, the latest user message, and all that is not a turn's text.
pub fn of(document: &Document, settings: &Settings) -> Vec<Option<Tier>> {
    let Some(request) = &document.request else {
        return vec![Some(Tier::Verbatim)];
    };
    let turn = |segment: &Segment| {
        segment
            .place
            .message
            .map_or(0, |message| request.messages[message].turn)
    };
    let step = settings.step_turns.max(1);
    let now = request.messages.last().map_or(0, |last| last.turn) / step * step;
    let past_end = document
        .segments
        .partition_point(|segment| turn(segment) <= now);
    let past = &document.segments[..past_end];
    let latest_request = past
        .iter()
        .rfind(|segment| segment.role == Role::User)
        .and_then(|segment| segment.place.message);

    let recent_calls = past.iter().filter(|segment| {
        segment.role == Role::Call && turn(segment) + settings.working_set_turns > now
    });
    let named: FxHashSet<&str> = recent_calls
        .flat_map(|call| call.text().split(is_outside_name))
        .collect();
    let may_age = |segment: &Segment| match segment.role {
        Role::User => turn(segment) > 0 && segment.place.message != latest_request,
        Role::Assistant | Role::Tool => true,
        Role::System | Role::Description | Role::Image | Role::Call | Role::Fixed => false,
    };

    let mut later_reads = LaterReads::default();
    let mut tiers = Vec::with_capacity(document.segments.len());
    for segment in document.segments.iter().rev() {
        let tier = if !may_age(segment) {
            None
        } else if turn(segment) <= now
            && let Some((path, lines)) = lines_read(segment)
            && !later_reads.insert(path, lines)
        {
            Some(Tier::Superseded)
        } else if is_in_use(segment, &named) {
            Some(Tier::Verbatim)
        } else {
            Some(Tier::of_age(
                now.saturating_sub(turn(segment)),
                &settings.thresholds,
            ))
        };
        tiers.push(tier);
    }
    tiers.reverse();
    tiers
}

#[derive(Default)]
struct LaterReads<'d> {
    by_path: FxHashMap<&'d str, Vec<RangeInclusive<u32>>>,
}

impl<'d> LaterReads<'d> {
    /// Adds a read and returns true, unless one that is here already covers its lines.
    fn insert(&mut self, path: &'d str, lines: RangeInclusive<u32>) -> bool {
        let reads = self.by_path.entry(path).or_default();
        let mut nearest = reads.iter().rev().take(READS_COMPARED);
        if nearest.any(|read| read.contains(lines.start()) && read.contains(lines.end())) {
            return false;
        }
        reads.push(lines);
        true
    }
}

/// Whether the segment shows a file whose name is among `named`.
fn is_in_use(segment: &Segment, named: &FxHashSet<&str>) -> bool {
    if segment.content == Content::Output {
        return false;
    }
    let source = &segment.source;
    let files = source
        .path
        .as_deref()
        .into_iter()
        .chain(source.command.files());
    files
        .filter_map(|file| file.rsplit(is_outside_name).next())
        .any(|name| name.contains('.') && named.contains(name))
}

fn is_outside_name(character: char) -> bool {
    !character.is_alphanumeric() && !"._-".contains(character)
}

/// The file that a result shows, and which of its lines, where both are certain.
fn lines_read<'s>(segment: &'s Segment) -> Option<(&'s str, RangeInclusive<u32>)> {
    if segment.role != Role::Tool || segment.content != Content::File {
        return None;
    }
    let source = &segment.source;
    let path = source.only_file()?;
    if let Some(range) = numbered_range(segment) {
        return Some((path, range));
    }
    let is_cat = |spelling: &str| spelling.starts_with("cat ") || spelling.starts_with("cd ");
    let is_whole = source.path.is_none()
        && source
            .command
            .spellings
            .iter()
            .all(|spelling| is_cat(spelling))
        && segment.text().lines().nth(FEWEST_FILE_LINES - 1).is_some();
    is_whole.then_some((path, 1..=u32::MAX))
}

/// The first and last line numbers, if the tool gave numbers and skipped none.
pub fn numbered_range(segment: &Segment) -> Option<RangeInclusive<u32>> {
    if !segment.source.numbers_lines {
        return None;
    }
    let numbers: Vec<u32> = segment
        .text()
        .lines()
        .filter_map(|line| Some(Gutter::of(line)?.number))
        .collect();
    numbers
        .windows(2)
        .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        .then_some(*numbers.first()?..=*numbers.last()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Source;

    #[test]
    fn a_threshold_is_the_greatest_age_of_its_tier() {
        assert_eq!(
            [2, 3, 4, 5].map(|turns| Tier::of_age(turns, &Thresholds::default())),
            [Tier::Verbatim, Tier::Light, Tier::Moderate, Tier::Summary]
        );
    }

    #[test]
    fn a_read_is_compared_with_the_nearest_reads_only() {
        let is_covered_across = |others: usize| {
            let mut reads = LaterReads::default();
            for line in 0..=others as u32 {
                reads.insert("a.rs", line..=line);
            }
            !reads.insert("a.rs", 0..=0)
        };
        assert!(is_covered_across(READS_COMPARED - 1));
        assert!(!is_covered_across(READS_COMPARED));
    }

    #[test]
    fn very_short_output_of_cat_is_not_taken_for_the_file() {
        let is_read = |lines| {
            let source = Source::of_command("cat a.rs").into();
            let mut document = Document::raw("a\n".repeat(lines).into(), source);
            document.segments[0].content = Content::File;
            lines_read(&document.segments[0]).is_some()
        };
        assert!(!is_read(FEWEST_FILE_LINES - 1));
        assert!(is_read(FEWEST_FILE_LINES));
    }
}
