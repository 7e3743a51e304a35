//! What a terminal would be left showing: no colours, and only the last frame of each redraw.
//!
//! Decoding loses no text. Every frame becomes a line, and those that were erased are then proposed as noise.

mod colour;
mod literal;
mod screen;
mod width;

pub use colour::may_be_the_meaning as colour_may_be_the_meaning;

use super::{
    Job,
    edit::{Edit, Gist},
    sheet::Sheet,
    words::words,
};
use crate::{
    document::{
        account::{Account, Action, Loss},
        content::{Content, looks_like_file},
    },
    pattern::sets,
    text::line::{Hold, Line, Part},
};
use anstream::adapter::strip_str;
use rustc_hash::FxHashMap;
use screen::{Fate, Frame};
use std::ops::RangeInclusive;

/// No terminal is this wide, so an erased frame that is longer also held rows that had scrolled up.
const WIDEST_ROW: usize = 400;

/// A file that merely holds escapes has them on fewer than one line in this many.
const LINES_PER_CONTROL: usize = 4;

/// How much of a text was written for a terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Screen {
    Unused,
    Some,
    /// So many lines have controls that the line ends are a terminal's too.
    Whole,
}

pub fn has_controls(text: &str) -> bool {
    memchr::memchr3(0x1b, b'\r', 0x08, text.as_bytes()).is_some()
}

/// Makes the sheet, with the controls decoded unless the text is a file that merely holds a few.
pub fn read<'a>(lines: Vec<Line<'a>>, job: &Job, mut account: Account) -> (Sheet<'a>, Screen) {
    let is_plain = !lines.iter().any(|line| has_controls(&line.text));
    let literal = if is_plain {
        Vec::new()
    } else {
        literal::lines(&lines, job)
    };
    let is_controlled =
        |(line, is_literal): &(&Line, &bool)| !**is_literal && has_controls(&line.text);
    let controlled = lines.iter().zip(&literal).filter(is_controlled).count();
    let screen =
        if controlled == 0 || job.content == Content::Mixed || has_only_bare_escapes(&lines) {
            Screen::Unused
        } else if controlled * LINES_PER_CONTROL > lines.len() {
            Screen::Whole
        } else if looks_like_file(lines.iter().map(|line| &*line.text)) {
            Screen::Unused
        } else {
            Screen::Some
        };
    if screen == Screen::Unused {
        return (Sheet::new(lines, job.cuts, account), screen);
    }

    if account.is_detailed() {
        for (line, _) in lines.iter().zip(&literal).filter(is_controlled) {
            account.record_range(
                Action::Noise,
                &"terminal codes",
                line.mark.origin,
                line.mark.origin,
            );
        }
    }
    // With no line feed and no escape, carriage returns end lines, as they do in files from old Macs.
    let ends_lines =
        lines.len() == 1 && !lines[0].text.contains('\x1b') && !is_redrawing(&lines[0].text);
    let frames = screen::decode(colour::spell_out(lines), &literal);
    let edits = if ends_lines {
        Vec::new()
    } else {
        erasures(&frames)
    };
    let mut sheet = Sheet::new(
        frames.into_iter().map(|frame| frame.line).collect(),
        job.cuts,
        account,
    );
    sheet.apply(edits);
    if sheet.account().loss == Loss::Noise {
        // Every word of the frames that went is still there.
        sheet.account().loss = Loss::Nothing;
    }
    (sheet, screen)
}

/// A program that writes for a terminal uses its sequences. Escapes that begin none are keys, as in an editor's macros.
fn has_only_bare_escapes(lines: &[Line]) -> bool {
    let has = |code: &str| lines.iter().any(|line| line.text.contains(code));
    has("\x1b") && !has("\x1b[") && !has("\x1b]")
}

