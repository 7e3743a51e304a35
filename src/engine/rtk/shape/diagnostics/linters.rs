//! Layouts that linters have of their own.

use super::parse::{Parser, line_of, location};
use crate::{
    engine::rtk::shape::{excerpt::Detail, squeeze},
    pattern::sets,
};

/// How far a message of several lines plausibly runs.
const LONGEST_MESSAGE: usize = 60;

impl<'l> Parser<'l, '_> {
    /// ESLint's layout: a path, then indented rows of `line:column  severity  message  rule`.
    pub fn listed(&mut self) -> Option<()> {
        let path = self.text(self.at).filter(|path| is_heading(path))?;
        let first = self.text(self.at + 1).filter(|first| first.starts_with(' '))?;
        if first.trim_start().strip_prefix(path).is_some_and(|rest| rest.starts_with(':')) {
            // The rows name the file themselves.
            self.at += 1;
            return self.one_line().or_else(|| {
                self.at -= 1;
                None
            });
        }
        let row = |text: &'l str| text.trim_start().split_once("  ").filter(|_| sets::LISTED_DIAGNOSTIC.is_match(text));
        let rows: Vec<_> = self.lines[self.at + 1..].iter().map_while(|line| row(&line.text)).collect();
        if rows.is_empty() || self.list_continues(self.at + 1 + rows.len()) {
            return None;
        }
        self.at += 1;
        for (position, message) in rows {
            let cells: Vec<&str> = message.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
            let message = match cells[..] {
                [severity, text, rule] => format!("{severity}: {text} ({})", rule.trim_matches(['(', ')'])),
                _ => cells.join(" "),
            };
            self.open(path, position.into(), &message);
            self.at += 1;
        }
        Some(())
    }

    /// Whether a message runs on past `end`. What follows it would be parted from its file by regrouping.
    fn list_continues(&self, end: usize) -> bool {
        let after = &self.lines[end..];
        match after.iter().take(LONGEST_MESSAGE).position(|line| sets::LISTED_DIAGNOSTIC.is_match(&line.text)) {
            Some(row @ 1..) => !is_heading(&after[row - 1].text),
            _ => after.first().is_some_and(|line| !line.is_blank() && line.text.contains("  ")),
        }
    }

    /// ShellCheck's layout: `In path line N:`, the source line, and a pointer with a message for each finding.
    pub fn annotated(&mut self) -> Option<()> {
        let (path, line) = self.text(self.at)?.strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
        let source = self.text(self.at + 1)?;
        let finding = |text: &'l str| text.trim_start().strip_prefix("^-")?.split_once(' ').map(|(_, message)| message);
        finding(self.text(self.at + 2)?)?;
        self.at += 2;
        let mut last_error = None;
        while let Some(message) = self.text(self.at).and_then(finding) {
            if self.open(path, format!("{line}:{}", self.lines[self.at].indent() + 1), message) {
                self.current().details.push(Detail::source(line, '|', source));
                last_error = Some(self.found.len() - 1);
            }
            self.at += 1;
        }
        let next = self.next_filled();
        if self.text(next).is_some_and(|text| text.trim_end() == "Did you mean:") {
            let fix: Vec<_> = self.lines[next + 1..].iter().take_while(|line| !line.is_blank()).collect();
            self.at = next + 1 + fix.len();
            if let Some(error) = last_error {
                let fix = fix.iter().map(|line| Detail::note(format!("did you mean: {}", line.text.trim())));
                self.found[error].details.extend(fix);
            }
        }
        Some(())
    }

    /// Biome's layout: the location and the rule on a ruled line, then the message, excerpts and advice, indented.
    pub fn boxed(&mut self) -> Option<()> {
        let (path, position, rest) = location(self.text(self.at).filter(|text| text.ends_with('━'))?)?;
        let (sign, message) = self.text(self.at + 2)?.strip_prefix("  ")?.split_once(' ')?;
        let severity = match sign {
            "×" | "✖" => "error",
            "!" | "⚠" => "warning",
            "i" | "ℹ" => "info",
            _ => return None,
        };
        let rule = squeeze(rest.trim_end_matches('━'));
        let source = self.open(path, position.clone(), &format!("{severity}: {message} ({rule})"));
        self.at += 3;
        let is_inside = |text: &&str| text.starts_with("  ") && !sets::NOT_DETAIL.is_match(text);
        while let Some(text) = self.text(self.next_filled()).filter(is_inside) {
            self.at = self.next_filled();
            let is_edit = sets::BOXED_EDIT.is_match(text);
            if !is_edit && self.excerpt(line_of(&position), source) {
                continue;
            }
            match text.split_once('│').filter(|_| is_edit) {
                Some((_, edit)) if source && matches!(edit.trim_end().get(..3), Some(" + " | " - ")) => {
                    self.note(edit.trim())
                }
                Some(_) => {}
                None => self.note(text.trim()),
            }
            self.at += 1;
        }
        Some(())
    }
}

fn is_heading(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(' ') && !text.contains("  ")
}
