//! Unified diffs: one header line a file, every changed line, and the context next to it.

mod hunk;

use super::{Context, Expected, Found, scan};
use crate::{
    output::{
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use hunk::Hunk;

/// The folders that git puts before a path: the usual two, and those of `diff.mnemonicPrefix`.
const GIT_PREFIXES: [char; 8] = ['a', 'b', 'c', 'i', 'o', 'w', '1', '2'];

/// Marks the lines of each diff, so that nothing reads them as anything else.
pub fn mark(sheet: &mut Sheet) {
    let mut at = 0;
    while at < sheet.lines().len() {
        let Some(file) = FileDiff::parse(&sheet.lines()[at..]) else {
            at += 1;
            continue;
        };
        let header = file.header.len();
        let length = file.length;
        let mut is_changed = false;
        for offset in 0..length {
            // A remark on the line before is as much of a change as that line.
            let text = &sheet.lines()[at + offset].text;
            is_changed = text.starts_with(['+', '-']) || (is_changed && text.starts_with('\\'));
            let mark = sheet.mark(at + offset);
            mark.rank = Rank::Plain;
            mark.part = match offset {
                0 => Part::DiffFile,
                _ if offset >= header && is_changed => Part::Change,
                _ => Part::Context,
            };
        }
        at += length;
    }
}

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    // A diff that some other program prints is likely to be what it expected beside what it got.
    if context.expected == Expected::No {
        return Vec::new();
    }
    scan(lines, Hold::Free, |lines| {
        let file = FileDiff::parse(lines)?;
        let is_of_files = lines[0].text.starts_with("diff ")
            || lines[0].mark.origin == 1
            || context.expected >= Expected::AmongOthers;
        if !is_of_files {
            return Some(Found::nothing(file.length));
        }
        let mut start = file.header.len();
        let mut edits = Vec::new();
        if let Some(heading) = file.heading() {
            edits.push(Edit::noise(
                "diff header",
                Gist::Words,
                0..start,
                vec![heading],
            ));
        }
        let is_asked_for = file.hunks.iter().any(Hunk::has_extra_context);
        for hunk in &file.hunks {
            let end = start + hunk.length();
            if !is_asked_for && let Some(trimmed) = hunk.trimmed(context.intensity) {
                edits.push(Edit::noise(
                    "diff context",
                    Gist::Words,
                    start..end,
                    trimmed,
                ));
            }
            start = end;
        }
        Some(Found {
            length: file.length,
            edits,
        })
    })
}

/// How many of the lines at the start are one file's diff.
pub fn length(lines: &[Line]) -> usize {
    FileDiff::parse(lines).map_or(0, |file| file.length)
}

/// After a file's name and a tab comes its time, or a label such as `(revision 12)` that says which side it is.
/// The start of 1970, in any time zone, is a label too: it says that the file does not exist.
fn has_label(header: &str) -> bool {
    let Some((_, remark)) = header.split_once('\t') else {
        return false;
    };
    let is_time = remark.contains(':')
        && remark
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"-:. +".contains(&byte));
    let is_absent = remark.starts_with("1970-01-01") || remark.starts_with("1969-12-31");
    is_absent || (!remark.is_empty() && !is_time)
}

struct FileDiff<'l, 'a> {
    header: &'l [Line<'a>],
    hunks: Vec<Hunk<'l, 'a>>,
    length: usize,
}

impl<'l, 'a> FileDiff<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let starts = |at: usize, prefix| {
            lines
                .get(at)
                .is_some_and(|line| line.text.starts_with(prefix))
        };
        let mut length = 0;
        if starts(0, "diff -") {
            length = 1 + lines[1..]
                .iter()
                .take_while(|line| sets::DIFF_DETAIL.is_match(&line.text))
                .count();
        }
        if starts(length, "--- ") && starts(length + 1, "+++ ") && starts(length + 2, "@@") {
            length += 2;
        }
        let header = &lines[..length];
        let mut hunks = Vec::new();
        while let Some(hunk) = Hunk::parse(&lines[length..]) {
            length += hunk.length();
            hunks.push(hunk);
        }
        (length > 1).then_some(Self {
            header,
            hunks,
            length,
        })
    }

    fn heading(&self) -> Option<Line<'a>> {
        if self.header.iter().any(|line| has_label(&line.text)) {
            return None;
        }
        let mut heading = format!("diff {}", self.name()?);
        for line in self.header {
            let text = &*line.text;
            if text == "new file mode 100644" {
                heading += " (new)";
            } else if text == "deleted file mode 120000" {
                heading += " (symlink) (deleted)";
            } else if text.starts_with("deleted file mode ") {
                heading += " (deleted)";
            } else if text.starts_with("index ") && text.ends_with(" 120000") {
                heading += " (symlink)";
            } else if text.starts_with("Binary files ") {
                heading += " (binary)";
            } else if ["new file mode ", "old mode ", "new mode "]
                .iter()
                .any(|kept| text.starts_with(kept))
            {
                heading += &format!(" ({text})");
            }
        }
        if !heading.contains(" (new")
            && !heading.contains("/dev/null")
            && self.header.iter().any(|line| line.text == "--- /dev/null")
        {
            heading += " (new)";
        }
        Some(self.header[0].with(heading))
    }

    fn name(&self) -> Option<String> {
        let field = |prefix: &str| {
            self.header
                .iter()
                .find_map(|line| line.text.strip_prefix(prefix))
        };
        if let (Some(old), Some(new)) = (field("rename from "), field("rename to ")) {
            return Some(format!("{old} -> {new} (renamed)"));
        }
        if let (Some(old), Some(new)) = (field("copy from "), field("copy to ")) {
            return Some(format!("{old} -> {new} (copied)"));
        }
        if let Some(path) = field("diff --git ").and_then(same_path) {
            return Some(path.into());
        }
        if let Some(path) = field("diff --cc ") {
            return Some(format!("--cc {path}"));
        }
        // A time follows the tab.
        let old = field("--- ")?.split('\t').next()?;
        let new = field("+++ ")?.split('\t').next()?;
        if old.contains(' ') || new.contains(' ') {
            return None;
        }
        Some(format!("{old} {new}"))
    }
}

/// The one path of `a/path b/path`, which may hold spaces.
fn same_path(both: &str) -> Option<&str> {
    let old = both.get(..both.len() / 2)?;
    let new = both.get(both.len() / 2 + 1..)?;
    if old == new {
        return Some(old);
    }
    let path = old.strip_prefix(GIT_PREFIXES)?.strip_prefix('/')?;
    let new_path = new.strip_prefix(GIT_PREFIXES)?.strip_prefix('/')?;
    (path == new_path).then_some(path)
}
