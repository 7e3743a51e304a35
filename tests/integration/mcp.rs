//! `omnicompress mcp` on the wire. `.ci/mcp` drives it with the official client.

use crate::support::{BINARY, Sandbox};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout},
};

struct Client {
    server: Child,
    responses: BufReader<ChildStdout>,
    last_id: usize,
}

impl Client {
    fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut server = sandbox
            .program(BINARY)
            .arg("mcp")
            .args(flags)
            .spawn()
            .unwrap();
        let responses = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self {
            server,
            responses,
            last_id: 0,
        };
        let info = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        client.request("initialize", &hello);
        client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.last_id += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
        );
        let mut response = String::new();
        self.responses.read_line(&mut response).unwrap();
        serde_json::from_str(&response).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: &Value) -> Value {
        self.request(
            "tools/call",
            &json!({ "name": tool, "arguments": arguments }),
        )
    }

    /// Closes the server's input, which tells it to stop.
    fn finish(mut self) {
        assert!(self.server.wait().unwrap().success());
    }
}

/// Makes the calls one after another, and gives each response.
fn session(sandbox: &Sandbox, flags: &[&str], calls: &[(&str, Value)]) -> Vec<Value> {
    let mut client = Client::start(sandbox, flags);
    let mut responses = Vec::new();
    for (tool, arguments) in calls {
        responses.push(client.call(tool, arguments));
    }
    client.finish();
    responses
}

fn text(response: &Value) -> &str {
    response["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{response}"))
}

fn answer(response: &Value) -> Value {
    serde_json::from_str(text(response)).unwrap_or_else(|_| panic!("{response}"))
}

#[test]
fn retrieves_what_the_filter_cut_within_bounds() {
    let sandbox = Sandbox::new();
    let log = crate::support::log(8000) + "again\nagain";
    let filtered = sandbox.run(&[], &log);
    let id = filtered.id();
    let calls = [
        json!({ "hash": id }),
        json!({ "hash": id, "start": 1 }),
        json!({ "hash": id, "mode": "tail", "n": 2 }),
        json!({ "hash": id, "pattern": "again", "unique": true }),
        json!({ "hash": "0123abcd" }),
        json!({ "hash": "../config.toml" }),
        json!({ "hash": id, "pattern": "(" }),
        json!({ "hash": id, "start": 9, "end": 2 }),
        json!({ "hash": id, "mode": "middle" }),
    ];
    let responses = session(&sandbox, &[], &calls.map(|call| ("retrieve", call)));
    let whole = answer(&responses[0]);
    assert_eq!(
        (&whole["tooLargeForFull"], &whole["metadata"]["lines"]),
        (&json!(true), &json!(8002))
    );
    let start = answer(&responses[1]);
    let content = start["content"].as_str().unwrap();
    assert!(start["truncated"].is_string() && log.starts_with(content) && content.ends_with('\n'));
    assert_eq!(answer(&responses[2])["content"], "again\nagain");
    assert_eq!(answer(&responses[3])["content"], "8001:again\n");
    assert_eq!(
        [4, 5].map(|at| answer(&responses[at])["found"].clone()),
        [false, false]
    );
    assert!(
        responses[4..]
            .iter()
            .all(|response| response["result"]["isError"] == true)
    );
}

