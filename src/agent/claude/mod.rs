//! Claude Code. `PostToolUse` replaces the results of calls that succeed; `failure` deals with the rest.

pub mod failure;

use super::{
    Adapter, Shrinker,
    json::{Lookup, Object},
    setup::{Part, Place, Program, Setup},
    shrink::{Limits, McpCall, Output},
    spill,
};
use crate::{document::wire::tools, text::json::Node};
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter {
    id: "claude",
    name: "Claude Code",
    setup,
    answer,
};

/// Claude Code moves longer output to a file, unless the user has set another limit.
const SHELL_LIMIT: usize = 30_000;
/// What the model gets of longer output: its start, and the path of a file.
const PREVIEW: usize = 2_200;
/// Claude Code moves a longer result of an MCP tool to a file.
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

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    match &*event.string_at("hook_event_name")? {
        "SessionStart" => {
            failure::set_trap();
            None
        }
        "PostToolUse" => after_tool(shrinker, event),
        _ => None,
    }
}

fn after_tool(shrinker: &Shrinker, event: &Node) -> Option<String> {
    let tool = event.string_at("tool_name")?;
    let arguments = event.at("tool_input");
    let response = event.get("tool_response")?;
    let updated = if tool.starts_with("mcp__") {
        mcp(shrinker, &tool, arguments, response)?
    } else if response.get("stdout").is_some() {
        shell(shrinker, &tools::command(&tool, arguments)?, response)?
    } else {
        search(shrinker, &tools::command(&tool, arguments)?, response)?
    };
    let output = Object::default()
        .with("hookEventName", json!("PostToolUse"))
        .with("updatedToolOutput", updated);
    Some(
        Object::default()
            .with("hookSpecificOutput", output)
            .to_string(),
    )
}

/// The response is one text, or a list of content blocks.
fn mcp(shrinker: &Shrinker, tool: &str, arguments: &Node, response: &Node) -> Option<String> {
    let call = |text_bytes| McpCall {
        tool,
        arguments,
        limits: mcp_limits(text_bytes),
    };
    if let Some(text) = response.string() {
        let text = shrinker.mcp_text(call(text.len()), &text)?;
        return Some(json!(text).to_string());
    }
    let blocks = response.items().iter();
    let texts = blocks.filter_map(|block| block.string_at("text"));
    shrinker.mcp_blocks(call(texts.map(|text| text.len()).sum()), response)
}

fn mcp_limits(text_bytes: usize) -> Limits {
    if text_bytes > MCP_LIMIT {
        Limits::showing(PREVIEW).with_room(MCP_LIMIT)
    } else {
        Limits::showing(MCP_LIMIT)
    }
}

fn shell(shrinker: &Shrinker, command: &str, response: &Node) -> Option<String> {
    if response.at("isImage").is_true() || response.string_at("backgroundTaskId").is_some() {
        return None;
    }
    let stdout = response.string_at("stdout")?;
    let spilled;
    let output = match response.string_at("persistedOutputPath") {
        Some(path) => {
            spilled = spill::read(&*path)?;
            // What is left in `stdout` has the length of the limit, whatever the user set that to.
            Output::spilled(&spilled, command, stdout.chars().count(), PREVIEW)
        }
        None => Output::accepted(&stdout, command, SHELL_LIMIT),
    };
    let text = shrinker.output(output)?;
    let updated = Object::copy_of(response)
        .with("stdout", json!(text))
        // With these the model would get the first 2 KB alone.
        .without_keys_starting("persistedOutput");
    Some(updated.to_string())
}

fn search(shrinker: &Shrinker, command: &str, response: &Node) -> Option<String> {
    if let Some(content) = response.string_at("content") {
        let text = shrinker.output(found(&content, command))?;
        return Some(
            Object::copy_of(response)
                .with("content", json!(text))
                .to_string(),
        );
    }
    let names = response.list("filenames").iter().map(Node::string);
    let listing = names.collect::<Option<Vec<_>>>()?.join("\n");
    let names: Value = shrinker.output(found(&listing, "find"))?.lines().collect();
    Some(
        Object::copy_of(response)
            .with("filenames", names)
            .to_string(),
    )
}

fn found<'a>(text: &'a str, command: &'a str) -> Output<'a> {
    if text.chars().count() > SEARCH_LIMIT {
        Output::spilled(text.as_bytes(), command, SEARCH_LIMIT, PREVIEW)
    } else {
        Output::accepted(text, command, SEARCH_LIMIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_its_limit_the_model_would_read_a_preview() {
        assert_eq!(mcp_limits(MCP_LIMIT).shown, Some(MCP_LIMIT));
        assert_eq!(mcp_limits(MCP_LIMIT + 1).shown, Some(PREVIEW));
        let shown_of_search = |length| found(&"a".repeat(length), "find").limits.shown;
        assert_eq!(shown_of_search(SEARCH_LIMIT), Some(SEARCH_LIMIT));
        assert_eq!(shown_of_search(SEARCH_LIMIT + 1), Some(PREVIEW));
    }
}
