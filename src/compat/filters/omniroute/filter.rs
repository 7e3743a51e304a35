//! Compiles and applies one of OmniRoute's filters. The numbers here are OmniRoute's own.

use super::spec::{Definition, Rules};
use crate::{
    compat::filters::{
        clock::Clock,
        stages::{ELLIPSIS, Stages, Verdict, shorten},
    },
    output::filter::{
        Fault,
        whole::{Candidate, Fit, Way, WholeFilter},
    },
    pattern::{
        sets,
        user::{TooSlow, UserRegex},
    },
};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// The lines that stay at each end of a capped output, unless the filter gives a number.
const KEPT_AT_EACH_END: usize = 20;
/// A line is counted once it repeats this often, as the count takes two lines itself.
const FEWEST_REPEATS: usize = 2;

const ANSI_ESCAPE: &str = r"\x1b\[[0-?]*[ -/]*[@-~]";
const STDERR_PREFIX: &str = r"^\s*(?:stderr|err)\s*[:|]\s*";

/// The flags of a pattern that is matched against one line, and against the whole text.
const LINE_FLAGS: &str = "i";
const TEXT_FLAGS: &str = "im";

pub struct Filter {
    priority: i32,
    types: Vec<String>,
    commands: Vec<UserRegex>,
    contents: Vec<UserRegex>,
    stages: Stages,
    dropped: Vec<UserRegex>,
    included: Vec<UserRegex>,
    collapsed: Vec<UserRegex>,
    preserved: Vec<UserRegex>,
    rules: Rules,
}

/// As in OmniRoute, a pattern that is invalid or nests quantifiers is left out, and the filter still applies.
#[derive(Default)]
struct Compiler {
    faults: Vec<Fault>,
}

impl Compiler {
    fn one(&mut self, source: &str, flags: &str) -> Option<UserRegex> {
        let compiled = if sets::NESTED_QUANTIFIER.is_match(source) {
            Err("it nests quantifiers".into())
        } else {
            UserRegex::javascript(source, flags)
        };
        match compiled {
            Ok(regex) => Some(regex),
            Err(cause) => {
                let pattern = Some(source.into());
                self.faults.push(Fault { pattern, cause });
                None
            }
        }
    }

    fn all(&mut self, sources: &[String], flags: &str) -> Vec<UserRegex> {
        let mut compiled = Vec::new();
        for source in sources {
            compiled.extend(self.one(source, flags));
        }
        compiled
    }

    fn stages(&mut self, rules: &Rules) -> Stages {
        let mut stages = Stages::default();
        if rules.strip_ansi
            && let Some(pattern) = self.one(ANSI_ESCAPE, LINE_FLAGS)
        {
            stages.add_replacement(pattern, "");
        }
        if rules.filter_stderr
            && let Some(pattern) = self.one(STDERR_PREFIX, LINE_FLAGS)
        {
            stages.add_replacement(pattern, "");
        }
        for rule in &rules.replace {
            if let Some(pattern) = self.one(&rule.pattern, "") {
                stages.add_replacement(pattern, &rule.replacement);
            }
        }
        for rule in &rules.match_output {
            if let Some(pattern) = self.one(&rule.pattern, TEXT_FLAGS) {
                let unless = rule.unless.as_ref();
                stages.verdicts.push(Verdict {
                    pattern,
                    message: rule.message.clone(),
                    unless: unless.and_then(|source| self.one(source, TEXT_FLAGS)),
                });
            }
        }
        stages
    }
}

impl Filter {
    /// The filter, and a fault for each pattern that it lacks.
    pub fn compile(definition: Definition) -> (Self, Vec<Fault>) {
        let Definition {
            priority,
            selectors,
            rules,
            preserved,
        } = definition;
        let mut compiler = Compiler::default();
        let filter = Self {
            priority,
            types: selectors.output_types,
            stages: compiler.stages(&rules),
            commands: compiler.all(&selectors.commands, TEXT_FLAGS),
            contents: compiler.all(&selectors.patterns, TEXT_FLAGS),
            dropped: compiler.all(&rules.drop_patterns, LINE_FLAGS),
            included: compiler.all(&rules.include_patterns, LINE_FLAGS),
            collapsed: compiler.all(&rules.collapse_patterns, LINE_FLAGS),
            preserved: compiler.all(&preserved, LINE_FLAGS),
            rules,
        };
        (filter, compiler.faults)
    }