/// Gives lines that no rule knows their colours back, if those may be all that tells them apart.
pub fn restore_telling_colours<'a>(
    lines: &mut [Line<'a>],
    printed: &[Line<'a>],
    reports: &[RangeInclusive<u32>],
) {
    let first = printed.first().map_or(0, |line| line.mark.origin);
    let mut unknown = Vec::new();
    let mut is_in_report = false;
    for line in lines {
        let goes_on = is_in_report && (line.indent() > 0 || line.is_blank());
        is_in_report = goes_on
            || reports
                .iter()
                .any(|report| report.contains(&line.mark.origin));
        let Some(coloured) = printed.get(line.mark.origin.wrapping_sub(first) as usize) else {
            continue;
        };
        let is_unknown =
            !is_in_report && line.mark.hold <= Hold::Answer && line.mark.part == Part::Body;
        if is_unknown
            && coloured.text.contains('\x1b')
            && strip_str(&coloured.text).to_string() == line.text
        {
            unknown.push((line, coloured));
        }
    }
    let coloured: Vec<&str> = unknown
        .iter()
        .map(|(_, coloured)| &*coloured.text)
        .collect();
    if colour_may_be_the_meaning(&coloured.join("\n")) {
        for (line, coloured) in unknown {
            line.text = coloured.text.clone();
        }
    }
}

/// Whether a line is a meter that is being drawn again and again.
pub fn is_redrawing(line: &str) -> bool {
    if !line.contains('\r') {
        return false;
    }
    let frames = line.trim_end_matches('\r');
    let last = frames.rsplit('\r').next().unwrap_or(frames);
    let last = strip_str(last).to_string();
    last.trim().is_empty()
        || (is_progress(&last) && (line.contains('\x1b') || sets::METER.is_match(&last)))
}

fn is_progress(text: &str) -> bool {
    sets::PROGRESS.is_match(text) && !sets::DATA_ROW.is_match(text)
}

/// A frame goes if it is progress, or one of a kind that is erased again and again. Others were meant to be read.
fn erasures<'a>(frames: &[Frame<'a>]) -> Vec<Edit<'a, 'static>> {
    let mut erased_kinds: FxHashMap<&str, usize> = FxHashMap::default();
    for frame in frames.iter().filter(|frame| frame.fate == Fate::Erased) {
        *erased_kinds.entry(kind_of(&frame.line)).or_default() += 1;
    }
    let mut edits = Vec::new();
    for (at, Frame { line, fate }) in frames.iter().enumerate() {
        if *fate == Fate::Shown
            || (line.text.len() > WIDEST_ROW && line.text.chars().count() > WIDEST_ROW)
        {
            continue;
        }
        if is_progress(&line.text) {
            edits.push(Edit::noise(
                "redrawn progress",
                Gist::Trouble,
                at..at + 1,
                Vec::new(),
            ));
        } else if *fate == Fate::Erased && erased_kinds[kind_of(line)] > 1 {
            edits.push(Edit::noise(
                "erased status",
                Gist::Words,
                at..at + 1,
                Vec::new(),
            ));
        }
    }
    edits
}

fn kind_of<'l>(line: &'l Line) -> &'l str {
    words(&line.text)
        .find(|word| word.starts_with(char::is_alphabetic))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::{
        document::{Source, account::Account},
        output::{Job, Settings, filter::Catalog},
        text::line,
    };

    pub fn shown(input: &str) -> String {
        let catalog = Catalog::default();
        let settings = Settings::default();
        let source = Source::default();
        let job = Job::new(&catalog, &settings, &source);
        line::join(
            super::read(line::split(input, 1).collect(), &job, Account::default())
                .0
                .lines(),
        )
    }

    #[test]
    fn shows_the_last_frame_and_every_message() {
        for (input, expected) in [
            (
                "\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x07link\x1b]8;;\x07\n",
                "red link\n",
            ),
            ("start\n 10%\r 50%\r100%\n", "start\n100%\n"),
            ("a\nwait 1\nwait 2\n\x1b[2A\x1b[Jdone\n", "a\ndone\n"),
            ("error: disk full\r\x1b[K 20%\n", "error: disk full\n 20%\n"),
            (
                "open \x1b]0;title\nnext \x1b[1mline\n",
                "open \nnext line\n",
            ),
            ("b\x08bo\x08old\n", "bold\n"),
            ("name\x1b[20Gvalue\n", "name value\n"),
            (
                "limit = \x1b[31m30\x1b[m\x1b[32m60\x1b[m\n",
                "limit = [-30-]{+60+}\n",
            ),
        ] {
            assert_eq!(shown(input), expected, "{input:?}");
        }
    }

    #[test]
    fn a_file_keeps_its_escapes_unless_many_lines_have_them() {
        let source = |lines: usize| {
            "let bold = '\x1b[1m';\n".to_string() + &"let count = next();\n".repeat(lines - 1)
        };
        assert!(shown(&source(super::LINES_PER_CONTROL)).contains('\x1b'));
        assert!(!shown(&source(super::LINES_PER_CONTROL - 1)).contains('\x1b'));
    }

    #[test]
    fn an_erased_frame_wider_than_any_terminal_stays() {
        let input = |width: usize| format!("{:.<width$}\r\x1b[Kwait\r\x1b[Kdone\n", "wait ");
        assert_eq!(shown(&input(super::WIDEST_ROW)), "done\n");
        assert!(shown(&input(super::WIDEST_ROW + 1)).starts_with("wait ..."));
    }

    #[test]
    fn a_carriage_return_may_end_a_line() {
        for input in [
            "north 10%\rsouth 20%\r",
            "a\nnorth,10%\rsouth,20%\r",
            "a\n1/3/2024 up\r1/4/2024 up\r",
        ] {
            assert_eq!(shown(input), input.replace('\r', "\n"));
        }
    }

    #[test]
    fn erasing_a_status_row_leaves_the_rows_that_wrapped_above_it() {
        let frame = |rows: &[&str]| {
            rows.iter()
                .map(|row| format!("{row:60}"))
                .collect::<String>()
                + "\r\x1b[2K"
        };
        let input =
            frame(&["0/2"]) + &frame(&["got 7", "1/2"]) + &frame(&["want 8", "", "2/2"]) + "done\n";
        assert_eq!(shown(&input), "got 7\nwant 8\n\ndone\n");
    }
}
