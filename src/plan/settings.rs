//! The settings that choose a plan. They stand at the top level of a settings file.

use super::{Step, budget};
use crate::prose::{Code, styles};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The master switch.
    pub enabled: bool,
    pub default_mode: String,
    /// Input of at least this many tokens gets `auto_trigger_mode`; 0 turns that off.
    pub auto_trigger_tokens: usize,
    pub auto_trigger_mode: String,
    pub active_profile: String,
    /// Models whose requests are left alone.
    pub exclusions: Vec<String>,
    /// The steps of the `stacked` mode.
    pub stacked_pipeline: Vec<Step>,
    /// Keeps the prose engines out of the system prompt.
    pub preserve_system_prompt: bool,
    /// Adds the `descriptions` engine to every plan.
    pub mcp_description_compression_enabled: bool,
    /// Lets ageing and budgets change old turns even for a model that may have signed its thinking over them.
    pub rewrite_signed_history: bool,
    pub output_styles: Vec<styles::Chosen>,
    /// Adds to the styles a clause on when to write in full.
    pub auto_clarity: bool,
    pub profiles: IndexMap<String, Profile>,
    pub context_budget: budget::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            default_mode: "auto".into(),
            auto_trigger_tokens: 0,
            auto_trigger_mode: "lite".into(),
            active_profile: String::new(),
            exclusions: Vec::new(),
            stacked_pipeline: ["rtk", "caveman"].map(|id| Step::Named(id.into())).into(),
            preserve_system_prompt: true,
            mcp_description_compression_enabled: false,
            rewrite_signed_history: false,
            output_styles: Vec::new(),
            auto_clarity: true,
            profiles: IndexMap::new(),
            context_budget: budget::Settings::default(),
        }
    }
}

/// A named pipeline.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Profile {
    pub description: String,
    pub pipeline: Vec<Step>,
    /// The models that this profile is assigned to.
    pub models: Vec<String>,
    pub language_packs: Vec<Code>,
    pub output_styles: Vec<styles::Chosen>,
}
