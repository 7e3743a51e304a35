//! Rules that shorten prose, by language: the built-in packs and the user's.

pub mod builtin;
pub mod check;
pub mod editor;
pub mod layout;
mod phrases;
pub mod spec;
pub mod user;
