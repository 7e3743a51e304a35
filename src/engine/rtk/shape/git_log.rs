//! `git log` and `git show`: a commit's header and subject on one line, and its body beneath.

use super::Step;
use crate::document::line::{Hold, Line, Part, Rank};
use rustc_hash::FxHashMap;

/// Enough to be unique in a repository of a million objects, nearly always.
const HASH_LENGTH: usize = 8;
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

pub fn apply(lines: &mut Vec<Line>) -> bool {
    let (mut addresses, mut last_zone) = (FxHashMap::default(), String::new());
    super::rewrite(lines, Hold::Free, |lines| {
        let (header, message) = extent(lines)?;
        let field = |name| lines[1..header].iter().find_map(|line| line.text.strip_prefix(name)).map(str::trim);
        let commit = &lines[0].text["commit ".len()..];
        let (hash, refs) = commit.split_at(commit.find(' ').unwrap_or(commit.len()));
        let mut summary = format!("{}{refs}", hash.get(..HASH_LENGTH).unwrap_or(hash));
        if let Some(parents) = field("Merge:") {
            summary += &format!(" (merge {parents})");
        }
        summary += &format!(" {}", field("Date:").map(|date| short_date(date, &mut last_zone))?);

        // An address is given the first time, and whenever the name's address changes.
        let author = field("Author:")?;
        let name = author.split(" <").next()?;
        let known = addresses.insert(name.to_string(), author.to_string()).is_some_and(|known| known == author);
        let mut text = lines[header..message].iter().filter(|line| !line.is_blank());
        let subject = text.next().map_or("", |line| line.text.trim());
        summary += &format!(" {}: {subject}", if known { name } else { author });

        let mut out = vec![lines[0].settled(summary, Rank::Plain, Part::Heading)];
        out.extend(text.map(|line| line.settled(line.from(3), Rank::Plain, Part::Row)));
        Some(Step::Replace(message, out))
    })
}

/// How many of the lines at the start are a commit's header and message.
pub fn length(lines: &[Line]) -> usize {
    extent(lines).map_or(0, |(_, message)| message)
}

/// Where the header and the message end.
fn extent(lines: &[Line]) -> Option<(usize, usize)> {
    lines[0].text.strip_prefix("commit ")?;
    let is_field = |line: &&Line| ["Merge: ", "Author: ", "Date: "].iter().any(|name| line.text.starts_with(name));
    let header = 1 + lines[1..].iter().take_while(is_field).count();
    let message = lines[header..].iter().take_while(|line| line.is_blank() || line.text.starts_with("    ")).count();
    (header > 2 && message > 0).then_some((header, header + message))
}

/// git's default date as `2025-01-29 17:56`, with the zone where it changes. Other formats were asked for, and stay.
fn short_date(date: &str, last_zone: &mut String) -> String {
    let words: Vec<&str> = date.split(' ').collect();
    let [_, month, day, time, year, zone] = words[..] else { return date.into() };
    let Some((month, (time, _))) = MONTHS.iter().position(|name| *name == month).zip(time.rsplit_once(':')) else {
        return date.into();
    };
    let changed = std::mem::replace(last_zone, zone.into()) != zone;
    format!("{year}-{:02}-{day:0>2} {time}{}", month + 1, if changed { format!(" {zone}") } else { String::new() })
}
