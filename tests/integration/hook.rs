//! `omnicompress hook`, on events in the shapes that the agents send. `.ci/agents` runs the agents themselves.

use crate::support::{BINARY, Sandbox, finish, test_report};
use serde_json::{Value, json};

const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "copilot", "cursor"];

fn hook(sandbox: &Sandbox, agent: &str, event: &Value) -> Option<Value> {
    let mut command = sandbox.program(BINARY);
    let ran = finish(
        command
            .args(["hook", agent])
            .env("TMPDIR", sandbox.path("tmp")),
        event.to_string(),
    );
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
    (!ran.stdout.is_empty()).then(|| ran.json())
}

fn claude(tool: &str, input: Value, response: Value) -> Value {
    json!({ "hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input, "tool_response": response })
}

fn bash(command: &str, stdout: &str) -> Value {
    claude(
        "Bash",
        json!({ "command": command }),
        json!({ "stdout": stdout, "stderr": "note", "interrupted": false }),
    )
}

fn codex(sandbox: &Sandbox, shown: &str, recorded: &str) -> Value {
    let record = |id, code| json!({ "payload": { "item": { "id": id, "exit_code": code, "aggregated_output": recorded } } });
    let mut event = claude("Bash", json!({ "command": "cargo test" }), shown.into());
    event["transcript_path"] = sandbox
        .write(
            "log.jsonl",
            format!("{}\n{}\n", record("c1", 101), record("c2", 0)),
        )
        .into();
    event["tool_use_id"] = "c1".into();
    event
}

fn copilot(text: &str) -> Value {
    let result = json!({ "resultType": "success", "textResultForLlm": format!("{text}\n<shellId: 0 completed with exit code 1>") });
    json!({ "toolName": "bash", "toolArgs": r#"{"command":"cargo test"}"#, "toolResult": result })
}

fn records() -> Value {
    let rows: Vec<Value> = (0..30)
        .map(|n| json!({ "id": n, "product": format!("part-{n}"), "depot": "north" }))
        .collect();
    json!([{ "type": "text", "text": serde_json::to_string_pretty(&rows).unwrap() }])
}

/// Output that no filter knows, with one error in the middle.
fn prose(bytes: usize) -> String {
    let words = [
        "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "islet", "jetty",
        "knoll",
    ];
    let line = |n: usize| {
        (0..8)
            .map(|at| words[(n * 2_654_435_761 / 11usize.pow(at)) % 11])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut lines: Vec<String> = (1..=bytes / 48).map(line).collect();
    lines.insert(bytes / 96, "error: out of stock".into());
    lines.join("\n")
}

fn assert_filtered(text: &Value) -> &str {
    let text = text.as_str().unwrap();
    assert!(
        text.contains("src/cart.rs:88:9")
            && text.contains("1 failed")
            && !text.contains("adds_item"),
        "{text}"
    );
    text
}

#[test]
fn an_option_before_the_command_does_not_block_the_agent() {
    assert_eq!(
        Sandbox::new()
            .run(&["--mode", "safe", "hook", "claude"], "{}")
            .code,
        Some(0)
    );
}

#[test]
fn every_failure_exits_with_0_and_answers_nothing() {
    let sandbox = Sandbox::new();
    let event = bash("cargo test", &test_report()).to_string();
    let mut calls = vec![(vec!["hook"], &*event), (vec!["hook", "nobody"], &event)];
    calls.extend(
        [&["--nope"][..], &["--mode", "nope"], &["--failed", "x", ""]]
            .map(|it| ([&["hook", "claude"], it].concat(), &*event)),
    );
    for input in [
        "",
        "{",
        "[]",
        "3",
        "{}",
        r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":[1]}"#,
    ] {
        calls.extend(AGENTS.map(|agent| (vec!["hook", agent], input)));
    }
    for (arguments, input) in calls {
        let ran = sandbox.run(&arguments, input);
        assert_eq!(
            (ran.code, ran.stdout.as_str()),
            (Some(0), ""),
            "{arguments:?} {input}"
        );
        assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
    }
}

#[test]
fn no_event_before_a_call_gets_an_answer() {
    let sandbox = Sandbox::new();
    for name in [
        "PreToolUse",
        "PermissionRequest",
        "BeforeTool",
        "preToolUse",
        "beforeShellExecution",
    ] {
        let mut event = bash("cargo test", &test_report());
        event["hook_event_name"] = name.into();
        assert_eq!(
            AGENTS.map(|agent| hook(&sandbox, agent, &event)),
            [const { None }; 6]
        );
    }
}

#[test]
fn claude_gets_its_own_shape_back() {
    let sandbox = Sandbox::new();
    let mut reply = hook(&sandbox, "claude", &bash("cargo test", &test_report())).unwrap();
    assert_filtered(&reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].take());
    let rest = json!({ "stdout": null, "stderr": "note", "interrupted": false });
    assert_eq!(
        reply,
        json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": rest } })
    );

    let event = bash("cargo test", &test_report()).to_string();
    for bytes in [
        format!("\u{feff}{event}").into_bytes(),
        crate::support::utf16(&event),
    ] {
        assert!(
            sandbox
                .run(&["hook", "claude"], bytes)
                .stdout
                .contains("updatedToolOutput")
        );
    }
}

#[test]
fn files_originals_and_bypassed_commands_are_left_alone() {
    let sandbox = Sandbox::new();
    assert_eq!(hook(&sandbox, "claude", &bash("echo hello", "hello")), None);
    for command in [
        "cat src/notes.rs",
        "omnicompress show a1b2c3d4",
        "cd x && /usr/bin/omnicompress show a1b2c3d4 --lines 1-90 | sort",
        "omnicompress run -- cargo test",
        "omnicompress run --mode off -- cargo test",
        "OMNICOMPRESS_MODE=off cargo test",
    ] {
        assert_eq!(
            hook(&sandbox, "claude", &bash(command, &test_report())),
            None,
            "{command}"
        );
    }
    assert!(
        hook(
            &sandbox,
            "claude",
            &bash("cd omnicompress && cargo test", &test_report())
        )
        .is_some()
    );
    for tool in ["Read", "mcp__fs__read_file", "mcp__omnicompress__retrieve"] {
        assert_eq!(
            hook(&sandbox, "claude", &claude(tool, json!({}), records())),
            None,
            "{tool}"
        );
    }
    assert!(
        hook(
            &sandbox,
            "claude",
            &claude("mcp__shop__records", json!({}), records())
        )
        .is_some()
    );
}

#[test]
fn the_budget_is_the_agents_limit() {
    let sandbox = Sandbox::new();
    // Over our default budget, and yet the agent would pass it on whole.
    assert_eq!(
        hook(&sandbox, "claude", &bash("./report", &prose(29_500))),
        None
    );

    let whole = prose(90_000);
    for limit in [30_000, 8_000] {
        let mut event = bash("./report", &whole[..limit]);
        event["tool_response"]["persistedOutputPath"] = sandbox.write("spill", &whole).into();
        let reply = hook(&sandbox, "claude", &event).unwrap();
        let response = &reply["hookSpecificOutput"]["updatedToolOutput"];
        let text = response["stdout"].as_str().unwrap();
        assert!(
            (limit * 9 / 10..=limit).contains(&text.len()) && text.contains("out of stock"),
            "{}",
            text.len()
        );
        assert!(response.get("persistedOutputPath").is_none());
        let id = &text.rsplit_once("omnicompress show ").unwrap().1[..8];
        assert_eq!(sandbox.run(&["show", id], "").stdout, whole);

        event["tool_input"]["command"] = "cat report.txt".into();
        assert_eq!(hook(&sandbox, "claude", &event), None);
    }
}

#[test]
fn the_ledger_counts_what_the_agent_would_have_read() {
    let sandbox = Sandbox::new();
    let whole = prose(300_000);
    let mut event = bash("./report", &whole[..30_000]);
    event["tool_response"]["persistedOutputPath"] = sandbox.write("spill", &whole).into();
    hook(&sandbox, "claude", &event).unwrap();
    let too_long_for_codex = test_report() + &prose(20_000);
    assert_eq!(
        hook(&sandbox, "codex", &codex(&sandbox, &too_long_for_codex, "")),
        None
    );

    let ledger = std::fs::read_to_string(sandbox.path("home/usage-v1/current.jsonl")).unwrap();
    let entries: Vec<Value> = ledger
        .trim()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(entries[0]["via"], "hook");
    let tokens = |key: &str| entries[0][key].as_u64().unwrap();
    // Claude Code would have shown 2,200 bytes, so the longer replacement is a loss.
    assert!(
        (130..140).contains(&(tokens("uncut") / tokens("before")))
            && tokens("after") > tokens("before") * 10
    );
    assert_eq!(entries[1]["before"], entries[1]["after"]);
}

#[cfg(unix)]
#[test]
fn claudes_exit_trap_filters_failures_and_changes_nothing_else() {
    let sandbox = Sandbox::new();
    let lines = sandbox.path("env.sh");
    let output = sandbox.path("claude-1/session/tasks/b1.output");
    finish(
        sandbox
            .program(BINARY)
            .args(["hook", "claude"])
            .env("CLAUDE_ENV_FILE", &lines),
        r#"{"hook_event_name":"SessionStart"}"#,
    );
    sandbox.write("bin/cargo", "#!/bin/sh\ncat ../$1; exit $2\n");
    sandbox.shell("chmod +x ../bin/cargo");
    sandbox.write("test", test_report());
    sandbox.write("long", prose(25_000));
    let run = |before: &str, command: &str| {
        sandbox.write("claude-1/session/tasks/b1.output", "");
        let lines = std::fs::read_to_string(&lines).unwrap();
        let script =
            format!("{before}\n{lines}: && eval '{command}' < /dev/null && pwd -P >| ../cwd");
        let file = std::fs::OpenOptions::new()
            .append(true)
            .open(&output)
            .unwrap();
        let ran = finish(
            sandbox.program("bash").args(["-c", &script]).stdout(file),
            "",
        );
        (ran.code.unwrap(), std::fs::read_to_string(&output).unwrap())
    };
    for command in ["../bin/cargo test 101", "set -eux; ../bin/cargo test 101"] {
        let (status, text) = run("", command);
        assert_eq!(status, 101);
        assert_filtered(&text.into());
    }
    let (_, cut) = run("", "../bin/cargo long 1");
    assert!(
        (9_000..10_000).contains(&cut.len()) && cut.contains("out of stock"),
        "{}",
        cut.len()
    );
    assert_eq!(run("", "../bin/cargo test 0"), (0, test_report()));
    assert_eq!(run("", "cat ../test; exit 3"), (3, test_report()));
    assert_eq!(
        run("trap 'echo theirs' EXIT", "../bin/cargo test 1"),
        (1, test_report() + "theirs\n")
    );
    assert_eq!(run("", "exec > ../mine.output; ../bin/cargo test 1").0, 1);
    assert_eq!(
        std::fs::read_to_string(sandbox.path("mine.output")).unwrap(),
        test_report()
    );
}

#[test]
fn codex_is_told_the_exit_status_or_nothing() {
    let sandbox = Sandbox::new();
    let mut event = codex(&sandbox, &test_report(), &test_report());
    let reply = hook(&sandbox, "codex", &event).unwrap();
    assert!(assert_filtered(&reply["stopReason"]).starts_with("Process exited with code 101\n"));
    assert_eq!(
        (reply.as_object().unwrap().len(), &reply["continue"]),
        (2, &json!(false))
    );
    for id in ["unrecorded", "exec-1"] {
        event["tool_use_id"] = id.into();
        assert_eq!(hook(&sandbox, "codex", &event), None);
    }
}

#[test]
fn output_that_codex_has_cut_for_good_says_so_and_is_cut_no_further() {
    let sandbox = Sandbox::new();
    let shown = format!(
        "Warning: truncated output (original token count: 90000)\n\n{}",
        prose(40_000)
    );
    let recorded = |text: String| text + "\n... command output truncated for persistence ...\n";
    let reply = hook(
        &sandbox,
        "codex",
        &codex(&sandbox, &shown, &recorded(test_report())),
    )
    .unwrap();
    assert!(assert_filtered(&reply["stopReason"]).contains("original token count: 90000"));
    assert_eq!(
        hook(
            &sandbox,
            "codex",
            &codex(&sandbox, &shown, &recorded(prose(60_000)))
        ),
        None
    );
}

#[test]
fn gemini_keeps_its_envelope_and_never_sees_a_success_as_an_error() {
    let sandbox = Sandbox::new();
    let event = |status: &str| {
        let content = format!(
            "<untrusted_context>\nOutput: {}{status}Process Group PGID: 7\n</untrusted_context>",
            test_report()
        );
        let mut event = claude(
            "run_shell_command",
            json!({ "command": "cargo test" }),
            json!({ "llmContent": content }),
        );
        event["hook_event_name"] = "AfterTool".into();
        hook(&sandbox, "gemini", &event)
    };
    let reply = event("Exit Code: 101\n").unwrap();
    let text = assert_filtered(&reply["reason"]);
    assert!(text.starts_with("<untrusted_context>\nOutput: "));
    assert!(text.ends_with("\nExit Code: 101\nProcess Group PGID: 7\n</untrusted_context>"));
    assert_eq!((event(""), event("Exit Code: 0\n")), (None, None));
}

#[cfg(unix)]
#[test]
fn copilot_keeps_its_status_line_and_only_its_own_spill_files_are_read() {
    let sandbox = Sandbox::new();
    let notice = |path: &str| {
        copilot(&format!(
            "Output too large to read at once (30 KB). Saved to: {path}\nPreview:"
        ))
    };
    for event in [
        copilot(&test_report()),
        notice(&sandbox.write("tmp/1-copilot-tool-output-2.txt", test_report())),
    ] {
        let reply = hook(&sandbox, "copilot", &event).unwrap();
        assert!(
            assert_filtered(&reply["modifiedResult"]["textResultForLlm"])
                .ends_with("\n<shellId: 0 completed with exit code 1>")
        );
    }
    let private = sandbox.write("tmp/private.txt", test_report());
    let link = sandbox.path("tmp/3-copilot-tool-output-4.txt");
    std::os::unix::fs::symlink(&private, &link).unwrap();
    for path in [
        &private,
        link.to_str().unwrap(),
        &sandbox.write("user/1-copilot-tool-output-2.txt", test_report()),
    ] {
        assert_eq!(hook(&sandbox, "copilot", &notice(path)), None, "{path}");
    }
}

#[test]
fn opencode_and_cursor_get_their_replies() {
    let sandbox = Sandbox::new();
    let result = json!({ "output": test_report(), "metadata": { "exit": 101 } });
    let event = json!({ "tool": "bash", "args": { "command": "cargo test" }, "result": result });
    assert_filtered(&hook(&sandbox, "opencode", &event).unwrap()["output"]);

    let image = json!({ "type": "image", "data": "AAAA", "mimeType": "image/png" });
    let result = json!({ "content": [records()[0], image], "isError": false }).to_string();
    let event = |tool| json!({ "hook_event_name": "postToolUse", "tool_name": tool, "tool_output": result });
    let reply =
        &hook(&sandbox, "cursor", &event("MCP:records")).unwrap()["updated_mcp_tool_output"];
    assert!(reply.to_string().len() < result.len() / 2 && reply.to_string().contains("part-29"));
    assert_eq!(
        (&reply["content"][1], &reply["isError"]),
        (&image, &json!(false))
    );
    assert_eq!(hook(&sandbox, "cursor", &event("Shell")), None);
}

#[test]
fn an_mcp_result_stays_exact_in_opencodes_code_mode() {
    let sandbox = Sandbox::new();
    let is_changed = |event: &Value, variables: &[(&str, &str)]| {
        let mut command = sandbox.program(BINARY);
        command
            .args(["hook", "opencode"])
            .envs(variables.iter().copied());
        !finish(&mut command, event.to_string()).stdout.is_empty()
    };
    let nested = json!({ "tool": "shop_records", "result": { "content": records() } });
    let all = ("OPENCODE_EXPERIMENTAL", "true");
    let code_mode = |value| ("OPENCODE_EXPERIMENTAL_CODE_MODE", value);
    assert!(!is_changed(&nested, &[code_mode("1")]));
    assert!(!is_changed(&nested, &[all]));
    assert!(is_changed(&nested, &[all, code_mode("false")]));
    assert!(is_changed(&nested, &[]));
    // A script cannot call the shell, so the model reads this one.
    let result = json!({ "output": test_report(), "metadata": { "exit": 101 } });
    let shell = json!({ "tool": "bash", "args": { "command": "cargo test" }, "result": result });
    assert!(is_changed(&shell, &[code_mode("1")]));
}

#[test]
fn numbers_come_back_as_they_were_written() {
    let sandbox = Sandbox::new();
    let numbers = "[123456789012345678901234,0.10000000000000000001,1.50]";
    let blocks =
        json!([{ "type": "text", "text": records()[0]["text"], "_meta": { "id": "NUMBERS" } }]);
    let spelled = |value: Value| value.to_string().replace("\"NUMBERS\"", numbers);
    let result = spelled(json!({ "content": blocks, "structuredContent": { "id": "NUMBERS" } }));
    let mut for_copilot = copilot(&test_report());
    for_copilot["toolResult"]["toolTelemetry"] = "NUMBERS".into();
    for (agent, event, count) in [
        (
            "cursor",
            json!({ "hook_event_name": "postToolUse", "tool_name": "MCP:records", "tool_output": result }),
            2,
        ),
        (
            "claude",
            claude("mcp__shop__records", json!({}), blocks.clone()),
            1,
        ),
        (
            "opencode",
            json!({ "tool": "shop_records", "result": { "content": blocks } }),
            1,
        ),
        ("copilot", for_copilot, 1),
    ] {
        let reply = sandbox.run(&["hook", agent], spelled(event));
        assert!(
            reply.json().is_object() && reply.stdout.matches(numbers).count() == count,
            "{}",
            reply.stdout
        );
    }
}

#[test]
fn a_budget_that_equals_the_default_is_still_the_users() {
    let sandbox = Sandbox::new();
    let event = bash("./report", &prose(29_500)).to_string();
    let length = |arguments: &[&str]| {
        let reply = sandbox.run(arguments, &event).json();
        reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            .as_str()
            .unwrap()
            .len()
    };
    assert!(length(&["hook", "claude", "--max-bytes", "28000"]) <= 28_000);
    sandbox.run(&["config", "set", "output.maxBytes", "28000"], "");
    assert!(length(&["hook", "claude"]) <= 28_000);
}

#[test]
fn our_tools_are_known_under_any_server_name() {
    let sandbox = Sandbox::new();
    let result = json!({ "content": records() }).to_string();
    for tool in [
        "mcp__oc__retrieve",
        "mcp__oc__compress",
        "mcp__oc__omniroute_compression_status",
    ] {
        assert_eq!(
            hook(&sandbox, "claude", &claude(tool, json!({}), records())),
            None,
            "{tool}"
        );
    }
    for (tool, is_ours) in [
        ("compress", true),
        ("oc-compress", true),
        ("oc_ccr_retrieve", true),
        ("decompress", false),
    ] {
        let event = json!({ "hook_event_name": "postToolUse", "tool_name": format!("MCP:{tool}"), "tool_output": result });
        assert_eq!(
            hook(&sandbox, "cursor", &event).is_none(),
            is_ours,
            "{tool}"
        );
    }
}
