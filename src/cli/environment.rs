//! The one variable that this program sets for itself, and keeps from the programs that it starts.

use crate::model::runtime::NO_TELEMETRY;
use std::{
    env,
    ffi::{OsStr, OsString},
    process::Command,
    sync::OnceLock,
};

/// The value that the variable had when the program started.
static INHERITED: OnceLock<Option<OsString>> = OnceLock::new();

/// Keeps ONNX Runtime, if it is loaded later, from reporting to its makers.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn forbid_telemetry() {
    INHERITED.get_or_init(|| env::var_os(NO_TELEMETRY));
    // SAFETY: the caller has no other thread.
    unsafe { env::set_var(NO_TELEMETRY, "1") };
}

/// A command that gets the environment which this program got.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    if let Some(inherited) = INHERITED.get() {
        match inherited {
            Some(value) => command.env(NO_TELEMETRY, value),
            None => command.env_remove(NO_TELEMETRY),
        };
    }
    command
}
