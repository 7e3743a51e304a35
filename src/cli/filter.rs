//! `omnicompress [FILE]`.

use super::{
    args::{Cli, FilterArgs, ReportArgs},
    exit, load, pipe,
    pump::pump,
    report, signals, warn,
};
use crate::{
    Compressor, Options, Stats,
    pipeline::{lines, stream::Stream},
    session::Usage,
    store::ledger::Via,
};
use anyhow::{Context, Result, bail};
use clap::CommandFactory;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{
    env,
    fs::File,
    io::{self, BufReader, IsTerminal},
    path::Path,
    process::ExitCode,
};

/// Payloads make long lines, which the default buffer would take in many reads.
const JSONL_BUFFER: usize = 64 << 10;

pub fn main(args: &FilterArgs) -> Result<ExitCode> {
    if io::stdin().is_terminal() && env::args_os().len() == 1 {
        Cli::command().print_help()?;
        return Ok(ExitCode::from(exit::ERROR));
    }
    let compressor = load();
    let mut options = args.plan.options(&args.source);
    options.is_file = args.plan.keeps_exact(args.file.as_deref(), &args.source);
    options.explain = args.report.explain;
    let input = open(args.file.as_deref())?;
    if args.jsonl {
        filter_lines(&compressor, &options, input, &args.report)
    } else {
        filter_stream(&compressor, &options, input, &args.report)
    }
}

fn filter_stream(
    compressor: &Compressor,
    options: &Options,
    mut input: File,
    args: &ReportArgs,
) -> Result<ExitCode> {
    let mut stream = Stream::new(compressor, options.clone(), io::stdout().lock())?;
    signals::catch();
    pump(&mut input, &mut stream, || signals::caught().is_some())?;
    let stats = stream.finish()?;
    Usage::of(compressor).record(options, &stats, Via::Filter);
    report::print(&stats, args);
    if let Some(signal) = signals::caught() {
        return Ok(signals::die_of(signal));
    }
    Ok(status_of(&stats))
}

fn filter_lines(
    compressor: &Compressor,
    options: &Options,
    input: File,
    args: &ReportArgs,
) -> Result<ExitCode> {
    // With a byte-order mark the input is decoded; without, its bytes pass as they are.
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let input = BufReader::with_capacity(JSONL_BUFFER, decoded);
    let (stats, failures) = lines::compress(compressor, options, input, io::stdout(), warn)?;
    Usage::of(compressor).record(options, &stats, Via::Filter);
    report::print(&stats, args);
    if failures > 0 {
        return Ok(ExitCode::FAILURE);
    }
    Ok(status_of(&stats))
}

fn status_of(stats: &Stats) -> ExitCode {
    match &stats.budget {
        Some(budget) if !budget.fit => ExitCode::from(exit::OVER_BUDGET),
        _ => ExitCode::SUCCESS,
    }
}

/// The file, or standard input for none or `-`.
pub fn open(file: Option<&Path>) -> Result<File> {
    let Some(file) = file.filter(|&file| file != "-") else {
        return pipe::unbuffered_stdin().context("cannot read standard input");
    };
    if file.is_dir() {
        bail!("cannot read {}: it is a folder", file.display());
    }
    File::open(file).with_context(|| format!("cannot read {}", file.display()))
}
