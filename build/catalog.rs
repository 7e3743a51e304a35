//! Turns `filters/` into static tables: the named pattern sets, and the built-in filters.

use crate::{
    Result,
    dfa::{Blob, Density},
    spec::{FilterFile, FilterSpec},
};
use regex_syntax::{
    ast::{self, Ast},
    hir::{Class, Hir, HirKind},
};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

/// The folders of `src/` that have a `patterns.toml`.
const PATTERN_FOLDERS: &[&str] = &[
    "cli",
    "compat/filters/omniroute",
    "document",
    "document/wire",
    "engine",
    "history",
    "output",
    "output/ci",
    "output/cut",
    "output/shape",
    "output/shape/diagnostics",
    "output/terminal",
    "pattern",
    "pipeline",
    "text",
    "text/redact",
];

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedSet {
    patterns: Vec<String>,
    #[serde(default)]
    dense: bool,
}

struct Filter {
    name: String,
    spec: FilterSpec,
    /// The whole file that defines it.
    toml: String,
}

pub fn write(out: &Path) -> Result<()> {
    let mut blob = Blob::default();
    fs::write(out.join("sets.rs"), named_sets(&mut blob)?)?;
    fs::write(out.join("builtin.rs"), filters(&mut blob)?)?;
    fs::write(out.join("patterns.bin"), blob.bytes)?;
    Ok(())
}

fn read_sets() -> Result<BTreeMap<String, NamedSet>> {
    let mut sets = BTreeMap::new();
    for folder in PATTERN_FOLDERS {
        let path = format!("src/{folder}/patterns.toml");
        println!("cargo::rerun-if-changed={path}");
        let own: BTreeMap<String, NamedSet> = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{path}: {error}"))?;
        for (name, set) in own {
            if sets.contains_key(&name) {
                return Err(format!("{path}: another folder has a set called {name}").into());
            }
            sets.insert(name, set);
        }
    }
    Ok(sets)
}

fn named_sets(blob: &mut Blob) -> Result<String> {
    let sets = read_sets()?;
    let mut code = String::new();
    for (name, set) in sets {
        let patterns: Vec<&str> = set.patterns.iter().map(String::as_str).collect();
        let density = if set.dense {
            Density::Dense
        } else {
            Density::Sparse
        };
        let embedded = blob
            .add_patterns(&patterns, density)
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
    let filters = read_filters()?;
    let mut code = selectors("COMMAND", &filters, |spec| &spec.commands, blob)?;
    code += &selectors("SIGNATURE", &filters, |spec| &spec.signatures, blob)?;

    let mut compiled = Vec::new();
    for Filter { name, spec, .. } in &filters {
        let located = |error: &dyn std::fmt::Display| format!("filter {name}: {error}");
        let patterns = spec.patterns().map_err(|error| located(&error))?;
        let json = blob.add(&serde_json::to_vec(&(name, spec.without_selectors()))?);
        let patterns = blob
            .add_patterns(&patterns, Density::Sparse)
            .map_err(|error| located(&error))?;
        compiled.push(format!("spec: {json}, patterns: {patterns}"));
    }
    // The TOML goes last: only `filters show` and `filters test` read it, so it should share no page with the rest.
    writeln!(code, "static BUILTIN: [Builtin; {}] = [", filters.len())?;
    for (fields, filter) in compiled.iter().zip(&filters) {
        let toml = blob.add(filter.toml.as_bytes());
        writeln!(code, "Builtin {{ {fields}, toml: {toml} }},")?;
    }
    Ok(code + "];\n")
}

/// By priority, the highest first, and then by name.
fn read_filters() -> Result<Vec<Filter>> {
    let mut filters = Vec::new();
    for path in filter_files()? {
        let text = fs::read_to_string(&path)?;
        let file: FilterFile =
            toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        for (name, spec) in file.filters {
            filters.push(Filter {
                name,
                spec,
                toml: text.clone(),
            });
        }
    }
    filters.sort_by_key(|filter| (Reverse(filter.spec.priority), filter.name.clone()));
    Ok(filters)
}

/// One DFA over the starts of a kind of pattern of every filter, and the selector that each belongs to.
fn selectors(
    name: &str,
    filters: &[Filter],
    patterns_of: fn(&FilterSpec) -> &[String],
    blob: &mut Blob,
) -> Result<String> {
    let mut starts = Vec::new();
    let mut selectors = String::new();
    for (owner, filter) in filters.iter().enumerate() {
        for pattern in patterns_of(&filter.spec) {
            if !pattern.starts_with('^') {
                return Err(
                    format!("{pattern}: a built-in {name} pattern must start with ^").into(),
                );
            }
            let start = start_of(pattern).map_err(|error| format!("{pattern}: {error}"))?;
            let whole = if start == pattern {
                "None".into()
            } else {
                let embedded = blob.add_patterns(&[pattern], Density::Sparse)?;
                format!("Some(Patterns::embedded({embedded}))")
            };
            writeln!(selectors, "Selector {{ owner: {owner}, whole: {whole} }},")?;
            starts.push(start);
        }
    }
    let embedded = blob
        .add_patterns(&starts, Density::Sparse)
        .map_err(|error| format!("{name} patterns: {error}"))?;
    let count = starts.len();
    Ok(format!(
        "static {name}_STARTS: Patterns = Patterns::embedded({embedded});\n\
         static {name}S: [Selector; {count}] = [{selectors}];\n"
    ))
}

/// The pattern up to its first wildcard. In one DFA, what follows wildcards would multiply the states.
fn start_of(pattern: &str) -> Result<&str> {
    let Ast::Concat(concat) = &ast::parse::Parser::new().parse(pattern)? else {
        return Ok(pattern);
    };
    for span in concat.asts.iter().map(Ast::span) {
        let part = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(&pattern[span.start.offset..span.end.offset])?;
        if has_wildcard(&part) {
            return Ok(&pattern[..span.start.offset]);
        }
    }
    Ok(pattern)
}

/// A wildcard is a wide class that repeats without limit, such as `.*`.
fn has_wildcard(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Repetition(repetition) if repetition.max.is_none() => {
            has_wide_class(&repetition.sub)
        }
        kind => kind.subs().iter().any(has_wildcard),
    }
}

/// A class is wide if it takes both a space and bytes beyond ASCII.
fn has_wide_class(hir: &Hir) -> bool {
    let HirKind::Class(Class::Bytes(class)) = hir.kind() else {
        return hir.kind().subs().iter().any(has_wide_class);
    };
    let has = |byte: u8| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&byte))
    };
    has(b' ') && has(0xff)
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
