//! One conversation in each wire format.

use serde_json::{Value, json};

pub const FORMATS: [&str; 4] = ["chat", "anthropic", "responses", "gemini"];

pub fn source_file() -> String {
    (0..30)
        .map(|n| format!("    total_{n} = price_{n} * quantity_{n} + shipping  # step {n}\n"))
        .collect()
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
