//! The Model Context Protocol over stdio: our own server, and a wrapper for another.

mod compress;
mod manage;
pub mod own;
pub mod result;
mod retrieve;
pub mod server;
mod structured;
mod tools;
pub mod wrapper;

pub use tools::Access;
