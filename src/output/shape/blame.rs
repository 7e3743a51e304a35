//! `git blame`: a commit once above its run of lines, and its author and date once in all.

use super::{Found, close, scan, squeeze};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::FxHashMap;

struct BlamedLine<'l, 'a> {
    line: &'l Line<'a>,
    /// The hash, the author and the date.
    commit: &'l str,
    /// Where the line's number starts.
    number_start: usize,
}

pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, group_by_commit)
}

fn group_by_commit<'a>(lines: &[Line<'a>]) -> Option<Found<'a>> {
    let rows: Vec<BlamedLine> = lines.iter().map_while(BlamedLine::parse).collect();
    if rows.is_empty() {
        return None;
    }
    let mut introduced: FxHashMap<&str, &str> = FxHashMap::default();
    let mut out = Vec::new();
    for run in rows.chunk_by(|a, b| a.commit == b.commit) {
        let commit = run[0].commit;
        let hash = commit.split(' ').next()?;
        let is_known = introduced.insert(hash, commit) == Some(commit);
        let heading = if is_known {
            hash.into()
        } else {
            squeeze(commit) + ")"
        };
        out.push(run[0].line.settled(heading, Rank::Plain, Part::Heading));
        for row in run {
            out.push(
                row.line
                    .settled(row.line.from(row.number_start), Rank::Plain, Part::Row),
            );
        }
    }
    close(&mut out, lines, rows.len());
    Some(Found::if_worthwhile("blame", &lines[..rows.len()], out))
}

impl<'l, 'a> BlamedLine<'l, 'a> {
    fn parse(line: &'l Line<'a>) -> Option<Self> {
        let source = sets::BLAME.strip(&line.text)?;
        let head = &line.text[..line.text.len() - source.len()];
        let before_number = head
            .trim_end_matches(')')
            .trim_end_matches(|c: char| c.is_ascii_digit());
        Some(Self {
            line,
            commit: before_number.trim_end(),
            number_start: before_number.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, numbered, shaped},
    };

    #[test]
    fn a_commit_is_given_in_full_once() {
        let text = "\
1a2b3c4d (Ann Lee 2024-03-01 10:00:00 +0100 1) one
1a2b3c4d (Ann Lee 2024-03-01 10:00:00 +0100 2) two
9f8e7d6c (Bob     2024-05-06 07:08:09 +0200 3) three
1a2b3c4d (Ann Lee 2024-03-01 10:00:00 +0100 4) four
";
        let expected = "\
1a2b3c4d (Ann Lee 2024-03-01 10:00:00 +0100)
1) one
2) two
9f8e7d6c (Bob 2024-05-06 07:08:09 +0200)
3) three
1a2b3c4d
4) four
";
        assert_eq!(shaped(Shape::Blame, Expected::Alone, text), expected);
    }

    #[test]
    fn commits_with_no_line_numbers_stay() {
        assert_stays(
            Shape::Blame,
            Expected::Alone,
            &numbered(9, "1a2b3c4d (Ann Lee 2024-03-01) Fix bug #"),
        );
    }
}
