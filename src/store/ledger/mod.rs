//! The usage ledger: figures about each call, never content or arguments.
//! Files of JSON lines that are only appended to, in a folder whose name carries the format's version.

#[cfg(feature = "cli")]
mod entry;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod name;
#[cfg(feature = "cli")]
mod period;
#[cfg(feature = "cli")]
pub mod summary;

#[cfg(feature = "cli")]
pub use {
    entry::{Delivery, LedgerEntry, ProviderUsage, Via},
    files::Ledger,
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub max_total_mb: u64,
    /// How much of a command's output an unknown reader is taken to read; 0 for all of it.
    pub reader_limit_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            max_total_mb: 16,
            reader_limit_bytes: 30_000,
        }
    }
}
