//! Finds and reads the user's packs of prose rules.

use crate::{
    prose::rules::{
        spec::Pack,
        user::{self, UserRules, WORD_LISTS},
    },
    store::Home,
    text::encoding::text_of,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// The JSON files in the `rules` folder and in the folders inside it, in alphabetical order.
pub fn find(home: Option<&Home>) -> Vec<PathBuf> {
    let Some(home) = home else {
        return Vec::new();
    };
    let mut files = Vec::new();
    for entry in entries_of(&home.config.join("rules")) {
        files.extend(entries_of(&entry));
        files.push(entry);
    }
    files.retain(|path| {
        let is_json = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"));
        is_json && path.is_file() && !path.ends_with(WORD_LISTS)
    });
    files.sort();
    files
}

pub fn read(path: &Path) -> Result<Pack, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    serde_json::from_str(&text_of(&bytes)).map_err(|error| error.to_string())
}

pub fn load(home: Option<&Home>) -> UserRules {
    let mut loaded = UserRules::default();
    for path in find(home) {
        let compiled = match read(&path) {
            Ok(pack) => user::compile(&pack),
            Err(cause) => vec![Err(cause)],
        };
        for rule in compiled {
            match rule {
                Ok(rule) => loaded.rules.push(rule),
                Err(cause) => loaded.problems.push(format!("{}: {cause}", path.display())),
            }
        }
    }
    loaded
}

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}
