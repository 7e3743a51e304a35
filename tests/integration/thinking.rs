//! Whose history is signed, what the budget keeps together, and what else follows from a model's name.

use crate::support::{
    Sandbox,
    payloads::{compress, conversation, notes, turns},
    test_report,
};
use omnicompress::Options;
use serde_json::{Value, json};

fn with_notes(format: &str, count: usize) -> Value {
    let runs: Vec<_> = (0..count)
        .map(|n| (format!("./notes {n}"), notes(n)))
        .collect();
    conversation(format, &runs)
}

fn tight() -> Options {
    Options {
        budget: Some(1),
        ..Options::default()
    }
}

fn is_held(body: &Value, options: &Options) -> bool {
    let (output, stats) = compress(body, options);
    let is_held = stats
        .budget
        .unwrap()
        .reason
        .unwrap()
        .contains("signed thinking");
    assert_eq!(output == *body, is_held, "{body}");
    is_held
}

#[test]
fn the_model_decides_before_it_has_thought() {
    let signing = [
        "claude-fable-5-1",
        "claude-haiku-5-5-20261101",
        "claude-opus-6",
        "claude-saga-6",
        "anthropic/claude-sonnet-5.5",
        "us.anthropic.claude-mythos-5-2-v1:0",
        "vertex_ai/claude-fable-5-2@default",
        "Claude-5.5-Opus",
        "claude-opus-5-6[1m]",
        "opus",
        "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-5",
    ];
    let others = [
        "claude-fable-5",
        "claude-fable-5-20260609",
        "claude-opus-5@20260801",
        "claude-sonnet-4-5",
        "eu.anthropic.claude-opus-5-v1:0",
        "claude-3-5-sonnet-20241022",
        "gpt-6-sol",
        "o3",
        "google/gemini-4-argon",
        "qwen3:8b",
        "magnum-opuscule",
    ];
    for format in [
        "chat",
        "anthropic",
        "responses",
        "gemini",
        "interactions",
        "converse",
        "ai-sdk",
    ] {
        let mut body = with_notes(format, 2);
        body.as_object_mut()
            .unwrap()
            .retain(|key, _| key != "model" && key != "modelId");
        for model in signing.iter().chain(&others) {
            let options = Options {
                model: Some(model.to_string()),
                ..tight()
            };
            // What the planner decides does not depend on the format, so one of them tries every name.
            if format == "chat" || [signing[0], others[0]].contains(model) {
                assert_eq!(
                    is_held(&body, &options),
                    signing.contains(model),
                    "{format} {model}"
                );
            }
        }
    }
}

#[test]
fn the_first_request_is_sent_as_the_second_will_repeat_it() {
    let text =
        "I would really just like you to please take a careful look at the report. ".repeat(20);
    let mut body =
        json!({ "model": "claude-sonnet-5-6", "messages": [{ "role": "user", "content": text }] });
    assert!(is_held(&body, &tight()));
    body["model"] = "claude-sonnet-5".into();
    assert!(!is_held(&body, &tight()));
}

#[test]
fn the_thinking_decides_where_the_name_does_not() {
    let block = json!({ "type": "thinking", "thinking": "", "signature": "c2ln" });
    let detail =
        |format| json!([{ "type": "reasoning.text", "signature": "c2ln", "format": format }]);
    let part = json!({ "type": "reasoning", "text": "", "providerOptions": { "bedrock": { "signature": "c2ln" } } });
    let reasoning =
        json!({ "reasoningContent": { "reasoningText": { "text": "", "signature": "c2ln" } } });
    for (format, key, value, is_claude) in [
        ("chat", "thinking_blocks", json!([block]), true),
        (
            "chat",
            "reasoning_details",
            detail("anthropic-claude-v1"),
            true,
        ),
        (
            "chat",
            "reasoning_details",
            detail("google-gemini-v1"),
            false,
        ),
        ("chat", "reasoning_content", json!("Hm."), false),
        ("anthropic", "content", json!([block]), true),
        ("ai-sdk", "content", json!([part]), true),
        ("converse", "content", json!([reasoning]), true),
    ] {
        let mut body = with_notes(format, 3);
        let name = if format == "converse" {
            "modelId"
        } else {
            "model"
        };
        body[name] = "team-default".into();
        assert!(!is_held(&body, &tight()));
        let at = turns(&body).len() - 4;
        body["messages"][at][key] = value;
        assert_eq!(is_held(&body, &tight()), is_claude, "{format} {key}");
        body[name] = "deepseek-v4".into();
        assert!(!is_held(&body, &tight()));
    }
}

