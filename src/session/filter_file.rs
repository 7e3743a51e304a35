//! Reads a filter file, in any of the three formats, into a catalogue, and says on which line each fault is.

use super::paths::has_extension;
use crate::{
    compat::filters::{Import, Skipped, omniroute, rtk_toml},
    output::filter::{
        Catalog, Custom, Fault, Origin,
        spec::{FORMAT_VERSION, FilterFile, TestCase},
    },
    text::mistakes::{line_at, parse_toml},
};
use anyhow::{Result, bail};
use std::{cmp::Reverse, collections::BTreeMap};

/// Every call reads and compiles the file again, so its size is bounded.
const LARGEST_FILE: usize = 1 << 20;

/// What a file holds besides the filters that were added.
#[derive(Default)]
pub struct Loaded {
    /// By the name of their filter.
    pub tests: BTreeMap<String, Vec<TestCase>>,
    pub problems: Vec<String>,
}

struct FileReader<'r> {
    catalog: &'r mut Catalog,
    origin: &'r Origin,
    text: &'r str,
    loaded: Loaded,
}

impl Catalog {
    pub fn add_file(&mut self, origin: &Origin, text: &str) -> Loaded {
        let mut reader = FileReader {
            catalog: self,
            origin,
            text,
            loaded: Loaded::default(),
        };
        if let Err(error) = reader.read() {
            let problem = format!("{error}; the file is skipped");
            reader.loaded.problems.push(problem);
        }
        reader.loaded
    }
}

impl FileReader<'_> {
    fn read(&mut self) -> Result<()> {
        let path = &self.origin.path;
        if self.text.len() > LARGEST_FILE {
            bail!("{}: a filter file may have 1 MiB at most", path.display());
        }
        if has_extension(path, "json") {
            self.add_import(omniroute::read(self.origin, self.text)?);
            return Ok(());
        }
        let keys: toml::Table = parse_toml(path, self.text)?;
        let Some(version) = keys.get("omnicompress") else {
            log::debug!(
                "{} has no key `omnicompress`, so it is read in RTK's format",
                path.display()
            );
            self.add_import(rtk_toml::read(self.origin, self.text)?);
            return Ok(());
        };
        if version.as_integer() != Some(FORMAT_VERSION.into()) {
            bail!(
                "{}: this release reads omnicompress = {FORMAT_VERSION} only",
                path.display()
            );
        }
        self.add_native(parse_toml(path, self.text)?);
        Ok(())
    }

    fn add_native(&mut self, file: FilterFile) {
        let mut filters: Vec<_> = file.filters.into_iter().collect();
        filters.sort_by_key(|(_, spec)| Reverse(spec.priority));
        for (name, spec) in filters {
            match Custom::compile(&name, spec, self.origin) {
                Ok(custom) => self.catalog.custom.push(custom),
                Err(fault) => self.report(&name, &fault, Skipped::Filter),
            }
        }
        self.loaded.tests = file.tests;
    }

    fn add_import(&mut self, import: Import) {
        self.catalog.imported.extend(import.filters);
        for flaw in import.flaws {
            self.report(&flaw.filter, &flaw.fault, flaw.skipped);
        }
        self.loaded.tests = import.tests;
    }

    fn report(&mut self, name: &str, fault: &Fault, skipped: Skipped) {
        let mut offset = start_of_filter(self.text, name);
        let mut cause = fault.cause.clone();
        if let Some(pattern) = &fault.pattern {
            offset += start_of_string(&self.text[offset..], pattern);
            cause = format!("pattern {pattern}: {cause}");
        }
        let skipped = match skipped {
            Skipped::Filter => "the filter",
            Skipped::Pattern => "the pattern",
        };
        self.loaded.problems.push(format!(
            "{}:{}: filter {name}: {cause}; {skipped} is skipped",
            self.origin.path.display(),
            line_at(self.text, offset)
        ));
    }
}

/// Where the filter's TOML header or JSON ID is, or else 0.
fn start_of_filter(text: &str, name: &str) -> usize {
    text.find(&format!("filters.{name}]"))
        .or_else(|| text.find(&format!("\"{name}\"")))
        .unwrap_or(0)
}

/// Where `value` is written, raw or with escapes, or else 0.
fn start_of_string(text: &str, value: &str) -> usize {
    let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
    text.find(value)
        .or_else(|| text.find(&escaped))
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::filter::Scope;

    #[test]
    fn a_file_past_the_largest_size_is_skipped() {
        let origin = Origin {
            path: "filters.toml".into(),
            scope: Scope::Global,
        };
        let problems = |size| {
            let comment = "#".repeat(size);
            Catalog::default().add_file(&origin, &comment).problems
        };
        assert_eq!(problems(LARGEST_FILE), [""; 0]);
        assert!(problems(LARGEST_FILE + 1)[0].contains("1 MiB at most"));
    }
}
