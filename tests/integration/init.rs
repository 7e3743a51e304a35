//! `omnicompress init`: what it writes, what it leaves alone, and what it refuses.

use crate::support::{BINARY, Sandbox, finish};
use proptest::prelude::*;
use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

const CLAUDE: &str = "project/.claude/settings.json";
const SETTINGS: &str = r#"{
    // Rules first.
    "permissions": { "deny": ["Bash(rm:*)"], "limit": 1.50 },
    "hooks": {
        "PostToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "fmt é" }] } // ours
        ]
    },
    "a": null
}
"#;

/// Every file and folder below `folder`.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            tree(&path)
                .into_iter()
                .chain([(path.clone(), fs::read(path).unwrap_or_default())])
        })
        .collect()
}

fn init(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let ran = sandbox.run(&[&["init"], arguments].concat(), "");
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    ran.stdout
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path(path)).unwrap()
}

#[test]
fn each_agent_is_set_up_once_and_leaves_no_trace() {
    for (agent, project, global) in [
        ("claude", ".claude/settings.json", ".claude/settings.json"),
        ("codex", ".codex/hooks.json", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
        (
            "opencode",
            ".opencode/plugins/omnicompress.js",
            ".config/opencode/plugins/omnicompress.js",
        ),
        (
            "copilot",
            ".github/hooks/omnicompress.json",
            ".copilot/hooks/omnicompress.json",
        ),
        ("cursor", ".cursor/hooks.json", ".cursor/hooks.json"),
    ] {
        for (scope, root, file) in [
            (&[agent][..], "project", project),
            (&[agent, "--global"], "user", global),
        ] {
            let sandbox = Sandbox::new();
            sandbox.write("user/notes", "mine");
            let state = || (tree(&sandbox.path("project")), tree(&sandbox.path("user")));
            let clean = state();
            let preview = init(&sandbox, &[scope, &["--dry-run"]].concat());
            assert!(
                preview.contains("Would create") && preview.contains("\n+"),
                "{preview}"
            );
            assert!(state() == clean && !sandbox.path("home").exists());

            init(&sandbox, scope);
            let text = read(&sandbox, &format!("{root}/{file}"));
            assert!(
                text.contains(agent) && text.contains(BINARY) == (root == "user"),
                "{text}"
            );
            let installed = state();
            assert!(init(&sandbox, scope).contains("already set up"));
            assert!(state() == installed);

            // Nothing depends on the record of the installation.
            fs::remove_dir_all(sandbox.path("home")).unwrap();
            init(&sandbox, &[scope, &["--uninstall"]].concat());
            assert_eq!(state(), clean, "{agent}");
            assert!(init(&sandbox, &[scope, &["--uninstall"]].concat()).contains("is not set up"));
        }
    }
}

#[test]
fn the_users_settings_keep_their_comments_order_and_later_edits() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, SETTINGS);
    init(&sandbox, &["claude"]);
    let installed = read(&sandbox, CLAUDE);
    let mut rest = installed.chars();
    assert!(
        SETTINGS
            .chars()
            .all(|own| rest.any(|written| written == own)),
        "{installed}"
    );
    assert!(installed.find("fmt é") < installed.find("omnicompress hook claude"));

    sandbox.write(
        CLAUDE,
        installed
            .replace("null", "2")
            .replace("hook claude", "hook claude --mode safe"),
    );
    assert!(init(&sandbox, &["claude"]).contains("already set up"));
    init(&sandbox, &["claude", "--uninstall"]);
    assert_eq!(read(&sandbox, CLAUDE), SETTINGS.replace("null", "2"));
}

