//! Results that programs read, and output that comes inside JSON, as from Codex's scripts.

use crate::support::test_report;
use omnicompress::{Choice, Compressor, Options, Stats};
use serde_json::{Value, json};

const HEADER: &str = "Script completed\nWall time 0.1 seconds\nOutput:\n";
const MODES: [&str; 5] = ["auto", "safe", "lite", "aggressive", "codex-responses"];

/// JSON that would become a table if it were taken for output.
fn records() -> String {
    let rows = (0..60)
        .map(|id| json!({ "id": id, "path": format!("/shop/\"aisle\"/{id}"), "open": true }));
    format!("{:#}\n", Value::from_iter(rows))
}

fn compress(mode: &str, body: &Value) -> (Value, Stats) {
    let options = Options {
        choice: Choice::Mode(mode.into()),
        ..Options::default()
    };
    let text = body.to_string();
    let compressed = Compressor::default()
        .compress(text.as_bytes(), &options)
        .unwrap();
    (
        serde_json::from_slice(&compressed.output).unwrap(),
        compressed.stats,
    )
}

#[track_caller]
fn assert_exact(body: &Value) {
    for mode in MODES {
        assert_eq!(compress(mode, body).0, *body, "{mode}");
    }
}

fn request(items: Vec<[Value; 2]>) -> Value {
    let mut input = vec![json!({ "role": "user", "content": "Go on." })];
    input.extend(items.into_iter().flatten());
    json!({ "model": "gpt-6", "input": input })
}

fn function(name: &str, arguments: Value, output: &str) -> [Value; 2] {
    [
        json!({ "type": "function_call", "call_id": "c", "name": name, "arguments": arguments.to_string() }),
        json!({ "type": "function_call_output", "call_id": "c", "output": output }),
    ]
}

fn script(code: &str, printed: &[String]) -> [Value; 2] {
    let texts = [HEADER]
        .into_iter()
        .chain(printed.iter().map(String::as_str));
    let parts: Value = texts
        .map(|text| json!({ "type": "input_text", "text": text }))
        .collect();
    [
        json!({ "type": "custom_tool_call", "call_id": "s", "name": "exec", "input": code }),
        json!({ "type": "custom_tool_call_output", "call_id": "s", "output": parts }),
    ]
}

fn object(output: &str) -> Value {
    json!({ "chunk_id": "9f", "wall_time_seconds": 0.2, "exit_code": 0, "original_token_count": 9, "output": output })
}

/// The texts of the last result, without a script's header.
fn last_result(mode: &str, body: &Value) -> Vec<String> {
    let (compressed, _) = compress(mode, body);
    let output = &compressed["input"].as_array().unwrap().last().unwrap()["output"];
    match output.as_array() {
        Some(parts) => parts[1..]
            .iter()
            .map(|part| part["text"].as_str().unwrap().into())
            .collect(),
        None => vec![output.as_str().unwrap().into()],
    }
}

fn is_filtered(text: &str) -> bool {
    text.contains("test result:") && text.len() < test_report().len() / 2
}

#[test]
fn a_result_for_a_program_is_exact_and_one_for_the_model_is_not() {
    let plain = request(vec![function("sales", json!({}), &records())]);
    assert_ne!(compress("auto", &plain).0, plain);
    for item in [1, 2] {
        let mut body = plain.clone();
        body["input"][item]["caller"] = json!({ "type": "program", "caller_id": "p" });
        assert_exact(&body);
        body["input"][item]["caller"] = json!({ "type": "direct" });
        assert_ne!(compress("auto", &body).0, body);
    }
    let mut typed = plain;
    typed["tools"] =
        json!([{ "type": "function", "name": "sales", "output_schema": { "type": "array" } }]);
    assert_exact(&typed);
    assert_exact(&json!({ "model": "claude-opus-5", "messages": [
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "t", "name": "sales", "input": {}, "caller": { "type": "code_execution_20260120" } }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "t", "content": records() }] },
    ] }));
}

#[test]
fn a_result_without_its_call_may_be_a_file() {
    let [_, mut output] = function("shell", json!({}), &records());
    output["name"] = "shell".into();
    assert_exact(&json!({ "model": "gpt-6", "previous_response_id": "r", "input": [output] }));
}

