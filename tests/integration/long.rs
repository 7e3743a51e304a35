//! Long output: folds, cuts, and input of several windows.

use crate::support::{Ran, Sandbox, log};
use serde_json::json;
use std::collections::HashSet;

/// More lines than one window holds.
const LINES: usize = 90_000;

/// A file is read as fast as it can be, so the result does not depend on the machine's speed.
fn filter(sandbox: &Sandbox, args: &[&str], input: &str) -> Ran {
    let file = sandbox.write("input", input);
    sandbox.run(&[args, &[&file]].concat(), "")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn word(n: usize) -> String {
    n.to_string()
        .bytes()
        .map(|digit| char::from(digit + 49))
        .collect()
}

#[test]
fn a_long_log_is_folded_and_saved_whole() {
    let (sandbox, input) = (Sandbox::new(), log(200_000));
    let ran = filter(&sandbox, &["--stats", "json"], &input);
    assert!(
        ran.stdout.contains("disk full") && ran.stdout.len() < 6000,
        "{}",
        ran.stdout
    );
    assert_eq!(
        ran.stats()["originalTokens"],
        omnicompress::tokens::count(&input)
    );
    assert_eq!(
        ran.stats()["compressedTokens"],
        omnicompress::tokens::count(&ran.stdout)
    );
    assert!(sandbox.run(&["show", ran.id()], "").stdout == input);
}

#[test]
fn a_file_is_exact_in_every_window() {
    let body = lines(LINES, word);
    let patch = format!("From {} Mon Sep 17 00:00:00 2001\n{body}", "1a".repeat(20));
    assert!(filter(&Sandbox::new(), &[], &patch).stdout == patch);
    let build =
        "   Compiling shop v0.1.0\n    Finished `dev` profile [unoptimized] target(s) in 1s\n";
    let ran = filter(
        &Sandbox::new(),
        &["--command", "cargo build; cat words.py"],
        &format!("{build}{body}"),
    );
    assert!(ran.stdout == format!("Finished `dev` profile\n{body}"));
}

#[test]
fn a_long_json_array_is_one_table() {
    let records: serde_json::Value = (0..LINES / 4)
        .map(|id| json!({ "id": id, "name": word(id) }))
        .collect();
    let ran = filter(&Sandbox::new(), &[], &format!("{records:#}"));
    assert!(ran.stdout.starts_with("[22500 rows: id,name\n") && ran.stdout.len() <= 28_000);
}

#[test]
fn retention_and_styles_apply_to_all_windows() {
    let (sandbox, input) = (Sandbox::new(), lines(LINES, word));
    let ran = filter(
        &sandbox,
        &[
            "--mode",
            "safe",
            "--retention",
            "always",
            "--style",
            "terse-prose",
        ],
        &input,
    );
    assert!(
        ran.stdout.starts_with(&input) && ran.stdout.len() > input.len() + 100,
        "{}",
        ran.stderr
    );
    assert!(sandbox.run(&["show"], "").stdout == input);
}

#[test]
fn what_the_store_cannot_hold_is_not_cut() {
    let (sandbox, input) = (Sandbox::new(), log(LINES));
    sandbox.write("home/config.toml", "[store]\nmaxTotalMb = 1\n");
    let ran = filter(&sandbox, &[], &input);
    assert!(
        ran.stdout == input && ran.stderr.contains("store.maxTotalMb"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_log_folds_only_where_that_saves_a_thousand_tokens_and_is_wanted() {
    let folds = |args: &[&str], count| {
        Sandbox::new()
            .run(args, log(count))
            .stdout
            .contains(" similar")
    };
    assert!(!folds(&[], 40) && folds(&[], 60) && !folds(&["--no-fold"], 400));
    assert!(
        !folds(&["--command", "cat app.log"], 400) && folds(&["--command", "cat app.log"], 600)
    );
    assert!(!folds(&["--command", "sed -n 1,2000p app.log"], 2000));
}

#[test]
fn a_fold_keeps_what_is_unusual_and_gives_ranges() {
    let stock = |n: usize| match n {
        40 => -7,
        80 => 0,
        120 => 3,
        160 => 90_000,
        _ => 500 + n as i32 % 47,
    };
    let line = |n: usize| {
        let status = if n % 10 == 5 { 304 } else { 200 };
        format!(
            "web-{} | 2025-03-01 10:{:02}:{:02} INFO status={status} stock {}",
            n % 2,
            n / 60,
            n % 60,
            stock(n)
        )
    };
    let folded = Sandbox::new().run(&[], lines(300, line)).stdout;
    for kept in ["stock -7\n", "stock 0\n", "stock 3\n", "stock 90000\n"] {
        assert!(folded.contains(kept), "{kept} is not in {folded}");
    }
    let folds: Vec<&str> = folded
        .lines()
        .filter(|line| line.contains(" similar"))
        .collect();
    assert_eq!(
        folds,
        [
            "web-0 | 2025-03-01 10:00:00 INFO status=200 stock 500 [+145 similar, until 10:04:58; stock {500..546}]",
            "web-1 | 2025-03-01 10:00:01 INFO status=200 stock 501 [+118 similar, until 10:04:57; stock {500..546}]",
            "web-1 | 2025-03-01 10:00:05 INFO status=304 stock 505 [+29 similar, until 10:04:55; stock {500..545 with gaps}]",
        ]
    );
}

#[test]
fn every_distinct_failure_comes_before_a_passing_line() {
    let line = |n: usize| match n % 100 {
        50 => format!("✘ check {} failed: wanted {}", word(n), word(n * 7)),
        _ => format!("✔ check {} reports an error on bad input", word(n)),
    };
    let ran = Sandbox::new().run(
        &["--max-bytes", "4000", "--command", "./checks"],
        lines(3000, line),
    );
    assert_eq!(ran.stdout.matches('✘').count(), 30, "{}", ran.stdout);
    assert!(
        (3700..=4000).contains(&ran.stdout.len()),
        "{}",
        ran.stdout.len()
    );
}

#[test]
fn a_large_diff_counts_every_file_and_shows_edits_before_new_data() {
    let added = |count| lines(count, |n| format!("+{},{}", word(n), word(n * 31)));
    let mut diff = String::from(
        "diff --git a/a.csv b/a.csv\nnew file mode 100644\n--- /dev/null\n+++ b/a.csv\n@@ -0,0 +1,900 @@\n",
    );
    diff += &added(900);
    for name in ["b.py", "c.py", "d.py"] {
        diff += &format!(
            "diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1,300 @@\n-old {name}\n"
        );
        diff += &added(300);
    }
    let cut = Sandbox::new().run(&["--max-bytes", "3000"], diff).stdout;
    assert!(
        cut.starts_with("diff a.csv (new) (+900 -0) [cut: 5-905]\ndiff b.py (+300 -1)\n"),
        "{cut}"
    );
    for file in cut.split("diff ").skip(2) {
        assert!(file.contains("-old ") && file.lines().count() > 50, "{cut}");
    }
}

fn folded(count: usize, line: impl Fn(usize) -> String) -> String {
    Sandbox::new().run(&[], lines(count, line)).stdout
}

fn at(second: usize) -> String {
    format!("2025-03-01 10:{:02}:{:02} INFO", second / 60, second % 60)
}

#[test]
fn a_fold_stops_at_a_heading() {
    let output = folded(300, |n| match n {
        150 => format!("{} switched to the live database", at(n)),
        _ => format!("{} deleted record {}", at(n), n + 1000),
    });
    let (before, after) = output.split_once("switched").unwrap();
    assert!(
        before.contains("{1000..1149}") && after.contains("{1151..1298}"),
        "{output}"
    );
}

#[test]
fn a_fold_says_only_what_is_true_of_its_values() {
    for (line, said) in [
        (
            &(|n| format!("{} client 2.{} joined", at(n), n % 40 + 1)) as &dyn Fn(usize) -> String,
            "client 2.10 joined",
        ),
        (
            &|n| format!("{} wrote {},{:03} rows", at(n), n % 9 + 1, n),
            "wrote {1,000..9,296 with gaps} rows",
        ),
        (
            &|n| format!("{} job {} done", at((n + 200) % 300), n + 1000),
            "the last at 10:03:18",
        ),
        (
            &|n| {
                format!(
                    "{:02}:{:02}:00 INFO job {} done",
                    (23 + n / 60) % 24,
                    n % 60,
                    n + 1000
                )
            },
            "the last at 03:58:00",
        ),
        (
            &|n| {
                format!(
                    "{} shard ready {}/{}",
                    at(n),
                    n % 20 + 9 - usize::from(n == 70),
                    n % 20 + 9
                )
            },
            "ready 18/19\n",
        ),
        (
            &|n| {
                format!(
                    "{} GET /a -> {} in {n}ms",
                    at(n),
                    if n == 90 { 503 } else { 200 + n % 9 }
                )
            },
            "-> 503 in 90ms\n",
        ),
    ] {
        let output = folded(300, line);
        assert!(
            output.contains(said) && output.contains("lines cut"),
            "{said} is not in {output}"
        );
    }
}

#[test]
fn a_value_far_below_the_others_keeps_its_line() {
    let days = |n: usize| if n == 70 { 3 } else { 30 + n % 60 };
    let output = folded(200, |n| {
        format!(
            "{} INFO cert site{n}.test expires in {} days",
            at(n),
            days(n)
        )
    });
    assert!(
        output.contains("site70.test expires in 3 days\n") && output.contains("{30..89}"),
        "{output}"
    );
}

#[test]
fn every_path_is_shown_or_in_the_range_of_a_cut() {
    let input = lines(9000, |n| format!("include/{}/{}.h", word(n / 70), word(n)));
    let ran = filter(
        &Sandbox::new(),
        &["--command", "find include -name '*.h'"],
        &input,
    );
    let mut cut = Vec::new();
    for (_, range) in ran
        .stdout
        .lines()
        .filter_map(|line| line.strip_suffix(']')?.split_once(" cut: "))
    {
        let (first, last) = range.split_once('-').unwrap();
        cut.extend(first.parse::<usize>().unwrap() - 1..last.parse().unwrap());
    }
    let shown: HashSet<&str> = ran.stdout.split_whitespace().collect();
    let missing: Vec<usize> = (0..9000)
        .filter(|&n| !shown.contains(&*format!("{}.h", word(n))))
        .collect();
    assert!(!cut.is_empty());
    assert_eq!(cut, missing);
}

#[test]
fn the_range_of_a_running_number_names_what_is_missing() {
    let folded = |skips: fn(usize) -> bool| {
        let jobs = (1..=200).filter(|&job| !skips(job));
        let log: String = jobs
            .map(|job| format!("2025-03-01 10:00:00 INFO the worker has ended job {job}\n"))
            .collect();
        Sandbox::new().run(&[], log).stdout
    };
    assert!(folded(|_| false).contains("{1..199}"));
    assert!(folded(|job| job == 70).contains("{1..199 but not 70}"));
    assert!(folded(|job| (70..75).contains(&job)).contains("{1..199 but not 70, 71, 72, 73, 74}"));
    assert!(folded(|job| (70..76).contains(&job)).contains("{1..199 with gaps}"));
}
