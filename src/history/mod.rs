//! What a conversation already holds, and the references that point to it.

mod anchor;
pub mod index;
pub mod lines;
pub mod names;
pub mod reference;
pub mod seen;
