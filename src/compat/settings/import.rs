//! A whole export of OmniRoute's settings, of which all that is valid here is taken.

use crate::{
    compat::{combos, joined, names, output_mode::OutputMode},
    engine::{self, ENGINES},
    settings::Settings,
    text::keys,
};
use serde_json::{Value, json};

const COMBO_LISTS: [&str; 2] = ["combos", "compressionCombos"];

/// The changes to our settings, and the keys that have no counterpart here.
pub fn translate(export: &Value) -> (Value, Vec<String>) {
    let theirs = export
        .get("compression")
        .or(export.get("settings"))
        .unwrap_or(export);
    let mut import = Import {
        changes: json!({}),
        ignored: Vec::new(),
    };
    import.combos(theirs);
    import.engines(&theirs["engines"]);
    let has_styles = theirs["outputStyles"]
        .as_array()
        .is_some_and(|styles| !styles.is_empty());
    let output_mode = OutputMode::of_settings(&theirs["cavemanOutputMode"]);
    if output_mode.enabled && !has_styles {
        import.add(
            "cavemanOutputMode",
            json!({ "outputStyles": output_mode.styles() }),
        );
    }
    for (key, value) in keys::leaves(theirs) {
        // An empty list must not undo the output mode.
        if value.is_null() || is_read_apart(&key) || (key == "outputStyles" && !has_styles) {
            continue;
        }
        import.key(&key, value);
    }
    (import.changes, import.ignored)
}

struct Import {
    changes: Value,
    ignored: Vec<String>,
}

impl Import {
    /// Takes `change` if the settings stay valid with it.
    fn add(&mut self, name: &str, change: Value) {
        let changes = joined(self.changes.clone(), change);
        let settings = Settings::default().with(changes.clone());
        if settings.is_ok_and(|settings| settings.check().is_ok()) {
            self.changes = changes;
        } else {
            self.ignored.push(name.into());
        }
    }

    fn combos(&mut self, theirs: &Value) {
        let lists = COMBO_LISTS.iter().filter_map(|key| theirs[key].as_array());
        for combo in lists.flatten() {
            let id = combo["id"]
                .as_str()
                .or(combo["name"].as_str())
                .unwrap_or_default();
            let change = json!({ "profiles": { id: combos::imported(combo) } });
            self.add(&format!("combo {id}"), change);
        }
    }

    /// OmniRoute has a switch for each engine. Those that are on become the active profile.
    fn engines(&mut self, switches: &Value) {
        let steps: Vec<String> = ENGINES
            .iter()
            .filter(|engine| switches[engine.id]["enabled"] == true)
            .map(|engine| step(engine, &switches[engine.id]["level"]))
            .collect();
        if !steps.is_empty() {
            let profiles = json!({ "engines": { "pipeline": steps } });
            self.add(
                "engines",
                json!({ "profiles": profiles, "activeProfile": "engines" }),
            );
        }
    }

    fn key(&mut self, key: &str, value: &Value) {
        let own = names::own_key(key);
        // OmniRoute's `never` means "cut without saving", which is never done here.
        let value = if own == "store.retention" && value == "never" {
            json!("cuts")
        } else {
            value.clone()
        };
        self.add(key, keys::nest(&own, value));
    }
}

/// Whether the key belongs to the combos, the engines or the output mode.
fn is_read_apart(key: &str) -> bool {
    let table = key.split('.').next().unwrap_or_default();
    table == "engines"
        || COMBO_LISTS.contains(&table)
        || matches!(
            key,
            "cavemanOutputMode.enabled" | "cavemanOutputMode.intensity"
        )
}

fn step(engine: &engine::Kind, level: &Value) -> String {
    let defaults = json!(Settings::default());
    let has_levels = engine
        .table
        .is_some_and(|table| defaults[table]["intensity"].is_string());
    match level.as_str() {
        Some(level) if has_levels => format!("{}:{level}", engine.id),
        _ => engine.id.into(),
    }
}
