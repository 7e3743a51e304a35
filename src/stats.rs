//! What a run did, as `--stats json` prints it.

use crate::plan::Plan;
use serde::Serialize;

pub const TOKENIZER: &str = "o200k_base";

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub savings_percent: f64,
    pub tokenizer: &'static str,
    pub techniques_used: Vec<&'static str>,
    pub mode: String,
    /// Why this plan was chosen.
    pub source: &'static str,
    /// The one engine that saved tokens, or `stacked` for several.
    pub engine: Option<&'static str>,
    pub compression_combo_id: Option<String>,
    pub duration_ms: f64,
    pub rtk_raw_output_pointers: Vec<Pointer>,
    /// The first of `filters`.
    pub filter: Option<String>,
    pub filters: Vec<String>,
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
    /// More than terminal codes and blank lines went without a marker.
    #[serde(skip)]
    pub(crate) loss: crate::document::account::Loss,
    #[serde(skip)]
    pub(crate) original_bytes: usize,
    #[serde(skip)]
    pub(crate) compressed_bytes: usize,
    #[serde(skip)]
    pub(crate) is_payload: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BudgetReport {
    pub target: usize,
    pub fit: bool,
    /// By how many tokens the output misses the target.
    pub over: usize,
    pub stages_applied: Vec<&'static str>,
    pub dropped_turns: usize,
    pub reason: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StyleReport {
    pub applied: Vec<String>,
    pub language: &'static str,
    pub added_tokens: usize,
    pub skipped: Option<&'static str>,
}

/// A saved original, which `omnicompress show ID` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Pointer {
    pub id: String,
    pub bytes: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EngineStats {
    pub engine: &'static str,
    #[serde(rename = "status")]
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub original_tokens: usize,
    pub compressed_tokens: usize,
    pub techniques_used: Vec<&'static str>,
    #[serde(skip)]
    pub filters: Vec<String>,
    #[serde(skip)]
    pub notes: Vec<String>,
    /// Rewrites that the guard refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undone: Vec<Undone>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skipped,
    /// It ran and saved nothing.
    Unchanged,
    Failed,
    Saved,
}

#[derive(Clone, Debug, Serialize)]
pub struct Undone {
    pub segment: usize,
    pub reason: &'static str,
}

impl EngineStats {
    pub(crate) fn new(engine: &'static str, outcome: Outcome, tokens: usize) -> Self {
        let (techniques_used, filters, notes, undone) = Default::default();
        Self {
            engine,
            outcome,
            reason: None,
            original_tokens: tokens,
            compressed_tokens: tokens,
            techniques_used,
            filters,
            notes,
            undone,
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
    pub(crate) fn of_plan(plan: &Plan, tokens: usize) -> Self {
        let (mode, source, compression_combo_id) =
            (plan.mode.clone(), plan.source, plan.profile.clone());
        Self {
            original_tokens: tokens,
            compressed_tokens: tokens,
            mode,
            source,
            compression_combo_id,
            notes: plan.notes.clone(),
            ..Self::default()
        }
    }

    /// The stats of a plan none of whose engines ran.
    pub(crate) fn skipped(plan: &Plan, tokens: usize, reason: &str) -> Self {
        let skipped = |id| EngineStats {
            reason: Some(reason.into()),
            ..EngineStats::new(id, Outcome::Skipped, tokens)
        };
        Self {
            engine_breakdown: plan
                .stages
                .iter()
                .map(|stage| skipped(stage.engine.id()))
                .collect(),
            ..Self::of_plan(plan, tokens)
        }
    }

    /// The stats of an input that comes out as it went in, because of an internal error.
    pub(crate) fn after_panic(plan: &Plan) -> Self {
        Self {
            notes: vec!["an internal error left the input unchanged and uncounted".into()],
            ..Self::of_plan(plan, 0)
        }
    }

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
        (self.mode, self.source, self.compression_combo_id) =
            (other.mode, other.source, other.compression_combo_id);
        self.rtk_raw_output_pointers
            .extend(other.rtk_raw_output_pointers);
        unite(&mut self.notes, other.notes);
        self.budget = self
            .budget
            .take()
            .into_iter()
            .chain(other.budget)
            .max_by_key(|budget| budget.over);
        let added = self
            .output_styles
            .as_ref()
            .map_or(0, |styles| styles.added_tokens);
        self.output_styles = other
            .output_styles
            .map(|styles| StyleReport {
                added_tokens: styles.added_tokens + added,
                ..styles
            })
            .or(self.output_styles.take());
        other
            .engine_breakdown
            .into_iter()
            .for_each(|step| self.add_step(step));
        self.derive();
    }

    pub(crate) fn add_step(&mut self, mut step: EngineStats) {
        unite(&mut self.notes, std::mem::take(&mut step.notes));
        let Some(own) = self
            .engine_breakdown
            .iter_mut()
            .find(|own| own.engine == step.engine)
        else {
            return self.engine_breakdown.push(step);
        };
        own.original_tokens += step.original_tokens;
        own.compressed_tokens += step.compressed_tokens;
        if step.outcome > own.outcome {
            (own.outcome, own.reason) = (step.outcome, step.reason);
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
        self.engine = savers.first().map(|only| {
            if savers.len() == 1 {
                only.engine
            } else {
                "stacked"
            }
        });
    }
}

/// To one decimal place.
pub fn percent(part: usize, whole: usize) -> f64 {
    (part as f64 * 1000.0 / whole.max(1) as f64).round() / 10.0
}

fn unite<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
