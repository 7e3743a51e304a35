//! `omnicompress show`, and what it says of redactions.

use crate::support::{BINARY, Sandbox};
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    time::{Duration, SystemTime},
};

const SECRETS: &str =
    "start\nDB_PASSWORD=hunter2 API_TOKEN=abc123\nthe tool wrote [REDACTED]\npassword: hunter2\n";

/// Saves `text`, and gives its ID.
fn save(sandbox: &Sandbox, text: &str) -> String {
    let ran = sandbox.run(&["--retention", "always", "--stats", "json"], text);
    ran.stats()["rtkRawOutputPointers"][0]["id"]
        .as_str()
        .unwrap()
        .into()
}

fn plant(sandbox: &Sandbox, name: &str, text: &str, hours_old: u64) {
    let path = sandbox.write(&format!("home/originals-v1/{name}"), text);
    let saved = SystemTime::now() - Duration::from_secs(hours_old * 3600);
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(saved)
        .unwrap();
}

fn listed(sandbox: &Sandbox) -> Vec<String> {
    let list = sandbox.run(&["show", "--list"], "").stdout;
    list.lines()
        .skip(1)
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn with_no_id_the_latest_is_shown() {
    let sandbox = Sandbox::new();
    save(&sandbox, "first run\n");
    save(&sandbox, "second run\nits result\n");
    assert_eq!(
        sandbox.run(&["show"], "").stdout,
        "second run\nits result\n"
    );
    assert_eq!(
        sandbox.run(&["show", "--lines", "2"], "").stdout,
        "its result\n"
    );
    assert_eq!(
        sandbox.run(&["show", "--grep", "result"], "").stdout,
        "2:its result\n"
    );
    assert_eq!(sandbox.run(&["show", "--grep", "first"], "").code, Some(1));
}

#[test]
fn drafts_and_expired_originals_are_never_shown() {
    let sandbox = Sandbox::new();
    plant(&sandbox, ".tmpAb12Cd", "a draft\n", 0);
    plant(&sandbox, &"a".repeat(24), "expired\n", 100);
    for (args, code) in [(&["show"][..], 2), (&["show", "--list"], 0)] {
        let ran = sandbox.run(args, "");
        assert_eq!((ran.stdout.as_str(), ran.code), ("", Some(code)));
        assert!(
            ran.stderr.contains("there is no saved output"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn the_list_is_newest_first_and_safe_to_print() {
    let sandbox = Sandbox::new();
    plant(&sandbox, &"a".repeat(24), &"long ".repeat(400), 5);
    plant(
        &sandbox,
        &"b".repeat(24),
        "\n\x1b]0;title\x07\x1b[31mred\x1b[0m\x08\talert\u{9b}\nnext\n",
        2,
    );
    let rows = listed(&sandbox);
    assert_eq!(
        rows,
        [
            "bbbbbbbb 2 h 38 red alert".into(),
            format!("aaaaaaaa 5 h 2,000 {}…", "long ".repeat(12))
        ]
    );
}

#[test]
fn originals_that_share_an_id_are_told_apart() {
    let sandbox = Sandbox::new();
    let older = format!("abcdef01{}", "0".repeat(16));
    plant(&sandbox, &older, "older\n", 2);
    plant(
        &sandbox,
        &format!("abcdef01{}", "1".repeat(16)),
        "newer\n",
        1,
    );
    assert!(listed(&sandbox)[1].starts_with(&older));
    assert_eq!(sandbox.run(&["show", &older], "").stdout, "older\n");
    assert_eq!(sandbox.run(&["show", "abcdef01"], "").stdout, "newer\n");
}

#[test]
fn only_our_redactions_in_the_printed_lines_are_reported() {
    let sandbox = Sandbox::new();
    save(&sandbox, SECRETS);
    let whole = sandbox.run(&["show"], "");
    assert_eq!(
        whole.stdout,
        SECRETS
            .replace("hunter2", "[REDACTED]")
            .replace("abc123", "[REDACTED]")
    );
    assert!(
        whole.stderr.contains("3 values") && whole.stderr.contains("run the command again"),
        "{}",
        whole.stderr
    );
    assert!(
        sandbox
            .run(&["show", "--lines", "3-"], "")
            .stderr
            .contains("1 value ")
    );
    assert!(
        sandbox
            .run(&["show", "--grep", "DB_"], "")
            .stderr
            .contains("2 values")
    );
    assert_eq!(sandbox.run(&["show", "--lines", "3"], "").stderr, "");

    save(&sandbox, "password=[REDACTED]\ntoken = tokens[i]\n");
    assert_eq!(sandbox.run(&["show"], "").stderr, "");
    assert!(sandbox.run(&["doctor"], "").stdout.contains("2 originals"));
}

#[test]
fn the_retrieve_tool_reports_redactions() {
    let sandbox = Sandbox::new();
    let id = save(&sandbox, SECRETS);
    let mut server = sandbox.program(BINARY).arg("mcp").spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| -> Value {
        writeln!(
            input,
            "{}",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
        )
        .unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({ "name": "test", "version": "1" });
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
    );
    let mut retrieve = |arguments: Value| -> Value {
        let response = ask(
            "tools/call",
            json!({ "name": "retrieve", "arguments": arguments }),
        );
        serde_json::from_str(response["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
    };
    assert!(
        retrieve(json!({ "hash": id }))["redacted"]
            .as_str()
            .unwrap()
            .starts_with("3 values")
    );
    assert!(retrieve(json!({ "hash": id, "start": 3, "end": 3 }))["redacted"].is_null());
    drop(input);
    server.wait().unwrap();
}

#[test]
fn output_larger_than_the_store_is_not_cut() {
    let sandbox = Sandbox::new();
    sandbox.run(&["config", "set", "store.maxTotalMb", "1"], "");
    let log = crate::support::log(25_000);
    let ran = sandbox.run(&[], &log);
    assert!(
        ran.stdout == log && ran.stderr.contains("store.maxTotalMb"),
        "{}",
        ran.stderr
    );
    assert!(listed(&sandbox).is_empty());
}
