//! Runs the manual's `sh` and `toml` blocks, and follows its links.

use crate::support::{Sandbox, payloads::conversation, test_report};
use std::{fs, path::PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir("docs")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain(["README.md".into()]);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'p>(page: &'p str, label: &str) -> Vec<&'p str> {
    page.split(&format!("```{label}\n"))
        .skip(1)
        .map(|rest| rest.split("\n```").next().unwrap())
        .collect()
}

#[test]
fn the_commands_run() {
    const STAND_INS: &str =
        "mkdir ../bin; for name in cargo git mytool; do printf '#!/bin/sh\\ncat report.txt\\n' > ../bin/$name; done
        chmod +x ../bin/*; PATH=$PWD/../bin:$PATH; set -e";
    for (path, page) in pages() {
        for block in blocks(&page, "sh") {
            let sandbox = Sandbox::new();
            sandbox.write("project/report.txt", test_report());
            sandbox.write(
                "project/request.json",
                conversation("chat", &[("cargo test".into(), test_report())]).to_string(),
            );
            let ran = sandbox.shell(&format!("{STAND_INS}\n{block}"));
            assert_eq!(
                ran.code,
                Some(0),
                "{}:\n{block}\n{}",
                path.display(),
                ran.stderr
            );
        }
    }
}

#[test]
fn the_settings_and_filters_are_valid() {
    for (path, page) in pages() {
        for block in blocks(&page, "toml") {
            let sandbox = Sandbox::new();
            let check = if block.contains("[filters.") {
                ["filters", "test"]
            } else {
                ["config", "validate"]
            };
            let ran = sandbox.run(
                &[check[0], check[1], &sandbox.write("example.toml", block)],
                "",
            );
            assert_eq!(
                ran.code,
                Some(0),
                "{}: {}{}",
                path.display(),
                ran.stdout,
                ran.stderr
            );
        }
    }
}

#[test]
fn the_readme_shows_what_the_filter_prints() {
    let readme = fs::read_to_string("README.md").unwrap();
    let [before, after] = blocks(&readme, "text")[..] else {
        panic!("the README has one before and one after")
    };
    assert_eq!(
        Sandbox::new()
            .run(&[], format!("{before}\n"))
            .stdout
            .trim_end(),
        after
    );
}

#[test]
fn the_links_lead_somewhere() {
    for (path, page) in pages() {
        for target in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
        {
            let is_local =
                !target.contains(':') && (target.ends_with(".md") || target.starts_with("../"));
            assert!(
                !is_local || path.parent().unwrap().join(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}
