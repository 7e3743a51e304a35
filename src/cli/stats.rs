//! `omnicompress stats`.

use super::screen::{self, BOLD, grouped};
use crate::{
    session::Usage,
    store::ledger::summary::{self, Row, Summary},
    text::line::counted,
};
use anyhow::{Context, Result};
use std::io::Write;

const BAR_CELLS: u64 = 20;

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
    let (ledger, since) = (
        Usage::of(&compressor).ledger()?,
        summary::since(&args.since)?,
    );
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
    headline(&summary, &mut out)?;
    let top = if args.top == 0 { usize::MAX } else { args.top };
    let usual = [
        Group::Day,
        Group::Command,
        Group::Filter,
        Group::Engine,
        Group::Profile,
    ];
    for &group in if args.by.is_empty() {
        &usual[..]
    } else {
        &args.by
    } {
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
        let is_shown = |&(at, row): &(usize, &Row)| match (group, rows.len() - at <= top) {
            (Group::Day, is_last) => is_last,
            (_, is_last) => at < top || (is_last && row.tally.saved_tokens < 0),
        };
        let shown: Vec<&Row> = rows
            .iter()
            .enumerate()
            .filter(is_shown)
            .map(|(_, row)| row)
            .collect();
        if !shown.is_empty() {
            writeln!(out)?;
            savings(title, &shown)?;
        }
        if shown.len() < rows.len() {
            writeln!(
                out,
                "({} more; --top 0 shows all)",
                rows.len() - shown.len()
            )?;
        }
    }
    if let Some(most) = summary
        .passed_through
        .first()
        .filter(|_| args.by.is_empty())
    {
        writeln!(out, "\nCandidates for a filter (omnicompress filters new):")?;
        let rows = summary
            .passed_through
            .iter()
            .take(top)
            .map(|Row { name, tally }| {
                let bar = bar(tally.compressed_tokens as i64, most.tally.compressed_tokens);
                vec![
                    name.clone(),
                    grouped(tally.calls),
                    grouped(tally.compressed_tokens),
                    bar,
                ]
            });
        screen::table(&["PASSED THROUGH", "CALLS", "TOKENS", ""], rows)?;
    }
    Ok(())
}

fn headline(summary: &Summary, out: &mut impl Write) -> Result<()> {
    let Summary {
        total, tokenizer, ..
    } = summary;
    let (saved, share, calls) = (
        grouped(total.saved_tokens),
        total.savings_percent,
        total.calls as usize,
    );
    writeln!(
        out,
        "{BOLD}{saved} {tokenizer} tokens saved ({share:.1}%){BOLD:#} in {}",
        counted(calls, "calls")
    )?;
    let mut line = |label: &str, tokens: u64, note: String| {
        writeln!(
            out,
            "{}",
            format!("  {label:<22}{:>13}  {note}", grouped(tokens)).trim_end()
        )
    };
    let unread = summary.uncut_tokens.saturating_sub(total.original_tokens);
    let not_counted = format!(
        "not counting {} past the reader's own limit",
        grouped(unread)
    );
    line(
        "would have been read",
        total.original_tokens,
        if unread > 0 {
            not_counted
        } else {
            String::new()
        },
    )?;
    line("read", total.compressed_tokens, String::new())?;
    let (fetched, saved) = (
        summary.calls_fetched_back,
        counted(summary.calls_with_original as usize, "originals"),
    );
    let times = counted(total.fetches as usize, "times");
    line(
        "fetched back",
        total.fetched_tokens,
        format!("{times}, from {fetched} of {saved}"),
    )?;
    if let Some(usage) = summary.provider {
        let parts = [
            ("input", usage.input),
            ("cache read", usage.cache_read),
            ("cache write", usage.cache_write),
            ("output", usage.output),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter_map(|&(name, n)| Some(format!("{} {name}", grouped(n?))))
            .collect();
        let calls = counted(summary.provider_calls as usize, "calls");
        writeln!(
            out,
            "Providers reported, in their own tokens, for {calls}: {}",
            parts.join(", ")
        )?;
    }
    Ok(())
}

fn savings(title: &str, rows: &[&Row]) -> Result<()> {
    let most = rows
        .iter()
        .map(|row| row.tally.saved_tokens.unsigned_abs())
        .max()
        .unwrap_or(0);
    let rows = rows.iter().map(|Row { name, tally }| {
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
    let eighths = (u128::from(value.unsigned_abs()) * u128::from(BAR_CELLS * 8))
        .div_ceil(most.max(1).into()) as usize;
    match value < 0 {
        true => "░".repeat(eighths.div_ceil(8)),
        false => "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8],
    }
}
