//! `ls -l`: the mode, links and owner that most rows share are said once, and perhaps the date. Those rows begin
//! with their size. Every other row stays whole, and so begins with its mode.

use super::{Found, close, scan, squeeze};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use indexmap::IndexMap;
use std::hash::Hash;

const FEWEST_SHARING: usize = 3;

struct Row<'l> {
    /// The mode, the count of links, the owner and the group.
    attributes: String,
    size: &'l str,
    date: String,
    name: &'l str,
}

pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, |lines| {
        let rows: Vec<Row> = lines
            .iter()
            .map_while(|line| Row::parse(&line.text))
            .collect();
        let Some((attributes, sharing)) = commonest(rows.iter().map(|row| &row.attributes)) else {
            return Some(Found::nothing(rows.len()));
        };
        // A row with another date then stays whole, so the date is said once only if most have it.
        let dates = rows
            .iter()
            .filter(|row| row.attributes == *attributes)
            .map(|row| &row.date);
        let date = commonest(dates)
            .filter(|(_, count)| count * 3 >= sharing * 2)
            .map(|(date, _)| date);

        let heading = match date {
            Some(date) => format!("[unless shown: {attributes}, {date}]"),
            None => format!("[unless shown: {attributes}]"),
        };
        let mut out = vec![lines[0].settled(heading, Rank::Plain, Part::Heading)];
        for (row, line) in rows.iter().zip(lines) {
            let Row { size, name, .. } = row;
            let text =
                if row.attributes != *attributes || date.is_some_and(|date| row.date != *date) {
                    format!("{} {size} {} {name}", row.attributes, row.date)
                } else if date.is_some() {
                    format!("{size} {}", quoted(name))
                } else {
                    format!("{size} {} {name}", row.date)
                };
            out.push(line.settled(text, Rank::Plain, Part::Row));
        }
        close(&mut out, lines, rows.len());
        Some(Found::if_worthwhile(
            "long-listing",
            &lines[..rows.len()],
            out,
        ))
    })
}

/// Right after a size, a name that begins with a number or a month could pass for a date.
fn quoted(name: &str) -> String {
    match name.split_once(" -> ") {
        Some((link, target)) if !link.contains([' ', '\'']) => format!("{link} -> {target}"),
        _ => super::names::quoted(name),
    }
}

impl<'l> Row<'l> {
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
fn commonest<T: Hash + Eq>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: IndexMap<T, usize> = IndexMap::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .filter(|&(_, count)| count >= FEWEST_SHARING)
}
