//! The cases of `tests/corpus`: each keeps its facts, and its output is a snapshot to review.

use crate::support::Sandbox;
use serde::Deserialize;
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    command: Option<String>,
    kind: String,
    facts: Vec<Vec<String>>,
    forbidden: Vec<String>,
    blocks: Vec<String>,
}

struct Ran {
    name: String,
    case: Case,
    input: Vec<u8>,
    output: Vec<u8>,
}

fn folders(group: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new("tests/corpus").join(group)).unwrap();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    folders
}

fn run(folder: &Path, change: impl Fn(&mut Case)) -> Ran {
    let mut case: Case =
        serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    change(&mut case);
    let file = folder.join("output.txt").canonicalize().unwrap();
    let args = [
        "--command",
        case.command.as_deref().unwrap_or_default(),
        file.to_str().unwrap(),
    ];
    let output = Sandbox::new().run(&args, "").bytes;
    Ran {
        name: folder.file_name().unwrap().display().to_string(),
        input: fs::read(file).unwrap(),
        output,
        case,
    }
}

impl Ran {
    fn faults(&self) -> Vec<String> {
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&self.output)).to_string();
        let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let unindented = |text: &str| {
            text.lines()
                .map(str::trim_start)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let mut faults = Vec::new();
        if self.case.kind == "verbatim" && self.output != self.input {
            faults.push("is changed".to_string());
        }
        let facts = self.case.facts.iter().flatten();
        faults.extend(
            facts
                .filter(|fact| !flat(&text).contains(&flat(fact)))
                .map(|fact| format!("loses {fact:?}")),
        );
        let forbidden = self
            .case
            .forbidden
            .iter()
            .filter(|wrong| flat(&text).contains(&flat(wrong)));
        faults.extend(forbidden.map(|wrong| format!("says {wrong:?}")));
        let blocks = self
            .case
            .blocks
            .iter()
            .filter(|block| !unindented(&text).contains(&unindented(block)));
        faults.extend(blocks.map(|block| format!("changes {block:?}")));
        faults
            .into_iter()
            .map(|fault| format!("{} {fault}", self.name))
            .collect()
    }

    fn assert_snapshot(&self, group: &str) {
        let output = if self.output == self.input {
            "(unchanged)".into()
        } else {
            String::from_utf8_lossy(&self.output)
        };
        insta::with_settings!({
            snapshot_path => format!("../corpus/{group}/{}", self.name),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, { insta::assert_snapshot!("filtered", output) });
    }
}

pub fn check(group: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for folder in folders(group) {
        let ran = run(&folder, |_| {});
        ran.assert_snapshot(group);
        faults.extend(ran.faults());
    }
    faults
}

#[test]
fn captures_keep_their_facts() {
    assert_eq!(check("captures"), [""; 0]);
}

#[test]
fn captures_keep_their_facts_without_the_command() {
    let faults = folders("captures")
        .into_iter()
        .flat_map(|folder| run(&folder, |case| case.command = None).faults());
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn lookalikes_come_out_unchanged() {
    assert_eq!(check("lookalikes"), [""; 0]);
}
