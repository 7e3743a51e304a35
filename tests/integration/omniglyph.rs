//! `omniglyph`: which text becomes pages, for which models, and in which blocks.

use crate::support::{BINARY, Sandbox, finish, payloads::conversation};
use serde_json::Value;

fn minutes() -> String {
    "The committee met and agreed that the harbour wall needs work before winter comes.\n"
        .repeat(120)
        + "See plans/wall.txt, item 4471.\n"
}

fn request(format: &str, model: &str, outputs: &[String]) -> Value {
    let mut body = conversation(
        format,
        &outputs
            .iter()
            .map(|output| ("./minutes".into(), output.clone()))
            .collect::<Vec<_>>(),
    );
    body["model"] = model.into();
    body
}

fn pages(sandbox: &Sandbox, args: &[&str], body: &Value) -> usize {
    sandbox
        .run(
            if args.is_empty() {
                &["--mode", "omniglyph"]
            } else {
                args
            },
            body.to_string(),
        )
        .stdout
        .matches("image/png")
        .count()
}

#[test]
fn a_long_result_becomes_a_page_and_a_sheet_of_exact_values() {
    let (sandbox, body) = (
        Sandbox::new(),
        request("anthropic", "claude-fable-5", &[minutes()]),
    );
    let ran = sandbox.run(
        &["--mode", "omniglyph", "--stats", "json"],
        body.to_string(),
    );
    let content = ran.json()["messages"][2]["content"][0]["content"].clone();
    assert_eq!(content[0]["source"]["media_type"], "image/png");
    assert!(
        content[1]["text"]
            .as_str()
            .unwrap()
            .contains("exact values: plans/wall.txt 4471]"),
        "{}",
        content[1]
    );
    // 33 rows of 312 characters are 1568 × 272 pixels, or 56 × 10 + 4 tokens.
    let text = omnicompress::tokens::count(&minutes())
        - omnicompress::tokens::count(content[1]["text"].as_str().unwrap());
    assert_eq!(
        ran.stats()["originalTokens"].as_u64().unwrap()
            - ran.stats()["compressedTokens"].as_u64().unwrap(),
        text as u64 - 564
    );
    assert_eq!(
        sandbox
            .run(&["--mode", "omniglyph"], body.to_string())
            .stdout,
        ran.stdout
    );

    sandbox.run(
        &["preview", "--mode", "omniglyph", "--pages", "out"],
        body.to_string(),
    );
    assert!(
        std::fs::read(sandbox.path("project/out/page-001.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn only_a_setting_widens_the_models() {
    let sandbox = Sandbox::new();
    let with = |list: &str, body: &Value| {
        finish(
            sandbox
                .program(BINARY)
                .args(["--mode", "omniglyph"])
                .env("OMNIGLYPH_MODELS", list),
            body.to_string(),
        )
        .json()
            != *body
    };
    let (measured, other) = (
        request("anthropic", "claude-fable-5", &[minutes()]),
        request("responses", "gpt-5.6", &[minutes()]),
    );
    assert!(
        with("claude-fable-5", &measured) && !with("off", &measured) && !with("gpt-5.6", &other)
    );
    assert_eq!(
        pages(
            &sandbox,
            &[],
            &request("anthropic", "claude-fable-5-1", &[minutes()])
        ),
        0
    );
    sandbox.write("home/config.toml", "omniglyph.models = ['gpt-5.6']");
    assert_eq!(
        sandbox
            .run(&["--mode", "omniglyph"], other.to_string())
            .json()["input"][2]["output"][0]["type"],
        "input_image"
    );
    assert_eq!(
        pages(&sandbox, &[], &request("chat", "gpt-5.6", &[minutes()])),
        0,
        "a tool message cannot hold an image"
    );
}

#[test]
fn errors_secrets_and_other_scripts_stay_text() {
    let sandbox = Sandbox::new();
    for output in [
        format!("Exit code 1\n{}", minutes()),
        minutes() + "DB_PASSWORD=hunter2\n",
        minutes() + "港\n",
    ] {
        assert_eq!(
            pages(
                &sandbox,
                &[],
                &request("anthropic", "claude-fable-5", &[output])
            ),
            0
        );
    }
    let mut failed = request("anthropic", "claude-fable-5", &[minutes()]);
    failed["messages"][2]["content"][0]["is_error"] = true.into();
    assert_eq!(pages(&sandbox, &[], &failed), 0);
    for (status, is_drawn) in [("failed", false), ("completed", true)] {
        let mut body = request("anthropic", "claude-fable-5", &[minutes()]);
        body["messages"][2]["content"][0]["status"] = status.into();
        assert_eq!(pages(&sandbox, &[], &body) > 0, is_drawn, "{status}");
    }
}

#[test]
fn profiles_are_ceilings_and_limits_hold() {
    let sandbox = Sandbox::new();
    assert_eq!(
        pages(
            &sandbox,
            &[],
            &request("anthropic", "claude-fable-5", &vec![minutes(); 120])
        ),
        80
    );
    sandbox.write("home/config.toml", "omniglyph.profile = 'balanced'\nprofiles.bold.pipeline = [{ engine = 'omniglyph', config = { profile = 'aggressive' } }]");
    let dense = "a b c d e f g h i j k l m n o p q r s t u v w x y z\n".repeat(200);
    let mut body = request("anthropic", "claude-fable-5", &vec![dense; 21]);
    assert_eq!(pages(&sandbox, &["--profile", "bold"], &body), 12);
    sandbox.write(
        "home/config.toml",
        "omniglyph = { profile = 'balanced', models = ['claude-*'] }",
    );
    assert_eq!(pages(&sandbox, &[], &body), 12);
    body["model"] = "claude-fable-5-1".into();
    assert_eq!(pages(&sandbox, &[], &body), 0);
}
