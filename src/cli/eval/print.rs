//! Prints the report of `omnicompress eval`.

use super::Args;
use crate::{
    cli::screen::{self, grouped},
    eval::{
        Report,
        cases::{CaseScore, CaseTotal},
        replay::ReplayTotal,
    },
    text::line::counted,
};
use anyhow::Result;
use indexmap::IndexMap;
use serde_json::json;
use std::io::{self, Write};

const CASE_COLUMNS: &[&str] = &[
    "MODE",
    "FAMILY",
    "CASES",
    "INTACT",
    "FACTS KEPT",
    "SAVED",
    "MEAN",
    "FAITHFUL",
];
const REPLAY_COLUMNS: &[&str] = &[
    "MODE",
    "LAST REQUEST",
    "ALL SENT",
    "CACHE-ADJUSTED",
    "CACHE BREAKS",
    "NAMES KEPT",
];

/// Scores by mode or by family, in the order in which each first comes.
type Groups<'s, T> = IndexMap<&'s str, Vec<&'s T>>;

pub fn json(report: &Report, failures: &[String]) -> Result<()> {
    let cases: Vec<CaseTotal> = group_by(&report.cases, |score| &score.mode)
        .iter()
        .map(|(mode, scores)| CaseTotal::of(mode, scores))
        .collect();
    let mut json = json!(report);
    json["totals"] = json!({ "cases": cases, "conversations": replay_totals(report) });
    json["gateFailures"] = json!(failures);
    screen::json(&json)
}

pub fn tables(args: &Args, report: &Report, failures: &[String]) -> Result<()> {
    let mut out = io::stdout();
    let by_mode = group_by(&report.cases, |score| &score.mode);
    if !by_mode.is_empty() {
        print_cases(&by_mode)?;
        for score in by_mode.values().flatten() {
            print_faults(args, score)?;
        }
    }
    let replays = replay_totals(report);
    if let Some(first) = replays.first() {
        if !by_mode.is_empty() {
            writeln!(out)?;
        }
        let conversations = counted(first.conversations, "conversations");
        let requests = counted(first.requests, "requests");
        writeln!(
            out,
            "Input saved on {conversations}, replayed as {requests}:"
        )?;
        screen::table(REPLAY_COLUMNS, replays.iter().map(replay_row))?;
        writeln!(
            out,
            "A cache read weighs {} and a write {}.",
            args.cache_read, args.cache_write
        )?;
    }
    let verdict = if failures.is_empty() && args.baseline.is_some() {
        " No regression against the baseline."
    } else {
        ""
    };
    Ok(writeln!(out, "Tokens are {}.{verdict}", report.tokenizer)?)
}

fn group_by<'s, T>(scores: impl IntoIterator<Item = &'s T>, key: fn(&T) -> &str) -> Groups<'s, T> {
    let mut groups = Groups::new();
    for score in scores {
        groups.entry(key(score)).or_default().push(score);
    }
    groups
}

fn replay_totals(report: &Report) -> Vec<ReplayTotal> {
    group_by(&report.conversations, |score| &score.mode)
        .iter()
        .map(|(mode, scores)| ReplayTotal::of(mode, scores))
        .collect()
}

fn replay_row(total: &ReplayTotal) -> Vec<String> {
    vec![
        total.mode.clone(),
        share(total.last_request_saved_percent),
        share(total.sent_saved_percent),
        share(total.cache_adjusted_saved_percent),
        grouped(total.cache_breaks as u64),
        share(total.identifiers_kept_percent),
    ]
}

/// A single mode is broken down by family; several get a row each.
fn print_cases(by_mode: &Groups<CaseScore>) -> Result<()> {
    let mut rows = Vec::new();
    for (mode, scores) in by_mode {
        let mut families = group_by(scores.iter().copied(), |score| &score.family);
        if by_mode.len() == 1 && families.len() > 1 {
            families.sort_keys();
            for (family, scores) in &families {
                rows.push(case_row(mode, family, scores));
            }
        }
        rows.push(case_row(mode, "all", scores));
    }
    screen::table(CASE_COLUMNS, rows)
}

fn case_row(mode: &str, family: &str, scores: &[&CaseScore]) -> Vec<String> {
    let total = CaseTotal::of(mode, scores);
    vec![
        total.mode,
        family.into(),
        grouped(total.cases as u64),
        grouped(total.intact as u64),
        share(total.facts_kept_percent),
        share(total.total_saved_percent),
        share(total.mean_saved_percent),
        share(total.faithful_saved_percent),
    ]
}

fn print_faults(args: &Args, score: &CaseScore) -> Result<()> {
    let print = |fault: &str| {
        let line = format!("{} ({}): {fault}", score.name, score.mode);
        writeln!(io::stdout(), "{}", screen::visible(&line))
    };
    if !args.lost && score.faults.len() > 1 {
        let more = score.faults.len() - 1;
        let first = &score.faults[0];
        return Ok(print(&format!(
            "{first} (and {more} more; --lost lists them)"
        ))?);
    }
    for fault in &score.faults {
        print(fault)?;
    }
    Ok(())
}

fn share(percent: f64) -> String {
    format!("{percent:.1}%")
}