#[test]
fn a_second_result_of_one_call_is_still_that_call_s() {
    let mut body = request(vec![function(
        "shell",
        json!({ "command": "cargo test" }),
        "started",
    )]);
    let [_, late] = function("shell", json!({}), &test_report());
    body["input"].as_array_mut().unwrap().push(late);
    assert!(is_filtered(&last_result("auto", &body)[0]));
}

#[test]
fn a_command_run_with_the_filter_off_is_left_alone() {
    let again = |command: &str| {
        let run = |command: &str| function("shell", json!({ "command": command }), &test_report());
        last_result("auto", &request(vec![run("cargo test"), run(command)])).remove(0)
    };
    for command in [
        "OMNICOMPRESS_MODE=off cargo test",
        "export OMNICOMPRESS_MODE='OFF'; cargo test",
        "$env:OMNICOMPRESS_MODE = \"off\"; cargo test",
        "omnicompress run --mode off -- cargo test",
        "cargo test | omnicompress -q -m off",
    ] {
        assert_eq!(again(command), test_report(), "{command}");
    }
    for command in [
        "OMNICOMPRESS_MODE=offline cargo test",
        "omnicompress run -- cargo test --mode off",
    ] {
        assert_ne!(again(command), test_report(), "{command}");
    }
}

#[test]
fn each_form_of_script_has_its_report_filtered_and_its_file_exact() {
    let read = "tools.exec_command({cmd: 'cat routes.json'})";
    let test = r#"tools.exec_command({"cmd":"cargo test"})"#;
    let outputs = [records(), test_report()];
    let print = |wrap: fn(Value) -> Value| {
        outputs
            .each_ref()
            .map(|output| wrap(object(output)).to_string())
    };
    let heading = "exit_code: 0, output:\n";
    let forms = [
        (
            format!("text((await {read}).output); text((await {test}).output)"),
            outputs.clone(),
            "",
        ),
        (
            format!("text(await {read}); text(await {test})"),
            print(|result| result),
            heading,
        ),
        (
            format!("for (const r of await Promise.allSettled([{read}, {test}])) text(r)"),
            print(|result| json!({ "status": "fulfilled", "value": result })),
            heading,
        ),
    ];
    for (code, printed, heading) in forms {
        let body = request(vec![script(&code, &printed)]);
        for mode in ["auto", "aggressive", "codex-responses"] {
            let result = last_result(mode, &body);
            assert_eq!(
                result[0],
                format!("{heading}{}", records()),
                "{mode} {code}"
            );
            assert!(
                result[1].starts_with(heading) && is_filtered(&result[1]),
                "{mode} {code}"
            );
        }
        assert_eq!(compress("off", &body).0, body);
    }
}

#[test]
fn outputs_in_one_array_are_unwrapped_together_and_counted_exactly() {
    let code = "text(await Promise.all([tools.exec_command({cmd: 'cat a.json'}), tools.exec_command({cmd: 'cargo test'})]))";
    let printed = json!([object(&records()), object(&test_report())]).to_string();
    let body = request(vec![script(code, &[printed])]);
    for mode in ["auto", "rtk"] {
        let result = last_result(mode, &body).remove(0);
        let rest = result.strip_prefix(&format!(
            "[0].exit_code: 0, [0].output:\n{}\n[1].exit_code: 0, [1].output:\n",
            records()
        ));
        assert!(is_filtered(rest.unwrap()), "{mode}");
        let (compressed, stats) = compress(mode, &body);
        assert!(
            stats
                .compressed_tokens
                .abs_diff(compress("off", &compressed).1.original_tokens)
                <= 2,
            "{mode}"
        );
    }
}

#[test]
fn a_script_that_reorders_its_results_changes_no_file() {
    let code = "const a = await tools.exec_command({cmd: 'cat a.json'}); const b = await tools.exec_command({cmd: 'curl api'}); text(b); text(a)";
    let body = request(vec![script(
        code,
        &[object("up").to_string(), object(&records()).to_string()],
    )]);
    assert!(last_result("auto", &body)[1].ends_with(&records()));
}

