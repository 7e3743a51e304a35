//! The stats on stderr.

use super::{
    args::{ReportArgs, StatsFormat},
    warn,
};
use crate::{Stats, stats::TOKENIZER};
use std::io::{self, IsTerminal, Write};

/// Off a terminal a model reads the line too, so it is printed only for a saving some fifty times its own cost.
const WORTH_A_LINE: usize = 1000;

pub fn print(stats: &Stats, args: &ReportArgs) {
    // A missed budget is reported even with `-q`.
    if let Some(budget) = &stats.budget
        && !budget.fit
    {
        warn(format_args!(
            "{} tokens over the budget of {}: {}",
            budget.over,
            budget.target,
            budget.reason.unwrap_or_default()
        ));
    }
    _ = io::stderr().write_all(stats.explanation.as_bytes());
    if args.stats == Some(StatsFormat::Json) {
        let json = serde_json::to_string(stats).unwrap_or_default() + "\n";
        _ = io::stderr().write_all(json.as_bytes());
        return;
    }
    if args.quiet {
        return;
    }
    if args.stats.is_some() || is_worth_a_line(stats) || io::stderr().is_terminal() {
        warn(line(stats));
    }
    for note in &stats.notes {
        warn(note);
    }
}

/// What became of the output styles, if any was asked for.
pub fn styles(stats: &Stats) -> Option<String> {
    let styles = stats.output_styles.as_ref()?;
    Some(match styles.skipped {
        Some(reason) => format!("no style added: {reason}"),
        None => format!("styles add {} tokens", styles.added_tokens),
    })
}

fn is_worth_a_line(stats: &Stats) -> bool {
    stats.saved_tokens() >= WORTH_A_LINE
}

fn line(stats: &Stats) -> String {
    let mut line = format!(
        "{} -> {} {TOKENIZER} tokens, {:.0}% saved",
        stats.original_tokens, stats.compressed_tokens, stats.savings_percent
    );
    if let Some(pointer) = stats.rtk_raw_output_pointers.last() {
        line += &format!("; original {}", pointer.id);
    }
    if let Some(styles) = styles(stats) {
        line += &format!("; {styles}");
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_saving_is_worth_a_line() {
        let saving = |original_tokens| Stats {
            original_tokens,
            ..Stats::default()
        };
        assert!(!is_worth_a_line(&saving(WORTH_A_LINE - 1)));
        assert!(is_worth_a_line(&saving(WORTH_A_LINE)));
    }
}
