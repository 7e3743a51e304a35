//! Turns `filters/` into static tables: the named pattern sets, and the built-in filters.

use crate::{
    Result,
    dfa::Blob,
    spec::{FilterFile, FilterSpec},
};
use std::{
    collections::BTreeMap,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedSet {
    patterns: Vec<String>,
    #[serde(default)]
    dense: bool,
    #[serde(default)]
    lazy: bool,
}

pub fn write(out: &Path) -> Result<()> {
    let mut blob = Blob::default();
    fs::write(out.join("sets.rs"), named_sets(&mut blob)?)?;
    fs::write(out.join("builtin.rs"), filters(&mut blob)?)?;
    fs::write(out.join("patterns.bin"), blob.0)?;
    Ok(())
}

fn named_sets(blob: &mut Blob) -> Result<String> {
    let sets: BTreeMap<String, NamedSet> = toml::from_str(&fs::read_to_string("filters/patterns.toml")?)?;
    let mut code = String::new();
    for (name, set) in sets {
        let patterns: Vec<&str> = set.patterns.iter().map(String::as_str).collect();
        let embedded = match set.lazy {
            true => blob.add_sources(&patterns, "(0, 0)", false),
            false => blob.add_patterns(&patterns, set.dense).map_err(|error| format!("{name}: {error}"))?,
        };
        writeln!(code, "pub static {}: Patterns = Patterns::embedded({embedded});", name.to_uppercase())?;
    }
    Ok(code)
}

fn filters(blob: &mut Blob) -> Result<String> {
    let mut filters: Vec<(String, FilterSpec, String)> = Vec::new();
    for path in filter_files()? {
        let text = fs::read_to_string(&path)?;
        let file: FilterFile = toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        filters.extend(file.filters.into_iter().map(|(name, spec)| (name, spec, text.clone())));
    }
    filters.sort_by_key(|(name, spec, _)| (std::cmp::Reverse(spec.priority), name.clone()));

    let mut code = String::new();
    let commands = index("COMMAND", filters.iter().map(|(_, spec, _)| &spec.commands), blob)?;
    let signatures = index("SIGNATURE", filters.iter().map(|(_, spec, _)| &spec.signatures), blob)?;
    writeln!(code, "{commands}{signatures}static BUILTIN: [Builtin; {}] = [", filters.len())?;
    // The TOML goes last: only `filters show` and `filters test` read it, so it should share no page with the rest.
    let mut entries = Vec::new();
    for (name, spec, _) in &filters {
        let located = |error: &dyn std::fmt::Display| format!("filter {name}: {error}");
        let patterns = spec.patterns().map_err(|error| located(&error))?;
        let json = blob.add(&serde_json::to_vec(&(name, spec.without_selectors()))?);
        entries.push((json, blob.add_patterns(&patterns, false).map_err(|error| located(&error))?));
    }
    for ((json, patterns), (.., text)) in entries.iter().zip(&filters) {
        writeln!(code, "Builtin {{ spec: {json}, patterns: {patterns}, toml: {} }},", blob.add(text.as_bytes()))?;
    }
    Ok(code + "];\n")
}

/// One DFA over a kind of pattern of every filter, and the filter that owns each pattern.
fn index<'a>(name: &str, lists: impl Iterator<Item = &'a Vec<String>>, blob: &mut Blob) -> Result<String> {
    let (owners, patterns): (Vec<usize>, Vec<&str>) =
        lists.enumerate().flat_map(|(owner, list)| list.iter().map(move |pattern| (owner, pattern.as_str()))).unzip();
    if let Some(loose) = patterns.iter().find(|pattern| !pattern.starts_with('^')) {
        return Err(format!("{loose}: a built-in {name} pattern must start with ^").into());
    }
    let embedded = blob.add_patterns(&patterns, false).map_err(|error| format!("{name} patterns: {error}"))?;
    Ok(format!(
        "static {name}S: Patterns = Patterns::embedded({embedded});\nstatic {name}_OWNERS: [u16; {}] = {owners:?};\n",
        owners.len()
    ))
}

fn filter_files() -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for family in fs::read_dir("filters")? {
        let family = family?.path();
        if family.is_dir() {
            files.extend(fs::read_dir(family)?.flatten().map(|file| file.path()));
        }
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    Ok(files)
}
