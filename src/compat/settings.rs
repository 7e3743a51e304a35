//! OmniRoute's settings JSON, as changes to ours.

use crate::{
    engine::{self, ENGINES},
    settings::Settings,
    text::{keys, keys::merge},
};
use serde_json::{Value, json};

/// OmniRoute's key or section, and ours.
pub const RENAMED: [(&str, &str); 8] = [
    ("cavemanOutputMode.autoClarity", "autoClarity"),
    ("rtkConfig.rawOutputRetention", "store.retention"),
    ("rtkConfig.maxCharsPerResult", "output.maxBytes"),
    ("rtkConfig", "rtk"),
    ("cavemanConfig", "caveman"),
    ("codexResponsesConfig", "codexResponses"),
    ("activeComboId", "activeProfile"),
    ("compressionComboId", "activeProfile"),
];

/// The changes, and the keys that have no counterpart here.
pub fn translate(theirs: &Value) -> (Value, Vec<String>) {
    let theirs = theirs
        .get("compression")
        .or(theirs.get("settings"))
        .unwrap_or(theirs);
    let (mut ours, mut ignored) = (json!({}), Vec::new());
    let mut take = |name: &str, change: Value| {
        let mut merged = ours.clone();
        merge(&mut merged, change);
        match Settings::default()
            .with(merged.clone())
            .and_then(|settings| settings.check())
        {
            Ok(()) => ours = merged,
            Err(_) => ignored.push(name.to_string()),
        }
    };
    let combos = ["combos", "compressionCombos"]
        .iter()
        .filter_map(|key| theirs[key].as_array())
        .flatten();
    for combo in combos {
        let id = combo["id"]
            .as_str()
            .or(combo["name"].as_str())
            .unwrap_or_default();
        take(
            &format!("combo {id}"),
            json!({ "profiles": { id: profile(combo) } }),
        );
    }
    let switched_on = ENGINES
        .iter()
        .filter(|engine| theirs["engines"][engine.id]["enabled"] == true);
    let steps: Vec<String> = switched_on
        .map(|engine| step(engine, &theirs["engines"][engine.id]["level"]))
        .collect();
    if !steps.is_empty() {
        take(
            "engines",
            json!({ "profiles": { "engines": { "pipeline": steps } }, "activeProfile": "engines" }),
        );
    }
    let output_mode = &theirs["cavemanOutputMode"];
    let has_styles = theirs["outputStyles"]
        .as_array()
        .is_some_and(|styles| !styles.is_empty());
    if output_mode["enabled"] == true && !has_styles {
        take(
            "cavemanOutputMode",
            json!({ "outputStyles": terse_prose(&output_mode["intensity"]) }),
        );
    }
    for (key, value) in keys::leaves(theirs) {
        if ["cavemanOutputMode.enabled", "cavemanOutputMode.intensity"].contains(&key.as_str())
            || (key == "outputStyles" && !has_styles)
        {
            continue;
        }
        if value.is_null()
            || ["combos", "compressionCombos", "engines"]
                .contains(&key.split('.').next().unwrap_or_default())
        {
            continue;
        }
        let own = RENAMED
            .iter()
            .find_map(|(old, new)| Some(format!("{new}{}", key.strip_prefix(old)?)))
            .unwrap_or(key.clone());
        // OmniRoute's `never` means "cut without saving", which is never done here.
        let value = if own == "store.retention" && value == "never" {
            "cuts".into()
        } else {
            value.clone()
        };
        take(&key, keys::nest(&own, value));
    }
    (ours, ignored)
}

/// One of OmniRoute's combos, as a profile.
pub fn profile(combo: &Value) -> Value {
    let mut profile = json!({ "description": combo["description"].as_str().or(combo["name"].as_str()).unwrap_or_default() });
    for key in ["pipeline", "languagePacks", "models"]
        .into_iter()
        .filter(|&key| combo[key].is_array())
    {
        profile[key] = combo[key].clone();
    }
    if combo["outputMode"] == true {
        profile["outputStyles"] = terse_prose(&combo["outputModeIntensity"]);
    }
    profile
}

/// What OmniRoute's Caveman output mode stands for.
pub fn terse_prose(level: &Value) -> Value {
    json!([{ "id": "terse-prose", "level": level.as_str().unwrap_or("lite") }])
}

/// The output styles with OmniRoute's output mode, which is one of them, turned on or off.
pub fn with_output_mode(settings: &Settings, is_on: bool, level: &Value) -> Value {
    let terse = terse_prose(level)[0].take();
    let others = settings
        .plan
        .output_styles
        .iter()
        .filter(|style| terse["id"] != style.id)
        .map(|style| json!(style));
    others.chain(is_on.then(|| terse.clone())).collect()
}

fn step(engine: &engine::Kind, level: &Value) -> String {
    let has_levels = serde_json::to_value(Settings::default())
        .is_ok_and(|settings| settings[engine.table.unwrap_or_default()]["intensity"].is_string());
    level
        .as_str()
        .filter(|_| has_levels)
        .map_or(engine.id.into(), |level| format!("{}:{level}", engine.id))
}
