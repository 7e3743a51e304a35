//! The command line: owns input, output and the exit status.

mod args;
mod config;
mod doctor;
mod engines;
mod environment;
mod eval;
mod exit;
mod filter;
mod filters;
mod hook;
mod init;
mod logger;
mod mcp;
mod models;
mod pace;
mod pipe;
mod preview;
mod pump;
mod report;
mod rules;
mod run;
mod screen;
#[cfg(feature = "serve")]
mod serve;
mod show;
mod signals;
mod stats;
mod styles;
mod tally;

pub use args::Cli;
pub use environment::forbid_telemetry;

use crate::{Compressor, Error};
use anyhow::Result;
use args::Command;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use std::{
    env,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

pub fn main() -> ExitCode {
    logger::start();
    if env::args_os().nth(1).is_some_and(|word| word == "hook") {
        return hook::main();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The status of a usage error would block the agent.
        Err(error) if error.use_stderr() && mentions_hook() => {
            warn("options go after `hook AGENT`");
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    match dispatch(cli) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(format_args!("{error:#}"));
            ExitCode::from(exit::ERROR)
        }
    }
}

fn mentions_hook() -> bool {
    let mut own_words = env::args_os().take_while(|word| word != "--");
    own_words.any(|word| word == "hook")
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let Some(command) = cli.command else {
        return filter::main(&cli.filter);
    };
    match command {
        // These have an exit status of their own.
        Command::Run(args) => return run::main(&args),
        Command::Show(args) => return show::main(&args),
        Command::Hook(_) => return Ok(hook::main()),
        #[cfg(feature = "serve")]
        Command::Serve(args) => return serve::main(args),
        Command::Mcp(args) => return mcp::main(args),
        Command::Eval(args) => return eval::main(&args),
        Command::Doctor(args) => return doctor::main(&args),
        Command::Config(args) => return config::main(&args),
        Command::Filters(command) => return filters::main(command),
        Command::Rules(command) => return rules::main(command),

        Command::Preview(args) => preview::main(&args)?,
        Command::Init(args) => init::main(&args)?,
        Command::Stats(args) => stats::main(&args)?,
        Command::Engines(args) => engines::main(&args)?,
        Command::Styles(args) => styles::main(&args)?,
        Command::Models(command) => models::main(command)?,
        Command::Completions { shell } => print_completions(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: Shell) -> io::Result<()> {
    // The generator panics when a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "omnicompress", &mut script);
    io::stdout().write_all(&script)
}

/// The user's compressor. What cannot be loaded is reported and left out, so that output still flows.
fn load() -> Compressor {
    let (compressor, problems) = Compressor::load();
    for problem in problems {
        warn(problem);
    }
    compressor
}

fn warn(message: impl Display) {
    _ = io::stderr().write_all(screen::visible(&format!("omnicompress: {message}\n")).as_bytes());
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(Error::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
