//! The tests of the binary and the library as users call them, with a module for each topic.

mod corpus;
#[cfg(unix)]
mod docs;
mod doctor;
mod eval;
mod filter;
mod generated;
mod hook;
#[cfg(unix)]
mod init;
mod layers;
mod library;
mod llmlingua;
mod long;
mod lossy;
mod mcp;
mod memory;
mod omniglyph;
mod payloads;
#[cfg(unix)]
mod process;
mod prose;
mod regression;
mod scripts;
#[cfg(all(feature = "serve", unix))]
mod serve;
mod settings;
mod show;
mod stats;
mod stored;
mod support;
mod user_filters;
