//! The stats on stderr.

use super::{
    args::{ReportArgs, StatsFormat},
    warn,
};
use crate::{Stats, stats::TOKENIZER};
use std::io::{self, IsTerminal, Write};

/// Off a terminal a model reads the line too, so it is printed only for a saving some fifty times its own cost.
const WORTH_A_LINE: usize = 1000;

pub fn stats(stats: &Stats, args: &ReportArgs) {
    _ = io::stderr().write_all(stats.explanation.as_bytes());
    if args.stats == Some(StatsFormat::Json) {
        _ = io::stderr()
            .write_all((serde_json::to_string(stats).unwrap_or_default() + "\n").as_bytes());
    } else if !args.quiet {
        if args.stats.is_some()
            || stats.saved_tokens() >= WORTH_A_LINE
            || io::stderr().is_terminal()
        {
            warn(line(stats));
        }
        stats.notes.iter().for_each(warn);
    }
}

/// Says by how much the budget is missed, even with `-q`, and gives the exit status for that.
pub fn missed_budget(stats: &Stats) -> Option<u8> {
    let budget = stats.budget.as_ref().filter(|budget| !budget.fit)?;
    warn(format_args!(
        "{} tokens over the budget of {}: {}",
        budget.over,
        budget.target,
        budget.reason.unwrap_or_default()
    ));
    Some(3)
}

pub fn styles(stats: &Stats) -> Option<String> {
    let styles = stats.output_styles.as_ref()?;
    Some(styles.skipped.map_or(
        format!("styles add {} tokens", styles.added_tokens),
        |reason| format!("no style added: {reason}"),
    ))
}

fn line(stats: &Stats) -> String {
    let Stats {
        original_tokens,
        compressed_tokens,
        savings_percent,
        ..
    } = stats;
    let original = stats
        .rtk_raw_output_pointers
        .last()
        .map(|pointer| format!("; original {}", pointer.id));
    format!(
        "{original_tokens} -> {compressed_tokens} {TOKENIZER} tokens, {savings_percent:.0}% saved{}",
        original
            .into_iter()
            .chain(styles(stats).map(|styles| format!("; {styles}")))
            .collect::<String>()
    )
}
