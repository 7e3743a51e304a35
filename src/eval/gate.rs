//! The regression gate: a run against an earlier run's report.

use super::{FORMAT_VERSION, Report, saving};
use crate::text::encoding::text_of;
use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use std::{fs, path::Path};

/// A baseline's fractions lose their last digit on the way through JSON, so growth by this many percent is none.
const ROUNDING_ERROR: f64 = 1e-9;

pub fn read(path: &Path) -> Result<Report> {
    read_report(path).with_context(|| format!("cannot use the baseline {}", path.display()))
}

fn read_report(path: &Path) -> Result<Report> {
    let baseline: serde_json::Value = serde_json::from_str(&text_of(&fs::read(path)?))?;
    let version = baseline["version"]
        .as_u64()
        .context("it is not the output of `omnicompress eval --json`")?;
    ensure!(
        version <= FORMAT_VERSION.into(),
        "version {version} needs a newer omnicompress"
    );
    let report: Report = serde_json::from_value(baseline)?;
    ensure!(!report.is_empty(), "it holds no results");
    Ok(report)
}

/// The results whose tokens are added up and compared as one figure.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct Series<'r> {
    unit: &'static str,
    mode: &'r str,
}

/// What the gate compares of one input under one mode.
struct Measurement<'r> {
    original_tokens: usize,
    tokens: f64,
    faults: &'r [String],
}

#[derive(Default)]
struct Sums {
    before: f64,
    after: f64,
}

/// By series and the input's name.
fn measurements(report: &Report) -> IndexMap<(Series<'_>, &str), Measurement<'_>> {
    let mut all = IndexMap::new();
    for case in &report.cases {
        let series = Series {
            unit: "tokens",
            mode: &case.mode,
        };
        let measurement = Measurement {
            original_tokens: case.original_tokens,
            tokens: case.compressed_tokens as f64,
            faults: &case.faults,
        };
        all.insert((series, case.name.as_str()), measurement);
    }
    for replay in &report.conversations {
        let series = Series {
            unit: "cache-adjusted tokens",
            mode: &replay.mode,
        };
        let measurement = Measurement {
            original_tokens: replay.original.sent_tokens,
            tokens: replay.compressed.cache_adjusted_tokens,
            faults: &[],
        };
        all.insert((series, replay.name.as_str()), measurement);
    }
    all
}

/// Every way in which `report` is worse than `baseline`. Tokens may grow by `tolerance` percent.
pub fn regressions(report: &Report, baseline: &Report, tolerance: f64) -> Vec<String> {
    let now = measurements(report);
    let then = measurements(baseline);
    let mut found = Vec::new();
    let mut totals: IndexMap<Series, Sums> = IndexMap::new();
    for (&(series, name), old) in &then {
        if let Some(new) = now.get(&(series, name))
            && new.original_tokens == old.original_tokens
        {
            let sums = totals.entry(series).or_default();
            sums.before += old.tokens;
            sums.after += new.tokens;
        } else {
            let mode = series.mode;
            found.push(format!(
                "{name} ({mode}): missing, or not the input that the baseline measured"
            ));
        }
    }
    for (&(series, name), new) in &now {
        let old = then.get(&(series, name));
        for fault in new.faults {
            if old.is_none_or(|old| !old.faults.contains(fault)) {
                found.push(format!("{name} ({}): {fault}", series.mode));
            }
        }
    }
    for (Series { unit, mode }, Sums { before, after }) in totals {
        let growth = -saving(before, after);
        if growth > tolerance + ROUNDING_ERROR {
            found.push(format!(
                "{mode}: {after:.0} {unit}, {growth:.1}% more than the baseline's {before:.0}"
            ));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::cases::CaseScore;

    fn report(compressed_tokens: usize) -> Report {
        let case = CaseScore {
            name: "build".into(),
            mode: "default".into(),
            family: "other".into(),
            original_tokens: 1000,
            compressed_tokens,
            facts: 0,
            facts_kept: 0,
            faults: Vec::new(),
        };
        Report {
            cases: vec![case],
            ..Report::default()
        }
    }

    #[test]
    fn tokens_may_grow_by_the_tolerance_and_a_rounding_error() {
        let passes = |tolerance| regressions(&report(102), &report(100), tolerance).is_empty();
        assert!(passes(2.0));
        assert!(passes(2.0 - ROUNDING_ERROR / 2.0));
        assert!(!passes(2.0 - ROUNDING_ERROR * 2.0));
    }
}
