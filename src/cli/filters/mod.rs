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
    List(list::Args),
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
    Trust(trust::Args),
    /// End the trust in this project's files
    Untrust {
        /// Just these files
        files: Vec<PathBuf>,
    },
}

pub fn main(command: Command) -> Result<ExitCode> {
    match command {
        Command::Test { files } => return test::main(&files),
        Command::Trust(args) => return trust::trust(&args),
        Command::List(args) => list::list(&args)?,
        Command::Show { name } => list::show(&name)?,
        Command::New(args) => new::main(&args)?,
        Command::Untrust { files } => trust::untrust(files)?,
    }
    Ok(ExitCode::SUCCESS)
}
