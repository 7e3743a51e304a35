//! Finds ONNX Runtime's shared library.

use anyhow::{Context, Result};
use std::{
    env::{self, consts},
    fs,
    path::{Path, PathBuf},
};

pub const VARIABLE: &str = "ORT_DYLIB_PATH";
/// The folder, in our data folder, that is searched first.
pub const OWN_FOLDER: &str = "runtime";
/// Where the `onnxruntime` wheel keeps the library.
const IN_WHEEL: &str = "onnxruntime/capi";

const PREFIX_VARIABLES: [&str; 4] = [
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
];
/// Folders of the user's home that hold a Python for each version.
const USER_PYTHONS: [&str; 3] = [
    ".pyenv/versions",
    "Library/Python",
    "AppData/Local/Programs/Python",
];
const SYSTEM_PREFIXES: [&str; 3] = ["/opt/homebrew", "/usr/local", "/usr"];

/// `data` is our data folder.
pub fn find(data: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = env::var_os(VARIABLE)
        && !path.is_empty()
    {
        let path = std::path::absolute(path)?;
        if path.is_file() {
            return Ok(path);
        }
        return library_under(&path).with_context(|| {
            format!(
                "{VARIABLE} names {}, where there is no ONNX Runtime",
                path.display()
            )
        });
    }
    let found = prefixes(data)
        .iter()
        .find_map(|prefix| library_under(prefix));
    found.context("ONNX Runtime was not found")
}

/// The installations to search, in order.
fn prefixes(data: Option<&Path>) -> Vec<PathBuf> {
    let mut prefixes = Vec::new();
    if let Some(data) = data
        && let Ok(own) = std::path::absolute(data.join(OWN_FOLDER))
    {
        prefixes.push(own);
    }
    if let Ok(binary) = env::current_exe()
        && let Some(folder) = binary.parent()
    {
        prefixes.push(folder.into());
    }
    for variable in PREFIX_VARIABLES {
        prefixes.extend(env::split_paths(&env::var_os(variable).unwrap_or_default()));
    }
    let home = env::home_dir().unwrap_or_default();
    prefixes.push(home.join(".local"));
    for pythons in USER_PYTHONS {
        prefixes.extend(children(&home.join(pythons), ""));
    }
    prefixes.extend(SYSTEM_PREFIXES.map(PathBuf::from));
    // A relative folder would load code from whichever project is open.
    prefixes.retain(|prefix| prefix.is_absolute());
    prefixes
}

/// The library of an installation, a Python environment or an unpacked wheel at `prefix`.
fn library_under(prefix: &Path) -> Option<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", consts::ARCH);
    let usual = ["", IN_WHEEL, "lib", "lib64", &multiarch, "Library/bin"];
    let mut folders = Vec::from(usual.map(|folder| prefix.join(folder)));
    let mut pythons = children(&prefix.join("lib"), "python");
    pythons.push(prefix.join("Lib"));
    for python in pythons {
        for packages in ["site-packages", "dist-packages"] {
            folders.push(python.join(packages).join(IN_WHEEL));
        }
    }
    folders.iter().find_map(|folder| library_in(folder))
}

/// `libonnxruntime.so.1.23.0`, `libonnxruntime.1.23.0.dylib`, `onnxruntime.dll` and the like.
fn library_in(folder: &Path) -> Option<PathBuf> {
    let candidates = children(folder, &format!("{}onnxruntime.", consts::DLL_PREFIX));
    candidates.into_iter().find(|path| {
        let name = path.file_name().unwrap_or_default();
        name.to_string_lossy().contains(consts::DLL_SUFFIX) && path.is_file()
    })
}

/// The entries whose names begin with `prefix`, later names first.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(prefix.as_bytes())
        {
            paths.push(entry.path());
        }
    }
    paths.sort_by(|one, other| other.cmp(one));
    paths
}
