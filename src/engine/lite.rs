//! The `lite` engine: formatting that carries nothing, and messages that repeat an earlier one.

use super::{Context, Engine, Kind, Reach, Rewrite, Traits, rtk};
use crate::{
    document::{
        Document, Role, Segment,
        content::{self, Content},
    },
    output::{self, Depth, Job},
    text::{fence, gutter::Gutter, json},
};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const QUOTED_CHARACTERS: usize = 40;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub collapse_whitespace: bool,
    pub dedup_system_prompt: bool,
    pub remove_redundant_content: bool,
    pub compress_tool_results: bool,
    pub replace_image_urls: bool,
    pub models_without_vision: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            collapse_whitespace: true,
            dedup_system_prompt: true,
            remove_redundant_content: true,
            compress_tool_results: true,
            replace_image_urls: true,
            models_without_vision: Vec::new(),
        }
    }
}

pub const KIND: Kind = Kind {
    id: "lite",
    summary: "Removes padding, terminal noise, surplus white space and repeated messages",
    table: Some("lite"),
    traits: Traits {
        roles: &[Role::Tool, Role::System, Role::User, Role::Image],
        touches_files: true,
        is_local: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| {
        Arc::new(Lite {
            settings: all.lite.clone(),
            filtering: all.rtk.clone(),
        })
    },
};

struct Lite {
    settings: Settings,
    filtering: output::Settings,
}

impl Engine for Lite {
    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.settings;
        let prose = context.reach == Reach::Everything;
        let is_blind = prose
            && settings.replace_image_urls
            && context.subject.is_among(&settings.models_without_vision);
        let mut said = FxHashSet::default();
        let rewrites = document
            .segments
            .iter()
            .enumerate()
            .filter_map(|(index, segment)| {
                let (text, role) = (segment.text(), document.speaker(segment));
                let rewrite = |text, technique| Some(Rewrite::new(index, text, technique));
                let repeats = prose
                    && matches!(role, Role::System | Role::User)
                    && !said.insert((role == Role::System, segment.place.epoch, text));
                let result =
                    (segment.role == Role::Tool && settings.compress_tool_results).then(|| {
                        tool_result(
                            index,
                            segment,
                            document,
                            context.job(&self.filtering, segment),
                        )
                    });
                result.flatten().or_else(|| match role {
                    Role::System if repeats && settings.dedup_system_prompt => {
                        rewrite(repeat_note("system message", text), "dedupSystemPrompt")
                    }
                    Role::User if repeats && settings.remove_redundant_content => {
                        rewrite(repeat_note("message", text), "removeRedundantContent")
                    }
                    Role::User if prose && settings.collapse_whitespace => {
                        rewrite(collapse_whitespace(text)?, "collapseWhitespace")
                    }
                    Role::Image if is_blind => {
                        rewrite(format!("[image: {text}]"), "replaceImageUrls")
                    }
                    _ => None,
                })
            });
        rewrites.collect()
    }
}

fn repeat_note(what: &str, text: &str) -> String {
    let start: String = text
        .trim_start()
        .chars()
        .take(QUOTED_CHARACTERS)
        .take_while(|&c| c != '\n')
        .collect();
    format!(
        "[again, the {what} above that begins \"{}\"]",
        start.trim_end()
    )
}

fn tool_result(index: usize, segment: &Segment, document: &Document, job: Job) -> Option<Rewrite> {
    let in_payload = document.request.is_some();
    let (text, technique) = (segment.text(), "compressToolResults");
    if in_payload && segment.source.numbers_lines {
        return Some(Rewrite::new(index, unpad(text)?, technique));
    }
    if segment.content != Content::Output || segment.work.rewritten.is_some() {
        return None;
    }
    if in_payload
        && text.trim_start().starts_with(['{', '['])
        && let Ok(root) = json::parse(text)
    {
        return Some(Rewrite::new(index, root.compact(), technique));
    }
    if !output::has_controls(text) {
        return None;
    }
    let rewrite = rtk::rewrite_with(
        index,
        segment,
        &Job {
            depth: Depth::Terminal,
            ..job
        },
    )?;
    Some(Rewrite {
        techniques: vec![technique],
        ..rewrite
    })
}

/// Takes the spaces from before line numbers, which `cat -n` and its imitators align to six columns.
fn unpad(text: &str) -> Option<String> {
    let padding = |line: &str| {
        let gutter = Gutter::of_reader(line)?;
        (line.len() - gutter.body.len() - gutter.separator.len() == 6).then_some(gutter.padding)
    };
    let unpadded: String = text
        .split_inclusive('\n')
        .map(|line| &line[padding(line).unwrap_or(0)..])
        .collect();
    (unpadded.len() < text.len()).then_some(unpadded)
}

/// Drops trailing spaces and surplus blank lines, outside fences, indented code and what reads as a file.
fn collapse_whitespace(text: &str) -> Option<String> {
    let mut blocks = fence::blocks(text).peekable();
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        while blocks.next_if(|block| block.range.end <= start).is_some() {}
        start += line.len();
        let is_fenced = blocks.peek().is_some_and(|block| block.range.start < start);
        lines.push((line, is_fenced));
    }
    let open: Vec<&str> = lines
        .iter()
        .filter(|(_, fenced)| !fenced)
        .map(|(line, _)| line.trim_end())
        .collect();
    if content::looks_like_file(open.iter().copied())
        || open.iter().any(|line| line.starts_with("@@ -"))
    {
        return None;
    }
    let (mut out, mut blanks, mut in_code) = (String::with_capacity(text.len()), 0, false);
    for (line, fenced) in lines {
        let trimmed = line.trim_end();
        blanks = if trimmed.is_empty() { blanks + 1 } else { 0 };
        in_code = if trimmed.is_empty() {
            in_code
        } else {
            line.starts_with(['\t', ' '])
        };
        if fenced || in_code {
            out += line;
        } else if blanks < 2 {
            out.extend([trimmed, &line[line.trim_end_matches(['\r', '\n']).len()..]]);
        }
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_stays_inside_nested_fences() {
        let block = "````md\n```\nkept  \n\n\n```\n````\n";
        let text = format!("See this  \n{block}and tell me  \n\n\nwhy\nit\nis\nso\n");
        let collapsed = format!("See this\n{block}and tell me\n\nwhy\nit\nis\nso\n");
        assert_eq!(collapse_whitespace(&text), Some(collapsed));
    }
}
