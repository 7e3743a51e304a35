//! Red and green where nothing else says what they mean.

use crate::{document::line::Line, pattern::sets};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Colour {
    Red,
    Green,
    Other,
}

/// Text in one colour, as a range of its line.
struct Span {
    colour: Colour,
    range: Range<usize>,
}

/// Writes a change that only colour shows as git's word diff does: `[-30-]{+60+}`.
pub fn spell_out(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let mut at = 0;
    while at < lines.len() {
        let hunk = at + 1..at + 1 + coloured_hunk_length(&lines[at..]);
        if lines[hunk.clone()].iter().any(|line| has_unsigned_change(&line.text)) {
            lines[hunk.clone()].iter_mut().for_each(bracket);
        } else if has_red(&lines[at].text) && has_glued_change(&lines[at].text) {
            bracket(&mut lines[at]);
        }
        at = hunk.end;
    }
    lines
}

/// Whether some words are red and others green, with nothing beside the red ones to say that they are bad.
pub fn may_be_the_meaning(text: &str) -> bool {
    if !has_red(text) {
        return false;
    }
    let mut has_bare_red = false;
    let mut has_green = false;
    for line in text.lines().filter(|line| line.contains('\x1b')) {
        let spans = spans(line);
        let is_coloured = |colour| spans.iter().any(|span| span.colour == colour && has_words(line, span));
        has_green |= is_coloured(Colour::Green);
        if !has_bare_red && is_coloured(Colour::Red) && !has_glued_change(line) {
            let plain = anstream::adapter::strip_str(line).to_string();
            has_bare_red = !plain.trim_start().starts_with('-') && !sets::TROUBLE.is_match(&plain);
        }
    }
    has_bare_red && has_green
}

fn has_red(text: &str) -> bool {
    text.contains("31m") || text.contains("91m") || text.contains("[31;")
}

/// How many lines follow a coloured hunk header at the start, up to the next header.
fn coloured_hunk_length(lines: &[Line]) -> usize {
    let starts_with = |line: &Line, word: &str| {
        line.text.starts_with('\x1b') && line.text.split_once('m').is_some_and(|(_, text)| text.starts_with(word))
    };
    if !starts_with(&lines[0], "@@ -") {
        return 0;
    }
    let is_header = |line: &Line| ["@@ -", "diff ", "commit "].iter().any(|word| starts_with(line, word));
    let counts = lines[0].text.split(' ').skip(1).take(2);
    let most: usize =
        counts.map(|side| side.split_once(',').and_then(|(_, count)| count.parse().ok()).unwrap_or(1)).sum();
    lines[1..].iter().take(most).take_while(|line| !is_header(line)).count()
}

/// Whether a line of a hunk has red or green text and no sign in front.
fn has_unsigned_change(text: &str) -> bool {
    let spans = spans(text);
    let is_signed = spans.first().is_some_and(|first| match first.colour {
        Colour::Red => text[first.range.clone()].starts_with('-'),
        Colour::Green => text[first.range.clone()].starts_with('+'),
        Colour::Other => false,
    });
    !is_signed && spans.iter().any(|span| span.colour != Colour::Other)
}

/// Whether a red word touches a green one, so that they would read as one.
fn has_glued_change(text: &str) -> bool {
    spans(text).windows(2).any(|pair| {
        let colours = [pair[0].colour, pair[1].colour];
        colours.contains(&Colour::Red)
            && colours.contains(&Colour::Green)
            && text[pair[0].range.clone()].ends_with(char::is_alphanumeric)
            && text[pair[1].range.clone()].starts_with(char::is_alphanumeric)
    })
}

fn has_words(text: &str, span: &Span) -> bool {
    text[span.range.clone()].contains(char::is_alphanumeric)
}

fn bracket(line: &mut Line) {
    let mut text = String::new();
    let mut copied = 0;
    for span in spans(&line.text) {
        let (open, close) = match span.colour {
            Colour::Red => ("[-", "-]"),
            Colour::Green => ("{+", "+}"),
            Colour::Other => continue,
        };
        text.extend([&line.text[copied..span.range.start], open, &line.text[span.range.clone()], close]);
        copied = span.range.end;
    }
    text.push_str(&line.text[copied..]);
    line.text = text.into();
}

/// The text between the escapes of a line.
fn spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut colour = Colour::Other;
    let mut start = 0;
    while start < text.len() {
        let end = text[start..].find("\x1b[").map_or(text.len(), |length| start + length);
        if start < end {
            spans.push(Span { colour, range: start..end });
        }
        let sequence = text.get(end + 2..).unwrap_or_default();
        let Some(length) = sequence.find(|c: char| c.is_ascii_alphabetic()) else { break };
        if sequence[length..].starts_with('m') {
            colour = colour_after(&sequence[..length], colour);
        }
        start = end + 2 + length + 1;
    }
    spans
}

fn colour_after(parameters: &str, mut colour: Colour) -> Colour {
    for parameter in parameters.split(';') {
        match parameter.parse().unwrap_or(0) {
            31 | 91 => colour = Colour::Red,
            32 | 92 => colour = Colour::Green,
            // The numbers that follow these name a colour of a larger palette.
            38 => return Colour::Other,
            48 => return colour,
            0 | 30..=39 | 90..=97 => colour = Colour::Other,
            _ => {}
        }
    }
    colour
}
