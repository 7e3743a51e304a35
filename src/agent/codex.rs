//! Codex. A `PostToolUse` hook's stop reason takes the place of the whole result, exit status included.
//! The event lacks that status, so it is read from the transcript; without it the result is left alone.
//! In code mode the model reads what its own script prints, which no hook can change, so it gets the instruction.

use super::{
    Adapter, Shrinker,
    setup::{self, Part, Place, Program, Setup},
    shrink::{self, McpCall, Output},
};
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    time::{Duration, Instant},
};

pub const ADAPTER: Adapter = Adapter {
    id: "codex",
    name: "Codex",
    setup,
    answer,
    echo: None,
};

const LIMIT: usize = 40_000;
/// Codex cuts a hook's text at 10,000 bytes. The rest is for the lines that we put first.
const ROOM: usize = 9_800;
const CUT_BY_CODEX: &str = "Warning: truncated output";
const CUT_IN_TRANSCRIPT: &str = "... command output truncated for persistence ...";
/// The transcript is written in the background. Shorter output is not worth a wait.
const PATIENCE: Duration = Duration::from_millis(250);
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

fn answer(shrinker: &mut Shrinker, event: Value) -> Option<Value> {
    if event["hook_event_name"] == "SessionStart" {
        let context = setup::INSTRUCTION
            .lines()
            .filter(|line| !line.starts_with("<!--"))
            .collect::<Vec<_>>()
            .join(" ");
        return Some(
            json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": context } }),
        );
    }
    let is_scripted = event["tool_use_id"].as_str()?.starts_with("exec-");
    let tool = event["tool_name"]
        .as_str()
        .filter(|_| event["hook_event_name"] == "PostToolUse" && !is_scripted)?;
    let text = if tool == "Bash" {
        shell(shrinker, &event)?
    } else {
        mcp(shrinker, tool, &event)?
    };
    Some(json!({ "continue": false, "stopReason": text }))
}

fn shell(shrinker: &mut Shrinker, event: &Value) -> Option<String> {
    let (shown, command) = (
        event["tool_response"].as_str()?,
        shrink::command_of("Bash", &event["tool_input"])?,
    );
    let patience = if shown.len() < WORTH_A_WAIT {
        Duration::ZERO
    } else {
        PATIENCE
    };
    let execution = execution(
        event["transcript_path"].as_str()?,
        event["tool_use_id"].as_str()?,
        patience,
    )?;
    let exit_code = shrink::exit_code(&execution["exit_code"])?;
    let (mut output, mut warning) = (
        Output {
            room: ROOM,
            ..Output::accepted(shown, &command, LIMIT)
        },
        "",
    );
    if shown.starts_with(CUT_BY_CODEX) {
        let recorded = execution["aggregated_output"].as_str()?;
        // The model may have asked for less than the usual limit.
        output = Output::spilled(
            recorded.as_bytes(),
            &command,
            ROOM.min(shown.len()),
            shown.len(),
        );
        if recorded.contains(CUT_IN_TRANSCRIPT) {
            // No whole original exists for a marker to point to.
            (output.budget, warning) = (None, &shown[..shown.find("\n\n")? + 2]);
        }
    }
    let text = shrinker.output(output.exited(Some(exit_code)))?;
    Some(format!(
        "Process exited with code {exit_code}\nOutput:\n{warning}{text}"
    ))
}

/// A stop reason is one text, so a result that holds anything else stays as it is.
fn mcp(shrinker: &mut Shrinker, tool: &str, event: &Value) -> Option<String> {
    let result = &event["tool_response"];
    let [block] = result["content"].as_array()?.as_slice() else {
        return None;
    };
    if !tool.starts_with("mcp__")
        || result["isError"] == true
        || !result["structuredContent"].is_null()
    {
        return None;
    }
    shrinker.mcp_text(
        McpCall {
            room: ROOM,
            ..McpCall::new(tool, &event["tool_input"], LIMIT)
        },
        block["text"].as_str()?,
    )
}

/// The transcript's record of a command that has ended.
fn execution(transcript: &str, id: &str, patience: Duration) -> Option<Value> {
    let (mut file, started) = (File::open(transcript).ok()?, Instant::now());
    loop {
        let found = [96 << 10, 4 << 20]
            .into_iter()
            .find_map(|length| find_execution(&tail(&mut file, length)?, id));
        if found.is_some() || started.elapsed() >= patience {
            return found;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn tail(file: &mut File, length: u64) -> Option<Vec<u8>> {
    let size = file.metadata().ok()?.len();
    let mut bytes = Vec::with_capacity(size.min(length) as usize);
    file.seek(SeekFrom::Start(size.saturating_sub(length)))
        .and_then(|_| file.read_to_end(&mut bytes))
        .ok()?;
    Some(bytes)
}

fn find_execution(lines: &[u8], id: &str) -> Option<Value> {
    memchr::memmem::rfind_iter(lines, &format!("\"{id}\"")).find_map(|at| {
        let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
        let mut record: Value = serde_json::Deserializer::from_slice(&lines[start..])
            .into_iter()
            .next()?
            .ok()?;
        let item = record.pointer_mut("/payload/item")?.take();
        (item["id"] == id && item["exit_code"].is_number()).then_some(item)
    })
}