#[test]
fn a_running_command_keeps_its_id_and_a_poll_is_read_as_its_output() {
    let running =
        json!({ "chunk_id": "1", "wall_time_seconds": 10.0, "session_id": 41, "output": "[\n" })
            .to_string();
    let start = || {
        script(
            "text(await tools.exec_command({cmd: 'cat slow.json'}))",
            std::slice::from_ref(&running),
        )
    };
    assert_eq!(
        last_result("auto", &request(vec![start()])),
        ["wall_time_seconds: 10.0, session_id: 41, output:\n[\n"]
    );
    let poll = script(
        "text(await tools.write_stdin({session_id: 41, chars: ''}))",
        &[object(&records()).to_string()],
    );
    assert!(last_result("auto", &request(vec![start(), poll]))[0].ends_with(&records()));
}

#[test]
fn a_file_that_holds_a_result_object_stays_json() {
    let saved = json!({ "stdout": test_report(), "stderr": "", "exit_code": 1 }).to_string();
    assert_exact(&request(vec![function(
        "shell",
        json!({ "command": "cat run.json" }),
        &saved,
    )]));
    assert_exact(&request(vec![function(
        "read_file",
        json!({ "path": "run.json" }),
        &saved,
    )]));
    let code = "text((await tools.exec_command({cmd: 'cat run.json'})).output)";
    assert_eq!(
        last_result(
            "auto",
            &request(vec![script(code, std::slice::from_ref(&saved))])
        ),
        [saved]
    );
}

#[test]
fn any_tool_s_streams_are_unwrapped() {
    let run = |command: &str, stdout: &str| {
        let result = json!({ "stdout": stdout, "stderr": "", "exit_code": 0 });
        function(
            "run_command",
            json!({ "command": command }),
            &result.to_string(),
        )
    };
    assert!(is_filtered(
        &last_result("auto", &request(vec![run("cargo test", &test_report())]))[0]
    ));
    let read = last_result(
        "auto",
        &request(vec![run("ls", "a.json\n"), run("cat a.json", &records())]),
    );
    assert_eq!(read, [format!("exit_code: 0, stdout:\n{}", records())]);
}

#[test]
fn codex_s_text_envelope_keeps_the_status_and_a_long_wait() {
    let envelope = |seconds: &str| {
        format!(
            "Chunk ID: 7a\nWall time: {seconds} seconds\nProcess exited with code 2\nOriginal token count: 1\nOutput:\nno\n"
        )
    };
    let shown = |seconds| {
        last_result(
            "auto",
            &request(vec![function(
                "exec_command",
                json!({ "cmd": "./x" }),
                &envelope(seconds),
            )]),
        )
    };
    assert_eq!(shown("4.9"), ["Process exited with code 2\nOutput:\nno\n"]);
    assert_eq!(
        shown("5.0"),
        ["Wall time: 5.0 seconds\nProcess exited with code 2\nOutput:\nno\n"]
    );
}

#[test]
fn an_editor_s_echo_of_its_own_path_becomes_the_file_s_name() {
    let shown = |result: &str| {
        let edit = function(
            "Edit",
            json!({ "file_path": "/home/dev/shop/src/cart.py" }),
            result,
        );
        last_result("auto", &request(vec![edit])).remove(0)
    };
    assert_eq!(
        shown("The file /home/dev/shop/src/cart.py has been updated successfully."),
        "The file cart.py has been updated successfully."
    );
    assert_eq!(
        shown("File created successfully at: /home/dev/shop/src/cart.py"),
        "File created successfully at: cart.py"
    );
    for other in [
        "The file /home/dev/shop/src/cart.pyi has been updated successfully.",
        "Cannot write /home/dev/shop/src/cart.py: it is a link",
    ] {
        assert_eq!(shown(other), other);
    }
}

#[test]
fn documents_added_tools_and_the_provider_s_own_results_are_counted() {
    let text = "The kiln is fired twice a week. ".repeat(50);
    let blocks = [
        json!({ "type": "document", "source": { "type": "text", "media_type": "text/plain", "data": text } }),
        json!({ "type": "web_fetch_tool_result", "tool_use_id": "t", "content": { "content": { "source": { "data": text } } } }),
    ];
    let mut bodies = Vec::from(blocks.map(|block| json!({ "model": "claude-opus-5", "messages": [{ "role": "user", "content": [block] }] })));
    let group = json!({ "type": "namespace", "name": "functions", "tools": [{ "type": "custom", "name": "exec", "description": text }] });
    bodies.push(request(vec![[
        json!({ "type": "additional_tools", "tools": [group] }),
        json!({ "type": "item_reference", "id": "i" }),
    ]]));
    for body in bodies {
        let (compressed, stats) = compress("auto", &body);
        assert!(
            compressed == body && stats.original_tokens >= omnicompress::tokens::count(&text),
            "{body}"
        );
    }
}

