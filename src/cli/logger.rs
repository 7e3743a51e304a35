//! Writes what the library decides to standard error, when `OMNICOMPRESS_LOG` asks for that.

use super::warn;
use log::{LevelFilter, Log, Metadata, Record};
use std::env;

const CRATE_PREFIX: &str = "omnicompress::";

struct Logger;

pub fn start() {
    let Ok(level) = env::var("OMNICOMPRESS_LOG") else {
        return;
    };
    if level.is_empty() {
        return;
    }
    let Ok(filter) = level.trim().parse::<LevelFilter>() else {
        warn(format_args!(
            "OMNICOMPRESS_LOG is \"{level}\"; it may be debug or off"
        ));
        return;
    };
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(filter);
    }
}

impl Log for Logger {
    /// Dependencies are left out, since they may log headers and so keys.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(CRATE_PREFIX)
    }

    fn log(&self, record: &Record) {
        if let Some(module) = record.target().strip_prefix(CRATE_PREFIX) {
            warn(format_args!("[{module}] {}", record.args()));
        }
    }

    fn flush(&self) {}
}
