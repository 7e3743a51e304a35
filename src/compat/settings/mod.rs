//! Our settings under OmniRoute's names, and changes that come under those names.

mod import;

pub use import::translate;

use super::{
    Rejection, joined,
    names::{RENAMED, WITHOUT_COUNTERPART},
    output_mode::{self, OutputMode},
};
use crate::{settings::Settings, text::keys};
use serde_json::{Map, Value, json};

/// The part of the settings that a route stands for.
#[derive(Clone, Copy)]
pub enum Section {
    All,
    Rtk,
}

/// What a client's keys come to.
pub struct Update {
    pub changes: Value,
    /// The keys that mean nothing here.
    ignored: Vec<&'static str>,
    section: Section,
}

pub fn view(settings: &Settings, section: Section) -> Value {
    let mut view = json!(settings);
    // Profiles are the combos, and the upstreams are no request's business.
    for hidden in ["version", "profiles", "serve"] {
        take(&mut view, hidden);
    }
    let renamed = take_renamed(&mut view, RENAMED.map(|(theirs, ours)| (ours, theirs)));
    let plan = &settings.plan;
    let derived = json!({
        "activeComboId": Some(&plan.active_profile).filter(|name| !name.is_empty()),
        "cavemanOutputMode": output_mode::view(&plan.output_styles),
    });
    let mut view = joined(joined(view, renamed), derived);
    match section {
        Section::All => view,
        Section::Rtk => view["rtkConfig"].take(),
    }
}

impl Update {
    /// Values that are already so are left out, so that no default gets pinned.
    pub fn new(
        settings: &Settings,
        section: Section,
        given: Map<String, Value>,
    ) -> Result<Self, Rejection> {
        let mut theirs = match section {
            Section::All => Value::from(given),
            Section::Rtk => json!({ "rtkConfig": given }),
        };
        if theirs.get("serve").is_some() {
            return Err(Rejection::Invalid(
                "the serve settings are changed with `omnicompress config` alone".into(),
            ));
        }
        let shown = view(settings, Section::All);
        remove_unchanged(&mut theirs, &shown);
        let mut ignored = Vec::new();
        for &key in WITHOUT_COUNTERPART {
            if take(&mut theirs, key).is_some() {
                ignored.push(key);
            }
        }
        let mut ours = json!({});
        if let Some(engines) = take(&mut theirs, "engines") {
            let (changes, _invalid) = translate(&json!({ "engines": engines }));
            ours = changes;
        }
        keys::merge(&mut ours, take_renamed(&mut theirs, RENAMED));
        if let Some(mode) = take(&mut theirs, "cavemanOutputMode")
            && mode != json!({})
        {
            let mode = joined(shown["cavemanOutputMode"].clone(), mode);
            ours["outputStyles"] =
                OutputMode::of_settings(&mode).applied_to(&settings.plan.output_styles);
        }
        Ok(Self {
            // The keys that are left are spelt as ours, or are mistakes, which the settings refuse.
            changes: joined(ours, theirs),
            ignored,
            section,
        })
    }

    /// What the client is told, given the settings that the changes led to.
    pub fn answer(&self, settings: &Settings) -> Value {
        let mut answer = view(settings, self.section);
        if !self.ignored.is_empty() {
            answer["ignored"] = json!(self.ignored);
        }
        answer
    }
}

/// Takes each value out from under its first name, and gives them all under their second.
fn take_renamed<'n>(
    from: &mut Value,
    names: impl IntoIterator<Item = (&'n str, &'n str)>,
) -> Value {
    let mut renamed = json!({});
    for (old, new) in names {
        if let Some(value) = take(from, old) {
            keys::merge(&mut renamed, keys::nest(new, value));
        }
    }
    renamed
}

fn remove_unchanged(changes: &mut Value, known: &Value) {
    if let Value::Object(changes) = changes {
        changes.retain(|key, value| known.get(key) != Some(value));
        for (key, value) in changes {
            remove_unchanged(value, &known[key]);
        }
    }
}

/// Removes the value under a dotted key.
fn take(value: &mut Value, key: &str) -> Option<Value> {
    match key.split_once('.') {
        Some((table, rest)) => take(value.get_mut(table)?, rest),
        None => value.as_object_mut()?.shift_remove(key),
    }
}
