//! The order in which one program's output meets the filters and the shapes.

use super::{
    Depth, Job, Record, cut,
    filter::{Shape, rules},
    nature,
    shape::{self, Context, Expected},
    sheet::{Identity, Sheet},
    tools::{self, Tool},
};
use crate::{
    document::{
        account::{Action, Loss},
        content::looks_like_log,
    },
    pattern::sets,
    text::line::{self, Hold},
};

/// Recognising a tool that the command does not name takes this many of its lines.
const CONFIRMING_LINES: usize = 2;
/// It takes this many where its totals are missing, and only one line is a signature.
const CONFIRMING_WITHOUT_TOTALS: usize = 4;

/// Diffs come first, since they delimit themselves. Noise goes before the rest is regrouped.
const SHAPES: [Shape; 12] = [
    Shape::GitLog,
    Shape::Diff,
    Shape::Blame,
    Shape::Search,
    Shape::StackTrace,
    Shape::Diagnostics,
    Shape::CodeFrames,
    Shape::LongListing,
    Shape::Tree,
    Shape::Names,
    Shape::Paths,
    Shape::Table,
];

pub fn run(sheet: &mut Sheet, job: &Job, record: &mut Record) {
    let tools = tools::find(sheet.lines(), job);
    record.knows_tool |= tools.iter().any(|tool| {
        // What `make` or a package script prints is another program's, and so are its colours.
        let has_own_output = tool.has_totals() || !tool.filter.spec.shapes.is_empty();
        has_own_output && (tool.is_named || tool.signed.len() >= CONFIRMING_LINES)
    });
    // `make` runs any script, and so does an interpreter, which is known only by its stack traces.
    let has_own_layout = |tool: &Tool| {
        tool.filter
            .spec
            .shapes
            .iter()
            .any(|&shape| shape != Shape::StackTrace)
    };
    let is_named_tool = |tool: &Tool| tool.is_named && (tool.has_totals() || has_own_layout(tool));
    record.is_one_named_tool =
        job.source.command.programs.len() == 1 && tools.iter().any(is_named_tool);
    record.reports.extend(
        tools
            .iter()
            .filter_map(|tool| Some(*tool.signed.first()?..=*tool.signed.last()?)),
    );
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
        for shape in SHAPES {
            apply_shape(shape, sheet, &tools, job, record);
        }
        if has_report && shape::failures::apply(sheet) {
            record.note("failures");
        }
    }
    if has_report && shape::layout::tidy(sheet, job) {
        record.note("layout");
    }
    if shape::repeats::apply(sheet) {
        record.note("repeats");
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

/// Says whether the output holds the report of a confirmed tool.
fn apply_rules(sheet: &mut Sheet, tools: &[Tool], job: &Job, record: &mut Record) -> bool {
    // Edits move lines, so what the tests printed is noted by line number first.
    let number = |at: usize| sheet.lines()[at].mark.origin;
    let test_runs = |tool: &Tool| -> Vec<(u32, u32)> {
        let spans = if tool.filter.spec.runs_tests {
            &tool.spans[..]
        } else {
            &[]
        };
        spans
            .iter()
            .map(|span| (number(span.start), number(span.end - 1)))
            .collect()
    };
    let test_runs: Vec<_> = tools.iter().map(test_runs).collect();

    let mut has_report = false;
    for (tool, test_runs) in tools.iter().zip(test_runs) {
        if tool.filter.spec.rules.is_empty() && !tool.has_totals() {
            continue;
        }
        let is_users = job.catalog.is_custom(tool.id);
        let reading = rules::read(tool, sheet.lines(), job);
        let is_doubtful =
            tool.has_totals() && reading.totals.is_empty() && tool.signed.len() < CONFIRMING_LINES;
        let is_confirmed = reading.recognised_lines
            >= if is_doubtful {
                CONFIRMING_WITHOUT_TOTALS
            } else {
                CONFIRMING_LINES
            };
        if !reading.has_matched || !(is_confirmed || tool.is_named || is_users) {
            continue;
        }
        has_report |= tool.has_totals() || tool.is_named;
        record.knows_tool |= tool.has_totals();
        record.has_user_filter |= is_users;
        record.name(&tool.filter.name);
        sheet.attribute(identity(tool.is_named, tools, job));
        if reading.apply(sheet) {
            record.note("filter-rules");
        }
        keep_what_tests_printed(sheet, &test_runs);
    }
    has_report
}

/// A named tool that has totals of its own answers for the compilers and runtimes that it calls.
fn identity(is_named: bool, tools: &[Tool], job: &Job) -> Identity {
    let has_named_report = tools
        .iter()
        .any(|tool| tool.is_named && tool.has_totals() && !tool.signed.is_empty());
    // Beside the named tool, a script may print lines like that tool's.
    let runs_script = job.source.command.programs.iter().any(|program| {
        let mut is_known = sets::INSPECTOR.is_match(program);
        job.catalog.each_for_command(program, |_| is_known = true);
        !is_known
    });
    if (is_named || has_named_report) && !runs_script {
        Identity::Certain
    } else {
        Identity::Presumed
    }
}

/// A line that no rule knows, amid a run of tests, is something that a test printed.
fn keep_what_tests_printed(sheet: &mut Sheet, runs: &[(u32, u32)]) {
    if runs.is_empty() {
        return;
    }
    for at in 0..sheet.lines().len() {
        let is_blank = sheet.lines()[at].is_blank();
        let mark = sheet.mark(at);
        let origin = mark.origin;
        let run = runs.get(runs.partition_point(|&(_, last)| last < origin));
        if mark.hold == Hold::Free && run.is_some_and(|&(first, _)| first <= origin) {
            mark.hold = Hold::Kept;
            if !is_blank {
                sheet.account().record_range(
                    Action::Protected,
                    &"a test printed it",
                    origin,
                    origin,
                );
            }
        }
    }
}

fn apply_shape(shape: Shape, sheet: &mut Sheet, tools: &[Tool], job: &Job, record: &mut Record) {
    let users: Vec<&Tool> = tools.iter().filter(|tool| tool.has_shape(shape)).collect();
    // No one line gives these away, and they lose nothing, so they are tried on any output.
    let is_general =
        matches!(shape, Shape::Paths | Shape::Table) && job.settings.enabled_filters.is_empty();
    if users.is_empty() && !is_general {
        return;
    }
    let command = &job.source.command;
    let expected = if users.iter().any(|tool| tool.is_named) {
        if command.programs.len() + command.reads.len() <= 1 {
            Expected::Alone
        } else {
            Expected::AmongOthers
        }
    } else if !command.is_unknown() && users.is_empty() {
        Expected::No
    } else if users
        .iter()
        .any(|tool| record.filters.contains(&tool.filter.name))
    {
        Expected::AmongOthers
    } else if command.is_unknown() {
        Expected::Unknown
    } else {
        Expected::No
    };
    // A diff and a commit say in their own lines what they are, and a stack trace counts the frames that it loses.
    if matches!(shape, Shape::Diff | Shape::GitLog | Shape::StackTrace) {
        sheet.attribute(Identity::Certain);
    } else {
        sheet.attribute(identity(users.iter().any(|tool| tool.is_named), tools, job));
    }
    if !shape::apply(
        shape,
        sheet,
        Context {
            intensity: job.settings.intensity,
            expected,
        },
    ) {
        return;
    }
    record.note(shape.name());
    if let Some(tool) = users.first()
        && !users
            .iter()
            .any(|tool| record.filters.contains(&tool.filter.name))
    {
        record.name(&tool.filter.name);
    }
}

fn fold_log(sheet: &mut Sheet, tools: &[Tool], job: &Job, record: &mut Record) {
    let user = tools.iter().find(|tool| tool.has_shape(Shape::Log));
    if !sheet.may_cut()
        || !job.settings.fold_logs
        || (user.is_none() && !job.settings.enabled_filters.is_empty())
    {
        return;
    }
    // What was selected from a log, or what a test printed, only the budget may shorten.
    let reach = if line::size(sheet.lines()) > job.budget {
        Hold::Kept
    } else {
        Hold::Free
    };
    let open = sheet
        .lines()
        .iter()
        .filter(|line| line.mark.hold <= reach)
        .map(|line| &*line.text);
    let is_log = job.is_known_output || user.is_some() || looks_like_log(open);
    if is_log && cut::fold::apply(sheet, reach) {
        record.note(Shape::Log.name());
        if let Some(tool) = user {
            record.name(&tool.filter.name);
        }
    }
}
