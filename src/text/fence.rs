//! Fenced blocks in a message, by CommonMark's rules.
//!
//! People write fences loosely, and code that is taken for prose gets edited. So this errs towards code:
//! - An opening fence may have any indentation, since it may be in a list.
//! - Three backticks inside a line open a code span, which may cover many lines.
//! - Where it is unclear which fences pair up, the block runs to the end of the text, as an unclosed one does.

use std::ops::Range;

/// CommonMark's least number of backticks or tildes.
const SHORTEST_FENCE: usize = 3;
/// A fence that is indented further than this beyond the opening one is part of the code.
const MOST_CLOSING_INDENT: usize = 3;
const TAB_STOP: usize = 4;
const PADDING: [char; 3] = [' ', '\t', '\u{feff}'];

pub struct Block<'t> {
    /// From the first mark of the opening fence to the last of the closing one.
    pub range: Range<usize>,
    /// What follows the opening fence, such as `sh`.
    label: &'t str,
    /// The lines between the fences, if they may be rewritten: both are of backticks, and neither is indented.
    body: Option<Range<usize>>,
}

impl<'t> Block<'t> {
    /// The block whose opening fence begins at byte `start`.
    pub fn at(text: &'t str, start: usize) -> Option<Self> {
        let fence = fence_at(&text[start..])?;
        let after = &text[start + fence.len()..];
        let has_backticks = fence.starts_with('`');
        match opening_column(text, start) {
            // A label cannot hold a backtick.
            Some(column) if !(has_backticks && first_line(after).contains('`')) => {
                Some(Self::of_lines(text, start, fence, column))
            }
            _ if has_backticks => Some(Self::opaque(start..span_end(text, start, fence))),
            _ => None,
        }
    }

    fn of_lines(text: &'t str, start: usize, fence: &str, column: usize) -> Self {
        let label = first_line(&text[start + fence.len()..]);
        let body_start = start + fence.len() + label.len();
        // Fences that do not close the block, though their writer may have meant them to.
        let mut strays = label.matches(fence).count();
        let mut at = body_start;
        for line in text[body_start..].split_inclusive('\n') {
            if closes(line, fence, column) {
                if !strays.is_multiple_of(2) {
                    break;
                }
                let is_plain = fence.starts_with('`')
                    && (start == 0 || text[..start].ends_with('\n'))
                    && line.starts_with('`');
                return Self {
                    range: start..at + line.trim_end().len(),
                    label: label.trim(),
                    body: is_plain.then_some(body_start..at),
                };
            }
            let bare = line.trim();
            if bare.starts_with(fence) || bare.ends_with(fence) {
                strays += bare.matches(fence).count();
            }
            at += line.len();
        }
        Self::opaque(start..text.len())
    }

    /// A block that is only to be left alone.
    fn opaque(range: Range<usize>) -> Self {
        Self {
            range,
            label: "",
            body: None,
        }
    }
}

/// The blocks of `text`, in order.
pub fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += memchr::memchr2(b'`', b'~', &text.as_bytes()[at..])?;
            if let Some(block) = Block::at(text, at) {
                at = block.range.end;
                return Some(block);
            }
            at += leading_run(&text[at..]).len();
        }
    })
}

/// `text` with the body of each block passed, with its label, through `change`; `None` if nothing changed.
pub fn replace(text: &str, change: impl Fn(&str, &str) -> Option<String>) -> Option<String> {
    let mut out = String::new();
    let mut copied = 0;
    for block in blocks(text) {
        if let Some(body) = block.body
            && let Some(changed) = change(block.label, &text[body.clone()])
        {
            out += &text[copied..body.start];
            out += &changed;
            copied = body.end;
        }
    }
    (copied > 0).then(|| out + &text[copied..])
}

/// Whether only indentation stands before byte `at` in its line.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches(PADDING);
    before.is_empty() || before.ends_with('\n')
}

/// The end of the code span that `fence` opens at `start`.
fn span_end(text: &str, start: usize, fence: &str) -> usize {
    let inside = start + fence.len();
    let Some(closer) = text[inside..].find(fence).map(|offset| inside + offset) else {
        return text.len();
    };
    let end = closer + leading_run(&text[closer..]).len();
    let may_open_block = starts_line(text, closer) && !first_line(&text[end..]).contains('`');
    if may_open_block { text.len() } else { end }
}

fn closes(line: &str, fence: &str, opening_column: usize) -> bool {
    let bare = line.trim_start_matches(PADDING);
    let indent = &line[..line.len() - bare.len()];
    bare.starts_with(fence)
        && leading_run(bare) == bare.trim_end()
        && width(indent) <= opening_column + MOST_CLOSING_INDENT
}

/// The column of byte `at`, if only indentation and a list item's marker stand before it.
fn opening_column(text: &str, at: usize) -> Option<usize> {
    let mut before = text[..at].trim_end_matches(PADDING);
    if before.len() < at {
        before = without_list_marker(before).trim_end_matches(PADDING);
    }
    starts_line(text, before.len()).then(|| width(&text[before.len()..at]))
}

