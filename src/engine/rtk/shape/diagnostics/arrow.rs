//! The layout of rustc and Ruff: the message, `--> path:line:column`, an excerpt, and notes up to a blank line.

use super::parse::{Parser, line_of, location};
use crate::pattern::sets;

impl Parser<'_, '_> {
    pub fn arrow(&mut self) -> Option<()> {
        let (path, position, _) = location(self.text(self.at + 1)?.trim_start().strip_prefix("--> ")?)?;
        let error = self.open(path, position.clone(), self.text(self.at)?);
        self.at += 2;
        let (mut source, mut own_line) = (error, line_of(&position));
        while let Some(text) = self.text(self.at) {
            if self.excerpt(own_line, source) {
                continue;
            }
            let trimmed = text.trim();
            let is_note = ["help: ", "note: ", "info: "].iter().any(|kind| text.starts_with(kind));
            if trimmed.is_empty() || !(is_note || text.starts_with("  ") || trimmed.starts_with("--> ")) {
                break;
            }
            self.at += 1;
            if let Some(elsewhere) = trimmed.strip_prefix("--> ").or(trimmed.strip_prefix("::: ")) {
                let library = sets::LIBRARY.is_match(elsewhere);
                (source, own_line) = (error && !library && self.notes_shown.insert(elsewhere), "");
                // A dependency is named by its path; the standard library's is no help to anyone.
                let place = match elsewhere.split_once("/library/").filter(|_| library) {
                    Some((_, inside)) => format!("at {inside}"),
                    None => format!("at {elsewhere}"),
                };
                match self.current().details.last_mut().filter(|_| trimmed.starts_with('-')) {
                    Some(note) => note.text += &format!(" {place}"),
                    None => self.note(place),
                }
            } else if is_note && sets::BARE_HELP.is_match(text) {
                // The suggested code is all that this help has to say.
                source = true;
                self.note(trimmed);
            } else {
                source = if is_note { error } else { source };
                if source || !trimmed.starts_with("- ") {
                    self.note(trimmed.trim_start_matches("= "));
                }
            }
        }
        Some(())
    }
}
