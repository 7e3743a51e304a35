//! The `[rtk]` table of the settings.

use super::filter::Intensity;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub intensity: Intensity,
    /// When not empty, the only filters that apply.
    pub enabled_filters: Vec<String>,
    pub disabled_filters: Vec<String>,
    pub custom_filters_enabled: bool,
    /// Routine lines of a long log fold into an example and a count.
    pub fold_logs: bool,
    pub apply_to_tool_results: bool,
    pub apply_to_code_blocks: bool,
    pub apply_to_assistant_messages: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            intensity: Intensity::Standard,
            enabled_filters: Vec::new(),
            disabled_filters: Vec::new(),
            custom_filters_enabled: true,
            fold_logs: true,
            apply_to_tool_results: true,
            apply_to_code_blocks: false,
            apply_to_assistant_messages: false,
        }
    }
}

impl Settings {
    pub fn allows(&self, answers_to: impl Fn(&str) -> bool) -> bool {
        let is_listed = |names: &[String]| names.iter().any(|name| answers_to(name));
        !is_listed(&self.disabled_filters)
            && (self.enabled_filters.is_empty() || is_listed(&self.enabled_filters))
    }
}
