//! The format of OmniRoute's filters, in their canonical and their flat shape.

use crate::{
    compat::filters::stages::{Replacement, Verdict},
    output::filter::{Fault, spec::TestCase},
};
use serde::Deserialize;

/// OmniRoute's own default.
const DEFAULT_PRIORITY: i32 = 50;

/// Both shapes at once: the flat one has at its top what the canonical one nests.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    pub id: String,
    #[serde(alias = "name")]
    label: String,
    description: String,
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
pub struct Selectors {
    pub output_types: Vec<String>,
    pub commands: Vec<String>,
    pub patterns: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Rules {
    pub strip_ansi: bool,
    pub filter_stderr: bool,
    pub replace: Vec<Replacement>,
    pub match_output: Vec<Verdict>,
    pub drop_patterns: Vec<String>,
    pub include_patterns: Vec<String>,
    pub collapse_patterns: Vec<String>,
    pub truncate_line_at: usize,
    pub deduplicate: bool,
    pub max_lines: usize,
    pub head_lines: Option<usize>,
    pub tail_lines: Option<usize>,
    pub on_empty: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Preserve {
    error_patterns: Vec<String>,
    summary_patterns: Vec<String>,
}

/// A filter, whichever shape it was written in.
pub struct Definition {
    pub priority: i32,
    pub selectors: Selectors,
    pub rules: Rules,
    /// The patterns of lines that a cap must keep.
    pub preserved: Vec<String>,
}

impl Spec {
    pub fn description_or_label(&self) -> &str {
        if self.description.is_empty() {
            &self.label
        } else {
            &self.description
        }
    }

    pub fn into_definition(self) -> Result<Definition, Fault> {
        if self.id.is_empty() || (self.selectors.is_none() && self.command_types.is_empty()) {
            return Err(Fault {
                pattern: None,
                cause: "it needs an id, and either match or commandTypes".into(),
            });
        }
        let priority = self.priority.unwrap_or(DEFAULT_PRIORITY);
        if let Some(selectors) = self.selectors {
            return Ok(Definition {
                priority,
                selectors,
                rules: self.rules,
                preserved: [self.preserve.error_patterns, self.preserve.summary_patterns].concat(),
            });
        }
        Ok(Definition {
            priority,
            selectors: Selectors {
                output_types: self.command_types,
                ..Selectors::default()
            },
            rules: Rules {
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
            },
            preserved: self.priority_patterns,
        })
    }
}
