//! Filters: what is particular to a tool, as data. The catalogue finds the ones that fit a command or a line.

pub mod builtin;
mod echo;
mod fate;
mod printed;
pub mod rules;
pub mod spec;
pub mod trial;
pub mod whole;

pub use spec::{Intensity, Shape};

use crate::pattern::Patterns;
use spec::FilterSpec;
use whole::Imported;

pub struct Filter {
    pub name: String,
    pub spec: FilterSpec,
    /// The patterns of the rules, then those of `ends`.
    patterns: Patterns,
}

impl Filter {
    pub fn is_end(&self, line: &str) -> bool {
        let mut ends = false;
        self.patterns
            .each(line, |index| ends |= index >= self.spec.rules.len());
        ends
    }

    pub fn answers_to(&self, name: &str) -> bool {
        [&self.name]
            .into_iter()
            .chain(&self.spec.aliases)
            .any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// Where a filter comes from, in order of precedence.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Project,
    Global,
    BuiltIn,
}

/// The file that a user's filter comes from.
#[derive(Clone)]
pub struct Origin {
    pub path: std::path::PathBuf,
    pub scope: Scope,
}

/// What is wrong with a user's filter.
pub struct Fault {
    pub pattern: Option<String>,
    pub cause: String,
}

/// A user's filter in our own format.
pub struct Custom {
    pub filter: Filter,
    pub scope: Scope,
    commands: Patterns,
    signatures: Patterns,
}

impl Custom {
    pub fn compile(name: &str, spec: FilterSpec, origin: &Origin) -> Result<Self, Fault> {
        let compile = |sources: Vec<&str>| {
            Patterns::compile(&sources).map_err(|(index, cause)| Fault {
                pattern: sources.get(index).map(|source| source.to_string()),
                cause,
            })
        };
        let commands = compile(spec.commands.iter().map(String::as_str).collect())?;
        let signatures = compile(spec.signatures.iter().map(String::as_str).collect())?;
        let patterns = compile(spec.patterns().map_err(|cause| Fault {
            pattern: None,
            cause,
        })?)?;
        Ok(Self {
            filter: Filter {
                name: name.into(),
                spec,
                patterns,
            },
            scope: origin.scope,
            commands,
            signatures,
        })
    }
}

/// The filters in force. Users' filters come first, and hide a built-in filter of the same name.
#[derive(Default)]
pub struct Catalog {
    pub custom: Vec<Custom>,
    pub imported: Vec<Imported>,
}

impl Catalog {
    pub fn len(&self) -> usize {
        self.custom.len() + builtin::COUNT
    }

    /// The filter numbered `id`, unless another hides it.
    pub fn get(&self, id: usize) -> Option<&Filter> {
        let filter = match self.custom.get(id) {
            Some(custom) => &custom.filter,
            None => builtin::get(id - self.custom.len()),
        };
        let is_hidden = self
            .custom
            .iter()
            .take(id)
            .any(|earlier| earlier.filter.name == filter.name);
        if is_hidden { None } else { Some(filter) }
    }

    pub fn is_custom(&self, id: usize) -> bool {
        id < self.custom.len()
    }

    pub fn each_for_command(&self, command: &str, mut found: impl FnMut(usize)) {
        self.each_custom(|custom| custom.commands.is_match(command), &mut found);
        builtin::each_for_command(command, |index| found(self.custom.len() + index));
    }

    pub fn each_for_line(&self, line: &str, mut found: impl FnMut(usize)) {
        self.each_custom(|custom| custom.signatures.is_match(line), &mut found);
        builtin::each_for_line(line, |index| found(self.custom.len() + index));
    }

    fn each_custom(&self, fits: impl Fn(&Custom) -> bool, found: &mut impl FnMut(usize)) {
        for (id, custom) in self.custom.iter().enumerate() {
            if fits(custom) {
                found(id);
            }
        }
    }
}