    /// Keeps the first of each line that a collapse pattern matches.
    fn collapse(&self, lines: &mut Vec<String>, clock: &Clock) -> Result<(), TooSlow> {
        let collapsible = FxHashSet::from_iter(clock.matching(lines, &self.collapsed)?);
        let mut seen = FxHashSet::default();
        lines.retain(|line| !collapsible.contains(line) || seen.insert(line.trim().to_string()));
        Ok(())
    }

    /// The head, a marker, then the preserved lines and the tail without repeats.
    fn cap(&self, lines: &[String], clock: &Clock) -> Result<Vec<String>, TooSlow> {
        let length = |count: Option<usize>| count.unwrap_or(KEPT_AT_EACH_END).min(lines.len());
        let head = &lines[..length(self.rules.head_lines)];
        let tail = &lines[lines.len() - length(self.rules.tail_lines)..];
        let preserved = clock.matching(lines, &self.preserved)?;
        let mut seen: FxHashSet<&String> = head.iter().collect();
        let mut others = Vec::new();
        for line in preserved.iter().chain(tail) {
            if seen.insert(line) {
                others.push(line.clone());
            }
        }
        let truncated = lines.len().saturating_sub(head.len() + others.len());
        let marker = format!("[rtk:truncated {truncated} lines]");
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
        let text = text.replace("\r\n", "\n");
        let mut lines: Vec<String> = text.split('\n').map(String::from).collect();
        if let Some(message) = self.stages.apply(&mut lines, clock)? {
            return Ok(message);
        }
        lines = clock.without(lines, &self.dropped)?;
        let included = clock.matching(&lines, &self.included)?;
        if !included.is_empty() {
            lines = included;
        }
        self.collapse(&mut lines, clock)?;
        if rules.truncate_line_at > ELLIPSIS.len() {
            shorten(&mut lines, rules.truncate_line_at, ELLIPSIS);
        } else if rules.truncate_line_at > 0 {
            shorten(&mut lines, rules.truncate_line_at, "");
        }
        if rules.deduplicate || !rules.collapse_patterns.is_empty() {
            lines = count_repeats(&lines);
        }
        if rules.max_lines > 0 && lines.len() > rules.max_lines {
            lines = self.cap(&lines, clock)?;
        }
        let text = lines.join("\n");
        if text.trim().is_empty() && !rules.on_empty.is_empty() {
            return Ok(rules.on_empty.clone());
        }
        Ok(text)
    }
}

fn count_repeats(lines: &[String]) -> Vec<String> {
    let mut counted = Vec::new();
    for run in lines.chunk_by(|a, b| a == b) {
        let repeats = run.len() - 1;
        if repeats < FEWEST_REPEATS || run[0].trim().is_empty() {
            counted.extend_from_slice(run);
            continue;
        }
        counted.push(run[0].clone());
        counted.push(format!("[line repeated {repeats}x]"));
        counted.push(format!("[rtk:dropped {repeats} repeated lines]"));
    }
    counted
}

#[cfg(test)]
mod tests {
    use super::{super::spec::Spec, *};

    fn apply(rules: &str, text: &str) -> String {
        let spec = format!(r#"{{ "id": "own", "match": {{}}, "rules": {{ {rules} }} }}"#);
        let spec: Spec = serde_json::from_str(&spec).unwrap();
        let (filter, _) = Filter::compile(spec.into_definition().ok().unwrap());
        filter.apply(text).ok().unwrap()
    }

    #[test]
    fn a_line_is_counted_from_its_second_repeat() {
        assert_eq!(apply(r#""deduplicate": true"#, "a\na"), "a\na");
        assert_eq!(
            apply(r#""deduplicate": true"#, "a\na\na"),
            "a\n[line repeated 2x]\n[rtk:dropped 2 repeated lines]"
        );
    }

    #[test]
    fn an_ellipsis_is_added_only_where_text_fits_beside_it() {
        assert_eq!(apply(r#""truncateLineAt": 3"#, "abcdef"), "abc");
        assert_eq!(apply(r#""truncateLineAt": 4"#, "abcdef"), "a...");
    }

    #[test]
    fn a_cap_keeps_both_ends() {
        let capped = |count: usize| {
            let lines: Vec<String> = (0..count).map(|number| number.to_string()).collect();
            apply(r#""maxLines": 1"#, &lines.join("\n"))
        };
        assert_eq!(capped(1), "0");
        assert!(capped(2 * KEPT_AT_EACH_END).contains("\n19\n[rtk:truncated 0 lines]\n20\n"));
        assert!(capped(2 * KEPT_AT_EACH_END + 1).contains("\n19\n[rtk:truncated 1 lines]\n21\n"));
    }
}
