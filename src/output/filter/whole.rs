//! Filters that take the whole output and answer for it themselves, as those written for other tools do.

use super::Origin;
use crate::{
    document::{command::Command, content::Content},
    output::{Job, tools},
    pattern::user::TooSlow,
    text::line,
};

/// A filter whose edits are not checked. The original is saved whenever one applies.
pub trait WholeFilter: Send + Sync {
    /// The name of its file format.
    fn format(&self) -> &'static str;

    fn fit(&self, candidate: &Candidate) -> Option<Fit>;

    fn apply(&self, text: &str) -> Result<String, TooSlow>;
}

pub struct Imported {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    pub filter: Box<dyn WholeFilter>,
}

/// An output that a filter may take.
pub struct Candidate<'c> {
    pub text: &'c str,
    pub command: &'c Command,
    /// Whether a tool of this name was recognised in it.
    pub has_tool: &'c dyn Fn(&str) -> bool,
    /// It is a program's output, and no tool was recognised in it.
    pub is_unknown: bool,
}

/// How well a filter fits. The least wins.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct Fit {
    pub way: Way,
    pub priority: std::cmp::Reverse<i32>,
}

/// By what a filter claims an output, from the strongest claim to the weakest.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Way {
    OnlyCommand,
    Tool,
    Command,
    Content,
    Fallback,
}

/// The imported filter that takes this output, unless a nearer one in our own format does.
pub fn choose<'c>(text: &str, job: &Job<'c>) -> Option<&'c Imported> {
    if job.catalog.imported.is_empty() {
        return None;
    }
    let tools = tools::find(&line::split(text, 1).collect::<Vec<_>>(), job);
    let candidate = Candidate {
        text,
        command: &job.source.command,
        has_tool: &|name| tools.iter().any(|tool| tool.filter.answers_to(name)),
        is_unknown: tools.is_empty() && matches!(job.content, Content::Output | Content::Log),
    };
    let mut fitting = Vec::new();
    for imported in &job.catalog.imported {
        if job
            .settings
            .allows(|name| imported.name.eq_ignore_ascii_case(name))
            && let Some(fit) = imported.filter.fit(&candidate)
        {
            fitting.push((fit, imported));
        }
    }
    let (_, best) = fitting
        .into_iter()
        .min_by_key(|&(fit, imported)| (imported.origin.scope, fit))?;
    let has_nearer = tools
        .iter()
        .filter_map(|tool| job.catalog.custom.get(tool.id))
        .any(|custom| custom.scope < best.origin.scope);
    if has_nearer { None } else { Some(best) }
}
