//! Profiles as OmniRoute's combos. A combo's ID is its name, and it is assigned to models.

use super::{Answer, Refusal, joined, settings::save};
use crate::{
    compat,
    plan::{MODES, Profile},
    session::current::Current,
    settings::Settings,
};
use hyper::StatusCode;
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
const DERIVED: [&str; 7] = [
    "id",
    "name",
    "outputMode",
    "outputModeIntensity",
    "isDefault",
    "createdAt",
    "updatedAt",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Assignment {
    #[serde(alias = "models")]
    routing_combo_ids: Vec<String>,
}

pub fn list(settings: &Settings) -> Value {
    json!({ "combos": settings.plan.profiles.keys().filter_map(|id| show(settings, id).ok()).collect::<Value>() })
}

pub fn show(settings: &Settings, id: &str) -> Answer {
    let profile = find(settings, id)?;
    let derived = json!({
        "id": id,
        "name": id,
        "outputMode": !profile.output_styles.is_empty(),
        "outputModeIntensity": profile.output_styles.first().map_or(json!("full"), |style| json!(style.level)),
        "isDefault": settings.plan.active_profile == id,
        "createdAt": null,
        "updatedAt": null,
    });
    Ok(joined(derived, serde_json::to_value(profile)?))
}

pub fn create(current: &Current, given: Map<String, Value>) -> Answer {
    let name = given
        .get("name")
        .or(given.get("id"))
        .and_then(Value::as_str)
        .unwrap_or_default()
        .trim()
        .to_string();
    let loaded = save(current, |settings| {
        check_name(settings, &name)?;
        changes(
            settings,
            &name,
            json!({ "pipeline": settings.plan.stacked_pipeline, "outputModeIntensity": "full" }),
            given,
        )
    })?;
    show(loaded.compressor.settings(), &name)
}

pub fn update(current: &Current, id: &str, given: Map<String, Value>) -> Answer {
    let name = given
        .get("name")
        .and_then(Value::as_str)
        .unwrap_or(id)
        .trim()
        .to_string();
    let loaded = save(current, |settings| {
        let mut changes = changes(settings, &name, show(settings, id)?, given)?;
        if name != id {
            check_name(settings, &name)?;
            changes["profiles"][id] = Value::Null;
            if settings.plan.active_profile == id && changes.get("activeProfile").is_none() {
                changes["activeProfile"] = Value::Null;
            }
        }
        Ok(changes)
    })?;
    show(loaded.compressor.settings(), &name)
}

pub fn delete(current: &Current, id: &str) -> Answer {
    let loaded = save(current, |settings| {
        let inactive = if settings.plan.active_profile == id {
            json!({ "activeProfile": null })
        } else {
            json!({})
        };
        find(settings, id).map(|_| joined(inactive, json!({ "profiles": { id: null } })))
    })?;
    match loaded.compressor.settings().plan.profiles.contains_key(id) {
        true => Err(Refusal::new(
            StatusCode::CONFLICT,
            format!("the project's settings define \"{id}\""),
        )),
        false => Ok(json!({ "success": true })),
    }
}

pub fn assignments(settings: &Settings, id: &str) -> Answer {
    let models = find(settings, id)?.models.iter();
    Ok(
        json!({ "assignments": models.map(|model| json!({ "compressionComboId": id, "routingComboId": model })).collect::<Value>() }),
    )
}

pub fn assign(current: &Current, id: &str, given: Assignment) -> Answer {
    let changes = json!({ "profiles": { id: { "models": given.routing_combo_ids } } });
    assignments(
        save(current, |settings| find(settings, id).map(|_| changes))?
            .compressor
            .settings(),
        id,
    )
}

fn find<'s>(settings: &'s Settings, id: &str) -> Result<&'s Profile, Refusal> {
    settings
        .plan
        .profiles
        .get(id)
        .ok_or_else(|| Refusal::not_found(format_args!("there is no combo \"{id}\"")))
}

/// A header could not tell the combo from a mode or another combo of its name.
fn check_name(settings: &Settings, name: &str) -> Result<(), Refusal> {
    let taken = MODES
        .iter()
        .map(|mode| mode.name)
        .chain(["default", "allow-lossy"]);
    if name.is_empty() || name.contains(char::is_control) {
        Err(Refusal::bad_request("a combo needs a name, on one line"))
    } else if taken
        .chain(settings.plan.profiles.keys().map(String::as_str))
        .any(|taken| taken.eq_ignore_ascii_case(name))
    {
        Err(Refusal::new(
            StatusCode::CONFLICT,
            format!("the name \"{name}\" is taken"),
        ))
    } else {
        Ok(())
    }
}

/// The changes to the settings that store `before` with the `given` members.
fn changes(settings: &Settings, name: &str, before: Value, given: Map<String, Value>) -> Answer {
    if let Some(key) = given
        .keys()
        .find(|key| !STORED.contains(&key.as_str()) && !DERIVED.contains(&key.as_str()))
    {
        return Err(Refusal::bad_request(format_args!("unknown key \"{key}\"")));
    }
    let mut combo = joined(before.clone(), given.into());
    if ["outputMode", "outputModeIntensity"]
        .iter()
        .any(|key| combo[key] != before[key])
    {
        match combo["outputMode"] == true {
            true => {
                combo["outputStyles"] =
                    compat::settings::terse_prose(&combo["outputModeIntensity"]);
            }
            false if before["outputMode"] == true => combo["outputStyles"] = json!([]),
            false => {}
        }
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
