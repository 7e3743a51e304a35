//! Chat payloads: the formats, the engines that `auto` runs on them, and `--jsonl`.

use crate::support::{
    Sandbox, log,
    payloads::{FORMATS, conversation, source_file, turns},
    test_report, utf16,
};
use omnicompress::{Choice, Compressor, Options};
use proptest::prelude::*;
use serde_json::{Value, json};

fn compress(body: &str, mode: &str) -> String {
    let options = Options {
        choice: Choice::Mode(mode.into()),
        ..Options::default()
    };
    String::from_utf8(
        Compressor::default()
            .compress(body.as_bytes(), &options)
            .unwrap()
            .output
            .into(),
    )
    .unwrap()
}

fn value(body: &Value, mode: &str) -> Value {
    serde_json::from_str(&compress(&body.to_string(), mode)).unwrap()
}

fn run(kind: usize) -> (String, String) {
    let numbered = |file: String| {
        file.lines()
            .zip(1..)
            .map(|(line, n)| format!("{n:6}\t{line}\n"))
            .collect()
    };
    let (command, output) = match kind {
        0 => ("cargo test", test_report()),
        1 => ("cat tax.py", source_file()),
        2 => (
            "nl -ba tax.py",
            numbered(source_file().replace("step 12", "stage 12")),
        ),
        3 => (
            "grep -rn rate src",
            (1..9)
                .map(|n| format!("src/shop/part_{}.py:{n}:rate = \"é\"\n", n / 4))
                .collect(),
        ),
        4 => (
            "curl -s localhost/items",
            serde_json::to_string_pretty(
                &(0..9)
                    .map(|n| json!({ "id": n, "tag": null }))
                    .collect::<Value>(),
            )
            .unwrap(),
        ),
        _ => ("cat app.log", log(60)),
    };
    (command.into(), output)
}

proptest! {
    #![proptest_config(crate::support::seeded(40))]

    #[test]
    fn every_format_keeps_its_prefix_and_its_other_bytes(format in prop::sample::select(&FORMATS[..]), kinds in prop::collection::vec(0..6usize, 1..7)) {
        let runs: Vec<_> = [0].into_iter().chain(kinds).map(run).collect();
        let text = serde_json::to_string_pretty(&conversation(format, &runs)).unwrap().replacen('{', "{ \"seed\" : 1.0e30, \"n\":12345678901234567890123, \"a\":\"\\u00e9\\/\",", 1);
        let output = compress(&text, "auto");
        prop_assert!(output.len() < text.len());
        prop_assert_eq!(&compress(&output, "auto"), &output);
        prop_assert_eq!(compress(&text, "off"), text.clone());

        // Each string is on a line of its own, so all lines but those of results must be as they were.
        let results: Vec<String> = runs.iter().map(|(_, output)| json!(output).to_string()).collect();
        prop_assert_eq!(text.lines().count(), output.lines().count());
        for (before, after) in text.lines().zip(output.lines()) {
            prop_assert!(before == after || results.iter().any(|result| before.contains(result)));
        }
        let (whole, earlier) = (serde_json::from_str(&output).unwrap(), value(&conversation(format, &runs[..runs.len() - 1]), "auto"));
        prop_assert!(turns(&whole).starts_with(turns(&earlier)));
    }
}

#[test]
fn a_reread_shows_what_changed() {
    for format in FORMATS {
        let output = value(&conversation(format, &[run(1), run(2)]), "auto");
        let reread = turns(&output).last().unwrap().to_string();
        assert!(
            reread.contains(
                "[lines 1-12 same as tax.py output lines 1-12 from 1 call ago]\\n13\\t    total_12"
            ),
            "{reread}"
        );
        assert!(
            output
                .to_string()
                .contains(&json!(source_file()).to_string())
        );
    }
}

#[test]
fn nothing_refers_to_what_the_provider_may_drop() {
    let body = conversation("anthropic", &[run(1), run(1)]);
    let refers = |change: &dyn Fn(&mut Value)| {
        let mut body = body.clone();
        change(&mut body);
        value(&body, "auto") != body
    };
    assert!(refers(&|body| body["context_management"] =
        json!({ "edits": [{ "type": "clear_thinking_20251015" }] })));
    assert!(!refers(&|body| body["context_management"] =
        json!({ "edits": [{ "type": "clear_tool_uses_20250919" }] })));
    assert!(!refers(&|body| body["truncation"] = "auto".into()));
    assert!(!refers(&|body| body["messages"][3]["content"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "type": "compaction", "content": "…" }))));
}

#[test]
fn a_payload_is_never_cut() {
    let body = conversation("chat", &[("cat app.log".into(), log(3000))]);
    assert_eq!(Sandbox::new().run(&[], body.to_string()).json(), body);
}

