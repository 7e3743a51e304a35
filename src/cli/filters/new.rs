//! `filters new`: a filter that counts the routine lines of a sample, with the sample as its test.

use crate::{
    cli::filter::open,
    document::command::Command,
    output::filter::{Catalog, Origin, Scope, spec::FORMAT_VERSION, trial},
    text::{encoding::text_of, line::Rank, redact::Redactor},
};
use anyhow::{Result, anyhow, ensure};
use indexmap::IndexMap;
use std::{
    io::{self, Read, Write},
    path::PathBuf,
};
use toml_edit::{Key, Value};

const SAMPLE_LINES: usize = 200;
/// Lines that begin alike this often are proposed as noise.
const ROUTINE: usize = 3;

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
    let mut bytes = Vec::new();
    open(args.file.as_deref())?
        .take(1 << 18)
        .read_to_end(&mut bytes)?;
    let text = text_of(&bytes);
    ensure!(
        !text.trim().is_empty(),
        "the sample is empty; pipe in some of the tool's output"
    );
    // The file is meant to be committed.
    let text = Redactor::default().redact(&text);
    let sample: String = text
        .lines()
        .take(SAMPLE_LINES)
        .map(|line| format!("{}\n", anstream::adapter::strip_str(line)))
        .collect();

    let command = args.command.as_ref().unwrap_or(&args.name);
    let parsed = Command::parse(command);
    let program = parsed
        .programs
        .first()
        .unwrap_or(command)
        .split(' ')
        .next()
        .unwrap_or_default();
    let (name, quoted) = (Key::new(&args.name), |text: &str| {
        Value::from(text).to_string()
    });
    let mut filter = format!(
        "omnicompress = {FORMAT_VERSION}\n\n[filters.{name}]\ndescription = {}\n",
        quoted(&format!("Output of {program}"))
    );
    filter += &format!(
        "commands = [{}]\n",
        quoted(&format!("^{}( |$)", regex::escape(program)))
    );
    filter += "# The first rule that matches a line decides it; other lines stay. Change `count` to `drop` for pure noise.\nrules = [\n";
    for (start, label) in routine_starts(&sample) {
        filter += &format!(
            "  {{ count = {}, label = {} }},\n",
            quoted(&start),
            quoted(&label)
        );
    }
    filter += "]\n";

    let mut catalog = Catalog::default();
    catalog.add_file(
        &Origin {
            path: "filters.toml".into(),
            scope: Scope::Project,
        },
        &filter,
    );
    let expected =
        trial::run(&catalog, &args.name, None, &sample).map_err(|cause| anyhow!(cause))?;
    let test = format!(
        "[[tests.{name}]]\nname = \"sample\"\ninput = {}\nexpected = {}\n",
        quoted(&sample),
        quoted(&expected)
    );
    Ok(write!(io::stdout(), "{filter}\n{test}")?)
}

/// A pattern and a label for each first word that begins many lines, none of them trouble.
fn routine_starts(sample: &str) -> Vec<(String, String)> {
    let mut starts: IndexMap<&str, (usize, bool)> = IndexMap::new();
    for line in sample.lines() {
        if let Some(word) = line
            .split_whitespace()
            .next()
            .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
        {
            let (count, trouble) = starts.entry(word).or_default();
            (*count, *trouble) = (*count + 1, *trouble || Rank::of(line) > Rank::Plain);
        }
    }
    let routine = starts
        .into_iter()
        .filter(|(_, (count, trouble))| *count >= ROUTINE && !trouble);
    routine
        .map(|(word, _)| {
            (
                format!(r"^\s*{}(\s|$)", regex::escape(word)),
                format!("{word} lines"),
            )
        })
        .collect()
}
