//! Finds and reads the user's packs of prose rules.

use super::paths::{entries_of, has_extension};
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

const FOLDER: &str = "rules";

/// The JSON files in the `rules` folder and in the folders inside it, in alphabetical order.
pub fn find(home: Option<&Home>) -> Vec<PathBuf> {
    let Some(home) = home else {
        return Vec::new();
    };
    let mut files = Vec::new();
    for entry in entries_of(&home.config.join(FOLDER)) {
        files.extend(entries_of(&entry));
        files.push(entry);
    }
    files.retain(|path| {
        has_extension(path, "json") && path.is_file() && !path.ends_with(WORD_LISTS)
    });
    files.sort();
    files
}

/// The folders in which `find` looks. The first need not exist.
pub fn folders(home: &Home) -> Vec<PathBuf> {
    let top = home.config.join(FOLDER);
    let mut folders = entries_of(&top);
    folders.retain(|path| path.is_dir());
    folders.sort();
    folders.insert(0, top);
    folders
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
