//! `aggressive`, retrieval, the budget dial and output styles.

use crate::support::{
    Sandbox,
    payloads::{FORMATS, conversation, turns},
};
use serde_json::{Value, json};

fn read(file: usize) -> (String, String) {
    let function = |n| {
        format!(
            "def handler_{file}_{n}(request):\n    return respond(request, code={n}, file={file})\n"
        )
    };
    let source: String = (0..25).map(function).collect();
    (
        format!("nl -ba part_{file}.py"),
        source
            .lines()
            .zip(1..)
            .map(|(line, n)| format!("{n:6}\t{line}\n"))
            .collect(),
    )
}

fn reads(format: &str, count: usize) -> Value {
    conversation(format, &(0..count).map(read).collect::<Vec<_>>())
}

fn with_thinking(mut body: Value) -> Value {
    body["model"] = "claude-opus-5-5".into();
    body["messages"][1]["content"]
        .as_array_mut()
        .unwrap()
        .insert(
            0,
            json!({ "type": "thinking", "thinking": "…", "signature": "c2ln" }),
        );
    body
}

#[test]
fn old_reads_become_outlines_in_steps() {
    let sandbox = Sandbox::new();
    for format in FORMATS {
        let aged = |count| {
            sandbox
                .run(&["--mode", "aggressive"], reads(format, count).to_string())
                .json()
        };
        let (before, at_step, later) = (aged(34), aged(35), aged(69));
        assert!(
            !before.to_string().contains("outline") && turns(&later).starts_with(turns(&at_step))
        );
        let text = at_step.to_string();
        assert!(
            text.contains(
                "[part_0.py, lines 1-50: removed for age but for this outline]\\n1 handler_0_0, 3 handler_0_1"
            ),
            "{text:.1500}"
        );
        assert!(
            text.contains("code=24, file=34")
                && text.contains("Could you please fix the tax rounding?")
        );
    }
}

#[test]
fn a_superseded_read_goes_and_nothing_refers_to_aged_text() {
    let runs: Vec<_> = (0..33).chain([32, 33, 0]).map(read).collect();
    let aged = Sandbox::new()
        .run(
            &["--mode", "aggressive"],
            conversation("chat", &runs).to_string(),
        )
        .json();
    let result = |turn: usize| aged["messages"][3 + 2 * turn]["content"].as_str().unwrap();
    assert_eq!(
        result(32),
        "[part_32.py, lines 1-50: removed, as a later read shows them]\n"
    );
    assert!(result(33).contains("code=12, file=32") && result(35).contains("code=12, file=0"));
}

#[test]
fn each_tool_strategy_has_its_switch() {
    let word = |n: usize| {
        n.to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    let lines = |write: &dyn Fn(usize) -> String| (0..900).map(write).collect::<String>();
    for (strategy, command, output) in [
        (
            "grepSearch",
            "grep -rn x .",
            lines(&|n| format!("src/a{}.py:{n}:x = {}\n", n / 90, word(n))),
        ),
        (
            "shellOutput",
            "./report",
            lines(&|n| format!("visited {} and {}\n", word(n), word(n * 7))),
        ),
        (
            "errorMessage",
            "./report",
            lines(&|n| {
                format!(
                    "{} at {}\n",
                    if n == 400 {
                        "error: no route"
                    } else {
                        "waiting a while"
                    },
                    word(n)
                )
            }),
        ),
        (
            "json",
            "curl localhost",
            (0..900)
                .map(|n| json!({ "id": n, "name": word(n * 991) }))
                .collect::<Value>()
                .to_string(),
        ),
    ] {
        let (sandbox, body) = (
            Sandbox::new(),
            conversation("chat", &[(command.into(), output)]).to_string(),
        );
        let is_used = || {
            sandbox
                .run(&["--mode", "aggressive", "--stats", "json"], &body)
                .stats()["techniquesUsed"]
                .as_array()
                .unwrap()
                .contains(&strategy.into())
        };
        assert!(is_used(), "{strategy}");
        sandbox.write(
            "home/config.toml",
            format!("aggressive.toolStrategies.{strategy} = false"),
        );
        assert!(!is_used(), "{strategy}");
    }
}

#[test]
fn a_configured_mode_spares_the_cache_and_a_named_one_is_obeyed() {
    let (sandbox, body) = (Sandbox::new(), reads("anthropic", 45).to_string());
    sandbox.write("home/config.toml", "defaultMode = 'aggressive'");
    let stats = sandbox.run(&["--stats", "json"], &body).stats();
    assert!(
        stats["mode"] == "standard"
            && stats["notes"][0]
                .as_str()
                .unwrap()
                .contains("caches the prompt")
    );
    assert_eq!(
        sandbox
            .run(
                &["--stats", "json"],
                body.replace("claude-sonnet-4-5", "local")
            )
            .stats()["mode"],
        "aggressive"
    );
    assert!(
        sandbox
            .run(&["--mode", "aggressive"], &body)
            .stdout
            .contains("outline")
    );
}

#[test]
fn nothing_rewrites_history_that_thinking_has_signed() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "autoTriggerTokens = 5000");
    for args in [&["--mode", "aggressive"][..], &["--budget", "5000"], &[]] {
        let run = |count| {
            sandbox.run(
                &[args, &["--stats", "json"]].concat(),
                with_thinking(reads("anthropic", count)).to_string(),
            )
        };
        let (early, late) = (run(3), run(45));
        assert!(
            turns(&late.json()).starts_with(turns(&early.json()))
                && late.stderr.contains("signed thinking"),
            "{args:?}"
        );
    }
}

