//! Adds the instruction to a Markdown file as a block, and takes it out again.

use anyhow::{Context, Result};
use std::ops::Range;

/// Its first and its last line mark the block.
pub const INSTRUCTION: &str = include_str!("instruction.md");

pub fn is_in(text: &str) -> bool {
    text.replace("\r\n", "\n").contains(INSTRUCTION)
}

/// A new file starts with `header`.
pub fn add(text: &str, header: &str) -> String {
    if text.is_empty() {
        return format!("{header}{INSTRUCTION}");
    }
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    let block = format!("{gap}{INSTRUCTION}").replace('\n', line_break_of(text));
    format!("{text}{block}")
}

/// `text` without the block; empty if that leaves only `header`.
pub fn remove(text: &str, header: &str) -> Result<String> {
    let Some(block) = block_in(text)? else {
        return Ok(text.into());
    };
    let rest = [&text[..block.start], &text[block.end..]].concat();
    if rest.lines().eq(header.lines()) {
        return Ok(String::new());
    }
    Ok(rest)
}

/// The instruction with its markers, and the blank line before it.
fn block_in(text: &str) -> Result<Option<Range<usize>>> {
    let first = INSTRUCTION.lines().next().unwrap_or_default();
    let last = INSTRUCTION.lines().last().unwrap_or_default();
    let Some(mut start) = text.find(first) else {
        return Ok(None);
    };
    let to_last = text[start..]
        .find(last)
        .with_context(|| format!("the line {last} is missing"))?;
    let mut end = start + to_last + last.len();
    let line_break = line_break_of(text);
    if text[..start].ends_with(&line_break.repeat(2)) {
        start -= line_break.len();
    }
    if text[end..].starts_with(line_break) {
        end += line_break.len();
    }
    Ok(Some(start..end))
}

fn line_break_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
