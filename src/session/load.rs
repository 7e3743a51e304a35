//! Makes a compressor from the user's files.

use super::{
    rule_files,
    sources::{self, Found, UserFile},
};
use crate::{
    compat::locations,
    error::Error,
    output::filter::{Origin, Scope},
    pipeline::Compressor,
    settings::{Settings, files},
    store::Home,
    text::{encoding::text_of, keys},
};
use serde_json::json;
use std::{path::PathBuf, sync::LazyLock};

impl Compressor {
    /// The compressor that the command line uses: global and trusted project settings and filters, and the store.
    /// Also gives a message for each file that was left out.
    pub fn load() -> (Self, Vec<String>) {
        let home = Home::locate();
        let Found {
            files,
            mut problems,
        } = sources::find(home.as_ref());
        let settings = settings_of(&files, &mut problems);
        let takes_filters = settings.engines.rtk.custom_filters_enabled;
        let mut compressor = Self::at_home(settings, home.clone());

        let resources = &mut compressor.resources;
        resources.rules = LazyLock::new(Box::new(move || rule_files::load(home.as_ref())));
        resources.image_models = locations::image_models();
        for file in &files {
            if !file.is_settings && !takes_filters {
                log::debug!(
                    "{} is left out, because rtk.customFiltersEnabled is off",
                    file.path.display()
                );
                continue;
            }
            log::debug!("{} is {:?}", file.path.display(), file.standing);
            if let Some(refusal) = file.refusal() {
                if !file.is_empty() {
                    problems.push(refusal);
                }
            } else if !file.is_settings {
                let text = text_of(&file.bytes);
                problems.extend(resources.filters.add_file(&file.origin(), &text).problems);
            }
        }
        (compressor, problems)
    }

    /// Adds the filters in `text`, which is in any format of a filter file. `name` is for messages, and ends in
    /// `.json` for OmniRoute's format.
    pub fn with_filters(mut self, name: impl Into<PathBuf>, text: &str) -> Result<Self, Error> {
        let origin = Origin {
            path: name.into(),
            scope: Scope::Global,
        };
        let text = text_of(text.as_bytes());
        let problems = self.resources.filters.add_file(&origin, &text).problems;
        if !problems.is_empty() {
            return Err(Error::Settings(problems.join("\n")));
        }
        self.forget();
        Ok(self)
    }
}

fn settings_of(files: &[UserFile], problems: &mut Vec<String>) -> Settings {
    let mut merged = json!({});
    let mut is_broken = false;
    // The nearest file comes last, so that its keys win.
    for file in files.iter().rev() {
        if !file.is_settings || !file.is_trusted() {
            continue;
        }
        match files::parse(&file.path, &file.bytes) {
            Ok(own) => keys::merge(&mut merged, own),
            Err(error) => {
                problems.push(format!(
                    "{error}; nothing is compressed until that is fixed"
                ));
                is_broken = true;
            }
        }
    }
    let mut settings = Settings::from_keys(merged).unwrap_or_default();
    // The broken file may be the one that forbids saving output, or excludes a model.
    if is_broken {
        settings.plan.enabled = false;
    }
    settings
}
