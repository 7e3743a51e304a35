//! Lists of paths, bare or with a size, a status or a count. Each folder is said once, and the order is kept.
//!
//! What is in a folder follows `folder/: ` on its line, or is indented under `folder/`. Only there, or after a
//! label, do names share a line.

use super::{
    Context, Found, close, common_folder,
    names::{WIDTH, quoted},
    scan, squeeze,
};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};

/// Bounds the recursion. Deeper folders stay in the names.
const DEEPEST_INDENT: usize = 16;
/// With no command to go by, a list must be this long, and mostly paths with folders.
const UNEXPECTED_ROWS: usize = 6;

struct PathRow<'l, 'a> {
    line: &'l Line<'a>,
    /// What a run of rows has in common, such as `modified:`.
    label: Option<&'l str>,
    /// A size or counts.
    before: String,
    path: &'l str,
    /// A diffstat's count of changes.
    after: String,
}

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    // A folder with lines indented under it would read as one of ours.
    let is_nested =
        |[above, below]: &[Line; 2]| above.text.ends_with('/') && below.indent() > above.indent();
    if lines.array_windows().any(is_nested) {
        return Vec::new();
    }
    scan(lines, Hold::Answer, |lines| list(lines, context))
}

fn list<'a>(lines: &[Line<'a>], context: Context) -> Option<Found<'a>> {
    let first = PathRow::parse(&lines[0], context)?;
    let rows: Vec<PathRow> = lines
        .iter()
        .map_while(|line| PathRow::parse(line, context))
        .take_while(|row| row.is_like(&first))
        .collect();
    if !context.is_expected() && !is_plainly_a_list(&rows) {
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
}

fn is_plainly_a_list(rows: &[PathRow]) -> bool {
    let with_folder = rows.iter().filter(|row| row.path.contains('/')).count();
    rows.len() >= UNEXPECTED_ROWS && with_folder * 2 > rows.len()
}

impl<'l, 'a> PathRow<'l, 'a> {
    fn parse(line: &'l Line<'a>, context: Context) -> Option<Self> {
        if line.mark.part.is_of_diff() {
            return None;
        }
        let text = &*line.text;
        let prefix = |rest: &str| &text[..text.len() - rest.len()];
        let mut row = Self {
            line,
            label: None,
            before: String::new(),
            path: text,
            after: String::new(),
        };
        if sets::DIFFSTAT.is_match(text) {
            let (path, change) = text.rsplit_once(" | ")?;
            row.path = path.trim();
            row.after = format!(" | {}", change.trim());
            return Some(row);
        }
        if context.is_expected()
            && let Some(path) = sets::PATH_LABEL.strip(text)
            && !path.is_empty()
        {
            row.label = Some(prefix(path).trim());
            row.path = path;
            return Some(row);
        }
        if let Some(path) = sets::PATH_MEASURE.strip(text) {
            row.before = squeeze(prefix(path)) + "\t";
            row.path = path;
        }
        if !sets::BARE_PATH.is_match(row.path) || sets::NOT_PATH.is_match(row.path) {
            return None;
        }
        Some(row)
    }

    /// A name may begin with a number, so the rows of one list have equally many.
    fn is_like(&self, other: &Self) -> bool {
        let numbers = |row: &Self| row.before.split_whitespace().count();
        self.label.is_some() == other.label.is_some() && numbers(self) == numbers(other)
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
        // The slash that opens an absolute path ends no folder.
        let slash = 1 + rest.get(1..)?.find('/')?;
        Some(&rest[..=slash])
    }

    fn shares_next_folder(&self, other: &Self, skip: usize) -> bool {
        let folder = self.next_folder(skip);
        folder.is_some() && folder == other.next_folder(skip)
    }
}

fn write_labelled<'a>(label: &str, rows: &[PathRow<'_, 'a>], out: &mut Vec<Line<'a>>) {
    let start = out.len();
    write(rows, 0, 1, out);
    if label.is_empty() {
        return;
    }
    // A label and a folder on one line would read as two labels.
    if let [only] = &mut out[start..]
        && !only.text.contains("/: ")
    {
        *only = only.settled(format!("{label}{}", only.text), Rank::Plain, Part::Body);
    } else {
        out.insert(
            start,
            rows[0]
                .line
                .settled(label.to_string(), Rank::Warning, Part::Heading),
        );
    }
}

