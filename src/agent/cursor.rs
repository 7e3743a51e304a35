//! Cursor. `postToolUse` replaces the results of MCP tools alone.

use super::{
    Adapter, Echo, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::McpCall,
};
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter {
    id: "cursor",
    name: "Cursor",
    setup,
    answer,
    echo: Some(ECHO),
};
const ECHO: Echo = Echo {
    in_event: &["tool_output"],
    in_reply: &["updated_mcp_tool_output"],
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

fn answer(shrinker: &mut Shrinker, event: Value) -> Option<Value> {
    let tool = event["tool_name"]
        .as_str()?
        .strip_prefix("MCP:")
        .filter(|_| event["hook_event_name"] == "postToolUse")?;
    let mut result: Value = serde_json::from_str(event["tool_output"].as_str()?).ok()?;
    result["content"] = shrinker.mcp(
        McpCall::new(tool, &event["tool_input"], 0),
        result.get("content")?,
    )?;
    Some(json!({ "updated_mcp_tool_output": result }))
}
