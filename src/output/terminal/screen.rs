//! Follows the cursor, and gives every frame that was drawn with what became of it.

use super::{has_controls, width};
use crate::text::line::Line;
use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use unicode_width::UnicodeWidthChar;

/// A frame that is this much shorter than the one before it leaves too much of that showing to have replaced it.
const SLACK: usize = 20;
/// Ends a sequence that was left open, which would otherwise swallow the lines that follow.
const CANCEL: u8 = 0x18;
const DELETE: u8 = 0x7f;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Shown,
    /// A carriage return, and other text on top. A line end from an old Mac looks the same.
    Overwritten,
    Erased,
}

pub struct Frame<'a> {
    pub line: Line<'a>,
    pub fate: Fate,
}

struct Row<'a> {
    line: Line<'a>,
    /// What the row held before, oldest first.
    earlier: Vec<Frame<'a>>,
    /// The text ran on into the next row.
    is_wrapped: bool,
}

#[derive(Default)]
struct Screen<'a> {
    rows: Vec<Row<'a>>,
    cursor: usize,
    column: usize,
    /// Known only where a program pads its lines to it.
    width: Option<usize>,
    /// The line of input that is being drawn, without its text.
    blank: Option<Line<'a>>,
    /// The cursor is at the start of the row, and this is what printing will do to the row's text.
    pending: Option<Fate>,
    /// An escape has begun and is not known to have ended.
    is_in_sequence: bool,
}

/// Decodes all lines but the `literal` ones.
pub fn decode<'a>(lines: Vec<Line<'a>>, literal: &[bool]) -> Vec<Frame<'a>> {
    let mut screen = Screen {
        rows: Vec::with_capacity(lines.len()),
        width: width::infer(&lines),
        ..Screen::default()
    };
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    for (line, &is_literal) in lines.into_iter().zip(literal) {
        let is_below_all = screen.cursor == screen.rows.len();
        if is_below_all && (is_literal || !has_controls(&line.text)) {
            screen.rows.push(Row::new(line));
            screen.cursor += 1;
            continue;
        }
        // Most lines have only colours, and need no cursor.
        if is_below_all
            && screen.width.is_none()
            && let Some(text) = without_colours(&line.text)
        {
            screen.rows.push(Row::new(line.with(text)));
            screen.cursor += 1;
            continue;
        }
        screen.blank = Some(line.with(""));
        screen.start_row();
        screen.draw(&line.text, &mut parser);
        screen.cursor += 1;
    }
    screen.into_frames()
}

/// `None` if the text has any other control.
fn without_colours(text: &str) -> Option<String> {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = memchr::memchr3(0x1b, b'\r', 0x08, rest.as_bytes()) {
        plain.push_str(&rest[..at]);
        rest = rest[at..]
            .strip_prefix("\x1b[")?
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ';')
            .strip_prefix('m')?;
    }
    Some(plain + rest)
}

impl<'a> Row<'a> {
    fn new(line: Line<'a>) -> Self {
        Self {
            line,
            earlier: Vec::new(),
            is_wrapped: false,
        }
    }

    fn retire(&mut self, fate: Fate) {
        let line = Line {
            text: std::mem::take(&mut self.line.text),
            mark: self.line.mark,
        };
        self.is_wrapped = false;
        if !line.is_blank() {
            self.earlier.push(Frame { line, fate });
        }
    }
}

impl<'a> Screen<'a> {
    /// Puts the cursor at the start of its row, which is added if it is new.
    fn start_row(&mut self) {
        if self.cursor == self.rows.len() {
            self.rows.extend(self.blank.clone().map(Row::new));
        }
        self.column = 0;
        self.pending = Some(Fate::Erased);
    }

    fn draw(&mut self, mut text: &str, parser: &mut Parser) {
        self.is_in_sequence = false;
        while let Some(character) = text.chars().next() {
            // Plain text is copied in one go, unless it may wrap.
            let is_plain = !self.is_in_sequence && self.width.is_none();
            let plain = if is_plain {
                text.bytes()
                    .take_while(|&byte| byte >= b' ' && byte != DELETE)
                    .count()
            } else {
                0
            };
            let (drawn, rest) = text.split_at(plain.max(character.len_utf8()));
            if plain > 0 {
                self.row_to_print_on().push_str(drawn);
            } else {
                self.is_in_sequence |= character == '\x1b';
                for byte in drawn.bytes() {
                    parser.advance(self, byte);
                }
            }
            text = rest;
        }
        parser.advance(self, CANCEL);
    }

