//! Filters written for RTK or OmniRoute. Each takes the whole output, with the semantics of its own tool.

pub mod omniroute;
pub mod rtk_toml;

use super::{Job, filter::Origin, tools};
use crate::{
    document::{content::Content, line},
    pattern::user::{TooSlow, UserRegex},
};
use std::time::{Duration, Instant};

/// A filter that needs longer than this for one output is taken to be pathological.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Imported {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub kind: Kind,
}

pub enum Kind {
    Rtk(Box<rtk_toml::Filter>),
    OmniRoute(Box<omniroute::Filter>),
}

impl Imported {
    pub fn apply(&self, text: &str) -> Result<String, TooSlow> {
        let clock = Clock::start();
        match &self.kind {
            Kind::Rtk(filter) => filter.apply(text, &clock),
            Kind::OmniRoute(filter) => filter.apply(text, &clock),
        }
    }

    /// How the filter fits, if it does; less is better.
    fn fit(&self, text: &str, job: &Job, is_type: &impl Fn(&str) -> bool) -> Option<(u8, i32)> {
        let (clock, command) = (Clock::start(), &job.source.command);
        let any = |patterns: &[UserRegex], text: &str| clock.any(patterns, text).unwrap_or(false);
        let filter = match &self.kind {
            // RTK sees one program's output at a time.
            Kind::Rtk(filter) => {
                let alone = command.programs.len() + command.reads.len() <= 1;
                return (alone
                    && command
                        .spellings
                        .iter()
                        .any(|line| any(&filter.commands, line)))
                .then_some((0, 0));
            }
            Kind::OmniRoute(filter) => filter,
        };
        let way = match () {
            _ if filter.types.iter().any(|name| is_type(name)) => 1,
            _ if command
                .spellings
                .iter()
                .any(|line| any(&filter.commands, line)) =>
            {
                2
            }
            _ if any(&filter.contents, text) => 3,
            _ if filter.types.iter().any(|name| name == "generic-output") && is_type("unknown") => {
                4
            }
            _ => return None,
        };
        Some((way, -filter.priority))
    }
}

/// The imported filter that takes this output, unless a nearer one in our own format does.
pub fn choose<'c>(text: &str, job: &Job<'c>) -> Option<&'c Imported> {
    job.catalog.imported.first()?;
    let tools = tools::find(&line::split(text, 1).collect::<Vec<_>>(), job);
    // OmniRoute's filters name the types of output that they are for.
    let is_type = |name: &str| match name {
        "unknown" => tools.is_empty() && matches!(job.content, Content::Output | Content::Log),
        _ => tools.iter().any(|tool| tool.filter.answers_to(name)),
    };
    let nearest = tools
        .iter()
        .filter_map(|tool| job.catalog.custom.get(tool.id))
        .map(|custom| custom.scope)
        .min();
    let allowed = job.catalog.imported.iter().filter(|filter| {
        job.settings
            .allows(|name| filter.name.eq_ignore_ascii_case(name))
    });
    let fitting = allowed.filter_map(|filter| Some((filter.fit(text, job, &is_type)?, filter)));
    let (_, best) = fitting.min_by_key(|&(fit, filter)| (filter.origin.scope, fit))?;
    nearest
        .is_none_or(|nearest| best.origin.scope <= nearest)
        .then_some(best)
}

struct Clock(Instant);

impl Clock {
    fn start() -> Self {
        Self(Instant::now())
    }

    fn check(&self) -> Result<(), TooSlow> {
        if self.0.elapsed() < PATIENCE {
            Ok(())
        } else {
            Err(TooSlow)
        }
    }

    fn any(&self, patterns: &[UserRegex], text: &str) -> Result<bool, TooSlow> {
        patterns.iter().try_fold(false, |found, pattern| {
            Ok(found || self.check().and_then(|()| pattern.is_match(text))?)
        })
    }

    /// The lines that match one of `patterns`, or with `matching` false the others.
    fn select(
        &self,
        lines: &[String],
        patterns: &[UserRegex],
        matching: bool,
    ) -> Result<Vec<String>, TooSlow> {
        lines
            .iter()
            .filter_map(|line| {
                self.any(patterns, line)
                    .map(|found| (found == matching).then(|| line.clone()))
                    .transpose()
            })
            .collect()
    }
}

/// The stages that the two formats share.
#[derive(Default)]
struct Stages {
    replacements: Vec<(UserRegex, String)>,
    /// A pattern, the message that then replaces the output, and a pattern that forbids it.
    verdicts: Vec<(UserRegex, String, Option<UserRegex>)>,
}

impl Stages {
    /// Replaces within the lines, and gives the message of a verdict if one applies.
    fn apply(&self, lines: &mut [String], clock: &Clock) -> Result<Option<String>, TooSlow> {
        for (pattern, template) in &self.replacements {
            for line in lines.iter_mut() {
                clock.check()?;
                *line = pattern.replace_all(line, template)?.into_owned();
            }
        }
        let text = if self.verdicts.is_empty() {
            String::new()
        } else {
            lines.join("\n")
        };
        for (pattern, message, unless) in &self.verdicts {
            if pattern.is_match(&text)? && !clock.any(unless.as_slice(), &text)? {
                return Ok(Some(message.clone()));
            }
        }
        Ok(None)
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Replacement {
    pattern: String,
    replacement: String,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdict {
    pattern: String,
    message: String,
    unless: Option<String>,
}

/// Cuts a line that is longer than `limit` characters to `kept` and the mark.
fn shorten(line: &mut String, limit: usize, kept: usize, mark: &str) {
    if line.chars().nth(limit).is_some() {
        *line = line.chars().take(kept).chain(mark.chars()).collect();
    }
}
