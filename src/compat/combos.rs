//! Profiles as OmniRoute's combos. A combo's ID is its name, and it is assigned to models.

use super::{Rejection, joined, output_mode::OutputMode};
use crate::{
    Choice,
    plan::{MODES, Profile},
    settings::Settings,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// Members that are the profile's own.
const STORED: [&str; 5] = [
    "description",
    "pipeline",
    "languagePacks",
    "models",
    "outputStyles",
];
/// Members that follow from the settings. A client may send them back.
const DERIVED: [&str; 7] = [
    "id",
    "name",
    "outputMode",
    "outputModeIntensity",
    "isDefault",
    "createdAt",
    "updatedAt",
];
/// What a combo shows while its output mode is off.
const DEFAULT_INTENSITY: &str = "full";
/// Values of the request header that are no mode.
const RESERVED_NAMES: [&str; 2] = ["default", "allow-lossy"];

/// The changes to the settings that store a combo, and its name after them.
pub struct Stored {
    pub name: String,
    pub changes: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Assignment {
    #[serde(alias = "models")]
    routing_combo_ids: Vec<String>,
}

pub fn list(settings: &Settings) -> Value {
    let profiles = settings.plan.profiles.iter();
    let combos: Value = profiles
        .map(|(id, profile)| view(settings, id, profile))
        .collect();
    json!({ "combos": combos })
}

/// The list that the MCP tool gives, which has the modes too. Its default is the profile that would run.
pub fn list_with_modes(settings: &Settings) -> Value {
    let plan = settings.planner().of(&Choice::Settings);
    let default = plan.ok().and_then(|plan| plan.profile);
    let mut combos = Vec::new();
    for (name, profile) in &settings.plan.profiles {
        combos.push(json!({
            "id": name,
            "name": name,
            "description": profile.description,
            "pipeline": profile.pipeline,
            "languagePacks": profile.language_packs,
            "models": profile.models,
            "isDefault": default.as_ref() == Some(name),
        }));
    }
    let mut modes = Vec::new();
    for mode in MODES {
        let pipeline = if mode.name == "stacked" {
            json!(settings.plan.stacked_pipeline)
        } else {
            json!(mode.engines)
        };
        modes.push(json!({ "name": mode.name, "pipeline": pipeline }));
    }
    json!({ "combos": combos, "modes": modes })
}

pub fn show(settings: &Settings, id: &str) -> Result<Value, Rejection> {
    Ok(view(settings, id, find(settings, id)?))
}

fn view(settings: &Settings, id: &str, profile: &Profile) -> Value {
    let intensity = match profile.output_styles.first() {
        Some(style) => json!(style.level),
        None => json!(DEFAULT_INTENSITY),
    };
    let derived = json!({
        "id": id,
        "name": id,
        "outputMode": !profile.output_styles.is_empty(),
        "outputModeIntensity": intensity,
        "isDefault": settings.plan.active_profile == id,
        "createdAt": null,
        "updatedAt": null,
    });
    joined(derived, json!(profile))
}

/// A combo of an export, as a profile. Members that are unknown here are left out.
pub(super) fn imported(combo: &Value) -> Value {
    let description = combo["description"].as_str().or(combo["name"].as_str());
    let mut profile = json!({ "description": description.unwrap_or_default() });
    for key in ["pipeline", "languagePacks", "models"] {
        if combo[key].is_array() {
            profile[key] = combo[key].clone();
        }
    }
    let output_mode = OutputMode::of_combo(combo);
    if output_mode.enabled {
        profile["outputStyles"] = output_mode.styles();
    }
    profile
}

pub fn create(settings: &Settings, given: Map<String, Value>) -> Result<Stored, Rejection> {
    let name = given
        .get("name")
        .or(given.get("id"))
        .and_then(Value::as_str);
    let name = name.unwrap_or_default().trim().to_string();
    check_name(settings, &name)?;
    let defaults = json!({
        "pipeline": settings.plan.stacked_pipeline,
        "outputModeIntensity": DEFAULT_INTENSITY,
    });
    let changes = store(settings, &name, &defaults, given)?;
    Ok(Stored { name, changes })
}

pub fn update(
    settings: &Settings,
    id: &str,
    given: Map<String, Value>,
) -> Result<Stored, Rejection> {
    let name = given.get("name").and_then(Value::as_str);
    let name = name.unwrap_or(id).trim().to_string();
    let mut changes = store(settings, &name, &show(settings, id)?, given)?;
    if name != id {
        check_name(settings, &name)?;
        changes["profiles"][id] = Value::Null;
        if settings.plan.active_profile == id && changes.get("activeProfile").is_none() {
            changes["activeProfile"] = Value::Null;
        }
    }
    Ok(Stored { name, changes })
}

/// The changes to the settings that delete a combo.
pub fn delete(settings: &Settings, id: &str) -> Result<Value, Rejection> {
    find(settings, id)?;
    let mut changes = json!({ "profiles": { id: null } });
    if settings.plan.active_profile == id {
        changes["activeProfile"] = Value::Null;
    }
    Ok(changes)
}

/// What the client is told, given the settings after the deletion. That changes the global file alone.
pub fn confirm_deleted(settings: &Settings, id: &str) -> Result<Value, Rejection> {
    if settings.plan.profiles.contains_key(id) {
        let message = format!("the project's settings define \"{id}\"");
        return Err(Rejection::Conflict(message));
    }
    Ok(json!({ "success": true }))
}

pub fn assignments(settings: &Settings, id: &str) -> Result<Value, Rejection> {
    let models = find(settings, id)?.models.iter();
    let assignments: Value = models
        .map(|model| json!({ "compressionComboId": id, "routingComboId": model }))
        .collect();
    Ok(json!({ "assignments": assignments }))
}

/// The changes to the settings that assign a combo.
pub fn assign(settings: &Settings, id: &str, given: &Assignment) -> Result<Value, Rejection> {
    find(settings, id)?;
    Ok(json!({ "profiles": { id: { "models": given.routing_combo_ids } } }))
}

fn find<'s>(settings: &'s Settings, id: &str) -> Result<&'s Profile, Rejection> {
    let profile = settings.plan.profiles.get(id);
    profile.ok_or_else(|| Rejection::NotFound(format!("there is no combo \"{id}\"")))
}

