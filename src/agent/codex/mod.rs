//! Codex. A `PostToolUse` hook's stop reason takes the place of the whole result, exit status included.
//! The event lacks that status, so it is read from the transcript; without it the result is left alone.
//! In code mode the model reads what its own script prints, which no hook can change, so it gets the instruction.

mod transcript;

use super::{
    Adapter, Shrinker,
    json::Lookup,
    setup::{self, Part, Place, Program, Setup},
    shrink::{Limits, McpCall, Output},
};
use crate::{document::wire::tools, text::json::Node};
use serde_json::json;
use std::time::Duration;

pub const ADAPTER: Adapter = Adapter {
    id: "codex",
    name: "Codex",
    setup,
    answer,
};

/// Codex cuts longer output in the middle.
const LIMIT: usize = 40_000;
/// Codex cuts a hook's text at 10,000 bytes. The rest is for the lines that we put first.
const ROOM: usize = 9_800;
const CUT_BY_CODEX: &str = "Warning: truncated output";
const CUT_IN_TRANSCRIPT: &str = "... command output truncated for persistence ...";
/// The transcript is written in the background, so a record may come late.
const PATIENCE: Duration = Duration::from_millis(250);
/// Fewer bytes of output have too little to save to hold the agent up for.
const WORTH_A_WAIT: usize = 1000;

fn setup(place: &Place, program: &Program) -> Setup {
    let hooks = json!([{ "type": "command", "command": program.hook(ADAPTER.id), "timeout": 30 }]);
    let mut entries = vec![(
        "PostToolUse",
        json!({ "matcher": "^(Bash|mcp__.*)$", "hooks": hooks }),
    )];
    let mut notes = vec!["Codex runs a new hook only once you trust it: type /hooks in Codex."];
    if place.instructs {
        // AGENTS.md would reach other agents too, whose hooks need no such help.
        entries.push(("SessionStart", json!({ "hooks": hooks })));
        let note = "Codex has no safe hook in code mode, so each session asks the model to use `omnicompress run`.";
        notes.extend([note, setup::RUN_IS_ANOTHER_COMMAND]);
    }
    let path = place.folder(".codex", "CODEX_HOME").join("hooks.json");
    Setup {
        parts: vec![(
            path,
            Part::Hooks {
                entries,
                version: None,
            },
        )],
        notes,
    }
}

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    match &*event.string_at("hook_event_name")? {
        "SessionStart" => Some(instruction()),
        "PostToolUse" => after_tool(shrinker, event),
        _ => None,
    }
}

fn instruction() -> String {
    let lines = setup::INSTRUCTION.lines();
    let lines: Vec<&str> = lines.filter(|line| !line.starts_with("<!--")).collect();
    let output = json!({ "hookEventName": "SessionStart", "additionalContext": lines.join(" ") });
    json!({ "hookSpecificOutput": output }).to_string()
}

fn after_tool(shrinker: &Shrinker, event: &Node) -> Option<String> {
    let id = event.string_at("tool_use_id")?;
    if id.starts_with("exec-") {
        log::debug!("a script in code mode made the call, and reads the result unchanged");
        return None;
    }
    let text = match &*event.string_at("tool_name")? {
        "Bash" => shell(shrinker, &id, event)?,
        tool if tool.starts_with("mcp__") => mcp(shrinker, tool, event)?,
        _ => return None,
    };
    Some(json!({ "continue": false, "stopReason": text }).to_string())
}

fn shell(shrinker: &Shrinker, id: &str, event: &Node) -> Option<String> {
    let shown = event.string_at("tool_response")?;
    let command = tools::command("Bash", event.at("tool_input"))?;
    let path = event.string_at("transcript_path")?;
    let execution = transcript::execution(&path, id, patience_for(shown.len()))?;

    let mut output = Output::accepted(&shown, &command, LIMIT);
    output.limits.room = Some(ROOM);
    let mut warning = "";
    if shown.starts_with(CUT_BY_CODEX) {
        let recorded = execution.output.as_ref()?;
        // The model may have asked for less than the usual limit.
        let limit = ROOM.min(shown.len());
        output = Output::spilled(recorded.as_bytes(), &command, limit, shown.len());
        if recorded.contains(CUT_IN_TRANSCRIPT) {
            // No whole original exists for a marker to point to.
            output.cut_to = None;
            warning = &shown[..shown.find("\n\n")? + "\n\n".len()];
        }
    }
    let exit_code = execution.exit_code;
    let text = shrinker.output(output.exited(Some(exit_code)))?;
    Some(format!(
        "Process exited with code {exit_code}\nOutput:\n{warning}{text}"
    ))
}

fn patience_for(output_bytes: usize) -> Duration {
    if output_bytes < WORTH_A_WAIT {
        Duration::ZERO
    } else {
        PATIENCE
    }
}

/// A stop reason is one text, so a result that holds anything else stays as it is.
fn mcp(shrinker: &Shrinker, tool: &str, event: &Node) -> Option<String> {
    let result = event.at("tool_response");
    let [block] = result.list("content") else {
        return None;
    };
    if result.at("isError").is_true() || !result.at("structuredContent").is_null() {
        return None;
    }
    let call = McpCall {
        tool,
        arguments: event.at("tool_input"),
        limits: Limits::showing(LIMIT).with_room(ROOM),
    };
    shrinker.mcp_text(call, &block.string_at("text")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_output_is_waited_for() {
        assert_eq!(patience_for(WORTH_A_WAIT - 1), Duration::ZERO);
        assert_eq!(patience_for(WORTH_A_WAIT), PATIENCE);
    }
}
