//! Lists of paths, bare or with a size, a status or a count: each folder is said once, and the order is kept.

use super::{Context, Step, common_folder, squeeze};
use crate::{
    document::line::{Hold, Line, Part, Rank},
    pattern::sets,
};

/// Names share a line up to this many bytes.
pub const WIDTH: usize = 400;
const DEEPEST_INDENT: usize = 16;
/// With no command to go by, a list must be this long, and mostly paths with folders.
const UNEXPECTED_ROWS: usize = 6;

struct Row<'l, 'a> {
    line: &'l Line<'a>,
    /// What a run of rows has in common, such as `modified:`.
    label: &'l str,
    /// What belongs to this path alone.
    before: &'l str,
    path: &'l str,
    after: String,
}

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        let mut rows: Vec<Row> = lines.iter().map_while(|line| Row::parse(line, context.expected)).collect();
        // A folder with something indented under it is a heading.
        let next = lines.get(rows.len());
        rows.pop_if(|last| last.path.ends_with('/') && next.is_some_and(|next| next.indent() > last.line.indent()));
        let with_folder = rows.iter().filter(|row| row.path.contains('/')).count();
        let is_list = match context.expected {
            true => rows.len() > 1 || rows.first().is_some_and(|row| !row.after.is_empty() || row.label.ends_with(':')),
            false => rows.len() >= UNEXPECTED_ROWS && with_folder * 2 > rows.len(),
        };
        if !is_list {
            return Some(Step::Skip(rows.len()));
        }
        let mut out = Vec::new();
        for run in rows.chunk_by(|a, b| a.label == b.label) {
            let (label, start) = (run[0].label, out.len());
            write(run, 0, usize::from(!label.is_empty()), &mut out);
            match &mut out[start..] {
                _ if label.is_empty() => {}
                [only] if !only.text.contains("/: ") => only.text = format!("{label}{}", only.text).into(),
                _ => out.insert(start, run[0].line.settled(label.to_string(), Rank::Warning, Part::Heading)),
            }
        }
        Some(Step::Replace(rows.len(), out))
    })
}

/// Joins the names of `ls`, and of each folder of `ls -R`, as a terminal would show them.
pub fn join_names(lines: &mut Vec<Line>, context: Context) -> bool {
    let is_name = |line: &Line| sets::BARE_PATH.is_match(&line.text) && !line.text.trim_end_matches('/').contains('/');
    let is_folder = |line: &Line| line.text.strip_suffix(':').is_some_and(|path| sets::BARE_PATH.is_match(path));
    let is_recursive = || {
        lines.iter().all(|line| line.is_blank() || is_name(line) || is_folder(line))
            && lines.iter().filter(|line| is_folder(line) && line.text.contains('/')).count() > 1
    };
    (context.expected || is_recursive())
        && super::rewrite(lines, Hold::Free, |lines| {
            let start = usize::from(is_folder(&lines[0]));
            let (mut text, mut length) = (lines[0].text.to_string(), 1);
            if start == 0 && !is_name(&lines[0]) {
                return None;
            }
            while let Some(next) = lines.get(length).filter(|next| is_name(next) && text.len() < WIDTH) {
                text.extend([" ", &next.text]);
                length += 1;
            }
            (length > 1).then(|| Step::Replace(length, vec![lines[0].settled(text, Rank::Plain, Part::Body)]))
        })
}

impl<'l, 'a> Row<'l, 'a> {
    fn parse(line: &'l Line<'a>, labels: bool) -> Option<Self> {
        let text = &*line.text;
        let prefix = |rest: &str| text[..text.len() - rest.len()].trim();
        let mut row = Self { line, label: "", before: "", path: text, after: String::new() };
        if sets::DIFFSTAT.is_match(text) {
            let (path, change) = text.rsplit_once(" | ")?;
            let size = change.trim_end_matches(['+', '-']);
            let signs: String = ['+', '-'].into_iter().filter(|&sign| change[size.len()..].contains(sign)).collect();
            (row.path, row.after) = (path.trim(), format!(" {}{signs}", squeeze(size)));
            return Some(row);
        } else if let Some(path) = sets::PATH_MEASURE.strip(text) {
            (row.before, row.path) = (prefix(path), path);
        } else if let Some(path) = sets::PATH_LABEL.strip(text).filter(|_| labels) {
            // The two columns of a short status differ only by position.
            row.label = if text.len() - path.len() == 3 { &text[..2] } else { prefix(path) };
            row.path = path;
            return (!row.label.is_empty() || sets::BARE_PATH.is_match(path)).then_some(row);
        }
        (sets::BARE_PATH.is_match(row.path)
            && !row.path.contains(['{', '}'])
            && !(row.path.contains('.') && sets::CUT_CONTEXT.is_match(row.path)))
        .then_some(row)
    }

    fn is_bare(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && !self.path.contains(' ')
    }

    /// The folder that the path goes on with after `skip` bytes.
    fn next_folder(&self, skip: usize) -> Option<&'l str> {
        let rest = self.path[skip..].trim_end_matches('/');
        rest.get(1..)?.find('/').map(|slash| &rest[..slash + 2]).filter(|_| !self.path.contains(' '))
    }
}

/// Writes rows whose first `skip` bytes of path have been said.
fn write<'a>(rows: &[Row<'_, 'a>], skip: usize, depth: usize, out: &mut Vec<Line<'a>>) {
    let part = if depth > 0 { Part::Row } else { Part::Body };
    let mut line_is_open = false;
    for run in rows.chunk_by(|a, b| {
        depth < DEEPEST_INDENT && a.next_folder(skip).is_some_and(|folder| b.next_folder(skip) == Some(folder))
    }) {
        let first = &run[0];
        if run.len() > 1 {
            let folder = common_folder(run.iter().map(|row| row.path));
            let (heading, start) = (format!("{:depth$}{}", "", &first.path[skip..folder]), out.len());
            write(run, folder, depth + 1, out);
            match &mut out[start..] {
                [only] => *only = only.settled(format!("{heading}: {}", only.text.trim_start()), Rank::Plain, part),
                _ => out.insert(start, first.line.settled(heading, Rank::Plain, Part::Heading)),
            }
            line_is_open = false;
            continue;
        }
        let name = &first.path[skip..];
        match out.last_mut().filter(|line| line_is_open && first.is_bare() && line.text.len() < WIDTH) {
            Some(line) => line.text.to_mut().extend([" ", name]),
            None => {
                let before = if first.before.is_empty() { String::new() } else { squeeze(first.before) + " " };
                let text = format!("{:depth$}{before}{name}{}", "", first.after);
                out.push(first.line.settled(text, Rank::Plain, part));
            }
        }
        line_is_open = first.is_bare();
    }
}
