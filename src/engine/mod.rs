//! Engines: pure functions from a document and their own settings to proposed rewrites.
//!
//! An engine is one file with a `KIND`, declared here as a module and named in the list below.

pub mod aggressive;
pub mod budget;
pub mod caveman;
pub mod ccr;
pub mod codex;
mod context;
pub mod descriptions;
pub mod glyph;
pub mod guard;
pub mod headroom;
pub mod ionizer;
mod kind;
pub mod lite;
pub mod llmlingua;
mod registry;
mod retrieval;
mod rewrite;
pub mod rtk;
mod sample;
pub mod session_dedup;
pub mod snapshot;
pub mod sparse_numbers;
pub mod thin_code;
pub mod ultra;

pub use context::{Context, History, ProseLimits, Reach, Resources, Store};
pub use kind::{Engine, Kind, Order, Traits};
pub use rewrite::Rewrite;

// In the order in which they are best applied. After a colon stands the key of the engine's table in the settings.
registry::engines! {
    snapshot: "mcpAccessibility",
    rtk: "rtk",
    codex: "codexResponses",
    ionizer: "ionizer",
    headroom: "headroom",
    lite: "lite",
    descriptions,
    caveman: "caveman",
    aggressive: "aggressive",
    llmlingua: "llmlingua",
    ultra: "ultra",
    thin_code,
    ccr: "ccr",
    glyph: "omniglyph",
    session_dedup: "sessionDedup",
    sparse_numbers,
}

pub fn find(id: &str) -> Option<&'static Kind> {
    ENGINES
        .iter()
        .copied()
        .find(|kind| kind.id.eq_ignore_ascii_case(id))
}
