//! Every filter that the user has, whether it applies or not.

use super::sources::{self, Standing, UserFile};
use crate::{
    output::{
        Settings,
        filter::{Catalog, Filter, Scope, builtin, whole::Imported},
    },
    store::Home,
    text::encoding::text_of,
};
use serde::Serialize;
use std::{path::PathBuf, sync::Arc};

pub struct Inventory {
    /// In order of precedence.
    pub filters: Vec<ListedFilter>,
    /// What is wrong with their files.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedFilter {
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

impl ListedFilter {
    fn new(name: &str, description: &str, definition: Arc<str>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            aliases: Vec::new(),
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

    fn native(filter: &Filter, definition: Arc<str>) -> Self {
        Self {
            aliases: filter.spec.aliases.clone(),
            ..Self::new(&filter.name, &filter.spec.description, definition)
        }
    }

    fn imported(imported: &Imported, definition: Arc<str>) -> Self {
        Self {
            format: imported.filter.format(),
            ..Self::new(&imported.name, &imported.description, definition)
        }
    }

    fn in_file(self, file: &UserFile) -> Self {
        Self {
            source: file.scope,
            path: Some(file.path.clone()),
            trust: file.standing,
            ..self
        }
    }

    pub fn place(&self) -> String {
        match &self.path {
            Some(path) => path.display().to_string(),
            None => "built-in".into(),
        }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn has_alias(&self, name: &str) -> bool {
        let mut aliases = self.aliases.iter();
        aliases.any(|alias| alias.eq_ignore_ascii_case(name))
    }

    fn is_allowed(&self, settings: &Settings) -> bool {
        settings.allows(|name| self.has_name(name) || self.has_alias(name))
            && (self.source == Scope::BuiltIn || settings.custom_filters_enabled)
    }
}

pub fn take(home: Option<&Home>, settings: &Settings) -> Inventory {
    let found = sources::find(home);
    let mut inventory = Inventory {
        filters: Vec::new(),
        problems: found.problems,
    };
    for file in found.files.iter().filter(|file| !file.is_settings) {
        inventory.add_file(file);
    }
    inventory.filters.extend(built_in());
    for filter in &mut inventory.filters {
        filter.enabled = filter.is_allowed(settings);
    }
    mark_shadows(&mut inventory.filters);
    inventory
}

impl Inventory {
    fn add_file(&mut self, file: &UserFile) {
        let text = Arc::<str>::from(text_of(&file.bytes));
        let mut catalog = Catalog::default();
        let loaded = catalog.add_file(&file.origin(), &text);
        self.problems.extend(loaded.problems);
        for custom in &catalog.custom {
            let listed = ListedFilter::native(&custom.filter, text.clone());
            self.filters.push(listed.in_file(file));
        }
        for imported in &catalog.imported {
            let listed = ListedFilter::imported(imported, text.clone());
            self.filters.push(listed.in_file(file));
        }
    }
}

/// In alphabetical order.
fn built_in() -> Vec<ListedFilter> {
    let mut filters: Vec<ListedFilter> = (0..builtin::COUNT)
        .map(|index| ListedFilter::native(builtin::get(index), builtin::toml(index).into()))
        .collect();
    filters.sort_by(|a, b| a.name.cmp(&b.name));
    filters
}

/// The first trusted filter of a name shadows the later ones.
fn mark_shadows(filters: &mut [ListedFilter]) {
    for at in 0..filters.len() {
        let (earlier, rest) = filters.split_at_mut(at);
        let filter = &mut rest[0];
        let winner = earlier
            .iter_mut()
            .find(|other| other.name == filter.name && other.trust == Standing::Trusted);
        if let Some(winner) = winner {
            filter.shadowed_by = Some(winner.place());
            winner.shadows.get_or_insert(filter.place());
        }
    }
}
