//! The Model Context Protocol over stdio: our own server, and a wrapper for another.

mod retrieve;
pub mod server;
mod settings;
mod structured;
mod tools;
pub mod wrapper;

pub use tools::is_own_tool;
