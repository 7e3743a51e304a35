//! `omnicompress mcp [-- SERVER…]`.

use super::{
    args::{PlanArgs, SourceArgs},
    run, signals,
};
use crate::{
    Compressor, Options, agent,
    mcp::{
        Access, server,
        wrapper::{Audience, Copies, Wrapper},
    },
    session::current::{Current, Loaded},
};
use anyhow::{Context, Result};
use std::{
    ffi::OsString,
    io::{self, BufReader, IsTerminal},
    process::{ExitCode, Stdio},
    sync::Arc,
};

#[derive(clap::Args)]
pub struct Args {
    /// Offer the tools that change settings
    #[arg(long, conflicts_with = "server")]
    allow_write: bool,
    /// Shorten the wrapped server's tool descriptions too (lossy)
    #[arg(long, requires = "server")]
    descriptions: bool,
    /// Drop a result's structured copy of its text, which some clients read instead
    #[arg(long, requires = "server")]
    text_only: bool,
    #[command(flatten)]
    plan: PlanArgs,
    /// A stdio server to wrap, with its arguments
    #[arg(last = true, value_name = "SERVER")]
    server: Vec<OsString>,
}

pub fn main(args: Args) -> Result<ExitCode> {
    let compressor = super::load();
    let options = args.plan.options(&SourceArgs::default());
    compressor.check(&options)?;
    if !args.server.is_empty() {
        return wrap(&args, compressor, options);
    }
    if io::stdin().is_terminal() {
        super::warn("waiting for an MCP client on standard input; Ctrl-D ends");
    }
    let current = Current::new(move || {
        let (compressor, _already_reported) = Compressor::load();
        let options = args.plan.options(&SourceArgs::default());
        Loaded {
            compressor,
            options,
        }
    })?;
    let allowed = if args.allow_write {
        Access::Write
    } else {
        Access::Read
    };
    server::serve(current, allowed)?;
    Ok(ExitCode::SUCCESS)
}

fn wrap(args: &Args, compressor: Compressor, options: Options) -> Result<ExitCode> {
    // The ledger counts results under the server's name.
    let options = Options {
        command: run::line_of(&args.server),
        descriptions: args.descriptions,
        ..options
    };
    let audience = if agent::is_under_code_mode() {
        Audience::Script
    } else {
        Audience::Model
    };
    let copies = if args.text_only {
        Copies::Remove
    } else {
        Copies::Keep
    };
    let wrapper = Arc::new(Wrapper::new(compressor, options, copies, audience));
    let program = &args.server[0];
    let mut command = super::environment::command(program);
    command.args(&args.server[1..]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok(run::not_started(program, &error)),
    };
    signals::pass_to(child.id());
    let requests = child.stdin.take().context("the server has no pipes")?;
    let responses = child.stdout.take().context("the server has no pipes")?;
    // When the client's input ends, so does the server's, which tells it to stop.
    let upstream = wrapper.clone();
    std::thread::spawn(move || upstream.relay_requests(io::stdin().lock(), requests));
    let relayed = wrapper.relay_responses(BufReader::new(responses), io::stdout().lock());
    if relayed.is_err() {
        _ = child.kill();
    }
    let status = run::code_of(child.wait()?);
    signals::stop_passing();
    relayed?;
    Ok(ExitCode::from(u8::try_from(status).unwrap_or(1)))
}
