use crate::{Choice, Compressor, Options, text::gutter::Gutter};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

const REFERENCE: &str = r"^\[(?:lines (\d+)-(\d+)|\d+ (added )?lines) same as (.*?)(?: (added )?lines (\d+)-(\d+))? (?:of this call|from (\d+) calls? ago)\]$";

/// A call's arguments and its result, for a version of one file.
fn turn(kind: u8, first: usize, lines: &[String]) -> (&'static str, Value, String) {
    let each = |write: &dyn Fn(usize, &String) -> String| {
        lines
            .iter()
            .enumerate()
            .map(|(at, line)| write(first + at, line))
            .collect::<String>()
    };
    match kind {
        0 => (
            "Read",
            json!({ "file_path": "a.py" }),
            each(&|number, line| format!("{number}\t{line}\n")),
        ),
        1 => (
            "Bash",
            json!({ "command": "cat a.py" }),
            each(&|_, line| format!("{line}\n")),
        ),
        2 => (
            "Bash",
            json!({ "command": "git diff" }),
            each(&|_, line| format!("+{line}\n")),
        ),
        _ => (
            "Write",
            json!({ "file_path": "a.py", "content": lines.join("\n") }),
            "done".into(),
        ),
    }
}

fn expand(messages: &[Value], call: usize) -> String {
    let reference = regex::Regex::new(REFERENCE).unwrap();
    let result = |call: usize| {
        messages[call * 2 + 1]["content"][0]["content"]
            .as_str()
            .unwrap()
    };
    let mut text = String::new();
    for line in result(call).lines() {
        let Some(found) = reference.captures(line) else {
            text += &format!("{line}\n");
            continue;
        };
        let number = |group| {
            found
                .get(group)
                .map(|digits| digits.as_str().parse::<usize>().unwrap())
        };
        let source = call - number(8).unwrap_or(0);
        let written = messages[source * 2]["content"][0]["input"]["content"].as_str();
        let held = if found[4].ends_with("content") {
            written.unwrap()
        } else {
            result(source)
        };
        for (offset, wanted) in
            (number(6).or(number(1)).unwrap()..=number(7).or(number(2)).unwrap()).enumerate()
        {
            let body = if &found[4] == "a.py" {
                let mut gutters = held.lines().filter_map(Gutter::of);
                gutters
                    .find(|gutter| gutter.number as usize == wanted)
                    .unwrap()
                    .body
            } else {
                held.lines().nth(wanted - 1).unwrap()
            };
            assert!(!reference.is_match(body), "a reference points to another");
            let gutter = match number(1) {
                Some(first) => format!("{}\t", first + offset),
                None if found.get(3).is_some() => "+".into(),
                None => String::new(),
            };
            let is_from_added_line = found.get(5).is_some();
            let body = if is_from_added_line { &body[1..] } else { body };
            text += &format!("{gutter}{body}\n");
        }
    }
    text
}

proptest! {
    #![proptest_config(crate::testing::seeded(60))]

    #[test]
    fn every_reference_expands_to_the_original(turns in vec((0..4u8, 0..12usize, 0..40usize, 0..4usize), 4..9)) {
        let mut file: Vec<String> = (0..40).map(|n| format!("value_{} = compute_the_result(argument_{n}, other)", n % 7)).collect();
        let mut messages = Vec::new();
        let mut results = Vec::new();
        for (id, &(kind, first, edited, added)) in turns.iter().enumerate() {
            file.splice(edited..edited, (0..added).map(|n| format!("edit_{id}_{n}()")));
            let (name, input, result) = turn(kind, first + 1, &file[first..]);
            messages.push(json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id.to_string(), "name": name, "input": input }] }));
            messages.push(json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id.to_string(), "content": result }] }));
            results.push(result);
        }
        let body = json!({ "messages": messages }).to_string();
        let options = Options { choice: Choice::Mode("engine:session-dedup".into()), ..Options::default() };
        let compressed = Compressor::default().compress(body.as_bytes(), &options).unwrap();
        let output: Value = serde_json::from_slice(&compressed.output).unwrap();
        prop_assert!(compressed.stats.saved_tokens() > 0 || turns[1..].iter().all(|turn| turn.0 == 3));
        for (call, result) in results.iter().enumerate() {
            prop_assert_eq!(expand(output["messages"].as_array().unwrap(), call).trim_end().to_string(), result.trim_end());
        }
    }
}
