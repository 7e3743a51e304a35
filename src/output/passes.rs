//! The order in which one program's output meets the filters and the shapes.

use super::{
    Depth, Job, Record, cut,
    filter::{Shape, rules},
    nature,
    shape::{self, Context, Definition, Expected, Method, Recognition},
    sheet::{Identity, Sheet},
    tools::{self, Tool},
};
use crate::{
    document::{
        account::{Action, Loss},
        content::looks_like_log,
    },
    pattern::sets,
    text::line::{self, Hold, Line},
};
use std::ops::RangeInclusive;

/// One line may match by chance, so a tool that the command does not name must show this many of its own.
const CONFIRMING_LINES: usize = 2;
/// It takes this many where its totals are missing, and only one line is a signature.
const CONFIRMING_WITHOUT_TOTALS: usize = 4;

pub fn run(sheet: &mut Sheet, job: &Job, record: &mut Record) {
    let tools = tools::find(sheet.lines(), job);
    record_tools(&tools, job, record);
    if record.is_one_named_tool && !job.is_known_output {
        // The frames that went were that tool's own meter.
        sheet.account().loss = Loss::Nothing;
    }
    if job.depth == Depth::Terminal {
        return;
    }
    nature::decide(sheet, &tools, job);
    if sheet
        .lines()
        .iter()
        .all(|line| line.mark.hold == Hold::Exact)
    {
        return;
    }
    mark_diffs(sheet, &tools);
    let has_report = apply_rules(sheet, &tools, job, record);
    if job.depth == Depth::Triage {
        return;
    }
    sheet.forget_backdrop();
    if job.depth == Depth::Full {
        for definition in shape::SHAPES {
            apply_shape(definition, sheet, &tools, job, record);
        }
        if has_report && shape::failures::apply(sheet) {
            record.add_technique("failures");
        }
    }
    if has_report && shape::layout::tidy(sheet, job) {
        record.add_technique("layout");
    }
    if shape::repeats::apply(sheet) {
        record.add_technique("repeats");
    }
    fold_log(sheet, &tools, job, record);
}

/// Tells rules and cuts which lines are those of a diff or a commit, whose text must not be read as anything else.
pub fn mark_diffs(sheet: &mut Sheet, tools: &[Tool]) {
    if tools.iter().any(|tool| tool.has_shape(Shape::Diff)) {
        shape::git_log::mark(sheet);
        shape::diff::mark(sheet);
    }
}

/// Notes what later decides whether colours may go.
fn record_tools(tools: &[Tool], job: &Job, record: &mut Record) {
    for tool in tools {
        // What `make` or a package script prints is another program's, and so are its colours.
        let has_own_output = tool.has_totals() || !tool.filter.spec.shapes.is_empty();
        if has_own_output && (tool.is_named || tool.signed.len() >= CONFIRMING_LINES) {
            record.knows_tool = true;
        }
        if let (Some(&first), Some(&last)) = (tool.signed.first(), tool.signed.last()) {
            record.reports.push(first..=last);
        }
    }
    record.is_one_named_tool = job.source.command.programs.len() == 1
        && tools
            .iter()
            .any(|tool| tool.is_named && has_own_layout(tool));
}

/// `make` has none, since it runs any script. Nor has an interpreter, which is known only by its stack traces.
fn has_own_layout(tool: &Tool) -> bool {
    let shapes = &tool.filter.spec.shapes;
    tool.has_totals() || shapes.iter().any(|&shape| shape != Shape::StackTrace)
}

/// Says whether the output holds the report of a confirmed tool.
fn apply_rules(sheet: &mut Sheet, tools: &[Tool], job: &Job, record: &mut Record) -> bool {
    // Edits move lines, so what the tests printed is noted by line number first.
    let test_runs: Vec<_> = tools
        .iter()
        .map(|tool| test_runs(tool, sheet.lines()))
        .collect();

    let mut has_report = false;
    for (tool, test_runs) in tools.iter().zip(test_runs) {
        if tool.filter.spec.rules.is_empty() && !tool.has_totals() {
            continue;
        }
        let name = &tool.filter.name;
        let reading = rules::read(tool, sheet.lines(), job);
        if !reading.has_matched {
            log::debug!("{name}: not recognised, because no line matches its rules or totals");
            continue;
        }
        let is_custom = job.catalog.is_custom(tool.id);
        let recognised = reading.recognised_lines;
        let needed = lines_to_confirm(tool, reading.totals.len());
        if recognised < needed && !tool.is_named && !is_custom {
            log::debug!(
                "{name}: not recognised, because it knows {recognised} lines and needs {needed}"
            );
            continue;
        }
        log::debug!("{name}: recognised, and it knows {recognised} lines");

        has_report |= tool.has_totals() || tool.is_named;
        record.knows_tool |= tool.has_totals();
        record.has_user_filter |= is_custom;
        record.add_filter(name);
        sheet.attribute(identity(&[tool], tools, job));
        if reading.apply(sheet) {
            record.add_technique("filter-rules");
        }
        keep_what_tests_printed(sheet, &test_runs);
    }
    has_report
}

fn lines_to_confirm(tool: &Tool, totals_seen: usize) -> usize {
    let lacks_totals = tool.has_totals() && totals_seen == 0;
    if lacks_totals && tool.signed.len() < CONFIRMING_LINES {
        CONFIRMING_WITHOUT_TOTALS
    } else {
        CONFIRMING_LINES
    }
}

