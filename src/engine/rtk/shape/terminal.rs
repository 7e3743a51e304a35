//! What a terminal would be left showing: no colours, and only the last frame of each redraw.

use crate::{
    document::{
        content::looks_like_file,
        line::{Line, Rank},
    },
    pattern::sets,
};
use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use std::borrow::Cow;

pub fn has_controls(text: &str) -> bool {
    memchr::memchr3(0x1b, b'\r', 0x08, text.as_bytes()).is_some()
}

/// Renders the lines unless they are a file that merely holds a control or two.
/// Says whether so many lines have controls that the text must come from a terminal.
pub fn render_if_noisy(lines: &mut Vec<Line>, known_file: bool) -> Option<bool> {
    let controlled = lines.iter().filter(|line| has_controls(&line.text)).count();
    let from_terminal = controlled * 4 > lines.len();
    let is_file = || looks_like_file(lines.iter().map(|line| &*line.text));
    (!known_file && (from_terminal || (controlled > 0 && !is_file()))).then(|| {
        *lines = render(std::mem::take(lines));
        from_terminal
    })
}

fn render(lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let mut screen = Screen { rows: Vec::with_capacity(lines.len()), ..Screen::default() };
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    // In a diff that is not coloured itself, an escape is a part of the file.
    let mut in_diff = vec![false; lines.len()];
    for at in (0..lines.len()).filter(|&at| lines[at].text.starts_with("@@ -")) {
        if !in_diff[at] {
            in_diff[at..at + super::diff::length(&lines[at..])].fill(true);
        }
    }
    for (line, in_diff) in lines.into_iter().zip(in_diff) {
        let blank = line.with("");
        if screen.cursor == screen.rows.len() {
            if in_diff || !has_controls(&line.text) {
                screen.rows.push(line);
                screen.cursor += 1;
                continue;
            }
            screen.rows.push(blank.clone());
        }
        (screen.overwriting, screen.redrawing) = (true, screen.cursor + 1 < screen.rows.len());
        // CAN ends a sequence that was left open, which would otherwise swallow the lines that follow.
        line.text.bytes().chain([0x18]).for_each(|byte| parser.advance(&mut screen, byte));
        screen.end_frame();
        screen.rows[screen.cursor].mark = blank.mark;
        screen.cursor += 1;
    }
    screen.rows
}

#[derive(Default)]
struct Screen<'a> {
    rows: Vec<Line<'a>>,
    cursor: usize,
    /// The cursor is at the start of the row.
    overwriting: bool,
    /// The cursor has moved up, so the rows from here on are a frame that is being replaced.
    redrawing: bool,
    /// The progress that the current frame is being written over.
    overwritten: Option<String>,
}

impl Screen<'_> {
    /// Clears the row. Text that is not progress was meant to be read, so it moves to a row of its own.
    fn clear_row(&mut self, erased: bool) {
        let old = std::mem::take(&mut self.rows[self.cursor].text);
        if self.redrawing || old.trim().is_empty() {
            return;
        }
        match (erased, sets::PROGRESS.is_match(&old)) {
            (true, is_progress) if is_progress || Rank::of(&old) != Rank::Failure => {}
            (false, true) => self.overwritten = Some(old.into()),
            _ => self.keep(old.into()),
        }
    }

    /// What a frame is much too short to cover was more than progress.
    fn end_frame(&mut self) {
        const SLACK: usize = 20;
        if let Some(old) =
            self.overwritten.take().filter(|old| old.trim_end().chars().count() > self.row().chars().count() + SLACK)
        {
            self.keep(old);
        }
    }

    fn keep(&mut self, text: String) {
        self.rows.insert(self.cursor, self.rows[self.cursor].with(text));
        self.cursor += 1;
    }

    fn row(&mut self) -> &mut String {
        Cow::to_mut(&mut self.rows[self.cursor].text)
    }
}

impl Perform for Screen<'_> {
    fn print(&mut self, character: char) {
        if std::mem::take(&mut self.overwriting) {
            self.clear_row(false);
        }
        self.row().push(character);
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\r' => {
                self.end_frame();
                self.overwriting = true;
            }
            0x08 => _ = self.row().pop(),
            b'\t' | 0x00..=0x06 | 0x1c..=0x1f => self.print(char::from(control)),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, private: &[u8], _: bool, action: u8) {
        let first = parameters.iter().next().map_or(0, |parameter| usize::from(parameter[0]));
        match action {
            _ if !private.is_empty() => {}
            b'A' | b'F' => {
                self.cursor = self.cursor.saturating_sub(first.max(1));
                (self.overwriting, self.redrawing) = (true, true);
            }
            b'B' | b'E' => self.cursor = (self.cursor + first.max(1)).min(self.rows.len() - 1),
            b'C' => self.print(' '),
            b'D' | b'G' if action == b'D' && first >= self.row().len() || action == b'G' && first <= 1 => {
                self.overwriting = true;
            }
            b'K' if first > 0 || self.overwriting => self.clear_row(true),
            b'K' => self.overwritten = None,
            b'J' if first == 0 => {
                self.rows.truncate(self.cursor + 1);
                if self.overwriting {
                    self.clear_row(true);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::document::line;

    #[test]
    fn shows_the_last_frame_and_every_message() {
        for (input, shown) in [
            ("\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x07link\x1b]8;;\x07\n", "red link\n"),
            (" 10%\r 50%\r100%\n", "100%\n"),
            ("a\nwait\nmore\n\x1b[2A\x1b[Jdone\n", "a\ndone\n"),
            ("first entry\rsecond entry\r", "first entry\nsecond entry\n"),
            ("error: disk full\r\x1b[K 20%\n", "error: disk full\n 20%\n"),
            ("open \x1b]0;title\nnext \x1b[1mline\n", "open \nnext line\n"),
            (
                " 10% and then the body of the answer, at length\r100%\n",
                " 10% and then the body of the answer, at length\n100%\n",
            ),
            ("b\x08bo\x08old\n", "bold\n"),
        ] {
            assert_eq!(line::join(&super::render(line::split(input, 1).collect())), shown, "{input:?}");
        }
    }
}
