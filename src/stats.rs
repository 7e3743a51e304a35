//! What a run did, as `--stats json` prints it.

use crate::document::account::Loss;
use serde::Serialize;

pub const TOKENIZER: &str = "o200k_base";

/// What a call did.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// The tokens of the input.
    pub original_tokens: usize,
    /// The tokens of the output, markers included.
    pub compressed_tokens: usize,
    /// The share of the input's tokens that was saved.
    pub savings_percent: f64,
    /// The vocabulary that the tokens are counted in.
    pub tokenizer: &'static str,
    /// The names of the techniques that saved tokens.
    pub techniques_used: Vec<&'static str>,
    /// The mode that ran.
    pub mode: String,
    /// Why this plan was chosen.
    pub source: &'static str,
    /// The one engine that saved tokens, or `stacked` for several.
    pub engine: Option<&'static str>,
    /// The profile that ran, if one did.
    pub compression_combo_id: Option<String>,
    /// How long the work took.
    pub duration_ms: f64,
    /// The originals that were saved.
    pub rtk_raw_output_pointers: Vec<Pointer>,
    /// The first of `filters`.
    pub filter: Option<String>,
    /// The command filters that applied.
    pub filters: Vec<String>,
    /// What each engine did, in the order in which they ran.
    pub engine_breakdown: Vec<EngineStats>,
    /// How the input stands to its token budget, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetReport>,
    /// The styles, whose tokens are not in `compressed_tokens`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_styles: Option<StyleReport>,
    /// Anything else that the user should know about the run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What was done to each range of lines, if the options ask for that.
    #[serde(skip)]
    pub explanation: String,
    /// The worst that was removed without a marker.
    #[serde(skip)]
    pub(crate) loss: Loss,
    #[serde(skip)]
    pub(crate) original_bytes: usize,
    #[serde(skip)]
    pub(crate) compressed_bytes: usize,
    #[serde(skip)]
    pub(crate) is_payload: bool,
}

/// How an output stands to its budget in tokens.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BudgetReport {
    /// The most tokens that the output may have.
    pub target: usize,
    /// Whether the output is within the target.
    pub fit: bool,
    /// By how many tokens the output misses the target.
    pub over: usize,
    /// The steps that were added to the plan.
    pub stages_applied: Vec<&'static str>,
    /// How many old turns were removed.
    pub dropped_turns: usize,
    /// Why the output does not fit, if it does not.
    pub reason: Option<&'static str>,
}

/// What output styles added.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StyleReport {
    /// The IDs of the styles that were added.
    pub applied: Vec<String>,
    /// The language of the instruction.
    pub language: &'static str,
    /// What the instruction costs.
    pub added_tokens: usize,
    /// Why no style was added, if none was.
    pub skipped: Option<&'static str>,
}

/// A saved original, which `omnicompress show ID` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Pointer {
    /// The ID that a marker gives.
    pub id: String,
    /// The size of the original.
    pub bytes: usize,
}

/// What one engine did.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EngineStats {
    /// The engine's ID.
    pub engine: &'static str,
    /// What came of it.
    #[serde(rename = "status")]
    pub outcome: Outcome,
    /// Why it was skipped or failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The tokens before it ran.
    pub original_tokens: usize,
    /// The tokens after it ran.
    pub compressed_tokens: usize,
    /// The names of its techniques that saved tokens.
    pub techniques_used: Vec<&'static str>,
    /// The command filters that it applied.
    #[serde(skip)]
    pub filters: Vec<String>,
    /// What it had to tell the user.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// Rewrites that the guard refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undone: Vec<Undone>,
}

/// What came of running an engine.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It does not apply to this input.
    Skipped,
    /// It ran and saved nothing.
    Unchanged,
    /// It met an internal error, and its work was not used.
    Failed,
    /// It saved tokens.
    Saved,
}

/// A rewrite that the guard refused.
#[derive(Clone, Debug, Serialize)]
pub struct Undone {
    /// The index of the text among those of the input.
    pub segment: usize,
    /// The promise that it broke.
    pub reason: &'static str,
}