#[test]
fn a_cloud_s_body_that_names_no_model_may_be_claude_s() {
    let mut invoked = with_notes("anthropic", 2);
    invoked["model"] = Value::Null;
    invoked["anthropic_version"] = "vertex-2023-10-16".into();
    assert!(is_held(&invoked, &tight()));
    assert!(!is_held(
        &json!({ "modelId": "anthropic.claude-opus-5", "body": invoked }),
        &tight()
    ));
    let mut converse = with_notes("converse", 2);
    converse["modelId"] = "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2".into();
    assert!(is_held(&converse, &tight()));
}

#[test]
fn reasoning_goes_with_its_calls_and_not_before_them() {
    for (format, kind) in [("responses", "reasoning"), ("interactions", "thought")] {
        // The model thinks before its first, third and fourth call, and goes on to a fifth.
        let mut body = with_notes(format, 5);
        for call in [3, 2, 0] {
            let steps = body["input"].as_array_mut().unwrap();
            steps.insert(1 + 2 * call, json!({ "type": kind, "id": call }));
        }
        let (output, _) = compress(&body, &tight());
        let kinds: Vec<_> = turns(&output)[1..]
            .iter()
            .map(|step| &step["type"])
            .collect();
        assert!(
            kinds.len() == 5 && kinds[0] == kind && kinds[1] == "function_call",
            "{output}"
        );
        assert_eq!(output["input"][1]["id"], 3);
    }
    let mut body = with_notes("gemini", 3);
    for at in [1, 3, 5] {
        body["contents"][at]["parts"][0]["thoughtSignature"] = "c2ln".into();
    }
    let (output, _) = compress(&body, &tight());
    assert!(turns(&output).len() == 3 && output["contents"][1] == body["contents"][5]);
}

#[test]
fn a_late_result_stays_with_its_call() {
    let mut body = with_notes("responses", 4);
    let items = body["input"].as_array_mut().unwrap();
    // The first two calls are made together, and the second is answered after the last.
    items.swap(2, 3);
    let late = items.remove(4);
    items.push(late);
    let (output, _) = compress(&body, &tight());
    let count = |id: &str| {
        turns(&output)
            .iter()
            .filter(|item| item["call_id"] == id)
            .count()
    };
    assert_eq!(
        ["call_0", "call_1", "call_2", "call_3"].map(count),
        [2, 2, 0, 2]
    );
}

#[test]
fn an_exclusion_finds_the_model_in_a_wrapper_or_behind_a_prefix() {
    let runs = [("cargo test".into(), test_report())];
    let wrapped = json!({ "model": "gemini-3.8-flash", "request": conversation("gemini", &runs) });
    for body in [wrapped, conversation("converse", &runs)] {
        let sandbox = Sandbox::new();
        assert_ne!(sandbox.run(&[], body.to_string()).json(), body);
        sandbox.write("home/config.toml", "exclusions = ['gemini-*', 'claude-*']");
        assert_eq!(sandbox.run(&[], body.to_string()).json(), body);
    }
}

#[test]
fn a_window_is_known_by_any_spelling_of_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/config.toml",
        "contextBudget = { mode = 'floor', safetyMargin = 0 }",
    );
    for (model, target) in [
        ("us.anthropic.claude-sonnet-4-6", Some(999_000)),
        ("anthropic/claude-opus-4.8", Some(999_000)),
        ("claude-sonnet-4-5@20250929", Some(199_000)),
        ("gpt-5.2", Some(272_000)),
        ("gpt-5-chat-latest", Some(127_000)),
        ("gpt-5.4", Some(1_049_000)),
        ("gpt-5.4-mini", Some(272_000)),
        ("openai/gpt-6-sol", Some(922_000)),
        ("gemini-4-argon", Some(1_048_576)),
        ("team-default", None),
    ] {
        let body = json!({ "model": model, "max_tokens": 1000, "messages": [{ "role": "user", "content": "Hi" }] });
        let stats = sandbox.run(&["--stats", "json"], body.to_string()).stats();
        assert_eq!(stats["budget"]["target"].as_u64(), target, "{model}");
    }
}
