//! `omnicompress hook AGENT`. It always exits with 0, because other statuses block an agent.

use super::{
    args::{PlanArgs, SourceArgs},
    load, warn,
};
use crate::{
    Options,
    agent::{self, Agent, Shrinker},
    text::encoding::text_of,
};
use anyhow::{Context, Result, bail};
use clap::Parser;
use std::{
    env,
    io::{self, IsTerminal, Read, Write},
    panic,
    process::ExitCode,
};

/// Room for a short event, so that one read takes it in.
const EVENT_CAPACITY: usize = 16 << 10;

#[derive(Parser)]
#[command(
    bin_name = "omnicompress hook",
    about = "Answer a coding agent's hook; `init` sets this up",
    // A tool's result takes neither a budget in tokens nor an instruction.
    mut_arg("budget", |arg| arg.hide(true)),
    mut_arg("style", |arg| arg.hide(true))
)]
pub struct Args {
    /// The agent whose event is on standard input
    #[arg(value_enum, ignore_case = true)]
    agent: Agent,
    #[command(flatten)]
    plan: PlanArgs,
    /// For the exit trap in Claude Code's shell: filter standard output's file in place
    #[arg(long, hide = true, num_args = 2, value_names = ["STATUS", "SCRIPT"], allow_hyphen_values = true)]
    failed: Vec<String>,
}

/// Reads its own arguments, so that a wrong one is no reason for another status.
pub fn main() -> ExitCode {
    _ = panic::catch_unwind(parse_and_answer);
    ExitCode::SUCCESS
}

fn parse_and_answer() {
    let args = match Args::try_parse_from(env::args_os().skip(1)) {
        Ok(args) => args,
        Err(error) => {
            _ = error.print();
            return;
        }
    };
    if let Err(error) = answer(&args) {
        warn(format_args!("{error:#}"));
    }
}

fn answer(args: &Args) -> Result<()> {
    if let [status, script] = args.failed.as_slice() {
        agent::shrink_in_place(&shrinker(args)?, status.parse()?, script);
        return Ok(());
    }
    if io::stdin().is_terminal() {
        bail!(
            "an agent runs this command; set that up with `omnicompress init {}`",
            args.agent.id()
        );
    }
    let mut event = Vec::with_capacity(EVENT_CAPACITY);
    io::stdin()
        .read_to_end(&mut event)
        .context("cannot read the event")?;
    if let Some(reply) = args.agent.answer(&shrinker(args)?, &text_of(&event))? {
        io::stdout().write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

fn shrinker(args: &Args) -> Result<Shrinker> {
    let compressor = load();
    let given = args.plan.options(&SourceArgs::default());
    // A tool's result takes neither a budget in tokens nor an instruction.
    let options = Options {
        budget: None,
        styles: Vec::new(),
        ..given
    };
    compressor.check(&options)?;
    Ok(Shrinker {
        compressor,
        options,
    })
}
