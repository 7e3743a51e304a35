//! All that exists for the files, routes and names of RTK and OmniRoute.

pub mod filters;
pub mod locations;
#[cfg(feature = "cli")]
pub mod settings;