/// The numbers of the lines of each run of tests by `tool`.
fn test_runs(tool: &Tool, lines: &[Line]) -> Vec<RangeInclusive<u32>> {
    if !tool.filter.spec.runs_tests {
        return Vec::new();
    }
    let number = |at: usize| lines[at].mark.origin;
    tool.spans
        .iter()
        .map(|span| number(span.start)..=number(span.end - 1))
        .collect()
}

/// How surely the output is that of one of `authors`, which are some of the `tools`.
fn identity(authors: &[&Tool], tools: &[Tool], job: &Job) -> Identity {
    // Beside the named tool, a script may print lines like that tool's.
    let programs = &job.source.command.programs;
    if programs.iter().any(|program| is_script(program, job)) {
        return Identity::Presumed;
    }
    // A named tool that has totals of its own answers for the compilers and runtimes that it calls.
    let has_named_report = tools
        .iter()
        .any(|tool| tool.is_named && tool.has_totals() && !tool.signed.is_empty());
    if has_named_report || authors.iter().any(|tool| tool.is_named) {
        Identity::Certain
    } else {
        Identity::Presumed
    }
}

fn is_script(program: &str, job: &Job) -> bool {
    !sets::INSPECTOR.is_match(program) && tools::named_by(program, job).is_empty()
}

/// A line that no rule knows, amid a run of tests, is something that a test printed.
fn keep_what_tests_printed(sheet: &mut Sheet, runs: &[RangeInclusive<u32>]) {
    if runs.is_empty() {
        return;
    }
    for at in 0..sheet.lines().len() {
        let line = &sheet.lines()[at];
        let origin = line.mark.origin;
        let run = runs.get(runs.partition_point(|run| *run.end() < origin));
        if line.mark.hold != Hold::Free || !run.is_some_and(|run| run.contains(&origin)) {
            continue;
        }
        if !line.is_blank() {
            sheet
                .account()
                .record_range(Action::Protected, &"a test printed it", origin, origin);
        }
        sheet.mark(at).hold = Hold::Kept;
    }
}

fn apply_shape(
    definition: &Definition,
    sheet: &mut Sheet,
    tools: &[Tool],
    job: &Job,
    record: &mut Record,
) {
    if matches!(definition.method, Method::Fold) {
        return;
    }
    let shape = definition.shape;
    let authors: Vec<&Tool> = tools.iter().filter(|tool| tool.has_shape(shape)).collect();
    let is_tried_anywhere =
        definition.recognition == Recognition::Anywhere && job.settings.enabled_filters.is_empty();
    if authors.is_empty() && !is_tried_anywhere {
        return;
    }
    sheet.attribute(match definition.recognition {
        Recognition::SelfEvident => Identity::Certain,
        Recognition::ByFilter | Recognition::Anywhere => identity(&authors, tools, job),
    });
    let context = Context {
        intensity: job.settings.intensity,
        expected: expectation(&authors, job, record),
    };
    if !definition.apply(sheet, context) {
        return;
    }
    log::debug!("the shape {} applies", shape.name());
    record.add_technique(shape.name());
    if let Some(first) = authors.first()
        && !has_recognised(&authors, record)
    {
        record.add_filter(&first.filter.name);
    }
}

/// What the command and the rules say about a shape that the `authors` print.
fn expectation(authors: &[&Tool], job: &Job, record: &Record) -> Expected {
    let command = &job.source.command;
    let is_named = authors.iter().any(|tool| tool.is_named);
    if is_named && command.programs.len() + command.reads.len() <= 1 {
        Expected::Alone
    } else if is_named || has_recognised(authors, record) {
        Expected::AmongOthers
    } else if command.is_unknown() {
        Expected::Unknown
    } else {
        Expected::No
    }
}

fn has_recognised(tools: &[&Tool], record: &Record) -> bool {
    tools
        .iter()
        .any(|tool| record.has_filter(&tool.filter.name))
}

fn fold_log(sheet: &mut Sheet, tools: &[Tool], job: &Job, record: &mut Record) {
    if !sheet.may_cut() || !job.settings.fold_logs {
        return;
    }
    let author = tools.iter().find(|tool| tool.has_shape(Shape::Log));
    if author.is_none() && !job.settings.enabled_filters.is_empty() {
        return;
    }
    // What was selected from a log, or what a test printed, only the budget may shorten.
    let reach = if line::size(sheet.lines()) > job.budget {
        Hold::Kept
    } else {
        Hold::Free
    };
    let open = sheet.lines().iter().filter(|line| line.mark.hold <= reach);
    let is_log =
        job.is_known_output || author.is_some() || looks_like_log(open.map(|line| &*line.text));
    if is_log && cut::fold::apply(sheet, reach) {
        record.add_technique(Shape::Log.name());
        if let Some(tool) = author {
            record.add_filter(&tool.filter.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::output::tests::{numbered, record};

    fn is_cargo_test(command: &str, text: &str) -> bool {
        record(command, text).has_filter("cargo-test")
    }

    const TOTALS: &str = "test result: ok. 0 passed; 0 failed\n";

    #[test]
    fn one_line_of_a_tool_is_enough_only_if_the_command_names_it() {
        assert!(is_cargo_test("cargo test", TOTALS));
        assert!(!is_cargo_test("./check.sh", TOTALS));
        assert!(is_cargo_test(
            "./check.sh",
            &format!("running 0 tests\n{TOTALS}")
        ));
    }

    #[test]
    fn with_one_signature_and_no_totals_it_takes_four_lines() {
        let run = |passes| {
            format!(
                "running 9 tests\n{}",
                numbered(passes, "test adds_# ... ok")
            )
        };
        assert!(!is_cargo_test("./check.sh", &run(2)));
        assert!(is_cargo_test("./check.sh", &run(3)));
    }
}
