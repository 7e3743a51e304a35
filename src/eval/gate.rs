//! The regression gate: a run against an earlier run's report.

use super::{FORMAT_VERSION, Report, saving};
use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use std::path::Path;

pub fn read(path: &Path) -> Result<Report> {
    let read = || {
        let baseline: serde_json::Value =
            serde_json::from_str(&crate::text::encoding::text_of(&std::fs::read(path)?))?;
        let version = baseline["version"]
            .as_u64()
            .context("it is not the output of `omnicompress eval --json`")?;
        ensure!(
            version <= FORMAT_VERSION.into(),
            "version {version} needs a newer omnicompress"
        );
        let report: Report = serde_json::from_value(baseline)?;
        ensure!(
            !report.cases.is_empty() || !report.conversations.is_empty(),
            "it holds no results"
        );
        Ok(report)
    };
    read().with_context(|| format!("cannot use the baseline {}", path.display()))
}

/// What the gate compares of one input under one mode.
struct Outcome<'r> {
    original_tokens: usize,
    tokens: f64,
    faults: &'r [String],
}

/// By what is counted, mode and name.
fn outcomes(report: &Report) -> IndexMap<(&str, &str, &str), Outcome<'_>> {
    let cases = report.cases.iter().map(|it| {
        let outcome = Outcome {
            original_tokens: it.original_tokens,
            tokens: it.compressed_tokens as f64,
            faults: &it.faults,
        };
        (("tokens", &*it.mode, &*it.name), outcome)
    });
    let conversations = report.conversations.iter().map(|it| {
        let (original_tokens, tokens) =
            (it.original.sent_tokens, it.compressed.cache_adjusted_tokens);
        (
            ("cache-adjusted tokens", &*it.mode, &*it.name),
            Outcome {
                original_tokens,
                tokens,
                faults: &[],
            },
        )
    });
    cases.chain(conversations).collect()
}

/// Every way in which `report` is worse than `baseline`. Tokens may grow by `tolerance` percent.
pub fn regressions(report: &Report, baseline: &Report, tolerance: f64) -> Vec<String> {
    let (now, then, mut found) = (outcomes(report), outcomes(baseline), Vec::new());
    let mut totals: IndexMap<(&str, &str), (f64, f64)> = IndexMap::new();
    for (key @ &(unit, mode, name), old) in &then {
        match now
            .get(key)
            .filter(|new| new.original_tokens == old.original_tokens)
        {
            Some(new) => {
                let (before, after) = totals.entry((unit, mode)).or_default();
                (*before, *after) = (*before + old.tokens, *after + new.tokens);
            }
            None => found.push(format!(
                "{name} ({mode}): missing, or not the input that the baseline measured"
            )),
        }
    }
    for (key @ (_, mode, name), new) in &now {
        let fresh = new
            .faults
            .iter()
            .filter(|fault| then.get(key).is_none_or(|old| !old.faults.contains(fault)));
        found.extend(fresh.map(|fault| format!("{name} ({mode}): {fault}")));
    }
    for ((unit, mode), (before, after)) in totals {
        let growth = -saving(before, after);
        // A baseline's fractions lose their last digit on the way through JSON.
        if growth > tolerance + 1e-9 {
            found.push(format!(
                "{mode}: {after:.0} {unit}, {growth:.1}% more than the baseline's {before:.0}"
            ));
        }
    }
    found
}
