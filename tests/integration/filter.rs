//! `cmd | omnicompress`: input, output, stats, the budget and recovery.

use crate::support::{BINARY, Sandbox, finish, log, test_report, utf16};
use omnicompress::{Compressor, Options};
use proptest::prelude::*;

#[test]
fn a_test_report_keeps_its_failure_and_totals() {
    let ran = Sandbox::new().run(&["--stats", "json"], test_report());
    for fact in [
        "cart::rounds_tax",
        "src/cart.rs:88:9",
        "left: 107",
        "right: 108",
        "40 passed; 1 failed",
    ] {
        assert!(
            ran.stdout.contains(fact),
            "{fact} is missing from {}",
            ran.stdout
        );
    }
    assert!(!ran.stdout.contains("adds_item"));
    let stats = ran.stats();
    assert_eq!(
        stats["originalTokens"],
        omnicompress::tokens::count(&test_report())
    );
    assert_eq!(
        stats["compressedTokens"],
        omnicompress::tokens::count(&ran.stdout)
    );
    assert_eq!(
        (&stats["filter"], &stats["mode"], &stats["source"]),
        (&"cargo-test".into(), &"auto".into(), &"default".into())
    );
    let status = |id: &str| {
        stats["engineBreakdown"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["engine"] == id)
            .unwrap()["status"]
            .clone()
    };
    assert_eq!(
        [status("rtk"), status("headroom"), status("session-dedup")],
        ["saved", "unchanged", "skipped"]
    );
}

#[test]
fn the_way_that_output_was_saved_makes_no_difference() {
    let (sandbox, report) = (Sandbox::new(), test_report());
    let (clean, crlf) = (
        sandbox.run(&[], &report).stdout,
        report.replace('\n', "\r\n"),
    );
    for saved in [
        format!("\u{feff}{report}").into_bytes(),
        utf16(&crlf),
        crlf.into_bytes(),
    ] {
        assert_eq!(sandbox.run(&[], saved).stdout, clean);
    }
}

#[test]
fn binary_data_and_stray_bytes_come_through() {
    let sandbox = Sandbox::new();
    let binary: Vec<u8> = (0..5_000_000u32).map(|n| (n * 7 % 251) as u8).collect();
    for input in [
        &binary[..],
        &binary[..900],
        b"caf\xe9\n",
        b"\xff\xfe\x00",
        b"",
    ] {
        assert!(sandbox.run(&[], input).bytes == input);
    }
    let hits = sandbox.run(
        &["--command", "grep -rn caf ."],
        b"docs/menu/drinks.txt:1:caf\xe9\ndocs/menu/drinks.txt:7:caf\xe9 noir\ndocs/menu/drinks.txt:9:caf\n",
    );
    assert_eq!(
        hits.bytes,
        b"docs/menu/drinks.txt\n1:caf\xe9\n7:caf\xe9 noir\n9:caf\n"
    );
}

#[test]
fn file_contents_are_exact_and_never_cut() {
    let source: String = (0..3000)
        .map(|n| format!("def check_{n}(value):\n\n\n    return value  \r\n"))
        .collect();
    for command in [
        "",
        "cat checks.py",
        "cd src && sed -n '1,20000p' checks.py",
        "git show HEAD:checks.py",
    ] {
        assert!(
            Sandbox::new().run(&["--command", command], &source).stdout == source,
            "{command}"
        );
    }
    assert_eq!(
        Sandbox::new()
            .run(&["--command", "cat tests/report.snap"], test_report())
            .stdout,
        test_report()
    );
}

#[test]
fn a_compound_command_is_filtered_part_by_part() {
    let source = "fn main() {\n\n    let rate = 8;   \n    run(rate);\n}\n";
    let ran = Sandbox::new().run(
        &["--command", "cat main.rs && cargo test 2>&1 | tail -60"],
        format!("{source}{}", test_report()),
    );
    assert!(
        ran.stdout.starts_with(source) && !ran.stdout.contains("adds_item"),
        "{}",
        ran.stdout
    );
}

#[test]
fn the_stats_line_is_printed_only_when_it_is_worth_its_cost() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&[], test_report()).stderr, "");
    assert!(
        sandbox
            .run(&[], log(2000))
            .stderr
            .contains("o200k_base tokens")
    );
    assert_eq!(sandbox.run(&["-q"], log(2000)).stderr, "");
}

#[test]
fn the_bypass_beats_a_flag() {
    let sandbox = Sandbox::new();
    let ran = finish(
        sandbox
            .program(BINARY)
            .args(["--mode", "rtk"])
            .env("OMNICOMPRESS_MODE", "off"),
        utf16(&test_report()),
    );
    assert_eq!(ran.bytes, utf16(&test_report()));
}

