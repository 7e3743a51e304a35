//! `omnicompress [FILE]`.

use super::{
    args::{Cli, FilterArgs},
    pump, report,
};
use crate::{
    pipeline::{lines, stream::Stream},
    session::Usage,
    store::ledger::Via,
};
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::{
    fs::File,
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

pub fn main(args: &FilterArgs) -> Result<ExitCode> {
    if io::stdin().is_terminal() && std::env::args_os().len() == 1 {
        Cli::command().print_help()?;
        return Ok(ExitCode::from(2));
    }
    let compressor = super::load();
    let mut options = args.plan.options(&args.source);
    options.is_file = args.plan.keeps_exact(args.file.as_deref(), &args.source);
    options.explain = args.report.explain;
    let mut input = open(args.file.as_deref())?;
    if args.jsonl {
        // With a byte-order mark the input is decoded; without, its bytes pass as they are.
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        let (stats, failures) = lines::compress(
            &compressor,
            &options,
            io::BufReader::with_capacity(1 << 16, decoded),
            io::stdout(),
            super::warn,
        )?;
        let missed = report::missed_budget(&stats);
        Usage::of(&compressor).record(&options, &stats, Via::Filter);
        report::stats(&stats, &args.report);
        return Ok(ExitCode::from(if failures > 0 {
            1
        } else {
            missed.unwrap_or(0)
        }));
    }
    let mut stream = Stream::new(&compressor, options.clone(), io::stdout().lock())?;
    pump::catch_signals();
    pump::pump(&mut input, &mut stream, || pump::caught().is_some())?;
    let stats = stream.finish()?;
    Usage::of(&compressor).record(&options, &stats, Via::Filter);
    let missed = report::missed_budget(&stats);
    report::stats(&stats, &args.report);
    Ok(pump::caught().map_or(missed.unwrap_or(0).into(), pump::die_of))
}

/// The file, or standard input for none or `-`.
pub fn open(file: Option<&Path>) -> Result<File> {
    match file.filter(|&file| file != "-") {
        Some(file) if file.is_dir() => {
            anyhow::bail!("cannot read {}: it is a folder", file.display())
        }
        Some(file) => File::open(file).with_context(|| format!("cannot read {}", file.display())),
        None => pump::unbuffered_stdin().context("cannot read standard input"),
    }
}
