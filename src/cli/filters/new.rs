//! `filters new`: a filter that counts the routine lines of a sample, with the sample as its test.

use crate::{
    cli::filter::open,
    document::command::Command,
    output::filter::{Catalog, Origin, Scope, spec::FORMAT_VERSION, trial},
    text::{encoding::text_of, line::Rank, redact::Redactor},
};
use anstream::adapter::strip_str;
use anyhow::{Error, Result, ensure};
use indexmap::IndexMap;
use std::{
    io::{self, Read, Write},
    path::PathBuf,
};
use toml_edit::{Key, Value};

/// The sample becomes a test in the filter file, which has to stay small and readable.
const SAMPLE_BYTES: u64 = 256 << 10;
const SAMPLE_LINES: usize = 200;
/// Lines that begin alike this often are proposed as noise. Two may be chance.
const ROUTINE: usize = 3;

const ADVICE: &str = "# The first rule that matches a line decides it; other lines stay. Change `count` to `drop` for pure noise.";

#[derive(clap::Args)]
pub struct Args {
    /// The filter's name
    name: String,
    /// Sample output [default: standard input]
    file: Option<PathBuf>,
    /// The command that printed it [default: NAME]
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
}

pub fn main(args: &Args) -> Result<()> {
    let sample = read_sample(open(args.file.as_deref())?)?;
    let key = Key::new(&args.name);
    let command = args.command.as_ref().unwrap_or(&args.name);
    let filter = filter_toml(&key, &program_of(command), &sample);

    let origin = Origin {
        path: "filters.toml".into(),
        scope: Scope::Project,
    };
    let mut catalog = Catalog::default();
    catalog.add_file(&origin, &filter);
    let expected = trial::run(&catalog, &args.name, None, &sample).map_err(Error::msg)?;
    let test = format!(
        "[[tests.{key}]]\nname = \"sample\"\ninput = {}\nexpected = {}\n",
        quoted(&sample),
        quoted(&expected)
    );
    Ok(write!(io::stdout(), "{filter}\n{test}")?)
}

/// The start of the input, without escape codes or secrets: the file is meant to be committed.
fn read_sample(input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input.take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    let text = text_of(&bytes);
    ensure!(
        !text.trim().is_empty(),
        "the sample is empty; pipe in some of the tool's output"
    );
    let text = Redactor::default().redact(&text);
    let lines = text.lines().take(SAMPLE_LINES);
    Ok(lines.map(|line| format!("{}\n", strip_str(line))).collect())
}

fn program_of(command: &str) -> String {
    let parsed = Command::parse(command);
    let call = parsed.programs.first().map_or(command, String::as_str);
    call.split(' ').next().unwrap_or_default().into()
}

fn filter_toml(key: &Key, program: &str, sample: &str) -> String {
    let description = quoted(&format!("Output of {program}"));
    let command = quoted(&format!("^{}( |$)", regex::escape(program)));
    let mut rules = String::new();
    for word in routine_first_words(sample) {
        let pattern = quoted(&format!(r"^\s*{}(\s|$)", regex::escape(word)));
        let label = quoted(&format!("{word} lines"));
        rules += &format!("  {{ count = {pattern}, label = {label} }},\n");
    }
    format!(
        "omnicompress = {FORMAT_VERSION}

[filters.{key}]
description = {description}
commands = [{command}]
{ADVICE}
rules = [
{rules}]
"
    )
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// The lines that begin with one word.
#[derive(Default)]
struct LinesAlike {
    count: usize,
    has_trouble: bool,
}

/// Each word that begins many lines, none of them trouble.
fn routine_first_words(sample: &str) -> Vec<&str> {
    let mut by_word: IndexMap<&str, LinesAlike> = IndexMap::new();
    for line in sample.lines() {
        let Some(word) = line.split_whitespace().next() else {
            continue;
        };
        // A time or a counter would differ in the next run.
        if word.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let lines = by_word.entry(word).or_default();
        lines.count += 1;
        if Rank::of(line) > Rank::Plain {
            lines.has_trouble = true;
        }
    }
    by_word.retain(|_, lines| lines.count >= ROUTINE && !lines.has_trouble);
    by_word.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_word_is_routine_once_it_is_frequent() {
        let words = |count| routine_first_words(&"copying a\n".repeat(count)).len();
        assert_eq!(words(ROUTINE - 1), 0);
        assert_eq!(words(ROUTINE), 1);
    }

    #[test]
    fn a_sample_is_limited_in_lines_and_in_bytes() {
        let sample = |text: String| read_sample(text.as_bytes()).unwrap();
        for count in [SAMPLE_LINES - 1, SAMPLE_LINES, SAMPLE_LINES + 1] {
            let lines = sample("a\n".repeat(count)).lines().count();
            assert_eq!(lines, count.min(SAMPLE_LINES));
        }
        let blank = " ".repeat(SAMPLE_BYTES as usize - 1);
        assert!(sample(blank + "ab").ends_with(" a\n"));
    }
}
