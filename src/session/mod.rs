//! What the interfaces share: finding the user's files, loading and reloading them, and recording calls.

#[cfg(feature = "cli")]
pub mod current;
mod filter_file;
#[cfg(feature = "cli")]
pub mod inventory;
mod load;
mod paths;
pub mod rule_files;
pub mod sources;
#[cfg(feature = "cli")]
mod usage;

#[cfg(feature = "cli")]
pub use usage::Usage;
