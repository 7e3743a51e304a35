//! `omnicompress show`.

use super::screen;
use crate::{
    Compressor,
    session::Usage,
    store::{
        excerpt::Selection,
        originals::{ID_LENGTH, Originals, Redactions},
    },
};
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::{
    fs::File,
    io::{self, BufWriter, Read},
    ops::RangeInclusive,
    process::ExitCode,
    time::Duration,
};

const NOTHING_SAVED: &str = "there is no saved output: none was saved, or it has expired";
/// The list looks this far into an original for a line with words.
const PREVIEW_BYTES: u64 = 4096;
/// With the other columns, this fills a line of 90.
const PREVIEW_CHARACTERS: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// The ID that a marker gives [default: the latest original]
    id: Option<String>,
    /// Only these lines, as A-B, A- or A, counted from 1
    #[arg(long, value_name = "A-B", value_parser = range)]
    lines: Option<RangeInclusive<usize>>,
    /// Only the lines that match a regular expression, with their numbers
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    grep: Option<regex::bytes::Regex>,
    /// List the saved originals, newest first
    #[arg(long, conflicts_with_all = ["id", "lines", "grep"])]
    list: bool,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let compressor = super::load();
    if args.list {
        list(&compressor.originals()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    print(&compressor, args)
}

fn print(compressor: &Compressor, args: &Args) -> Result<ExitCode> {
    let store = compressor.originals()?;
    let mut original = match &args.id {
        Some(id) => store.open(id)?,
        None => store.open(&store.list().first().context(NOTHING_SAVED)?.name)?,
    };
    let selection = Selection {
        lines: args.lines.clone(),
        pattern: args.grep.clone(),
    };
    let found = Usage::of(compressor).fetch(
        &mut original,
        &selection,
        None,
        BufWriter::new(io::stdout().lock()),
    );
    // A reader that closed the pipe early has seen markers too.
    if let Some(notice) = Redactions::notice(original.redactions.given()) {
        super::warn(notice);
    }
    if found? {
        return Ok(ExitCode::SUCCESS);
    }
    if args.grep.is_some() {
        super::warn("no line of the original matches");
    } else {
        super::warn("the original ends before those lines");
    }
    Ok(ExitCode::FAILURE)
}

fn list(store: &Originals) -> Result<()> {
    let entries = store.list();
    if entries.is_empty() {
        super::warn(NOTHING_SAVED);
        return Ok(());
    }
    // An ID that two originals share is given as the whole hash.
    let mut sharers: FxHashMap<&str, usize> = FxHashMap::default();
    for entry in &entries {
        *sharers.entry(&entry.name[..ID_LENGTH]).or_default() += 1;
    }
    let rows = entries.iter().map(|entry| {
        let short = &entry.name[..ID_LENGTH];
        let id = if sharers[short] == 1 {
            short
        } else {
            &entry.name
        };
        let file = File::open(store.folder().join(&entry.name));
        vec![
            id.into(),
            age(entry.age()),
            screen::grouped(entry.bytes),
            file.ok().and_then(first_line).unwrap_or_default(),
        ]
    });
    screen::table(&["ID", "Age", "Bytes", "First line"], rows)
}

fn age(age: Duration) -> String {
    const MINUTE: u64 = 60;
    const HOUR: u64 = 60 * MINUTE;
    match age.as_secs() {
        seconds @ ..MINUTE => format!("{seconds} s"),
        seconds @ ..HOUR => format!("{} min", seconds / MINUTE),
        seconds => format!("{} h", seconds / HOUR),
    }
}

/// The start of the first line that is not blank, without terminal codes or control characters.
fn first_line(original: impl Read) -> Option<String> {
    let mut start = Vec::new();
    original.take(PREVIEW_BYTES).read_to_end(&mut start).ok()?;
    let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&start)).to_string();
    let line = plain
        .split(['\n', '\r'])
        .map(str::trim)
        .find(|line| !line.is_empty())?
        .replace('\t', " ");
    let mut characters = line.chars().filter(|character| !character.is_control());
    let mut preview: String = characters.by_ref().take(PREVIEW_CHARACTERS).collect();
    if characters.next().is_some() {
        preview.push('…');
    }
    Some(preview)
}

fn range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once(['-', ':', ',']).unwrap_or((text, text));
    let number = |text: &str, absent| {
        if text.trim().is_empty() {
            Ok(absent)
        } else {
            text.trim().parse()
        }
    };
    match (number(first, 1), number(last, usize::MAX)) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("a range is FIRST-LAST, counted from 1, such as 100-200"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_first_line_is_cut() {
        let line = "a".repeat(PREVIEW_CHARACTERS);
        assert_eq!(first_line(line.as_bytes()).unwrap(), line);
        assert_eq!(
            first_line(format!("{line}b").as_bytes()).unwrap(),
            format!("{line}…")
        );
    }

    #[test]
    fn only_the_start_is_searched_for_a_first_line() {
        let text = "\n".repeat(PREVIEW_BYTES as usize) + "a";
        assert_eq!(first_line(&text.as_bytes()[1..]).unwrap(), "a");
        assert_eq!(first_line(text.as_bytes()), None);
    }
}