proptest! {
    #![proptest_config(crate::support::seeded(40))]

    #[test]
    fn uninstalling_gives_back_the_same_bytes(
        text in prop::sample::select(vec![
            SETTINGS, "", " \n", "{}", "{\"a\":1}", "{\"hooks\":{}}\n", "// é\n", "{\n\t\"a\": [1,],\n}\n",
            "{ \"hooks\": { \"SessionStart\": [] } }", "{\"hooks\":{\"Stop\":[{\"hooks\":[]}]}/* é */}",
        ]),
        (bom, crlf) in any::<(bool, bool)>(),
    ) {
        let sandbox = Sandbox::new();
        let text = format!("{}{}", if bom { "\u{feff}" } else { "" }, text.replace('\n', if crlf { "\r\n" } else { "\n" }));
        sandbox.write(CLAUDE, &text);
        init(&sandbox, &["claude"]);
        let installed = read(&sandbox, CLAUDE);
        prop_assert_eq!((installed.matches("hook claude").count(), installed.starts_with('\u{feff}')), (2, bom));
        prop_assert!(!text.contains('\r') || !installed.replace("\r\n", "").contains('\n'), "{installed:?}");
        prop_assert!(init(&sandbox, &["claude"]).contains("already set up"));
        init(&sandbox, &["claude", "--uninstall"]);
        prop_assert_eq!(read(&sandbox, CLAUDE), text);
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_refused_and_nothing_is_written() {
    for (bytes, cause) in [
        (b"{\n\"a\": 1 \"b\": 2}".to_vec(), "line 2"),
        (b"[]".to_vec(), "no JSON object"),
        (b"{\"hooks\": []}".to_vec(), "not an object"),
        (b"{\"hooks\": {\"AfterTool\": 3}}".to_vec(), "not an array"),
        (b"{\"hooks\": {}, \"hooks\": {}}".to_vec(), "twice"),
        (b"{\"a\": \"\xe9\"}".to_vec(), "not UTF-8"),
        (crate::support::utf16("{}"), "UTF-16"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("project/.gemini/settings.json", bytes);
        let before = tree(&sandbox.path("project"));
        let ran = sandbox.run(&["init", "gemini"], "");
        assert!(
            ran.code == Some(2)
                && ran.stderr.contains(cause)
                && ran.stderr.contains("settings.json"),
            "{}",
            ran.stderr
        );
        assert_eq!(tree(&sandbox.path("project")), before);
    }
}

#[test]
fn what_is_not_ours_is_neither_replaced_nor_removed() {
    let (sandbox, plugin) = (Sandbox::new(), "project/.opencode/plugins/omnicompress.js");
    sandbox.write(plugin, "// mine\n");
    assert!(
        sandbox
            .run(&["init", "opencode"], "")
            .stderr
            .contains("did not write it")
    );
    init(&sandbox, &["opencode", "--uninstall"]);
    assert_eq!(read(&sandbox, plugin), "// mine\n");

    let chained = r#"{"hooks":{"PostToolUse":[{"hooks":[{"command":"omnicompress hook claude | tee log"}]}]}}"#;
    sandbox.write(CLAUDE, chained);
    init(&sandbox, &["claude", "--uninstall"]);
    assert_eq!(read(&sandbox, CLAUDE), chained);
}

#[test]
fn links_and_permissions_survive() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("dotfiles/settings.json", "{}\n");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o444)).unwrap();
    fs::create_dir(sandbox.path("project/.claude")).unwrap();
    symlink(&target, sandbox.path(CLAUDE)).unwrap();
    assert!(
        sandbox
            .run(&["init", "claude"], "")
            .stderr
            .contains("read-only")
    );

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    init(&sandbox, &["claude"]);
    assert!(read(&sandbox, "dotfiles/settings.json").contains("hook claude"));
    assert_eq!(
        fs::metadata(&target).unwrap().permissions().mode() & 0o777,
        0o640
    );
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    init(&sandbox, &["claude", "--uninstall"]);
    assert!(sandbox.path(CLAUDE).is_symlink() && read(&sandbox, CLAUDE) == "{}\n");
}

#[test]
fn the_instruction_is_announced_and_can_be_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("project/GEMINI.md", "# Notes\r\n");
    for agent in ["gemini", "cursor", "codex"] {
        assert!(init(&sandbox, &[agent]).contains("no safe hook"));
    }
    let memory = read(&sandbox, "project/GEMINI.md");
    assert!(
        memory.starts_with("# Notes\r\n\r\n") && memory.contains("omnicompress run -- COMMAND")
    );
    assert!(read(&sandbox, "project/.cursor/rules/omnicompress.mdc").contains("alwaysApply: true"));
    assert!(read(&sandbox, "project/.codex/hooks.json").contains("SessionStart"));

    sandbox.write("project/GEMINI.md", memory + "More.\r\n");
    for agent in ["gemini", "cursor", "codex"] {
        assert!(!init(&sandbox, &[agent, "--hooks-only"]).contains("no safe hook"));
    }
    assert_eq!(read(&sandbox, "project/GEMINI.md"), "# Notes\r\nMore.\r\n");
    assert!(!sandbox.path("project/.cursor/rules").exists());
    let codex = read(&sandbox, "project/.codex/hooks.json");
    assert!(codex.contains("PostToolUse") && !codex.contains("SessionStart"));
}

