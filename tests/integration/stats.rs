//! The usage ledger and `omnicompress stats`.

use crate::support::{BINARY, Sandbox};
use serde_json::{Value, json};
use std::fs;

const LEDGER: &str = "home/usage-v1/current.jsonl";

fn stats(sandbox: &Sandbox) -> Value {
    sandbox.run(&["stats", "--json"], "").json()
}

#[test]
fn reports_what_the_filter_did_and_stores_nothing_of_it() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(
        &[
            "--command",
            "KEY=hunter2 cargo test cart",
            "--stats",
            "json",
        ],
        crate::support::test_report(),
    );
    sandbox.run(
        &["--command", "tar --password hunter2"],
        "Nothing about the cart is known here.\n",
    );
    sandbox.run(
        &["--command", "cat cart.py"],
        crate::support::payloads::source_file(),
    );
    let (stats, call) = (stats(&sandbox), ran.stats());
    let saved =
        call["originalTokens"].as_i64().unwrap() - call["compressedTokens"].as_i64().unwrap();
    assert_eq!(
        (&stats["total"]["calls"], &stats["total"]["savedTokens"]),
        (&json!(3), &json!(saved))
    );
    for (group, name) in [
        ("byCommand", "cargo test"),
        ("byFilter", "cargo-test"),
        ("byEngine", "rtk"),
    ] {
        assert_eq!(
            (&stats[group][0]["name"], &stats[group][0]["savedTokens"]),
            (&json!(name), &json!(saved))
        );
    }
    assert_eq!(
        stats["passedThrough"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["name"])
            .collect::<Vec<_>>(),
        ["tar"]
    );
    let ledger = fs::read_to_string(sandbox.path(LEDGER)).unwrap();
    assert!(
        !ledger.contains("hunter2") && !ledger.contains("cart"),
        "{ledger}"
    );
    let chart = sandbox.run(&["stats"], "").stdout;
    assert!(
        chart
            .lines()
            .any(|line| line.starts_with("cargo test") && line.ends_with("████")),
        "{chart}"
    );
}

#[test]
fn counts_only_what_would_have_been_read_and_charges_fetches() {
    let (sandbox, log) = (Sandbox::new(), crate::support::log(100_000));
    let ran = sandbox.run(&["--command", "journalctl"], &log);
    let before = stats(&sandbox);
    let (would_read, exact) = (
        before["total"]["originalTokens"].as_u64().unwrap(),
        omnicompress::tokens::count(&log[..30_000]),
    );
    assert!(
        would_read.abs_diff(exact as u64) < would_read / 20,
        "{would_read} against {exact}"
    );
    assert!(before["uncutTokens"].as_u64().unwrap() > would_read * 100);

    let fetched = omnicompress::tokens::count(
        &sandbox
            .run(&["show", ran.id(), "--lines", "1-50"], "")
            .stdout,
    ) as i64;
    let after = stats(&sandbox);
    assert_eq!(
        after["byCommand"][0]["savedTokens"],
        before["total"]["savedTokens"].as_i64().unwrap() - fetched
    );
    sandbox.run(&["show", ran.id()], "");
    let after = stats(&sandbox);
    assert_eq!(
        (&after["callsFetchedBack"], &after["total"]["fetches"]),
        (&json!(1), &json!(2))
    );
    assert!(after["byEngine"][0]["savedTokens"].as_i64().unwrap() < 0);
    assert!(sandbox.run(&["stats"], "").stdout.contains('░'));
}

#[test]
fn survives_fifty_writers_and_a_torn_line() {
    let sandbox = Sandbox::new();
    let input = sandbox.write("input.txt", crate::support::test_report());
    let writers: Vec<_> = (0..50)
        .map(|_| sandbox.program(BINARY).arg(&input).spawn().unwrap())
        .collect();
    for writer in writers {
        assert!(writer.wait_with_output().unwrap().status.success());
    }
    assert_eq!(stats(&sandbox)["total"]["calls"], 50);
    let whole = fs::read(sandbox.path(LEDGER)).unwrap();
    sandbox.write(LEDGER, &whole[..whole.len() - 20]);
    sandbox.run(&[&input], "");
    let stats = stats(&sandbox);
    assert_eq!(
        (&stats["total"]["calls"], &stats["damagedLines"]),
        (&json!(50), &json!(1))
    );
}

#[test]
fn records_nothing_when_off_or_previewing_and_never_fails_a_call() {
    let sandbox = Sandbox::new();
    sandbox.run(&["preview"], crate::support::test_report());
    for settings in ["usage.enabled = false", "usage.enabled = flase"] {
        sandbox.write("home/config.toml", settings);
        sandbox.run(&[], crate::support::test_report());
    }
    assert!(!sandbox.path("home/usage-v1").exists());
    sandbox.write("home/config.toml", "");
    sandbox.write("home/usage-v1", "a file in the folder's place");
    let ran = sandbox.run(&[], crate::support::test_report());
    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
}

#[test]
fn selects_by_time_and_adds_up_what_providers_reported() {
    let sandbox = Sandbox::new();
    // Late on the first and the third of March 2025, UTC.
    let entries = [1_740_870_000, 1_741_042_800].map(|at| {
        json!({ "at": at, "via": "proxy", "before": 100, "after": 60, "profile": "lean", "provider": { "cacheRead": 7 } })
    });
    sandbox.write(LEDGER, entries.map(|entry| entry.to_string()).join("\n"));
    let since = |when| {
        crate::support::finish(
            sandbox
                .program(BINARY)
                .env("TZ", "JST-9")
                .args(["stats", "--json", "--since", when]),
            "",
        )
    };
    let all = since("all").json();
    assert_eq!(
        (&all["provider"], &all["byProfile"][0]["savedTokens"]),
        (&json!({ "cacheRead": 14 }), &json!(80))
    );
    if cfg!(unix) {
        assert_eq!(all["byDay"][0]["name"], "2025-03-02");
    }
    for (when, calls) in [
        ("2025-03-03", 1),
        ("2025-03-01T22:00:00Z", 2),
        ("24h", 0),
        ("today", 0),
        ("500 years", 2),
    ] {
        assert_eq!(since(when).json()["total"]["calls"], calls, "{when}");
    }
    assert!(since("soon").stderr.contains("7d"));
}
