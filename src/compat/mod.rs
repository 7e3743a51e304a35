//! All that exists for the files, routes and names of RTK and OmniRoute.

#[cfg(feature = "cli")]
pub mod combos;
pub mod filters;
#[cfg(feature = "serve")]
pub mod header;
pub mod locations;
#[cfg(feature = "cli")]
mod names;
#[cfg(feature = "cli")]
mod output_mode;
#[cfg(feature = "serve")]
pub mod preview;
#[cfg(feature = "cli")]
pub mod reports;
#[cfg(feature = "cli")]
pub mod settings;
#[cfg(feature = "cli")]
pub mod tools;

/// Why a request in OmniRoute's terms cannot be met, with the message for its sender.
#[cfg(feature = "cli")]
#[derive(Debug)]
pub enum Rejection {
    Invalid(String),
    NotFound(String),
    Conflict(String),
}

/// `base` with the members of `more`.
#[cfg(feature = "cli")]
fn joined(mut base: serde_json::Value, more: serde_json::Value) -> serde_json::Value {
    crate::text::keys::merge(&mut base, more);
    base
}
