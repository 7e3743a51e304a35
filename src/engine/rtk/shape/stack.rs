//! Stack traces of any language: the project's frames stay, and each run of library frames becomes a count.

use super::{Context, Step};
use crate::{
    document::line::{Hold, Line, Rank, counted},
    engine::rtk::filter::Intensity,
    pattern::sets,
};

/// A frame's own lines: its location, its source line and the markers under that.
const LONGEST_FRAME: usize = 8;

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    super::rewrite(lines, Hold::Kept, |lines| {
        let (mut frames, mut length) = (Vec::new(), 0);
        while let Some(frame) = Frame::parse(&lines[length..]) {
            length += frame.lines.len();
            frames.push(frame);
        }
        let only_library = frames.iter().all(|frame| frame.library);
        if frames.is_empty() || (only_library && context.intensity == Intensity::Minimal) {
            return Some(Step::Skip(length));
        }
        if only_library && frames.len() > 1 {
            // With nothing of the project's to go by, the frame that raised the error is the best lead.
            let innermost = if sets::INNERMOST_LAST.is_match(&lines[0].text) { frames.len() - 1 } else { 0 };
            frames[innermost].library = sets::RUNTIME_FRAME.is_match(&frames[innermost].lines[0].text);
        }
        let mut out = Vec::new();
        let same =
            |a: &Frame, b: &Frame| a.lines.iter().map(|line| &line.text).eq(b.lines.iter().map(|line| &line.text));
        for run in frames.chunk_by(|a, b| (a.library && b.library) || same(a, b)) {
            let first = &run[0].lines[0];
            let note = |note: String| Line {
                text: format!("{}[{note}]", &first.text[..first.indent()]).into(),
                ..first.clone()
            };
            if !run[0].library {
                run[0].write(&mut out);
                out.extend(
                    (run.len() > 1).then(|| note(format!("the same frame {}", counted(run.len() - 1, "more times")))),
                );
            } else {
                let mut count = note(counted(run.len(), "library frames"));
                // Node opens an error's properties on its last frame.
                if run[run.len() - 1].lines[0].text.ends_with(" {") {
                    count.text.to_mut().push_str(" {");
                }
                out.push(count);
            }
        }
        for line in &mut out {
            (line.mark.hold, line.mark.rank) = (Hold::Kept, Rank::Plain);
        }
        Some(Step::Replace(length, out))
    })
}

struct Frame<'l, 'a> {
    lines: &'l [Line<'a>],
    /// The second line, not the first, says where the frame is.
    located_below: bool,
    library: bool,
}

impl<'l, 'a> Frame<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let head = lines.first()?;
        let is_head = sets::FRAME.is_match(&head.text);
        let located_below = lines.get(1).is_some_and(|next| {
            next.indent() > head.indent()
                && sets::FRAME_LOCATION.is_match(&next.text)
                && sets::FRAME_NAME.is_match(&head.text)
        });
        let length = match () {
            _ if located_below => 2,
            _ if is_head && sets::INNERMOST_LAST.is_match(&head.text) => {
                1 + lines[1..].iter().take(LONGEST_FRAME).take_while(|line| line.indent() > head.indent()).count()
            }
            _ if is_head => 1,
            _ => return None,
        };
        let library = sets::LIBRARY.is_match(&lines[usize::from(located_below)].text);
        Some(Self { lines: &lines[..length], located_below, library })
    }

    fn write(&self, out: &mut Vec<Line<'a>>) {
        let [head, rest @ ..] = self.lines else { return };
        if self.located_below {
            let location = rest[0].text.trim().trim_start_matches("at ");
            out.push(head.with(format!("{} at {}", head.text, location.split(" +0x").next().unwrap_or(location))));
        } else {
            out.extend(self.lines.iter().filter(|line| !sets::UNDERLINE.is_match(&line.text)).cloned());
        }
    }
}