#[test]
fn changes_settings_only_when_allowed_and_valid() {
    let sandbox = Sandbox::new();
    let original = "# mine\nversion = 1\n";
    let path = sandbox.write("home/config.toml", original);
    let refused = session(
        &sandbox,
        &[],
        &[("compression_configure", json!({ "enabled": false }))],
    );
    assert!(
        refused[0]["error"]["message"]
            .as_str()
            .unwrap()
            .contains("--allow-write")
    );
    let wrong = [
        (
            "compression_configure",
            json!({ "strategy": "rkt", "maxTokens": 5 }),
        ),
        ("compression_configure", json!({ "targetRatio": 0.5 })),
        ("set_compression_engine", json!({ "rtkIntensity": "loud" })),
        ("compression_combo_stats", json!({ "comboId": "absent" })),
    ];
    assert!(
        session(&sandbox, &["--allow-write"], &wrong)
            .iter()
            .all(|it| it["result"]["isError"] == true)
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), original);

    let calls = [
        (
            "set_compression_engine",
            json!({ "engine": "caveman", "outputMode": true }),
        ),
        (
            "set_compression_engine",
            json!({ "engine": "stacked", "rtkIntensity": "minimal", "outputMode": false }),
        ),
        ("list_compression_combos", json!({})),
    ];
    let answers: Vec<Value> = session(&sandbox, &["--allow-write"], &calls)
        .iter()
        .map(answer)
        .collect();
    assert_eq!(answers[0]["inForce"]["strategy"], "standard");
    assert_eq!(
        answers[0]["inForce"]["settings"]["outputStyles"][0]["id"],
        "terse-prose"
    );
    assert_eq!(answers[1]["inForce"]["settings"]["outputStyles"], json!([]));
    let stacked = answers[2]["modes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|mode| mode["name"] == "stacked")
        .unwrap();
    assert_eq!(
        stacked["pipeline"][0],
        json!({ "engine": "rtk", "intensity": "minimal" })
    );
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .starts_with(original)
    );
}

#[test]
fn an_original_is_given_in_full_up_to_256_kib() {
    let sandbox = Sandbox::new();
    let log = crate::support::log(8000);
    for (bytes, is_given) in [(256 << 10, true), ((256 << 10) + 1, false)] {
        let filtered = sandbox.run(&[], &log[..bytes]);
        let responses = session(
            &sandbox,
            &[],
            &[("retrieve", json!({ "hash": filtered.id() }))],
        );
        let answer = answer(&responses[0]);
        assert_eq!(answer["content"] == log[..bytes], is_given);
        assert!(answer["truncated"].is_null());
    }
}

#[test]
fn omniroutes_target_ratio_is_accepted_and_named_as_ignored() {
    let call = (
        "compression_configure",
        json!({ "strategy": "safe", "targetRatio": 0.5 }),
    );
    let answer = answer(&session(&Sandbox::new(), &["--allow-write"], &[call])[0]);
    assert_eq!(answer["changed"], json!({ "defaultMode": "safe" }));
    assert_eq!(answer["ignored"], json!(["targetRatio"]));
}

#[test]
fn a_settings_file_that_comes_changes_or_goes_applies_to_the_next_call() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &[]);
    let mut mode = || answer(&client.call("compression_status", &json!({})))["strategy"].take();
    assert_eq!(mode(), "auto");
    sandbox.write("home/config.toml", "defaultMode = 'safe'");
    assert_eq!(mode(), "safe");
    let global = sandbox.write("home/config.toml", "defaultMode = 'rtk'");
    assert_eq!(mode(), "rtk");
    std::fs::remove_file(global).unwrap();
    assert_eq!(mode(), "auto");
    sandbox.run(&["config", "set", "--project", "defaultMode", "lite"], "");
    assert_eq!(mode(), "lite");
    client.finish();
}

