//! The filter file format, as `docs/filters.md` describes it. The build script reads it too.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FilterFile {
    #[serde(rename = "omnicompress")]
    _version: u32,
    pub filters: BTreeMap<String, FilterSpec>,
    #[serde(default)]
    pub tests: BTreeMap<String, Vec<TestCase>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestCase {
    pub name: String,
    pub command: Option<String>,
    pub input: String,
    pub expected: String,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilterSpec {
    pub description: String,
    /// Other names for the filter in settings and in OmniRoute's `outputTypes`.
    pub aliases: Vec<String>,
    /// Filters with a higher priority see the lines first.
    pub priority: i32,
    pub commands: Vec<String>,
    /// Lines that only this tool prints.
    pub signatures: Vec<String>,
    /// The tool's totals or verdict, which end its output.
    pub ends: Vec<String>,
    /// The tool runs tests, so a line amid its report that no rule knows is something that a test printed.
    pub runs_tests: bool,
    pub shapes: Vec<Shape>,
    pub rules: Vec<Rule>,
}

/// Makes the enum from the list of shapes. The build script has no use for their functions.
macro_rules! shapes {
    ($($variant:ident = $name:literal, $method:expr, $recognition:expr;)*) => {
        #[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
        pub enum Shape {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Shape {
            /// As a technique in the stats.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}
include!("../shape/list.rs");

/// How many of a command filter's rules apply.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Intensity {
    /// Only the most cautious rules.
    Minimal,
    /// The rules that lose nothing a reader needs.
    #[default]
    Standard,
    /// All rules.
    Aggressive,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Keep,
    Evidence,
    Drop,
    Advice,
    Progress,
    Once,
    Count,
    Join,
    Heading,
    Title,
    Echo,
    List,
}

/// One action with its pattern, and the options that qualify it.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    #[serde(skip_serializing_if = "Option::is_none")]
    keep: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drop: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    once: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    join: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    echo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<String>,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The words of the totals whose numbers add up to the lines of a `progress` rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tally: Option<String>,
    #[serde(rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Intensity>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mark: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rewind: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub close: bool,
}

impl Rule {
    /// Whether it has nothing to do with where in a report its line stands.
    pub fn applies_anywhere(&self) -> bool {
        self.states.is_empty() && self.enter.is_none() && !self.close
    }

    /// The rule's action and pattern, if it has exactly one.
    pub fn action(&self) -> Option<(Action, &str)> {
        let mut given = [
            (Action::Keep, &self.keep),
            (Action::Evidence, &self.evidence),
            (Action::Drop, &self.drop),
            (Action::Advice, &self.advice),
            (Action::Progress, &self.progress),
            (Action::Once, &self.once),
            (Action::Count, &self.count),
            (Action::Join, &self.join),
            (Action::Heading, &self.heading),
            (Action::Title, &self.title),
            (Action::Echo, &self.echo),
            (Action::List, &self.list),
        ]
        .into_iter()
        .filter_map(|(action, pattern)| Some((action, pattern.as_deref()?)));
        let first = given.next()?;
        if given.next().is_some() {
            return None;
        }
        Some(first)
    }
}

pub const FIRST_STATE: &str = "start";

impl FilterSpec {
    /// The patterns of the rules and then of `ends`, or what is wrong with a rule.
    pub fn patterns(&self) -> Result<Vec<&str>, String> {
        let mut patterns = Vec::new();
        for (rule, number) in self.rules.iter().zip(1..) {
            let Some((action, pattern)) = rule.action() else {
                return Err(format!(
                    "rule {number} needs exactly one of keep, evidence, drop, advice, progress, once, count, join, heading, title, echo and list"
                ));
            };
            if action == Action::Count && rule.label.is_none() {
                return Err(format!("rule {number} counts lines, so it needs a label"));
            }
            if let Some(state) = rule.states.iter().find(|state| !self.enters(state)) {
                return Err(format!(
                    "rule {number} is for the state \"{state}\", which no rule enters"
                ));
            }
            patterns.push(pattern);
        }
        patterns.extend(self.ends.iter().map(String::as_str));
        Ok(patterns)
    }

    fn enters(&self, state: &str) -> bool {
        state == FIRST_STATE
            || self
                .rules
                .iter()
                .any(|rule| rule.enter.as_deref() == Some(state))
    }

    /// What is needed to apply the filter once it has been chosen.
    #[allow(dead_code, reason = "only the build script embeds filters")]
    pub fn without_selectors(&self) -> Self {
        Self {
            commands: Vec::new(),
            signatures: Vec::new(),
            ..self.clone()
        }
    }
}
