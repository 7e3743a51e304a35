//! Settings, the plan's precedence, `config` and `engines`.

use crate::support::{Sandbox, payloads::conversation, test_report};
use serde_json::json;

#[test]
fn the_plan_follows_the_precedence() {
    let (sandbox, body) = (
        Sandbox::new(),
        conversation("chat", &[("cargo test".into(), test_report())]).to_string(),
    );
    let mut settings = String::new();
    for (more, args, source, mode) in [
        ("", &[][..], "default", "auto"),
        ("autoTriggerTokens = 50", &[], "auto-trigger", "lite"),
        (
            "activeProfile = 'a'\nprofiles.a.pipeline = ['lite']",
            &[],
            "active-profile",
            "stacked",
        ),
        (
            "profiles.b = { models = ['GPT-*'], pipeline = [{ engine = 'rtk', intensity = 'minimal' }] }",
            &[],
            "model-profile",
            "stacked",
        ),
        ("", &["--mode", "allow-lossy"], "model-profile", "stacked"),
        ("", &["--mode", "default"], "default", "auto"),
        ("", &["--mode", "Engine:RTK"], "flag", "engine:rtk"),
        (
            "exclusions = ['gpt-?', 'OpenAI/*-5']",
            &["--mode", "rtk"],
            "excluded",
            "off",
        ),
        ("enabled = false", &["--mode", "rtk"], "disabled", "off"),
    ] {
        settings += &format!("{more}\n");
        sandbox.write("home/config.toml", &settings);
        let ran = sandbox.run(&[args, &["--stats", "json"]].concat(), &body);
        assert_eq!(
            (&ran.stats()["source"], &ran.stats()["mode"]),
            (&json!(source), &json!(mode)),
            "{more}"
        );
        assert!(mode != "off" || ran.stdout == body);
    }
}

#[test]
fn a_wrong_name_gets_the_nearest_right_one() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run(&["--mode", "ligte"], "x")
            .stderr
            .contains("unknown mode \"ligte\"; did you mean \"lite\"?")
    );
    assert!(
        sandbox
            .run(&["config", "set", "rtk.intensty", "minimal"], "")
            .stderr
            .contains("did you mean \"rtk.intensity\"?")
    );
    sandbox.write("home/config.toml", "\n[headroom]\nmin_rows = 3\n");
    let ran = sandbox.run(&[], test_report());
    assert!(
        ran.stderr
            .contains("config.toml:3: unknown key \"min_rows\"; did you mean \"minRows\"?"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        (ran.stdout, sandbox.run(&["config", "validate"], "").code),
        (test_report(), Some(1))
    );
}

#[test]
fn set_keeps_comments_and_refuses_bad_values() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(
        "home/config.toml",
        "version = 1\n# mine\n[rtk]\nintensity = 'minimal' # for now\n",
    );
    for (key, value, code) in [
        ("rtk.intensity", "aggressive", 0),
        ("rtk.intensity", "wild", 2),
        ("defaultMode", "none", 2),
        ("rtk.disabledFilters", "a\"b, c", 0),
    ] {
        assert_eq!(
            sandbox.run(&["config", "set", key, value], "").code,
            Some(code),
            "{key} {value}"
        );
    }
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        "version = 1\n# mine\n[rtk]\nintensity = \"aggressive\" # for now\ndisabledFilters = ['a\"b', \"c\"]\n"
    );

    sandbox.run(
        &["config", "set", "--project", "output.maxBytes", "900"],
        "",
    );
    let shown = sandbox.run(&["config", "--json"], "").json();
    let origin = |key: &str| {
        shown[key]["origin"]
            .as_str()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_string()
    };
    assert_eq!(
        [
            origin("output.maxBytes"),
            origin("rtk.intensity"),
            origin("enabled")
        ],
        ["project", "global", "default"]
    );
}

#[test]
fn omniroutes_settings_are_imported() {
    let sandbox = Sandbox::new();
    let theirs = json!({
        "defaultMode": "rtk", "cacheMinutes": 5, "rtkConfig": { "intensity": "minimal", "rawOutputRetention": "failures" }, "activeComboId": "mine",
        "combos": [{ "id": "mine", "name": "Mine", "pipeline": [{ "engine": "rtk", "intensity": "aggressive" }] }],
    });
    assert!(
        sandbox
            .run(&["config", "import"], theirs.to_string())
            .stderr
            .contains("no counterpart here: cacheMinutes")
    );
    let get = |key| sandbox.run(&["config", "get", key], "").stdout;
    assert_eq!(
        [
            get("defaultMode"),
            get("rtk.intensity"),
            get("store.retention"),
            get("activeProfile")
        ],
        ["rtk\n", "minimal\n", "failures\n", "mine\n"]
    );
}

#[test]
fn engines_lists_each_setting_with_its_type() {
    let engines = Sandbox::new().run(&["engines", "--json"], "").json();
    let rtk = engines
        .as_array()
        .unwrap()
        .iter()
        .find(|engine| engine["id"] == "rtk")
        .unwrap();
    assert_eq!(
        rtk["settings"][0],
        json!({ "type": "minimal | standard | aggressive", "key": "rtk.intensity", "default": "standard" })
    );
}
