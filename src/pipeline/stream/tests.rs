//! Live output, released at chosen moments and not by the clock.

use super::{Stream, WINDOW_BYTES, WINDOW_LINES, live::LONGEST_PROMPT};
use crate::{Compressor, Options};
use proptest::prelude::*;

fn report() -> String {
    let passing = |name: &str| {
        (0..20)
            .map(|n| format!("test {name}::adds_{n} ... ok\n"))
            .collect::<String>()
    };
    format!(
        "   Compiling shop v0.1.0 (/home/dev/shop)\nrunning 41 tests\n{}connecting to the till\n\
         test cart::rounds ... FAILED\n{}\nfailures:\n\n---- cart::rounds stdout ----\nwanted:\n\n  a\ngot:\n  b\n\n\
         failures:\n    cart::rounds\n\ntest result: FAILED. 40 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out\n",
        passing("cart"),
        passing("till"),
    )
}

/// The output for input that comes in `pieces`, with a long wait after each.
fn slowly<'p>(command: &str, pieces: impl Iterator<Item = &'p [u8]>) -> String {
    let compressor = Compressor::default();
    let mut out = Vec::new();
    let options = Options {
        command: Some(command.into()),
        ..Options::default()
    };
    let mut stream = Stream::new(&compressor, options, &mut out).unwrap();
    for piece in pieces {
        stream.push(piece).unwrap();
        stream.release_unfinished().unwrap();
        stream.release_lines().unwrap();
    }
    stream.finish().unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_slow_test_run_shrinks_as_one_that_arrives_at_once() {
    let report = report();
    let filled = |text: String| {
        text.lines()
            .filter(|line| !line.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let at_once = filled(slowly("cargo test", [report.as_bytes()].into_iter()));
    let by_line = slowly(
        "cargo test",
        report.split_inclusive('\n').map(str::as_bytes),
    );
    assert!(
        by_line.contains("wanted:\n\n  a\ngot:\n  b\n") && !by_line.contains("adds_7"),
        "{by_line}"
    );
    assert_eq!(filled(by_line), at_once);
    // On one thread, the harness prints a test's name and then runs it.
    let by_test = slowly(
        "cargo test",
        report.split_inclusive("... ").map(str::as_bytes),
    );
    assert_eq!(filled(by_test), at_once);
}

#[test]
fn a_run_that_never_ends_shows_where_it_stopped() {
    let report = report();
    let output = slowly(
        "cargo test",
        report.split_inclusive('\n').take(12).map(str::as_bytes),
    );
    assert!(
        output.ends_with("test cart::adds_9 ... ok [after 9 lines like it]\n"),
        "{output}"
    );
}

#[test]
fn a_json_document_is_held_until_it_is_whole() {
    let records = serde_json::Value::from_iter(
        (0..12).map(|id| serde_json::json!({ "id": id, "state": "open" })),
    );
    let text = format!("{records:#}\n");
    assert!(slowly("", text.as_bytes().chunks(40)).starts_with("[12 rows"));
}

#[test]
fn only_a_short_unfinished_line_is_a_prompt() {
    let compressor = Compressor::default();
    let is_released = |length: usize| {
        let mut stream = Stream::new(&compressor, Options::default(), Vec::new()).unwrap();
        stream.push("?".repeat(length).as_bytes()).unwrap();
        stream.release_unfinished().unwrap();
        stream.has_written()
    };
    assert!(is_released(LONGEST_PROMPT));
    assert!(!is_released(LONGEST_PROMPT + 1));
}

#[test]
fn one_window_is_held_before_anything_is_decided() {
    let compressor = Compressor::default();
    for (byte, limit) in [(0, WINDOW_BYTES), (b'\n', WINDOW_LINES)] {
        // Binary data is written as soon as it is looked at.
        let mut window = vec![byte; limit];
        if byte == b'\n' {
            window.insert(0, 0);
        }
        let mut stream = Stream::new(&compressor, Options::default(), Vec::new()).unwrap();
        stream.push(&window).unwrap();
        assert!(!stream.has_written());
        stream.push(&[byte]).unwrap();
        assert!(stream.has_written());
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn unknown_text_comes_out_once_however_it_arrives(text in "([a-zé ?]{1,12}\r?\n{1,2}){1,12}[a-z]{0,3}", size in 1..20usize) {
        prop_assert_eq!(slowly("./ask", text.as_bytes().chunks(size)), text);
    }

    #[test]
    fn pieces_give_what_the_whole_gives(kind in 0..5usize, size in 1..300usize) {
        let records = serde_json::Value::from_iter((0..12).map(|id| serde_json::json!({ "id": id, "state": "é" })));
        let payload = serde_json::json!({ "messages": [{ "role": "tool", "content": report() }] });
        let utf16 = format!("\u{feff}{}", report()).encode_utf16().flat_map(u16::to_le_bytes).collect();
        let inputs: [Vec<u8>; 5] = [
            report().into(),
            report().replace('\n', "\r\n").into(),
            format!("{records:#}").into(),
            payload.to_string().into(),
            utf16,
        ];
        let compressor = Compressor::default();
        let whole = compressor.compress(&inputs[kind], &Options::default()).unwrap();
        let mut out = Vec::new();
        let mut stream = Stream::new(&compressor, Options::default(), &mut out).unwrap();
        for piece in inputs[kind].chunks(size) {
            stream.push(piece).unwrap();
        }
        let stats = stream.finish().unwrap();
        prop_assert!(whole.stats.saved_tokens() > 0);
        prop_assert_eq!(stats.compressed_tokens, whole.stats.compressed_tokens);
        prop_assert_eq!(out, whole.output.into_owned());
    }

    #[test]
    fn evidence_survives_any_pace(size in 1..200usize) {
        let output = slowly("cargo test", report().as_bytes().chunks(size));
        for fact in ["connecting to the till\n", "wanted:\n\n  a\ngot:\n  b\n", "40 passed; 1 failed"] {
            prop_assert_eq!(output.matches(fact).count(), 1, "{}", output);
        }
    }
}
