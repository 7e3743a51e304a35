//! Docker BuildKit's log. A step's number stays wherever the log turns to that step, and its times and progress go.

use super::{CiStep, Outcome, mark_title, only_suffix};
use crate::{
    output::{
        Depth,
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::Line,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Frames and rankings are numbered like steps, so it takes this many lines that only BuildKit prints.
const CONFIRMING_LINES: usize = 3;
/// More than one line in this many must have a step's number, or the build is only a part of the output.
const NUMBERED_SHARE: usize = 3;

pub fn is_log(lines: &[Line]) -> bool {
    let numbered = || {
        lines
            .iter()
            .filter(|line| line.text.starts_with('#') && sets::BUILDKIT_LINE.is_match(&line.text))
    };
    let confirming = numbered()
        .filter(|line| sets::BUILDKIT_SIGN.is_match(&line.text))
        .take(CONFIRMING_LINES)
        .count();
    confirming == CONFIRMING_LINES && numbered().count() * NUMBERED_SHARE > lines.len()
}

/// A place where the log turns to another step. Steps run side by side, so one may have many turns.
struct Turn {
    first_line: u32,
    outcome: Outcome,
}

pub fn steps(sheet: &mut Sheet, depth: Depth) -> Vec<CiStep> {
    let turns = strip_progress_and_prefixes(sheet, depth);
    let mut steps = Vec::new();
    let mut rest = sheet.lines();
    for (index, turn) in turns.iter().enumerate() {
        let end = turns
            .get(index + 1)
            .map_or(u32::MAX, |next| next.first_line);
        let length = rest
            .iter()
            .take_while(|line| line.mark.origin < end)
            .count();
        steps.push(CiStep {
            length,
            outcome: turn.outcome,
        });
        rest = &rest[length..];
    }
    steps
}

/// Gives the turns, which only the prefixes show.
fn strip_progress_and_prefixes(sheet: &mut Sheet, depth: Depth) -> Vec<Turn> {
    let lines = sheet.lines();
    let has_failed = |line: &&Line| sets::BUILDKIT_FAILURE.is_match(&line.text);
    let failed: FxHashSet<&str> = lines.iter().filter(has_failed).map(number_of).collect();
    let mut titles: FxHashMap<&str, &str> = FxHashMap::default();
    let mut turns = Vec::new();
    let mut edits = Vec::new();
    let mut previous_step = None;
    for (at, line) in lines.iter().enumerate() {
        let unprefixed = sets::BUILDKIT_LINE.strip(&line.text);
        let step = unprefixed.is_some().then(|| number_of(line));
        // A step's first line is its title, which BuildKit repeats at each turn.
        let title = step.and_then(|step| titles.get(step).copied());
        let is_title = step.is_some() && title.is_none();
        if is_title {
            titles.insert(number_of(line), &line.text);
        }
        let is_title_again = title == Some(&*line.text);
        if line.text.is_empty() || is_title_again || sets::BUILDKIT_PROGRESS.is_match(&line.text) {
            edits.push(Edit::remove_line("BuildKit progress", Gist::Words, at));
            continue;
        }
        if turns.is_empty() || step != previous_step {
            turns.push(Turn {
                first_line: line.mark.origin,
                outcome: outcome_of(step, &failed),
            });
            previous_step = step;
            if is_title {
                let mut title = line.clone();
                mark_title(&mut title.mark);
                edits.push(Edit::reword_line("BuildKit step", at, title));
            }
        } else if let Some(text) = unprefixed
            && depth != Depth::Triage
        {
            edits.push(Edit::reword_line(
                "BuildKit prefix",
                at,
                only_suffix(line, text),
            ));
        }
    }
    sheet.apply(edits);
    turns
}

fn outcome_of(step: Option<&str>, failed: &FxHashSet<&str>) -> Outcome {
    match step {
        Some(number) if failed.contains(number) => Outcome::Failed,
        // What stands outside the steps is the summary of an error, or the output of another program.
        None if !failed.is_empty() => Outcome::Failed,
        _ => Outcome::Passed,
    }
}

fn number_of<'l>(line: &'l Line) -> &'l str {
    line.text.split(' ').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::{filtered, lines, numbered, sheet};

    const BUILD: &str = "\
#1 [1/2] RUN ./fetch.sh
#1 0.215 fetching
#1 DONE 0.4s

#2 [2/2] RUN ./build.sh
#2 0.310 building
#2 ERROR: exit code 2
";

    #[test]
    fn progress_and_prefixes_go() {
        let expected = "#1 [1/2] RUN ./fetch.sh\nfetching\n#2 [2/2] RUN ./build.sh\nbuilding\nERROR: exit code 2\n";
        assert_eq!(filtered("docker build .", BUILD), expected);
    }

    #[test]
    fn the_step_with_the_error_failed() {
        let steps = steps(&mut sheet(BUILD), Depth::Full);
        let found: Vec<_> = steps
            .iter()
            .map(|step| (step.length, step.outcome))
            .collect();
        assert_eq!(found, [(2, Outcome::Passed), (3, Outcome::Failed)]);
    }

    #[test]
    fn a_ranking_is_no_build() {
        assert!(!is_log(&lines("#1 Ann\n#2 Bob\n#3 Cy\n#4 Di\n")));
    }

    #[test]
    fn it_takes_three_lines_that_only_buildkit_prints() {
        assert!(!is_log(&lines(&"#1 CACHED\n".repeat(2))));
        assert!(is_log(&lines(&"#1 CACHED\n".repeat(3))));
    }

    #[test]
    fn more_than_a_third_of_the_lines_must_be_numbered() {
        let beside = |others| "#1 CACHED\n".repeat(3) + &numbered(others, "line #");
        assert!(is_log(&lines(&beside(5))));
        assert!(!is_log(&lines(&beside(6))));
    }
}
