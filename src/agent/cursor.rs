//! Cursor. `postToolUse` replaces the results of MCP tools alone.

use super::{
    Adapter, Shrinker,
    json::{Lookup, Object},
    setup::{Part, Place, Program, Setup},
    shrink::{Limits, McpCall},
};
use crate::text::json::{self, Node};
use serde_json::json;

pub const ADAPTER: Adapter = Adapter {
    id: "cursor",
    name: "Cursor",
    setup,
    answer,
};

const RULE_HEADER: &str = "---\ndescription: Shorter command output\nalwaysApply: true\n---\n";

fn setup(place: &Place, program: &Program) -> Setup {
    let entries = vec![(
        "postToolUse",
        json!({ "command": program.hook(ADAPTER.id) }),
    )];
    let mut parts = vec![(
        place.root.join(".cursor/hooks.json"),
        Part::Hooks {
            entries,
            version: Some(1),
        },
    )];
    if place.is_global {
        let note = "Cursor has no safe hook for commands, and no file for global rules: only MCP results are covered. \
            For commands, run `omnicompress init cursor` in each project.";
        return Setup {
            parts,
            notes: vec![note],
        };
    }
    parts.push((
        place.root.join(".cursor/rules/omnicompress.mdc"),
        Part::Instruction {
            header: RULE_HEADER,
        },
    ));
    let note =
        "Cursor has no safe hook for commands, so a rule asks the model to use `omnicompress run`.";
    Setup {
        parts,
        notes: if place.instructs {
            vec![note, super::setup::RUN_IS_ANOTHER_COMMAND]
        } else {
            vec![]
        },
    }
}

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    if !event.at("hook_event_name").is_text("postToolUse") {
        return None;
    }
    let tool = event.string_at("tool_name")?;
    let call = McpCall {
        tool: tool.strip_prefix("MCP:")?,
        arguments: event.at("tool_input"),
        limits: Limits::UNKNOWN,
    };
    // The result is JSON inside a string.
    let result = event.string_at("tool_output")?;
    let result = json::parse(&result).ok()?;
    let blocks = shrinker.mcp_blocks(call, result.get("content")?)?;
    let result = Object::copy_of(&result).with("content", blocks);
    Some(
        Object::default()
            .with("updated_mcp_tool_output", result)
            .to_string(),
    )
}
