//! What a release stored opens whole in every later one. Each folder of `tests/stored` is a home as one version wrote it.

use crate::support::Sandbox;
use std::{fs, path::Path};

fn copy(sandbox: &Sandbox, from: &Path, to: &str) {
    for entry in fs::read_dir(from).unwrap().flatten() {
        let to = format!("{to}/{}", entry.file_name().display());
        let project_file =
            serde_json::to_string(&sandbox.path("project").join(".rtk").join("filters.toml"))
                .unwrap();
        match fs::read_to_string(entry.path()) {
            Ok(text) => {
                _ = sandbox.write(
                    &to,
                    text.replace("\"/home/dev/shop/.rtk/filters.toml\"", &project_file),
                );
            }
            Err(_) => copy(sandbox, &entry.path(), &to),
        }
    }
}

#[test]
fn version_1_opens() {
    let sandbox = Sandbox::new();
    copy(&sandbox, Path::new("tests/stored/v1"), "home");
    sandbox.write("project/.rtk/filters.toml", "schema_version = 1\n");

    let setting = sandbox.run(&["config", "get", "rtk.intensity"], "");
    assert_eq!(
        (setting.stdout.as_str(), setting.stderr.as_str()),
        ("minimal\n", ""),
        "the project's file is still trusted"
    );
    assert!(
        sandbox
            .run(&["stats", "--since", "all"], "")
            .stdout
            .contains("ticker")
    );
    let original = sandbox.run(&["show", "f2508984"], "").stdout;
    assert_eq!(
        sandbox.run(&["--command", "ticker"], original).stdout,
        "[3 tick lines]\nresult: 42\n"
    );
}
