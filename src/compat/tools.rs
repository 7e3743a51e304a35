//! OmniRoute's MCP tools for settings: their arguments as changes to ours, and their answers.
//!
//! The doc comments of the arguments are in the schema that a model reads.

use super::{names, output_mode::OutputMode};
use crate::{
    Error, Options, plan::Step, settings::Settings, store::ledger::summary::Summary, text::keys,
};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// A tool's name without OmniRoute's prefixes, which are optional.
pub fn bare_name(name: &str) -> &str {
    name.trim_start_matches("omniroute_")
        .trim_start_matches("ccr_")
}

/// What a call comes to.
#[derive(Default)]
pub struct Changes {
    /// Our keys and their new values; null if there are none.
    pub keys: Value,
    /// The arguments that mean nothing here.
    ignored: Vec<&'static str>,
}

impl Changes {
    fn set(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            keys::merge(&mut self.keys, keys::nest(key, json!(value)));
        }
    }

    /// What the client is told, given the settings that the changes led to.
    pub fn answer(&self, settings: &Settings, options: &Options) -> Result<Value, Error> {
        Ok(json!({
            "success": true,
            "changed": self.keys,
            "ignored": self.ignored,
            "inForce": in_force(settings, options)?,
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Configure {
    enabled: Option<bool>,
    /// The default mode
    strategy: Option<String>,
    auto_trigger_mode: Option<String>,
    /// Input of this many tokens gets autoTriggerMode; 0 for never
    max_tokens: Option<u32>,
    // It has no effect and is not offered, but OmniRoute's clients send it.
    #[schemars(skip)]
    target_ratio: Option<f64>,
    preserve_system_prompt: Option<bool>,
    mcp_description_compression_enabled: Option<bool>,
}

impl Configure {
    pub fn changes(self) -> Changes {
        let mut changes = Changes::default();
        changes.set("enabled", self.enabled);
        changes.set("defaultMode", self.strategy);
        changes.set("autoTriggerMode", self.auto_trigger_mode);
        changes.set("autoTriggerTokens", self.max_tokens);
        changes.set("preserveSystemPrompt", self.preserve_system_prompt);
        changes.set(
            "mcpDescriptionCompressionEnabled",
            self.mcp_description_compression_enabled,
        );
        if self.target_ratio.is_some() {
            changes.ignored.push("targetRatio");
        }
        changes
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SetEngine {
    /// off, caveman, rtk, codex-responses, stacked or another mode
    engine: Option<String>,
    /// lite, full or ultra
    caveman_intensity: Option<String>,
    /// minimal, standard or aggressive
    rtk_intensity: Option<String>,
    /// Ask the model for terse answers
    output_mode: Option<bool>,
}

impl SetEngine {
    pub fn changes(self, settings: &Settings) -> Changes {
        let plan = &settings.plan;
        let mut changes = Changes::default();
        if let Some(enabled) = self.output_mode {
            let intensity = self.caveman_intensity.as_deref();
            let styles = OutputMode { enabled, intensity }.applied_to(&plan.output_styles);
            changes.set("outputStyles", Some(styles));
        }
        let mode = self.engine.as_deref().map(names::own_mode);
        changes.set("defaultMode", mode);
        if !plan.enabled && mode.is_some_and(|mode| mode != "off") {
            changes.set("enabled", Some(true));
        }
        changes.set("caveman.intensity", self.caveman_intensity.as_ref());
        changes.set("rtk.intensity", self.rtk_intensity.as_ref());
        // A step's own intensity outranks its engine's, so the stacked pipeline has to follow.
        if mode.unwrap_or(&plan.default_mode) == "stacked" {
            let steps = plan.stacked_pipeline.iter();
            let tuned: Value = steps.map(|step| json!(self.tuned(step))).collect();
            if tuned != json!(plan.stacked_pipeline) {
                changes.set("stackedPipeline", Some(tuned));
            }
        }
        changes
    }

    /// `step`, with the intensity that the call gives for its engine.
    fn tuned(&self, step: &Step) -> Step {
        let (engine, config) = match step {
            Step::Named(name) => (name.split([':', '/']).next().unwrap_or(name), Map::new()),
            Step::Tuned { engine, config, .. } => (engine.as_str(), config.clone()),
        };
        let intensity = match engine {
            "rtk" => self.rtk_intensity.clone(),
            "caveman" => self.caveman_intensity.clone(),
            _ => None,
        };
        if intensity.is_none() {
            return step.clone();
        }
        Step::Tuned {
            engine: engine.into(),
            intensity,
            config,
        }
    }
}

pub fn status(settings: &Settings, options: &Options, summary: &Summary) -> Result<Value, Error> {
    let mut status = in_force(settings, options)?;
    status["analytics"] = json!(summary.total);
    status["analytics"]["tokenizer"] = summary.tokenizer.into();
    Ok(status)
}

/// What applies here, which a project's file, a profile or a flag may decide rather than the global file.
fn in_force(settings: &Settings, options: &Options) -> Result<Value, Error> {
    let settings = options.applied_to(settings);
    let plan = settings.planner().of(&options.choice)?;
    Ok(json!({
        "enabled": settings.plan.enabled,
        "strategy": plan.mode,
        "source": plan.reason.name(),
        "activeComboId": plan.profile,
        "engines": plan.engine_ids(),
        "settings": {
            "defaultMode": settings.plan.default_mode,
            "autoTriggerMode": settings.plan.auto_trigger_mode,
            "maxTokens": settings.plan.auto_trigger_tokens,
            "preserveSystemPrompt": settings.plan.preserve_system_prompt,
            "mcpDescriptionCompressionEnabled": settings.plan.mcp_description_compression_enabled,
            "outputStyles": settings.plan.output_styles,
            "cavemanIntensity": settings.engines.caveman.intensity,
            "rtkIntensity": settings.engines.rtk.intensity,
        },
    }))
}
