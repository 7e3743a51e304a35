//! Pipes, signals and exit statuses.

use crate::support::{BINARY, Sandbox, test_report};
use std::io::{BufRead, BufReader, Read, Write};

#[test]
fn both_documented_forms_keep_stderr_and_the_status() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/build.sh",
        "echo one; echo 'error: two' >&2; echo three; exit 3",
    );
    for script in [
        "set -o pipefail; sh build.sh 2>&1 | omnicompress",
        "omnicompress run -- sh build.sh",
    ] {
        let ran = sandbox.shell(script);
        assert_eq!(
            (ran.stdout.as_str(), ran.code),
            ("one\nerror: two\nthree\n", Some(3)),
            "{script}"
        );
    }
}

#[test]
fn run_passes_stdin_and_reports_how_the_command_ended() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run(&["run", "--", "tr", "a", "b"], "aa\n").stdout,
        "bb\n"
    );
    assert_eq!(
        sandbox.run(&["run", "--", "no-such-program"], "").code,
        Some(127)
    );
    assert_eq!(
        sandbox
            .run(&["run", "--", "sh", "-c", "kill -9 $$"], "")
            .code,
        Some(137)
    );
}

#[test]
fn run_passes_a_signal_on() {
    let ran = Sandbox::new().shell(
        "omnicompress run -- sh -c 'trap \"echo stopping; exit 7\" TERM; sleep 0.2; touch ready; while :; do sleep 0.05; done' &
         until [ -e ready ]; do sleep 0.02; done; kill $!; wait $!",
    );
    assert_eq!((ran.stdout.as_str(), ran.code), ("stopping\n", Some(7)));
}

#[test]
fn run_does_not_wait_for_a_background_child_nor_kill_it() {
    let ran = Sandbox::new().shell(
        "omnicompress run -- sh -c '(until [ -e go ]; do sleep 0.02; done; echo late && touch lived) & echo started'
         touch go; for _ in $(seq 500); do [ -e lived ] && exit 0; sleep 0.02; done; exit 1",
    );
    assert_eq!((ran.stdout.as_str(), ran.code), ("started\n", Some(0)));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let ran = Sandbox::new()
        .shell("seq 3000000 | omnicompress --mode off | head -1; echo ${PIPESTATUS[1]}");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("1\n0\n", ""));
}

#[test]
fn what_is_held_is_written_on_a_signal() {
    let sandbox = Sandbox::new();
    for signal in ["TERM", "HUP"] {
        let mut child = sandbox.program(BINARY).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds, so the filter has begun to read by the time this returns.
        stdin
            .write_all(("\n".repeat(70_000) + &test_report()).as_bytes())
            .unwrap();
        sandbox.shell(&format!("kill -{signal} {}", child.id()));
        let mut output = String::new();
        child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut output)
            .unwrap();
        assert!(output.contains("left: 107") && !child.wait().unwrap().success());
    }
}

#[test]
fn lines_and_prompts_are_written_while_the_input_is_open() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.program(BINARY).spawn().unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"watching for changes\n")
        .unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    assert_eq!(
        stdout.by_ref().lines().next().unwrap().unwrap(),
        "watching for changes"
    );
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"Restart? ")
        .unwrap();
    let mut prompt = [0; 9];
    stdout.read_exact(&mut prompt).unwrap();
    assert!(prompt == *b"Restart? " && child.wait().unwrap().success());
}

#[test]
fn endless_input_ends_when_the_reader_has_gone() {
    assert!(
        Sandbox::new()
            .shell("yes | omnicompress | head -1")
            .stdout
            .starts_with("y [repeated ")
    );
}

#[test]
fn live_output_that_was_trimmed_says_so_once_at_its_end() {
    let sandbox = Sandbox::new();
    let mut child = sandbox
        .program(BINARY)
        .args(["--command", "./check.sh"])
        .spawn()
        .unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(test_report().as_bytes())
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.by_ref().any(|line| line.contains("40 passed")));
    child.stdin.take().unwrap().write_all(b"done\n").unwrap();
    let rest: Vec<String> = lines.collect();
    assert!(
        rest.len() == 2 && rest[1].starts_with("[trimmed; full output"),
        "{rest:?}"
    );
    assert!(child.wait().unwrap().success());
}
