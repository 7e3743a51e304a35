//! References: each names its lines by its wording alone.

mod expander;

use crate::support::payloads::conversation;
use omnicompress::{Choice, Compressor, Options};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

#[derive(Clone)]
struct Call {
    tool: &'static str,
    arguments: Value,
    parts: Vec<String>,
}

fn read(path: &str, first: usize, lines: &[String]) -> Call {
    Call {
        tool: "Read",
        arguments: json!({ "file_path": path }),
        parts: vec![numbered(first, lines)],
    }
}

fn bash(command: &str, output: String) -> Call {
    Call {
        tool: "Bash",
        arguments: json!({ "command": command }),
        parts: vec![output],
    }
}

fn edit(path: &str, old: &[String], new: &[String]) -> Call {
    let arguments =
        json!({ "file_path": path, "old_string": plain(old), "new_string": plain(new) });
    Call {
        tool: "Edit",
        arguments,
        parts: vec!["done\n".into()],
    }
}

fn code(name: &str, length: usize) -> Vec<String> {
    (1..=length)
        .map(|n| format!("    {name}_{n} = compute_the_result(argument_{n}, other)"))
        .collect()
}

fn changed(lines: &[String], at: usize) -> Vec<String> {
    let mut lines = lines.to_vec();
    lines[at] = "    return nothing_at_all".into();
    lines
}

