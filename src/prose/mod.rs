//! Prose: what is protected in it, the rules and the scores that shorten it, and output styles.

pub mod heuristic;
pub mod protected;
pub mod rules;
pub mod scored;
mod settings;
mod share;
pub mod styles;
pub mod summary;

pub use rules::spec::Intensity;
pub use settings::{Code, Languages, Settings};
pub use share::Share;
