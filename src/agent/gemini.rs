//! Gemini CLI. An `AfterTool` hook can replace a result only with an error, which is true of a failing command alone.

use super::{
    Adapter, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::{self, Output},
};
use crate::document::wire::envelope::Envelope;
use serde_json::{Value, json};

pub const ADAPTER: Adapter = Adapter {
    id: "gemini",
    name: "Gemini CLI",
    setup,
    answer,
    echo: None,
};

/// Gemini CLI cuts at 40,000 characters, its envelope included.
const LIMIT: usize = 39_800;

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

fn answer(shrinker: &mut Shrinker, event: Value) -> Option<Value> {
    let response = &event["tool_response"];
    // An error may be a request to widen the sandbox, which must reach the user.
    if event["hook_event_name"] != "AfterTool"
        || event["tool_name"] != "run_shell_command"
        || !response["error"].is_null()
    {
        return None;
    }
    let (envelope, body) = Envelope::open(response["llmContent"].as_str()?.into());
    let status = envelope
        .wrap("\n")
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok());
    let command = shrink::command_of("run_shell_command", &event["tool_input"])?;
    let output = Output::uncut(body.as_bytes(), &command, LIMIT)
        .exited(Some(status.filter(|&status| status != 0)?));
    Some(json!({ "decision": "deny", "reason": envelope.wrap(&shrinker.output(output)?) }))
}