/// Writes rows whose first `skip` bytes of path have been said.
fn write<'a>(rows: &[PathRow<'_, 'a>], skip: usize, depth: usize, out: &mut Vec<Line<'a>>) {
    let mut last_takes_names = false;
    for run in rows.chunk_by(|a, b| depth < DEEPEST_INDENT && a.shares_next_folder(b, skip)) {
        let [row] = run else {
            write_folder(run, skip, depth, out);
            last_takes_names = false;
            continue;
        };
        let name = &row.path[skip..];
        let may_share = depth > 0 && !row.stands_alone();
        let name = if may_share { quoted(name) } else { name.into() };
        if last_takes_names
            && may_share
            && let Some(last) = out.last_mut()
            && last.text.len() < WIDTH
        {
            last.text.to_mut().extend([" ", &name]);
        } else {
            let text = format!("{:depth$}{}{name}{}", "", row.before, row.after);
            out.push(row.line.settled(text, Rank::Plain, part_at(depth)));
        }
        last_takes_names = may_share;
    }
}

/// Writes rows that share a folder after `skip` bytes: beside it if they fit on one line, or else under it.
fn write_folder<'a>(rows: &[PathRow<'_, 'a>], skip: usize, depth: usize, out: &mut Vec<Line<'a>>) {
    let folder = common_folder(rows.iter().map(|row| row.path));
    let heading = format!("{:depth$}{}", "", &rows[0].path[skip..folder]);
    let start = out.len();
    write(rows, folder, depth + 1, out);
    if let [only] = &mut out[start..] {
        let text = format!("{heading}: {}", only.text.trim_start());
        *only = only.settled(text, Rank::Plain, part_at(depth));
    } else {
        out.insert(
            start,
            rows[0].line.settled(heading, Rank::Plain, Part::Heading),
        );
    }
}

fn part_at(depth: usize) -> Part {
    if depth > 0 { Part::Row } else { Part::Body }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_changes, assert_stays, numbered, shaped},
    };

    const PATH: &str = "services/storefront/#.rs";

    #[test]
    fn each_folder_is_said_once() {
        let text = "src/shop/cart.rs\nsrc/shop/tax.rs\nsrc/shop/billing/card.rs\nsrc/shop/billing/cash.rs\nREADME.md\n";
        let expected = "src/shop/\n cart.rs tax.rs\n billing/: card.rs cash.rs\nREADME.md\n";
        assert_eq!(shaped(Shape::Paths, Expected::Alone, text), expected);
    }

    #[test]
    fn a_status_is_said_once() {
        let text = "\tmodified:   cart.rs\n\tmodified:   read me.md\n";
        assert_eq!(
            shaped(Shape::Paths, Expected::Alone, text),
            "modified: cart.rs 'read me.md'\n"
        );
    }

    #[test]
    fn dates_are_no_paths() {
        assert_stays(Shape::Paths, Expected::Alone, &numbered(20, "2025/01/#"));
    }

    #[test]
    fn without_a_command_it_takes_six_rows() {
        assert_stays(
            Shape::Paths,
            Expected::Unknown,
            &numbered(UNEXPECTED_ROWS - 1, PATH),
        );
        assert_changes(
            Shape::Paths,
            Expected::Unknown,
            &numbered(UNEXPECTED_ROWS, PATH),
        );
    }

    #[test]
    fn without_a_command_most_rows_must_have_a_folder() {
        let with_words = |count| numbered(4, PATH) + &numbered(count, "word#");
        assert_changes(Shape::Paths, Expected::Unknown, &with_words(3));
        assert_stays(Shape::Paths, Expected::Unknown, &with_words(4));
    }

    #[test]
    fn indentation_stops_at_its_limit() {
        let deepest = |levels| {
            let path = |level| "folder/".repeat(level) + "file\n";
            let text: String = (1..=levels).map(path).chain([path(levels)]).collect();
            let output = shaped(Shape::Paths, Expected::Alone, &text);
            output.lines().last().unwrap().to_string()
        };
        assert_eq!(
            deepest(DEEPEST_INDENT),
            format!("{:15}folder/: file file", "")
        );
        assert_eq!(
            deepest(DEEPEST_INDENT + 1),
            format!("{:15}folder/: file folder/file folder/file", "")
        );
    }
}
