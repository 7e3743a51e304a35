//! Stack traces of any language: the project's frames and the one that threw stay, and each run of library frames
//! becomes a count.

use super::{Context, Found, scan};
use crate::{
    output::{
        edit::{Edit, Gist},
        filter::Intensity,
    },
    pattern::sets,
    text::line::{Hold, Line, Part, Rank, counted},
};

/// A frame's own lines: its location, its source line and the markers under that.
const LONGEST_FRAME: usize = 8;

struct Frame<'l, 'a> {
    lines: &'l [Line<'a>],
    is_library: bool,
}

/// Which end of a trace has the frame that threw.
#[derive(Clone, Copy, PartialEq)]
enum Innermost {
    First,
    Last,
}

pub fn propose<'a>(all: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    scan(all, Hold::Kept, |lines| {
        let mut frames = Vec::new();
        let mut length = 0;
        while let Some(frame) = Frame::parse(&lines[length..]) {
            length += frame.lines.len();
            frames.push(frame);
        }
        let is_all_library = frames.iter().all(|frame| frame.is_library);
        if frames.is_empty() || (is_all_library && context.intensity == Intensity::Minimal) {
            return Some(Found::nothing(length));
        }
        let start = all.element_offset(&lines[0])?;
        let Some(innermost) = innermost(&all[..start], &lines[0], all.get(start + length)) else {
            return Some(Found::nothing(length));
        };
        let thrower = thrower(&frames, innermost);
        if let Some(thrower) = thrower {
            frames[thrower].is_library = false;
        }
        Some(Found {
            length,
            edits: edits(&frames, thrower),
        })
    })
}

/// `None` for Python's frames with neither a heading nor an exception, since profilers list their data in that form.
fn innermost(before: &[Line], first: &Line, after: Option<&Line>) -> Option<Innermost> {
    if !sets::INNERMOST_LAST.is_match(&first.text) {
        return Some(Innermost::First);
    }
    let heading = before.last();
    let heading_says = |words| heading.is_some_and(|line| line.text.contains(words));
    if heading_says("most recent call first") {
        return Some(Innermost::First);
    }
    let is_trace = heading_says("most recent call last")
        || heading.is_some_and(|line| line.mark.part == Part::Title)
        || after
            .is_some_and(|line| sets::TROUBLE.is_match(&line.text) || line.text.starts_with("E "));
    is_trace.then_some(Innermost::Last)
}

/// The innermost frame. Rust and Go begin with the machinery of the panic itself, which is passed over.
fn thrower(frames: &[Frame], innermost: Innermost) -> Option<usize> {
    if innermost == Innermost::Last {
        return Some(frames.len() - 1);
    }
    frames
        .iter()
        .position(|frame| !sets::PANIC_FRAME.is_match(&frame.lines[0].text))
}

fn edits<'a>(frames: &[Frame<'_, 'a>], thrower: Option<usize>) -> Vec<Edit<'a, 'static>> {
    let go_together =
        |a: &Frame, b: &Frame| a.is_library == b.is_library && (a.is_library || a.is_same(b));
    let mut edits = Vec::new();
    let mut start = 0;
    let mut position = 0;
    for run in frames.chunk_by(go_together) {
        let end = start + run.iter().map(|frame| frame.lines.len()).sum::<usize>();
        if run[0].is_library {
            edits.push(Edit::noise(
                "library frames",
                Gist::Trouble,
                start..end,
                vec![count_of(run)],
            ));
        } else if run.len() > 1 {
            let mut with = run[0].lines.to_vec();
            let repeats = counted(run.len() - 1, "more times");
            with.push(note(&run[1].lines[0], &format!("the same frame {repeats}")));
            edits.push(Edit::factor("repeated frames", start..end, with));
        } else if thrower != Some(position) {
            for (at, line) in (start..).zip(run[0].lines) {
                if sets::UNDERLINE.is_match(&line.text) {
                    edits.push(Edit::noise(
                        "underline",
                        Gist::Words,
                        at..at + 1,
                        Vec::new(),
                    ));
                }
            }
        }
        start = end;
        position += run.len();
    }
    edits
}

fn count_of<'a>(run: &[Frame<'_, 'a>]) -> Line<'a> {
    let mut count = note(&run[0].lines[0], &counted(run.len(), "library frames"));
    // Node opens an error's properties on its last frame.
    if run[run.len() - 1].lines[0].text.ends_with(" {") {
        count.text.to_mut().push_str(" {");
    }
    count
}

fn note<'a>(frame: &Line<'a>, words: &str) -> Line<'a> {
    let mut note = frame.with(format!("{}[{words}]", &frame.text[..frame.indent()]));
    note.mark.hold = Hold::Kept;
    note.mark.rank = Rank::Plain;
    note
}

impl<'l, 'a> Frame<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let head = lines.first().filter(|head| !head.mark.part.is_of_diff())?;
        // Rust and Go give the place on a second line.
        let location = lines.get(1).filter(|next| {
            next.indent() > head.indent()
                && sets::FRAME_LOCATION.is_match(&next.text)
                && sets::FRAME_NAME.is_match(&head.text)
        });
        if let Some(location) = location {
            return Some(Self {
                lines: &lines[..2],
                is_library: sets::LIBRARY.is_match(&location.text),
            });
        }
        if !sets::FRAME.is_match(&head.text) {
            return None;
        }
        let mut length = 1;
        if sets::INNERMOST_LAST.is_match(&head.text) {
            let is_source =
                |line: &&Line| line.indent() > head.indent() && !sets::FRAME.is_match(&line.text);
            length += lines[1..]
                .iter()
                .take(LONGEST_FRAME)
                .take_while(is_source)
                .count();
        }
        Some(Self {
            lines: &lines[..length],
            is_library: sets::LIBRARY.is_match(&head.text),
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        self.lines
            .iter()
            .map(|line| &line.text)
            .eq(other.lines.iter().map(|line| &line.text))
    }
}
