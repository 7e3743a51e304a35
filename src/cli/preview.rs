//! `omnicompress preview`: what would change and why.

use super::{
    args::{PlanArgs, SourceArgs},
    filter::open,
    load, report,
    screen::{self, BOLD},
};
use crate::{
    Choice, Compressor, EngineStats, Options, Outcome,
    pipeline::{
        LARGEST_PAYLOAD,
        preview::{Change, Message, Preview},
    },
    plan::MODES,
    stats::{TOKENIZER, percent},
    store,
};
use anyhow::{Context, Result};
use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
};

/// About a screenful. With more messages than this, the unchanged ones share one row.
const MOST_ROWS: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A payload or raw output [default: standard input]
    file: Option<PathBuf>,
    /// Put all modes side by side
    #[arg(long)]
    compare: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the pages that omniglyph draws into this folder
    #[arg(long, value_name = "FOLDER")]
    pages: Option<PathBuf>,
    /// Leave out the diff
    #[arg(long)]
    no_diff: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn main(args: &Args) -> Result<()> {
    let compressor = load();
    let mut options = args.plan.options(&args.source);
    options.is_file = args.plan.keeps_exact(args.file.as_deref(), &args.source);
    let mut input = Vec::new();
    // One byte past the limit shows that the input is too large.
    open(args.file.as_deref())?
        .take(LARGEST_PAYLOAD as u64 + 1)
        .read_to_end(&mut input)?;
    if args.compare {
        return compare(args, &compressor, &input, &options);
    }
    let preview = compressor.preview(&input, &options)?;
    if let Some(folder) = &args.pages {
        write_pages(&preview, folder)?;
    }
    if args.json {
        return screen::json(&preview);
    }
    if !args.no_diff {
        for change in &preview.changes {
            show_change(change)?;
        }
    }
    summarise(&preview)
}