impl EngineStats {
    pub(crate) fn new(engine: &'static str, outcome: Outcome, tokens: usize) -> Self {
        Self {
            engine,
            outcome,
            reason: None,
            original_tokens: tokens,
            compressed_tokens: tokens,
            techniques_used: Vec::new(),
            filters: Vec::new(),
            notes: Vec::new(),
            undone: Vec::new(),
        }
    }

    pub(crate) fn skipped(engine: &'static str, tokens: usize, reason: &str) -> Self {
        Self {
            reason: Some(reason.into()),
            ..Self::new(engine, Outcome::Skipped, tokens)
        }
    }

    pub(crate) fn record(
        &mut self,
        saved: usize,
        techniques: Vec<&'static str>,
        filters: Vec<String>,
    ) {
        self.outcome = Outcome::Saved;
        self.compressed_tokens -= saved;
        unite(&mut self.techniques_used, techniques);
        unite(&mut self.filters, filters);
    }
}

impl Stats {
    /// The tokens of the input less those of the output.
    pub fn saved_tokens(&self) -> usize {
        self.original_tokens.saturating_sub(self.compressed_tokens)
    }

    /// Adds the figures of a further part of the same input.
    pub fn absorb(&mut self, other: Stats) {
        self.original_tokens += other.original_tokens;
        self.compressed_tokens += other.compressed_tokens;
        self.original_bytes += other.original_bytes;
        self.compressed_bytes += other.compressed_bytes;
        self.is_payload |= other.is_payload;
        self.explanation += &other.explanation;
        self.duration_ms += other.duration_ms;
        self.mode = other.mode;
        self.source = other.source;
        self.compression_combo_id = other.compression_combo_id;
        self.rtk_raw_output_pointers
            .extend(other.rtk_raw_output_pointers);
        unite(&mut self.notes, other.notes);
        if let Some(budget) = other.budget {
            self.keep_worse_budget(budget);
        }
        if let Some(mut styles) = other.output_styles {
            if let Some(own) = &self.output_styles {
                styles.added_tokens += own.added_tokens;
            }
            self.output_styles = Some(styles);
        }
        for step in other.engine_breakdown {
            self.add_step(step);
        }
        self.derive();
    }

    /// Of several parts, the one that misses its budget by most is reported.
    fn keep_worse_budget(&mut self, budget: BudgetReport) {
        if self
            .budget
            .as_ref()
            .is_none_or(|own| budget.over >= own.over)
        {
            self.budget = Some(budget);
        }
    }

    /// Adds a run of an engine. Several runs of one engine are reported as one, with the highest outcome.
    pub(crate) fn add_step(&mut self, mut step: EngineStats) {
        unite(&mut self.notes, std::mem::take(&mut step.notes));
        let Some(own) = self
            .engine_breakdown
            .iter_mut()
            .find(|own| own.engine == step.engine)
        else {
            self.engine_breakdown.push(step);
            return;
        };
        own.original_tokens += step.original_tokens;
        own.compressed_tokens += step.compressed_tokens;
        if step.outcome > own.outcome {
            own.outcome = step.outcome;
            own.reason = step.reason;
        }
        unite(&mut own.techniques_used, step.techniques_used);
        unite(&mut own.filters, step.filters);
    }

    /// Fills in the fields that follow from the others.
    pub(crate) fn derive(&mut self) {
        self.tokenizer = TOKENIZER;
        self.savings_percent = percent(self.saved_tokens(), self.original_tokens);
        let savers: Vec<&EngineStats> = self
            .engine_breakdown
            .iter()
            .filter(|step| step.outcome == Outcome::Saved)
            .collect();
        for step in &savers {
            unite(&mut self.techniques_used, step.techniques_used.clone());
            unite(&mut self.filters, step.filters.clone());
        }
        self.filter = self.filters.first().cloned();
        self.engine = match savers[..] {
            [] => None,
            [only] => Some(only.engine),
            _ => Some("stacked"),
        };
    }
}

/// To one decimal place.
pub fn percent(part: usize, whole: usize) -> f64 {
    (part as f64 * 1000.0 / whole.max(1) as f64).round() / 10.0
}

/// Appends the items that are not there yet.
fn unite<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