fn check_name(settings: &Settings, name: &str) -> Result<(), Rejection> {
    if name.is_empty() || name.contains(char::is_control) {
        return Err(Rejection::Invalid(
            "a combo needs a name, on one line".into(),
        ));
    }
    // A header could not tell the combo from a mode or another combo of its name.
    let modes = MODES.iter().map(|mode| mode.name);
    let profiles = settings.plan.profiles.keys().map(String::as_str);
    let mut taken = modes.chain(RESERVED_NAMES).chain(profiles);
    if taken.any(|taken| taken.eq_ignore_ascii_case(name)) {
        return Err(Rejection::Conflict(format!("the name \"{name}\" is taken")));
    }
    Ok(())
}

/// The changes to the settings that store `before` with the `given` members.
fn store(
    settings: &Settings,
    name: &str,
    before: &Value,
    given: Map<String, Value>,
) -> Result<Value, Rejection> {
    for key in given.keys() {
        if !STORED.contains(&key.as_str()) && !DERIVED.contains(&key.as_str()) {
            return Err(Rejection::Invalid(format!("unknown key \"{key}\"")));
        }
    }
    let mut combo = joined(before.clone(), given.into());
    let old_mode = OutputMode::of_combo(before);
    let new_mode = OutputMode::of_combo(&combo);
    // Otherwise the styles stay, so that a combo which is sent back as it came keeps all of them.
    let is_retuned = new_mode.enabled && new_mode.intensity != old_mode.intensity;
    if new_mode.enabled != old_mode.enabled || is_retuned {
        combo["outputStyles"] = new_mode.styles();
    }
    let profile: Value = STORED
        .into_iter()
        .map(|key| (key, combo[key].take()))
        .collect();
    let mut changes = json!({ "profiles": { name: profile } });
    if combo["isDefault"] == true {
        changes["activeProfile"] = name.into();
    } else if settings.plan.active_profile == name {
        changes["activeProfile"] = Value::Null;
    }
    Ok(changes)
}