    fn row_to_print_on(&mut self) -> &mut String {
        let row = &mut self.rows[self.cursor];
        if let Some(fate) = self.pending.take() {
            row.retire(fate);
            row.line.mark = self
                .blank
                .as_ref()
                .map_or(row.line.mark, |blank| blank.mark);
        }
        row.line.text.to_mut()
    }

    fn erase_row(&mut self) {
        self.rows[self.cursor].retire(Fate::Erased);
    }

    fn into_frames(self) -> Vec<Frame<'a>> {
        let mut frames: Vec<Frame> = Vec::with_capacity(self.rows.len());
        let mut continues = false;
        for mut row in self.rows {
            let is_vacated = row.line.is_blank() && !row.earlier.is_empty();
            let mut next_length = if row.earlier.is_empty() {
                0
            } else {
                row.line.text.chars().count()
            };
            for frame in row.earlier.iter_mut().rev() {
                let length = frame.line.text.trim_end().chars().count();
                if frame.fate == Fate::Overwritten && length > next_length + SLACK {
                    frame.fate = Fate::Shown;
                }
                next_length = frame.line.text.chars().count();
            }
            // A row that is padded to the width ends there. One that is full runs on.
            let runs_on = row.is_wrapped && !row.line.text.ends_with("  ");
            if row.is_wrapped && !runs_on {
                row.line.text = row.line.text.trim_end().to_string().into();
            }
            match frames.last_mut() {
                Some(last) if continues => {
                    last.line.text.to_mut().push_str(&row.line.text);
                    let last = frames.len() - 1;
                    frames.splice(last..last, row.earlier);
                }
                _ => {
                    frames.append(&mut row.earlier);
                    if !is_vacated {
                        frames.push(Frame {
                            line: row.line,
                            fate: Fate::Shown,
                        });
                    }
                }
            }
            continues = runs_on;
        }
        frames
    }
}

impl Perform for Screen<'_> {
    fn print(&mut self, character: char) {
        if let Some(width) = self.width {
            let needed = character.width().unwrap_or(0);
            if self.column + needed > width {
                self.rows[self.cursor].is_wrapped = true;
                self.cursor += 1;
                self.start_row();
            }
            self.column += needed;
        }
        self.row_to_print_on().push(character);
    }

    fn execute(&mut self, control: u8) {
        match control {
            b'\r' => {
                self.column = 0;
                self.pending.get_or_insert(Fate::Overwritten);
            }
            0x08 if self.pending.is_none() => _ = self.rows[self.cursor].line.text.to_mut().pop(),
            b'\t' | 0x00..=0x06 | 0x0b | 0x0c | 0x1c..=0x1f => self.print(char::from(control)),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, private: &[u8], _: bool, action: u8) {
        self.is_in_sequence = false;
        if !private.is_empty() {
            return;
        }
        let first = parameters
            .iter()
            .next()
            .map_or(0, |parameter| usize::from(parameter[0]));
        let row_length = self.rows[self.cursor].line.text.len();
        match action {
            b'A' | b'F' => {
                self.cursor = self.cursor.saturating_sub(first.max(1));
                self.start_row();
            }
            b'B' | b'E' => {
                self.cursor = (self.cursor + first.max(1)).min(self.rows.len() - 1);
                self.start_row();
            }
            b'G' if first <= 1 => self.execute(b'\r'),
            b'D' if first >= row_length => self.execute(b'\r'),
            // Words that are placed apart must not be joined.
            b'C' | b'G' | b'H' | b'f' if row_length > 0 || action == b'C' => self.print(' '),
            b'K' if first > 0 || self.pending.is_some() => self.erase_row(),
            b'K' => {
                // The rest of the frame before is wiped, however long it was.
                if let Some(frame) = self.rows[self.cursor].earlier.last_mut() {
                    frame.fate = Fate::Erased;
                }
            }
            b'J' if first == 0 => {
                if self.pending.is_some() {
                    self.erase_row();
                }
                for mut below in self.rows.split_off(self.cursor + 1) {
                    below.retire(Fate::Erased);
                    self.rows[self.cursor].earlier.append(&mut below.earlier);
                }
            }
            _ => {}
        }
    }
}