#[test]
fn envelopes_stay_around_filtered_output() {
    let report = test_report();
    for (before, after) in [
        (
            "Wall time: 31.0 seconds\nProcess exited with code 1\nOutput:\n",
            "",
        ),
        (
            "<untrusted_context>\nOutput: ",
            "Exit Code: 1\nProcess Group PGID: 7\n</untrusted_context>",
        ),
        (
            "Exit code 1\n",
            "<system-reminder>\n\nMind   this.\n</system-reminder>",
        ),
    ] {
        let output = value(
            &conversation(
                "chat",
                &[("cargo test".into(), format!("{before}{report}{after}"))],
            ),
            "auto",
        );
        let result = output["messages"][3]["content"].as_str().unwrap();
        assert!(
            result.starts_with(before) && result.ends_with(after) && !result.contains("adds_item"),
            "{result}"
        );
    }
}

#[test]
fn output_in_a_users_message_and_mcp_results_are_results() {
    let harness = json!([
        { "role": "assistant", "content": "Now:\n```bash\ncargo test\n```" },
        { "role": "user", "content": format!("<returncode>1</returncode>\n<output>\n{}</output>", test_report()) },
    ]);
    let mcp = json!({ "jsonrpc": "2.0", "id": 1, "result": { "content": [{ "type": "text", "text": test_report() }] } });
    let batch = json!({ "custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": conversation("chat", &[run(0)]) });
    for body in [harness, mcp, batch] {
        let output = value(&body, "auto").to_string();
        assert!(
            output.contains("left: 107") && !output.contains("adds_item"),
            "{output}"
        );
    }
    let pasted = json!([{ "role": "user", "content": test_report() }]);
    assert_eq!(value(&pasted, "auto"), pasted);
}