#[test]
fn a_label_does_not_shift_the_results() {
    let code = "const a = await tools.exec_command({cmd: 'cat a.json'}); await tools.exec_command({cmd: 'cargo test'}); text('ok'); text(a.output)";
    for file in [records(), test_report()] {
        let body = request(vec![script(code, &["ok".into(), file.clone()])]);
        assert_eq!(last_result("auto", &body)[1], file);
    }
}

#[test]
fn a_command_typed_into_a_running_shell_may_print_a_file() {
    let running = json!({ "wall_time_seconds": 1.0, "session_id": 41, "output": "" }).to_string();
    let typed = |chars: &str| {
        let start = function("exec_command", json!({ "cmd": "cargo test" }), &running);
        let keys = json!({ "session_id": 41, "chars": chars });
        let typing = function("write_stdin", keys, &test_report());
        last_result("auto", &request(vec![start, typing])).remove(0)
    };
    assert_eq!(typed("cat expected.txt\n"), test_report());
    assert!(is_filtered(&typed("")) && is_filtered(&typed("y\n")));
}

#[test]
fn a_poll_of_a_command_run_with_the_filter_off_is_left_alone() {
    let polled = |command: &str| {
        let earlier = function("Bash", json!({ "command": "cargo test" }), &test_report());
        let started = "Command running in background with ID: b1";
        let start = function("Bash", json!({ "command": command }), started);
        let poll = function("BashOutput", json!({ "bash_id": "b1" }), &test_report());
        last_result("auto", &request(vec![earlier, start, poll])).remove(0)
    };
    assert_eq!(polled("OMNICOMPRESS_MODE=off cargo test"), test_report());
    assert_ne!(polled("cargo test"), test_report());
}

#[test]
fn a_file_is_exact_however_a_tool_takes_its_command() {
    let result = json!({ "stdout": records(), "stderr": "", "exit_code": 0 }).to_string();
    for arguments in [
        json!({ "cmd": ["cat", "a.json"] }),
        json!({ "command": "cat", "args": ["a.json"] }),
        json!({ "argv": ["cat", "a.json"] }),
        json!({ "CommandLine": "cat a.json" }),
    ] {
        assert_exact(&request(vec![function("execute", arguments, &result)]));
    }
}

#[test]
fn a_tool_that_a_search_found_may_have_a_schema_too() {
    let tool = json!({ "type": "function", "name": "sales", "output_schema": { "type": "array" } });
    let search = [
        json!({ "type": "tool_search_call", "call_id": "t" }),
        json!({ "type": "tool_search_output", "call_id": "t", "tools": [tool] }),
    ];
    assert_exact(&request(vec![
        search,
        function("sales", json!({}), &records()),
    ]));
}

#[test]
fn a_typed_command_may_be_answered_in_a_later_poll() {
    let running = json!({ "wall_time_seconds": 1.0, "session_id": 7, "output": "" }).to_string();
    let keys = |chars: &str| {
        format!("text((await tools.write_stdin({{session_id: 7, chars: {chars:?}}})).output)")
    };
    let body = request(vec![
        script(
            "text(await tools.exec_command({cmd: 'ssh dev'}))",
            &[running],
        ),
        script(&keys("cat a.json\n"), &[String::new()]),
        script(&keys(""), &[records()]),
    ]);
    assert_eq!(last_result("auto", &body), [records()]);
}

#[test]
fn a_file_that_code_or_standard_input_prints_is_exact() {
    let code = json!({ "code": "print(open('a.json').read())" });
    assert_exact(&request(vec![function("run_python", code, &records())]));
    let piped = json!({ "command": "bash", "stdin": "cat a.json" });
    assert_exact(&request(vec![function("run_command", piped, &records())]));
}

#[test]
fn the_lines_that_a_poll_selects_stay() {
    let started = "Command running in background with ID: b1";
    let start = function("Bash", json!({ "command": "cargo test" }), started);
    let selection = json!({ "bash_id": "b1", "filter": "test" });
    assert_exact(&request(vec![
        start,
        function("BashOutput", selection, &test_report()),
    ]));
}
