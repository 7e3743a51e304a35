//! Gemini Interactions, Bedrock, Ollama, the Vercel AI SDK and LangChain, and where a style goes.

use crate::support::{
    payloads::{compress, conversation, notes, source_file, turns},
    test_report,
};
use omnicompress::{Choice, Compressor, Input, Options};
use serde_json::{Value, json};

const FORMATS: [&str; 4] = ["interactions", "converse", "ai-sdk", "ollama"];

fn run(command: &str, output: String) -> (String, String) {
    (command.into(), output)
}

fn auto(body: &Value) -> Value {
    compress(body, &Options::default()).0
}

fn styled(body: &Value) -> Value {
    let options = Options {
        styles: vec!["terse-prose".into()],
        ..Options::default()
    };
    compress(body, &options).0
}

fn has_style(body: &Value, place: &str) -> bool {
    let text = body.pointer(place).and_then(Value::as_str);
    text.is_some_and(|text| text.contains("[OmniRoute Output Styles]"))
}

fn settings_file() -> String {
    let rows: Value = (0..12).map(|n| json!({ "port": n, "tls": true })).collect();
    serde_json::to_string_pretty(&rows).unwrap()
}

#[test]
fn a_report_is_filtered_and_a_file_stays_in_each_format() {
    let runs = [
        run("cat ports.json", settings_file()),
        run("cargo test", test_report()),
    ];
    for format in FORMATS {
        for input in [Input::Auto, Input::Payload] {
            let options = Options {
                input,
                ..Options::default()
            };
            let body = conversation(format, &runs);
            let (output, _) = compress(&body, &options);
            let (last, earlier) = turns(&output).split_last().unwrap();
            assert!(turns(&body).starts_with(earlier), "{format}");
            let last = last.to_string();
            assert!(
                last.contains("right: 108") && !last.contains("adds_item_7"),
                "{format}"
            );
        }
    }
}

#[test]
fn the_budget_drops_calls_with_their_results() {
    let runs: Vec<_> = (0..6)
        .map(|n| run(&format!("./notes {n}"), notes(n)))
        .collect();
    for format in FORMATS {
        let options = Options {
            budget: Some(1),
            ..Options::default()
        };
        let (output, stats) = compress(&conversation(format, &runs), &options);
        assert_eq!(stats.budget.unwrap().dropped_turns, 5, "{format}");
        let bare = turns(&conversation(format, &[])).len();
        let [call, result] = &turns(&output)[bare..] else {
            panic!("{output}");
        };
        assert!(call.to_string().contains("./notes 5") && result.to_string().contains("note5x0"));
    }
}

