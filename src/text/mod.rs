//! Text as such: encodings, lines, JSON spans, fences, secrets, and messages about mistakes in it.

pub mod digest;
pub mod encoding;
pub mod fence;
pub mod gutter;
pub mod json;
pub mod keys;
pub mod line;
pub mod mistakes;
pub mod path;
pub mod redact;
