//! What compression would do to some messages or to a command's output. Nothing is saved or recorded.

use super::{Answer, Refusal, joined, settings};
use crate::{
    Choice, Compressor, Input, Options, Outcome, Stats,
    document::{Document, Role, Segment},
    session::current::Current,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};
use std::time::Duration;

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    text: String,
    command: Option<String>,
    config: Option<Map<String, Value>>,
}

pub fn of_messages(current: &Current, asked: Messages) -> Answer {
    let (text, input) = match asked.text {
        Some(text) => (text, Input::Auto),
        None if asked.messages.is_empty()
            || !asked
                .messages
                .iter()
                .all(|it| it.get("role").is_some_and(Value::is_string)) =>
        {
            return Err(Refusal::bad_request(
                "messages must be a non-empty list of {role, content}",
            ));
        }
        None => (
            json!({ "messages": asked.messages }).to_string(),
            Input::Payload,
        ),
    };
    let choice = match (asked.pipeline, asked.engine_id, asked.mode.as_deref()) {
        (Some(pipeline), ..) => Choice::Pipeline(pipeline),
        (_, Some(id), _) => Choice::Mode(format!("engine:{id}")),
        (.., Some("caveman")) => Choice::Mode("standard".into()),
        (.., mode) => Choice::Mode(mode.unwrap_or("stacked").into()),
    };
    let compressor = configured(current, asked.config.map(Value::from))?;
    let options = Options {
        choice,
        input,
        command: asked.command,
        dry_run: true,
        ..Options::default()
    };
    let look = |document: &Document| {
        document.request.as_ref().map(|_| {
            (
                flatten(document, |segment| &segment.original),
                flatten(document, |it| it.text()),
            )
        })
    };
    let (result, flattened) = compressor
        .examine(text.as_bytes(), &options, look)
        .map_err(Refusal::bad_request)?;
    let (original, compressed) =
        flattened.unwrap_or_else(|| (text.clone(), String::from_utf8_lossy(&result.output).into()));

    let (stats, steps) = (&result.stats, &result.stats.engine_breakdown);
    let reasons = |outcome: Outcome| {
        let steps = steps.iter().filter(move |step| step.outcome == outcome);
        steps.filter_map(|step| Some(format!("{}: {}", step.engine, step.reason.as_ref()?)))
    };
    let errors: Vec<String> = reasons(Outcome::Failed).collect();
    let undone = steps.iter().flat_map(|step| {
        step.undone
            .iter()
            .map(|it| format!("{}: undone, because {}", step.engine, it.reason))
    });
    let fallbacks: indexmap::IndexSet<String> = errors.iter().cloned().chain(undone).collect();
    let intensity = if steps.iter().any(|step| step.engine == "caveman") {
        json!(compressor.settings().engines.caveman.intensity)
    } else {
        Value::Null
    };
    let report = json!({
        "diff": diff(&original, &compressed),
        "original": original,
        "compressed": compressed,
        "tokensSaved": stats.saved_tokens(),
        "savingsPct": stats.savings_percent,
        "engineBreakdown": steps,
        "durationMs": stats.duration_ms,
        "mode": stats.mode,
        "intensity": intensity,
        "outputMode": stats.output_styles,
        "skippedReasons": reasons(Outcome::Skipped).collect::<Value>(),
        "validation": { "valid": errors.is_empty(), "errors": errors, "warnings": stats.notes, "fallbackApplied": !fallbacks.is_empty() },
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
    Ok(joined(figures(stats), report))
}

pub fn of_output(current: &Current, asked: Output) -> Answer {
    let compressor = configured(
        current,
        asked.config.map(|config| json!({ "rtkConfig": config })),
    )?;
    let (choice, command) = (Choice::Mode("rtk".into()), asked.command);
    let options = Options {
        choice,
        command,
        input: Input::Text,
        dry_run: true,
        ..Options::default()
    };
    let result = compressor
        .compress(asked.text.as_bytes(), &options)
        .map_err(Refusal::bad_request)?;
    let filter = result.stats.filter.as_deref();
    let report = json!({
        // A filter applies or it does not.
        "detection": {
            "type": filter.unwrap_or("unknown"),
            "command": options.command,
            "confidence": u8::from(filter.is_some()),
            "category": null,
            "matchedPatterns": result.stats.filters,
        },
        "text": String::from_utf8_lossy(&result.output),
        "compressed": *result.output != *asked.text.as_bytes(),
    });
    Ok(joined(figures(&result.stats), report))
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

/// The user's compressor under `config`. Trying a mode works while the master switch is off.
fn configured(current: &Current, config: Option<Value>) -> Result<Compressor, Refusal> {
    let loaded = current.fresh();
    let mut settings = loaded
        .options
        .applied_to(loaded.compressor.settings())
        .into_owned();
    if let Some(config) = config {
        let changes = settings::translate(&settings, config, &mut Vec::new())?;
        settings = settings.with(changes).map_err(Refusal::bad_request)?;
    }
    settings.plan.enabled = true;
    Ok(loaded.compressor.under(settings))
}

/// The conversation as `role: content` lines.
fn flatten(document: &Document, text: impl for<'s> Fn(&'s Segment) -> &'s str) -> String {
    let lines = document
        .segments
        .iter()
        .filter(|segment| segment.role != Role::Fixed)
        .map(|segment| {
            format!(
                "{}: {}",
                json!(segment.role).as_str().unwrap_or_default(),
                segment.envelope.wrap(text(segment))
            )
        });
    lines.collect::<Vec<_>>().join("\n")
}

/// Runs of lines, each `same`, `removed` or `added`.
fn diff(before: &str, after: &str) -> Value {
    let diff = TextDiff::configure()
        .timeout(Duration::from_millis(500))
        .diff_lines(before, after);
    let changes: Vec<_> = diff.iter_all_changes().collect();
    let runs = changes.chunk_by(|a, b| a.tag() == b.tag()).map(|run| {
        let kind = match run[0].tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        json!({ "type": kind, "text": run.iter().map(|change| change.value()).collect::<String>() })
    });
    runs.collect()
}
