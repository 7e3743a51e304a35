//! Colours where nothing else says what they mean.

use crate::{pattern::sets, text::line::Line};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{hash::BuildHasher, ops::Range};

/// One word that is red this often is what a search found.
const FEWEST_HIGHLIGHTS: usize = 3;
/// Signs and drawing say what they mean themselves.
const DRAWING: &str = "+-|/\\*=#─━│\r";
/// Opens a terminal's hyperlink (OSC 8). Its options, a semicolon and its target follow.
const LINK: &str = "\x1b]8;";

#[derive(Clone, Copy, PartialEq)]
enum Colour {
    Red,
    Green,
    Yellow,
    Struck,
    /// Dim or grey, as what is switched off is.
    Faint,
    /// Reverse video, as on the chosen item of a menu.
    Reversed,
    /// Any other colour or background, as a hash of its code.
    Other(u64),
    Plain,
}

/// Text in one colour, as a range of its line.
struct Span {
    colour: Colour,
    /// Bold, in italics or underlined.
    is_emphasised: bool,
    range: Range<usize>,
}

/// Writes a change that only colour shows as git's word diff does: `[-30-]{+60+}`.
pub fn spell_out(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    let mut at = 0;
    while at < lines.len() {
        let (length, is_word_diff) = coloured_hunk(&lines[at..]).unwrap_or((0, false));
        let hunk = at + 1..at + 1 + length;
        if is_word_diff {
            for line in &mut lines[hunk.clone()] {
                bracket(line);
            }
        } else if has_red(&lines[at].text) && has_glued_change(&lines[at].text) {
            bracket(&mut lines[at]);
        }
        at = hunk.end;
    }
    lines
}

/// Whether the escapes may be all that tells things apart: the same text comes in two colours, some is struck out, red,
/// yellow, reverse video or emphasis stands with no word of trouble beside it, a whole line is faint, or a line has a bar,
/// a link or text that the cursor puts in its place.
pub fn may_be_the_meaning(text: &str) -> bool {
    let mut colours: FxHashMap<&str, Colour> = FxHashMap::default();
    let mut alarms: FxHashMap<&str, usize> = FxHashMap::default();
    for line in text.lines().filter(|line| line.contains('\x1b')) {
        let spans = spans(line);
        if hides_link(line)
            || has_divided_bar(line, &spans)
            || is_doubtful_change(line, &spans)
            || is_faint(line, &spans)
            || sets::PLACED_TEXT.is_match(line)
        {
            return true;
        }
        let mut is_explained_here = None;
        for span in spans {
            let words = line[span.range].trim();
            let is_emphasis = span.colour == Colour::Plain
                && span.is_emphasised
                && words.contains(char::is_alphanumeric);
            if is_emphasis
                && !is_diff_header(words)
                && !*is_explained_here.get_or_insert_with(|| is_explained(line))
            {
                *alarms.entry(words).or_default() += 1;
            }
            // Spaces on a coloured background are a swatch.
            let is_drawing = !words.is_empty() && words.chars().all(|c| DRAWING.contains(c));
            let is_spacing = words.is_empty() && !matches!(span.colour, Colour::Other(_));
            if span.colour == Colour::Plain || is_drawing || is_spacing {
                continue;
            }
            let earlier = colours.insert(words, span.colour);
            if span.colour == Colour::Struck || earlier.is_some_and(|old| old != span.colour) {
                return true;
            }
            if matches!(span.colour, Colour::Red | Colour::Yellow | Colour::Reversed)
                && !sets::COMMIT_HASH.is_match(words)
                && !*is_explained_here.get_or_insert_with(|| is_explained(line))
            {
                *alarms.entry(words).or_default() += 1;
            }
        }
        if alarms.len() > 1 {
            return true;
        }
    }
    alarms
        .iter()
        .any(|(words, &count)| count < FEWEST_HIGHLIGHTS || !words.contains(char::is_alphabetic))
}

/// Whether the line has words, and all are faint.
fn is_faint(line: &str, spans: &[Span]) -> bool {
    let mut worded = spans
        .iter()
        .filter(|span| line[span.range.clone()].contains(char::is_alphanumeric))
        .peekable();
    worded.peek().is_some() && worded.all(|span| span.colour == Colour::Faint)
}

/// Whether a link has a target that its text does not show. A local file's link only repeats the file's name.
fn hides_link(line: &str) -> bool {
    line.split(LINK).skip(1).any(|link| {
        let (_, rest) = link.split_once(';').unwrap_or_default();
        let (target, shown) = rest.split_once(['\x07', '\x1b']).unwrap_or_default();
        !target.is_empty() && !target.starts_with("file:") && !shown.contains(target)
    })
}

