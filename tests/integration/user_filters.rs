//! Users' filters in three formats, trust, and `omnicompress filters`.

use crate::support::{BINARY, Sandbox, finish, utf16};

const OUTPUT: &str = "tick one of the long series\ntick two of the long series\ntick three of the long series\nresult: 42\n";
const RTK: &str = "schema_version = 1\n[filters.ticker]\nmatch_command = '^ticker\\b'\nstrip_lines_matching = ['^tick ']\n";

fn filtered(sandbox: &Sandbox) -> crate::support::Ran {
    sandbox.run(&["--command", "cd app && ./bin/ticker --all"], OUTPUT)
}

#[test]
fn every_built_in_filter_has_passing_tests() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["filters", "test"], "");
    assert!(
        ran.code == Some(0) && ran.stdout.ends_with(" passed, 0 failed\n"),
        "{}",
        ran.stdout
    );
    let listed = sandbox.run(&["filters", "list", "--json"], "").json();
    assert!(listed.as_array().unwrap().len() >= 80);
    for name in listed
        .as_array()
        .unwrap()
        .iter()
        .map(|filter| filter["name"].as_str().unwrap())
    {
        let tests = sandbox
            .run(&["filters", "show", name], "")
            .stdout
            .matches(&format!("[[tests.{name}]]"))
            .count();
        assert!(tests >= 2, "{name} has {tests} tests");
    }
}

