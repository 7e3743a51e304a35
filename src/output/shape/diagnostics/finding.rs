//! Reads one diagnostic, in the layout of rustc and Ruff or in that of most other compilers and linters.

use crate::{
    output::shape::{excerpt, split_number},
    pattern::sets,
    text::line::{Line, Rank},
};
use std::borrow::Cow;

pub struct Finding<'l, 'a> {
    /// The line with the message.
    pub head: &'l Line<'a>,
    pub path: &'l str,
    /// `line` or `line:column`.
    pub position: String,
    pub message: Cow<'l, str>,
    /// How many lines give the place and the message.
    pub head_length: usize,
    /// Excerpts and notes, as printed.
    pub details: &'l [Line<'a>],
}

impl<'l, 'a> Finding<'l, 'a> {
    pub fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        lines
            .first()
            .filter(|head| !head.is_blank() && !head.mark.part.is_of_diff())?;
        Self::with_arrow(lines).or_else(|| Self::on_one_line(lines))
    }

    pub fn length(&self) -> usize {
        self.head_length + self.details.len()
    }

    pub fn line(&self) -> &str {
        self.position.split(':').next().unwrap_or_default()
    }

    pub fn rank(&self) -> Rank {
        if sets::ERROR_MESSAGE.is_match(&self.message) {
            Rank::Failure
        } else {
            Rank::Warning
        }
    }

    /// The message, `--> path:line:column`, and details up to a blank line.
    fn with_arrow(lines: &'l [Line<'a>]) -> Option<Self> {
        let place = lines.get(1)?.text.trim_start().strip_prefix("--> ")?;
        let (path, position, rest) = location(place)?;
        if !rest.is_empty() || lines[0].indent() > 0 {
            return None;
        }
        let is_detail = |line: &&Line| {
            !line.is_blank() && (line.indent() > 0 || sets::ARROW_DETAIL.is_match(&line.text))
        };
        let details = lines[2..]
            .iter()
            .take_while(is_detail)
            .take_while(|line| !sets::NOT_DETAIL.is_match(&line.text));
        let details = &lines[2..2 + details.count()];
        Some(Self {
            head: &lines[0],
            path,
            position,
            message: lines[0].text.as_ref().into(),
            head_length: 2,
            details,
        })
    }

    /// `path:line:column: message`, then whatever is indented under it, and its notes.
    fn on_one_line(lines: &'l [Line<'a>]) -> Option<Self> {
        let head = &lines[0];
        let (path, position, message) = located_message(head)?;
        let mut length = 1;
        while let Some(line) = lines.get(length) {
            let rows = excerpt::rows(&lines[length..]).len();
            if rows > 0 {
                length += rows;
            } else if let Some(quoted) = underlined_source(&lines[length..]) {
                length += quoted;
            } else if let Some((own_path, own_position, own_message)) = located_message(line) {
                // A note with a column is a compiler's, about the diagnostic before it. Mypy's may stand alone.
                let is_about_this =
                    own_position.contains(':') || (own_path == path && own_position == position);
                if !own_message.starts_with("note: ") || !is_about_this {
                    break;
                }
                length += 1;
            } else if !line.is_blank()
                && depth(line) > depth(head)
                && !sets::NOT_DETAIL.is_match(&line.text)
            {
                length += 1;
            } else {
                break;
            }
        }
        Some(Self {
            head,
            path,
            position,
            message: message.into(),
            head_length: 1,
            details: &lines[1..length],
        })
    }

    /// ESLint's layout: a path, then rows of `line:column  severity  message  rule`.
    pub fn listed(lines: &'l [Line<'a>]) -> Vec<Self> {
        let path = &*lines[0].text;
        let mut findings = Vec::new();
        if path.is_empty() || path.contains(char::is_whitespace) || !path.contains(['.', '/', '\\'])
        {
            return findings;
        }
        for head in lines[1..]
            .iter()
            .take_while(|line| sets::LISTED_DIAGNOSTIC.is_match(&line.text))
        {
            let mut cells = head
                .text
                .split("  ")
                .map(str::trim)
                .filter(|cell| !cell.is_empty());
            let position = cells.next().unwrap_or_default().into();
            let message = cells.collect::<Vec<_>>().join("  ").into();
            findings.push(Self {
                head,
                path,
                position,
                message,
                head_length: 1,
                details: &[],
            });
        }
        findings
    }
}

fn located_message<'l>(line: &'l Line) -> Option<(&'l str, String, &'l str)> {
    let (path, position, rest) = location(line.text.trim_start())?;
    let message = [": ", " - ", " "]
        .iter()
        .find_map(|separator| rest.strip_prefix(separator))?;
    let is_plausible = !rest.starts_with(' ') || position.contains(':');
    (is_plausible && !message.is_empty() && !message.starts_with(' '))
        .then_some((path, position, message))
}

/// How many lines at the start are source without a gutter and its underline. TypeScript puts a blank line first.
pub fn underlined_source(lines: &[Line]) -> Option<usize> {
    let start = usize::from(lines.first()?.is_blank());
    let is_underline = |line: &Line| sets::UNDERLINE.is_match(&line.text);
    let is_source = !lines.get(start)?.is_blank() && located_message(&lines[start]).is_none();
    (is_source && is_underline(lines.get(start + 1)?)).then_some(start + 2)
}

/// Pyright indents with no-break spaces.
fn depth(line: &Line) -> usize {
    line.text.chars().take_while(|c| c.is_whitespace()).count()
}

/// Reads `path:12`, `path:12:5`, `path(12,5)` or `path:[12,5]`: the path, the position, and what follows.
pub fn location(text: &str) -> Option<(&str, String, &str)> {
    let rest = sets::LOCATION.strip(text)?;
    let located = &text[..text.len() - rest.len()];
    let start = located
        .trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]-".contains(c))
        .len();
    let start = start + located[start..].find([':', '('])?;
    let position = located[start..]
        .trim_matches([':', '(', ')', '[', ']'])
        .replace(',', ":");
    split_number(&position)?;
    Some((&located[..start], position, rest))
}
