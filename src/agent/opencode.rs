//! OpenCode, which has plugins in place of hooks. Ours sends `{tool, args, result}` and applies the reply to `result`.

use super::{
    Adapter, Echo, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::{self, McpCall, Output},
};
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter {
    id: "opencode",
    name: "OpenCode",
    setup,
    answer,
    echo: Some(ECHO),
};
const ECHO: Echo = Echo {
    in_event: &["result"],
    in_reply: &[],
};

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

fn answer(shrinker: &mut Shrinker, event: Value) -> Option<Value> {
    let (tool, arguments, result) = (event["tool"].as_str()?, &event["args"], &event["result"]);
    if let Some(blocks) = result.get("content") {
        return Some(
            json!({ "content": shrinker.mcp(McpCall::new(tool, arguments, LIMIT), blocks)? }),
        );
    }
    let (command, metadata) = (shrink::command_of(tool, arguments)?, &result["metadata"]);
    let (shown, exit_code) = (
        result["output"].as_str()?,
        shrink::exit_code(&metadata["exit"]),
    );
    let text = match metadata["outputPath"].as_str() {
        // The note that a command was stopped is not in the file.
        Some(_) if tool == "bash" && exit_code.is_none() => None,
        Some(path) => shrinker.output(
            Output::spilled(&shrink::read_spill(path)?, &command, LIMIT, shown.len())
                .exited(exit_code),
        ),
        None => shrinker.output(Output::accepted(shown, &command, LIMIT).exited(exit_code)),
    }?;
    Some(json!({ "output": text }))
}
