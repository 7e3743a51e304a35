//! The tools that change the global settings file.

use super::tools::{Call, Context, reply};
use crate::{
    Compressor, Options, compat,
    plan::Step,
    settings::edit,
    text::{keys, keys::merge},
};
use anyhow::{Result, ensure};
use rmcp::{
    model::CallToolResult,
    schemars::{self, JsonSchema},
};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Configure {
    enabled: Option<bool>,
    /// The default mode
    strategy: Option<String>,
    auto_trigger_mode: Option<String>,
    /// Input of this many tokens gets autoTriggerMode; 0 for never
    max_tokens: Option<u32>,
    /// Accepted and ignored
    target_ratio: Option<f64>,
    preserve_system_prompt: Option<bool>,
    mcp_description_compression_enabled: Option<bool>,
}

impl Call for Configure {
    const NAME: &str = "omniroute_compression_configure";
    const DESCRIPTION: &str = "Change the user's compression settings, for every project.";
    const WRITES: bool = true;

    fn answer(self, context: &Context) -> Result<CallToolResult> {
        let changes = [
            ("enabled", json!(self.enabled)),
            ("defaultMode", json!(self.strategy)),
            ("autoTriggerMode", json!(self.auto_trigger_mode)),
            ("autoTriggerTokens", json!(self.max_tokens)),
            ("preserveSystemPrompt", json!(self.preserve_system_prompt)),
            (
                "mcpDescriptionCompressionEnabled",
                json!(self.mcp_description_compression_enabled),
            ),
        ];
        change(
            context,
            &changes,
            self.target_ratio.map(|_| "targetRatio").as_slice(),
        )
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

impl Call for SetEngine {
    const NAME: &str = "omniroute_set_compression_engine";
    const DESCRIPTION: &str =
        "Choose the default compression engine and its intensity, for every project.";
    const WRITES: bool = true;

    fn answer(self, context: &Context) -> Result<CallToolResult> {
        let mode = self.engine.as_deref().map(|engine| {
            if engine == "caveman" {
                "standard"
            } else {
                engine
            }
        });
        // A step's own intensity outranks its engine's, so the stacked pipeline has to follow.
        let tune = |step: &Step| {
            let (engine, config) = match step {
                Step::Named(name) => (
                    name.split([':', '/']).next().unwrap_or(name),
                    Default::default(),
                ),
                Step::Tuned { engine, config, .. } => (engine.as_str(), config.clone()),
            };
            let intensity = match engine {
                "rtk" => self.rtk_intensity.clone(),
                "caveman" => self.caveman_intensity.clone(),
                _ => None,
            };
            if intensity.is_some() {
                Step::Tuned {
                    engine: engine.into(),
                    intensity,
                    config,
                }
            } else {
                step.clone()
            }
        };
        let settings = context.compressor.settings();
        let tuned: Vec<Step> = settings.plan.stacked_pipeline.iter().map(tune).collect();
        let is_retuned = mode.unwrap_or(&settings.plan.default_mode) == "stacked"
            && json!(tuned) != json!(settings.plan.stacked_pipeline);
        let styles = self.output_mode.map(|is_on| {
            compat::settings::with_output_mode(settings, is_on, &json!(self.caveman_intensity))
        });
        let changes = [
            ("outputStyles", json!(styles)),
            ("defaultMode", json!(mode)),
            (
                "enabled",
                json!(
                    mode.filter(|&mode| mode != "off" && !settings.plan.enabled)
                        .map(|_| true)
                ),
            ),
            ("caveman.intensity", json!(self.caveman_intensity)),
            ("rtk.intensity", json!(self.rtk_intensity)),
            ("stackedPipeline", json!(is_retuned.then_some(tuned))),
        ];
        change(context, &changes, &[])
    }
}

/// Sets each dotted key whose value is not null.
fn change(context: &Context, values: &[(&str, Value)], ignored: &[&str]) -> Result<CallToolResult> {
    let mut changes = Value::Null;
    for (key, value) in values.iter().filter(|(_, value)| !value.is_null()) {
        merge(&mut changes, keys::nest(key, value.clone()));
    }
    ensure!(
        !changes.is_null(),
        "nothing was changed, as no setting that has an effect here was given"
    );
    let (compressor, options) = edit::save(|| Ok(changes.clone()), |error| error, context.reload)?;
    let now = in_force(&compressor, &options)?;
    Ok(reply(
        json!({ "success": true, "changed": changes, "ignored": ignored, "inForce": now }),
    ))
}

/// What applies here, which a project's file, a profile or a flag may decide rather than the global file.
pub fn in_force(compressor: &Compressor, options: &Options) -> Result<Value> {
    let settings = options.applied_to(compressor.settings());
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