#[test]
fn a_moved_program_replaces_the_old_entry_and_its_path_stays_text() {
    let sandbox = Sandbox::new();
    init(&sandbox, &["claude"]);
    let moved = sandbox.path("it's $(touch oops) \"x\"/omnicompress");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    assert!(
        sandbox
            .program("cp")
            .arg(BINARY)
            .arg(&moved)
            .status()
            .unwrap()
            .success()
    );
    finish(
        sandbox
            .program(moved.to_str().unwrap())
            .args(["init", "claude"]),
        "",
    );

    let settings: serde_json::Value = serde_json::from_str(&read(&sandbox, CLAUDE)).unwrap();
    let [entry] = settings["hooks"]["SessionStart"]
        .as_array()
        .unwrap()
        .as_slice()
    else {
        panic!("{settings}")
    };
    let hook = || {
        finish(
            sandbox
                .program("sh")
                .args(["-c", entry["hooks"][0]["command"].as_str().unwrap()]),
            "nonsense",
        )
    };
    assert!(hook().stderr.contains("not valid JSON") && !sandbox.path("project/oops").exists());
    fs::remove_file(moved).unwrap();
    assert_eq!(hook().code, Some(0));
}

#[test]
fn variables_move_the_global_files_and_a_second_hook_is_pointed_out() {
    let sandbox = Sandbox::new();
    finish(
        sandbox
            .program(BINARY)
            .args(["init", "codex", "-g"])
            .env("CODEX_HOME", sandbox.path("moved")),
        "",
    );
    assert!(sandbox.path("moved/hooks.json").exists());
    for agent in ["claude", "opencode"] {
        init(&sandbox, &[agent, "--global"]);
        assert!(init(&sandbox, &[agent]).contains("also set up globally"));
    }
}

#[test]
fn options_outlast_a_move_and_a_change_of_events() {
    for (agent, file, call, edited) in [
        (
            "codex",
            ".codex/hooks.json",
            "hook codex",
            "hook codex --mode safe",
        ),
        (
            "copilot",
            ".github/hooks/omnicompress.json",
            "hook copilot",
            "hook copilot --mode safe",
        ),
        (
            "opencode",
            ".opencode/plugins/omnicompress.js",
            "\"opencode\"]",
            "\"opencode\", \"--mode=safe\"]",
        ),
    ] {
        let (sandbox, file) = (Sandbox::new(), format!("project/{file}"));
        init(&sandbox, &[agent]);
        let wanted = read(&sandbox, &file).replace(call, edited);
        let moved = wanted
            .replace("\"omnicompress", "\"/old/omnicompress")
            .replace("'omni", "'/an old/omni");
        assert!(moved != wanted && wanted.contains(edited));
        sandbox.write(&file, moved);
        for arguments in [&[agent][..], &[agent], &[agent, "--hooks-only"], &[agent]] {
            init(&sandbox, arguments);
            assert!(
                arguments.len() > 1 || read(&sandbox, &file) == wanted,
                "{}",
                read(&sandbox, &file)
            );
        }
        init(&sandbox, &[agent, "--uninstall"]);
        assert!(!sandbox.path(&file).exists(), "{agent}");
    }
}

#[test]
fn what_the_user_adds_to_our_files_is_never_lost() {
    let sandbox = Sandbox::new();
    for (agent, file, status) in [
        ("cursor", "project/.cursor/rules/omnicompress.mdc", 0),
        ("opencode", "project/.opencode/plugins/omnicompress.js", 2),
    ] {
        init(&sandbox, &[agent]);
        sandbox.write(file, read(&sandbox, file) + "// Mine.\n");
        assert!(init(&sandbox, &[agent]).contains("already set up"));
        let ran = sandbox.run(&["init", agent, "--uninstall"], "");
        assert!(
            ran.code == Some(status) && ran.stderr.contains("edited") == (status != 0),
            "{}",
            ran.stderr
        );
        let left = read(&sandbox, file);
        assert!(
            left.ends_with("// Mine.\n") && !left.contains("omnicompress run"),
            "{left}"
        );
    }
}

#[test]
fn a_hook_with_redirections_or_variables_is_still_ours() {
    for line in [
        "omnicompress hook claude 2>&1 || true",
        "A=1 omnicompress hook claude &>/dev/null; exit 0",
    ] {
        let sandbox = Sandbox::new();
        init(&sandbox, &["claude"]);
        sandbox.write(
            CLAUDE,
            read(&sandbox, CLAUDE).replace("omnicompress hook claude || true", line),
        );
        assert!(
            init(&sandbox, &["claude"]).contains("already set up"),
            "{line}"
        );
        assert!(sandbox.run(&["doctor"], "").stdout.contains("Claude Code"));
        init(&sandbox, &["claude", "--uninstall"]);
        assert!(!sandbox.path(CLAUDE).exists());
    }
}