#[test]
fn a_cut_is_marked_and_recoverable_less_its_secrets() {
    let (sandbox, input) = (
        Sandbox::new(),
        log(500) + "2025-03-01 11:00:00 INFO using DB_PASSWORD=hunter2\n",
    );
    let ran = sandbox.run(&[], &input);
    assert!(
        ran.stdout.contains("orders.db: disk full") && ran.stdout.lines().count() < 12,
        "{}",
        ran.stdout
    );
    assert_eq!(
        sandbox.run(&["show", ran.id()], "").stdout,
        input.replace("hunter2", "[REDACTED]")
    );
    assert_eq!(
        sandbox
            .run(&["show", ran.id(), "--lines", "2-3"], "")
            .stdout,
        input
            .split_inclusive('\n')
            .skip(1)
            .take(2)
            .collect::<String>()
    );
    assert!(
        sandbox
            .run(&["show", ran.id(), "--grep", "ERROR"], "")
            .stdout
            .starts_with("251:2025")
    );
    let unknown = sandbox.run(&["show", "0123abcd"], "");
    assert!(unknown.code == Some(2) && unknown.stderr.contains("unknown or has expired"));
    #[cfg(unix)]
    assert_eq!(
        sandbox
            .shell("find ../home -perm -g+r -o -perm -o+r")
            .stdout,
        ""
    );
}

#[test]
fn the_budget_keeps_trouble_and_the_tail() {
    let word = |n: usize| {
        n.to_string()
            .bytes()
            .map(|digit| char::from(digit + 49))
            .collect::<String>()
    };
    let mut lines: Vec<String> = (0..4000)
        .map(|n| format!("{} visits {} near {}", word(n), word(n * 31), word(n * 17)))
        .collect();
    lines[2000] = "error: the index is corrupt".into();
    let ran = Sandbox::new().run(&["--max-bytes", "3000"], lines.join("\n") + "\n");
    assert!(
        ran.stdout.len() <= 3000 && ran.stdout.contains("lines cut: "),
        "{}",
        ran.stdout
    );
    assert!(ran.stdout.contains(&lines[2000]) && ran.stdout.contains(&lines[3999]));
}

