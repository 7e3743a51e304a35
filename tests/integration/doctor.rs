//! `omnicompress doctor`.

use crate::support::Sandbox;
use serde_json::Value;

/// The exit status, and the gravest finding of an area.
fn finding(sandbox: &Sandbox, area: &str) -> (Option<i32>, Value) {
    let ran = sandbox.run(&["doctor", "--json"], "");
    (
        ran.code,
        ran.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["area"] == area)
            .max_by_key(|it| it["fix"].is_string())
            .unwrap()
            .clone(),
    )
}

#[test]
fn a_fresh_install_is_healthy_and_is_left_as_it_was() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["doctor"], "");
    assert!(
        ran.code == Some(0) && ran.stdout.contains("fix: omnicompress init AGENT"),
        "{}",
        ran.stdout
    );
    assert!(!sandbox.path("home").exists());
}

#[test]
fn names_each_problem_with_a_fix() {
    for (path, content, area, cause) in [
        (
            "home/config.toml",
            "defaultMod = 'rtk'",
            "settings",
            "config.toml:1",
        ),
        ("home/config.toml", "defaultMode = 'rkt'", "settings", "rkt"),
        ("home/filters.toml", "[filters", "settings", "filters.toml"),
        ("home/rules/en/mine.json", "{", "rules", "mine.json"),
        ("home/originals-v1", "", "store", "cannot write"),
        ("home/usage-v1", "", "usage", "cannot write"),
        (
            "project/.claude/settings.json",
            "{ \"hooks\": omnicompress",
            "hooks",
            "settings.json",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, content);
        let (code, found) = finding(&sandbox, area);
        assert!(
            code == Some(1) && found["status"] == "problem" && found["fix"].is_string(),
            "{path}: {found}"
        );
        assert!(
            found["message"].as_str().unwrap().contains(cause),
            "{path}: {found}"
        );
    }
}

#[test]
fn warns_of_an_untrusted_file() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.omnicompress/config.toml", "defaultMode = 'rtk'");
    let (code, found) = finding(&sandbox, "trust");
    assert_eq!(
        (code, found["fix"].as_str()),
        (Some(0), Some("omnicompress filters trust"))
    );
}

#[cfg(unix)]
#[test]
fn its_fixes_work() {
    let hook = r#"{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"/gone/omnicompress hook claude"}]}]}}"#;
    for (area, fault) in [
        (
            "hooks",
            format!("mkdir .claude; echo '{hook}' > .claude/settings.json"),
        ),
        (
            "hooks",
            "omnicompress init claude; omnicompress init claude --global".into(),
        ),
        ("store", "mkdir -p -m 755 ../home/originals-v1".into()),
        (
            "store",
            "omnicompress config set store.retention never".into(),
        ),
        ("settings", "omnicompress config set enabled false".into()),
        ("settings", "omnicompress config set defaultMode off".into()),
    ] {
        let sandbox = Sandbox::new();
        sandbox.shell(&fault);
        sandbox.shell(
            finding(&sandbox, area).1["fix"]
                .as_str()
                .unwrap_or_else(|| panic!("{fault}")),
        );
        assert_eq!(finding(&sandbox, area).1["status"], "ok", "{fault}");
    }
}
