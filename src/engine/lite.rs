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

/// Enough of a repeated message for the reader to tell which one it is.
const QUOTED_CHARACTERS: usize = 40;
/// The columns to which `cat -n` and its imitators align line numbers.
const NUMBER_WIDTH: usize = 6;
/// One blank line parts paragraphs as well as many do.
const MOST_BLANK_LINES: usize = 1;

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
        let mut said = Said::default();
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            // What the provider may drop cannot be referred to.
            if context.subject.may_lose_history {
                said = Said::default();
            }
            let mut rewrite = None;
            if segment.role == Role::Tool && self.settings.compress_tool_results {
                if segment.envelope.has_plain_form() && !segment.is_changed() {
                    rewrites.push(Rewrite::unwrapping(index));
                }
                let job = context.job(&self.filtering, segment);
                rewrite = tool_result(index, segment, document, job);
            }
            if rewrite.is_none() && context.reach == Reach::Everything {
                rewrite = match document.speaker(segment) {
                    Role::System => self.system_message(index, segment, &mut said.by_system),
                    Role::User => self.user_message(index, segment, &mut said.by_user),
                    Role::Image => self.image(index, segment, context),
                    _ => None,
                };
            }
            rewrites.extend(rewrite);
        }
        rewrites
    }
}

/// Texts, each with its epoch, since the reader cannot look back past a compaction.
type Messages<'d> = FxHashSet<(usize, &'d str)>;

#[derive(Default)]
struct Said<'d> {
    by_system: Messages<'d>,
    by_user: Messages<'d>,
}

impl Lite {
    fn system_message<'d>(
        &self,
        index: usize,
        segment: &'d Segment,
        said: &mut Messages<'d>,
    ) -> Option<Rewrite> {
        let text = segment.text();
        let is_new = said.insert((segment.place.epoch, text));
        if is_new || !self.settings.dedup_system_prompt {
            return None;
        }
        let note = repeat_note("system message", text);
        Some(Rewrite::new(index, note, "dedupSystemPrompt"))
    }

    fn user_message<'d>(
        &self,
        index: usize,
        segment: &'d Segment,
        said: &mut Messages<'d>,
    ) -> Option<Rewrite> {
        let text = segment.text();
        let is_new = said.insert((segment.place.epoch, text));
        if !is_new && self.settings.remove_redundant_content {
            let note = repeat_note("message", text);
            return Some(Rewrite::new(index, note, "removeRedundantContent"));
        }
        if !self.settings.collapse_whitespace {
            return None;
        }
        let collapsed = collapse_whitespace(text)?;
        Some(Rewrite::new(index, collapsed, "collapseWhitespace"))
    }

    fn image(&self, index: usize, segment: &Segment, context: &Context) -> Option<Rewrite> {
        let settings = &self.settings;
        if !settings.replace_image_urls
            || !context.subject.is_among(&settings.models_without_vision)
        {
            return None;
        }
        let note = format!("[image: {}]", segment.text());
        Some(Rewrite::new(index, note, "replaceImageUrls"))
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
    let text = segment.text();
    let technique = "compressToolResults";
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
    let job = Job {
        depth: Depth::Terminal,
        ..job
    };
    let rewrite = rtk::rewrite_with(index, segment, &job)?;
    Some(Rewrite {
        techniques: vec![technique],
        ..rewrite
    })
}

/// Takes the spaces from before line numbers.
fn unpad(text: &str) -> Option<String> {
    let padding = |line: &str| {
        let gutter = Gutter::of_reader(line)?;
        let width = line.len() - gutter.body.len() - gutter.separator.len();
        (width == NUMBER_WIDTH).then_some(gutter.padding)
    };
    let unpadded: String = text
        .split_inclusive('\n')
        .map(|line| &line[padding(line).unwrap_or(0)..])
        .collect();
    (unpadded.len() < text.len()).then_some(unpadded)
}

/// Drops trailing spaces and surplus blank lines, outside fences, indented code and what reads as a file.
fn collapse_whitespace(text: &str) -> Option<String> {
    let lines = with_fencing(text);
    let open: Vec<&str> = lines
        .iter()
        .filter(|line| !line.is_fenced)
        .map(|line| line.text.trim_end())
        .collect();
    let has_hunk = open.iter().any(|line| line.starts_with("@@ -"));
    if has_hunk || content::looks_like_file(open.into_iter()) {
        log::debug!("lite: a message keeps its white space, because it reads as a file or a diff");
        return None;
    }
    let mut out = String::with_capacity(text.len());
    let mut blanks = 0;
    let mut is_indented = false;
    for MessageLine { text, is_fenced } in lines {
        let trimmed = text.trim_end();
        if trimmed.is_empty() {
            blanks += 1;
        } else {
            blanks = 0;
            is_indented = text.starts_with(['\t', ' ']);
        }
        if is_fenced || is_indented {
            out += text;
        } else if blanks <= MOST_BLANK_LINES {
            let ending = &text[text.trim_end_matches(['\r', '\n']).len()..];
            out.extend([trimmed, ending]);
        }
    }
    Some(out)
}

struct MessageLine<'t> {
    /// With its ending.
    text: &'t str,
    is_fenced: bool,
}

fn with_fencing(message: &str) -> Vec<MessageLine<'_>> {
    let mut blocks = fence::blocks(message).peekable();
    let mut lines = Vec::new();
    let mut start = 0;
    for text in message.split_inclusive('\n') {
        let end = start + text.len();
        while blocks.next_if(|block| block.range.end <= start).is_some() {}
        let is_fenced = blocks.peek().is_some_and(|block| block.range.start < end);
        lines.push(MessageLine { text, is_fenced });
        start = end;
    }
    lines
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

    #[test]
    fn one_blank_line_stays() {
        assert_eq!(collapse_whitespace("a\n\nb\n\n\nc").unwrap(), "a\n\nb\n\nc");
    }

    #[test]
    fn only_numbers_in_six_columns_lose_their_padding() {
        assert_eq!(unpad("    1\ta\n"), None);
        assert_eq!(unpad("     1\ta\n").unwrap(), "1\ta\n");
        assert_eq!(unpad("      1\ta\n"), None);
    }

    #[test]
    fn a_note_quotes_the_start_of_the_message() {
        let quoted = "é".repeat(QUOTED_CHARACTERS);
        let note = repeat_note("message", &format!("{quoted}a"));
        assert!(note.ends_with(&format!("\"{quoted}\"]")));
    }
}