#[test]
fn a_script_in_code_mode_says_what_its_output_is() {
    for (call, is_filtered) in [
        (r#"{cmd: "cargo test"}"#, true),
        (r#"{"cmd":"cat run.txt"}"#, false),
        ("{cmd: chosen}", false),
    ] {
        let body = json!({ "input": [
            { "type": "custom_tool_call", "call_id": "a", "name": "exec", "input": format!("text((await tools.exec_command({call})).output)") },
            { "type": "custom_tool_call_output", "call_id": "a", "output": [{ "type": "input_text", "text": test_report() }] },
        ] });
        assert_eq!(value(&body, "auto") != body, is_filtered, "{call}");
    }
}

#[test]
fn a_reference_names_one_place() {
    let (first, second) = (source_file(), source_file().replace("total", "other"));
    let numbered = |file: &str| {
        file.lines()
            .zip(1..)
            .map(|(line, n)| format!("{n}\t{line}\n"))
            .collect::<String>()
    };
    let both = (
        "cat -n a.py b.py".into(),
        numbered(&first) + &numbered(&second),
    );
    let output = value(
        &conversation(
            "anthropic",
            &[both, ("cat -n b.py".into(), numbered(&second))],
        ),
        "auto",
    )
    .to_string();
    assert!(
        output.contains("same as Bash output lines 32-60 from"),
        "{output}"
    );

    let mut edits = conversation("anthropic", &[("".into(), second.clone())]);
    edits["messages"][1]["content"][0]["input"] =
        json!({ "edits": [{ "new_string": first }, { "new_string": second }] });
    assert!(
        value(&edits, "auto")
            .to_string()
            .contains("same as edits[1].new_string lines")
    );
}

#[test]
fn a_broken_request_is_passed_on_whole() {
    let two = format!(
        "{}\n",
        conversation("chat", &[("cat app.log".into(), log(900))])
    )
    .repeat(2);
    let ran = Sandbox::new().run(&[], &two);
    assert!(ran.stdout == two && ran.stderr.contains("--jsonl"));
}

#[test]
fn a_call_may_have_no_arguments() {
    let mut body = conversation("gemini", &[run(0)]);
    body["contents"][1]["parts"][0]["functionCall"]
        .as_object_mut()
        .unwrap()
        .remove("args");
    assert!(!value(&body, "auto").to_string().contains("adds_item"));
}

#[test]
fn an_embeddings_request_is_untouched() {
    for input in [
        json!("Please,   \n\n\n\nembed this.   "),
        json!(vec![test_report(); 9]),
    ] {
        let body = serde_json::to_string_pretty(
            &json!({ "model": "text-embedding-3-small", "input": input }),
        )
        .unwrap();
        assert!(
            ["auto", "lite"]
                .iter()
                .all(|mode| compress(&body, mode) == body)
        );
    }
}

#[test]
fn lite_applies_all_five_techniques() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/config.toml",
        "[lite]\nmodelsWithoutVision = ['TEXT-*']",
    );
    let (rules, ask) = (
        "Answer briefly, and cite the file of each claim that you make. ".repeat(3),
        "Tell me which tests are slow, and why each of them is. ".repeat(3),
    );
    let body = json!({ "model": "text-only", "messages": [
        { "role": "system", "content": rules }, { "role": "system", "content": rules },
        { "role": "user", "content": ask.trim() }, { "role": "user", "content": ask.trim() },
        { "role": "user", "content": [
            { "type": "text", "text": "See   \n \n \n \nthis  \n```\na  \n\n\n\nb\n```" },
            { "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } }] },
        { "role": "tool", "content": "{\n  \"a\": [\n    1.50\n  ]\n}" },
    ] });
    let ran = sandbox.run(&["--mode", "lite", "--stats", "json"], body.to_string());
    assert_eq!(
        ran.stats()["techniquesUsed"],
        json!([
            "dedupSystemPrompt",
            "removeRedundantContent",
            "collapseWhitespace",
            "replaceImageUrls",
            "compressToolResults"
        ])
    );
    assert_eq!(
        ran.json()["messages"][4]["content"],
        json!([{ "type": "text", "text": "See\n\nthis\n```\na  \n\n\n\nb\n```" }, { "type": "text", "text": "[image: png]" }])
    );
    assert_eq!(ran.json()["messages"][5]["content"], "{\"a\":[1.50]}");
    assert_eq!(
        sandbox.run(&[], body.to_string()).json()["messages"]
            .as_array()
            .unwrap()[..5],
        body["messages"].as_array().unwrap()[..5]
    );
}

#[test]
fn a_snapshot_keeps_every_ref() {
    let item = |n| {
        format!(
            "  - listitem [ref=a{n}]:\n    - generic:\n      - link \"Page {n}\" [ref=b{n}] [cursor=pointer]:\n        - /url: /page/{n}\n    - text: \"\"\n"
        )
    };
    let snapshot = format!(
        "- list [ref=e1]:\n{}",
        (0..700).map(item).collect::<String>()
    );
    let sandbox = Sandbox::new();
    let (whole, cut) = (
        sandbox.run(&[], &snapshot).stdout,
        sandbox
            .run(&["--mode", "engine:mcp-accessibility"], &snapshot)
            .stdout,
    );
    assert!(
        whole.contains("\n - listitem [ref=a300] > link \"Page 300\" [ref=b300] /page/300\n"),
        "{whole:.300}"
    );
    assert!(
        cut.contains("[3425 lines cut: 52-3476]") && cut.contains("omnicompress show"),
        "{cut:.900}"
    );
    assert!(
        [whole, cut]
            .iter()
            .all(|text| text.matches("[ref=").count() == 1401)
    );
}

#[test]
fn a_payload_is_read_however_it_was_saved() {
    let (sandbox, body) = (Sandbox::new(), conversation("chat", &[run(0)]).to_string());
    let clean = sandbox.run(&[], &body).stdout;
    for (saved, args) in [format!("\u{feff}{body}").into_bytes(), utf16(&body)]
        .iter()
        .flat_map(|saved| [(saved, &[][..]), (saved, &["--jsonl"])])
    {
        assert_eq!(sandbox.run(args, saved).stdout, clean);
    }
}

#[test]
fn broken_json_is_located() {
    let (sandbox, good) = (Sandbox::new(), conversation("chat", &[run(0)]).to_string());
    let ran = sandbox.run(&["--input", "payload"], "{\n  \"messages\": [,]}");
    assert!(
        ran.code == Some(2) && ran.stderr.contains("line 2 column 16"),
        "{}",
        ran.stderr
    );
    assert!(
        sandbox
            .run(
                &["--input", "payload"],
                "[".repeat(100_000) + &"]".repeat(100_000)
            )
            .stderr
            .contains("256 levels")
    );

    let ran = sandbox.run(&["--jsonl"], format!("{good}\n{{broken\n\n{good}\r\n"));
    let compressed = compress(&good, "auto");
    assert_eq!(
        (ran.stdout, ran.code),
        (
            format!("{compressed}\n{{broken\n\n{compressed}\r\n"),
            Some(1)
        )
    );
    assert!(ran.stderr.contains("line 2: invalid JSON"));
}

#[test]
fn preview_explains_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(
        &["preview"],
        conversation(
            "anthropic",
            &[(
                "cargo test".into(),
                format!("\x1b]0;title\x07{}", test_report()),
            )],
        )
        .to_string(),
    );
    for part in [
        "-test cart::adds_item_3 ... ok",
        "result Bash cargo test",
        "Plan: auto, the default mode",
        "Total: ",
    ] {
        assert!(
            ran.stdout.contains(part),
            "{part} is missing from {}",
            ran.stdout
        );
    }
    assert!(!ran.stdout.contains('\x1b'));
    assert!(
        sandbox.run(&["preview", "--json"], log(500)).json()["changes"][0]["compressed"]
            .as_str()
            .unwrap()
            .contains("similar")
    );
    assert!(
        sandbox
            .run(&["preview", "--compare"], log(500))
            .stdout
            .contains("\nsafe ")
    );
    assert!(!sandbox.path("home").exists());
}

#[test]
fn retrieved_text_is_not_filtered_again() {
    for (tool, is_exact) in [
        ("mcp__oc__retrieve", true),
        ("omniroute_ccr_retrieve", true),
        ("mcp__oc__logs", false),
    ] {
        let call = json!({ "id": "c1", "type": "function", "function": { "name": tool, "arguments": "{}" } });
        let request = json!({ "model": "m", "messages": [
            { "role": "assistant", "tool_calls": [call] },
            { "role": "tool", "tool_call_id": "c1", "content": crate::support::test_report() },
        ] });
        assert_eq!(
            Sandbox::new().run(&[], request.to_string()).json() == request,
            is_exact,
            "{tool}"
        );
    }
}
