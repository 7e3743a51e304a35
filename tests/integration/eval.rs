//! `omnicompress eval`.

use crate::support::{Sandbox, payloads};
use omnicompress::tokens::count;
use serde_json::{Value, json};

fn case(sandbox: &Sandbox, name: &str, case: Value, output: &str) {
    sandbox.write(
        &format!("project/cases/{name}/case.json"),
        format!("\u{feff}{case}"),
    );
    sandbox.write(&format!("project/cases/{name}/output.txt"), output);
}

fn runs(turns: usize) -> Vec<(String, String)> {
    (0..turns)
        .map(|n| {
            (
                "cargo test".into(),
                crate::support::test_report().replace("cart", &format!("shop{n}")),
            )
        })
        .collect()
}

fn replay(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    sandbox
        .run(&[&["eval", "--json"], args].concat(), "")
        .json()["conversations"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn scores_cases_as_the_filter_treats_them_and_writes_nothing() {
    let (sandbox, log) = (Sandbox::new(), crate::support::log(2000));
    case(
        &sandbox,
        "a",
        json!({ "facts": [["ERROR", "disk   full"]], "forbidden": ["isk full"] }),
        &log,
    );
    let facts = json!(["src/cart.rs:88:9", "adds_item_7"]);
    case(
        &sandbox,
        "b",
        json!({ "kind": "verbatim", "facts": facts, "forbidden": ["1 failed"] }),
        &crate::support::test_report(),
    );
    let report = sandbox.run(&["eval", "cases", "--json"], "").json();
    assert!(!sandbox.path("home").exists());
    assert_eq!(
        report["cases"][0]["compressedTokens"],
        count(&sandbox.run(&[], &log).stdout)
    );
    assert_eq!(report["cases"][0]["faults"], json!([]));
    let faults = json!([
        "lost: adds_item_7",
        "forbidden: 1 failed",
        "changed, but must stay verbatim"
    ]);
    assert_eq!(report["cases"][1]["faults"], faults);
    let total = &report["totals"]["cases"][0];
    assert_eq!(
        (&total["intact"], &total["factsKeptPercent"]),
        (&json!(1), &json!(66.6))
    );
    assert!(
        total["faithfulSavedPercent"].as_f64() < Some(50.0)
            && total["meanSavedPercent"].as_f64() > Some(50.0)
    );
    assert_eq!(
        ["cases", "cases/a"].map(|path| sandbox.run(&["eval", path, "--strict"], "").code),
        [Some(1), Some(0)]
    );
}

#[test]
fn the_gate_fails_on_more_tokens_a_lost_fact_or_a_missing_case() {
    let sandbox = Sandbox::new();
    case(
        &sandbox,
        "a",
        json!({ "facts": ["rounds_tax"] }),
        &crate::support::test_report(),
    );
    sandbox.write(
        "project/baseline.json",
        sandbox.run(&["eval", "cases", "--json"], "").stdout,
    );
    let gate = |more: &[&str]| {
        sandbox.run(
            &[&["eval", "cases", "--baseline", "baseline.json"], more].concat(),
            "",
        )
    };
    let fails_with = |cause: &str| {
        let ran = gate(&[]);
        assert!(
            ran.code == Some(1) && ran.stderr.contains(cause),
            "{cause}: {}",
            ran.stderr
        );
    };
    assert_eq!(gate(&["--tolerance", "0"]).code, Some(0));
    sandbox.write("home/config.toml", "defaultMode = 'safe'");
    fails_with("more than the baseline");
    assert_eq!(gate(&["--tolerance", "900"]).code, Some(0));
    sandbox.write("home/config.toml", "");
    case(
        &sandbox,
        "a",
        json!({ "facts": ["adds_item_7"] }),
        &crate::support::test_report(),
    );
    fails_with("lost: adds_item_7");
    std::fs::rename(
        sandbox.path("project/cases/a"),
        sandbox.path("project/cases/b"),
    )
    .unwrap();
    fails_with("cases/a (default): missing");
}

#[test]
fn a_replay_agrees_with_sending_each_request() {
    let sandbox = Sandbox::new();
    for format in payloads::FORMATS {
        let body = |turns| payloads::conversation(format, &runs(turns)).to_string();
        let sent = [0, 1, 2, 3].map(|n| {
            sandbox.run(&["--stats", "json"], body(n)).stats()["compressedTokens"]
                .as_f64()
                .unwrap()
        });
        let bill = replay(
            &sandbox,
            &[&sandbox.write("body.json", body(3)), "-m", "auto"],
        )[0]["compressed"]
            .take();
        assert_eq!(
            (&bill["requests"], bill["sentTokens"].as_f64()),
            (&json!(4), Some(sent.iter().sum())),
            "{format}"
        );
        let expected = 1.25 * sent[3] + 0.1 * sent[..3].iter().sum::<f64>();
        assert!(
            (bill["cacheAdjustedTokens"].as_f64().unwrap() - expected).abs() < 1e-6,
            "{format}"
        );
    }
}

#[test]
fn a_mode_that_rewrites_history_pays_for_it() {
    let sandbox = Sandbox::new();
    let body = sandbox.write(
        "body.json",
        payloads::conversation("chat", &runs(12)).to_string(),
    );
    assert_eq!(
        replay(&sandbox, &[&body]),
        replay(&sandbox, &[&body, "--every-turn"])
    );
    sandbox.write(
        "home/config.toml",
        "[contextBudget]\nmode = 'floor'\npolicy = 'absolute'\nabsoluteBudget = 400",
    );
    let score = replay(&sandbox, &[&body, "-m", "auto"]).remove(0);
    assert!(
        score["original"]["cacheBreaks"] == 0
            && score["compressed"]["cacheBreaks"].as_u64() > Some(0),
        "{score}"
    );
}

#[test]
fn transcripts_give_the_figures_of_their_requests() {
    let sandbox = Sandbox::new();
    let lines = |records: Vec<Value>| {
        records
            .iter()
            .map(|record| format!("{record}\r\n"))
            .collect::<String>()
    };
    let mut claude = payloads::conversation("anthropic", &runs(3));
    claude["system"] = json!([{ "type": "text", "text": "Be brief." }]);
    let turns = payloads::turns(&claude).iter().enumerate();
    let mut records: Vec<Value> = turns
        .map(|(n, it)| json!({ "type": it["role"], "uuid": n.to_string(), "message": it }))
        .collect();
    records.insert(
        2,
        json!({ "type": "user", "isSidechain": true, "message": { "content": "Look elsewhere." } }),
    );
    records.extend([
        records[3].clone(),
        json!({ "type": "api-request-shape", "shape": { "system": claude["system"] } }),
    ]);
    sandbox.write(
        "user/.claude/projects/app/1.jsonl",
        lines(records) + "{\"type\":\"assis",
    );

    let codex = payloads::conversation("responses", &runs(3));
    let mut records = vec![
        json!({ "type": "session_meta", "payload": { "base_instructions": { "text": codex["instructions"] } } }),
    ];
    records.extend(
        payloads::turns(&codex)
            .iter()
            .map(|item| json!({ "type": "response_item", "payload": item })),
    );
    records
        .push(json!({ "type": "compacted", "payload": { "message": "The tax is still wrong." } }));
    sandbox.write(
        "user/.codex/sessions/2025/03/01/1.jsonl",
        crate::support::utf16(&lines(records)),
    );

    for (flag, body) in [("--claude", claude), ("--codex", codex)] {
        let scores = replay(&sandbox, &[flag, "-m", "auto"]);
        let expected = replay(
            &sandbox,
            &[&sandbox.write("body.json", body.to_string()), "-m", "auto"],
        );
        assert_eq!(
            (scores.len(), &scores[0]["compressed"]),
            (2, &expected[0]["compressed"]),
            "{flag}"
        );
        assert_eq!(scores[1]["compressed"]["requests"], 1);
    }
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    case(&sandbox, "a", json!({ "facts": [7] }), "text");
    sandbox.write("project/notes.json", "{}");
    for (args, cause) in [
        (&["absent"][..], "cannot read absent"),
        (&[".git"], "holds no case folder"),
        (&["cases"], "a fact is a string"),
        (&["notes.json"], "no request body"),
        (&["cases", "-m", "rkt"], "unknown mode"),
        (&["cases", "--baseline", "notes.json"], "not the output of"),
    ] {
        let ran = sandbox.run(&[&["eval"], args].concat(), "");
        assert!(
            ran.code == Some(2) && ran.stderr.contains(cause),
            "{args:?}: {}",
            ran.stderr
        );
    }
}
