//! The order in which lines get their room. Every distinct failure comes before anything that passed.

use super::{diff, template};
use crate::{
    pattern::sets,
    text::line::{Line, Part, Rank, is_passing, reports_trouble},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A failure's details and stack trace follow it. Less of what led to it is of use.
const LINES_AFTER_FAILURE: usize = 60;
const LINES_BEFORE_FAILURE: usize = 12;
/// The first failure of its kind has shown the details already.
const LINES_AFTER_REPEATED_FAILURE: usize = 12;
/// A line before a failure counts as this many times as far from it as a line after it.
const DISTANCE_BACKWARDS: u32 = 2;
/// The first failure is often the cause of the rest, so each doubling puts the next ones this many lines behind.
const LATENESS_OF_LATER: u32 = 2;
/// This much around a failure is its message and values. The rest waits for other failures to get theirs.
const NEAR: u32 = 24;
/// Each doubling of the errors that are no test's puts the next ones behind this many lines of a failed test's details.
const LATENESS_OF_UNNAMED: u32 = 4;
/// Enough for a warning's place and source line.
const LINES_AFTER_WARNING: usize = 2;
/// The very end usually has the verdict, and the lines before it how the run came to that.
const LAST_LINES: usize = 6;
const TAIL_LINES: usize = 40;
/// The start says what ran.
const FIRST_LINES: usize = 5;
/// A line is rare only where there is at most one kind of line for this many lines.
const LINES_PER_KIND: usize = 4;

/// From the most important to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    pub tier: Tier,
    /// Within a tier, lower goes first, and then what is earlier in the output.
    pub order: u32,
}

impl Priority {
    fn first_of(tier: Tier) -> Self {
        Self { tier, order: 0 }
    }

    /// A test that passed gains nothing from where it stands.
    fn raise(&mut self, tier: Tier, order: u32) {
        if self.tier != Tier::Passing {
            *self = Self { tier, order }.min(*self);
        }
    }
}

pub fn of(lines: &[Line]) -> Vec<Priority> {
    let mut priorities = of_trouble(lines);
    favour_surroundings(lines, &mut priorities);
    favour_rare(lines, &mut priorities);
    favour_ends(&mut priorities);
    diff::prioritise(lines, &mut priorities);
    priorities
}

/// Each line by its own words. The hundredth error of one kind matters less than the first of another.
pub fn of_trouble(lines: &[Line]) -> Vec<Priority> {
    let mut seen: FxHashMap<u64, u32> = FxHashMap::default();
    let mut unnamed_failures = 0u32;
    let mut priorities = Vec::with_capacity(lines.len());
    for line in lines {
        if line.mark.rank == Rank::Unread && is_passing(&line.text) {
            priorities.push(Priority::first_of(Tier::Passing));
            continue;
        }
        let rank = line.rank();
        if rank == Rank::Plain && line.mark.part != Part::Entry {
            priorities.push(Priority::first_of(Tier::Ordinary));
            continue;
        }
        let count = seen.entry(template::of(&line.text)).or_default();
        let repeats = *count;
        *count += 1;

        let tier = tier_of_trouble(line, rank, repeats);
        let is_unnamed_failure =
            tier == Tier::Failure && !names_test(line) && !sets::TROUBLE_COUNT.is_match(&line.text);
        let order = if is_unnamed_failure {
            unnamed_failures += 1;
            LATENESS_OF_UNNAMED * unnamed_failures.ilog2()
        } else {
            // Each doubling of the repeats waits one more turn.
            repeats.bit_width()
        };
        priorities.push(Priority { tier, order });
    }
    priorities
}

/// `repeats` is how many lines of its kind came before.
fn tier_of_trouble(line: &Line, rank: Rank, repeats: u32) -> Tier {
    // A line may hold a word such as "error" and report none.
    let is_reported = line.mark.rank != Rank::Unread || reports_trouble(&line.text);
    let is_first = repeats == 0;
    match rank {
        Rank::Summary => Tier::Summary,
        Rank::Failure if names_test(line) || (is_reported && is_first) => Tier::Failure,
        Rank::Failure if is_reported => Tier::RepeatedFailure,
        _ if is_first && (is_reported || line.mark.part == Part::Entry) => Tier::Warning,
        _ => Tier::RepeatedWarning,
    }
}

fn names_test(line: &Line) -> bool {
    matches!(line.mark.part, Part::Title | Part::Listed)
}

/// How many lines around one of trouble rise, and to which tier.
struct Surroundings {
    tier: Tier,
    before: usize,
    after: usize,
}

impl Surroundings {
    fn of(tier: Tier, part: Part) -> Option<Self> {
        if matches!(part, Part::Listed | Part::Heading | Part::Entry) {
            return None;
        }
        let following = |after| {
            Some(Self {
                tier,
                before: 0,
                after,
            })
        };
        match tier {
            Tier::Failure if part == Part::Title => following(LINES_AFTER_FAILURE),
            Tier::Failure => Some(Self {
                tier: Tier::NearFailure,
                before: LINES_BEFORE_FAILURE,
                after: LINES_AFTER_FAILURE,
            }),
            Tier::RepeatedFailure => following(LINES_AFTER_REPEATED_FAILURE),
            Tier::Warning => following(LINES_AFTER_WARNING),
            _ => None,
        }
    }

