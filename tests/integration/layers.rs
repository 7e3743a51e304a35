//! The folders of `src/` depend one way, and the lower ones are pure.

use regex::Regex;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

/// Each may use only those before it. docs/architecture.md says what each is for.
const LAYERS: &[&str] = &[
    "memo", "tokens", "pattern", "text", "error", "document", "stats", "output", "prose",
    "history", "engine", "plan", "store", "model", "settings", "pipeline", "compat", "session",
    "eval", "mcp", "agent", "serve", "cli",
];

/// This layer and those before it read no environment, file or clock.
const LAST_PURE_LAYER: &str = "plan";

fn rank(layer: &str) -> usize {
    let found = LAYERS.iter().position(|own| *own == layer);
    found.unwrap_or_else(|| panic!("add {layer} to LAYERS"))
}

/// Each file with its layer and its code, less comments and tests.
fn sources(folder: &Path) -> Vec<(PathBuf, String, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap();
        if stem == "tests" || path == Path::new("src/lib.rs") || path == Path::new("src/main.rs") {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let layer = Path::new(path.iter().nth(1).unwrap())
                .file_stem()
                .unwrap()
                .display()
                .to_string();
            let code = without_tests(&fs::read_to_string(&path).unwrap());
            found.push((path, layer, code));
        }
    }
    found
}

fn without_tests(source: &str) -> String {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code: Vec<&str> = lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    code.join("\n")
}

/// The first name of each path that begins with `prefix`, also inside braces.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (at, _) in code.match_indices(prefix) {
        let rest = &code[at + prefix.len()..];
        names.insert(first_word(rest));
        let mut depth = 0;
        for (at, character) in rest.char_indices() {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                names.insert(first_word(&rest[at + 1..]));
            }
        }
    }
    names.remove("");
    names
}

fn first_word(text: &str) -> String {
    text.trim_start()
        .chars()
        .take_while(|&c| c.is_alphanumeric() || c == '_')
        .collect()
}

/// The layer that a name at the root of the crate is, or is exported from.
fn layer_of(name: &str, root: &str) -> String {
    if LAYERS.contains(&name) {
        return name.into();
    }
    let export = Regex::new(&format!(r"pub use (\w+)::[^;]*\b{name}\b")).unwrap();
    export
        .captures(root)
        .map_or(name.into(), |found| found[1].into())
}

#[test]
fn a_folder_uses_only_those_below_it() {
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let mut faults = Vec::new();
    for (path, layer, code) in sources(Path::new("src")) {
        let depth = path.iter().count() - 1 - usize::from(path.ends_with("mod.rs"));
        let mut names = names_after("crate::", &code);
        let by_super = names_after(&"super::".repeat(depth), &code);
        names.extend(
            by_super
                .into_iter()
                .filter(|name| LAYERS.contains(&name.as_str())),
        );
        for name in names {
            let used = layer_of(&name, &root);
            if rank(&used) > rank(&layer) {
                faults.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn engines_and_all_below_them_read_no_environment_file_or_clock() {
    let impure = Regex::new(r"\b(env::|fs::|Instant|SystemTime|Timestamp::now)").unwrap();
    let mut faults = Vec::new();
    for (path, layer, code) in sources(Path::new("src")) {
        if rank(&layer) <= rank(LAST_PURE_LAYER)
            && let Some(found) = impure.find(&code)
        {
            faults.push(format!("{} has {}", path.display(), found.as_str()));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn imports_are_found_in_braces_and_in_code() {
    let code = "use crate::{a::{b, c}, d,\n e::f};\nfn x() { crate::g::h(1, i) }";
    assert_eq!(
        Vec::from_iter(names_after("crate::", code)),
        ["a", "d", "e", "g"]
    );
}
