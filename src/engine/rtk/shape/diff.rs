//! Unified diffs: one header line a file, every changed line, and the context next to it.

use super::{Context, Step, split_number};
use crate::{
    document::line::{Hold, Line, Part, Rank, counted},
    engine::rtk::filter::Intensity,
    pattern::sets,
};

/// Context of up to this many lines between two changes costs less than a new hunk header.
const BRIDGED_LINES: usize = 1;
/// A lockfile's change of up to this many lines is worth reading.
const SHORT_LOCKFILE_CHANGE: usize = 24;

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        let file = File::parse(lines)?;
        let mut out = file.heading();
        let body = &lines[file.header.len()..file.length];
        let changed = |sign| body.iter().filter(|line| line.text.starts_with(sign)).count();
        let generated = file.header.iter().any(|line| sets::LOCKFILE.is_match(&line.text));
        if generated && context.may_cut && changed('+') + changed('-') > SHORT_LOCKFILE_CHANGE {
            let marker =
                format!("[lockfile: {} cut, +{} -{}]", counted(body.len(), "lines"), changed('+'), changed('-'));
            out.push(body[0].settled(marker, Rank::Warning, Part::Row));
            out.last_mut()?.mark.cut = body.len() as u32;
        } else {
            file.hunks.iter().for_each(|hunk| hunk.write(context.intensity, &mut out));
        }
        Some(Step::Replace(file.length, out))
    })
}

/// How many of the lines at the start are one file's diff.
pub fn length(lines: &[Line]) -> usize {
    File::parse(lines).map_or(0, |file| file.length)
}

struct File<'l, 'a> {
    header: &'l [Line<'a>],
    hunks: Vec<Hunk<'l, 'a>>,
    length: usize,
}

impl<'l, 'a> File<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let starts = |at: usize, prefix| lines.get(at).is_some_and(|line| line.text.starts_with(prefix));
        let mut length = usize::from(starts(0, "diff -"));
        if length > 0 {
            length += lines[1..].iter().take_while(|line| sets::DIFF_DETAIL.is_match(&line.text)).count();
        }
        if starts(length, "--- ") && starts(length + 1, "+++ ") && starts(length + 2, "@@") {
            length += 2;
        }
        let (header, mut hunks) = (&lines[..length], Vec::new());
        while let Some(hunk) = Hunk::parse(&lines[length..]) {
            length += 1 + hunk.body.len();
            hunks.push(hunk);
        }
        (length > 1).then_some(Self { header, hunks, length })
    }

    fn heading(&self) -> Vec<Line<'a>> {
        let Some(first) = self.header.first() else { return Vec::new() };
        let field = |prefix: &str| self.header.iter().find_map(|line| line.text.strip_prefix(prefix));
        let side = |prefix| field(prefix).and_then(|path| path.split('\t').next());
        let renamed = field("rename from ").zip(field("rename to "));
        let name = renamed
            .map(|(old, new)| format!("{old} -> {new} (renamed)"))
            .or_else(|| field("diff --git ").and_then(same_path).map(String::from))
            .or_else(|| field("diff --cc ").map(|path| format!("--cc {path}")))
            .or_else(|| side("--- ").zip(side("+++ ")).map(|(old, new)| format!("{old} {new}")))
            .unwrap_or_else(|| first.text.trim_start_matches("diff ").into());
        let mut heading = format!("diff {name}");
        for line in self.header {
            match &*line.text {
                "new file mode 100644" => heading += " (new)",
                text if text.starts_with("deleted file mode ") => heading += " (deleted)",
                text if text.starts_with("Binary files ") => heading += " (binary)",
                text if ["new file mode ", "old mode ", "new mode ", "copy from "]
                    .iter()
                    .any(|kept| text.starts_with(kept)) =>
                {
                    heading += &format!(" ({text})");
                }
                _ => {}
            }
        }
        vec![first.settled(heading, Rank::Warning, Part::Heading)]
    }
}

/// The one path of `a/path b/path`, which may hold spaces.
fn same_path(both: &str) -> Option<&str> {
    let (old, new) = (both.get(..both.len() / 2)?, both.get(both.len() / 2 + 1..)?);
    if old == new { Some(old) } else { old.get(1..)?.strip_prefix('/').filter(|_| old.get(1..) == new.get(1..)) }
}

struct Hunk<'l, 'a> {
    header: &'l Line<'a>,
    body: &'l [Line<'a>],
    /// The first old and new line; `None` for an incomplete, combined or word diff, which stays as it is.
    start: Option<(usize, usize)>,
}

