//! Finds and loads ONNX Runtime, which the binary is not linked to.

use super::Fault;
use anyhow::{Context, Result, anyhow};
use ort::environment::Environment;
use std::{
    env::{self, consts},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

const VARIABLE: &str = "ORT_DYLIB_PATH";
/// Microsoft's builds report to Microsoft from their start, before their API can say no, unless this is `1`.
pub const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";
/// Where the `onnxruntime` wheel keeps the library.
const IN_WHEEL: &str = "onnxruntime/capi";
const OWN_FOLDER: &str = "runtime";

pub struct Runtime {
    pub path: PathBuf,
    pub environment: Environment,
}

/// Loads the runtime, once. `data` is our data folder.
pub fn load(data: Option<&Path>) -> Result<&'static Runtime> {
    if env::var_os(NO_TELEMETRY).is_none_or(|value| value != "1") {
        return Err(Fault::error(
            "ONNX Runtime may send telemetry",
            &format!("start the program with {NO_TELEMETRY}=1"),
        ));
    }
    // `ort` cannot try again after a library has failed to load.
    static LOADED: OnceLock<Result<Runtime, String>> = OnceLock::new();
    let loaded = match LOADED.get() {
        Some(loaded) => loaded,
        None => {
            let path = find(data).map_err(|error| Fault::error(error, &remedy(data)))?;
            LOADED.get_or_init(|| start(path))
        }
    };
    loaded
        .as_ref()
        .map_err(|error| Fault::error(error, &remedy(data)))
}

fn start(path: PathBuf) -> Result<Runtime, String> {
    let builder = ort::init_from(&path).map_err(|error| match error {
        ort::LoadDynamicError::Dlopen { error, .. } => {
            format!(
                "cannot load ONNX Runtime from {}: {:#}",
                path.display(),
                anyhow!(error)
            )
        }
        error => format!("cannot load ONNX Runtime: {error}"),
    })?;
    // Errors come back as values; the runtime's own log would end up in what a model reads.
    let environment = builder
        .with_telemetry(false)
        .with_logger(Arc::new(|_, _, _, _, _| ()))
        .build()
        .map_err(|error| format!("cannot start ONNX Runtime: {error}"))?;
    Ok(Runtime { path, environment })
}

fn remedy(data: Option<&Path>) -> String {
    let folder = data.map(|data| data.join(OWN_FOLDER).to_string_lossy().into_owned());
    let target =
        folder.and_then(|folder| Some(format!(" --target {}", shlex::try_quote(&folder).ok()?)));
    format!(
        "set {VARIABLE} to the library, or run: pip install --no-deps{} onnxruntime",
        target.unwrap_or_default()
    )
}

fn find(data: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        let path = std::path::absolute(path)?;
        let found = if path.is_file() {
            Some(path.clone())
        } else {
            folders_of(&path).iter().find_map(|own| library_in(own))
        };
        return found.with_context(|| {
            format!(
                "{VARIABLE} names {}, where there is no ONNX Runtime",
                path.display()
            )
        });
    }
    let listed =
        |name: &str| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
    let home = env::home_dir().unwrap_or_default();
    let prefixes = [
        Vec::from_iter(
            env::current_exe()
                .ok()
                .and_then(|binary| binary.parent().map(PathBuf::from)),
        ),
        [
            "VIRTUAL_ENV",
            "CONDA_PREFIX",
            "LD_LIBRARY_PATH",
            "DYLD_LIBRARY_PATH",
        ]
        .into_iter()
        .flat_map(listed)
        .collect(),
        vec![home.join(".local")],
        children(&home.join(".pyenv/versions"), ""),
        children(&home.join("Library/Python"), ""),
        children(&home.join("AppData/Local/Programs/Python"), ""),
        ["/opt/homebrew", "/usr/local", "/usr"]
            .map(PathBuf::from)
            .into(),
    ];
    // A relative folder would load code from whichever project is open.
    let prefixes = prefixes
        .into_iter()
        .flatten()
        .filter(|prefix| prefix.is_absolute());
    let own = data.and_then(|data| std::path::absolute(data.join(OWN_FOLDER)).ok());
    let found = own
        .into_iter()
        .chain(prefixes)
        .flat_map(|prefix| folders_of(&prefix))
        .find_map(|own| library_in(&own));
    found.context("ONNX Runtime was not found")
}

/// Where an installation, a Python environment or an unpacked wheel at `prefix` would have the library.
fn folders_of(prefix: &Path) -> Vec<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", consts::ARCH);
    let own =
        ["", IN_WHEEL, "lib", "lib64", &multiarch, "Library/bin"].map(|folder| prefix.join(folder));
    let pythons = children(&prefix.join("lib"), "python")
        .into_iter()
        .chain([prefix.join("Lib")]);
    let wheels = pythons.flat_map(|python| {
        ["site-packages", "dist-packages"].map(|own| python.join(own).join(IN_WHEEL))
    });
    own.into_iter().chain(wheels).collect()
}

/// `libonnxruntime.so.1.23.0`, `libonnxruntime.1.23.0.dylib`, `onnxruntime.dll` and the like.
fn library_in(folder: &Path) -> Option<PathBuf> {
    let is_library = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().contains(consts::DLL_SUFFIX))
            && path.is_file()
    };
    children(folder, &format!("{}onnxruntime.", consts::DLL_PREFIX))
        .into_iter()
        .find(is_library)
}

/// The entries whose names begin with `prefix`, later names first.
fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| {
        entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(prefix.as_bytes())
    });
    let mut paths: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
    paths.sort_by(|one, other| other.cmp(one));
    paths
}
