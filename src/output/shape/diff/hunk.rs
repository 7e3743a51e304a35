//! One hunk of a unified diff, and the same with less context.

use crate::{
    output::{filter::Intensity, shape::split_number},
    pattern::sets,
    text::line::Line,
};

/// What diff gives unless it is asked for more.
const USUAL_CONTEXT: usize = 3;
/// Between two changes, this many lines cost less than a new header, if no more than one has words.
const LONGEST_BRIDGE: usize = 6;

pub struct Hunk<'l, 'a> {
    header: &'l Line<'a>,
    body: &'l [Line<'a>],
    /// `None` for an incomplete, combined or word diff, which stays as it is.
    start: Option<Sides>,
}

/// A number for the old file and one for the new.
#[derive(Clone, Copy, Default)]
struct Sides {
    old: usize,
    new: usize,
}

impl Sides {
    /// How many lines of each file `lines` stand for.
    fn of(lines: &[Line]) -> Self {
        let mut sides = Self::default();
        for line in lines.iter().filter(|line| !line.text.starts_with('\\')) {
            sides.old += usize::from(!line.text.starts_with('+'));
            sides.new += usize::from(!line.text.starts_with('-'));
        }
        sides
    }
}

impl<'l, 'a> Hunk<'l, 'a> {
    pub fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let (header, rest) = lines
            .split_first()
            .filter(|(header, _)| header.text.starts_with("@@"))?;
        let is_body = |line: &&Line| {
            matches!(
                line.text.bytes().next(),
                None | Some(b' ' | b'+' | b'-' | b'\\')
            )
        };
        if header.text.starts_with("@@@ -") {
            return Some(Self {
                header,
                body: &rest[..rest.iter().take_while(is_body).count()],
                start: None,
            });
        }
        let (old, old_count, after) = range(header.text.strip_prefix("@@ -")?)?;
        let (new, new_count, _) = range(after.strip_prefix(" +")?)?;
        let mut left = Sides {
            old: old_count,
            new: new_count,
        };
        let mut length = 0;
        for line in rest.iter().take_while(is_body) {
            let taken = Sides::of(std::slice::from_ref(line));
            if taken.old > left.old || taken.new > left.new {
                break;
            }
            left = Sides {
                old: left.old - taken.old,
                new: left.new - taken.new,
            };
            length += 1;
        }
        let body = &rest[..length];
        let is_plain = left.old + left.new == 0 && !body.iter().any(marks_words);
        Some(Self {
            header,
            body,
            start: is_plain.then_some(Sides { old, new }),
        })
    }

    pub fn length(&self) -> usize {
        1 + self.body.len()
    }

    pub fn has_extra_context(&self) -> bool {
        let stretches: Vec<&[Line]> = self.body.split(is_changed).collect();
        let ends = [stretches[0], stretches[stretches.len() - 1]];
        ends.iter().any(|end| end.len() > USUAL_CONTEXT)
            || stretches.iter().any(|run| run.len() > 2 * USUAL_CONTEXT)
    }

    /// Hunks with the same changes, less context and true positions. `None` if nothing would go.
    pub fn trimmed(&self, intensity: Intensity) -> Option<Vec<Line<'a>>> {
        let mut start = self.start?;
        let shown = self.shown(intensity);
        if !shown.contains(&true) || !shown.contains(&false) {
            return None;
        }
        let mut out = Vec::new();
        let mut function = self.header.text[2..]
            .split_once("@@")
            .map_or("", |(_, function)| function.trim());
        let mut at = 0;
        for run in shown.chunk_by(|a, b| a == b) {
            let lines = &self.body[at..at + run.len()];
            let count = Sides::of(lines);
            if run[0] {
                let inside = if opens_definition(lines) {
                    ""
                } else {
                    function
                };
                let text = format!(
                    "@@ -{} +{} @@ {inside}",
                    span(start.old, count.old),
                    span(start.new, count.new)
                );
                let mut header = self.header.with(text.trim_end().to_string());
                if !out.is_empty() {
                    header.mark.origin = lines[0].mark.origin;
                }
                out.push(header);
                out.extend_from_slice(lines);
            }
            function = label_after(lines).unwrap_or(function);
            start = Sides {
                old: start.old + count.old,
                new: start.new + count.new,
            };
            at += run.len();
        }
        Some(out)
    }

    /// Which lines stay: the changes, their neighbours, and short stretches between those.
    fn shown(&self, intensity: Intensity) -> Vec<bool> {
        let reach = match intensity {
            Intensity::Minimal => return vec![true; self.body.len()],
            Intensity::Standard => 1,
            Intensity::Aggressive => 0,
        };
        let has_words = |line: &Line| line.text.contains(char::is_alphanumeric);
        let mut shown = Vec::with_capacity(self.body.len());
        for (at, line) in self.body.iter().enumerate() {
            let near = &self.body[at.saturating_sub(reach)..self.body.len().min(at + reach + 1)];
            let is_signed = |line: &Line| line.text.starts_with(['+', '-']);
            // "No newline at end of file" speaks of the line before it.
            let stays = if line.text.starts_with('\\') {
                shown.last() == Some(&true)
            } else {
                is_signed(line) || (has_words(line) && near.iter().any(is_signed))
            };
            shown.push(stays);
        }
        if intensity == Intensity::Standard {
            self.show_enclosing_lines(&mut shown);
        }
        let kept: Vec<usize> = (0..shown.len()).filter(|&at| shown[at]).collect();
        for pair in kept.windows(2) {
            let between = &self.body[pair[0] + 1..pair[1]];
            if between.len() <= LONGEST_BRIDGE
                && between.iter().filter(|line| has_words(line)).count() <= 1
            {
                shown[pair[0]..pair[1]].fill(true);
            }
        }
        shown
    }

    /// A change means little without the key or block that it is in. A definition needs no line, for it becomes the label.
    fn show_enclosing_lines(&self, shown: &mut [bool]) {
        let mut inner_indent = 0;
        for (line, is_shown) in self.body.iter().zip(shown).rev() {
            let source = source_of(line);
            let indent = source.len() - source.trim_start().len();
            if !source.contains(char::is_alphanumeric) {
                continue;
            }
            if is_changed(line) {
                inner_indent = indent;
            } else if indent < inner_indent {
                inner_indent = indent;
                *is_shown |= !sets::DEFINITION.is_match(source);
            }
        }
    }
}

