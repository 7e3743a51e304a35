//! Settings, with their defaults. Keys are spelt as in OmniRoute wherever they mean the same.

pub mod edit;
pub mod files;
pub mod import;
pub mod serve;
pub mod sources;

use crate::{
    engine::{
        aggressive, caveman, codex, dedup, glyph, headroom, lite, llmlingua, retrieval, snapshot,
        styles, ultra,
    },
    plan::{Step, budget},
    store::{ledger, originals},
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub version: u32,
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
    /// Lets ageing and budgets change turns that thinking follows, for models that do not check its signature.
    pub rewrite_signed_history: bool,
    pub output_styles: Vec<styles::Chosen>,
    /// Adds to the styles a clause on when to write in full.
    pub auto_clarity: bool,
    pub profiles: IndexMap<String, Profile>,
    pub context_budget: budget::Settings,
    pub aggressive: aggressive::Settings,
    pub ccr: retrieval::CcrSettings,
    pub ionizer: retrieval::IonizerSettings,
    pub omniglyph: glyph::Settings,
    pub output: Output,
    pub store: originals::Settings,
    pub usage: ledger::Settings,
    pub serve: serve::Settings,
    pub rtk: crate::output::Settings,
    pub headroom: headroom::Settings,
    pub lite: lite::Settings,
    pub caveman: caveman::Settings,
    pub language_config: caveman::Languages,
    pub ultra: ultra::Settings,
    pub ultra_engine: ultra::Tier,
    pub llmlingua: llmlingua::Settings,
    pub session_dedup: dedup::Settings,
    pub codex_responses: codex::Settings,
    pub mcp_accessibility: snapshot::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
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
            context_budget: Default::default(),
            aggressive: Default::default(),
            ccr: Default::default(),
            ionizer: Default::default(),
            omniglyph: Default::default(),
            output: Output::default(),
            store: Default::default(),
            usage: Default::default(),
            serve: Default::default(),
            rtk: Default::default(),
            headroom: Default::default(),
            lite: Default::default(),
            caveman: Default::default(),
            language_config: Default::default(),
            ultra: Default::default(),
            ultra_engine: Default::default(),
            llmlingua: Default::default(),
            session_dedup: Default::default(),
            codex_responses: Default::default(),
            mcp_accessibility: Default::default(),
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
    pub language_packs: Vec<caveman::Code>,
    pub output_styles: Vec<styles::Chosen>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Output {
    /// Filtered command output is cut to this size; 0 turns that off.
    pub max_bytes: usize,
    /// The user gave that size, even if it equals the default.
    #[serde(skip)]
    pub is_chosen: bool,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            max_bytes: 28_000,
            is_chosen: false,
        }
    }
}

impl Output {
    pub fn budget(&self) -> Option<usize> {
        (self.max_bytes > 0).then_some(self.max_bytes)
    }
}

impl Settings {
    /// These settings with the keys of `changes` replaced.
    pub fn with(&self, changes: Value) -> anyhow::Result<Self> {
        let mut merged = serde_json::to_value(self)?;
        merge(&mut merged, changes);
        serde_json::from_value(merged).map_err(|error| anyhow::anyhow!(explain(&error.to_string())))
    }
}

pub fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            changes
                .into_iter()
                .for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, changes) => *base = changes,
    }
}

/// Turns serde's list of every right name into the nearest one.
pub fn explain(error: &str) -> String {
    let mut names = error.split('`').skip(1).step_by(2);
    match (error.strip_prefix("unknown field"), names.next()) {
        (Some(_), Some(wrong)) => format!("unknown key \"{wrong}\"{}", suggest(wrong, names)),
        _ => error.into(),
    }
}

/// The end of a message about a wrong name.
pub fn suggest<'n>(wrong: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let nearness = |name: &str| (strsim::jaro_winkler(&plain(wrong), &plain(name)) * 1000.0) as u32;
    let nearest = names.into_iter().max_by_key(|name| nearness(name));
    nearest
        .map(|name| format!("; did you mean \"{name}\"?"))
        .unwrap_or_default()
}