fn plain(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn numbered(first: usize, lines: &[String]) -> String {
    (first..)
        .zip(lines)
        .map(|(n, line)| format!("{n}\t{line}\n"))
        .collect()
}

fn added(lines: &[String]) -> String {
    lines.iter().flat_map(|line| ["+", line, "\n"]).collect()
}

fn request(calls: &[Call]) -> Value {
    let mut messages = Vec::new();
    for (id, call) in calls.iter().enumerate() {
        let id = id.to_string();
        let parts: Value = call
            .parts
            .iter()
            .map(|text| json!({ "type": "text", "text": text }))
            .collect();
        messages.push(json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": call.tool, "input": call.arguments }] }));
        messages.push(json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": parts }] }));
    }
    json!({ "messages": messages })
}

fn compress(body: &Value) -> Value {
    let options = Options {
        choice: Choice::Mode("engine:session-dedup".into()),
        ..Options::default()
    };
    let text = body.to_string();
    serde_json::from_slice(
        &Compressor::default()
            .compress(text.as_bytes(), &options)
            .unwrap()
            .output,
    )
    .unwrap()
}

fn messages(body: &Value) -> &[Value] {
    body["messages"].as_array().unwrap()
}

/// What becomes of the last part of the last result.
fn last(calls: &[Call]) -> String {
    let output = compress(&request(calls));
    let parts = messages(&output).last().unwrap()["content"][0]["content"]
        .as_array()
        .unwrap();
    parts.last().unwrap()["text"].as_str().unwrap().into()
}

#[test]
fn a_path_is_long_enough_to_be_unique() {
    let (api, web) = (code("api", 9), code("web", 9));
    let both = [
        read("/p/api/config.py", 1, &api),
        read("/p/web/config.py", 1, &web),
    ];
    let then = |call| last(&[&both[..], &[call]].concat());
    assert_eq!(
        then(read("/p/cli/config.py", 1, &api)),
        "[lines 1-9 same as earlier api/config.py]\n"
    );
    assert_eq!(
        then(read("/p/cli/config.py", 1, &web)),
        "[lines 1-9 same as earlier web/config.py]\n"
    );
    assert_eq!(
        last(&[both[0].clone(), both[0].clone()]),
        "[lines 1-9 same as earlier config.py]\n"
    );
}

#[test]
fn numbers_are_printed_ones_and_other_lines_are_quoted() {
    let lines = code("tax", 9);
    let later = read("b.py", 2, &lines[3..]);
    let hits = numbered(40, &lines).replace('\t', "-");
    for (earlier, place) in [
        (bash("grep -n -A8 tax a.py", hits), "grep lines 43-48"),
        (
            bash("sed -n 40,48p a.py", plain(&lines)),
            "a.py from \"tax_4 = compute_the_result\"",
        ),
        (
            bash("git --no-pager diff", added(&lines)),
            "git diff added lines from \"tax_4 = compute_the_result\"",
        ),
        (
            edit("a.py", &[], &lines),
            "a.py new_string from \"tax_4 = compute_the_result\"",
        ),
        (read("my notes.txt", 1, &lines), "Read lines 4-9"),
    ] {
        assert_eq!(
            last(&[earlier, later.clone()]),
            format!("[lines 2-7 same as earlier {place}]\n")
        );
    }
}

#[test]
fn words_tell_two_versions_of_a_file_apart() {
    let (old, new) = (code("old", 9), code("new", 9));
    assert_eq!(
        last(&[
            read("a.py", 1, &old),
            read("a.py", 1, &new),
            read("a.py", 1, &old)
        ]),
        "[lines 1-9 same as earlier a.py lines 1-9 from \"old_1 = compute_the_result\"]\n"
    );
}

#[test]
fn a_reference_ends_where_versions_that_begin_alike_part() {
    let old = code("tax", 12);
    assert_eq!(
        last(&[
            read("a.py", 1, &old),
            read("a.py", 1, &changed(&old, 6)),
            read("a.py", 1, &old)
        ]),
        "[lines 1-6 same as earlier a.py]\n[lines 7-12 same as earlier a.py lines 7-12 from \"tax_7 = compute_the_result\"]\n"
    );
}

#[test]
fn a_first_line_that_occurs_twice_is_not_quoted() {
    let heading = ["Traceback (most recent call last):".to_string()];
    let run = |name| {
        bash(
            "make check",
            plain(&[&heading[..], &code(name, 6)].concat()),
        )
    };
    assert_eq!(
        last(&[run("one"), run("two"), run("one")]),
        "Traceback (most recent call last):\n[6 lines same as earlier make check from \"one_1 = compute_the_result\"]\n"
    );
}

#[test]
fn lines_that_no_words_can_name_stay() {
    let output = plain(&vec!["waiting for the database to start".to_string(); 40]);
    let run = bash("make wait", output.clone());
    assert_eq!(last(&[run.clone(), run]), output);
}

#[test]
fn any_part_of_a_result_can_be_named() {
    let (out, err) = (plain(&code("out", 6)), plain(&code("err", 6)));
    let both = Call {
        parts: vec![out, err.clone()],
        ..bash("make", String::new())
    };
    assert_eq!(
        last(&[both, bash("make", err)]),
        "[6 lines same as earlier make from \"err_1 = compute_the_result\"]\n"
    );
}

#[test]
fn a_result_refers_to_itself_for_eight_lines_or_more() {
    let twice = |length| {
        read(
            "a.py",
            1,
            &[code("tax", length), code("gap", 1), code("tax", length)].concat(),
        )
    };
    assert!(last(&[twice(8)]).ends_with("other)\n[lines 10-17 same as lines 1-8 above]\n"));
    assert_eq!(last(&[twice(7)]), twice(7).parts[0]);
}

#[test]
fn references_that_a_text_came_with_stay_and_may_hide_another_version() {
    let lines = code("tax", 12);
    for reference in [
        "[lines 1-6 same as b.py from 2 calls ago]\n",
        "[lines 1-6 same as earlier b.py]\n",
    ] {
        let met = Call {
            parts: vec![format!("{reference}{}", numbered(7, &lines[6..]))],
            ..read("a.py", 1, &[])
        };
        let whole = read("a.py", 1, &lines);
        assert_eq!(last(&[whole.clone(), met.clone()]), met.parts[0]);
        assert_eq!(
            last(&[whole.clone(), met, whole]),
            numbered(1, &lines[..6]) + "[lines 7-12 same as earlier a.py]\n"
        );
    }
}

#[test]
fn a_command_in_a_fence_is_named_and_not_counted() {
    let output = plain(&code("tax", 6));
    let turn = |command: &str, result: &str| {
        [
            json!({ "role": "assistant", "content": format!("```bash\n{command}\n```") }),
            json!({ "role": "user", "content": format!("<returncode>0</returncode>\n{result}") }),
        ]
    };
    let printed = format!("<output>\n{output}</output>");
    let turns = [
        turn("python a.py", &printed),
        turn("ls", "<warning>Too long.</warning>"),
        turn("python b.py", &printed),
    ];
    let body = compress(&json!({ "messages": turns.concat() }));
    let result = body["messages"][5]["content"].as_str().unwrap();
    assert!(
        result
            .contains("[6 lines same as earlier python a.py from \"tax_1 = compute_the_result\"]"),
        "{result}"
    );
}

#[test]
fn text_that_repeats_throughout_takes_no_time() {
    let output = "the same line again and again\n".repeat(20_000);
    let body = conversation(
        "anthropic",
        &[("yes".into(), output.clone()), ("yes".into(), output)],
    );
    assert_eq!(compress(&body), body);
}

const PATHS: [&str; 2] = ["/p/api/config.py", "/p/web/config.py"];

/// Functions that begin alike, some of which are alike throughout.
fn project_file(seed: usize) -> Vec<String> {
    let function = |n: usize| {
        [
            vec!["def handle(request, response):".into()],
            code(&format!("v{}", (n + seed) % 3), 8),
        ]
        .concat()
    };
    (0..5).flat_map(function).collect()
}

/// An agent's calls as it works on two files of one name. A step is its kind, its file, a line and a length.
fn session(steps: &[(u8, usize, usize, usize)]) -> Vec<Call> {
    let mut files = [project_file(0), project_file(1)];
    let mut calls = Vec::new();
    for (id, &(kind, which, at, length)) in steps.iter().enumerate() {
        let (path, file) = (PATHS[which], files[which].clone());
        let range = &file[at..file.len().min(at + length)];
        match kind {
            0 => calls.push(read(path, 1, &file)),
            1 => calls.push(read(path, at + 1, range)),
            2 => calls.push(bash(&format!("cat {path}"), plain(&file))),
            3 => calls.push(bash(
                "git diff",
                format!("@@ -1 +1 @@\n{} context\n", added(range)),
            )),
            4 => calls.push(bash("make check", plain(&changed(range, id % range.len())))),
            5 => {
                let output = numbered(1, &files[0]) + &numbered(1, &files[1]);
                calls.push(bash(&format!("cat -n {} {}", PATHS[0], PATHS[1]), output));
            }
            6 => {
                let hits = (1..).zip(&file).filter(|(n, _)| n % (length + 1) > 0);
                let output = hits.map(|(n, line)| format!("{n}:{line}\n")).collect();
                calls.push(bash(&format!("grep -n = {path}"), output));
            }
            7 => calls.push(Call {
                parts: vec![plain(range), numbered(1, &file)],
                ..bash("make show", String::new())
            }),
            8 => {
                let new = [
                    &range[..1],
                    &code(&format!("e{id}"), length % 5),
                    &range[1..],
                ]
                .concat();
                calls.push(edit(path, range, &new));
                files[which].splice(at..at + range.len(), new);
            }
            // These change a file behind the agent's back.
            9 => files[which] = changed(&file, at),
            _ => files[which] = project_file(which),
        }
    }
    calls
}

/// A reference does not say what followed its lines' numbers.
fn with_tabs(text: &str) -> String {
    let line = |line| match expander::split_number(line) {
        Some((number, body)) => format!("{number}\t{body}\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

proptest! {
    #![proptest_config(crate::support::seeded(300))]

    #[test]
    fn every_reference_expands_to_the_original(steps in vec((0..11u8, 0..2usize, 0..40usize, 1..30usize), 4..16), seen in 0..8usize) {
        let whole = read(PATHS[0], 1, &project_file(0));
        let calls = [vec![whole.clone(), whole], session(&steps)].concat();
        let originals: Vec<String> = calls.iter().flat_map(|call| &call.parts).map(|part| with_tabs(part)).collect();
        let body = request(&calls);
        let output = compress(&body);
        prop_assert_ne!(&output, &body);

        let start = compress(&request(&calls[..seen.min(calls.len())]));
        prop_assert!(messages(&output).starts_with(messages(&start)));

        let rest = &messages(&body)[messages(&start).len()..];
        let met_twice = compress(&json!({ "messages": ([messages(&start), rest].concat()) }));
        for output in [output, met_twice] {
            let expanded: Vec<String> = expander::expand(&output).iter().map(|part| with_tabs(part)).collect();
            prop_assert_eq!(&expanded, &originals);
        }
    }
}

#[test]
fn dates_times_and_ids_are_not_line_numbers() {
    for rest in ["-01-01,", ":00 ", "\t"] {
        let rows = |first: usize| -> String {
            (first..first + 8)
                .map(|n| format!("{n}{rest}public holiday, and the office is closed\n"))
                .collect()
        };
        for reader in ["cat", "grep holiday"] {
            let old = bash(&format!("{reader} old.csv"), rows(2010));
            let new = bash(&format!("{reader} new.csv"), rows(2026));
            assert_eq!(last(&[old, new]), rows(2026), "{reader} {rest}");
        }
    }
}

#[test]
fn after_a_revert_no_quote_also_fits_the_edited_version() {
    let first = code("value", 12);
    let cat = |lines: &[String]| bash("cat a.py", plain(lines));
    let third = last(&[cat(&first), cat(&changed(&first, 6)), cat(&first)]);
    assert!(!third.contains("[12 lines"), "{third}");
}

#[test]
fn a_call_of_several_commands_is_not_named_by_one_that_may_have_printed_other_lines() {
    let lines = plain(&code("value", 12));
    let both = || bash("python gen.py; cat src/a.py", format!("done\n{lines}"));
    let after = |command| last(&[both(), bash(command, lines.clone())]);
    assert!(after("cat src/a.py").starts_with("[12 lines same as earlier a.py from"));
    assert!(after("cat b.py").starts_with("[12 lines same as earlier Bash from"));
}
