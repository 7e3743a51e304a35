//! Where RTK and OmniRoute keep their filters and their trust, and the environment variables that they document.

use directories::BaseDirs;
use std::{
    env,
    path::{Path, PathBuf},
};

/// The folder of a project in which both tools look for filters.
pub const PROJECT_FOLDER: &str = ".rtk";
/// RTK's format and OmniRoute's.
pub const FILTER_FILES: [&str; 2] = ["filters.toml", "filters.json"];

/// RTK takes any of these to mean that it runs in CI.
const CI_VARIABLES: [&str; 5] = [
    "CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "JENKINS_URL",
    "BUILDKITE",
];

/// The two tools' files outside any project. A user with no home folder has none.
pub struct Locations {
    base: Option<BaseDirs>,
}

pub struct OmniRouteFolder {
    pub path: PathBuf,
    /// Projects set `DATA_DIR` for their own ends, and must not become trusted by it.
    pub is_in_project: bool,
}

impl Locations {
    pub fn of_user() -> Self {
        Self {
            base: BaseDirs::new(),
        }
    }

    pub fn rtk_filters(&self) -> Option<PathBuf> {
        let config = self.base.as_ref()?.config_dir();
        Some(config.join("rtk").join("filters.toml"))
    }

    pub fn rtk_trust_store(&self) -> Option<PathBuf> {
        let data = self.base.as_ref()?.data_local_dir();
        Some(data.join("rtk").join("trusted_filters.json"))
    }

    /// The folder of OmniRoute's global filters.
    pub fn omniroute_folder(&self, project_root: Option<&Path>) -> Option<OmniRouteFolder> {
        if let Some(data) = env::var_os("DATA_DIR")
            && !data.is_empty()
        {
            let data = Path::new(&data);
            return Some(OmniRouteFolder {
                path: data.join("rtk"),
                is_in_project: data.is_relative()
                    || project_root.is_some_and(|root| is_in_repository(data, root)),
            });
        }
        let home = self.base.as_ref()?.home_dir();
        Some(OmniRouteFolder {
            path: home.join(".omniroute").join("rtk"),
            is_in_project: false,
        })
    }
}

fn is_in_repository(path: &Path, root: &Path) -> bool {
    path.starts_with(root) && root.join(".git").exists()
}

/// Whether `RTK_NO_TOML` leaves this filter file out.
pub fn is_switched_off(filter_file: &Path) -> bool {
    is_on("RTK_NO_TOML") && filter_file.extension().is_some_and(|end| end == "toml")
}

/// Whether the environment trusts every file, whatever the trust stores say.
pub fn trusts_everything() -> bool {
    is_on("OMNIROUTE_RTK_TRUST_PROJECT_FILTERS") || (is_on("RTK_TRUST_PROJECT_FILTERS") && is_ci())
}

/// The models that the `omniglyph` engine may draw pages for, if the environment names them.
pub fn image_models() -> Option<Vec<String>> {
    let list = env::var("OMNIGLYPH_MODELS").ok()?;
    Some(list.split(',').map(String::from).collect())
}

fn is_ci() -> bool {
    CI_VARIABLES.iter().any(|name| env::var_os(name).is_some())
}

fn is_on(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| value == "1")
}
