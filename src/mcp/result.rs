//! The one way for another server's result, whether the wrapper or an agent's hook has it.

use super::own;
use crate::{Compressor, Input, Options, Stats, document::wire::tools, text::json::Node};

pub struct Shrunk {
    pub json: String,
    pub stats: Stats,
}

/// Whether the call shows a file or a saved original, or is to one of our own tools.
pub fn must_stay_exact(tool: &str, arguments: &Node) -> bool {
    let source = tools::source(tool, arguments);
    let is_exact =
        own::is_tool(tool) || source.must_stay_exact() || own::asks_for_original(&source.command);
    if is_exact {
        log::debug!("the tool's result stays exact: it is a file, an original or our own");
    }
    is_exact
}

/// Filters the texts in a result, or in the response that holds it. Nothing is cut, and every other byte stays.
pub fn shrink(compressor: &Compressor, options: &Options, json: &str) -> Option<Shrunk> {
    let options = Options {
        input: Input::Mcp,
        ..options.clone()
    };
    let compressed = compressor.compress(json.as_bytes(), &options).ok()?;
    Some(Shrunk {
        json: String::from_utf8(compressed.output.into_owned()).ok()?,
        stats: compressed.stats,
    })
}
