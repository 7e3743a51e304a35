//! `omnicompress run -- CMD…`.

use super::{
    args::{PlanArgs, ReportArgs, SourceArgs},
    pump, report, warn,
};
use crate::{Input, pipeline::stream::Stream, session::Usage, store::ledger::Via};
use anyhow::Result;
use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    process::{Command, ExitCode, ExitStatus, Stdio},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD", value_hint = clap::ValueHint::CommandWithArguments)]
    words: Vec<OsString>,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let command = line_of(&args.words);
    let compressor = super::load();
    let mut options = args.plan.options(&SourceArgs {
        command,
        exit_code: None,
        input: Input::Text,
    });
    options.explain = args.report.explain;
    let mut stream = Stream::new(&compressor, options.clone(), io::stdout().lock())?;

    // One pipe for both streams keeps their order.
    let (reader, writer) = io::pipe()?;
    let spawned = super::environment::command(&args.words[0])
        .args(&args.words[1..])
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn();
    let mut child = match spawned {
        Ok(child) => child,
        Err(error) => return Ok(not_started(&args.words[0], &error)),
    };
    pump::pass_signals_to(child.id());
    let mut pipe = pump::as_file(reader);
    let pumped = pump::pump(&mut pipe, &mut stream, || {
        let has_ended = !matches!(child.try_wait(), Ok(None));
        if has_ended {
            pump::pass_signals_to(0);
        }
        has_ended
    });
    if matches!(pumped, Ok(false)) {
        keep_draining(pipe);
    } else {
        drop(pipe);
    }
    let status = code_of(child.wait()?);
    pump::pass_signals_to(0);

    stream.set_exit_code(status);
    match pumped.and_then(|_| Ok(stream.finish()?)) {
        Ok(stats) => {
            Usage::of(&compressor).record(&options, &stats, Via::Run);
            report::missed_budget(&stats);
            report::stats(&stats, &args.report);
        }
        Err(error) if super::is_closed_pipe(&error) => {}
        Err(error) => return Err(error),
    }
    Ok(ExitCode::from(u8::try_from(status).unwrap_or(1)))
}

pub fn line_of(words: &[OsString]) -> Option<String> {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).ok()
}

/// Reports a program that could not be started, with a shell's status for that.
pub fn not_started(program: &OsStr, error: &io::Error) -> ExitCode {
    let missing = error.kind() == io::ErrorKind::NotFound;
    let cause = if missing {
        "command not found".into()
    } else {
        error.to_string()
    };
    warn(format_args!("{}: {cause}", program.display()));
    ExitCode::from(if missing { 127 } else { 126 })
}

/// A background process still holds the pipe, and would die of SIGPIPE if nothing read it.
fn keep_draining(pipe: File) {
    _ = Command::new("cat")
        .stdin(pipe)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}

pub fn code_of(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
