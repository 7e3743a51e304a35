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
use std::env;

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

/// Whether OpenCode is in code mode, where it gives MCP results to a script and never to the model.
/// Only the environment turns that on.
fn is_in_code_mode() -> bool {
    let switch =
        env::var("OPENCODE_EXPERIMENTAL_CODE_MODE").or_else(|_| env::var("OPENCODE_EXPERIMENTAL"));
    switch.is_ok_and(|value| !matches!(&*value, "" | "0" | "false" | "no" | "n" | "off"))
}

/// Whether this process runs under an OpenCode in code mode, as its MCP servers do.
pub fn is_under_code_mode() -> bool {
    env::var_os("OPENCODE").is_some() && is_in_code_mode()
}

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    let tool = event.string_at("tool")?;
    let arguments = event.at("args");
    let result = event.at("result");
    if let Some(blocks) = result.get("content") {
        if is_in_code_mode() {
            return None;
        }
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
