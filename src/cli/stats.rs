//! `omnicompress stats`.

use super::screen::{self, BOLD, grouped};
use crate::{
    session::Usage,
    store::ledger::{
        ProviderUsage,
        summary::{self, NamedTally, Summary},
    },
    text::line::counted,
};
use anyhow::{Context, Result};
use std::io::Write;

const BAR_CELLS: u64 = 20;
/// The end of a bar, by the eighths of a cell that it fills.
const PARTIAL_CELLS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const USUAL_GROUPS: &[Group] = &[
    Group::Day,
    Group::Command,
    Group::Filter,
    Group::Engine,
    Group::Profile,
];

#[derive(clap::Args)]
pub struct Args {
    /// Only calls since then: a span such as 24h or 7d, a date, today or all
    #[arg(long, value_name = "WHEN", default_value = "all")]
    since: String,
    /// The tables to show [default: day, command, filter, engine and profile]
    #[arg(long, value_enum, value_name = "GROUP", value_delimiter = ',')]
    by: Vec<Group>,
    /// Rows in each table; 0 for all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print JSON, with every table in full
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Group {
    Day,
    Command,
    Filter,
    Engine,
    Profile,
    Mode,
    Via,
}

pub fn main(args: &Args) -> Result<()> {
    let compressor = super::load();
    let ledger = Usage::of(&compressor).ledger()?;
    let since = summary::since(&args.since)?;
    let summary = ledger
        .summary(since, |_| true)
        .with_context(|| format!("cannot read {}", ledger.folder().display()))?;
    if !compressor.settings().usage.enabled {
        super::warn(
            "recording is off; to turn it on, run: omnicompress config set usage.enabled true",
        );
    }
    if args.json {
        return screen::json(&summary);
    }
    let mut out = anstream::stdout();
    if summary.by_day.is_empty() {
        let period = if since.is_some() {
            "in that time"
        } else {
            "yet"
        };
        return Ok(writeln!(
            out,
            "No calls are recorded {period}. `omnicompress init AGENT` sets up an agent."
        )?);
    }
    print_headline(&summary, &mut out)?;
    let top = if args.top == 0 { usize::MAX } else { args.top };
    let groups = if args.by.is_empty() {
        USUAL_GROUPS
    } else {
        &args.by
    };
    for &group in groups {
        print_group(&summary, group, top, &mut out)?;
    }
    if args.by.is_empty() {
        print_passed_through(&summary.passed_through, top, &mut out)?;
    }
    Ok(())
}

fn print_group(summary: &Summary, group: Group, top: usize, out: &mut impl Write) -> Result<()> {
    let (title, rows) = match group {
        Group::Day => ("DAY", &summary.by_day),
        Group::Command => ("COMMAND", &summary.by_command),
        Group::Filter => ("FILTER", &summary.by_filter),
        Group::Engine => ("ENGINE", &summary.by_engine),
        Group::Profile => ("PROFILE", &summary.by_profile),
        Group::Mode => ("MODE", &summary.by_mode),
        Group::Via => ("VIA", &summary.by_via),
    };
    // The latest days; of the rest, the largest savings, and the largest losses so that none hides below them.
    let mut shown = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let is_near_end = rows.len() - at <= top;
        let is_shown = if group == Group::Day {
            is_near_end
        } else {
            at < top || (is_near_end && row.tally.saved_tokens < 0)
        };
        if is_shown {
            shown.push(row);
        }
    }
    if !shown.is_empty() {
        writeln!(out)?;
        print_savings(title, &shown)?;
    }
    let hidden = rows.len() - shown.len();
    if hidden > 0 {
        writeln!(out, "({hidden} more; --top 0 shows all)")?;
    }
    Ok(())
}

fn print_passed_through(commands: &[NamedTally], top: usize, out: &mut impl Write) -> Result<()> {
    let Some(largest) = commands.first() else {
        return Ok(());
    };
    writeln!(out, "\nCandidates for a filter (omnicompress filters new):")?;
    let rows = commands.iter().take(top).map(|NamedTally { name, tally }| {
        vec![
            name.clone(),
            grouped(tally.calls),
            grouped(tally.compressed_tokens),
            bar(
                tally.compressed_tokens as i64,
                largest.tally.compressed_tokens,
            ),
        ]
    });
    screen::table(&["PASSED THROUGH", "CALLS", "TOKENS", ""], rows)
}

fn print_headline(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let total = &summary.total;
    writeln!(
        out,
        "{BOLD}{} {} tokens saved ({:.1}%){BOLD:#} in {}",
        grouped(total.saved_tokens),
        summary.tokenizer,
        total.savings_percent,
        counted(total.calls as usize, "calls")
    )?;

    let unread = summary.uncut_tokens.saturating_sub(total.original_tokens);
    let mut note = String::new();
    if unread > 0 {
        note = format!(
            "not counting {} past the reader's own limit",
            grouped(unread)
        );
    }
    print_figure("would have been read", total.original_tokens, &note, out)?;
    print_figure("read", total.compressed_tokens, "", out)?;
    let note = format!(
        "{}, from {} of {}",
        counted(total.fetches as usize, "times"),
        summary.calls_fetched_back,
        counted(summary.calls_with_original as usize, "originals")
    );
    print_figure("fetched back", total.fetched_tokens, &note, out)?;

    if let Some(usage) = summary.provider {
        let calls = counted(summary.provider_calls as usize, "calls");
        let figures = reported(usage);
        writeln!(
            out,
            "Providers reported, in their own tokens, for {calls}: {figures}"
        )?;
    }
    Ok(())
}

fn print_figure(label: &str, tokens: u64, note: &str, out: &mut impl Write) -> Result<()> {
    let line = format!("  {label:<22}{:>13}  {note}", grouped(tokens));
    Ok(writeln!(out, "{}", line.trim_end())?)
}

fn reported(usage: ProviderUsage) -> String {
    let mut parts = Vec::new();
    for (name, tokens) in [
        ("input", usage.input),
        ("cache read", usage.cache_read),
        ("cache write", usage.cache_write),
        ("output", usage.output),
    ] {
        if let Some(tokens) = tokens {
            parts.push(format!("{} {name}", grouped(tokens)));
        }
    }
    parts.join(", ")
}

fn print_savings(title: &str, rows: &[&NamedTally]) -> Result<()> {
    let sizes = rows.iter().map(|row| row.tally.saved_tokens.unsigned_abs());
    let most = sizes.max().unwrap_or(0);
    let rows = rows.iter().map(|NamedTally { name, tally }| {
        vec![
            name.clone(),
            grouped(tally.calls),
            grouped(tally.fetches),
            grouped(tally.saved_tokens),
            format!("{:.1}%", tally.savings_percent),
            bar(tally.saved_tokens, most),
        ]
    });
    screen::table(&[title, "CALLS", "FETCHES", "SAVED", "SHARE", ""], rows)
}

/// A bar in eighths of a cell, or a shaded one for a loss.
fn bar(value: i64, most: u64) -> String {
    let scaled = u128::from(value.unsigned_abs()) * u128::from(BAR_CELLS * 8);
    let eighths = scaled.div_ceil(most.max(1).into()) as usize;
    if value < 0 {
        return "░".repeat(eighths.div_ceil(8));
    }
    "█".repeat(eighths / 8) + PARTIAL_CELLS[eighths % 8]
}
