//! Each factoring is undone by a reader that has only the output, and shares no code with the shape.

mod blame;
mod diagnostics;
mod diff;
mod failures;
mod listing;
mod names;
mod paths;
mod repeats;
mod search;
mod stack;
mod table;
mod tree;
mod values;

use crate::{
    document::{Source, account::Account},
    output::{self, Job, Settings, Text, filter::Catalog},
    text::line,
};
use proptest::{
    prelude::*,
    test_runner::{Config, TestError, TestRunner},
};
use std::{cell::Cell, fmt::Debug};

const CASES: u32 = 300;
/// Awkward values rightly stop many factorings, but at least one case in this many must get through.
const FAIR_SHARE: u32 = 5;

/// What a command printed, and the rows that it printed it from.
#[derive(Debug)]
struct Case<T> {
    command: &'static str,
    settings: Settings,
    input: String,
    rows: T,
}

impl<T> Case<T> {
    fn new(command: &'static str, lines: &[String], rows: T) -> Self {
        let input = lines.iter().flat_map(|line| [line, "\n"]).collect();
        Self {
            command,
            settings: Settings::default(),
            input,
            rows,
        }
    }

    /// The output, and whether `technique` had a part in it.
    fn filter(&self, technique: &str) -> (String, bool) {
        let catalog = Catalog::default();
        let source = Source::of_command(self.command);
        let job = Job::new(&catalog, &self.settings, &source);
        let filtered = output::filter(Text::whole(&self.input), &job, Account::default());
        let techniques = filtered.record.techniques;
        let output = if techniques.is_empty() {
            self.input.clone()
        } else {
            line::join(&filtered.lines)
        };
        (output, techniques.contains(&technique))
    }
}

/// Each output is unchanged, or `invert` gives back its rows.
fn round_trip<T: Debug + PartialEq>(
    technique: &str,
    cases: impl Strategy<Value = Case<T>>,
    invert: fn(&str) -> T,
) {
    for_changed_outputs(technique, cases, |case, output| {
        let read = invert(output);
        let rows = &case.rows;
        prop_assert!(read == *rows, "read as\n{read:?}\nand not as\n{rows:?}");
        Ok(())
    });
}

fn for_changed_outputs<T: Debug>(
    technique: &str,
    cases: impl Strategy<Value = Case<T>>,
    check: impl Fn(&Case<T>, &str) -> Result<(), TestCaseError>,
) {
    let factored = Cell::new(0);
    let config = Config {
        max_shrink_iters: 2000,
        ..crate::testing::seeded(CASES)
    };
    let result = TestRunner::new(config).run(&cases, |case| {
        let (mut output, is_factored) = case.filter(technique);
        if is_factored {
            factored.update(|count| count + 1);
        }
        // Equal lines may be counted in the output of any tool.
        if technique != "repeats" {
            output = repeats::invert(&output);
        }
        if output == case.input {
            Ok(())
        } else {
            check(&case, &output)
        }
    });
    match result {
        Ok(()) => assert_fair_share(factored.get()),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Err(TestError::Fail(reason, case)) => {
            panic!(
                "$ {}\n{}== became\n{}== {reason}",
                case.command,
                case.input,
                case.filter(technique).0
            )
        }
    }
}

fn assert_fair_share(factored: u32) {
    assert!(
        factored * FAIR_SHARE >= CASES,
        "only {factored} of {CASES} cases were factored"
    );
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
