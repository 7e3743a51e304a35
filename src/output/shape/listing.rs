//! `ls -l`: the mode, links and owner that most rows share are said once, and perhaps the date. Those rows begin
//! with their size. Every other row stays whole, and so begins with its mode.

use super::{Found, close, scan, squeeze};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use indexmap::IndexMap;

/// With fewer rows than this, the heading takes about as much as they save.
const FEWEST_SHARING: usize = 3;
/// A row with another date stays whole, so the date is said once only if no more than one row in this many differs.
const OTHER_DATES_SHARE: usize = 3;

struct ListedFile<'l> {
    /// The mode, the count of links, the owner and the group.
    attributes: String,
    size: &'l str,
    date: String,
    name: &'l str,
}

/// What the heading says for all rows that do not say otherwise.
struct Shared<'f> {
    attributes: &'f str,
    date: Option<&'f str>,
}

pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, |lines| Some(factor(lines)))
}

fn factor<'a>(lines: &[Line<'a>]) -> Found<'a> {
    let files: Vec<ListedFile> = lines
        .iter()
        .map_while(|line| ListedFile::parse(&line.text))
        .collect();
    let Some(shared) = Shared::of(&files) else {
        return Found::nothing(files.len());
    };
    let mut out = vec![lines[0].settled(shared.heading(), Rank::Plain, Part::Heading)];
    for (file, line) in files.iter().zip(lines) {
        out.push(line.settled(shared.row(file), Rank::Plain, Part::Row));
    }
    close(&mut out, lines, files.len());
    Found::if_worthwhile("long-listing", &lines[..files.len()], out)
}

impl<'f> Shared<'f> {
    fn of(files: &'f [ListedFile]) -> Option<Self> {
        let (attributes, sharing) = commonest(files.iter().map(|file| file.attributes.as_str()))?;
        let alike = files.iter().filter(|file| file.attributes == attributes);
        let date = match commonest(alike.map(|file| file.date.as_str())) {
            Some((date, count)) if (sharing - count) * OTHER_DATES_SHARE <= sharing => Some(date),
            _ => None,
        };
        Some(Self { attributes, date })
    }

    fn heading(&self) -> String {
        match self.date {
            Some(date) => format!("[unless shown: {}, {date}]", self.attributes),
            None => format!("[unless shown: {}]", self.attributes),
        }
    }

    fn row(&self, file: &ListedFile) -> String {
        let ListedFile {
            attributes,
            size,
            date,
            name,
        } = file;
        if attributes != self.attributes || self.date.is_some_and(|shared| date != shared) {
            format!("{attributes} {size} {date} {name}")
        } else if self.date.is_some() {
            format!("{size} {}", quoted(name))
        } else {
            format!("{size} {date} {name}")
        }
    }
}

/// Right after a size, a name that begins with a number or a month could pass for a date.
fn quoted(name: &str) -> String {
    match name.split_once(" -> ") {
        Some((link, target)) if !link.contains([' ', '\'']) => format!("{link} -> {target}"),
        _ => super::names::quoted(name),
    }
}

impl<'l> ListedFile<'l> {
    fn parse(text: &'l str) -> Option<Self> {
        let dated = sets::LISTING_FIELDS.strip(text)?;
        let name = sets::LISTING_DATE
            .strip(dated)
            .filter(|name| !name.is_empty())?;
        let (attributes, size) = text[..text.len() - dated.len()]
            .trim_end()
            .rsplit_once(' ')?;
        let date = squeeze(&dated[..dated.len() - name.len()]);
        Some(Self {
            attributes: squeeze(attributes),
            size,
            date,
            name,
        })
    }
}

/// The value that occurs most, with its count, if that is enough to say it once.
fn commonest<'v>(values: impl Iterator<Item = &'v str>) -> Option<(&'v str, usize)> {
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .filter(|&(_, count)| count >= FEWEST_SHARING)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_changes, assert_stays, numbered, shaped},
    };

    const FILE: &str = "-rw-r--r-- 1 dev staff  120 Mar  1 10:00 #.rs";

    #[test]
    fn what_most_rows_share_is_said_once() {
        let text = numbered(3, FILE) + "drwxr-xr-x 2 dev staff 4096 Mar  1 10:00 src\n";
        let expected = "\
[unless shown: -rw-r--r-- 1 dev staff, Mar 1 10:00]
120 1.rs
120 2.rs
120 3.rs
drwxr-xr-x 2 dev staff 4096 Mar 1 10:00 src
";
        assert_eq!(shaped(Shape::LongListing, Expected::Alone, &text), expected);
    }

    #[test]
    fn rows_without_a_date_stay() {
        assert_stays(
            Shape::LongListing,
            Expected::Alone,
            &numbered(9, "-rw-r--r-- 1 dev staff 120 #.rs"),
        );
    }

    #[test]
    fn it_takes_three_rows_that_share() {
        let rows = |count| numbered(count, &FILE.replace("staff", "storefront-developers"));
        assert_stays(
            Shape::LongListing,
            Expected::Alone,
            &rows(FEWEST_SHARING - 1),
        );
        assert_changes(Shape::LongListing, Expected::Alone, &rows(FEWEST_SHARING));
    }

    #[test]
    fn two_thirds_must_share_a_date() {
        let shares_date = |others| {
            let text = numbered(6, FILE) + &numbered(others, &FILE.replace("Mar", "Apr"));
            shaped(Shape::LongListing, Expected::Alone, &text).contains("10:00]")
        };
        assert!(shares_date(3));
        assert!(!shares_date(4));
    }
}
