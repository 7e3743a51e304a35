//! `omnicompress show ID`.

use crate::store::excerpt::Selection;
use anyhow::Result;
use std::{
    io::{self, BufWriter},
    ops::RangeInclusive,
    process::ExitCode,
};

#[derive(clap::Args)]
pub struct Args {
    /// The ID that a marker gives
    id: String,
    /// Only these lines, as A-B, A- or A, counted from 1
    #[arg(long, value_name = "A-B", value_parser = range)]
    lines: Option<RangeInclusive<usize>>,
    /// Only the lines that match a regular expression, with their numbers
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    grep: Option<regex::bytes::Regex>,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let selection = Selection { lines: args.lines.clone(), pattern: args.grep.clone() };
    let found = super::load().fetch(&args.id, &selection, None, BufWriter::new(io::stdout().lock()))?;
    if !found {
        super::warn("no line of the original matches");
    }
    Ok(ExitCode::from(u8::from(!found)))
}

fn range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once(['-', ':', ',']).unwrap_or((text, text));
    let number = |text: &str, absent| if text.trim().is_empty() { Ok(absent) } else { text.trim().parse() };
    match (number(first, 1), number(last, usize::MAX)) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("a range is FIRST-LAST, counted from 1, such as 100-200"),
    }
}