#[test]
fn results_that_are_objects_keep_their_shape_and_are_counted() {
    let object = json!({ "stdout": test_report(), "exitCode": 101, "log": notes(0) });
    for (format, place, value) in [
        ("interactions", "/input/2/result", object.clone()),
        (
            "converse",
            "/messages/2/content/0/toolResult/content/0",
            json!({ "json": object }),
        ),
        (
            "ai-sdk",
            "/messages/2/content/0/output",
            json!({ "type": "json", "value": object }),
        ),
    ] {
        let mut body = conversation(format, &[run("cargo test", String::new())]);
        *body.pointer_mut(place).unwrap() = value;
        let (output, stats) = compress(&body, &Options::default());
        let result = output.pointer(place).unwrap().to_string();
        assert!(
            !result.contains("adds_item_7") && result.contains(r#""exitCode":101"#),
            "{format}"
        );
        assert!(
            result.contains(&notes(0)) && stats.compressed_tokens > 600,
            "{format}"
        );
    }
}

#[test]
fn what_a_program_or_the_provider_reads_stays() {
    let mut scripted = conversation("ai-sdk", &[run("cargo test", test_report())]);
    let mut executed = scripted.clone();
    scripted["messages"][1]["content"][0]["providerOptions"] =
        json!({ "anthropic": { "caller": { "type": "code_execution_20260120", "toolId": "s" } } });
    assert_eq!(auto(&scripted), scripted);
    executed["messages"][2]["role"] = "assistant".into();
    assert_eq!(auto(&executed), executed);

    let document = json!({ "document": { "name": "n", "source": { "text": notes(0) } } });
    let body = json!({ "messages": [{ "role": "user", "content": [document] }] });
    let (output, stats) = compress(&body, &Options::default());
    assert!(output == body && stats.original_tokens > 600);
}

#[test]
fn ollama_s_results_find_their_calls() {
    let call = |id: Value, command: &str| json!({ "role": "assistant", "content": "", "tool_calls": [{ "id": id, "function": { "name": "bash", "arguments": { "command": command } } }] });
    for id in [Value::Null, "call_1".into()] {
        for name in [Value::Null, "bash".into()] {
            let result = json!({ "role": "tool", "tool_name": name, "content": test_report() });
            let ask = |unanswered, answered| json!({ "model": "llama4", "messages": [call(Value::Null, unanswered), call(id.clone(), answered), result] });
            let (read, ran) = (
                ask("cargo test", "cat report.rs"),
                ask("cat report.rs", "cargo test"),
            );
            assert_eq!(auto(&read), read);
            assert_ne!(auto(&ran), ran);
        }
    }
}

#[test]
fn nothing_refers_to_what_may_be_cleared_and_the_stats_say_so() {
    let runs = [
        run("cat tax.py", source_file()),
        run("cat tax.py", source_file()),
    ];
    let clearing = json!({ "edits": [{ "type": "clear_tool_uses_20250919" }] });
    for (format, key, value) in [
        ("anthropic", "context_management", clearing.clone()),
        (
            "converse",
            "additionalModelRequestFields",
            json!({ "context_management": clearing }),
        ),
        (
            "ai-sdk",
            "providerOptions",
            json!({ "anthropic": { "contextManagement": clearing } }),
        ),
        ("ollama", "truncate", true.into()),
    ] {
        let mut body = conversation(format, &runs);
        body["truncate"] = false.into();
        let (output, stats) = compress(&body, &Options::default());
        assert!(output != body && stats.notes.is_empty(), "{format}");
        body[key] = value;
        let (output, stats) = compress(&body, &Options::default());
        assert!(
            output == body && stats.notes[0].contains("earlier messages may have changed"),
            "{format}"
        );
    }
}

#[test]
fn a_reminder_never_refers_to_one_that_was_cleared() {
    let options = Options {
        choice: Choice::Mode("lite".into()),
        ..Options::default()
    };
    for (clear_at, stays) in [("next_user_message", true), ("never", false)] {
        let reminder = json!({ "role": "system", "clear_at": clear_at, "content": notes(0) });
        let say = |role: &str| json!({ "role": role, "content": "Well?" });
        let body = json!({ "model": "claude-opus-5-5", "messages": [say("user"), reminder, say("assistant"), say("user"), reminder] });
        assert_eq!(compress(&body, &options).0 == body, stays);
    }
}

#[test]
fn a_style_goes_where_the_format_takes_it() {
    let blocks = json!([{ "role": "user", "content": [{ "text": "Hi" }] }]);
    let user = json!({ "role": "user", "content": "Hi" });
    let marked = json!([{ "role": "user", "content": "Hi", "providerOptions": {} }]);
    let system = json!({ "role": "system", "content": "Be kind." });
    for (body, place) in [
        (conversation("interactions", &[]), "/system_instruction"),
        (
            json!({ "model": "gemini-3.8-flash", "input": "Hi", "store": false }),
            "/system_instruction",
        ),
        (
            json!({ "model": "gemini-3.8-flash", "input": { "type": "text", "text": "Hi" } }),
            "/system_instruction",
        ),
        (
            json!({ "model": "gemini-2.5-pro", "input": [user, { "role": "model", "content": "Yes?" }] }),
            "/system_instruction",
        ),
        (
            json!({ "model": "gemini-3.8-flash", "input": "Hi", "max_output_tokens": 9 }),
            "/instructions",
        ),
        (conversation("converse", &[]), "/system/1/text"),
        (json!({ "messages": blocks }), "/system/0/text"),
        (
            json!({ "modelId": "m", "body": { "anthropic_version": "bedrock-2023-05-31", "messages": [user] } }),
            "/body/system",
        ),
        (
            json!({ "recordId": "1", "modelInput": { "schemaVersion": "messages-v1", "messages": blocks } }),
            "/modelInput/system/0/text",
        ),
        (conversation("ai-sdk", &[]), "/instructions"),
        (
            json!({ "instructions": system, "messages": [user] }),
            "/instructions/content",
        ),
        (
            json!({ "instructions": [system], "prompt": [user] }),
            "/instructions/1/content",
        ),
        (json!({ "messages": marked }), "/system"),
        (json!([user]), "/0/content"),
        (
            json!({ "messages": [{ "role": "system", "content": [{ "type": "text", "text": "Be kind." }] }, user] }),
            "/messages/0/content/1/text",
        ),
        (
            json!({ "model": "claude-opus-5", "tools": [{ "function": { "name": "f" } }], "messages": [user] }),
            "/messages/0/content",
        ),
        (
            json!({ "model": "kimi-k3", "tools": [{ "name": "f", "input_schema": {} }], "messages": [user] }),
            "/system",
        ),
    ] {
        let output = styled(&body);
        assert!(has_style(&output, place), "{output}");
        assert_eq!(styled(&output), output);
    }
    for body in [
        json!({ "modelId": "arn:aws:bedrock:us-east-1:1:prompt/P:1", "messages": blocks }),
        json!({ "model": "gemini-3.8-flash", "input": "Hi", "cached_content": "c" }),
        json!({ "model": "gemini-embedding-2", "input": "Hi" }),
        json!({ "prompt": "Hi", "max_gen_len": 9 }),
        json!({ "modelId": "m", "body": "{}" }),
        marked,
    ] {
        assert_eq!(styled(&body), body);
    }
}

#[test]
fn a_style_keeps_its_place_when_a_system_message_comes_later() {
    for model in ["claude-opus-5-5", "qwen3-coder"] {
        let mut body = json!({ "model": model, "messages": [{ "role": "user", "content": "Hi" }] });
        let mut expected = styled(&body);
        for role in ["assistant", "user", "system"] {
            for grown in [&mut body, &mut expected] {
                let messages = grown["messages"].as_array_mut().unwrap();
                messages.push(json!({ "role": role, "content": "More." }));
            }
            assert_eq!(styled(&body), expected);
        }
    }
}

#[test]
fn stored_messages_pass_unchanged() {
    let shapes: [fn(&str, &str) -> Value; 4] = [
        |kind, _| json!({ "type": kind, "data": { "content": "Hello there", "id": null } }),
        |kind, _| json!({ "type": kind, "content": "Hello there", "id": null }),
        |_, class| json!({ "lc": 1, "type": "constructor", "id": ["langchain_core", "messages", class], "kwargs": { "content": "Hello there" } }),
        |_, _| json!({ "id": "m", "role": "user", "parts": [{ "type": "text", "text": "Hello there" }] }),
    ];
    for shape in shapes {
        let pair = [
            shape("human", "HumanMessage"),
            shape("ai", "AIMessageChunk"),
        ];
        let list: Value = pair.iter().cycle().take(20).cloned().collect();
        for body in [json!({ "messages": list }), list] {
            assert_eq!(styled(&body), body);
        }
    }
}

#[test]
fn json_that_only_looks_like_a_payload_is_none() {
    for body in [
        json!([{ "type": "system", "content": "disk full" }, { "type": "tool", "content": "hammer" }]),
        json!([{ "type": "human", "data": { "age": 40 } }]),
        json!([{ "type": "user_input", "content": "click" }, { "type": "thought" }]),
        json!({ "agent": "curl", "input": "a.txt" }),
        json!({ "input": "a.txt", "generation_config": {} }),
        json!({ "messages": [{ "role": "admin", "parts": ["bolt"] }, { "content": [{ "text": "a" }] }] }),
        json!({ "instructions": "Stir.", "prompt": ["salt"] }),
        json!({ "modelId": 7, "body": { "doors": 4 } }),
    ] {
        let text = body.to_string();
        let compressed = Compressor::default().compress(text.as_bytes(), &Options::default());
        // Of a payload, only the texts are counted.
        let counted = compressed.unwrap().stats.original_tokens;
        assert_eq!(counted, omnicompress::tokens::count(&text), "{body}");
    }
}
