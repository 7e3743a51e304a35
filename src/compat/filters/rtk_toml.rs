//! RTK's TOML filters, schema version 1.

use super::{
    Import, Skipped,
    clock::Clock,
    stages::{ELLIPSIS, Replacement, Stages, Verdict, shorten},
};
use crate::{
    output::filter::{
        Fault, Origin,
        spec::TestCase,
        whole::{Candidate, Fit, Imported, Way, WholeFilter},
    },
    pattern::user::{TooSlow, UserRegex},
    text::mistakes::{line_at, parse_toml},
};
use anyhow::bail;
use serde::Deserialize;
use std::{cmp::Reverse, collections::BTreeMap};

const SCHEMA_VERSION: u32 = 1;
const ANSI_ESCAPE: &str = r"\x1b\[[0-9;]*[a-zA-Z]";

#[derive(Deserialize)]
struct File {
    schema_version: Option<u32>,
    #[serde(default)]
    filters: BTreeMap<String, Spec>,
    #[serde(default)]
    tests: BTreeMap<String, Vec<TestCase>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    match_command: String,
    #[serde(default)]
    description: String,
    /// Whatever is piped in is filtered, from either stream.
    #[serde(default, rename = "filter_stderr")]
    _filter_stderr: bool,
    #[serde(default)]
    strip_ansi: bool,
    #[serde(default)]
    replace: Vec<Replacement>,
    #[serde(default)]
    match_output: Vec<Verdict>,
    #[serde(default)]
    strip_lines_matching: Vec<String>,
    #[serde(default)]
    keep_lines_matching: Vec<String>,
    truncate_lines_at: Option<usize>,
    head_lines: Option<usize>,
    tail_lines: Option<usize>,
    max_lines: Option<usize>,
    on_empty: Option<String>,
}

struct Filter {
    commands: Vec<UserRegex>,
    stages: Stages,
    /// The patterns of the lines to keep, or else of those to strip. A filter has only one of the two.
    selected: Vec<UserRegex>,
    spec: Spec,
}

pub fn read(origin: &Origin, text: &str) -> anyhow::Result<Import> {
    let file: File = parse_toml(&origin.path, text)?;
    if let Some(version) = file.schema_version
        && version != SCHEMA_VERSION
    {
        let line = line_at(text, text.find("schema_version").unwrap_or(0));
        bail!(
            "{}:{line}: schema_version {version} is not known; {SCHEMA_VERSION} is",
            origin.path.display()
        );
    }
    let mut import = Import {
        tests: file.tests,
        ..Import::default()
    };
    for (name, spec) in file.filters {
        match Filter::compile(spec) {
            Ok(filter) => import.filters.push(Imported {
                name,
                description: filter.spec.description.clone(),
                origin: origin.clone(),
                filter: Box::new(filter),
            }),
            Err(fault) => import.skip(Skipped::Filter, &name, fault),
        }
    }
    Ok(import)
}

fn regex(source: &str) -> Result<UserRegex, Fault> {
    UserRegex::rust(source).map_err(|cause| Fault {
        pattern: Some(source.into()),
        cause,
    })
}

impl Filter {
    fn compile(spec: Spec) -> Result<Self, Fault> {
        if !spec.strip_lines_matching.is_empty() && !spec.keep_lines_matching.is_empty() {
            return Err(Fault {
                pattern: None,
                cause: "it has both strip_lines_matching and keep_lines_matching".into(),
            });
        }
        let mut stages = Stages::default();
        if spec.strip_ansi {
            stages.add_replacement(regex(ANSI_ESCAPE)?, "");
        }
        for rule in &spec.replace {
            stages.add_replacement(regex(&rule.pattern)?, &rule.replacement);
        }
        for rule in &spec.match_output {
            stages.verdicts.push(Verdict {
                pattern: regex(&rule.pattern)?,
                message: rule.message.clone(),
                unless: rule.unless.as_deref().map(regex).transpose()?,
            });
        }
        let selected = spec
            .strip_lines_matching
            .iter()
            .chain(&spec.keep_lines_matching)
            .map(|source| regex(source))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            commands: vec![regex(&spec.match_command)?],
            stages,
            selected,
            spec,
        })
    }

    fn keep_head_and_tail(&self, lines: &mut Vec<String>) {
        if self.spec.head_lines.is_none() && self.spec.tail_lines.is_none() {
            return;
        }
        let head = self.spec.head_lines.unwrap_or(0);
        let tail = self.spec.tail_lines.unwrap_or(0);
        let omitted = lines.len().saturating_sub(head).saturating_sub(tail);
        if omitted > 0 {
            let marker = format!("... ({omitted} lines omitted)");
            lines.splice(head..head + omitted, [marker]);
        }
    }
}

impl WholeFilter for Filter {
    fn format(&self) -> &'static str {
        "rtk"
    }

    fn fit(&self, candidate: &Candidate) -> Option<Fit> {
        let command = candidate.command;
        // RTK sees one program's output at a time.
        if command.programs.len() + command.reads.len() > 1 {
            return None;
        }
        let clock = Clock::start();
        let is_named = command
            .spellings
            .iter()
            .any(|line| clock.matches(&self.commands, line));
        is_named.then_some(Fit {
            way: Way::OnlyCommand,
            priority: Reverse(0),
        })
    }

    fn apply(&self, text: &str) -> Result<String, TooSlow> {
        let clock = &Clock::start();
        let spec = &self.spec;
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        if let Some(message) = self.stages.apply(&mut lines, clock)? {
            return Ok(message);
        }
        lines = if spec.keep_lines_matching.is_empty() {
            clock.without(lines, &self.selected)?
        } else {
            clock.matching(&lines, &self.selected)?
        };
        if let Some(limit) = spec.truncate_lines_at {
            shorten(&mut lines, limit, ELLIPSIS);
        }
        self.keep_head_and_tail(&mut lines);
        if let Some(limit) = spec.max_lines
            && lines.len() > limit
        {
            let truncated = lines.len() - limit;
            lines.truncate(limit);
            lines.push(format!("... ({truncated} lines truncated)"));
        }
        let text = lines.join("\n");
        if let Some(message) = &spec.on_empty
            && text.trim().is_empty()
        {
            return Ok(message.clone());
        }
        Ok(text)
    }
}
