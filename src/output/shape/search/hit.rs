//! Reads `path:text`, `path:12:text` and the context lines `path-12-text`.

use crate::{
    output::shape::{Context, Expected, split_number},
    pattern::sets,
    text::line::Line,
};

/// The context before a hit is known by that hit's path, which is looked for this many lines ahead.
const CONTEXT_REACH: usize = 60;

/// A matching line or a line of context.
pub struct Hit<'l, 'a> {
    pub path: &'l str,
    pub line: &'l Line<'a>,
    /// Where the path is in the line. Claude Code gives context lines the absolute path, and hits the relative one.
    start: usize,
}

/// How many lines at the start are hits, context and separators, and those that are not separators.
pub fn parse<'l, 'a>(lines: &'l [Line<'a>], context: Context) -> (usize, Vec<Hit<'l, 'a>>) {
    let mut hits: Vec<Hit> = Vec::new();
    let mut length = 0;
    for (at, line) in lines.iter().enumerate() {
        // The numbers show the gap.
        if line.text == "--" && hits.last().is_some_and(|last| last.number().is_some()) {
            continue;
        }
        let Some(hit) = next_hit(&lines[at..], hits.last(), context) else {
            break;
        };
        hits.push(hit);
        length = at + 1;
    }
    (length, hits)
}

fn next_hit<'l, 'a>(
    lines: &'l [Line<'a>],
    last: Option<&Hit<'l, 'a>>,
    context: Context,
) -> Option<Hit<'l, 'a>> {
    let line = &lines[0];
    // Most hits are in the same file as the one before, whose path has been judged already.
    if let Some(last) = last
        && context.expected >= Expected::AmongOthers
        && line
            .text
            .strip_prefix(last.path)
            .is_some_and(|rest| rest.starts_with(':'))
    {
        return Some(Hit {
            path: &line.text[..last.path.len()],
            line,
            start: 0,
        });
    }
    // A name such as `app.log-2025-01-31` reads like context too, but context is always next to another line.
    let is_adjacent = |own: &Hit| {
        let next = lines
            .get(1)
            .and_then(|next| Hit::context(own.path, next).or_else(|| Hit::of(next, context)));
        last.is_some_and(|last| own.follows(last)) || next.is_some_and(|next| next.follows(own))
    };
    if let Some(after) = last
        .and_then(|last| Hit::context(last.path, line))
        .filter(is_adjacent)
    {
        return Some(after);
    }
    if let Some(hit) = Hit::of(line, context) {
        return Some(hit);
    }
    if !sets::CONTEXT_LINE.is_match(&line.text) {
        return None;
    }
    let ahead = lines
        .iter()
        .take(CONTEXT_REACH)
        .find_map(|line| Hit::of(line, context))?;
    Hit::context(ahead.path, line).filter(is_adjacent)
}

impl<'l, 'a> Hit<'l, 'a> {
    fn of(line: &'l Line<'a>, context: Context) -> Option<Self> {
        let text = &*line.text;
        let drive = if text.get(1..3) == Some(":\\") { 2 } else { 0 };
        let path = &text[..drive + text[drive..].find(':')?];
        if !sets::SEARCHED_PATH.is_match(path)
            || sets::CONTEXT_LINE.is_match(path)
            || line.mark.part.is_of_diff()
        {
            return None;
        }
        // From another program, `name.ext:12:` may as well be a host and a port.
        if context.expected == Expected::No && !path.contains(['/', '\\']) {
            return None;
        }
        let is_expected = context.expected >= Expected::AmongOthers;
        (is_expected || !sets::DIAGNOSTIC.is_match(text)).then_some(Self {
            path,
            line,
            start: 0,
        })
    }

    fn context(path: &'l str, line: &'l Line<'a>) -> Option<Self> {
        let start = line.text.find(path)?;
        let folder = &line.text[..start];
        let is_absolute =
            folder.starts_with('/') && folder.ends_with('/') && !folder.contains([' ', ':']);
        let hit = Self { path, line, start };
        ((start == 0 || is_absolute) && hit.rest().starts_with('-') && hit.number().is_some())
            .then_some(hit)
    }

    fn follows(&self, previous: &Self) -> bool {
        self.path == previous.path
            && previous
                .number()
                .is_some_and(|number| self.number() == Some(number + 1))
    }

    pub fn written_path(&self) -> &'l str {
        &self.line.text[..self.start + self.path.len()]
    }

    fn rest(&self) -> &'l str {
        &self.line.text[self.start + self.path.len()..]
    }

    pub fn is_match(&self) -> bool {
        self.rest().starts_with(':')
    }

    /// What follows the path and its separator.
    pub fn row(&self) -> &'l str {
        &self.rest()[1..]
    }

    /// The 12 of `:12:` or `-12-`.
    pub fn number(&self) -> Option<u64> {
        let (number, after) = split_number(self.row())?;
        let number: u32 = number.parse().ok()?;
        after
            .starts_with(&self.rest()[..1])
            .then_some(number.into())
    }
}
