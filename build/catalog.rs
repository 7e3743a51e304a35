//! Turns `filters/` into static tables: the named pattern sets, and the built-in filters.

use crate::{
    Result,
    dfa::Blob,
    spec::{FilterFile, FilterSpec},
};
use regex_syntax::{
    ast::{self, Ast},
    hir::{Class, Hir, HirKind},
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
}

pub fn write(out: &Path) -> Result<()> {
    let mut blob = Blob::default();
    fs::write(out.join("sets.rs"), named_sets(&mut blob)?)?;
    fs::write(out.join("builtin.rs"), filters(&mut blob)?)?;
    fs::write(out.join("patterns.bin"), blob.0)?;
    Ok(())
}

fn named_sets(blob: &mut Blob) -> Result<String> {
    let sets: BTreeMap<String, NamedSet> =
        toml::from_str(&fs::read_to_string("filters/patterns.toml")?)?;
    let mut code = String::new();
    for (name, set) in sets {
        let patterns: Vec<&str> = set.patterns.iter().map(String::as_str).collect();
        let embedded = blob
            .add_patterns(&patterns, set.dense)
            .map_err(|error| format!("{name}: {error}"))?;
        writeln!(
            code,
            "pub static {}: Patterns = Patterns::embedded({embedded});",
            name.to_uppercase()
        )?;
    }
    Ok(code)
}

fn filters(blob: &mut Blob) -> Result<String> {
    let mut filters: Vec<(String, FilterSpec, String)> = Vec::new();
    for path in filter_files()? {
        let text = fs::read_to_string(&path)?;
        let file: FilterFile =
            toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        filters.extend(
            file.filters
                .into_iter()
                .map(|(name, spec)| (name, spec, text.clone())),
        );
    }
    filters.sort_by_key(|(name, spec, _)| (std::cmp::Reverse(spec.priority), name.clone()));

    let mut code = String::new();
    let commands = index(
        "COMMAND",
        filters.iter().map(|(_, spec, _)| &spec.commands),
        blob,
    )?;
    let signatures = index(
        "SIGNATURE",
        filters.iter().map(|(_, spec, _)| &spec.signatures),
        blob,
    )?;
    writeln!(
        code,
        "{commands}{signatures}static BUILTIN: [Builtin; {}] = [",
        filters.len()
    )?;
    // The TOML goes last: only `filters show` and `filters test` read it, so it should share no page with the rest.
    let mut entries = Vec::new();
    for (name, spec, _) in &filters {
        let located = |error: &dyn std::fmt::Display| format!("filter {name}: {error}");
        let patterns = spec.patterns().map_err(|error| located(&error))?;
        let json = blob.add(&serde_json::to_vec(&(name, spec.without_selectors()))?);
        entries.push((
            json,
            blob.add_patterns(&patterns, false)
                .map_err(|error| located(&error))?,
        ));
    }
    for ((json, patterns), (.., text)) in entries.iter().zip(&filters) {
        writeln!(
            code,
            "Builtin {{ spec: {json}, patterns: {patterns}, toml: {} }},",
            blob.add(text.as_bytes())
        )?;
    }
    Ok(code + "];\n")
}

/// One DFA over the starts of a kind of pattern of every filter, and the selector that each belongs to.
fn index<'a>(
    name: &str,
    lists: impl Iterator<Item = &'a Vec<String>>,
    blob: &mut Blob,
) -> Result<String> {
    let (owners, patterns): (Vec<usize>, Vec<&str>) = lists
        .enumerate()
        .flat_map(|(owner, list)| list.iter().map(move |pattern| (owner, pattern.as_str())))
        .unzip();
    if let Some(loose) = patterns.iter().find(|pattern| !pattern.starts_with('^')) {
        return Err(format!("{loose}: a built-in {name} pattern must start with ^").into());
    }
    let (mut starts, mut entries) = (Vec::new(), String::new());
    for (owner, pattern) in owners.into_iter().zip(patterns) {
        let start = start_of(pattern).map_err(|error| format!("{pattern}: {error}"))?;
        let whole = if start == pattern {
            "None".into()
        } else {
            format!(
                "Some(Patterns::embedded({}))",
                blob.add_patterns(&[pattern], false)?
            )
        };
        writeln!(entries, "Selector {{ owner: {owner}, whole: {whole} }},")?;
        starts.push(start);
    }
    let starts: Vec<&str> = starts.iter().map(String::as_str).collect();
    let embedded = blob
        .add_patterns(&starts, false)
        .map_err(|error| format!("{name} patterns: {error}"))?;
    Ok(format!(
        "static {name}_STARTS: Patterns = Patterns::embedded({embedded});\nstatic {name}S: [Selector; {}] = [{entries}];\n",
        starts.len()
    ))
}

/// The pattern up to its first wildcard. In one DFA, what follows wildcards would multiply the states.
fn start_of(pattern: &str) -> Result<String> {
    fn has_wildcard(hir: &Hir, repeated: bool) -> bool {
        match hir.kind() {
            HirKind::Class(Class::Bytes(class)) => {
                let has = |byte: u8| {
                    class
                        .iter()
                        .any(|range| (range.start()..=range.end()).contains(&byte))
                };
                repeated && has(b' ') && has(0xff)
            }
            HirKind::Repetition(repetition) => {
                has_wildcard(&repetition.sub, repeated || repetition.max.is_none())
            }
            kind => kind.subs().iter().any(|sub| has_wildcard(sub, repeated)),
        }
    }
    if let Ast::Concat(concat) = &ast::parse::Parser::new().parse(pattern)? {
        for span in concat.asts.iter().map(Ast::span) {
            let part = &pattern[span.start.offset..span.end.offset];
            if has_wildcard(
                &regex_syntax::ParserBuilder::new()
                    .unicode(false)
                    .utf8(false)
                    .build()
                    .parse(part)?,
                false,
            ) {
                return Ok(pattern[..span.start.offset].into());
            }
        }
    }
    Ok(pattern.into())
}

fn filter_files() -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for family in fs::read_dir("filters")? {
        let family = family?.path();
        if family.is_dir() {
            files.extend(fs::read_dir(family)?.flatten().map(|file| file.path()));
        }
    }
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "toml")
    });
    Ok(files)
}
