//! Very many lines take bounded memory, by whichever way they come.
#![cfg(target_os = "linux")]

use crate::support::{BINARY, Sandbox, payloads, test_report};
use std::{fs, io::Read, process::Stdio};

/// Filtered at once, these would take more than twice the limit.
const LINES: usize = 4_000_000;
const MOST_KIB: usize = 200 << 10;

/// The output, which must be larger than a pipe holds, since the peak is read while the process waits to write it.
fn within_limit(args: &[&str], input: &str) -> String {
    let sandbox = Sandbox::new();
    let input = fs::File::open(sandbox.write("input", input)).unwrap();
    let mut command = sandbox.program(BINARY);
    command.args(args).stdin(input).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut stdout = child.stdout.take().unwrap();
    let mut output = vec![0];
    stdout.read_exact(&mut output).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    stdout.read_to_end(&mut output).unwrap();
    assert!(child.wait().unwrap().success());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let peak: usize = peak.unwrap().trim_end_matches("kB").trim().parse().unwrap();
    assert!(peak < MOST_KIB, "{peak} KiB");
    String::from_utf8(output).unwrap()
}

#[test]
fn a_result_with_too_many_lines_stays_and_the_others_are_compressed() {
    let long = format!("first{}last", "\n".repeat(LINES));
    let runs = [
        ("make".into(), long.clone()),
        ("cargo test".into(), test_report()),
    ];
    let output = within_limit(&[], &payloads::conversation("chat", &runs).to_string());
    let body: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert!(body["messages"][3]["content"] == long);
    assert_ne!(body["messages"][5]["content"], test_report());
}

#[test]
fn text_that_was_held_whole_is_filtered_in_parts() {
    let last = "last ".repeat(40_000);
    let document = format!("{{\"first\":[{}\"{last}\"]}}\n", "\n".repeat(LINES));
    let output = within_limit(&["--max-bytes", "0"], &document);
    assert!(output.contains("first") && output.contains(&last));
}