fn is_changed(line: &Line) -> bool {
    line.text.starts_with(['+', '-', '\\'])
}

fn source_of<'l>(line: &'l Line) -> &'l str {
    line.text.get(1..).unwrap_or_default()
}

/// What the lines after these are inside of, if that has changed. Any other line at the margin ends the label.
fn label_after<'l>(lines: &'l [Line]) -> Option<&'l str> {
    let old_side = || {
        lines
            .iter()
            .filter(|line| !line.text.starts_with('+'))
            .map(source_of)
    };
    let opening =
        old_side().rfind(|text| sets::DEFINITION.is_match(text) || sets::SECTION.is_match(text));
    opening.map(str::trim).or_else(|| {
        old_side()
            .any(|text| text.starts_with(char::is_alphabetic))
            .then_some("")
    })
}

/// A stretch that opens with a top-level definition is not inside the one before it.
fn opens_definition(lines: &[Line]) -> bool {
    let opening = lines
        .iter()
        .map(source_of)
        .find(|text| !text.trim().is_empty());
    opening.is_some_and(|text| {
        sets::SECTION.is_match(text)
            || (!text.starts_with([' ', '\t']) && sets::DEFINITION.is_match(text))
    })
}

/// `--word-diff` marks changes inside lines that look like context.
fn marks_words(line: &Line) -> bool {
    let encloses = |(open, close)| {
        line.text
            .split_once(open)
            .is_some_and(|(_, rest)| rest.contains(close))
    };
    line.text.starts_with(' ') && [("[-", "-]"), ("{+", "+}")].into_iter().any(encloses)
}

/// Reads `start[,count]`. An empty range names the line before it.
fn range(text: &str) -> Option<(usize, usize, &str)> {
    let (start, rest) = split_number(text)?;
    let (count, rest) = rest
        .strip_prefix(',')
        .and_then(split_number)
        .unwrap_or(("1", rest));
    let start = start.parse::<u32>().ok()? as usize;
    let count = count.parse::<u32>().ok()? as usize;
    Some((start + usize::from(count == 0), count, rest))
}

fn span(start: usize, count: usize) -> String {
    match count {
        0 => format!("{},0", start.saturating_sub(1)),
        1 => start.to_string(),
        _ => format!("{start},{count}"),
    }
}
