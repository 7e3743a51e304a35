//! The order in which lines get their room. Every distinct failure comes before anything that passed.

use super::{diff, template};
use crate::{
    output::sheet::Sheet,
    pattern::sets,
    text::line::{Line, Part, Rank, is_passing, reports_trouble},
};
use rustc_hash::{FxHashMap, FxHashSet};

const LINES_AFTER_FAILURE: usize = 60;
const LINES_BEFORE_FAILURE: usize = 12;
/// This much around a failure is its message and values. The rest waits for other failures to get theirs.
const NEAR: u32 = 24;
/// Each doubling of the errors that are no test's puts the next ones behind this many lines of a failed test's details.
const LATENESS_OF_UNNAMED: u32 = 4;
const LINES_AFTER_WARNING: usize = 2;
/// The very end usually has the verdict, and the lines before it how the run came to that.
const LAST_LINES: usize = 6;
const TAIL_LINES: usize = 40;
const FIRST_LINES: usize = 5;

/// From the most important to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Summary,
    DiffFile,
    /// The first failure of its kind, and the start of a failed test's details.
    Failure,
    NearFailure,
    /// The ends of the output, and the wider surroundings of a failure.
    Ends,
    RepeatedFailure,
    Warning,
    Edit,
    /// The first line of its kind, where nearly all are of a few kinds.
    Rare,
    NewFile,
    RepeatedWarning,
    Ordinary,
    /// Tests that passed, and generated files.
    Passing,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    pub tier: Tier,
    /// Within a tier, lower goes first, and then what is earlier in the output.
    pub order: u32,
}

pub fn of(sheet: &mut Sheet) -> Vec<Priority> {
    let mut priorities = of_trouble(sheet);
    let lines = sheet.lines();
    favour_surroundings(lines, &mut priorities);
    favour_rare(lines, &mut priorities);
    favour_ends(&mut priorities);
    diff::prioritise(lines, &mut priorities);
    priorities
}

/// Each line by its own words. The hundredth error of one kind matters less than the first of another.
pub fn of_trouble(sheet: &mut Sheet) -> Vec<Priority> {
    let mut seen: FxHashMap<u64, u32> = FxHashMap::default();
    let mut unnamed_failures = 0;
    let mut priorities = Vec::with_capacity(sheet.lines().len());
    for at in 0..sheet.lines().len() {
        let is_judged = sheet.lines()[at].mark.rank != Rank::Unread;
        let rank = sheet.lines()[at].rank();
        let line = &sheet.lines()[at];
        let has_passed = !is_judged && is_passing(&line.text);
        if has_passed || (rank == Rank::Plain && line.mark.part != Part::Entry) {
            priorities.push(Priority {
                tier: if has_passed {
                    Tier::Passing
                } else {
                    Tier::Ordinary
                },
                order: 0,
            });
            continue;
        }
        let repeats = seen
            .entry(template::of(&line.text))
            .and_modify(|count| *count += 1)
            .or_insert(0);
        // A line may hold a word such as "error" and report none.
        let is_reported = is_judged || reports_trouble(&line.text);
        let is_named = matches!(line.mark.part, Part::Title | Part::Listed);
        let tier = match rank {
            Rank::Summary => Tier::Summary,
            Rank::Failure if is_named || (is_reported && *repeats == 0) => Tier::Failure,
            Rank::Failure if is_reported => Tier::RepeatedFailure,
            _ if *repeats == 0 && (is_reported || line.mark.part == Part::Entry) => Tier::Warning,
            _ => Tier::RepeatedWarning,
        };
        let mut order = repeats.checked_ilog2().map_or(0, |log| log + 1);
        if tier == Tier::Failure && !is_named && !sets::TROUBLE_COUNT.is_match(&line.text) {
            unnamed_failures += 1;
            order = LATENESS_OF_UNNAMED * u32::ilog2(unnamed_failures);
        }
        priorities.push(Priority { tier, order });
    }
    priorities
}

fn favour_surroundings(lines: &[Line], priorities: &mut [Priority]) {
    let own = priorities.to_vec();
    let mut failures = 0u32;
    let mut titles = 0u32;
    for (at, line) in lines.iter().enumerate() {
        let (tier, after, before) = match (own[at].tier, line.mark.part) {
            (_, Part::Listed | Part::Heading | Part::Entry) => continue,
            (Tier::Failure, Part::Title) => (Tier::Failure, LINES_AFTER_FAILURE, 0),
            (Tier::Failure, _) => (Tier::NearFailure, LINES_AFTER_FAILURE, LINES_BEFORE_FAILURE),
            (Tier::RepeatedFailure, _) => (Tier::RepeatedFailure, LINES_BEFORE_FAILURE, 0),
            (Tier::Warning, _) => (Tier::Warning, LINES_AFTER_WARNING, 0),
            _ => continue,
        };
        // The first failure is often the cause of the rest.
        failures += 1;
        titles += u32::from(tier == Tier::Failure);
        let lateness = if tier == Tier::Failure {
            titles.ilog2()
        } else {
            failures.ilog2()
        } * 2;
        let following = (at + 1..lines.len()).take(after).zip(1u32..);
        let preceding = (0..at).rev().take(before).zip((2..).step_by(2));
        for (other, distance) in following.chain(preceding) {
            let tier = if tier <= Tier::NearFailure && distance > NEAR {
                Tier::Ends
            } else {
                tier
            };
            raise(
                &mut priorities[other],
                Priority {
                    tier,
                    order: distance + lateness,
                },
            );
        }
    }
}

fn favour_rare(lines: &[Line], priorities: &mut [Priority]) {
    let mut seen = FxHashSet::default();
    let mut firsts = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if seen.insert(template::of(&line.text)) {
            firsts.push(at);
        }
        if firsts.len() * 4 > lines.len() {
            return;
        }
    }
    for at in firsts {
        raise(
            &mut priorities[at],
            Priority {
                tier: Tier::Rare,
                order: 0,
            },
        );
    }
}

fn favour_ends(priorities: &mut [Priority]) {
    for (distance, priority) in priorities.iter_mut().rev().take(TAIL_LINES).enumerate() {
        let tier = if distance < LAST_LINES {
            Tier::Summary
        } else {
            Tier::Ends
        };
        raise(
            priority,
            Priority {
                tier,
                order: distance as u32,
            },
        );
    }
    for (distance, priority) in priorities.iter_mut().take(FIRST_LINES).enumerate() {
        raise(
            priority,
            Priority {
                tier: Tier::Ends,
                order: distance as u32,
            },
        );
    }
}

/// A test that passed gains nothing from where it stands.
fn raise(priority: &mut Priority, to: Priority) {
    if priority.tier != Tier::Passing {
        *priority = to.min(*priority);
    }
}
