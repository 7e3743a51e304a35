//! RTK's TOML filters, schema version 1.

use super::{Clock, Replacement, Stages, Verdict, shorten};
use crate::{
    output::filter::{
        Fault,
        spec::TestCase,
        whole::{Candidate, Fit, Way, WholeFilter},
    },
    pattern::user::{TooSlow, UserRegex},
};
use serde::Deserialize;
use std::{cmp::Reverse, collections::BTreeMap};

#[derive(Deserialize)]
pub struct File {
    pub schema_version: Option<u32>,
    #[serde(default)]
    pub filters: BTreeMap<String, Spec>,
    #[serde(default)]
    pub tests: BTreeMap<String, Vec<TestCase>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    match_command: String,
    #[serde(default)]
    pub description: String,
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

pub struct Filter {
    pub commands: Vec<UserRegex>,
    stages: Stages,
    selected: Vec<UserRegex>,
    spec: Spec,
}

impl Filter {
    pub fn new(spec: Spec) -> Result<Self, Fault> {
        let regex = |source: &String| {
            UserRegex::rust(source).map_err(|cause| Fault {
                pattern: Some(source.clone()),
                cause,
            })
        };
        if !spec.strip_lines_matching.is_empty() && !spec.keep_lines_matching.is_empty() {
            return Err(Fault {
                pattern: None,
                cause: "it has both strip_lines_matching and keep_lines_matching".into(),
            });
        }
        let mut stages = Stages::default();
        if spec.strip_ansi {
            stages
                .replacements
                .push((regex(&r"\x1b\[[0-9;]*[a-zA-Z]".into())?, String::new()));
        }
        for rule in &spec.replace {
            stages
                .replacements
                .push((regex(&rule.pattern)?, rule.replacement.clone()));
        }
        for rule in &spec.match_output {
            stages.verdicts.push((
                regex(&rule.pattern)?,
                rule.message.clone(),
                rule.unless.as_ref().map(regex).transpose()?,
            ));
        }
        let selected = spec
            .strip_lines_matching
            .iter()
            .chain(&spec.keep_lines_matching)
            .map(regex)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            commands: vec![regex(&spec.match_command)?],
            stages,
            selected,
            spec,
        })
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
        lines = clock.select(&lines, &self.selected, !spec.keep_lines_matching.is_empty())?;
        if let Some(limit) = spec.truncate_lines_at {
            lines
                .iter_mut()
                .for_each(|line| shorten(line, limit, limit.saturating_sub(3), "..."));
        }
        let (head, tail) = (spec.head_lines.unwrap_or(0), spec.tail_lines.unwrap_or(0));
        if spec.head_lines.or(spec.tail_lines).is_some() && lines.len() > head.saturating_add(tail)
        {
            let omitted = lines.len() - head - tail;
            lines.splice(
                head..head + omitted,
                [format!("... ({omitted} lines omitted)")],
            );
        }
        if let Some(limit) = spec.max_lines.filter(|&limit| lines.len() > limit) {
            let truncated = lines.len() - limit;
            lines.splice(limit.., [format!("... ({truncated} lines truncated)")]);
        }
        let text = lines.join("\n");
        Ok(spec
            .on_empty
            .clone()
            .filter(|_| text.trim().is_empty())
            .unwrap_or(text))
    }
}