fn without_list_marker(text: &str) -> &str {
    match text.strip_suffix(['.', ')']) {
        Some(numbered) if numbered.ends_with(|c: char| c.is_ascii_digit()) => {
            numbered.trim_end_matches(|c: char| c.is_ascii_digit())
        }
        _ => text.strip_suffix(['-', '*', '+']).unwrap_or(text),
    }
}

fn width(indent: &str) -> usize {
    indent.chars().fold(0, |column, character| match character {
        '\t' => (column + 1).next_multiple_of(TAB_STOP),
        '\u{feff}' => column,
        _ => column + 1,
    })
}

fn fence_at(text: &str) -> Option<&str> {
    let run = leading_run(text);
    (run.len() >= SHORTEST_FENCE).then_some(run)
}

/// The backticks, or the tildes, that `text` starts with.
fn leading_run(text: &str) -> &str {
    let mark = if text.starts_with('~') { '~' } else { '`' };
    &text[..text.len() - text.trim_start_matches(mark).len()]
}

/// With its ending.
fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn found(text: &str) -> Vec<&str> {
        blocks(text).map(|block| &text[block.range]).collect()
    }

    #[track_caller]
    fn assert_closed(block: &str) {
        assert_eq!(found(&format!("before\n{block}\nafter\n")), [block]);
    }

    #[track_caller]
    fn assert_runs_on(block: &str) {
        let rest = format!("{block}\nafter\n");
        assert_eq!(found(&format!("before\n{rest}")), [rest]);
    }

    #[test]
    fn a_fence_has_three_marks_or_more() {
        assert!(found("``\na\n``\n~~\nb\n~~").is_empty());
        assert_closed("```\na\n```");
        assert_closed("~~~ sh `x`\na\n~~~");
    }

    #[test]
    fn the_closing_fence_has_the_same_mark_and_is_no_shorter() {
        assert_closed("````md\n```\na\n````");
        assert_closed("```\na\n`````");
        assert_closed("~~~\n```\n~~~");
        assert_runs_on("```\na\n~~~");
    }

    #[test]
    fn the_closing_fence_is_alone_on_its_line() {
        assert_eq!(found("```\r\na\r\n``` \t\r\nb"), ["```\r\na\r\n```"]);
        assert_runs_on("```\na\n```sh");
        assert_runs_on("```\na```");
    }

    #[test]
    fn the_closing_fence_is_indented_three_columns_at_most() {
        assert_closed("```\na\n   ```");
        assert_runs_on("```\na\n    ```");
        assert_runs_on("```\na\n\t```");
        assert_closed("```\n    ```py\n    a\n    ```\n```");
    }

    #[test]
    fn a_block_may_be_in_a_list_or_a_quotation() {
        let block = "```sh\n     a\n     ```";
        for before in ["1. Run\n     ", "  10) ", "   - "] {
            assert_eq!(found(&format!("{before}{block}\nafter")), [block]);
        }
        assert_eq!(found("> ```\n> a\n> ```\nb"), ["```\n> a\n> ```"]);
    }

    #[test]
    fn backticks_inside_a_line_open_a_span_and_tildes_nothing() {
        assert_closed("```a```");
        assert_eq!(found("é ```a\nb``` c ~~~ d"), ["```a\nb```"]);
        assert_eq!(found("a ``` b\nc"), ["``` b\nc"]);
    }

    #[test]
    fn fences_that_could_pair_up_in_two_ways_cover_the_rest() {
        assert_runs_on("```\na```\nwords\n```\nb");
        assert_eq!(found("Type ``` so:\n```\na"), ["``` so:\n```\na"]);
    }

    #[test]
    fn only_a_closed_block_of_backticks_at_the_margin_is_rewritten() {
        let labelled = |text| replace(text, |label, body| Some(format!("{label}:{body}")));
        assert_eq!(
            labelled("a\n``` sh\nb\n```\nc\n```\n```").unwrap(),
            "a\n``` sh\nsh:b\n```\nc\n```\n:```"
        );
        for text in [
            "```\na\n",
            "~~~\n```\na\n```\n~~~",
            " ```\na\n```",
            "```\na\n ```",
            "a ```b```",
        ] {
            assert_eq!(labelled(text), None, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn blocks_are_in_order_and_apart(text in "(```|~~~|`|\n|\r\n| |\t|- |é|\u{feff}){0,30}") {
            let mut end = 0;
            for block in blocks(&text) {
                prop_assert!(end <= block.range.start);
                end = block.range.end;
                prop_assert!(fence_at(&text[block.range]).is_some());
            }
            let same = replace(&text, |_, body| Some(body.into()));
            prop_assert!(same.is_none_or(|same| same == text));
        }
    }
}