    fn tier_at(&self, distance: u32) -> Tier {
        if self.tier <= Tier::NearFailure && distance > NEAR {
            Tier::Ends
        } else {
            self.tier
        }
    }
}

fn favour_surroundings(lines: &[Line], priorities: &mut [Priority]) {
    let own = priorities.to_vec();
    let mut troubles = 0u32;
    let mut failed_tests = 0u32;
    for (at, line) in lines.iter().enumerate() {
        let Some(around) = Surroundings::of(own[at].tier, line.mark.part) else {
            continue;
        };
        troubles += 1;
        let place = if around.tier == Tier::Failure {
            failed_tests += 1;
            failed_tests
        } else {
            troubles
        };
        let lateness = LATENESS_OF_LATER * place.ilog2();
        for (after, distance) in priorities[at + 1..].iter_mut().take(around.after).zip(1..) {
            after.raise(around.tier_at(distance), distance + lateness);
        }
        for (before, steps) in priorities[..at]
            .iter_mut()
            .rev()
            .take(around.before)
            .zip(1..)
        {
            let distance = steps * DISTANCE_BACKWARDS;
            before.raise(around.tier_at(distance), distance + lateness);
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
        if firsts.len() * LINES_PER_KIND > lines.len() {
            return;
        }
    }
    for at in firsts {
        priorities[at].raise(Tier::Rare, 0);
    }
}

fn favour_ends(priorities: &mut [Priority]) {
    for (distance, priority) in priorities.iter_mut().rev().take(TAIL_LINES).enumerate() {
        let tier = if distance < LAST_LINES {
            Tier::Summary
        } else {
            Tier::Ends
        };
        priority.raise(tier, distance as u32);
    }
    for (distance, priority) in priorities.iter_mut().take(FIRST_LINES).enumerate() {
        priority.raise(Tier::Ends, distance as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{lines, numbered};

    const PADDING: usize = 200;

    /// The priorities of `middle` amid ordinary lines, where it starts at `PADDING`.
    fn amid_steps(middle: &str) -> Vec<Priority> {
        let steps = numbered(PADDING, "step #");
        of(&lines(&format!("{steps}{middle}{steps}")))
    }

    /// Each run of one tier, with its length.
    fn tiers(priorities: &[Priority]) -> Vec<(Tier, usize)> {
        let runs = priorities.chunk_by(|a, b| a.tier == b.tier);
        runs.map(|run| (run[0].tier, run.len())).collect()
    }

    #[test]
    fn the_ends_and_the_surroundings_of_a_failure_rise() {
        let expected = [
            (Tier::Ends, 5),
            (Tier::Ordinary, 183),
            (Tier::NearFailure, 12),
            (Tier::Failure, 1),
            (Tier::NearFailure, 24),
            (Tier::Ends, 36),
            (Tier::Ordinary, 100),
            (Tier::Ends, 34),
            (Tier::Summary, 6),
        ];
        assert_eq!(tiers(&amid_steps("error: disk is full\n")), expected);
    }

    #[test]
    fn less_rises_after_a_warning_or_a_repeated_failure() {
        let warned = amid_steps("warning: disk is slow\n");
        assert!(tiers(&warned).contains(&(Tier::Warning, 1 + LINES_AFTER_WARNING)));
        let failure = "error: disk is full\n";
        let twice = amid_steps(&format!(
            "{failure}{}{failure}",
            numbered(PADDING, "step #")
        ));
        assert!(tiers(&twice).contains(&(Tier::RepeatedFailure, 1 + LINES_AFTER_REPEATED_FAILURE)));
    }

    #[test]
    fn later_failures_and_lines_before_them_wait() {
        let priorities = amid_steps(&format!(
            "error: disk\n{}error: net\n",
            numbered(PADDING, "step #")
        ));
        let orders = |at: usize| [at - 1, at, at + 1].map(|at| priorities[at].order);
        assert_eq!(orders(PADDING), [2, 0, 1]);
        assert_eq!(orders(2 * PADDING + 1), [4, 4, 3]);
    }

    #[test]
    fn each_doubling_of_repeats_waits_a_turn() {
        let priorities = of_trouble(&lines(&numbered(5, "error: disk # is full")));
        let orders: Vec<u32> = priorities.iter().map(|priority| priority.order).collect();
        assert_eq!(orders, [0, 1, 2, 2, 3]);
    }

    #[test]
    fn a_line_is_rare_only_among_few_kinds() {
        let tier_of_first = |steps| {
            let text = format!("begin\n{}", numbered(steps, "step #"));
            let lines = lines(&text);
            let mut priorities = of_trouble(&lines);
            favour_rare(&lines, &mut priorities);
            priorities[0].tier
        };
        assert_eq!(tier_of_first(2 * LINES_PER_KIND - 2), Tier::Ordinary);
        assert_eq!(tier_of_first(2 * LINES_PER_KIND - 1), Tier::Rare);
    }
}
