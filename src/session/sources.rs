//! Finds the user's settings and filter files, and whether each may apply.

use crate::{
    output::filter::Scope,
    settings::files,
    store::{Home, trust::Trust},
};
use directories::BaseDirs;
use serde::Serialize;
use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

/// More than any filter or settings file may have.
const MOST_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Trusted,
    Untrusted,
    /// It was trusted, and has been edited since.
    Changed,
}

pub struct UserFile {
    pub path: PathBuf,
    pub scope: Scope,
    pub is_settings: bool,
    /// Read once, so that what is checked is what is used.
    pub bytes: Vec<u8>,
    pub needs_trust: bool,
    pub standing: Standing,
}

/// The files that exist, in order of precedence, and what could not be read.
pub fn find(home: Option<&Home>) -> (Vec<UserFile>, Vec<String>) {
    let base = BaseDirs::new();
    let folders = project_folders();
    let mut wanted: Vec<(PathBuf, Scope, bool)> = Vec::new();
    for folder in &folders {
        for (own, names) in [
            (".omnicompress", &["config.toml", "filters.toml"]),
            (".rtk", &["filters.toml", "filters.json"]),
        ] {
            let own = folder.join(own);
            if home.is_none_or(|home| home.config != own) && own.exists() {
                wanted.extend(names.map(|name| (own.join(name), Scope::Project, true)));
            }
        }
    }
    let filters_in = |folder: &Path| ["filters.toml", "filters.json"].map(|name| folder.join(name));
    if let Some(home) = home {
        let mut more: Vec<PathBuf> = fs::read_dir(home.config.join("filters"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        more.retain(|path| {
            path.extension().is_some_and(|extension| {
                ["toml", "json"]
                    .iter()
                    .any(|known| extension.eq_ignore_ascii_case(known))
            })
        });
        more.sort();
        let own = [files::global(home)]
            .into_iter()
            .chain(filters_in(&home.config))
            .chain(more);
        wanted.extend(own.map(|path| (path, Scope::Global, false)));
    }
    wanted.extend(base.as_ref().map(|base| {
        (
            base.config_dir().join("rtk").join("filters.toml"),
            Scope::Global,
            true,
        )
    }));
    let data_dir = env::var_os("DATA_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    // Projects set `DATA_DIR` for their own ends, and must not become trusted by it.
    let in_project = data_dir.as_ref().is_some_and(|folder| {
        folder.is_relative()
            || folders
                .last()
                .is_some_and(|root| root.join(".git").exists() && folder.starts_with(root))
    });
    if let Some(folder) = data_dir.or(base.as_ref().map(|base| base.home_dir().join(".omniroute")))
    {
        wanted
            .extend(filters_in(&folder.join("rtk")).map(|path| (path, Scope::Global, in_project)));
    }

    let (mut files, mut problems) = (Vec::new(), Vec::new());
    // Opening anything but a plain file could block.
    for (path, scope, needs_trust) in wanted.into_iter().filter(|(path, ..)| path.is_file()) {
        let mut bytes = Vec::new();
        if let Err(error) =
            fs::File::open(&path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        {
            problems.push(format!("cannot read {}: {error}", path.display()));
            continue;
        }
        let is_settings = path.ends_with("config.toml") && !path.ends_with("filters/config.toml");
        if !is_settings
            && is_set("RTK_NO_TOML")
            && path
                .extension()
                .is_some_and(|extension| extension == "toml")
        {
            continue;
        }
        let stores = [
            home.map(Trust::path),
            base.as_ref().map(|base| {
                base.data_local_dir()
                    .join("rtk")
                    .join("trusted_filters.json")
            }),
        ];
        let standing = if needs_trust && !is_overridden() {
            standing(&path, &bytes, stores.iter().flatten(), &mut problems)
        } else {
            Standing::Trusted
        };
        files.push(UserFile {
            path,
            scope,
            is_settings,
            bytes,
            needs_trust,
            standing,
        });
    }
    (files, problems)
}

/// The working directory and its parents up to the repository's root. Outside a repository, itself alone.
pub fn project_folders() -> Vec<PathBuf> {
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

fn standing<'p>(
    path: &Path,
    bytes: &[u8],
    stores: impl Iterator<Item = &'p PathBuf>,
    problems: &mut Vec<String>,
) -> Standing {
    let stores = stores.filter_map(|store| {
        Trust::read(store)
            .map_err(|error| problems.push(format!("{error:#}")))
            .ok()
    });
    match stores.filter_map(|store| store.covers(path, bytes)).max() {
        Some(true) => Standing::Trusted,
        Some(false) => Standing::Changed,
        None => Standing::Untrusted,
    }
}

/// The overrides that RTK and OmniRoute document.
fn is_overridden() -> bool {
    let in_ci = || {
        [
            "CI",
            "GITHUB_ACTIONS",
            "GITLAB_CI",
            "JENKINS_URL",
            "BUILDKITE",
        ]
        .iter()
        .any(|name| env::var_os(name).is_some())
    };
    is_set("OMNIROUTE_RTK_TRUST_PROJECT_FILTERS")
        || (is_set("RTK_TRUST_PROJECT_FILTERS") && in_ci())
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| value == "1")
}

impl UserFile {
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
