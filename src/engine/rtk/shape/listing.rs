//! `ls -l`: what most rows share is said once, and each row shows how it differs.

use super::{Step, squeeze};
use crate::{
    document::line::{Hold, Line, Part, Rank},
    pattern::sets,
};
use rustc_hash::FxHashMap;

const FEWEST_ROWS: usize = 4;

struct Row<'l> {
    mode: &'l str,
    /// The count of hard links, where it is news.
    links: Option<&'l str>,
    owner: String,
    size: &'l str,
    date: String,
    name: &'l str,
}

pub fn apply(lines: &mut Vec<Line>) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        let rows: Vec<Row> = lines.iter().map_while(|line| Row::parse(&line.text)).collect();
        if rows.len() < FEWEST_ROWS {
            return Some(Step::Skip(rows.len()));
        }
        let of_kind = |kind| rows.iter().filter(move |row| row.mode.starts_with(kind));
        let file_mode = usual(of_kind('-').map(|row| row.mode));
        let folder_mode = usual(of_kind('d').map(|row| row.mode));
        let folder_size = usual(of_kind('d').map(|row| row.size));
        let owner = usual(rows.iter().map(|row| row.owner.as_str()));
        let date = usual(rows.iter().map(|row| row.date.as_str()));
        let folders = folder_mode
            .map(|mode| format!("folders {mode} {}", folder_size.unwrap_or_default()).trim_end().to_string());
        let shared =
            [file_mode.map(|mode| format!("files {mode}")), folders, owner.map(String::from), date.map(String::from)];
        let shared: Vec<String> = shared.into_iter().flatten().collect();

        let mut out = Vec::new();
        if !shared.is_empty() {
            out.push(lines[0].settled(format!("[unless shown: {}]", shared.join(", ")), Rank::Plain, Part::Heading));
        }
        for (row, line) in rows.iter().zip(lines) {
            let is_folder = row.mode.starts_with('d');
            let name = format!("{}{}", row.name, if is_folder && !row.name.ends_with('/') { "/" } else { "" });
            let links = row.links.map(|links| format!("{links} links"));
            let cells = [
                Some(row.mode).filter(|_| Some(row.mode) != if is_folder { folder_mode } else { file_mode }),
                links.as_deref(),
                Some(row.owner.as_str()).filter(|own| Some(*own) != owner),
                Some(row.size).filter(|size| !is_folder || Some(*size) != folder_size),
                Some(row.date.as_str()).filter(|own| Some(*own) != date),
                Some(&name),
            ];
            out.push(line.settled(cells.into_iter().flatten().collect::<Vec<_>>().join(" "), Rank::Plain, Part::Row));
        }
        Some(Step::Replace(rows.len(), out))
    })
}

impl<'l> Row<'l> {
    fn parse(text: &'l str) -> Option<Self> {
        let dated = sets::LISTING_FIELDS.strip(text)?;
        let name = sets::LISTING_DATE.strip(dated).filter(|name| !name.is_empty())?;
        let fields: Vec<&str> = text[..text.len() - dated.len()].split_ascii_whitespace().collect();
        let [mode, links, owner @ .., size] = &fields[..] else { return None };
        let links = Some(*links).filter(|links| *links != "1" && !mode.starts_with('d'));
        Some(Self {
            mode,
            links,
            owner: owner.join(" "),
            size,
            date: squeeze(&dated[..dated.len() - name.len()]),
            name,
        })
    }
}

/// The value that occurs most, if it occurs more than once and in a third of the rows.
fn usual<'v>(values: impl Iterator<Item = &'v str>) -> Option<&'v str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let total: usize = counts.values().sum();
    let (value, count) = counts.into_iter().max_by_key(|&(value, count)| (count, value))?;
    (count > 1 && count * 3 >= total).then_some(value)
}
