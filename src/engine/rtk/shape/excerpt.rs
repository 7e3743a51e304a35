//! Source excerpts with a gutter: the lines that are pointed at stay, with the labels of the pointers.

use super::{Step, split_number};
use crate::document::line::{Hold, Line};
use std::fmt;

/// Reduces each code frame, as test runners and bundlers print them, to its failing line.
pub fn apply(lines: &mut Vec<Line>) -> bool {
    super::rewrite(lines, Hold::Kept, |lines| {
        let rows: Vec<Row> = lines.iter().map_while(|line| Row::parse(&line.text)).collect();
        if !rows.iter().any(|row| row.pointed_at || (row.number.is_none() && row.text.contains('^'))) {
            return Some(Step::Skip(rows.len()));
        }
        let indent = lines[..rows.len()].iter().map(Line::indent).min()?;
        let kept = reduce(&rows, "", true).into_iter().map(|row| lines[0].with(format!("{:indent$}{row}", "")));
        Some(Step::Replace(rows.len(), kept.collect()))
    })
}

/// A line that is shown under a message: source, a label or a note.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Detail {
    /// The line number of source, whose text then starts with its sign.
    pub number: Option<String>,
    pub text: String,
}

impl Detail {
    pub fn note(text: impl Into<String>) -> Self {
        Self { number: None, text: text.into() }
    }

    pub fn source(number: &str, sign: char, text: &str) -> Self {
        Self { number: Some(number.into()), text: format!("{sign} {}", text.trim()).trim_end().into() }
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.number.as_deref().unwrap_or_default(), self.text)
    }
}

/// A line of an excerpt: numbered source, or the pointers and labels under it.
pub struct Row<'t> {
    number: Option<&'t str>,
    /// `|` for source, or `+`, `-` or `~` for a line of a suggested edit.
    sign: char,
    pointed_at: bool,
    text: &'t str,
}

impl<'t> Row<'t> {
    pub fn parse(line: &'t str) -> Option<Self> {
        let trimmed = line.trim_start();
        let pointed = trimmed.strip_prefix('>').map(str::trim_start);
        let (number, rest) = split_number(pointed.unwrap_or(trimmed)).unzip();
        let rest = rest.map_or(trimmed, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        let sign = rest.chars().next()?;
        let text = &rest[sign.len_utf8()..];
        let is_edit =
            number.is_some() && matches!(sign, '+' | '-' | '~') && text.chars().next().is_none_or(|next| next == ' ');
        let sign = if sign == '│' { '|' } else { sign };
        (sign == '|' || is_edit).then_some(Self { number, sign, pointed_at: pointed.is_some(), text })
    }

    /// The words beside the pointers, and whether those are the main ones.
    fn label(&self) -> (&'t str, bool) {
        let is_pointer = |word: &&str| !word.is_empty() && word.chars().all(|c| "^~-+|_/\\│─━`".contains(c));
        let mut rest = self.text.trim();
        while let Some(word) = rest.split(' ').next().filter(is_pointer) {
            rest = rest[word.len()..].trim_start();
        }
        let main = self.text[..self.text.trim_end().len() - rest.len()].contains('^');
        // The pointers of another label may share the row, further right.
        while let Some((before, _)) = rest.rsplit_once("  ").filter(|(_, word)| is_pointer(word)) {
            rest = before.trim_end();
        }
        (rest, main)
    }
}

/// The rows worth reading. `own_line` is the diagnostic's line number; without `source` only its main labels stay.
pub fn reduce(rows: &[Row], own_line: &str, source: bool) -> Vec<Detail> {
    let mut kept = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let Some(number) = row.number else {
            match row.label() {
                ("", _) => {}
                (label, _) if label.starts_with("help: ") => kept.push(Detail::note(label)),
                (label, true) => kept.push(Detail::note(format!("^ {label}"))),
                (label, false) if source => kept.push(Detail::note(format!("- {label}"))),
                _ => {}
            }
            continue;
        };
        let underlined = rows.get(at + 1).is_some_and(|next| next.number.is_none() && !next.text.trim().is_empty());
        let opens_span = row.text.starts_with(" / ");
        if source && (underlined || opens_span || row.pointed_at || row.sign != '|' || number == own_line) {
            let text = if opens_span { &row.text[2..] } else { row.text.strip_prefix(" | ").unwrap_or(row.text) };
            kept.push(Detail::source(number, row.sign, text));
        }
    }
    kept
}
