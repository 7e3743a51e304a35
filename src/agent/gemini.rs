//! Gemini CLI. An `AfterTool` hook can replace a result only with an error, which is true of a failing command alone.

use super::{
    Adapter, Shrinker,
    json::Lookup,
    setup::{Part, Place, Program, Setup},
    shrink::Output,
};
use crate::{
    document::wire::{envelope::Envelope, tools},
    text::json::Node,
};
use serde_json::json;

pub const ADAPTER: Adapter = Adapter {
    id: "gemini",
    name: "Gemini CLI",
    setup,
    answer,
};

/// Gemini CLI cuts at 40,000 characters, its envelope included.
const LIMIT: usize = 39_800;
const SHELL_TOOL: &str = "run_shell_command";

fn setup(place: &Place, program: &Program) -> Setup {
    let hooks =
        json!([{ "name": "omnicompress", "type": "command", "command": program.hook(ADAPTER.id) }]);
    let entries = vec![(
        "AfterTool",
        json!({ "matcher": "^run_shell_command$", "hooks": hooks }),
    )];
    let root = place
        .global_variable("GEMINI_CLI_HOME")
        .unwrap_or_else(|| place.root.clone());
    let memory = root.join(if place.is_global {
        ".gemini/GEMINI.md"
    } else {
        "GEMINI.md"
    });
    let hook = (
        root.join(".gemini/settings.json"),
        Part::Hooks {
            entries,
            version: None,
        },
    );
    let note = "Gemini CLI has no safe hook for commands that succeed, so GEMINI.md asks the model to use `omnicompress run`.";
    let notes = if place.instructs {
        vec![note, super::setup::RUN_IS_ANOTHER_COMMAND]
    } else {
        vec![]
    };
    Setup {
        parts: vec![hook, (memory, Part::Instruction { header: "" })],
        notes,
    }
}

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    if !event.at("hook_event_name").is_text("AfterTool")
        || !event.at("tool_name").is_text(SHELL_TOOL)
    {
        return None;
    }
    let response = event.at("tool_response");
    // An error may be a request to widen the sandbox, which must reach the user.
    if !response.at("error").is_null() {
        return None;
    }
    let content = response.string_at("llmContent")?;
    let (envelope, body) = Envelope::open(content);
    let exit_code = exit_code_in(&envelope)?;
    if exit_code == 0 {
        return None;
    }
    let command = tools::command(SHELL_TOOL, event.at("tool_input"))?;
    let output = Output::uncut(body.as_bytes(), &command, LIMIT).exited(Some(exit_code));
    let text = shrinker.output(output)?;
    Some(json!({ "decision": "deny", "reason": envelope.wrap(&text) }).to_string())
}

fn exit_code_in(envelope: &Envelope) -> Option<i32> {
    let without_output = envelope.wrap("\n");
    let mut lines = without_output.lines().rev();
    lines.find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok())
}
