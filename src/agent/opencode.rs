//! OpenCode, which has plugins in place of hooks. Ours sends `{tool, args, result}` and applies the reply to `result`.

use super::{
    Adapter, Shrinker,
    json::{Lookup, Object},
    setup::{Part, Place, Program, Setup},
    shrink::{Limits, McpCall, Output},
    spill,
};
use crate::{document::wire::tools, text::json::Node};
use serde_json::json;

pub const ADAPTER: Adapter = Adapter {
    id: "opencode",
    name: "OpenCode",
    setup,
    answer,
};

/// OpenCode moves longer output to a file, and shows its end.
const LIMIT: usize = 50 << 10;

fn setup(place: &Place, program: &Program) -> Setup {
    let settings = place
        .global_variable("XDG_CONFIG_HOME")
        .unwrap_or_else(|| place.root.join(".config"));
    let folder = if place.is_global {
        settings.join("opencode")
    } else {
        place.root.join(".opencode")
    };
    let plugin = include_str!("opencode.js").replace("\"PROGRAM\"", &json!(program.0).to_string());
    Setup {
        parts: vec![(folder.join("plugins/omnicompress.js"), Part::Plugin(plugin))],
        notes: vec![],
    }
}

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    let tool = event.string_at("tool")?;
    let arguments = event.at("args");
    let result = event.at("result");
    if let Some(blocks) = result.get("content") {
        let call = McpCall {
            tool: &tool,
            arguments,
            limits: Limits::showing(LIMIT),
        };
        let blocks = shrinker.mcp_blocks(call, blocks)?;
        return Some(Object::default().with("content", blocks).to_string());
    }
    let command = tools::command(&tool, arguments)?;
    let shown = result.string_at("output")?;
    let metadata = result.at("metadata");
    let exit_code = metadata.at("exit").exit_code();
    let spilled;
    let output = match metadata.string_at("outputPath") {
        // The note that a command was stopped is not in the file.
        Some(_) if tool == "bash" && exit_code.is_none() => return None,
        Some(path) => {
            spilled = spill::read(&*path)?;
            Output::spilled(&spilled, &command, LIMIT, shown.len())
        }
        None => Output::accepted(&shown, &command, LIMIT),
    };
    let text = shrinker.output(output.exited(exit_code))?;
    Some(json!({ "output": text }).to_string())
}