#[test]
fn nothing_is_cut_unless_the_original_is_saved() {
    assert!(
        Sandbox::new()
            .run(&["--retention", "never"], log(2000))
            .stdout
            == log(2000)
    );
    let sandbox = Sandbox::new();
    sandbox.write("home", "a file where the folder should be");
    for input in [log(2000), log(90_000)] {
        let ran = sandbox.run(&[], &input);
        assert!(
            ran.stdout == input && ran.stderr.contains("could not be saved"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_failed_run_is_saved_if_it_lost_lines() {
    let saved = |args: &[&str], input: &str| {
        let sandbox = Sandbox::new();
        sandbox.run(args, input);
        sandbox.run(&["show"], "").stdout == input
    };
    let passing = "running 2 tests\ntest adds ... ok\ntest drops ... ok\n\ntest result: ok. 2 passed; 0 failed\n";
    let coloured = "\x1b[31merror\x1b[0m: no such table\n";
    assert!(saved(&[], &test_report()) && saved(&["--exit-code", "1"], passing));
    assert!(!saved(&[], passing) && !saved(&["--exit-code", "1"], coloured));
    assert!(saved(
        &["--retention", "failures", "--exit-code", "1"],
        coloured
    ));
    assert!(!saved(&["--retention", "never"], &test_report()));
}

#[test]
fn explain_names_the_rule_for_each_range_of_lines() {
    let ran = Sandbox::new().run(&["--explain", "--command", "cargo test"], test_report());
    let row = |range: &str| {
        ran.stderr
            .lines()
            .find_map(|line| line.strip_prefix(range))
            .unwrap_or_default()
            .trim()
    };
    assert!(
        row("2-41 ").starts_with("noise: cargo-test rule "),
        "{}",
        ran.stderr
    );
    assert_eq!(row("48-50 "), "kept", "{}", ran.stderr);
    let file = Sandbox::new().run(
        &["--explain", "--command", "cat report.snap"],
        test_report(),
    );
    assert_eq!(file.stderr, "1-55        protected: a file\n");
}

#[test]
fn a_failed_ci_step_gets_the_room() {
    let setup: String = (0..300)
        .map(|n| format!("Fetched archive number {n}\n"))
        .collect();
    let job = format!(
        "##[group]Run ./setup.sh\n{setup}##[group]Run cargo test\n{}##[error]Process completed with exit code 101.\n",
        test_report()
    );
    let ran = Sandbox::new().run(
        &[],
        job.lines()
            .map(|line| format!("2025-03-01T10:00:00.1234567Z {line}\n"))
            .collect::<String>(),
    );
    assert!(
        ran.stdout.contains("left: 107") && ran.stdout.contains("exit code 101"),
        "{}",
        ran.stdout
    );
    assert!(
        !ran.stdout.contains("Fetched") && !ran.stdout.contains("2025-03"),
        "{}",
        ran.stdout
    );
}

#[test]
fn dated_answers_are_not_logs() {
    let rows = |write: &dyn Fn(usize) -> String| (0..60).map(write).collect::<String>();
    let listing = rows(&|n| format!("2025-03-01 10:{n:02}:00 {} part{n}.bin\n", n * 91));
    for (command, answer) in [
        ("", listing.clone()),
        ("sqlite3 shop.db", listing.replace(' ', "|")),
        ("grep served app.log", log(60)),
    ] {
        assert_eq!(
            Sandbox::new()
                .run(&["--command", command], &answer)
                .stdout
                .lines()
                .count(),
            60,
            "{command}"
        );
    }
}

#[test]
fn a_log_line_with_an_unusual_value_stays() {
    let line = |n: usize| {
        format!(
            "2025-03-01 10:00:{:02} INFO job {n} ended, exit_code={} replicas {}/3\n",
            n % 60,
            if n == 30 { 137 } else { 0 },
            if n == 60 { 0 } else { 3 }
        )
    };
    let folded = Sandbox::new()
        .run(&[], (0..100).map(line).collect::<String>())
        .stdout;
    assert!(
        folded.contains("exit_code=137")
            && folded.contains("replicas 0/3")
            && folded.lines().count() < 8,
        "{folded}"
    );
}

#[test]
fn a_hit_stays_with_its_own_file() {
    let hits = "logs/server.log:1:boot\nlogs/server.log:2:boot\nlogs/server.log:3:boot\nlogs/server.log:5:boot\nlogs/server.log:9:boot\n";
    for (other, shown) in [
        (
            "logs/server.log-2025-12-31:1:boot\n",
            "9:boot\nlogs/server.log-2025-12-31:1:boot\n",
        ),
        ("12:boot\n", "logs/server.log:9:boot\n12:boot\n"),
    ] {
        let ran = Sandbox::new().run(
            &["--command", "grep -n boot logs/*"],
            format!("{hits}{other}"),
        );
        assert!(ran.stdout.ends_with(shown), "{}", ran.stdout);
    }
}

#[test]
fn an_escape_in_a_changed_line_is_the_change() {
    let change = "-RED='\x1b[31m'\n+RED='\x1b[32m'\n";
    let ran = Sandbox::new().run(
        &[],
        format!(
            "diff --git a/c.sh b/c.sh\nindex 1a2b3c4..5d6e7f8 100644\n--- a/c.sh\n+++ b/c.sh\n@@ -1 +1 @@\n{change}"
        ),
    );
    assert!(
        ran.stdout.ends_with(change) && !ran.stdout.contains("index"),
        "{}",
        ran.stdout
    );
}

#[test]
fn data_over_the_budget_is_whole_or_fills_it() {
    let (sandbox, prices) = (
        Sandbox::new(),
        (0..3000)
            .map(|n| format!("item{n},{n}.50\n"))
            .collect::<String>(),
    );
    assert!(sandbox.run(&[], &prices).stdout == prices);
    let words = prices.replace(',', " costs ");
    assert!((26_000..=28_000).contains(&sandbox.run(&[], &words).stdout.len()));
    assert!(
        sandbox
            .run(&[&sandbox.write("notes.md", &words)], "")
            .stdout
            == words
    );
}

#[test]
fn fenced_output_is_filtered_on_request() {
    let sandbox = Sandbox::new();
    let body = serde_json::json!({ "messages": [{ "role": "user", "content": format!("Why?\n```\n{}```\n", test_report()) }] }).to_string();
    assert_eq!(sandbox.run(&[], &body).stdout, body);
    sandbox.write("home/config.toml", "[rtk]\napplyToCodeBlocks = true\n");
    let filtered = sandbox.run(&[], &body).stdout;
    assert!(filtered.contains("left: 107") && !filtered.contains("adds_item"));
}

#[test]
fn filters_can_be_disabled() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "[rtk]\nenabledFilters = ['pytest']\n");
    assert_eq!(sandbox.run(&[], test_report()).stdout, test_report());
}

proptest! {
    #![proptest_config(crate::support::seeded(300))]

    /// Lines of the built-in filters' samples, shuffled together and cut short, as no tool would print them.
    #[test]
    fn any_mixture_is_neither_larger_nor_empty_nor_a_crash(picks in proptest::collection::vec((any::<prop::sample::Index>(), 1..12usize, 0..200usize), 1..8)) {
        static LINES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
            let families = std::fs::read_dir("filters").unwrap().flatten().filter_map(|family| std::fs::read_dir(family.path()).ok());
            let mut paths: Vec<_> = families.flatten().flatten().map(|file| file.path()).collect();
            paths.sort();
            paths.iter().flat_map(|path| std::fs::read_to_string(path).unwrap().lines().map(String::from).collect::<Vec<_>>()).collect()
        });
        let lines = picks.iter().flat_map(|(at, count, width)| LINES[at.index(LINES.len())..].iter().take(*count).map(|line| line.chars().take(*width).collect::<String>() + "\n"));
        let input: String = lines.collect();
        let compressed = Compressor::default().compress(input.as_bytes(), &Options::default()).unwrap();
        let output = str::from_utf8(&compressed.output).unwrap();
        prop_assert!(omnicompress::tokens::count(output) <= omnicompress::tokens::count(&input));
        prop_assert_eq!(output.trim().is_empty(), input.trim().is_empty());
        prop_assert!(compressed.stats.engine_breakdown.iter().all(|step| step.outcome != omnicompress::Outcome::Failed));
    }
}

