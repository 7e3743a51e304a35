//! `omnicompress run -- CMD…`.

use super::{
    args::{PlanArgs, ReportArgs, SourceArgs},
    environment, exit, is_closed_pipe, load, pipe,
    pump::{End, pump},
    report, signals, warn,
};
use crate::{Input, pipeline::stream::Stream, session::Usage, store::ledger::Via};
use anyhow::Result;
#[cfg(unix)]
use std::os::unix::process::ExitStatusExt;
use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io,
    process::{Child, Command, ExitCode, ExitStatus, Stdio},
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
    let compressor = load();
    let mut options = args.plan.options(&SourceArgs {
        command,
        exit_code: None,
        input: Input::Text,
    });
    options.explain = args.report.explain;
    let mut stream = Stream::new(&compressor, options.clone(), io::stdout().lock())?;

    // One pipe for both streams keeps their order.
    let (reader, writer) = io::pipe()?;
    let spawned = environment::command(&args.words[0])
        .args(&args.words[1..])
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn();
    let mut child = match spawned {
        Ok(child) => child,
        Err(error) => return Ok(not_started(&args.words[0], &error)),
    };
    signals::pass_to(child.id());
    let mut output = pipe::as_file(reader);
    let pumped = pump(&mut output, &mut stream, || has_ended(&mut child));
    if matches!(pumped, Ok(End::StillOpen)) {
        keep_draining(output);
    } else {
        // A child that still writes must get SIGPIPE, or the wait would never end.
        drop(output);
    }
    let status = code_of(child.wait()?);
    signals::stop_passing();

    stream.set_exit_code(status);
    let finished = match pumped {
        Ok(_) => stream.finish().map_err(Into::into),
        Err(error) => Err(error),
    };
    match finished {
        Ok(stats) => {
            Usage::of(&compressor).record(&options, &stats, Via::Run);
            report::print(&stats, &args.report);
        }
        Err(error) if is_closed_pipe(&error) => {}
        Err(error) => return Err(error),
    }
    Ok(u8::try_from(status).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn has_ended(child: &mut Child) -> bool {
    if matches!(child.try_wait(), Ok(None)) {
        return false;
    }
    signals::stop_passing();
    true
}

/// The words as one command line, quoted for a shell.
pub fn line_of(words: &[OsString]) -> Option<String> {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).ok()
}

/// Reports a program that could not be started, with a shell's status for that.
pub fn not_started(program: &OsStr, error: &io::Error) -> ExitCode {
    if error.kind() == io::ErrorKind::NotFound {
        warn(format_args!("{}: command not found", program.display()));
        return ExitCode::from(exit::NOT_FOUND);
    }
    warn(format_args!("{}: {error}", program.display()));
    ExitCode::from(exit::NOT_EXECUTABLE)
}

/// A background process still holds the pipe, and would die of SIGPIPE if nothing read it.
fn keep_draining(pipe: File) {
    _ = Command::new("cat")
        .stdin(pipe)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}

/// The status as a shell would give it.
pub fn code_of(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = status.signal() {
        return i32::from(exit::SIGNAL_BASE) + signal;
    }
    status.code().unwrap_or(1)
}