impl<'l, 'a> Hunk<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let (header, rest) = lines.split_first().filter(|(header, _)| header.text.starts_with("@@"))?;
        let is_body = |line: &&Line| matches!(line.text.bytes().next(), None | Some(b' ' | b'+' | b'-' | b'\\'));
        if header.text.starts_with("@@@ -") {
            return Some(Self { header, body: &rest[..rest.iter().take_while(is_body).count()], start: None });
        }
        let (old, mut old_left, after) = range(header.text.strip_prefix("@@ -")?)?;
        let (new, mut new_left, _) = range(after.strip_prefix(" +")?)?;
        let mut length = 0;
        for line in rest.iter().take_while(is_body) {
            let (in_old, in_new) = sides(line);
            let (Some(old), Some(new)) = (old_left.checked_sub(in_old), new_left.checked_sub(in_new)) else { break };
            (old_left, new_left, length) = (old, new, length + 1);
        }
        let body = &rest[..length];
        // `--word-diff` marks changes inside lines that look like context.
        let marks_words = |line: &Line| {
            let encloses = |(open, close)| line.text.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
            line.text.starts_with(' ') && [("[-", "-]"), ("{+", "+}")].into_iter().any(encloses)
        };
        let is_plain = old_left + new_left == 0 && !body.iter().any(marks_words);
        Some(Self { header, body, start: is_plain.then_some((old, new)) })
    }

    fn write(&self, intensity: Intensity, out: &mut Vec<Line<'a>>) {
        let row = |line: &Line<'a>| line.settled(line.text.clone(), Rank::Plain, Part::Row);
        let shown = self.shown(intensity);
        let Some((mut old, mut new)) = self.start.filter(|_| shown.contains(&true) && shown.contains(&false)) else {
            return out.extend([self.header].into_iter().chain(self.body).map(row));
        };
        let mut function = self.header.text[2..].split_once("@@").map_or("", |(_, function)| function.trim());
        let mut rest = self.body;
        for run in shown.chunk_by(|a, b| a == b) {
            let lines = rest.split_off(..run.len()).unwrap_or_default();
            let (in_old, in_new) = lines.iter().map(sides).fold((0, 0), |sum, side| (sum.0 + side.0, sum.1 + side.1));
            if run[0] {
                // A stretch that opens with a top-level definition is not inside the one before it.
                let opening = lines.iter().filter_map(|line| line.text.get(1..)).find(|text| !text.trim().is_empty());
                let is_outside = |text: &str| !text.starts_with([' ', '\t']) && sets::DEFINITION.is_match(text);
                let inside = if opening.is_some_and(is_outside) { "" } else { function };
                let header = format!("@@ -{} +{} @@ {inside}", position(old, in_old), position(new, in_new));
                out.push(lines[0].settled(header.trim_end().to_string(), Rank::Plain, Part::Row));
                out.extend(lines.iter().map(row));
            }
            let mut old_side =
                lines.iter().filter(|line| !line.text.starts_with('+')).filter_map(|line| line.text.get(1..));
            function = old_side.rfind(|text| sets::DEFINITION.is_match(text)).map_or(function, str::trim);
            (old, new) = (old + in_old, new + in_new);
        }
    }

    /// Which lines stay: the changes, their neighbours, and short stretches between those.
    fn shown(&self, intensity: Intensity) -> Vec<bool> {
        let reach = match intensity {
            Intensity::Minimal => 3,
            Intensity::Standard => 1,
            Intensity::Aggressive => 0,
        };
        let changed = |line: &Line| line.text.starts_with(['+', '-', '\\']);
        let says_little = |line: &Line| !line.text.contains(char::is_alphanumeric);
        let near =
            |at: usize| self.body[at.saturating_sub(reach)..self.body.len().min(at + reach + 1)].iter().any(changed);
        let wanted = |(at, line)| changed(line) || (near(at) && (reach > 1 || !says_little(line)));
        let mut shown: Vec<bool> = self.body.iter().enumerate().map(wanted).collect();
        let kept: Vec<usize> = (0..shown.len()).filter(|&at| shown[at]).collect();
        for pair in kept.windows(2) {
            let between = &self.body[pair[0] + 1..pair[1]];
            if between.len() <= 6 && between.iter().filter(|line| !says_little(line)).count() <= BRIDGED_LINES {
                shown[pair[0]..pair[1]].fill(true);
            }
        }
        shown
    }
}

/// How many lines of the old and of the new file a hunk's line stands for.
fn sides(line: &Line) -> (usize, usize) {
    match line.text.bytes().next() {
        Some(b'-') => (1, 0),
        Some(b'+') => (0, 1),
        Some(b'\\') => (0, 0),
        _ => (1, 1),
    }
}

/// Reads `start[,count]`. An empty range names the line before it.
fn range(text: &str) -> Option<(usize, usize, &str)> {
    let (start, rest) = split_number(text)?;
    let (count, rest) = rest.strip_prefix(',').and_then(split_number).unwrap_or(("1", rest));
    let (start, count) = (start.parse::<u32>().ok()? as usize, count.parse::<u32>().ok()? as usize);
    Some((start + usize::from(count == 0), count, rest))
}

fn position(start: usize, count: usize) -> String {
    match count {
        0 => format!("{},0", start.saturating_sub(1)),
        1 => start.to_string(),
        _ => format!("{start},{count}"),
    }
}