/// A script's findings, in the very layout of mocha's report.
fn checklist() -> String {
    let findings: String = (1..=8)
        .map(|n| format!("    ✓ table t{n}: {n}04 rows will be deleted\n"))
        .collect();
    format!("\n  preflight\n{findings}\n  8 passing (2s)\n")
}

#[test]
fn words_go_unmarked_only_where_the_command_names_the_tool() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run(&["--command", "npx mocha"], checklist()).stdout,
        "8 passing\n"
    );
    assert_eq!(
        sandbox.run(&[], checklist()).stdout,
        "8 passing\n[trimmed]\n"
    );

    let ran = sandbox.run(&["--command", "bash preflight.sh"], checklist());
    assert_eq!(
        ran.stdout,
        format!(
            "8 passing\n[trimmed; full output: omnicompress show {}]\n",
            ran.id()
        )
    );
    assert_eq!(sandbox.run(&["show", ran.id()], "").stdout, checklist());
    assert_eq!(
        sandbox
            .run(&["--command", "bash preflight.sh"], &ran.stdout)
            .stdout,
        ran.stdout
    );
}

#[test]
fn a_saving_that_cannot_pay_for_its_marker_is_not_made() {
    let input = "\n  preflight\n    ✓ prod\n    ✓ 12 rows\n\n  2 passing (2s)\n";
    assert_eq!(
        Sandbox::new()
            .run(&["--command", "bash preflight.sh"], input)
            .stdout,
        input
    );
}

#[test]
fn a_script_in_a_payload_is_marked_as_trimmed() {
    let call = serde_json::json!({ "type": "tool_use", "id": "a", "name": "Bash", "input": { "command": "./preflight.sh" } });
    let result =
        serde_json::json!({ "type": "tool_result", "tool_use_id": "a", "content": checklist() });
    let messages = serde_json::json!([{ "role": "assistant", "content": [call] }, { "role": "user", "content": [result] }]);
    let output = Sandbox::new()
        .run(&[], serde_json::json!({ "messages": messages }).to_string())
        .json();
    assert_eq!(
        output["messages"][1]["content"][0]["content"],
        "8 passing\n[trimmed]\n"
    );
}

#[test]
fn telling_colours_stay_beside_a_report() {
    let health = "\x1b[32mapi\x1b[0m\n\x1b[31mdb\x1b[0m\n\x1b[32mweb\x1b[0m\n";
    for command in ["", "./check.sh", "cargo test; ./health.sh"] {
        let output = Sandbox::new()
            .run(
                &["--command", command],
                crate::support::test_report() + health,
            )
            .stdout;
        assert!(
            output.contains(health) && output.contains("[trimmed") && !output.contains("adds_item"),
            "{output}"
        );
    }
}

#[test]
fn escapes_that_begin_no_terminal_sequence_are_data() {
    let keys = "map A otitle\x1b0x\nmap B 1Gdd\rpk\x1b\nmap C iend\x1b\n";
    assert_eq!(Sandbox::new().run(&[], keys).stdout, keys);
}
