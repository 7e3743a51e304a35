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

/// The search results at the start of some lines.
pub struct Results<'l, 'a> {
    pub hits: Vec<Hit<'l, 'a>>,
    /// How many lines they take, with the separators between them.
    pub length: usize,
}

pub fn parse<'l, 'a>(lines: &'l [Line<'a>], context: Context) -> Results<'l, 'a> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut length = 0;
    for (at, line) in lines.iter().enumerate() {
        // The numbers show the gap.
        if line.text == "--" && hits.last().is_some_and(Hit::is_numbered) {
            continue;
        }
        let Some(hit) = next_hit(&lines[at..], hits.last(), context) else {
            break;
        };
        hits.push(hit);
        length = at + 1;
    }
    Results { hits, length }
}

fn next_hit<'l, 'a>(
    lines: &'l [Line<'a>],
    last: Option<&Hit<'l, 'a>>,
    context: Context,
) -> Option<Hit<'l, 'a>> {
    let line = &lines[0];
    // A name such as `app.log-2025-01-31` reads like context too, but context is always next to another line.
    let is_adjacent = |own: &Hit| {
        if last.is_some_and(|last| own.follows(last)) {
            return true;
        }
        let Some(next) = lines.get(1) else {
            return false;
        };
        let next = Hit::context(own.path, next).or_else(|| Hit::matching(next, context));
        next.is_some_and(|next| next.follows(own))
    };
    if let Some(last) = last {
        // Most hits are in the same file as the one before, whose path has been judged already.
        if context.is_expected()
            && let Some(rest) = line.text.strip_prefix(last.path)
            && rest.starts_with(':')
        {
            return Some(Hit {
                path: last.path,
                line,
                start: 0,
            });
        }
        if let Some(after) = Hit::context(last.path, line)
            && is_adjacent(&after)
        {
            return Some(after);
        }
    }
    if let Some(hit) = Hit::matching(line, context) {
        return Some(hit);
    }
    if !sets::CONTEXT_LINE.is_match(&line.text) {
        return None;
    }
    let ahead = lines
        .iter()
        .take(CONTEXT_REACH)
        .find_map(|line| Hit::matching(line, context))?;
    Hit::context(ahead.path, line).filter(is_adjacent)
}

impl<'l, 'a> Hit<'l, 'a> {
    fn matching(line: &'l Line<'a>, context: Context) -> Option<Self> {
        let text = &*line.text;
        // The colon of `C:\` ends no path.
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
        if !context.is_expected() && sets::DIAGNOSTIC.is_match(text) {
            return None;
        }
        Some(Self {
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
        if start > 0 && !is_absolute {
            return None;
        }
        let hit = Self { path, line, start };
        (hit.rest().starts_with('-') && hit.is_numbered()).then_some(hit)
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

    pub fn is_numbered(&self) -> bool {
        self.number().is_some()
    }

    /// The 12 of `:12:` or `-12-`.
    pub fn number(&self) -> Option<u64> {
        let (number, after) = split_number(self.row())?;
        let number: u32 = number.parse().ok()?;
        let separator = &self.rest()[..1];
        after.starts_with(separator).then_some(number.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Intensity,
        tests::{lines, numbered},
    };

    #[test]
    fn leading_context_needs_a_hit_within_reach() {
        let hits_after = |count: usize| {
            let text =
                numbered(count, "src/a.rs-#-text") + &format!("src/a.rs:{}:hit\n", count + 1);
            let context = Context {
                intensity: Intensity::Standard,
                expected: Expected::Alone,
            };
            parse(&lines(&text), context).hits.len()
        };
        assert_eq!(hits_after(CONTEXT_REACH - 1), CONTEXT_REACH);
        assert_eq!(hits_after(CONTEXT_REACH), 0);
    }
}
