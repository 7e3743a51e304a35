//! Reads one diagnostic, in the layout of rustc and Ruff or in that of most other compilers and linters.

use crate::{
    output::shape::excerpt,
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

/// A path and a position at the start of a text.
pub struct Location<'t> {
    pub path: &'t str,
    /// `line` or `line:column`.
    position: String,
    /// What follows the position.
    pub rest: &'t str,
}

/// The source of a finding without a gutter, and the underline beneath it.
pub struct UnderlinedSource {
    /// TypeScript puts a blank line first.
    pub follows_blank: bool,
    pub length: usize,
}

impl<'l, 'a> Finding<'l, 'a> {
    pub fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let head = lines.first()?;
        if head.is_blank() || head.mark.part.is_of_diff() {
            return None;
        }
        Self::with_arrow(lines).or_else(|| Self::on_one_line(lines))
    }

    pub fn length(&self) -> usize {
        self.head_length + self.details.len()
    }

    pub fn line(&self) -> &str {
        self.position.split(':').next().unwrap_or_default()
    }

    pub fn has_column(&self) -> bool {
        self.position.contains(':')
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
        let Location {
            path,
            position,
            rest,
        } = Location::parse(place)?;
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
        let mut finding = Self::from_head(&lines[0])?;
        let mut length = 1;
        while let Some(more) = finding.next_details(&lines[length..]) {
            length += more;
        }
        finding.details = &lines[1..length];
        Some(finding)
    }

    /// A line that gives both the place and the message.
    fn from_head(head: &'l Line<'a>) -> Option<Self> {
        let Location {
            path,
            position,
            rest,
        } = Location::parse(head.text.trim_start())?;
        // A mere space after a line number, with no column, is common in other text.
        if rest.starts_with(' ') && !position.contains(':') {
            return None;
        }
        let message = [": ", " - ", " "]
            .iter()
            .find_map(|separator| rest.strip_prefix(separator))?;
        if message.is_empty() || message.starts_with(' ') {
            return None;
        }
        Some(Self {
            head,
            path,
            position,
            message: message.into(),
            head_length: 1,
            details: &[],
        })
    }

    /// How many lines at the start are an excerpt, a note or an indented line of this finding.
    fn next_details(&self, lines: &[Line]) -> Option<usize> {
        let line = lines.first()?;
        let rows = excerpt::rows(lines).len();
        if rows > 0 {
            return Some(rows);
        }
        if let Some(source) = UnderlinedSource::parse(lines) {
            return Some(source.length);
        }
        let belongs = match Finding::from_head(line) {
            Some(other) => other.is_note_on(self),
            None => {
                !line.is_blank()
                    && depth(line) > depth(self.head)
                    && !sets::NOT_DETAIL.is_match(&line.text)
            }
        };
        belongs.then_some(1)
    }

    /// A note with a column is a compiler's, about the diagnostic before it. Mypy's may stand alone.
    fn is_note_on(&self, earlier: &Finding) -> bool {
        let is_same_place = self.path == earlier.path && self.position == earlier.position;
        self.message.starts_with("note: ") && (self.has_column() || is_same_place)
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

impl UnderlinedSource {
    pub fn parse(lines: &[Line]) -> Option<Self> {
        let follows_blank = lines.first()?.is_blank();
        let start = if follows_blank { 1 } else { 0 };
        let [source, underline, ..] = &lines[start..] else {
            return None;
        };
        if source.is_blank()
            || !sets::UNDERLINE.is_match(&underline.text)
            || Finding::from_head(source).is_some()
        {
            return None;
        }
        Some(Self {
            follows_blank,
            length: start + 2,
        })
    }
}

/// Pyright indents with no-break spaces.
fn depth(line: &Line) -> usize {
    line.text.chars().take_while(|c| c.is_whitespace()).count()
}

impl<'t> Location<'t> {
    /// Reads `path:12`, `path:12:5`, `path(12,5)` or `path:[12,5]`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let rest = sets::LOCATION.strip(text)?;
        let located = &text[..text.len() - rest.len()];
        // The path may end in digits too, so it runs on to the next colon or bracket.
        let stem = located.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]-".contains(c));
        let (path, position) =
            located.split_at(stem.len() + located[stem.len()..].find([':', '('])?);
        let position = position
            .trim_matches([':', '(', ')', '[', ']'])
            .replace(',', ":");
        if !position.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        Some(Self {
            path,
            position,
            rest,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Location;

    #[test]
    fn each_compilers_location_is_read() {
        for text in ["a.c:12:5: x", "a.c(12,5): x", "a.c:[12,5]: x"] {
            let Location {
                path,
                position,
                rest,
            } = Location::parse(text).unwrap();
            assert_eq!([path, &position, rest], ["a.c", "12:5", ": x"]);
        }
    }
}
