//! OmniRoute's Caveman output mode, which here is one of the output styles.

use crate::prose::styles::Chosen;
use serde_json::{Value, json};

const STYLE: &str = "terse-prose";
const DEFAULT_LEVEL: &str = "lite";

pub struct OutputMode<'a> {
    pub enabled: bool,
    pub intensity: Option<&'a str>,
}

impl<'a> OutputMode<'a> {
    /// From the settings' `cavemanOutputMode`.
    pub fn of_settings(table: &'a Value) -> Self {
        Self {
            enabled: table["enabled"] == true,
            intensity: table["intensity"].as_str(),
        }
    }

    pub fn of_combo(combo: &'a Value) -> Self {
        Self {
            enabled: combo["outputMode"] == true,
            intensity: combo["outputModeIntensity"].as_str(),
        }
    }

    /// The `outputStyles` that stand for this mode alone.
    pub fn styles(&self) -> Value {
        self.applied_to(&[])
    }

    /// `styles`, with this mode's style added or removed.
    pub fn applied_to(&self, styles: &[Chosen]) -> Value {
        let others = styles.iter().filter(|style| style.id != STYLE);
        let mut styles: Vec<Value> = others.map(|style| json!(style)).collect();
        if self.enabled {
            styles.push(json!({ "id": STYLE, "level": self.intensity.unwrap_or(DEFAULT_LEVEL) }));
        }
        styles.into()
    }
}

/// The `cavemanOutputMode` that these styles amount to.
pub fn view(styles: &[Chosen]) -> Value {
    match styles.iter().find(|style| style.id == STYLE) {
        Some(style) => json!({ "enabled": true, "intensity": style.level }),
        None => json!({ "enabled": false, "intensity": DEFAULT_LEVEL }),
    }
}
