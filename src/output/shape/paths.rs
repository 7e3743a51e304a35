//! Lists of paths, bare or with a size, a status or a count. Each folder is said once, and the order is kept.
//!
//! What is in a folder follows `folder/: ` on its line, or is indented under `folder/`. Only there, or after a
//! label, do names share a line.

use super::{
    Context, Expected, Found, close, common_folder,
    names::{WIDTH, quoted},
    scan, squeeze,
};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};

const DEEPEST_INDENT: usize = 16;
/// With no command to go by, a list must be this long, and mostly paths with folders.
const UNEXPECTED_ROWS: usize = 6;

struct Row<'l, 'a> {
    line: &'l Line<'a>,
    /// What a run of rows has in common, such as `modified:`.
    label: Option<&'l str>,
    /// What belongs to this path alone.
    before: String,
    path: &'l str,
    after: String,
}

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    // A folder with lines indented under it would read as one of ours.
    if lines
        .windows(2)
        .any(|pair| pair[0].text.ends_with('/') && pair[1].indent() > pair[0].indent())
    {
        return Vec::new();
    }
    let is_expected = context.expected >= Expected::AmongOthers;
    scan(lines, Hold::Answer, |lines| {
        let first = Row::parse(&lines[0], context)?;
        // A name may begin with a number, so the rows of one list have equally many.
        let numbers = |row: &Row| row.before.split_whitespace().count();
        let is_alike = |row: &Row| {
            row.label.is_some() == first.label.is_some() && numbers(row) == numbers(&first)
        };
        let rows: Vec<Row> = lines
            .iter()
            .map_while(|line| Row::parse(line, context).filter(is_alike))
            .collect();
        let with_folder = rows.iter().filter(|row| row.path.contains('/')).count();
        let is_list =
            is_expected || (rows.len() >= UNEXPECTED_ROWS && with_folder * 2 > rows.len());
        if !is_list {
            return Some(Found::nothing(rows.len()));
        }
        let mut out = Vec::new();
        for run in rows.chunk_by(|a, b| a.label == b.label) {
            match run[0].label {
                Some(label) => write_labelled(label, run, &mut out),
                None => write(run, 0, 0, &mut out),
            }
        }
        // An indented line that follows must not seem to be in the last folder.
        if lines.get(rows.len()).is_some_and(|next| next.indent() > 0) {
            close(&mut out, lines, rows.len());
        }
        // All lists of one status have the same layout, or a name with a space would read as two in some.
        if first.label.is_some() {
            return Some(Found::factored("paths", rows.len(), out));
        }
        Some(Found::if_worthwhile("paths", &lines[..rows.len()], out))
    })
}

impl<'l, 'a> Row<'l, 'a> {
    fn parse(line: &'l Line<'a>, context: Context) -> Option<Self> {
        let text = &*line.text;
        let prefix = |rest: &str| &text[..text.len() - rest.len()];
        let mut row = Self {
            line,
            label: None,
            before: String::new(),
            path: text,
            after: String::new(),
        };
        if line.mark.part.is_of_diff() {
            return None;
        }
        if sets::DIFFSTAT.is_match(text) {
            let (path, change) = text.rsplit_once(" | ")?;
            row.path = path.trim();
            row.after = format!(" | {}", change.trim());
            return Some(row);
        }
        if context.expected >= Expected::AmongOthers
            && let Some(path) = sets::PATH_LABEL.strip(text).filter(|path| !path.is_empty())
        {
            row.label = Some(prefix(path).trim());
            row.path = path;
            return Some(row);
        }
        if let Some(path) = sets::PATH_MEASURE.strip(text) {
            row.before = squeeze(prefix(path)) + "\t";
            row.path = path;
        }
        sets::BARE_PATH
            .is_match(row.path)
            .then_some(row)
            .filter(|row| !sets::NOT_PATH.is_match(row.path))
    }

    /// A rename, or a name that git has quoted, stays as printed on a line of its own.
    fn stands_alone(&self) -> bool {
        !self.before.is_empty()
            || !self.after.is_empty()
            || self.path.contains(" -> ")
            || self.path.contains(['"', '(', '\t'])
    }

    /// The folder that the path goes on with after `skip` bytes.
    fn next_folder(&self, skip: usize) -> Option<&'l str> {
        if self.path.contains([' ', '"', '\'', '\t', '{', ':', '\\'])
            || self.path.starts_with("...")
        {
            return None;
        }
        let rest = self.path[skip..].trim_end_matches('/');
        rest.get(1..)?.find('/').map(|slash| &rest[..slash + 2])
    }
}

fn write_labelled<'a>(label: &str, rows: &[Row<'_, 'a>], out: &mut Vec<Line<'a>>) {
    let start = out.len();
    write(rows, 0, 1, out);
    match &mut out[start..] {
        _ if label.is_empty() => {}
        [only] if !only.text.contains("/: ") => {
            *only = only.settled(format!("{label}{}", only.text), Rank::Plain, Part::Body);
        }
        _ => out.insert(
            start,
            rows[0]
                .line
                .settled(label.to_string(), Rank::Warning, Part::Heading),
        ),
    }
}

/// Writes rows whose first `skip` bytes of path have been said.
fn write<'a>(rows: &[Row<'_, 'a>], skip: usize, depth: usize, out: &mut Vec<Line<'a>>) {
    let part = if depth > 0 { Part::Row } else { Part::Body };
    let is_sibling = |a: &Row, b: &Row| {
        a.next_folder(skip)
            .is_some_and(|folder| b.next_folder(skip) == Some(folder))
    };
    let mut is_open = false;
    for run in rows.chunk_by(|a, b| depth < DEEPEST_INDENT && is_sibling(a, b)) {
        let first = &run[0];
        if run.len() > 1 {
            let folder = common_folder(run.iter().map(|row| row.path));
            let heading = format!("{:depth$}{}", "", &first.path[skip..folder]);
            let start = out.len();
            write(run, folder, depth + 1, out);
            match &mut out[start..] {
                [only] => {
                    *only = only.settled(
                        format!("{heading}: {}", only.text.trim_start()),
                        Rank::Plain,
                        part,
                    );
                }
                _ => out.insert(
                    start,
                    first.line.settled(heading, Rank::Plain, Part::Heading),
                ),
            }
            is_open = false;
            continue;
        }
        let name = &first.path[skip..];
        let may_share = depth > 0 && !first.stands_alone();
        let name = if may_share { quoted(name) } else { name.into() };
        match out.last_mut() {
            Some(last) if is_open && may_share && last.text.len() < WIDTH => {
                last.text.to_mut().extend([" ", &name]);
            }
            _ => {
                let text = format!("{:depth$}{}{name}{}", "", first.before, first.after);
                out.push(first.line.settled(text, Rank::Plain, part));
            }
        }
        is_open = may_share;
    }
}
