//! The layout of most compilers: `path:line:column: message`, then indented detail or an excerpt.

use super::parse::{Diagnostic, Parser, line_of, location};
use crate::{
    engine::rtk::{
        filter::Intensity,
        shape::{
            excerpt::{Detail, Row},
            squeeze,
        },
    },
    pattern::sets,
};

/// How far to look for the diagnostic that a chain of includes or instantiations leads to.
const LONGEST_PREAMBLE: usize = 100;
/// How many further lines a wrapped message plausibly takes.
const LONGEST_WRAP: usize = 6;

impl<'l> Parser<'l, '_> {
    pub fn one_line(&mut self) -> Option<()> {
        let preamble = self.preamble();
        let head = self.text(self.at + preamble.len())?;
        let (path, position, rest) = location(head.trim_start())?;
        let message = [": ", " - ", " "].iter().find_map(|separator| rest.strip_prefix(separator))?;
        if message.is_empty() || message.starts_with(' ') || (rest.starts_with(' ') && !position.contains(':')) {
            return None;
        }
        self.at += preamble.len();
        let is_note = message.starts_with("note: ") && self.takes_note(path, &position);
        let source =
            if is_note { self.add_note(path, &position, message) } else { self.open(path, position.clone(), message) };
        self.at += 1;
        if !is_note {
            self.unwrap_message();
        }
        self.body(head, line_of(&position), source);
        self.add_preamble(&preamble, is_note);
        Some(())
    }

    /// The lines in which a C or C++ compiler says how it came to the diagnostic that follows.
    fn preamble(&self) -> Vec<&'l str> {
        let mut lines = Vec::new();
        while let Some(text) = self.text(self.at + lines.len()).filter(|_| lines.len() < LONGEST_PREAMBLE) {
            if !(sets::PREAMBLE.is_match(text) || (!lines.is_empty() && Row::parse(text).is_some())) {
                break;
            }
            lines.push(text);
        }
        lines
    }

    /// Keeps the steps that are in the project. The enclosing function and a note's includes follow from the location.
    fn add_preamble(&mut self, preamble: &[&str], of_note: bool) {
        for step in preamble.iter().filter(|text| sets::PREAMBLE.is_match(text)).map(|text| text.trim()) {
            let included = step.strip_prefix("In file included from ").or(step.strip_prefix("from "));
            match (included, sets::LIBRARY.is_match(step)) {
                (Some(place), false) if !of_note => {
                    self.note(format!("included from {}", place.trim_end_matches([',', ':'])));
                }
                (Some(_), _) => {}
                _ if sets::ENCLOSING_SCOPE.is_match(step) && self.intensity > Intensity::Minimal => {}
                (None, true) => self.current().library_notes.push(Detail::note(step.replace(":   ", ": "))),
                (None, false) => self.note(step.trim_end_matches([',', ':']).replace(":   ", ": ")),
            }
        }
    }

    /// A note with a column is a compiler's, about the diagnostic before it. Mypy's may stand alone.
    fn takes_note(&self, path: &str, position: &str) -> bool {
        let is_at = |open: &Diagnostic| open.path == path && open.position == position;
        self.found.last().is_some_and(|open| position.contains(':') || is_at(open))
    }

    /// Adds a note to the open diagnostic, and says whether its source line is to be shown.
    fn add_note(&mut self, path: &str, position: &str, message: &str) -> bool {
        let library = sets::LIBRARY.is_match(path);
        let is_reason = message.starts_with("note:  ");
        let counted = (library && sets::ROUTINE_NOTE.is_match(message)) || (is_reason && self.in_library_note);
        self.in_library_note = counted;
        let open = self.current();
        let same_place = open.path == path.trim_start_matches("./") && open.position == position;
        let message = format!("note: {}", message["note:".len()..].trim());
        let note = Detail::note(if same_place { message } else { format!("{path}:{position}: {message}") });
        if counted { &mut open.library_notes } else { &mut open.details }.push(note);
        self.shows_source() && !library && !counted
    }

    /// `mypy --pretty` wraps a message at the margin, above its indented source line.
    fn unwrap_message(&mut self) {
        let is_wrapped = |text: &&str| !text.is_empty() && depth(text) == 0 && location(text).is_none();
        let rest: Vec<&str> = (self.at..).map_while(|at| self.text(at).filter(is_wrapped)).take(LONGEST_WRAP).collect();
        let end = self.at + rest.len();
        if self.text(end).is_some_and(|source| source.starts_with("    ") && !sets::UNDERLINE.is_match(source))
            && self.text(end + 1).is_some_and(|under| sets::UNDERLINE.is_match(under))
            && rest.last().is_some_and(|last| last.ends_with(']'))
        {
            self.current().message += &format!(" {}", squeeze(&rest.join(" ")));
            self.at = end;
        }
    }

    fn body(&mut self, head: &str, own_line: &str, source: bool) {
        let start = self.at;
        loop {
            let (end, next) = (self.at, self.next_filled());
            let Some(text) = self.text(next) else { return };
            self.at = next;
            if self.text(next + 1).is_some_and(|under| sets::UNDERLINE.is_match(under)) && Row::parse(text).is_none() {
                // TypeScript numbers the source line, without a gutter.
                let numbered = text.trim_start().strip_prefix(own_line).filter(|rest| rest.starts_with(' '));
                let quoted = match numbered.or((next == start).then_some(text)) {
                    Some(code) => Detail::source(own_line, '|', code),
                    None => Detail::note(text.trim()),
                };
                self.current().details.extend(source.then_some(quoted));
                self.at += 2;
            } else if !self.excerpt(own_line, source) {
                let starts_another = location(text.trim_start()).is_some_and(|(.., rest)| !rest.is_empty());
                if depth(text) <= depth(head)
                    || starts_another
                    || sets::NOT_DETAIL.is_match(text)
                    || (next > end && depth(text) > 4)
                {
                    self.at = end;
                    return;
                }
                self.note(text.trim());
                self.at += 1;
            }
        }
    }
}

/// Pyright indents with no-break spaces.
fn depth(text: &str) -> usize {
    text.chars().take_while(|c| c.is_whitespace()).count()
}
