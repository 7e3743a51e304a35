//! Claude Code. `PostToolUse` replaces the results of calls that succeed; `failure` deals with the rest.

pub mod failure;

use super::{
    Adapter, Echo, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::{self, McpCall, Output},
};
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter {
    id: "claude",
    name: "Claude Code",
    setup,
    answer,
    echo: Some(ECHO),
};
const ECHO: Echo = Echo {
    in_event: &["tool_response"],
    in_reply: &["hookSpecificOutput", "updatedToolOutput"],
};

const SHELL_LIMIT: usize = 30_000;
/// What the model gets of longer output: its start, and the path of a file.
const PREVIEW: usize = 2_200;
const MCP_LIMIT: usize = 50_000;
/// Of 20,000, less room for the lines that Claude Code adds.
const SEARCH_LIMIT: usize = 19_900;

fn setup(place: &Place, program: &Program) -> Setup {
    let hooks = json!([{ "type": "command", "command": program.hook(ADAPTER.id), "timeout": 30 }]);
    let entries = vec![
        (
            "PostToolUse",
            json!({ "matcher": "^(Bash|PowerShell|Grep|Glob|mcp__.*)$", "hooks": hooks }),
        ),
        ("SessionStart", json!({ "hooks": hooks })),
    ];
    let path = place
        .folder(".claude", "CLAUDE_CONFIG_DIR")
        .join("settings.json");
    Setup {
        parts: vec![(
            path,
            Part::Hooks {
                entries,
                version: None,
            },
        )],
        notes: vec![],
    }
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
        let mut call = McpCall::new(tool, arguments, MCP_LIMIT);
        if text_length(&response) > MCP_LIMIT {
            (call.limit, call.room) = (PREVIEW, MCP_LIMIT);
        }
        response = match response.as_str() {
            Some(text) => shrinker.mcp_text(call, text)?.into(),
            None => shrinker.mcp(call, &response)?,
        };
    } else if response.get("stdout").is_some() {
        shell(
            shrinker,
            &shrink::command_of(tool, arguments)?,
            &mut response,
        )?;
    } else {
        search(
            shrinker,
            &shrink::command_of(tool, arguments)?,
            &mut response,
        )?;
    }
    Some(
        json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": response } }),
    )
}

fn shell(shrinker: &mut Shrinker, command: &str, response: &mut Value) -> Option<()> {
    if response["isImage"] == true || response["backgroundTaskId"].is_string() {
        return None;
    }
    let stdout = response["stdout"].as_str()?;
    let text = match response["persistedOutputPath"].as_str() {
        // What is left in `stdout` has the length of the limit, whatever the user set that to.
        Some(path) => shrinker.output(Output::spilled(
            &shrink::read_spill(path)?,
            command,
            stdout.chars().count(),
            PREVIEW,
        )),
        None => shrinker.output(Output::accepted(stdout, command, SHELL_LIMIT)),
    }?;
    response["stdout"] = text.into();
    // With these the model would get the first 2 KB alone.
    response
        .as_object_mut()?
        .retain(|key, _| !key.starts_with("persistedOutput"));
    Some(())
}

fn search(shrinker: &mut Shrinker, command: &str, response: &mut Value) -> Option<()> {
    if let Some(content) = response["content"].as_str() {
        response["content"] = shrinker.output(found(content, command))?.into();
    } else {
        let names: Option<Vec<&str>> = response["filenames"]
            .as_array()?
            .iter()
            .map(Value::as_str)
            .collect();
        let listing = shrinker.output(found(&names?.join("\n"), "find"))?;
        response["filenames"] = listing.lines().collect();
    }
    Some(())
}

fn found<'a>(text: &'a str, command: &'a str) -> Output<'a> {
    match text.chars().count() > SEARCH_LIMIT {
        true => Output::spilled(text.as_bytes(), command, SEARCH_LIMIT, PREVIEW),
        false => Output::accepted(text, command, SEARCH_LIMIT),
    }
}

fn text_length(result: &Value) -> usize {
    match result {
        Value::Array(blocks) => blocks.iter().map(|block| text_length(&block["text"])).sum(),
        text => text.as_str().map_or(0, str::len),
    }
}
