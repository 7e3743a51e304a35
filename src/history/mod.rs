//! What a conversation already holds, and the references that point to it.

pub mod index;
pub mod lines;
pub mod reference;
