//! The command line: owns input, output and the exit status.

mod args;
mod config;
mod doctor;
mod engines;
mod environment;
mod eval;
mod filter;
mod filters;
mod hook;
mod init;
mod logger;
mod mcp;
mod models;
mod pace;
mod preview;
mod pump;
mod report;
mod rules;
mod run;
mod screen;
#[cfg(feature = "serve")]
mod serve;
mod show;
mod stats;
mod styles;

pub use args::Cli;
pub use environment::forbid_telemetry;

use crate::{Compressor, Error};
use anyhow::Result;
use args::Command;
use clap::{CommandFactory, Parser};
use std::{
    io::{self, Write},
    process::ExitCode,
};

pub fn main() -> ExitCode {
    logger::start();
    if std::env::args_os()
        .nth(1)
        .is_some_and(|word| word == "hook")
    {
        return hook::main();
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The status of a usage error would block the agent.
        Err(error)
            if error.use_stderr()
                && std::env::args_os()
                    .take_while(|word| word != "--")
                    .any(|word| word == "hook") =>
        {
            warn("options go after `hook AGENT`");
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    dispatch(cli).unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        warn(format_args!("{error:#}"));
        ExitCode::from(2)
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        None => filter::main(&cli.filter),
        Some(Command::Run(args)) => run::main(&args),
        Some(Command::Show(args)) => show::main(&args),
        Some(Command::Preview(args)) => preview::main(&args).map(|()| ExitCode::SUCCESS),
        Some(Command::Init(args)) => init::main(&args).map(|()| ExitCode::SUCCESS),
        Some(Command::Hook(_)) => Ok(hook::main()),
        #[cfg(feature = "serve")]
        Some(Command::Serve(args)) => serve::main(args),
        Some(Command::Mcp(args)) => mcp::main(args),
        Some(Command::Stats(args)) => stats::main(&args).map(|()| ExitCode::SUCCESS),
        Some(Command::Eval(args)) => eval::main(&args),
        Some(Command::Doctor { json }) => doctor::main(json),
        Some(Command::Config(args)) => config::main(args),
        Some(Command::Engines { json }) => engines::main(json).map(|()| ExitCode::SUCCESS),
        Some(Command::Styles(args)) => styles::main(&args).map(|()| ExitCode::SUCCESS),
        Some(Command::Filters(command)) => filters::main(command),
        Some(Command::Rules(command)) => rules::main(command),
        Some(Command::Models(command)) => models::main(command).map(|()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "omnicompress", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// The user's compressor. What cannot be loaded is reported and left out, so that output still flows.
fn load() -> Compressor {
    let (compressor, problems) = Compressor::load();
    problems.iter().for_each(warn);
    compressor
}

fn warn(message: impl std::fmt::Display) {
    _ = io::stderr().write_all(screen::visible(&format!("omnicompress: {message}\n")).as_bytes());
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(Error::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
