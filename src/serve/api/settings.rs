//! The settings under OmniRoute's names, and changes to them.

use super::{Answer, Refusal, joined};
use crate::{
    compat,
    session::current::{Current, Loaded},
    settings::{Settings, edit},
    text::{keys, keys::merge},
};
use serde_json::{Map, Value, json};
use std::sync::Arc;

const TERSE_PROSE: &str = "terse-prose";
/// OmniRoute's keys that mean nothing here. They are accepted and named in the answer; any other unknown key is refused.
const WITHOUT_COUNTERPART: &str = "cacheMinutes preserveSystemPromptMode comboOverrides enginesExplicit ultraSlmPrewarm \
    contextEditing liveZone cavemanConfig.enabled codexResponsesConfig.enabled ultra.enabled rtkConfig.enabled \
    rtkConfig.trustProjectFilters rtkConfig.enableGrouping rtkConfig.stripCodeComments rtkConfig.enableRenderers \
    rtkConfig.preserveDocstrings rtkConfig.renderers rtkConfig.maxLinesPerResult rtkConfig.deduplicateThreshold \
    rtkConfig.groupingThreshold rtkConfig.rawOutputMaxBytes";

/// The part of the settings at a JSON pointer.
pub fn show(settings: &Settings, section: &str) -> Answer {
    let mut view = serde_json::to_value(settings)?;
    // Profiles are the combos, and the upstreams are no request's business.
    for hidden in ["version", "profiles", "serve"] {
        take(&mut view, hidden);
    }
    let mut renamed = json!({});
    for (theirs, ours) in compat::settings::RENAMED {
        take(&mut view, ours)
            .into_iter()
            .for_each(|value| merge(&mut renamed, keys::nest(theirs, value)));
    }
    let terse = settings
        .plan
        .output_styles
        .iter()
        .find(|style| style.id == TERSE_PROSE);
    let derived = json!({
        "activeComboId": Some(&settings.plan.active_profile).filter(|name| !name.is_empty()),
        "cavemanOutputMode": { "enabled": terse.is_some(), "intensity": terse.map_or(json!("lite"), |style| json!(style.level)) },
    });
    Ok(joined(joined(view, renamed), derived)
        .pointer_mut(section)
        .map(Value::take)
        .unwrap_or_default())
}

pub fn update(current: &Current, section: &str, given: Map<String, Value>) -> Answer {
    let theirs = section
        .strip_prefix('/')
        .map_or(given.clone().into(), |key| keys::nest(key, given.into()));
    let mut ignored = Vec::new();
    let loaded = save(current, |settings| {
        translate(settings, theirs, &mut ignored)
    })?;
    let shown = show(loaded.compressor.settings(), section)?;
    Ok(if ignored.is_empty() {
        shown
    } else {
        joined(shown, json!({ "ignored": ignored }))
    })
}

/// Changes the global file, as `config set` does, and puts the result into force.
pub fn save(
    current: &Current,
    changes: impl FnOnce(&Settings) -> Answer,
) -> Result<Arc<Loaded>, Refusal> {
    let refused = |error: anyhow::Error| {
        if error.is::<std::io::Error>() {
            error.into()
        } else {
            Refusal::bad_request(error)
        }
    };
    edit::save(
        || changes(current.get().compressor.settings()),
        refused,
        || current.reload(),
    )
}

/// OmniRoute's keys as changes to ours. Values that are already so are left out, so that no default gets pinned.
pub fn translate(
    settings: &Settings,
    mut theirs: Value,
    ignored: &mut Vec<&'static str>,
) -> Answer {
    if theirs.get("serve").is_some() {
        return Err(Refusal::bad_request(
            "the serve settings are changed with `omnicompress config` alone",
        ));
    }
    let shown = show(settings, "")?;
    remove_unchanged(&mut theirs, &shown);
    ignored.extend(
        WITHOUT_COUNTERPART
            .split_whitespace()
            .filter(|key| take(&mut theirs, key).is_some()),
    );
    let mut ours = take(&mut theirs, "engines").map_or(json!({}), |engines| {
        compat::settings::translate(&json!({ "engines": engines })).0
    });
    for (key, own) in compat::settings::RENAMED {
        take(&mut theirs, key)
            .into_iter()
            .for_each(|value| merge(&mut ours, keys::nest(own, value)));
    }
    if let Some(mode) = take(&mut theirs, "cavemanOutputMode").filter(|mode| *mode != json!({})) {
        let mode = joined(shown["cavemanOutputMode"].clone(), mode);
        ours["outputStyles"] = compat::settings::with_output_mode(
            settings,
            mode["enabled"] == true,
            &mode["intensity"],
        );
    }
    Ok(joined(ours, theirs))
}

fn remove_unchanged(changes: &mut Value, known: &Value) {
    if let Value::Object(changes) = changes {
        changes.retain(|key, value| known.get(key) != Some(value));
        changes
            .iter_mut()
            .for_each(|(key, value)| remove_unchanged(value, &known[key]));
    }
}

/// Removes the value under a dotted key.
fn take(value: &mut Value, key: &str) -> Option<Value> {
    match key.split_once('.') {
        Some((table, rest)) => take(value.get_mut(table)?, rest),
        None => value.as_object_mut()?.shift_remove(key),
    }
}
