//! The settings as a whole: each layer's own, side by side. Keys are spelt as in OmniRoute wherever they mean the same.

#[cfg(feature = "cli")]
pub mod edit;
pub mod files;
pub mod serve;

use crate::{
    engine::AllSettings,
    error::Error,
    plan::{self, Choice, Planner},
    store::{ledger, originals},
    text::{keys, mistakes},
};
use indexmap::IndexMap;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IgnoredAny},
};
use serde_json::Value;
use std::path::Path;

pub const FORMAT_VERSION: u32 = 1;
/// Just under the 30,000 characters past which Claude Code cuts a command's output itself.
const DEFAULT_MAX_BYTES: usize = 28_000;

/// All that `config.toml` can set, with the same keys and defaults.
///
/// ```
/// let mut settings = omnicompress::Settings::from_toml("defaultMode = 'safe'")?;
/// settings.set("output.maxBytes", 8000)?;
/// assert!(settings.set("output.maxbites", 8000).is_err());
/// # Ok::<(), omnicompress::Error>(())
/// ```
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    #[serde(flatten)]
    pub(crate) plan: plan::Settings,
    pub(crate) output: Output,
    pub(crate) store: originals::Settings,
    pub(crate) usage: ledger::Settings,
    pub(crate) serve: serve::Settings,
    #[serde(flatten)]
    pub(crate) engines: AllSettings,
    /// Serde cannot deny unknown keys beside flattened ones, so this takes what is left and refuses it.
    #[serde(flatten, skip_serializing, deserialize_with = "refuse_other_keys")]
    _other_keys: (),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            plan: plan::Settings::default(),
            output: Output::default(),
            store: originals::Settings::default(),
            usage: ledger::Settings::default(),
            serve: serve::Settings::default(),
            engines: AllSettings::default(),
            _other_keys: (),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "GivenOutput", rename_all = "camelCase")]
pub struct Output {
    /// Filtered command output is cut to this size; 0 turns that off.
    pub max_bytes: usize,
    /// The user gave that size, even if it equals the default.
    #[serde(skip)]
    pub is_chosen: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct GivenOutput {
    max_bytes: Option<usize>,
}

impl From<GivenOutput> for Output {
    fn from(given: GivenOutput) -> Self {
        Self {
            max_bytes: given.max_bytes.unwrap_or(DEFAULT_MAX_BYTES),
            is_chosen: given.max_bytes.is_some(),
        }
    }
}

impl Default for Output {
    fn default() -> Self {
        GivenOutput { max_bytes: None }.into()
    }
}

impl Output {
    pub fn budget(&self) -> Option<usize> {
        (self.max_bytes > 0).then_some(self.max_bytes)
    }
}

impl Settings {
    /// The defaults, with the keys of a settings file's text.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let settings = Self::from_keys(files::parse(Path::new("settings"), text.as_bytes())?)?;
        settings.check()?;
        Ok(settings)
    }

    /// Sets one dotted key, as `omnicompress config set` does. On an error nothing changes.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> Result<(), Error> {
        let value = serde_json::to_value(value).map_err(wrong_keys)?;
        let changed = self.with(keys::nest(key, value))?;
        changed.check()?;
        *self = changed;
        Ok(())
    }

    /// The defaults, with these keys.
    pub(crate) fn from_keys(keys: Value) -> Result<Self, Error> {
        serde_json::from_value(keys).map_err(wrong_keys)
    }

    /// These settings with the keys of `changes` replaced.
    pub(crate) fn with(&self, changes: Value) -> Result<Self, Error> {
        let has_max_bytes = self.output.is_chosen || changes.pointer("/output/maxBytes").is_some();
        let mut merged = serde_json::to_value(self).map_err(wrong_keys)?;
        keys::merge(&mut merged, changes);
        let mut settings = Self::from_keys(merged)?;
        settings.output.is_chosen = has_max_bytes;
        Ok(settings)
    }

    pub(crate) fn planner(&self) -> Planner<'_> {
        Planner {
            settings: &self.plan,
            engines: &self.engines,
        }
    }

    /// Checks that every mode, profile, engine and style that the settings name exists.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let plan = &self.plan;
        let of_profiles = plan
            .profiles
            .values()
            .flat_map(|profile| &profile.output_styles);
        for style in of_profiles.chain(&plan.output_styles) {
            style.check()?;
        }
        for step in &plan.context_budget.ladder_override {
            step.stage(&self.engines)?;
        }
        for mode in [&plan.default_mode, &plan.auto_trigger_mode, "stacked"] {
            self.planner().of(&Choice::Mode(mode.into()))?;
        }
        for name in plan.profiles.keys().chain([&plan.active_profile]) {
            if !name.is_empty() {
                self.planner().of(&Choice::Profile(name.clone()))?;
            }
        }
        Ok(())
    }
}

fn wrong_keys(error: serde_json::Error) -> Error {
    Error::Settings(mistakes::explain(&error.to_string()))
}

fn known_version<'de, D: Deserializer<'de>>(given: D) -> Result<u32, D::Error> {
    let version = u32::deserialize(given)?;
    if version > FORMAT_VERSION {
        return Err(de::Error::custom(format!(
            "version {version} needs a newer omnicompress"
        )));
    }
    Ok(version)
}

fn top_level_keys() -> Vec<String> {
    match serde_json::to_value(Settings::default()) {
        Ok(Value::Object(defaults)) => defaults.into_iter().map(|(key, _)| key).collect(),
        _ => Vec::new(),
    }
}

fn refuse_other_keys<'de, D: Deserializer<'de>>(rest: D) -> Result<(), D::Error> {
    let others = IndexMap::<String, IgnoredAny>::deserialize(rest)?;
    let Some(key) = others.keys().next() else {
        return Ok(());
    };
    let known = top_level_keys();
    Err(de::Error::custom(mistakes::unknown_key(
        key,
        known.iter().map(String::as_str),
    )))
}
