//! `omnicompress styles`.

use super::screen;
use crate::prose::styles::{self, Chosen, LANGUAGES};
use anyhow::{Context, Result};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// Print the instruction for these styles [default: list the styles]
    #[arg(value_name = "ID[:LEVEL]")]
    styles: Vec<Chosen>,
    /// The instruction's language
    #[arg(long, default_value = "en", value_parser = LANGUAGES.map(|(code, _)| code), ignore_case = true)]
    language: String,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<()> {
    if !args.styles.is_empty() {
        return print_instruction(args);
    }
    let catalog = styles::catalog();
    if args.json {
        return screen::json(&catalog);
    }
    let rows = catalog
        .into_iter()
        .map(|style| vec![style.id, style.description]);
    screen::table(&["STYLE", "ASKS FOR"], rows)
}

fn print_instruction(args: &Args) -> Result<()> {
    // The parser takes a code in any letter case, and leaves it so.
    let language = LANGUAGES
        .iter()
        .map(|(code, _)| *code)
        .find(|code| code.eq_ignore_ascii_case(&args.language))
        .unwrap_or("en");
    let (text, _) = styles::instruction(&args.styles, language, true)
        .with_context(|| format!("no such style exists in {language}"))?;
    Ok(writeln!(io::stdout(), "{text}")?)
}
