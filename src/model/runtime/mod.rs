//! Loads ONNX Runtime, which the binary is not linked to.

mod library;

use super::Fault;
use anyhow::{Result, anyhow};
use library::{OWN_FOLDER, VARIABLE};
use ort::environment::Environment;
use std::{
    env,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// Microsoft's builds report to Microsoft from their start, before their API can say no, unless this is `1`.
pub const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";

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
            let path = library::find(data).map_err(|error| Fault::error(error, &remedy(data)))?;
            log::debug!("model: ONNX Runtime is {}", path.display());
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
    let mut target = String::new();
    if let Some(data) = data
        && let Ok(folder) = shlex::try_quote(&data.join(OWN_FOLDER).to_string_lossy())
    {
        target = format!(" --target {folder}");
    }
    format!("set {VARIABLE} to the library, or run: pip install --no-deps{target} onnxruntime")
}
