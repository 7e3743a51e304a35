//! OmniRoute's two requests for a preview, and our preview in the shape of each answer.

use super::{
    Rejection, joined, names,
    settings::{Section, Update},
};
use crate::{
    Choice, Compressor, Input, Options, Outcome, Stats,
    document::{MOST_LINES, most_lines_in},
    pipeline::preview::Preview,
};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};
use std::time::Duration;

/// After this the diff gets coarser, so that a large input does not hold up the answer.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);

/// Asks what a plan would do to some messages.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Messages {
    #[serde(default)]
    messages: Vec<Map<String, Value>>,
    /// In place of `messages`: whatever the filter would be given.
    text: Option<String>,
    command: Option<String>,
    mode: Option<String>,
    engine_id: Option<String>,
    pipeline: Option<Vec<String>>,
    config: Option<Map<String, Value>>,
}

/// Asks what the filters would do to a command's output.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    text: String,
    command: Option<String>,
    config: Option<Map<String, Value>>,
}

impl Messages {
    /// `flags` are the options of the command line.
    pub fn answer(self, compressor: Compressor, flags: &Options) -> Result<Value, Rejection> {
        let choice = self.choice();
        let (text, input) = match self.text {
            Some(text) => (text, Input::Auto),
            None => (payload(&self.messages)?, Input::Payload),
        };
        let options = Options {
            choice,
            input,
            command: self.command,
            ..Options::default()
        };
        let compressor = configured(compressor, flags, Section::All, self.config)?;
        let preview = compressor
            .preview(text.as_bytes(), &options)
            .map_err(invalid)?;
        let steps = &preview.stats.engine_breakdown;
        let intensity = if steps.iter().any(|step| step.engine == "caveman") {
            json!(compressor.settings().engines.caveman.intensity)
        } else {
            Value::Null
        };
        Ok(report(&preview, &intensity))
    }

    fn choice(&self) -> Choice {
        if let Some(pipeline) = &self.pipeline {
            return Choice::Pipeline(pipeline.clone());
        }
        if let Some(id) = &self.engine_id {
            return Choice::Mode(format!("engine:{id}"));
        }
        Choice::Mode(names::own_mode(self.mode.as_deref().unwrap_or("stacked")).into())
    }
}

impl Output {
    /// `flags` are the options of the command line.
    pub fn answer(self, compressor: Compressor, flags: &Options) -> Result<Value, Rejection> {
        let options = Options {
            choice: Choice::Mode("rtk".into()),
            command: self.command,
            input: Input::Text,
            ..Options::default()
        };
        let compressor = configured(compressor, flags, Section::Rtk, self.config)?;
        let preview = compressor
            .preview(self.text.as_bytes(), &options)
            .map_err(invalid)?;
        let stats = &preview.stats;
        // A filter applies or it does not.
        let confidence = if stats.filter.is_some() { 1 } else { 0 };
        let report = json!({
            "detection": {
                "type": stats.filter.as_deref().unwrap_or("unknown"),
                "command": options.command,
                "confidence": confidence,
                "category": null,
                "matchedPatterns": stats.filters,
            },
            "text": preview.after,
            "compressed": preview.after != preview.before,
        });
        Ok(joined(figures(stats), report))
    }
}

fn payload(messages: &[Map<String, Value>]) -> Result<String, Rejection> {
    let has_role = |message: &Map<_, _>| message.get("role").is_some_and(Value::is_string);
    if messages.is_empty() || !messages.iter().all(has_role) {
        return Err(invalid(
            "messages must be a non-empty list of {role, content}",
        ));
    }
    Ok(json!({ "messages": messages }).to_string())
}

/// The compressor under the request's `config`. Trying a mode works while the master switch is off.
fn configured(
    compressor: Compressor,
    flags: &Options,
    section: Section,
    config: Option<Map<String, Value>>,
) -> Result<Compressor, Rejection> {
    let mut settings = flags.applied_to(compressor.settings()).into_owned();
    if let Some(config) = config {
        let update = Update::new(&settings, section, config)?;
        settings = settings.with(update.changes).map_err(invalid)?;
    }
    settings.plan.enabled = true;
    Ok(compressor.under(settings))
}

fn invalid(cause: impl ToString) -> Rejection {
    Rejection::Invalid(cause.to_string())
}

fn report(preview: &Preview, intensity: &Value) -> Value {
    let stats = &preview.stats;
    let errors = reasons(stats, Outcome::Failed);
    let mut fallbacks = IndexSet::<String>::from_iter(errors.clone());
    for step in &stats.engine_breakdown {
        for undone in &step.undone {
            fallbacks.insert(format!(
                "{}: undone, because {}",
                step.engine, undone.reason
            ));
        }
    }
    let validation = json!({
        "valid": errors.is_empty(),
        "errors": errors,
        "warnings": stats.notes,
        "fallbackApplied": !fallbacks.is_empty(),
    });
    let report = json!({
        "diff": diff(&preview.before, &preview.after),
        "original": preview.before,
        "compressed": preview.after,
        "tokensSaved": stats.saved_tokens(),
        "savingsPct": stats.savings_percent,
        "engineBreakdown": stats.engine_breakdown,
        "durationMs": stats.duration_ms,
        "mode": stats.mode,
        "intensity": intensity,
        "outputMode": stats.output_styles,
        "skippedReasons": reasons(stats, Outcome::Skipped),
        "validation": validation,
        "validationWarnings": stats.notes,
        "validationErrors": errors,
        "fallbackApplied": !fallbacks.is_empty(),
        "fallbackReason": fallbacks.first(),
        "fallbackReasons": fallbacks,
        // OmniRoute's clients expect these, which have no counterpart here.
        "preservedBlocks": [],
        "ruleRemovals": [],
        "encoderComparison": null,
        "riskGate": null,
        "quantumLock": null,
    });
    joined(figures(stats), report)
}

fn figures(stats: &Stats) -> Value {
    json!({
        "originalTokens": stats.original_tokens,
        "compressedTokens": stats.compressed_tokens,
        "tokenizer": stats.tokenizer,
        "techniquesUsed": stats.techniques_used,
        "rulesApplied": stats.filters,
    })
}

/// `ENGINE: REASON` for each engine with this outcome.
fn reasons(stats: &Stats, outcome: Outcome) -> Vec<String> {
    let steps = stats.engine_breakdown.iter();
    steps
        .filter(|step| step.outcome == outcome)
        .filter_map(|step| Some(format!("{}: {}", step.engine, step.reason.as_ref()?)))
        .collect()
}

/// Runs of lines, each `same`, `removed` or `added`.
fn diff(before: &str, after: &str) -> Vec<Value> {
    // Comparing takes memory for each line.
    if most_lines_in(before) > MOST_LINES {
        if before == after {
            return vec![json!({ "type": "same", "text": before })];
        }
        return vec![
            json!({ "type": "removed", "text": before }),
            json!({ "type": "added", "text": after }),
        ];
    }
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(before, after);
    let changes: Vec<_> = diff.iter_all_changes().collect();
    let mut runs = Vec::new();
    for run in changes.chunk_by(|a, b| a.tag() == b.tag()) {
        let kind = match run[0].tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        let text: String = run.iter().map(|change| change.value()).collect();
        runs.push(json!({ "type": kind, "text": text }));
    }
    runs
}
