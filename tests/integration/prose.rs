//! The prose engines, through the command line.

use crate::support::{Ran, Sandbox, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};

const WORDY: &str =
    "Could you please look at the parser in order to find the bug? Thanks in advance!";
const TERSE: &str = "Look at parser to find bug?";
const SPANISH: &str = "Voy a revisar la configuración del servidor porque el proceso se detiene cada noche a las tres.";

/// A sandbox with settings.
struct Home(Sandbox);

impl Home {
    fn with(settings: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("home/config.toml", settings);
        Self(sandbox)
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        self.0.run(arguments, "")
    }

    fn filter(&self, arguments: &[&str], input: &str) -> String {
        let ran = self.0.run(arguments, input);
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
        ran.stdout
    }

    fn standard(&self, text: &str) -> String {
        self.filter(&["--mode", "standard"], text)
    }

    fn payload(&self, mode: &str, body: &Value) -> Value {
        serde_json::from_str(&self.filter(&["--mode", mode], &body.to_string())).unwrap()
    }
}

/// The text after a mode with default settings. The guard must have had nothing to undo.
fn shortened(mode: &str, text: &str) -> String {
    let options = omnicompress::Options {
        choice: omnicompress::Choice::Mode(mode.into()),
        ..Default::default()
    };
    let body =
        json!({ "model": "local", "messages": [{ "role": "user", "content": text }] }).to_string();
    let compressed = omnicompress::Compressor::default()
        .compress(body.as_bytes(), &options)
        .unwrap();
    let stats = serde_json::to_string(&compressed.stats).unwrap();
    assert!(
        !stats.contains("protected text") && !stats.contains("internal error"),
        "{text:?}: {stats}"
    );
    serde_json::from_slice::<Value>(&compressed.output).unwrap()["messages"][0]["content"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn every_built_in_rule_passes_its_checks() {
    let home = Home::with("");
    let output = home.run(&["rules", "test"]);
    assert!(output.code == Some(0), "{}", output.stdout);
    let rules: Vec<Value> =
        serde_json::from_str(&home.run(&["rules", "list", "--json"]).stdout).unwrap();
    for language in [
        "en", "es", "pt-BR", "id", "de", "fr", "it", "ja", "ru", "zh", "hu",
    ] {
        for category in ["filler", "context", "structural", "dedup", "ultra"] {
            let is_it = |rule: &Value| rule["language"] == language && rule["category"] == category;
            assert!(rules.iter().any(is_it), "{language} has no {category} rule");
        }
    }
}

#[test]
fn protected_text_is_exact_in_every_mode() {
    let pieces = [
        "```sh\necho the end, please\n```",
        "````md\n```\nthe inner fence\n```\nin order to\n````",
        "Run `make the thing` now.",
        "Open https://example.com/the/a?the=an now.",
        "def load(the, a):\n    # read the file\n    return a if the else None",
        "git commit -m the fix for a bug",
        "SELECT a FROM the WHERE a IS NULL",
        "{\"note\": \"please keep the words\", \"a\": 1}",
        "## What the tool is",
        "The title of the page\n=====",
        "TypeError: the value is not a function",
        "error[E0308]: the types are mismatched",
        "> please quote the whole line",
        "| the name | a value |",
        "@@ -1,2 +1,2 @@\n-the old line\n+the new line\n the same line",
        "<system-reminder>\nPlease follow the rules of the project.\n</system-reminder>",
        "cat <<EOF\nPlease read the notice in the hall.\nEOF",
    ];
    let inline = [
        "\"the very end\"",
        "“a  quoted thing”",
        "'the key'",
        "$a + the$",
        "a = b",
        "f(a, the)",
        "MAX_THE",
        "v1.2.3",
    ];
    for mode in ["standard", "stacked", "ultra"] {
        for piece in pieces {
            let after = shortened(mode, &format!("{WORDY}\n\n{piece}\n\n{WORDY}"));
            let exact = piece
                .trim_start_matches("Run ")
                .trim_start_matches("Open ")
                .trim_end_matches(" now.");
            assert!(
                after.contains(exact) && !after.contains("Could you"),
                "{mode}: {after}"
            );
        }
        for piece in inline {
            let after = shortened(
                mode,
                &format!("Please look at the value of {piece} in the report that I sent you."),
            );
            assert!(
                after.contains(piece) && !after.contains("Please"),
                "{mode}: {after}"
            );
        }
    }
}

#[test]
fn negations_and_conditions_survive_pruning() {
    for (text, kept) in [
        (
            "Do not delete the branch unless all of the tests pass, and don’t push if it is red.",
            &["not", "unless", "all", "don’t", "if"][..],
        ),
        (
            "Lösche den Ordner bitte nicht, wenn die Tests noch laufen, und starte nie den Server.",
            &["nicht", "wenn", "nie"],
        ),
        (
            "Пожалуйста, не удаляй эту ветку, если тесты ещё идут, и никогда не трогай базу.",
            &["не", "если", "никогда"],
        ),
    ] {
        let after = shortened("ultra", text);
        assert!(after.len() < text.len(), "{after}");
        for word in kept {
            assert!(
                after.split([' ', ',']).any(|own| own == *word),
                "{word}: {after}"
            );
        }
    }
}

#[test]
fn one_language_s_rules_leave_another_alone() {
    let english_only = Home::with("[languageConfig]\nenabledPacks = ['en']");
    assert_eq!(english_only.standard(SPANISH), SPANISH);
    let mixed = english_only.standard(&format!("{WORDY} {WORDY}\n{SPANISH}"));
    assert!(
        mixed.starts_with(TERSE) && mixed.ends_with(SPANISH),
        "{mixed}"
    );
    let dutch = "Ik wil de tests in de map opnieuw draaien, want die van gisteren zijn allemaal mislukt door een fout.";
    assert_eq!(shortened("ultra", dutch), dutch);
    let profile = Home::with("[profiles.german]\npipeline = ['caveman']\nlanguagePacks = ['de']");
    assert_eq!(profile.filter(&["--profile", "german"], WORDY), WORDY);
}

#[test]
fn settings_choose_the_rules() {
    assert_eq!(Home::with("").standard(WORDY), TERSE);
    assert_eq!(
        Home::with("")
            .standard(&format!("\u{feff}{WORDY}\r\n"))
            .trim_start_matches('\u{feff}'),
        format!("{TERSE}\r\n")
    );
    for (settings, expected) in [
        ("intensity = 'lite'", "Look at the parser to find the bug?"),
        (
            "skipRules = ['thanks']",
            "Look at parser to find bug? Thanks in advance!",
        ),
        (
            "preservePatterns = ['the p\\w+']",
            "Look at the parser to find bug?",
        ),
        ("minMessageLength = 500", WORDY),
    ] {
        assert_eq!(
            Home::with(&format!("[caveman]\n{settings}")).standard(WORDY),
            expected
        );
    }
    assert_eq!(
        Home::with("").filter(&["--mode", "standard", "--command", "cat notes.txt"], WORDY),
        WORDY
    );
    assert_eq!(
        Home::with("stackedPipeline = ['lite']").filter(&["--mode", "stacked"], WORDY),
        WORDY
    );
}

#[test]
fn bad_settings_are_refused() {
    for (key, value) in [
        ("ultra.compressionRate", "1.5"),
        ("languageConfig.defaultLanguage", "xx"),
        ("caveman.intensity", "loud"),
    ] {
        let output = Home::with("").run(&["config", "set", key, value]);
        assert!(
            output.code == Some(2) && output.stderr.contains(value),
            "{key}"
        );
    }
}

#[test]
fn only_open_roles_change() {
    let text = "The parser reads the file in order to find the first of the records.";
    let mut body = json!({
        "model": "team-default", "max_tokens": 9, "system": text,
        "tools": [{ "name": "the_tool", "description": text, "input_schema": { "description": text } }],
        "messages": [{ "role": "user", "content": text }, { "role": "assistant", "content": text }],
    });
    let changed = |settings: &str, body: &Value| {
        let after = Home::with(settings).payload("standard", body);
        let places = [
            "/system",
            "/tools/0/description",
            "/tools/0/input_schema",
            "/messages/0",
            "/messages/1",
        ];
        places.map(|place| after.pointer(place) != body.pointer(place))
    };
    let open = "preserveSystemPrompt = false\nmcpDescriptionCompressionEnabled = true\n\
        [caveman]\ncompressRoles = ['user', 'assistant']";
    assert_eq!(changed("", &body), [false, false, false, true, false]);
    assert_eq!(changed(open, &body), [true, true, false, true, true]);
    body["thinking"] = json!({ "type": "enabled", "budget_tokens": 1024 });
    assert!(!changed(open, &body)[4]);
}

#[test]
fn a_user_s_pack_loads_and_cannot_touch_protected_text() {
    let home = Home::with("");
    let pack = json!({ "language": "en", "category": "terse", "rules": [
        { "name": "short", "pattern": "(?<=the )continuous (\\w+) pipeline", "replacement": "$1",
          "tests": [{ "input": "the continuous delivery pipeline", "expected": "the delivery" }] },
        { "name": "mapped", "pattern": "\\bpull\\s+request\\b|\\bnot\\b", "replacementMap": { "pull request": "PR", "not": "" } },
        { "name": "article", "pattern": "\\bzzz\\b", "replacement": "" },
    ]});
    let own = home
        .0
        .write("home/rules/en/terse.json", format!("\u{feff}{pack}"));
    let text =
        "Do not run the continuous delivery pipeline for this pull request or `pull request`.";
    assert_eq!(
        home.standard(text),
        "Do not run the delivery for this PR or `pull request`."
    );
    assert!(home.run(&["rules", "test", &own]).code == Some(0));

    let broken = home.0.write(
        "home/rules/broken.json",
        r#"{"language":"en","category":"filler","rules":[{"name":"x","pattern":"(","replacement":""}]}"#,
    );
    let output = home.0.run(&["--mode", "standard"], text);
    assert!(output.code == Some(0) && output.stderr.contains("broken.json: rule x"));
    assert_eq!(home.run(&["rules", "test", &broken]).code, Some(1));
}

#[test]
fn ultra_obeys_its_rate_and_keeps_order() {
    let text = "The scheduler is a small program that runs on the server, and it has been moving jobs from the queue \
        to the workers since the spring, which is why the queue is so short now.";
    let at = |rate: f64| {
        Home::with(&format!("[ultra]\ncompressionRate = {rate}"))
            .filter(&["--pipeline", "ultra"], text)
    };
    assert_eq!(at(1.0), text);
    let count = |text: &str| text.split(' ').count();
    assert_eq!(count(&at(0.8)), (count(text) * 4).div_ceil(5));
    let (pruned, mut source) = (at(0.5), text.split([' ', ',', '.']));
    assert!(
        count(&pruned) < count(&at(0.8)) && pruned.contains("scheduler"),
        "{pruned}"
    );
    assert!(
        pruned
            .split([' ', ',', '.'])
            .all(|word| word.is_empty() || source.any(|own| own == word)),
        "{pruned}"
    );
}

#[test]
fn stacked_folds_a_repeated_error_line() {
    let line = "Error: connection refused by the upstream server\n";
    let body = json!({ "model": "claude", "max_tokens": 9, "messages": [
        { "role": "user", "content": WORDY },
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "./sync" } }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "t", "content": line.repeat(300) }] },
    ]});
    let after = Home::with("").payload("stacked", &body);
    let result = after["messages"][2]["content"][0]["content"]
        .as_str()
        .unwrap();
    assert_eq!(after["messages"][0]["content"], TERSE);
    assert!(
        result.contains(line.trim_end()) && result.contains("300") && result.len() < 2 * line.len(),
        "{result}"
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_keeps_its_negations_and_numbers(
        noise in r#"((the|a|please|Thanks|not|42|of course|is used|in order to|é|请|の|ß|İ)?[ ,.!\n\r\t`'"’()<>$*，。\u{a0}\\{-]{1,2}){0,40}"#,
    ) {
        let text = format!("Please read the notes that I wrote for the team. {noise}");
        for mode in ["standard", "ultra"] {
            let after = shortened(mode, &text);
            for kept in ["not", "42"] {
                let count = |text: &str| text.split(|c: char| !c.is_alphanumeric()).filter(|word| *word == kept).count();
                prop_assert!(count(&after) >= count(&text), "{:?}", after);
            }
        }
    }
}
