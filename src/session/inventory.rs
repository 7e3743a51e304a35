//! Every filter that the user has, whether it applies or not.

use super::sources::{self, Standing};
use crate::{
    output::{
        Settings,
        filter::{Catalog, Origin, Scope, builtin},
    },
    store::Home,
    text::encoding::text_of,
};
use serde::Serialize;
use std::{path::PathBuf, sync::Arc};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub name: String,
    pub description: String,
    pub aliases: Vec<String>,
    pub source: Scope,
    pub path: Option<PathBuf>,
    pub format: &'static str,
    pub trust: Standing,
    pub enabled: bool,
    pub shadows: Option<String>,
    pub shadowed_by: Option<String>,
    /// The whole file.
    #[serde(skip)]
    pub definition: Arc<str>,
}

impl Entry {
    fn built_in(name: &str, description: &str, aliases: &[String], definition: Arc<str>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            aliases: aliases.into(),
            source: Scope::BuiltIn,
            path: None,
            format: "omnicompress",
            trust: Standing::Trusted,
            enabled: true,
            shadows: None,
            shadowed_by: None,
            definition,
        }
    }

    pub fn place(&self) -> String {
        self.path
            .as_ref()
            .map_or("built-in".into(), |path| path.display().to_string())
    }
}

/// The filters in order of precedence, and what is wrong with their files.
pub fn take(home: Option<&Home>, settings: &Settings) -> (Vec<Entry>, Vec<String>) {
    let (files, mut problems) = sources::find(home);
    let mut entries = Vec::new();
    for file in files.iter().filter(|file| !file.is_settings) {
        let (mut catalog, text) = (Catalog::default(), Arc::<str>::from(text_of(&file.bytes)));
        problems.extend(
            catalog
                .add_file(
                    &Origin {
                        path: file.path.clone(),
                        scope: file.scope,
                    },
                    &text,
                )
                .problems,
        );
        let native = catalog.custom.iter().map(|own| {
            Entry::built_in(
                &own.filter.name,
                &own.filter.spec.description,
                &own.filter.spec.aliases,
                text.clone(),
            )
        });
        let imported = catalog.imported.iter().map(|filter| Entry {
            format: filter.filter.format(),
            ..Entry::built_in(&filter.name, &filter.description, &[], text.clone())
        });
        entries.extend(native.chain(imported).map(|entry| Entry {
            source: file.scope,
            path: Some(file.path.clone()),
            trust: file.standing,
            ..entry
        }));
    }
    let users = entries.len();
    entries.extend((0..builtin::COUNT).map(|index| {
        let filter = builtin::get(index);
        Entry::built_in(
            &filter.name,
            &filter.spec.description,
            &filter.spec.aliases,
            builtin::toml(index).into(),
        )
    }));
    entries[users..].sort_by(|a, b| a.name.cmp(&b.name));

    for at in 0..entries.len() {
        let (earlier, [entry, ..]) = entries.split_at_mut(at) else {
            break;
        };
        let is_named = |name: &str| {
            [&entry.name]
                .into_iter()
                .chain(&entry.aliases)
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        entry.enabled =
            settings.allows(is_named) && (at >= users || settings.custom_filters_enabled);
        if let Some(winner) = earlier
            .iter_mut()
            .find(|other| other.name == entry.name && other.trust == Standing::Trusted)
        {
            entry.shadowed_by = Some(winner.place());
            winner.shadows.get_or_insert(entry.place());
        }
    }
    (entries, problems)
}
