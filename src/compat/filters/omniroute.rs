//! OmniRoute's JSON filters, in their canonical and their flat shape.

use super::{Clock, Replacement, Stages, Verdict, shorten};
use crate::{
    output::filter::{
        Fault,
        spec::TestCase,
        whole::{Candidate, Fit, Way, WholeFilter},
    },
    pattern::{
        sets,
        user::{TooSlow, UserRegex},
    },
};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use std::cmp::Reverse;

const KEPT_AT_EACH_END: usize = 20;

/// Both shapes at once: the flat one has at its top what the canonical one nests.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    pub id: String,
    #[serde(alias = "name")]
    pub label: String,
    pub description: String,
    #[serde(rename = "category")]
    _category: String,
    priority: Option<i32>,
    pub tests: Vec<TestCase>,
    #[serde(rename = "match")]
    selectors: Option<Selectors>,
    rules: Rules,
    preserve: Preserve,

    command_types: Vec<String>,
    strip_ansi: bool,
    filter_stderr: bool,
    replace: Vec<Replacement>,
    match_output: Vec<Verdict>,
    strip_patterns: Vec<String>,
    keep_patterns: Vec<String>,
    collapse_patterns: Vec<String>,
    priority_patterns: Vec<String>,
    truncate_line_at: usize,
    deduplicate: bool,
    max_lines: usize,
    preserve_head: Option<usize>,
    preserve_tail: Option<usize>,
    on_empty: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Selectors {
    output_types: Vec<String>,
    commands: Vec<String>,
    patterns: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Rules {
    strip_ansi: bool,
    filter_stderr: bool,
    replace: Vec<Replacement>,
    match_output: Vec<Verdict>,
    drop_patterns: Vec<String>,
    include_patterns: Vec<String>,
    collapse_patterns: Vec<String>,
    truncate_line_at: usize,
    deduplicate: bool,
    max_lines: usize,
    head_lines: Option<usize>,
    tail_lines: Option<usize>,
    on_empty: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Preserve {
    error_patterns: Vec<String>,
    summary_patterns: Vec<String>,
}

pub struct Filter {
    pub priority: i32,
    pub types: Vec<String>,
    pub commands: Vec<UserRegex>,
    pub contents: Vec<UserRegex>,
    stages: Stages,
    dropped: Vec<UserRegex>,
    included: Vec<UserRegex>,
    collapsed: Vec<UserRegex>,
    preserved: Vec<UserRegex>,
    rules: Rules,
}

impl Filter {
    /// As in OmniRoute, a pattern that is invalid or nests quantifiers is left out; it is added to `faults`.
    pub fn new(spec: Spec, faults: &mut Vec<Fault>) -> Result<Self, Fault> {
        if spec.id.is_empty() || (spec.selectors.is_none() && spec.command_types.is_empty()) {
            return Err(Fault {
                pattern: None,
                cause: "it needs an id, and either match or commandTypes".into(),
            });
        }
        let (priority, (selectors, rules, preserved)) =
            (spec.priority.unwrap_or(50), spec.canonical());
        let mut regex = |source: &str, flags: &str| {
            let regex = if sets::NESTED_QUANTIFIER.is_match(source) {
                Err("it nests quantifiers".into())
            } else {
                UserRegex::javascript(source, flags)
            };
            regex
                .map_err(|cause| {
                    faults.push(Fault {
                        pattern: Some(source.into()),
                        cause,
                    });
                })
                .ok()
        };
        let mut stages = Stages::default();
        let implied = [
            (rules.strip_ansi, r"\x1b\[[0-?]*[ -/]*[@-~]"),
            (rules.filter_stderr, r"^\s*(?:stderr|err)\s*[:|]\s*"),
        ];
        stages.replacements.extend(
            implied
                .iter()
                .filter(|(on, _)| *on)
                .filter_map(|(_, source)| Some((regex(source, "i")?, String::new()))),
        );
        stages.replacements.extend(
            rules
                .replace
                .iter()
                .filter_map(|rule| Some((regex(&rule.pattern, "")?, rule.replacement.clone()))),
        );
        stages
            .verdicts
            .extend(rules.match_output.iter().filter_map(|rule| {
                Some((
                    regex(&rule.pattern, "im")?,
                    rule.message.clone(),
                    rule.unless.as_ref().and_then(|unless| regex(unless, "im")),
                ))
            }));
        let mut all = |sources: &[String], flags| {
            sources
                .iter()
                .filter_map(|source| regex(source, flags))
                .collect()
        };
        Ok(Self {
            priority,
            commands: all(&selectors.commands, "im"),
            contents: all(&selectors.patterns, "im"),
            types: selectors.output_types,
            stages,
            dropped: all(&rules.drop_patterns, "i"),
            included: all(&rules.include_patterns, "i"),
            collapsed: all(&rules.collapse_patterns, "i"),
            preserved: all(&preserved, "i"),
            rules,
        })
    }

    fn cap(&self, lines: &[String], clock: &Clock) -> Result<Vec<String>, TooSlow> {
        let end = |count: Option<usize>| count.unwrap_or(KEPT_AT_EACH_END).min(lines.len());
        let (head, tail) = (
            &lines[..end(self.rules.head_lines)],
            &lines[lines.len() - end(self.rules.tail_lines)..],
        );
        let preserved = clock.select(lines, &self.preserved, true)?;
        let mut seen: FxHashSet<&String> = head.iter().collect();
        let others: Vec<String> = preserved
            .iter()
            .chain(tail)
            .filter(|line| seen.insert(line))
            .cloned()
            .collect();
        let marker = format!(
            "[rtk:truncated {} lines]",
            lines.len().saturating_sub(head.len() + others.len())
        );
        Ok([head, &[marker], &others].concat())
    }
}

impl WholeFilter for Filter {
    fn format(&self) -> &'static str {
        "omniroute"
    }

    fn fit(&self, candidate: &Candidate) -> Option<Fit> {
        let clock = Clock::start();
        let is_type = |name: &String| match name.as_str() {
            "unknown" => candidate.is_unknown,
            name => (candidate.has_tool)(name),
        };
        let mut spellings = candidate.command.spellings.iter();
        let way = if self.types.iter().any(is_type) {
            Way::Tool
        } else if spellings.any(|line| clock.matches(&self.commands, line)) {
            Way::Command
        } else if clock.matches(&self.contents, candidate.text) {
            Way::Content
        } else if candidate.is_unknown && self.types.iter().any(|name| name == "generic-output") {
            Way::Fallback
        } else {
            return None;
        };
        Some(Fit {
            way,
            priority: Reverse(self.priority),
        })
    }

    fn apply(&self, text: &str) -> Result<String, TooSlow> {
        let clock = &Clock::start();
        let rules = &self.rules;
        let mut lines: Vec<String> = text
            .replace("\r\n", "\n")
            .split('\n')
            .map(String::from)
            .collect();
        if let Some(message) = self.stages.apply(&mut lines, clock)? {
            return Ok(message);
        }
        lines = clock.select(&lines, &self.dropped, false)?;
        lines = Some(clock.select(&lines, &self.included, true)?)
            .filter(|included| !included.is_empty())
            .unwrap_or(lines);
        let collapsible: FxHashSet<String> = clock
            .select(&lines, &self.collapsed, true)?
            .into_iter()
            .collect();
        let mut seen = FxHashSet::default();
        lines.retain(|line| !collapsible.contains(line) || seen.insert(line.trim().to_string()));
        match rules.truncate_line_at {
            0 => {}
            limit @ 1..=3 => lines
                .iter_mut()
                .for_each(|line| shorten(line, limit, limit, "")),
            limit => lines
                .iter_mut()
                .for_each(|line| shorten(line, limit, limit - 3, "...")),
        }
        if rules.deduplicate || !rules.collapse_patterns.is_empty() {
            lines = lines
                .chunk_by(|a, b| a == b)
                .flat_map(deduplicate)
                .collect();
        }
        if (1..lines.len()).contains(&rules.max_lines) {
            lines = self.cap(&lines, clock)?;
        }
        let text = lines.join("\n");
        Ok(if text.trim().is_empty() && !rules.on_empty.is_empty() {
            rules.on_empty.clone()
        } else {
            text
        })
    }
}

fn deduplicate(run: &[String]) -> Vec<String> {
    match run.len() - 1 {
        repeats @ 2.. if !run[0].trim().is_empty() => {
            vec![
                run[0].clone(),
                format!("[line repeated {repeats}x]"),
                format!("[rtk:dropped {repeats} repeated lines]"),
            ]
        }
        _ => run.to_vec(),
    }
}

impl Spec {
    fn canonical(self) -> (Selectors, Rules, Vec<String>) {
        if let Some(selectors) = self.selectors {
            return (
                selectors,
                self.rules,
                [self.preserve.error_patterns, self.preserve.summary_patterns].concat(),
            );
        }
        let rules = Rules {
            strip_ansi: self.strip_ansi,
            filter_stderr: self.filter_stderr,
            replace: self.replace,
            match_output: self.match_output,
            drop_patterns: self.strip_patterns,
            include_patterns: self.keep_patterns,
            collapse_patterns: self.collapse_patterns,
            truncate_line_at: self.truncate_line_at,
            deduplicate: self.deduplicate,
            max_lines: self.max_lines,
            head_lines: self.preserve_head,
            tail_lines: self.preserve_tail,
            on_empty: self.on_empty,
        };
        (
            Selectors {
                output_types: self.command_types,
                ..Selectors::default()
            },
            rules,
            self.priority_patterns,
        )
    }
}
