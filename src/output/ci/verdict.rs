//! Which steps failed, where the service gives a verdict only on the whole job, or the log breaks off with none.

use super::{CiStep, Outcome};
use crate::{
    pattern::sets,
    text::line::{Line, Rank},
};
use std::ops::RangeInclusive;

/// Steps that clean up or upload may come between a failure and the verdict, so this many are searched.
const CLOSING_STEPS: usize = 4;
/// A log that breaks off has its trouble among this many last lines.
const CLOSING_LINES: usize = 3;

pub fn find_unmarked_failures(steps: &mut [CiStep], mut lines: &[Line]) {
    let mut bodies: Vec<&[Line]> = Vec::new();
    for step in &*steps {
        bodies.push(lines.split_off(..step.length).unwrap_or_default());
    }
    for (index, body) in bodies.iter().enumerate() {
        let so_far = &bodies[..=index];
        if let Some(start) = body.iter().find_map(|line| failed_command(so_far, line)) {
            fail(&mut steps[start..=index]);
        }
    }
    if steps.iter().all(|step| step.outcome == Outcome::Passed)
        && let Some(blamed) = blamed_for_failed_job(&bodies)
    {
        fail(&mut steps[blamed]);
    }
    if let Some(last) = steps.last_mut()
        && bodies.last().is_some_and(|body| ends_in_failure(body))
    {
        last.outcome = Outcome::Failed;
    }
}

fn fail(steps: &mut [CiStep]) {
    for step in steps {
        step.outcome = Outcome::Failed;
    }
}

/// If `line` is Travis's report of a failed command, the step in which that command began.
fn failed_command(bodies: &[&[Line]], line: &Line) -> Option<usize> {
    if line.mark.rank != Rank::Failure {
        return None;
    }
    let report = line.text.strip_prefix("The command \"")?;
    let is_title = |title: &Line| {
        let command = title.text.strip_prefix("$ ");
        command.is_some_and(|command| report.starts_with(command))
    };
    bodies
        .iter()
        .rposition(|body| body.first().is_some_and(is_title))
}

/// The steps up to the verdict, from the earliest closing step that reports a failure, or else the one before it.
fn blamed_for_failed_job(bodies: &[&[Line]]) -> Option<RangeInclusive<usize>> {
    let verdict = bodies
        .iter()
        .position(|body| body.iter().any(is_job_failure))?;
    let first_closing = (verdict + 1).saturating_sub(CLOSING_STEPS);
    let start = (first_closing..=verdict)
        .find(|&index| bodies[index].iter().any(is_failure))
        .unwrap_or(verdict.saturating_sub(1));
    Some(start..=verdict)
}

fn ends_in_failure(body: &[Line]) -> bool {
    let from_end = body.iter().rev().filter(|line| !line.is_blank());
    from_end.take(CLOSING_LINES).any(is_failure)
}

fn is_failure(line: &Line) -> bool {
    line.mark.rank != Rank::Summary && Rank::of(&line.text) == Rank::Failure
}

fn is_job_failure(line: &Line) -> bool {
    line.mark.rank == Rank::Summary && sets::CI_JOB_FAILURE.is_match(&line.text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        ci::service,
        tests::{numbered, sheet},
    };

    /// One letter for each step that has lines: passed or failed.
    fn outcomes(log: &str) -> String {
        let steps = service::steps(&mut sheet(log));
        let letter = |step: &CiStep| match step.outcome {
            Outcome::Passed => 'P',
            Outcome::Failed => 'F',
        };
        steps
            .iter()
            .filter(|step| step.length > 0)
            .map(letter)
            .collect()
    }

    #[test]
    fn travis_names_the_command_that_failed() {
        let log = "$ ls\n$ yarn test\n$ jest\nThe command \"yarn test\" exited with 1.\n$ ls\n";
        assert_eq!(outcomes(log), "PFFP");
    }

    #[test]
    fn a_failed_job_is_blamed_on_trouble_in_its_closing_steps() {
        let log = |later| {
            format!(
                "$ make\nerror: no rule\n{}ERROR: Job failed\n",
                numbered(later, "$ clean #")
            )
        };
        assert_eq!(outcomes(&log(CLOSING_STEPS - 1)), "FFFF");
        assert_eq!(outcomes(&log(CLOSING_STEPS)), "PPPFF");
    }

    #[test]
    fn a_log_that_breaks_off_has_its_trouble_at_the_end() {
        let log = |later| format!("$ make\nerror: no rule\n{}", numbered(later, "line #"));
        assert_eq!(outcomes(&log(CLOSING_LINES - 1)), "F");
        assert_eq!(outcomes(&log(CLOSING_LINES)), "P");
    }
}
