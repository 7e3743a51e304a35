//! Copilot CLI. `postToolUse` replaces any result, and a command that fails is a result like any other.

use super::{
    Adapter, Echo, Shrinker,
    setup::{Part, Place, Program, Setup},
    shrink::{self, McpCall, Output},
};
use serde_json::{Value, json};
use std::path::Path;

pub const ADAPTER: Adapter = Adapter {
    id: "copilot",
    name: "Copilot CLI",
    setup,
    answer,
    echo: Some(ECHO),
};
const ECHO: Echo = Echo {
    in_event: &["toolResult"],
    in_reply: &["modifiedResult"],
};

/// Copilot CLI moves a result of over 20,480 bytes to a file, its last line included.
const LIMIT: usize = 20_400;
const SPILLED: &str = "Output too large to read at once";
/// Copilot CLI shortens the output of some tools by itself.
const COMPACTED: &str = "Shell output was automatically compacted";

fn setup(place: &Place, program: &Program) -> Setup {
    let (bash, powershell) = (
        program.posix_hook(ADAPTER.id),
        program.powershell_hook(ADAPTER.id),
    );
    let entries = vec![(
        "postToolUse",
        json!({ "type": "command", "bash": bash, "powershell": powershell }),
    )];
    let folder = place.folder(
        if place.is_global {
            ".copilot"
        } else {
            ".github"
        },
        "COPILOT_HOME",
    );
    let notes = if place.is_global {
        vec![]
    } else {
        vec!["Copilot CLI runs a project's hooks once you trust its folder."]
    };
    Setup {
        parts: vec![(
            folder.join("hooks/omnicompress.json"),
            Part::Hooks {
                entries,
                version: Some(1),
            },
        )],
        notes,
    }
}

fn answer(shrinker: &mut Shrinker, mut event: Value) -> Option<Value> {
    let mut result = event
        .get_mut("toolResult")
        .filter(|result| result["resultType"] == "success")?
        .take();
    if let Some(arguments) = event["toolArgs"].as_str() {
        event["toolArgs"] = serde_json::from_str(arguments).ok()?;
    }
    let (tool, arguments, text) = (
        event["toolName"].as_str()?,
        &event["toolArgs"],
        result["textResultForLlm"].as_str()?,
    );
    // An MCP tool is named SERVER-TOOL.
    result["textResultForLlm"] = match tool.contains('-') {
        true if text.starts_with(SPILLED) => return None,
        true => shrinker.mcp_text(McpCall::new(tool, arguments, LIMIT), text)?,
        false => output(
            shrinker,
            &shrink::command_of(tool, arguments).filter(|command| !command.is_empty())?,
            text,
        )?,
    }
    .into();
    Some(json!({ "modifiedResult": result }))
}

fn output(shrinker: &mut Shrinker, command: &str, text: &str) -> Option<String> {
    // The last line is `<shellId: 0 completed with exit code 1>`, or the like.
    let last = text
        .rfind("\n<")
        .filter(|&at| text.ends_with('>') && !text[at + 1..].contains('\n'));
    let (body, status) = text.split_at(last.unwrap_or(text.len()));
    let exit_code = status
        .rsplit_once("exit code ")
        .and_then(|(_, code)| code.trim_end_matches('>').parse().ok());
    let shrunk = match body.starts_with(SPILLED) {
        true => shrinker
            .output(Output::spilled(&spill(body)?, command, LIMIT, body.len()).exited(exit_code)),
        false if body.starts_with(COMPACTED) => None,
        false => shrinker.output(Output::accepted(body, command, LIMIT).exited(exit_code)),
    }?;
    Some(format!("{}{status}", shrunk.trim_end_matches('\n')))
}

/// A command could print such a notice too, so only Copilot's own files are opened.
fn spill(notice: &str) -> Option<Vec<u8>> {
    let path = Path::new(notice.lines().next()?.split_once("Saved to: ")?.1);
    let is_copilots = path.parent()? == std::env::temp_dir()
        && path
            .file_name()?
            .to_str()?
            .contains("-copilot-tool-output-");
    is_copilots.then(|| shrink::read_spill(path))?
}