#[test]
fn an_untrusted_file_with_nothing_in_it_gets_no_warning() {
    for (path, text, is_named) in [
        (
            ".rtk/filters.toml",
            "schema_version = 1\n# [filters.example]\n",
            false,
        ),
        (".rtk/filters.json", " [ ]\n", false),
        (
            ".omnicompress/filters.toml",
            "omnicompress = 1\n[filters]\n",
            false,
        ),
        (".omnicompress/config.toml", "# enabled = false\n", false),
        (".rtk/filters.toml", "filters.a.match_command = 'a'", true),
        (".omnicompress/config.toml", "version = 1\n[serve]\n", false),
        (".rtk/filters.json", "{}", false),
        (".rtk/filters.json", r#"{"version":1,"filters":[]}"#, false),
        (".rtk/filters.json", r#"{"filters":[{"id":"a"}]}"#, true),
        (".rtk/filters.json", r#"{"id":"a"}"#, true),
        (
            ".omnicompress/config.toml",
            "version = 1\nexclusions = []",
            true,
        ),
        (".rtk/filters.toml", "[filters.broken", true),
        (".rtk/filters.json", r#"[{"id":"a"}]"#, true),
        (".omnicompress/config.toml", "enabled = false", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("project/{path}"), text);
        assert_eq!(
            filtered(&sandbox).stderr.contains("is not trusted"),
            is_named,
            "{text}"
        );
    }
}

#[test]
fn a_project_file_applies_only_while_it_is_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.rtk/filters.toml", RTK);
    sandbox.write("project/.omnicompress/config.toml", "enabled = false");
    let refused = filtered(&sandbox);
    assert!(refused.stdout == OUTPUT && refused.stderr.contains("omnicompress filters trust"));
    assert_eq!(
        sandbox.run(&["config", "get", "enabled"], "").stdout,
        "true\n"
    );

    assert!(
        sandbox
            .run(&["filters", "trust", ".rtk/filters.toml"], "")
            .stdout
            .contains("strip_lines_matching")
    );
    assert_eq!(filtered(&sandbox).stdout, "result: 42\n");
    sandbox.write("project/deep/er/file", "");
    let below = finish(
        sandbox
            .program(BINARY)
            .args(["--command", "ticker", "--stats", "json"])
            .current_dir(sandbox.path("project/deep/er")),
        OUTPUT,
    );
    assert_eq!(
        sandbox
            .run(
                &[
                    "show",
                    below.stats()["rtkRawOutputPointers"][0]["id"]
                        .as_str()
                        .unwrap()
                ],
                ""
            )
            .stdout,
        OUTPUT
    );

    sandbox.write("project/.rtk/filters.toml", format!("{RTK}# edited\n"));
    assert!(
        filtered(&sandbox)
            .stderr
            .contains("has changed since it was trusted")
    );
    sandbox.run(&["filters", "trust", ".rtk/filters.toml"], "");
    sandbox.run(&["filters", "untrust"], "");
    assert_eq!(filtered(&sandbox).stdout, OUTPUT);
}

#[test]
#[cfg(target_os = "linux")]
fn rtks_store_and_the_documented_overrides_count_but_the_repository_does_not() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("project/.rtk/filters.toml", RTK);
    let hash = sandbox.shell("sha256sum .rtk/filters.toml").stdout[..64].to_string();
    sandbox.write(
        "project/.rtk/trust.json",
        format!(r#"{{"filtersTomlSha256":"{hash}"}}"#),
    );
    sandbox.write("project/data/rtk/filters.toml", RTK);
    let applies = |variables: &[(&str, &str)]| {
        finish(
            sandbox
                .program(BINARY)
                .args(["--command", "ticker"])
                .envs(variables.iter().copied()),
            OUTPUT,
        )
        .stdout
            != OUTPUT
    };
    assert!(
        !applies(&[])
            && !applies(&[("RTK_TRUST_PROJECT_FILTERS", "1")])
            && !applies(&[("DATA_DIR", "data")])
    );
    assert!(
        applies(&[("RTK_TRUST_PROJECT_FILTERS", "1"), ("CI", "true")])
            && applies(&[("OMNIROUTE_RTK_TRUST_PROJECT_FILTERS", "1")])
    );

    sandbox.write(
        "user/.local/share/rtk/trusted_filters.json",
        format!(r#"{{"version":1,"trusted":{{"{path}":{{"sha256":"{hash}","trusted_at":"2025-01-01T00:00:00Z"}}}}}}"#),
    );
    assert!(applies(&[]) && !applies(&[("RTK_NO_TOML", "1")]));
}

#[test]
fn untrust_warns_of_just_the_named_files_that_stay_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.rtk/filters.toml", RTK);
    sandbox.write("project/.rtk/filters.json", "[]");
    let warnings = |files: &[&str]| {
        sandbox.run(&["filters", "trust"], "");
        let mut command = sandbox.program(BINARY);
        command.args(["filters", "untrust"]).args(files);
        command.env("OMNIROUTE_RTK_TRUST_PROJECT_FILTERS", "1");
        let ran = finish(&mut command, "");
        ran.stderr.matches("is still trusted").count()
    };
    assert_eq!(warnings(&[]), 2);
    assert_eq!(warnings(&[".rtk/filters.toml"]), 1);
    assert_eq!(warnings(&["missing.toml"]), 0);
}

#[test]
fn a_global_file_works_however_it_was_saved() {
    for saved in [
        RTK.into(),
        format!("\u{feff}{RTK}").into_bytes(),
        utf16(&RTK.replace('\n', "\r\n")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("home/filters.toml", saved);
        assert_eq!(filtered(&sandbox).stdout, "result: 42\n");
    }
}

#[test]
fn imported_filters_keep_their_own_semantics() {
    let sandbox = Sandbox::new();
    let toml = sandbox.write(
        "a.toml",
        r#"
        [filters.ends]
        match_command = "x"
        replace = [{ pattern = '(\d+)ms', replacement = '${1}' }]
        match_output = [{ pattern = "done", message = "ok", unless = "error" }]
        truncate_lines_at = 6
        head_lines = 1
        tail_lines = 1
        [[tests.ends]]
        name = "ends"
        input = "5ms\nb\nerror\ndone at last\n"
        expected = "5\n... (2 lines omitted)\ndon..."
        [[tests.ends]]
        name = "verdict"
        input = "all done"
        expected = "ok""#,
    );
    let json = sandbox.write("a.json", r#"[
        {"id": "nested", "label": "N", "match": {"patterns": ["^tick"]}, "preserve": {"errorPatterns": ["^e"]},
         "rules": {"dropPatterns": ["^TICK (?!two)"], "includePatterns": ["nothing"], "deduplicate": true, "maxLines": 5, "headLines": 1, "tailLines": 1},
         "tests": [{"name": "repeats", "input": "tick one\ntick two\na\na\na", "expected": "tick two\na\n[line repeated 2x]\n[rtk:dropped 2 repeated lines]"},
                   {"name": "cap", "input": "a\nb\nE\nc\nd\nf", "expected": "a\n[rtk:truncated 3 lines]\nE\nf"}]},
        {"id": "flat", "name": "F", "commandTypes": ["make"], "stripPatterns": ["."], "onEmpty": "nothing", "tests": [{"name": "empty", "input": "a", "expected": "nothing"}]}]"#);
    assert_eq!(
        sandbox.run(&["filters", "test", &toml, &json], "").stdout,
        "5 passed, 0 failed\n"
    );
    sandbox.write("home/filters.json", std::fs::read(json).unwrap());
    assert_eq!(
        sandbox.run(&[], OUTPUT).stdout,
        "tick two of the long series\nresult: 42\n"
    );
}

#[test]
fn a_broken_filter_is_named_and_the_output_flows() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/filters.toml",
        format!("{RTK}[filters.bad]\nmatch_command = 'x'\nkeep_lines_matching = ['(']\n"),
    );
    sandbox.write("home/filters.json", "{\n\"id\": \"a\",\n\"rulez\": {}}");
    let ran = filtered(&sandbox);
    assert_eq!(ran.stdout, "result: 42\n");
    assert!(
        ran.stderr
            .contains("filters.toml:7: filter bad: pattern (: unclosed group"),
        "{}",
        ran.stderr
    );
    assert!(
        ran.stderr
            .contains("filters.json:3: unknown key \"rulez\"; did you mean \"rules\"?"),
        "{}",
        ran.stderr
    );
    assert_eq!(sandbox.run(&["filters", "test"], "").code, Some(1));
}

#[test]
fn a_pathological_pattern_cannot_hang_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/filters.json",
        r#"{"id":"slow","label":"S","match":{"commands":["x"]},"rules":{"dropPatterns":["^(a|aa|a(?=a))*\\1(?=b)"]}}"#,
    );
    let ran = sandbox.run(&["--command", "x"], "a".repeat(300));
    assert!(
        ran.stdout == "a".repeat(300) && ran.stderr.contains("too slow"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_new_filter_passes_its_test_and_a_failing_test_shows_a_diff() {
    let sandbox = Sandbox::new();
    let made = sandbox
        .run(&["filters", "new", "make", "--command", "ticker"], OUTPUT)
        .stdout;
    let path = sandbox.write("home/filters/mine.toml", &made);
    assert_eq!(
        sandbox.run(&["filters", "test", &path], "").stdout,
        "1 passed, 0 failed\n"
    );
    assert_eq!(filtered(&sandbox).stdout, "[3 tick lines]\nresult: 42\n");
    assert_eq!(
        sandbox.run(&["filters", "list", "--json"], "").json()[0]["shadows"],
        "built-in"
    );

    sandbox.write("home/filters/mine.toml", made.replace("[3 tick", "[4 tick"));
    let failed = sandbox.run(&["filters", "test", &path], "");
    assert!(
        failed.code == Some(1) && failed.stdout.contains("-[4 tick lines]\n+[3 tick lines]"),
        "{}",
        failed.stdout
    );
}