#[test]
fn identical_error_lines_are_said_once_with_their_count() {
    let body = conversation(
        "anthropic",
        &[(
            "./deploy".into(),
            "ERROR: connection refused to db:5432\n".repeat(300),
        )],
    );
    let ran = Sandbox::new().run(&["--mode", "stacked", "--stats", "json"], body.to_string());
    assert!(
        ran.stdout
            .contains("ERROR: connection refused to db:5432 [repeated 300 times]")
    );
    assert!(ran.stats()["savingsPercent"].as_f64().unwrap() >= 97.0);
}

#[test]
fn ccr_acts_only_for_a_reader_that_can_retrieve() {
    let (sandbox, mut body) = (Sandbox::new(), reads("anthropic", 2));
    let run = |body: &Value| sandbox.run(&["--pipeline", "ccr"], body.to_string());
    assert_eq!(run(&body).json(), body);
    body["tools"] = json!([{ "name": "mcp__omnicompress__omniroute_ccr_retrieve", "input_schema": { "type": "object" } }]);
    let ran = run(&body);
    assert_eq!(
        (
            ran.stdout.matches("[CCR retrieve hash=").count(),
            ran.stdout.matches("[CCR protocol]").count()
        ),
        (2, 1)
    );
    assert_eq!(
        sandbox
            .run(
                &["show", &ran.stdout.split("hash=").nth(1).unwrap()[..24]],
                ""
            )
            .stdout,
        read(0).1
    );
    assert_eq!(run(&ran.json()).json(), ran.json());

    let unwritable = Sandbox::new();
    unwritable.write("home", "");
    assert_eq!(
        unwritable
            .run(&["--pipeline", "ccr"], body.to_string())
            .json(),
        body
    );
}

#[test]
fn the_ionizer_keeps_the_rows_that_stand_out() {
    let mut rows: Vec<Value> = (0..1000)
        .map(|n| json!({ "id": n, "ms": 20 + n % 7, "error": null }))
        .collect();
    (rows[333]["error"], rows[555]["ms"], rows[777]["retried"]) =
        ("reset".into(), 9000.into(), true.into());
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "ccr.readerHasShell = true");
    let ran = sandbox.run(
        &["--pipeline", "ionizer"],
        json!({ "rows": rows }).to_string(),
    );
    let sample: Value = serde_json::from_str(ran.stdout.lines().next().unwrap()).unwrap();
    assert!(
        [0, 333, 555, 777, 999]
            .iter()
            .all(|&at| sample["rows"].as_array().unwrap().contains(&rows[at]))
    );
    assert!(
        ran.stdout.contains("/1000 rows; full → CCR retrieve hash=")
            && sample["rows"].as_array().unwrap().len() <= 50
    );
}

