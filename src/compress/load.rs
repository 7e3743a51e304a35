//! Makes a compressor from the user's files.

use super::Compressor;
use crate::{
    engine::{caveman::user::UserRules, llmlingua::Scorer},
    output::filter::Origin,
    settings::{
        self, Settings, files,
        sources::{self, Standing, UserFile},
    },
    store::{Home, text_of},
};
use serde_json::Value;

impl Compressor {
    /// A compressor that may cut, with a small budget and perhaps one filter file, given by name and text.
    #[cfg(fuzzing)]
    pub fn for_fuzzing(file: Option<(&str, &str)>) -> Self {
        let mut compressor = Self {
            home: Some(Home::at("never-written")),
            ..Self::default()
        };
        compressor.settings.output.max_bytes = 600;
        (
            compressor.settings.aggressive.step_turns,
            compressor.settings.aggressive.max_tokens_per_message,
        ) = (1, 60);
        compressor.settings.mcp_accessibility.min_length_to_process = 0;
        if let Some((name, text)) = file {
            compressor.catalog.add_file(
                &Origin {
                    path: name.into(),
                    scope: sources::Scope::Global,
                },
                text,
            );
        }
        compressor
    }

    /// The compressor that the command line uses: global and trusted project settings and filters, and the store.
    /// Also gives a message for each file that was left out.
    pub fn load() -> (Self, Vec<String>) {
        let home = Home::locate();
        let (files, mut problems) = sources::find(home.as_ref());
        let mut compressor = Self {
            settings: settings_of(&files, &mut problems),
            home,
            ..Self::default()
        };
        compressor.catalog.scorer = Scorer::new(compressor.home.clone());
        if let Some(home) = &compressor.home {
            compressor.catalog.rules = UserRules::in_folder(home.config.join("rules"));
        }
        for file in files
            .iter()
            .filter(|file| file.is_settings || compressor.settings.rtk.custom_filters_enabled)
        {
            problems.extend(file.refusal());
            if file.standing == Standing::Trusted && !file.is_settings {
                let origin = Origin {
                    path: file.path.clone(),
                    scope: file.scope,
                };
                problems.extend(
                    compressor
                        .catalog
                        .add_file(&origin, &text_of(&file.bytes))
                        .problems,
                );
            }
        }
        (compressor, problems)
    }
}

fn settings_of(files: &[UserFile], problems: &mut Vec<String>) -> Settings {
    let (mut keys, mut is_broken) = (Value::Null, false);
    for file in files
        .iter()
        .rev()
        .filter(|file| file.is_settings && file.standing == Standing::Trusted)
    {
        match files::parse(&file.path, &file.bytes) {
            Ok(own) => settings::merge(&mut keys, own),
            Err(error) => {
                problems.push(format!(
                    "{error}; nothing is compressed until that is fixed"
                ));
                is_broken = true;
            }
        }
    }
    let has_budget = keys.pointer("/output/maxBytes").is_some();
    let mut settings: Settings = if keys.is_null() {
        Settings::default()
    } else {
        serde_json::from_value(keys).unwrap_or_default()
    };
    settings.output.is_chosen = has_budget;
    // The broken file may be the one that forbids saving output, or excludes a model.
    Settings {
        enabled: settings.enabled && !is_broken,
        ..settings
    }
}
