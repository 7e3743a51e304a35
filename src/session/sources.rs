//! Finds the user's settings and filter files, and whether each may apply.

pub use crate::store::trust::Standing;

use super::{
    paths::{entries_of, has_extension},
    rule_files,
};
use crate::{
    compat::locations::{self, FILTER_FILES, Locations},
    output::filter::{Origin, Scope},
    settings::files,
    store::{Home, trust::Trust},
    text::encoding::text_of,
};
use serde_json::Value;
use std::{
    env, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

/// The most that is read of a file, so that a huge one in a project cannot exhaust memory.
const MOST_BYTES: u64 = 4 << 20;
const PROJECT_FOLDER: &str = ".omnicompress";
/// The keys of a JSON file that only say what format it has.
const FORMAT_KEYS: [&str; 3] = ["$schema", "schema_version", "version"];

pub struct UserFile {
    pub path: PathBuf,
    pub scope: Scope,
    pub is_settings: bool,
    /// Read once, so that what is checked is what is used.
    pub bytes: Vec<u8>,
    pub needs_trust: bool,
    pub standing: Standing,
}

#[derive(Default)]
pub struct Found {
    /// In order of precedence.
    pub files: Vec<UserFile>,
    /// A message for each file that could not be read.
    pub problems: Vec<String>,
}

/// Every path that is looked at, whether or not a file is there.
struct SearchList {
    /// In order of precedence.
    groups: Vec<FileGroup>,
    trust_stores: Vec<PathBuf>,
}

/// Files that have one owner, and so one scope and one need for trust.
struct FileGroup {
    /// A folder that holds them all and seldom exists, so that one system call rules them out.
    rare_folder: Option<PathBuf>,
    paths: Vec<PathBuf>,
    /// Whether a `config.toml` among them is a settings file, and not a filter file of that name.
    may_hold_settings: bool,
    scope: Scope,
    needs_trust: bool,
}

/// The files that exist.
pub fn find(home: Option<&Home>) -> Found {
    let list = SearchList::new(home);
    let mut found = Found::default();
    for group in &list.groups {
        if let Some(folder) = &group.rare_folder
            && !folder.exists()
        {
            continue;
        }
        // Opening anything but a plain file could block.
        for path in group.paths.iter().filter(|path| path.is_file()) {
            found.add(path, group, &list.trust_stores);
        }
    }
    found
}

/// Every file whose change, creation or removal changes what `Compressor::load` gives, whether it exists or not.
///
/// Extra filter files and rule packs may have any name, so their folders are listed too. A folder's time of
/// modification shows a new file, and the next call lists it.
pub fn watched(home: Option<&Home>) -> Vec<PathBuf> {
    let list = SearchList::new(home);
    let mut paths = list.trust_stores;
    for group in list.groups {
        paths.extend(group.paths);
    }
    if let Some(home) = home {
        paths.push(extra_filters_folder(home));
        paths.extend(rule_files::folders(home));
    }
    paths.extend(rule_files::find(home));
    paths
}

/// The settings file at the root of the project. `None` without a working directory.
#[cfg(feature = "cli")]
pub fn project_settings() -> Option<PathBuf> {
    let root = project_folders().pop()?;
    Some(root.join(PROJECT_FOLDER).join(files::NAME))
}

/// The working directory and its parents up to the repository's root. Outside a repository, itself alone.
fn project_folders() -> Vec<PathBuf> {
    let Ok(here) = env::current_dir() else {
        return Vec::new();
    };
    let depth = here
        .ancestors()
        .position(|folder| folder.join(".git").exists())
        .unwrap_or(0);
    here.ancestors()
        .take(depth + 1)
        .map(PathBuf::from)
        .collect()
}

impl SearchList {
    fn new(home: Option<&Home>) -> Self {
        let other_tools = Locations::of_user();
        let project = project_folders();
        let mut groups = Vec::new();
        for folder in &project {
            for (name, files) in [
                (PROJECT_FOLDER, [files::NAME, "filters.toml"]),
                (locations::PROJECT_FOLDER, FILTER_FILES),
            ] {
                let folder = folder.join(name);
                // The global folder needs no trust, even where it lies in the working directory.
                if home.is_none_or(|home| home.config != folder) {
                    groups.push(FileGroup::of_project(folder, files));
                }
            }
        }
        if let Some(home) = home {
            groups.push(FileGroup::of_home(home));
            groups.push(FileGroup::global(extra_filters(home)));
        }
        if let Some(path) = other_tools.rtk_filters() {
            groups.push(FileGroup {
                needs_trust: true,
                ..FileGroup::global(vec![path])
            });
        }
        let root = project.last().map(PathBuf::as_path);
        if let Some(folder) = other_tools.omniroute_folder(root) {
            groups.push(FileGroup {
                needs_trust: folder.is_in_project,
                ..FileGroup::global(FILTER_FILES.map(|name| folder.path.join(name)).into())
            });
        }
        let trust_stores = [home.map(Trust::path), other_tools.rtk_trust_store()];
        Self {
            groups,
            trust_stores: trust_stores.into_iter().flatten().collect(),
        }
    }
}

impl FileGroup {
    fn of_project(folder: PathBuf, names: [&str; 2]) -> Self {
        Self {
            paths: names.map(|name| folder.join(name)).into(),
            rare_folder: Some(folder),
            may_hold_settings: true,
            scope: Scope::Project,
            needs_trust: true,
        }
    }

    fn of_home(home: &Home) -> Self {
        let mut paths = vec![files::global(home)];
        paths.extend(FILTER_FILES.map(|name| home.config.join(name)));
        Self {
            may_hold_settings: true,
            ..Self::global(paths)
        }
    }

    fn global(paths: Vec<PathBuf>) -> Self {
        Self {
            rare_folder: None,
            paths,
            may_hold_settings: false,
            scope: Scope::Global,
            needs_trust: false,
        }
    }
}

fn extra_filters_folder(home: &Home) -> PathBuf {
    home.config.join("filters")
}

/// The TOML and JSON files in that folder, in alphabetical order.
fn extra_filters(home: &Home) -> Vec<PathBuf> {
    let mut paths = entries_of(&extra_filters_folder(home));
    paths.retain(|path| has_extension(path, "toml") || has_extension(path, "json"));
    paths.sort();
    paths
}

impl Found {
    fn add(&mut self, path: &Path, group: &FileGroup, trust_stores: &[PathBuf]) {
        let bytes = match read(path) {
            Ok(bytes) => bytes,
            Err(error) => {
                let problem = format!("cannot read {}: {error}", path.display());
                self.problems.push(problem);
                return;
            }
        };
        let is_settings = group.may_hold_settings && path.ends_with(files::NAME);
        if !is_settings && locations::is_switched_off(path) {
            log::debug!("the environment switches {} off", path.display());
            return;
        }
        let standing = if group.needs_trust {
            self.standing(path, &bytes, trust_stores)
        } else {
            Standing::Trusted
        };
        self.files.push(UserFile {
            path: path.into(),
            scope: group.scope,
            is_settings,
            bytes,
            needs_trust: group.needs_trust,
            standing,
        });
    }

    /// The best standing that any store gives the file.
    fn standing(&mut self, path: &Path, bytes: &[u8], trust_stores: &[PathBuf]) -> Standing {
        if locations::trusts_everything() {
            log::debug!("the environment trusts {}", path.display());
            return Standing::Trusted;
        }
        let mut standing = Standing::Untrusted;
        for store in trust_stores {
            match Trust::read(store).map(|trust| trust.standing(path, bytes)) {
                Ok(own) => standing = standing.max(own),
                Err(error) => self.problems.push(format!("{error:#}")),
            }
        }
        standing
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = fs::File::open(path)?;
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl UserFile {
    pub fn is_trusted(&self) -> bool {
        self.standing == Standing::Trusted
    }

    pub fn origin(&self) -> Origin {
        Origin {
            path: self.path.clone(),
            scope: self.scope,
        }
    }

    /// Whether trusting it would change nothing, as with the template that RTK writes. Nothing in it is compiled.
    pub fn is_empty(&self) -> bool {
        let text = text_of(&self.bytes);
        if has_extension(&self.path, "json") {
            return text.trim().is_empty()
                || serde_json::from_str(&text).is_ok_and(|json| holds_no_filters(&json));
        }
        let Ok(keys) = text.parse::<toml::Table>() else {
            return false;
        };
        if self.is_settings {
            return keys
                .iter()
                .all(|(key, value)| key == "version" || is_bare_table(value));
        }
        keys.get("filters").is_none_or(is_bare_table)
    }

    /// The one line that says why the file does not apply.
    pub fn refusal(&self) -> Option<String> {
        let state = match self.standing {
            Standing::Trusted => return None,
            Standing::Untrusted => "is not trusted",
            Standing::Changed => "has changed since it was trusted",
        };
        Some(format!(
            "{} {state}; to review and use it, run: omnicompress filters trust",
            self.path.display()
        ))
    }
}

fn holds_no_filters(json: &Value) -> bool {
    match json {
        Value::Array(filters) => filters.is_empty(),
        Value::Object(members) => members.iter().all(|(key, value)| {
            FORMAT_KEYS.contains(&key.as_str()) || (key == "filters" && holds_no_filters(value))
        }),
        _ => json.is_null(),
    }
}

/// Whether it is a heading with nothing under it.
fn is_bare_table(value: &toml::Value) -> bool {
    value.as_table().is_some_and(toml::Table::is_empty)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(home: &Home, name: &str) -> PathBuf {
        let path = home.config.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        path
    }

    #[test]
    fn files_are_watched_before_they_exist() {
        let folder = tempfile::tempdir().unwrap();
        let watched = watched(Some(&Home::at(folder.path())));
        for name in [
            "config.toml",
            "filters.toml",
            "filters.json",
            "filters",
            "rules",
            "trust.json",
        ] {
            assert!(watched.contains(&folder.path().join(name)), "{name}");
        }
        let here = env::current_dir().unwrap();
        for name in [
            ".omnicompress/config.toml",
            ".omnicompress/filters.toml",
            ".rtk/filters.toml",
            ".rtk/filters.json",
        ] {
            assert!(watched.contains(&here.join(name)), "{name}");
        }
        let other_tools = Locations::of_user();
        let theirs = [other_tools.rtk_filters(), other_tools.rtk_trust_store()];
        assert!(theirs.iter().flatten().all(|path| watched.contains(path)));
    }

    #[test]
    fn every_file_that_is_loaded_is_watched() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let loaded = ["config.toml", "filters/own.json", "rules/en/own.json"];
        let loaded = loaded.map(|name| write(&home, name));
        let unrelated = write(&home, "filters/notes.txt");

        let watched = watched(Some(&home));
        assert!(loaded.iter().all(|path| watched.contains(path)));
        assert!(watched.contains(&home.config.join("rules/en")));
        assert!(!watched.contains(&unrelated));
        for file in find(Some(&home)).files {
            assert!(watched.contains(&file.path), "{}", file.path.display());
        }
    }

    #[test]
    fn the_settings_file_is_found_in_a_home_called_filters() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().join("filters"));
        let settings = write(&home, "config.toml");
        let filters = write(&home, "filters/config.toml");
        let files = find(Some(&home)).files;
        let file_at = |path| files.iter().find(|file| file.path == path).unwrap();
        assert!(file_at(settings).is_settings);
        assert!(!file_at(filters).is_settings);
    }

    #[test]
    fn a_file_is_read_up_to_the_limit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for size in [MOST_BYTES - 1, MOST_BYTES, MOST_BYTES + 1] {
            file.as_file().set_len(size).unwrap();
            let length = read(file.path()).unwrap().len();
            assert_eq!(length as u64, size.min(MOST_BYTES));
        }
    }
}
