//! `omnicompress preview`: what would change and why.

use super::{
    args::{PlanArgs, SourceArgs},
    screen::{self, BOLD},
};
use crate::{
    Choice, Compressor, Options, Outcome,
    pipeline::preview::{Change, Preview},
    plan::MODES,
    stats::{TOKENIZER, percent},
};
use anyhow::{Context, Result};
use std::{
    io::{Read, Write},
    path::PathBuf,
};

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
    let compressor = super::load();
    let mut options = args.plan.options(&args.source);
    options.is_file = args.plan.keeps_exact(args.file.as_deref(), &args.source);
    let mut input = Vec::new();
    super::filter::open(args.file.as_deref())?
        .take(crate::pipeline::LARGEST_PAYLOAD as u64 + 1)
        .read_to_end(&mut input)?;
    if args.compare {
        return compare(&compressor, &input, &options, args.json);
    }
    let preview = compressor.preview(&input, &options)?;
    if let Some(folder) = &args.pages {
        for (page, number) in preview
            .changes
            .iter()
            .flat_map(|change| &change.pages)
            .zip(1..)
        {
            let path = folder.join(format!("page-{number:03}.png"));
            crate::store::write_atomically(&path, &page.png)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    if args.json {
        return screen::json(&preview);
    }
    if !args.no_diff {
        preview.changes.iter().try_for_each(show_change)?;
    }
    summarise(&preview)
}

fn figures(before: usize, after: usize) -> [String; 3] {
    [
        before.to_string(),
        after.to_string(),
        format!("{:.1}%", percent(before.saturating_sub(after), before)),
    ]
}

fn heading(text: &str) -> Result<()> {
    Ok(writeln!(
        anstream::stdout(),
        "{BOLD}{}{BOLD:#}",
        screen::fit(&screen::visible(text))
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
    const MOST_ROWS: usize = 40;
    let stats = &preview.stats;
    let all = preview.messages.len() <= MOST_ROWS;
    let (listed, rest): (Vec<_>, Vec<_>) = preview
        .messages
        .iter()
        .partition(|message| all || message.compressed_tokens != message.original_tokens);
    let row = |number: String, before, after, label: String| {
        [&[number][..], &figures(before, after), &[label]].concat()
    };
    let rows = listed.iter().map(|message| {
        row(
            message
                .index
                .map_or(String::new(), |index| index.to_string()),
            message.original_tokens,
            message.compressed_tokens,
            message.label.clone(),
        )
    });
    let unchanged = rest.iter().map(|message| message.original_tokens).sum();
    let rest = (!all).then(|| {
        row(
            String::new(),
            unchanged,
            unchanged,
            format!("{} unchanged messages", rest.len()),
        )
    });
    screen::table(
        &["#", "BEFORE", "AFTER", "SAVED", "MESSAGE"],
        rows.chain(rest),
    )?;
    heading("")?;

    let steps = stats.engine_breakdown.iter().map(|step| {
        let what = match (step.outcome, &step.reason) {
            (Outcome::Skipped, Some(reason)) => format!("skipped: {reason}"),
            (Outcome::Failed, Some(reason)) => format!("failed: {reason}"),
            (Outcome::Saved, _) => step.techniques_used.join(", "),
            _ => "saved nothing".into(),
        };
        row(
            step.engine.into(),
            step.original_tokens,
            step.compressed_tokens,
            what,
        )
    });
    screen::table(&["ENGINE", "BEFORE", "AFTER", "SAVED", "WHAT"], steps)?;

    let mut out = anstream::stdout();
    writeln!(
        out,
        "\nPlan: {}{}, {}",
        stats.mode,
        stats
            .compression_combo_id
            .as_ref()
            .map(|id| format!(" (profile {id})"))
            .unwrap_or_default(),
        why(stats.source)
    )?;
    for line in preview
        .undone
        .iter()
        .map(|undone| format!("Undone: {undone}"))
        .chain(stats.notes.iter().map(|note| format!("Note: {note}")))
    {
        writeln!(out, "{}", screen::fit(&screen::visible(&line)))?;
    }
    if let Some(budget) = &stats.budget {
        let verdict = budget.reason.map_or("fits".into(), |reason| {
            format!("{} over, because {reason}", budget.over)
        });
        writeln!(
            out,
            "Budget: {} tokens, {verdict}; steps added: [{}]; turns dropped: {}",
            budget.target,
            budget.stages_applied.join(", "),
            budget.dropped_turns
        )?;
    }
    super::report::styles(stats).map_or(Ok(()), |styles| writeln!(out, "Note: {styles}"))?;
    let [before, after, saved] = figures(stats.original_tokens, stats.compressed_tokens);
    heading(&format!(
        "Total: {before} -> {after} {TOKENIZER} tokens, {saved} saved"
    ))
}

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

fn compare(compressor: &Compressor, input: &[u8], options: &Options, json: bool) -> Result<()> {
    let options = |mode: &str| Options {
        choice: Choice::Mode(mode.into()),
        dry_run: true,
        ..options.clone()
    };
    let results: Vec<_> = MODES
        .iter()
        .map(|mode| Ok(compressor.compress(input, &options(mode.name))?.stats))
        .collect::<Result<_>>()?;
    if json {
        return screen::json(&results);
    }
    let rows = MODES.iter().zip(&results).map(|(mode, stats)| {
        [
            &[mode.name.into()][..],
            &figures(stats.original_tokens, stats.compressed_tokens),
            &[
                format!("{:.1}", stats.duration_ms),
                stats.techniques_used.join(", "),
            ],
        ]
        .concat()
    });
    screen::table(&["MODE", "BEFORE", "AFTER", "SAVED", "MS", "WHAT"], rows)
}