/// Whether a bar is drawn in one character, and only colour says where its parts meet. A meter has a number for that.
fn has_divided_bar(line: &str, spans: &[Span]) -> bool {
    let is_divided = |[left, right]: &[Span; 2]| {
        let Some(stroke) = line[right.range.clone()].chars().next() else {
            return false;
        };
        let is_padding = stroke == ' ' && [left.colour, right.colour].contains(&Colour::Plain);
        let is_stroke = |span: &Span| line[span.range.clone()].chars().all(|c| c == stroke);
        left.colour != right.colour
            && !stroke.is_alphanumeric()
            && !is_padding
            && is_stroke(left)
            && is_stroke(right)
    };
    spans.array_windows().any(is_divided) && !line.trim_end().contains('\r') && !line.contains('%')
}

/// Red that touches green reads as a change. With more of either on the line, they may as well be a label and counts.
fn is_doubtful_change(line: &str, spans: &[Span]) -> bool {
    let changes = spans
        .array_windows()
        .filter(|pair| is_glued_change(line, pair))
        .count();
    let is_red_or_green = |span: &&Span| matches!(span.colour, Colour::Red | Colour::Green);
    changes > 0 && spans.iter().filter(is_red_or_green).count() > 2 * changes
}

fn is_explained(line: &str) -> bool {
    let plain = anstream::adapter::strip_str(line).to_string();
    plain.trim_start().starts_with('-') || sets::TROUBLE.is_match(&plain) || has_glued_change(line)
}

/// Git prints these in bold.
fn is_diff_header(words: &str) -> bool {
    words.starts_with("diff --") || words.starts_with("+++ ") || sets::DIFF_DETAIL.is_match(words)
}

fn has_red(text: &str) -> bool {
    memchr::memchr(0x1b, text.as_bytes()).is_some()
        && ["31m", "91m", "[31;"]
            .iter()
            .any(|code| text.contains(code))
}

/// How many lines follow a coloured hunk header at the start, and whether they lack the signs of a unified diff.
fn coloured_hunk(lines: &[Line]) -> Option<(usize, bool)> {
    let starts_with = |line: &Line, word: &str| {
        line.text.starts_with('\x1b')
            && line
                .text
                .split_once('m')
                .is_some_and(|(_, text)| text.starts_with(word))
    };
    if !starts_with(&lines[0], "@@ -") {
        return None;
    }
    let count = |side: &str| {
        side.split_once(',')
            .and_then(|(_, count)| count.parse().ok())
            .unwrap_or(1usize)
    };
    let mut counts = lines[0].text.split(' ').skip(1).map(count);
    // A line of context counts on both sides.
    let mut left = counts.next()?.saturating_add(counts.next()?);
    let is_header = |line: &Line| {
        ["@@ -", "diff ", "commit "]
            .iter()
            .any(|word| starts_with(line, word))
    };
    let most = lines[1..]
        .iter()
        .take(left)
        .take_while(|line| !is_header(line))
        .count();
    for (length, line) in lines[1..=most].iter().enumerate() {
        if left == 0 {
            return Some((length, false));
        }
        let Some(sides) = sides_of(&line.text) else {
            return Some((most, true));
        };
        left = left.saturating_sub(sides);
    }
    Some((most, false))
}

/// In how many of the two files a line of a unified diff is, or `None` if it is no such line.
fn sides_of(text: &str) -> Option<usize> {
    let spans = spans(text);
    let first = spans.first()?;
    let has_change = spans
        .iter()
        .any(|span| matches!(span.colour, Colour::Red | Colour::Green));
    match (text.as_bytes()[first.range.start], first.colour) {
        (b'\\', _) => Some(0),
        (b' ', _) if !has_change => Some(2),
        (b'-', Colour::Green) | (b'+', Colour::Red) | (_, Colour::Plain) => None,
        (b'-' | b'+', _) => Some(1),
        _ => None,
    }
}

/// Whether a red word touches a green one, so that they would read as one.
fn has_glued_change(text: &str) -> bool {
    spans(text)
        .array_windows()
        .any(|pair| is_glued_change(text, pair))
}

fn is_glued_change(text: &str, [left, right]: &[Span; 2]) -> bool {
    matches!(
        (left.colour, right.colour),
        (Colour::Red, Colour::Green) | (Colour::Green, Colour::Red)
    ) && text[left.range.clone()].ends_with(char::is_alphanumeric)
        && text[right.range.clone()].starts_with(char::is_alphanumeric)
}

fn bracket(line: &mut Line) {
    let mut text = String::new();
    let mut copied = 0;
    for span in spans(&line.text) {
        let (open, close) = match span.colour {
            Colour::Red => ("[-", "-]"),
            Colour::Green => ("{+", "+}"),
            _ => continue,
        };
        text.extend([
            &line.text[copied..span.range.start],
            open,
            &line.text[span.range.clone()],
            close,
        ]);
        copied = span.range.end;
    }
    text.push_str(&line.text[copied..]);
    line.text = text.into();
}

