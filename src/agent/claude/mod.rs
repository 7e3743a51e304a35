//! Claude Code. `PostToolUse` replaces the results of calls that succeed; `failure` deals with the rest.

pub mod failure;

use super::{
    Adapter, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::{self, McpCall, Output},
};
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter { id: "claude", name: "Claude Code", setup, answer };

const SHELL_LIMIT: usize = 30_000;
/// What the model gets of longer output: its start, and the path of a file.
const PREVIEW: usize = 2_200;
const MCP_LIMIT: usize = 50_000;
const SEARCH_LIMIT: usize = 20_000;

fn setup(place: &Place, program: &Program) -> Setup {
    let hooks = json!([{ "type": "command", "command": program.hook(ADAPTER.id), "timeout": 30 }]);
    let entries = vec![
        ("PostToolUse", json!({ "matcher": "^(Bash|PowerShell|Grep|Glob|mcp__.*)$", "hooks": hooks })),
        ("SessionStart", json!({ "hooks": hooks })),
    ];
    let path = place.folder(".claude", "CLAUDE_CONFIG_DIR").join("settings.json");
    Setup { parts: vec![(path, Part::Hooks { entries, version: None })], notes: vec![] }
}

fn answer(shrinker: &mut Shrinker, mut event: Value) -> Option<Value> {
    match event["hook_event_name"].as_str()? {
        "SessionStart" => return failure::set_trap().and(None),
        "PostToolUse" => {}
        _ => return None,
    }
    let mut response = event.get_mut("tool_response")?.take();
    let (tool, arguments) = (event["tool_name"].as_str()?, &event["tool_input"]);
    if tool.starts_with("mcp__") {
        let call = McpCall::new(tool, arguments, MCP_LIMIT);
        response = match response.as_str() {
            Some(text) => shrinker.mcp_text(call, text)?.into(),
            None => shrinker.mcp(call, &response)?,
        };
    } else if response.get("stdout").is_some() {
        shell(shrinker, &shrink::command_of(tool, arguments)?, &mut response)?;
    } else {
        search(shrinker, &shrink::command_of(tool, arguments)?, &mut response)?;
    }
    Some(json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": response } }))
}

fn shell(shrinker: &mut Shrinker, command: &str, response: &mut Value) -> Option<()> {
    if response["isImage"] == true || response["backgroundTaskId"].is_string() {
        return None;
    }
    let stdout = response["stdout"].as_str()?;
    let text = match response["persistedOutputPath"].as_str() {
        // What is left in `stdout` has the length of the limit, whatever the user set that to.
        Some(path) => {
            shrinker.output(Output::spilled(&shrink::read_spill(path)?, command, stdout.chars().count(), PREVIEW))
        }
        None => shrinker.output(Output::accepted(stdout, command, SHELL_LIMIT)),
    }?;
    response["stdout"] = text.into();
    // With these the model would get the first 2 KB alone.
    response.as_object_mut()?.retain(|key, _| !key.starts_with("persistedOutput"));
    Some(())
}

fn search(shrinker: &mut Shrinker, command: &str, response: &mut Value) -> Option<()> {
    if let Some(content) = response["content"].as_str() {
        response["content"] = shrinker.output(Output::uncut(content.as_bytes(), command, SEARCH_LIMIT))?.into();
    } else {
        let names: Option<Vec<&str>> = response["filenames"].as_array()?.iter().map(Value::as_str).collect();
        let listing = shrinker.output(Output::uncut(names?.join("\n").as_bytes(), "find", SEARCH_LIMIT))?;
        response["filenames"] = listing.lines().collect();
    }
    Some(())
}
