//! Copilot CLI. `postToolUse` replaces any result, and a command that fails is a result like any other.

use super::{
    Adapter, Shrinker,
    json::{Lookup, Object},
    setup::{Part, Place, Program, Setup},
    shrink::{Limits, McpCall, Output},
    spill,
};
use crate::{
    document::wire::tools,
    text::json::{self, Node},
};
use serde_json::json;
use std::path::Path;

pub const ADAPTER: Adapter = Adapter {
    id: "copilot",
    name: "Copilot CLI",
    setup,
    answer,
};

/// Copilot CLI moves a result of over 20,480 bytes to a file, its last line included.
const LIMIT: usize = 20_400;
const SPILLED: &str = "Output too large to read at once";
/// Copilot CLI shortens the output of some tools by itself.
const COMPACTED: &str = "Shell output was automatically compacted";

fn setup(place: &Place, program: &Program) -> Setup {
    let bash = program.posix_hook(ADAPTER.id);
    let powershell = program.powershell_hook(ADAPTER.id);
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

fn answer(shrinker: &Shrinker, event: &Node) -> Option<String> {
    let result = event.at("toolResult");
    if !result.at("resultType").is_text("success") {
        return None;
    }
    let tool = event.string_at("toolName")?;
    let text = result.string_at("textResultForLlm")?;
    // The arguments come as JSON, or as JSON inside a string.
    let given = event.at("toolArgs");
    let arguments = given.string().unwrap_or(given.raw.into());
    let arguments = json::parse(&arguments).ok()?;
    // An MCP tool is named SERVER-TOOL.
    let text = if tool.contains('-') {
        mcp(shrinker, &tool, &arguments, &text)?
    } else {
        output(shrinker, &tools::command(&tool, &arguments)?, &text)?
    };
    let result = Object::copy_of(result).with("textResultForLlm", json!(text));
    Some(Object::default().with("modifiedResult", result).to_string())
}

fn mcp(shrinker: &Shrinker, tool: &str, arguments: &Node, text: &str) -> Option<String> {
    if text.starts_with(SPILLED) {
        return None;
    }
    let call = McpCall {
        tool,
        arguments,
        limits: Limits::showing(LIMIT),
    };
    shrinker.mcp_text(call, text)
}

fn output(shrinker: &Shrinker, command: &str, text: &str) -> Option<String> {
    let (body, status) = split_status(text);
    if command.is_empty() || body.starts_with(COMPACTED) {
        return None;
    }
    let exit_code = status
        .rsplit_once("exit code ")
        .and_then(|(_, code)| code.trim_end_matches('>').parse().ok());
    let spilled;
    let output = if body.starts_with(SPILLED) {
        spilled = read_spill(body)?;
        Output::spilled(&spilled, command, LIMIT, body.len())
    } else {
        Output::accepted(body, command, LIMIT)
    };
    let shrunk = shrinker.output(output.exited(exit_code))?;
    Some(format!("{}{status}", shrunk.trim_end_matches('\n')))
}

/// Splits off a last line such as `<shellId: 0 completed with exit code 1>`, with the line break before it.
fn split_status(text: &str) -> (&str, &str) {
    match text.rsplit_once('\n') {
        Some((body, last)) if last.starts_with('<') && last.ends_with('>') => {
            text.split_at(body.len())
        }
        _ => (text, ""),
    }
}

/// A command could print such a notice too, so only Copilot's own files are opened.
fn read_spill(notice: &str) -> Option<Vec<u8>> {
    let (_, path) = notice.lines().next()?.split_once("Saved to: ")?;
    let path = Path::new(path);
    let name = path.file_name()?.to_str()?;
    if path.parent()? != std::env::temp_dir() || !name.contains("-copilot-tool-output-") {
        log::debug!("the notice names a file that is not Copilot CLI's");
        return None;
    }
    spill::read(path)
}