/// The text between the escapes of a line.
fn spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut colour = Colour::Plain;
    let mut is_emphasised = false;
    let mut start = 0;
    while start < text.len() {
        let end = text[start..]
            .find("\x1b[")
            .map_or(text.len(), |length| start + length);
        if start < end {
            spans.push(Span {
                colour,
                is_emphasised,
                range: start..end,
            });
        }
        let sequence = text.get(end + 2..).unwrap_or_default();
        let Some(length) = sequence.find(|c: char| c.is_ascii_alphabetic()) else {
            break;
        };
        if sequence[length..].starts_with('m') {
            colour = colour_after(&sequence[..length], colour);
            is_emphasised = is_emphasised_after(&sequence[..length], is_emphasised);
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
            33 | 93 => colour = Colour::Yellow,
            2 if colour == Colour::Plain => colour = Colour::Faint,
            90 => colour = Colour::Faint,
            22 if colour == Colour::Faint => colour = Colour::Plain,
            7 => colour = Colour::Reversed,
            27 if colour == Colour::Reversed => colour = Colour::Plain,
            9 => return Colour::Struck,
            0 | 39 | 49 => colour = Colour::Plain,
            // The numbers that follow these name a colour of a larger palette.
            38 | 48 => return Colour::Other(FxBuildHasher.hash_one(parameters)),
            code @ (30..=47 | 90..=107) => colour = Colour::Other(code),
            _ => {}
        }
    }
    colour
}

fn is_emphasised_after(parameters: &str, mut is_emphasised: bool) -> bool {
    for parameter in parameters.split(';') {
        match parameter.parse().unwrap_or(0) {
            1 | 3 | 4 => is_emphasised = true,
            0 | 22..=24 => is_emphasised = false,
            // The numbers that follow these name a colour.
            38 | 48 => break,
            _ => {}
        }
    }
    is_emphasised
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_that_may_carry_a_fact_are_told_from_decoration() {
        for (text, is_meaning) in [
            ("db \x1b[32m###\x1b[31m#######\x1b[0m", true),
            ("\x1b[42m  \x1b[0m\x1b[41m  \x1b[0m db", true),
            ("a.rs | 5 \x1b[32m+++\x1b[31m--\x1b[0m", false),
            ("\x1b[32m━━━\x1b[90m━━━━━━━\x1b[0m 30%", false),
            ("\x1b[42m \x1b[0m web\n\x1b[41m \x1b[0m db", true),
            ("tls\n\x1b[90mgzip\x1b[0m", true),
            ("tls\n- \x1b[2mgzip\x1b[22m", true),
            ("\x1b[2m10:00\x1b[0m ready", false),
            ("bob\x1b[21G7", true),
            ("ann\x1b[2;21H5", true),
            ("\x1b[1G\x1b[2Kready", false),
            ("dev\n\x1b[1mprod\x1b[0m", true),
            ("dev \x1b[0;4mprod\x1b[24m test", true),
            ("\x1b[3mold.rs\x1b[23m new.rs", true),
            ("\x1b[1merror\x1b[0m: no cart", false),
            ("\x1b[1m\x1b[32mready\x1b[0m now", false),
            ("\x1b[38;5;1m\x1b[39mready", false),
            (
                "\x1b[1mdiff --git a/a b/a\x1b[m\n\x1b[1mindex 1f..2e\x1b[m",
                false,
            ),
            ("dev\n\x1b[7mprod\x1b[0m", true),
            ("\x1b[7m FAIL \x1b[27m cart", false),
            (
                "\x1b]8;id=1;https://example.com/7\x1b\\report\x1b]8;;\x1b\\",
                true,
            ),
            (
                "\x1b]8;;https://example.com\x07https://example.com\x1b]8;;\x07",
                false,
            ),
            ("\x1b]8;;file:///home/dev/a.rs\x07a.rs\x1b]8;;\x07", false),
            ("\x1b[32musers\x1b[0m \x1b[31mnone\x1b[32msome\x1b[0m", true),
            ("limit \x1b[31m30\x1b[32m60\x1b[0m", false),
        ] {
            assert_eq!(may_be_the_meaning(text), is_meaning, "{text:?}");
        }
    }

    #[test]
    fn a_word_that_is_red_often_enough_is_a_hit_of_a_search() {
        let hits = |count| "the \x1b[31mcart\x1b[0m is full\n".repeat(count);
        assert!(may_be_the_meaning(&hits(FEWEST_HIGHLIGHTS - 1)));
        assert!(!may_be_the_meaning(&hits(FEWEST_HIGHLIGHTS)));
    }
}
