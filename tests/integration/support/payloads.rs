//! One conversation in each wire format.

use omnicompress::{Compressor, Options, Stats};
use serde_json::{Value, json};

pub const FORMATS: [&str; 4] = ["chat", "anthropic", "responses", "gemini"];

pub fn source_file() -> String {
    (0..30)
        .map(|n| format!("    total_{n} = price_{n} * quantity_{n} + shipping  # step {n}\n"))
        .collect()
}

/// A long line that no lossless engine can shorten.
pub fn notes(page: usize) -> String {
    (0..200).map(|n| format!("note{page}x{n} ")).collect()
}

pub fn compress(body: &Value, options: &Options) -> (Value, Stats) {
    let text = body.to_string();
    let compressed = Compressor::default()
        .compress(text.as_bytes(), options)
        .unwrap();
    (
        serde_json::from_slice(&compressed.output).unwrap(),
        compressed.stats,
    )
}

/// A request in which the agent ran each command and got its output.
pub fn conversation(format: &str, runs: &[(String, String)]) -> Value {
    let (system, task) = (
        "You are a careful engineer.  \n\n\n\nPlease be brief.",
        "Could you please fix the tax rounding?",
    );
    let turns = runs.iter().enumerate().flat_map(|(n, (command, output))| {
        let (id, arguments) = (format!("call_{n}"), json!({ "command": command }));
        match format {
            "chat" => [
                json!({ "role": "assistant", "content": null, "tool_calls": [{ "id": id, "type": "function", "function": { "name": "bash", "arguments": arguments.to_string() } }] }),
                json!({ "role": "tool", "tool_call_id": id, "content": output }),
            ],
            "anthropic" => [
                json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "Bash", "input": arguments }] }),
                json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": [{ "type": "text", "text": output }] }] }),
            ],
            "responses" => [
                json!({ "type": "function_call", "call_id": id, "name": "shell_command", "arguments": arguments.to_string() }),
                json!({ "type": "function_call_output", "call_id": id, "output": output }),
            ],
            "interactions" => [
                json!({ "type": "function_call", "id": id, "name": "bash", "arguments": arguments }),
                json!({ "type": "function_result", "call_id": id, "result": [{ "type": "text", "text": output }] }),
            ],
            "converse" => [
                json!({ "role": "assistant", "content": [{ "toolUse": { "toolUseId": id, "name": "bash", "input": arguments } }] }),
                json!({ "role": "user", "content": [{ "toolResult": { "toolUseId": id, "content": [{ "text": output }] } }] }),
            ],
            "ai-sdk" => [
                json!({ "role": "assistant", "content": [{ "type": "tool-call", "toolCallId": id, "toolName": "bash", "input": arguments }] }),
                json!({ "role": "tool", "content": [{ "type": "tool-result", "toolCallId": id, "toolName": "bash", "output": { "type": "text", "value": output } }] }),
            ],
            "ollama" => [
                json!({ "role": "assistant", "content": "", "tool_calls": [{ "function": { "name": "bash", "arguments": arguments } }] }),
                json!({ "role": "tool", "tool_name": "bash", "content": output }),
            ],
            _ => [
                json!({ "role": "model", "parts": [{ "functionCall": { "name": "run_shell_command", "args": arguments } }] }),
                json!({ "role": "user", "parts": [{ "functionResponse": { "name": "run_shell_command", "response": { "output": output } } }] }),
            ],
        }
    });
    let after = |first: Vec<Value>| first.into_iter().chain(turns.clone()).collect::<Value>();
    let user = json!({ "role": "user", "content": task });
    match format {
        "chat" => {
            json!({ "model": "gpt-5", "messages": after(vec![json!({ "role": "system", "content": system }), user]) })
        }
        "anthropic" => {
            json!({ "model": "claude-sonnet-4-5", "max_tokens": 100, "system": system, "messages": after(vec![user]) })
        }
        "responses" => {
            json!({ "model": "gpt-5", "instructions": system, "input": after(vec![user]) })
        }
        "interactions" => {
            let user =
                json!({ "type": "user_input", "content": [{ "type": "text", "text": task }] });
            json!({ "model": "gemini-3.8-flash", "system_instruction": system, "input": after(vec![user]) })
        }
        "converse" => {
            let user = json!({ "role": "user", "content": [{ "text": task }] });
            json!({ "modelId": "eu.anthropic.claude-opus-5", "system": [{ "text": system }], "messages": after(vec![user]) })
        }
        "ai-sdk" => json!({ "instructions": system, "messages": after(vec![user]) }),
        "ollama" => json!({ "model": "llama4", "messages": after(vec![user]) }),
        _ => {
            json!({ "systemInstruction": { "parts": [{ "text": system }] }, "contents": after(vec![json!({ "role": "user", "parts": [{ "text": task }] })]) })
        }
    }
}

pub fn turns(body: &Value) -> &Vec<Value> {
    ["messages", "input", "contents"]
        .iter()
        .find_map(|key| body[key].as_array())
        .unwrap()
}