/// `cat` as the server sends every line back, so the input plays both sides.
#[cfg(unix)]
#[test]
fn the_wrapper_changes_only_the_results_that_it_awaits() {
    let report = json!(crate::support::test_report());
    let call = |id: &str, tool: &str| {
        format!(r#"{{"id":{id},"method":"tools/call","params":{{"name":"{tool}"}}}}"#)
    };
    let result = |id: &str| {
        format!(
            r#"{{"id": {id}, "result":{{"content":[{{"type":"text","text":{report}}}],"n":1.50}}}}"#
        )
    };
    let untouched = [
        "not JSON\r".into(),
        call("1", "read_file"),
        result("1"),
        result("2"),
        call(r#""\u0061""#, "run_tests"),
        r#"{"id":"a","method":"roots/list"}"#.into(),
    ]
    .join("\n");
    let input = [
        b"\xff\n",
        untouched.as_bytes(),
        b"\n",
        result(r#""a""#).as_bytes(),
        b"\n",
    ]
    .concat();
    let ran = Sandbox::new().run(&["mcp", "--", "cat"], &input);
    let last = ran
        .bytes
        .strip_prefix(&input[..untouched.len() + 3])
        .expect("the rest is relayed byte for byte");
    let last = str::from_utf8(last).unwrap();
    assert!(
        last.starts_with(r#"{"id": "a", "#) && last.ends_with("\"n\":1.50}}\n"),
        "{last}"
    );
    assert!(
        last.contains("src/cart.rs:88:9") && !last.contains("adds_item_7"),
        "{last}"
    );
}

#[cfg(unix)]
#[test]
fn the_wrapper_leaves_alone_a_command_that_asks_for_no_filter() {
    let sandbox = Sandbox::new();
    let content = json!([{ "type": "text", "text": crate::support::test_report() }]);
    for (command, is_exact) in [
        ("cargo test", false),
        ("omnicompress run --mode off -- cargo test", true),
    ] {
        let params = json!({ "name": "bash", "arguments": { "command": command } });
        let call = json!({ "id": 1, "method": "tools/call", "params": params });
        let result = json!({ "id": 1, "result": { "content": content } });
        let input = format!("{call}\n{result}\n");
        let ran = sandbox.run(&["mcp", "--", "cat"], &input);
        assert_eq!(ran.stdout == input, is_exact, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn the_wrapper_leaves_results_exact_under_opencodes_code_mode() {
    let sandbox = Sandbox::new();
    let content = json!([{ "type": "text", "text": crate::support::test_report() }]);
    let params = json!({ "name": "bash", "arguments": { "command": "cargo test" } });
    let call = json!({ "id": 1, "method": "tools/call", "params": params });
    let input = format!(
        "{call}\n{}\n",
        json!({ "id": 1, "result": { "content": content } })
    );
    for (variables, is_exact) in [
        (&["OPENCODE", "OPENCODE_EXPERIMENTAL_CODE_MODE"][..], true),
        (&["OPENCODE"], false),
        (&["OPENCODE_EXPERIMENTAL_CODE_MODE"], false),
    ] {
        let mut command = sandbox.program(BINARY);
        command.args(["mcp", "--", "cat"]);
        command.envs(variables.iter().map(|name| (name, "1")));
        let ran = crate::support::finish(&mut command, &input);
        assert_eq!(ran.stdout == input, is_exact, "{variables:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_wrapper_leaves_results_exact_for_codex() {
    let content = json!([{ "type": "text", "text": crate::support::test_report() }]);
    let params = json!({ "name": "bash", "arguments": { "command": "cargo test" } });
    let call = json!({ "id": 1, "method": "tools/call", "params": params });
    let result =
        json!({ "id": 1, "result": { "content": content, "structuredContent": { "ok": true } } });
    for (name, is_exact) in [("codex-mcp-client", true), ("my-codex-notes", false)] {
        let client = json!({ "name": name });
        for params in [
            json!({ "clientInfo": client }),
            json!({ "_meta": { "io.modelcontextprotocol/clientInfo": client } }),
        ] {
            let hello = json!({ "id": 0, "method": "initialize", "params": params });
            let input = format!("{hello}\n{call}\n{result}\n");
            let ran = Sandbox::new().run(&["mcp", "--text-only", "--", "cat"], &input);
            assert_eq!(ran.stdout == input, is_exact, "{hello}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_wrapper_ends_as_its_server_does() {
    let sandbox = Sandbox::new();
    let mut wrapper = sandbox
        .program(BINARY)
        .args(["mcp", "--", "sh", "-c", "echo oops >&2; exit 7"])
        .spawn()
        .unwrap();
    let _still_open = wrapper.stdin.take();
    let ended = wrapper.wait_with_output().unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(7), &b"oops\n"[..])
    );
    assert_eq!(
        sandbox.run(&["mcp", "--", "no-such-server"], "").code,
        Some(127)
    );
    assert_eq!(sandbox.run(&["mcp"], "").code, Some(0));
    assert_eq!(sandbox.run(&["mcp", "--mode", "rkt"], "").code, Some(2));
}
