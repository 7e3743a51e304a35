//! Reads a filter file, in our format, RTK's or OmniRoute's, into a catalogue.

use crate::{
    compat::filters::{omniroute, rtk_toml},
    output::filter::{
        Catalog, Custom, Fault, Origin,
        spec::{FORMAT_VERSION, FilterFile, TestCase},
        whole::{Imported, WholeFilter},
    },
    text::mistakes::{explain, line_at, parse_toml},
};
use anyhow::{Result, anyhow, bail};
use std::collections::BTreeMap;

const LARGEST_FILE: usize = 1 << 20;

/// What a file holds besides the filters that were added.
#[derive(Default)]
pub struct Loaded {
    /// By the name of their filter.
    pub tests: BTreeMap<String, Vec<TestCase>>,
    pub problems: Vec<String>,
}

struct Reader<'r> {
    catalog: &'r mut Catalog,
    origin: &'r Origin,
    text: &'r str,
    loaded: Loaded,
}

impl Catalog {
    pub fn add_file(&mut self, origin: &Origin, text: &str) -> Loaded {
        let mut reader = Reader {
            catalog: self,
            origin,
            text,
            loaded: Loaded::default(),
        };
        if let Err(error) = reader.read() {
            reader
                .loaded
                .problems
                .push(format!("{error}; the file is skipped"));
        }
        reader.loaded
    }
}

impl Reader<'_> {
    fn read(&mut self) -> Result<()> {
        let path = &self.origin.path;
        if self.text.len() > LARGEST_FILE {
            bail!("{}: a filter file may have 1 MiB at most", path.display());
        }
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            return self.read_omniroute();
        }
        match parse_toml::<toml::Table>(path, self.text)?
            .get("omnicompress")
            .map(toml::Value::as_integer)
        {
            None => self.read_rtk(),
            Some(version) if version == Some(FORMAT_VERSION.into()) => self.read_native(),
            Some(_) => bail!(
                "{}: this release reads omnicompress = {FORMAT_VERSION} only",
                path.display()
            ),
        }
    }

    fn read_native(&mut self) -> Result<()> {
        let file: FilterFile = parse_toml(&self.origin.path, self.text)?;
        let mut filters: Vec<_> = file.filters.into_iter().collect();
        filters.sort_by_key(|(_, spec)| std::cmp::Reverse(spec.priority));
        for (name, spec) in filters {
            match Custom::compile(&name, spec, self.origin) {
                Ok(custom) => self.catalog.custom.push(custom),
                Err(fault) => self.report(&name, &fault, "the filter"),
            }
        }
        self.loaded.tests = file.tests;
        Ok(())
    }

    fn read_rtk(&mut self) -> Result<()> {
        let file: rtk_toml::File = parse_toml(&self.origin.path, self.text)?;
        if let Some(version) = file.schema_version.filter(|&version| version != 1) {
            bail!(
                "{}:{}: schema_version {version} is not known; 1 is",
                self.origin.path.display(),
                self.line_of("schema_version", 0)
            );
        }
        for (name, spec) in file.filters {
            let description = spec.description.clone();
            match rtk_toml::Filter::new(spec) {
                Ok(filter) => self.add(name, description, filter),
                Err(fault) => self.report(&name, &fault, "the filter"),
            }
        }
        self.loaded.tests = file.tests;
        Ok(())
    }

    fn read_omniroute(&mut self) -> Result<()> {
        let specs = match self.text.trim_start().starts_with('[') {
            true => serde_json::from_str::<Vec<omniroute::Spec>>(self.text),
            false => serde_json::from_str(self.text).map(|spec| vec![spec]),
        };
        let mut specs = specs.map_err(|error| {
            anyhow!(
                "{}:{}: {}",
                self.origin.path.display(),
                error.line(),
                explain(&error.to_string())
            )
        })?;
        specs.sort_by(|a, b| a.id.cmp(&b.id));
        for mut spec in specs {
            let (name, mut faults) = (spec.id.clone(), Vec::new());
            let description = if spec.description.is_empty() {
                spec.label.clone()
            } else {
                spec.description.clone()
            };
            self.loaded
                .tests
                .insert(name.clone(), std::mem::take(&mut spec.tests));
            let filter = omniroute::Filter::new(spec, &mut faults);
            faults
                .iter()
                .for_each(|fault| self.report(&name, fault, "the pattern"));
            match filter {
                Ok(filter) => self.add(name, description, filter),
                Err(fault) => self.report(&name, &fault, "the filter"),
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, description: String, filter: impl WholeFilter + 'static) {
        self.catalog.imported.push(Imported {
            name,
            description,
            origin: self.origin.clone(),
            filter: Box::new(filter),
        });
    }

    fn report(&mut self, name: &str, fault: &Fault, skipped: &str) {
        let start = [format!("filters.{name}]"), format!("\"{name}\"")]
            .iter()
            .find_map(|header| self.text.find(header))
            .unwrap_or(0);
        let line = self.line_of(fault.pattern.as_deref().unwrap_or_default(), start);
        let pattern = fault
            .pattern
            .as_ref()
            .map(|pattern| format!("pattern {pattern}: "))
            .unwrap_or_default();
        let path = self.origin.path.display();
        self.loaded.problems.push(format!(
            "{path}:{line}: filter {name}: {pattern}{}; {skipped} is skipped",
            fault.cause
        ));
    }

    /// The line of `value` at or after `start`, whether it is written raw or with escapes.
    fn line_of(&self, value: &str, start: usize) -> usize {
        let escaped = value.replace('\\', r"\\").replace('"', "\\\"");
        line_at(
            self.text,
            start
                + [value, &escaped]
                    .iter()
                    .find_map(|spelling| self.text[start..].find(spelling))
                    .unwrap_or(0),
        )
    }
}