#[test]
fn the_dial_stops_at_the_first_step_that_fits() {
    let sandbox = Sandbox::new();
    for format in FORMATS {
        let run = |budget: &str| {
            sandbox.run(
                &["--budget", budget, "--stats", "json"],
                reads(format, 12).to_string(),
            )
        };
        assert_eq!(run("90000").stats()["budget"]["stagesApplied"], json!([]));
        let (aged, dropped, missed) = (run("5000"), run("1500"), run("100"));
        assert_eq!(
            (aged.code, &aged.stats()["budget"]["droppedTurns"]),
            (Some(0), &json!(0))
        );
        assert!(dropped.code == Some(0) && dropped.stdout.contains("fix the tax rounding"));
        assert!(
            dropped.stats()["compressedTokens"].as_u64().unwrap() <= 1500
                && dropped.stats()["budget"]["droppedTurns"] != 0
        );

        assert!(missed.code == Some(3) && missed.stderr.contains("tokens over the budget of 100"));
        let (whole, least) = (reads(format, 12), missed.json());
        assert_eq!(turns(&least).len(), turns(&whole).len() - 22);
        assert_eq!(
            turns(&least).iter().nth_back(1),
            turns(&whole).iter().nth_back(1)
        );
    }
}

#[test]
fn a_budget_comes_from_the_settings_or_applies_to_raw_output() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/config.toml",
        "[contextBudget]\nmode = 'floor'\ncontextWindows = { 'claude-*' = 6000 }",
    );
    assert_eq!(
        sandbox
            .run(&["--stats", "json"], reads("anthropic", 12).to_string())
            .stats()["budget"]["target"],
        6000 - 100 - 1024
    );
    let word = |n: usize| {
        n.to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    let ran = sandbox.run(
        &["--budget", "300", "--command", "./report"],
        (0..900)
            .map(|n| format!("{} met {}\n", word(n), word(n * 13)))
            .collect::<String>(),
    );
    assert!(
        ran.code == Some(0) && (200..=300).contains(&omnicompress::tokens::count(&ran.stdout)),
        "{}",
        ran.stdout
    );
    assert_eq!(
        sandbox.run(&["show", ran.id()], "").stdout.lines().count(),
        900
    );
}

#[test]
fn a_style_goes_into_each_formats_instructions_once() {
    let sandbox = Sandbox::new();
    let style = |body: &Value| {
        sandbox.run(
            &["--style", "less-code:ultra,terse-prose", "--stats", "json"],
            body.to_string(),
        )
    };
    let instruction = sandbox
        .run(&["styles", "terse-prose", "less-code:ultra"], "")
        .stdout;
    let user = json!([{ "role": "user", "content": "Hi" }]);
    for (body, place) in [
        (reads("chat", 0), "/messages/0/content"),
        (reads("anthropic", 0), "/system"),
        (reads("responses", 0), "/instructions"),
        (reads("gemini", 0), "/systemInstruction/parts/1/text"),
        (
            json!({ "model": "gpt-5", "messages": user }),
            "/messages/0/content",
        ),
        (
            json!({ "model": "claude-opus-5", "messages": user }),
            "/system",
        ),
        (
            json!({ "system": [{ "type": "text", "text": "Attribution" }], "messages": user }),
            "/system/1/text",
        ),
        (json!({ "model": "gpt-5", "input": "Hi" }), "/instructions"),
        (
            json!({ "contents": [{ "parts": [{ "text": "Hi" }] }] }),
            "/systemInstruction/parts/0/text",
        ),
    ] {
        let ran = style(&body);
        assert!(
            ran.json()
                .pointer(place)
                .unwrap()
                .as_str()
                .unwrap()
                .ends_with(instruction.trim_end()),
            "{}",
            ran.stdout
        );
        assert_eq!(
            ran.stats()["outputStyles"]["addedTokens"],
            omnicompress::tokens::count(instruction.trim_end())
        );
        assert_eq!(style(&ran.json()).stdout, ran.stdout);
    }
}

#[test]
fn a_style_speaks_the_users_language_and_is_imported() {
    let sandbox = Sandbox::new();
    sandbox.run(
        &["config", "import"],
        json!({ "cavemanOutputMode": { "enabled": true, "intensity": "ultra" }, "outputStyles": [] }).to_string(),
    );
    let body = json!({ "model": "gpt-5", "messages": [{ "role": "user", "content": "Kannst du mir bitte erklären, warum die Tests auf dem Server nicht mehr laufen?" }] });
    let instruction = sandbox
        .run(&["styles", "terse-prose:ultra", "--language", "de"], "")
        .stdout;
    assert_eq!(
        sandbox.run(&[], body.to_string()).json()["messages"][0]["content"],
        instruction.trim_end()
    );
}
