//! `omnicompress filters`.

mod list;
mod new;
mod test;
mod trust;

use anyhow::Result;
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every filter, with its source and trust
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the file that defines a filter
    Show {
        /// The filter's name or alias
        name: String,
    },
    /// Print a starting filter and test, made from sample output
    New(new::Args),
    /// Run the filters' inline tests
    Test {
        /// Test just these files, trusted or not [default: built-in, global and project filters]
        files: Vec<PathBuf>,
    },
    /// Show this project's filter and settings files, and trust them as they are now
    Trust {
        /// Trust just these files
        files: Vec<PathBuf>,
        /// Do not ask for confirmation on a terminal
        #[arg(short, long)]
        yes: bool,
    },
    /// End the trust in this project's files
    Untrust {
        /// Just these files
        files: Vec<PathBuf>,
    },
}

pub fn main(command: Command) -> Result<ExitCode> {
    let succeeded = match command {
        Command::List { json } => list::list(json).map(|()| true),
        Command::Show { name } => list::show(&name).map(|()| true),
        Command::New(args) => new::main(&args).map(|()| true),
        Command::Test { files } => test::main(&files),
        Command::Trust { files, yes } => trust::trust(&files, yes),
        Command::Untrust { files } => trust::untrust(&files),
    };
    Ok(ExitCode::from(u8::from(!succeeded?)))
}
