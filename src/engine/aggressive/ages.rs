//! How old each segment counts as. Only the turns before the last whole step are looked at,
//! so the answer stays the same until the conversation reaches the next step.

use super::Settings;
use crate::{
    document::{Document, Role, Segment, content::Content},
    text::gutter::Gutter,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;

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
    let past = &document.segments[..document
        .segments
        .partition_point(|segment| turn(segment) <= now)];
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
    let is_in_use = |segment: &Segment| {
        let mut files = segment
            .source
            .path
            .as_deref()
            .into_iter()
            .chain(segment.source.command.files());
        segment.content != Content::Output
            && files.any(|file| {
                file.rsplit(is_outside_name)
                    .next()
                    .is_some_and(|name| name.contains('.') && named.contains(name))
            })
    };

    let thresholds = &settings.thresholds;
    let mut later_reads: FxHashMap<&str, Vec<RangeInclusive<u32>>> = FxHashMap::default();
    let tiers = document.segments.iter().rev().map(|segment| {
        let is_superseded = turn(segment) <= now
            && lines_read(segment).is_some_and(|(path, own)| {
                let later = later_reads.entry(path).or_default();
                let is_covered = later
                    .iter()
                    .rev()
                    .take(64)
                    .any(|later| later.contains(own.start()) && later.contains(own.end()));
                later.extend((!is_covered).then_some(own));
                is_covered
            });
        match (segment.role, now.saturating_sub(turn(segment))) {
            (Role::User, _) if turn(segment) == 0 || segment.place.message == latest_request => {
                None
            }
            (Role::System | Role::Description | Role::Image | Role::Call | Role::Fixed, _) => None,
            _ if is_superseded => Some(Tier::Superseded),
            (_, age) if age <= thresholds.verbatim || is_in_use(segment) => Some(Tier::Verbatim),
            (_, age) if age <= thresholds.light => Some(Tier::Light),
            (_, age) if age <= thresholds.moderate => Some(Tier::Moderate),
            _ => Some(Tier::Summary),
        }
    });
    let mut tiers: Vec<_> = tiers.collect();
    tiers.reverse();
    tiers
}

fn is_outside_name(character: char) -> bool {
    !character.is_alphanumeric() && !"._-".contains(character)
}

/// The file that a result shows, and which of its lines, where both are certain.
fn lines_read<'s>(segment: &'s Segment) -> Option<(&'s str, RangeInclusive<u32>)> {
    let path = segment
        .source
        .only_file()
        .filter(|_| segment.role == Role::Tool && segment.content == Content::File)?;
    let is_whole = segment
        .source
        .command
        .spellings
        .iter()
        .all(|program| program.starts_with("cat ") || program.starts_with("cd "));
    match numbered_range(segment) {
        Some(range) => Some((path, range)),
        None => {
            (is_whole && segment.source.path.is_none() && segment.text().lines().nth(2).is_some())
                .then_some((path, 1..=u32::MAX))
        }
    }
}

/// The first and last line numbers, if the tool gave numbers and skipped none.
pub fn numbered_range(segment: &Segment) -> Option<RangeInclusive<u32>> {
    let numbers: Vec<u32> = segment
        .text()
        .lines()
        .filter(|_| segment.source.numbers_lines)
        .filter_map(|line| Some(Gutter::of(line)?.number))
        .collect();
    numbers
        .windows(2)
        .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        .then_some(*numbers.first()?..=*numbers.last()?)
}