fn write_pages(preview: &Preview, folder: &Path) -> Result<()> {
    let pages = preview.changes.iter().flat_map(|change| &change.pages);
    for (page, number) in pages.zip(1..) {
        let path = folder.join(format!("page-{number:03}.png"));
        store::write_atomically(&path, &page.png)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn saved(before: usize, after: usize) -> String {
    format!("{:.1}%", percent(before.saturating_sub(after), before))
}

/// A row of a table: a name, the tokens before and after, the saving, and a remark.
fn row(name: &str, before: usize, after: usize, remark: &str) -> Vec<String> {
    vec![
        name.into(),
        before.to_string(),
        after.to_string(),
        saved(before, after),
        remark.into(),
    ]
}

fn one_line(text: &str) -> String {
    screen::fit(&screen::visible(text))
}

fn heading(text: &str) -> Result<()> {
    Ok(writeln!(
        anstream::stdout(),
        "{BOLD}{}{BOLD:#}",
        one_line(text)
    )?)
}

fn show_change(change: &Change) -> Result<()> {
    heading(&format!(
        "{}: {} -> {} tokens",
        change.label, change.original_tokens, change.compressed_tokens
    ))?;
    screen::diff(&change.original, &change.compressed)?;
    heading("")
}

/// Comes last, so that it is on the screen however long the diff is.
fn summarise(preview: &Preview) -> Result<()> {
    let stats = &preview.stats;
    let messages = message_rows(&preview.messages);
    screen::table(&["#", "BEFORE", "AFTER", "SAVED", "MESSAGE"], messages)?;
    heading("")?;
    let engines = stats.engine_breakdown.iter().map(engine_row);
    screen::table(&["ENGINE", "BEFORE", "AFTER", "SAVED", "WHAT"], engines)?;
    describe_plan(preview)?;
    heading(&format!(
        "Total: {} -> {} {TOKENIZER} tokens, {} saved",
        stats.original_tokens,
        stats.compressed_tokens,
        saved(stats.original_tokens, stats.compressed_tokens)
    ))
}

fn message_rows(messages: &[Message]) -> Vec<Vec<String>> {
    if messages.len() <= MOST_ROWS {
        return messages.iter().map(message_row).collect();
    }
    let (unchanged, changed): (Vec<&Message>, Vec<&Message>) = messages
        .iter()
        .partition(|message| message.compressed_tokens == message.original_tokens);
    let mut rows: Vec<_> = changed.into_iter().map(message_row).collect();
    let tokens = unchanged
        .iter()
        .map(|message| message.original_tokens)
        .sum();
    let label = format!("{} unchanged messages", unchanged.len());
    rows.push(row("", tokens, tokens, &label));
    rows
}

fn message_row(message: &Message) -> Vec<String> {
    let number = message.index.map(|index| index.to_string());
    row(
        &number.unwrap_or_default(),
        message.original_tokens,
        message.compressed_tokens,
        &message.label,
    )
}

fn engine_row(stats: &EngineStats) -> Vec<String> {
    let what = match (stats.outcome, &stats.reason) {
        (Outcome::Skipped, Some(reason)) => format!("skipped: {reason}"),
        (Outcome::Failed, Some(reason)) => format!("failed: {reason}"),
        (Outcome::Saved, _) => stats.techniques_used.join(", "),
        _ => "saved nothing".into(),
    };
    row(
        stats.engine,
        stats.original_tokens,
        stats.compressed_tokens,
        &what,
    )
}

fn describe_plan(preview: &Preview) -> Result<()> {
    let stats = &preview.stats;
    let mut out = anstream::stdout();
    let plan = match &stats.compression_combo_id {
        Some(profile) => format!("{} (profile {profile})", stats.mode),
        None => stats.mode.clone(),
    };
    writeln!(out, "\nPlan: {plan}, {}", why(stats.source))?;
    for undone in &preview.undone {
        writeln!(out, "{}", one_line(&format!("Undone: {undone}")))?;
    }
    for note in &stats.notes {
        writeln!(out, "{}", one_line(&format!("Note: {note}")))?;
    }
    if let Some(budget) = &stats.budget {
        let verdict = match budget.reason {
            Some(reason) => format!("{} over, because {reason}", budget.over),
            None => "fits".into(),
        };
        writeln!(
            out,
            "Budget: {} tokens, {verdict}; steps added: [{}]; turns dropped: {}",
            budget.target,
            budget.stages_applied.join(", "),
            budget.dropped_turns
        )?;
    }
    if let Some(styles) = report::styles(stats) {
        writeln!(out, "Note: {styles}")?;
    }
    Ok(())
}

/// Puts `Stats::source` into words.
fn why(source: &str) -> &str {
    match source {
        "flag" => "chosen by a flag or OMNICOMPRESS_MODE",
        "model-profile" => "because the profile is assigned to this model",
        "active-profile" => "because it is the active profile",
        "auto-trigger" => "because the input reaches autoTriggerTokens",
        "disabled" => "because compression is switched off",
        "excluded" => "because the model is excluded",
        "default" => "the default mode",
        other => other,
    }
}

fn compare(args: &Args, compressor: &Compressor, input: &[u8], options: &Options) -> Result<()> {
    let mut results = Vec::new();
    for mode in MODES {
        let options = Options {
            choice: Choice::Mode(mode.name.into()),
            dry_run: true,
            ..options.clone()
        };
        results.push(compressor.compress(input, &options)?.stats);
    }
    if args.json {
        return screen::json(&results);
    }
    let rows = MODES.iter().zip(&results).map(|(mode, stats)| {
        vec![
            mode.name.into(),
            stats.original_tokens.to_string(),
            stats.compressed_tokens.to_string(),
            saved(stats.original_tokens, stats.compressed_tokens),
            format!("{:.1}", stats.duration_ms),
            stats.techniques_used.join(", "),
        ]
    });
    screen::table(&["MODE", "BEFORE", "AFTER", "SAVED", "MS", "WHAT"], rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unchanged(count: usize) -> Vec<Message> {
        let message = |index| Message {
            index: Some(index),
            label: "user".into(),
            original_tokens: 1,
            compressed_tokens: 1,
        };
        (0..count).map(message).collect()
    }

    #[test]
    fn unchanged_messages_share_a_row_once_there_are_too_many() {
        assert_eq!(message_rows(&unchanged(MOST_ROWS)).len(), MOST_ROWS);
        assert_eq!(
            message_rows(&unchanged(MOST_ROWS + 1)),
            [["", "41", "41", "0.0%", "41 unchanged messages"]]
        );
    }
}
