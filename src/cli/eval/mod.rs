//! `omnicompress eval`.

mod print;

use super::{is_closed_pipe, warn};
use crate::{
    Choice, Compressor,
    eval::{Candidate, Harness, Report, Weights, gate, inputs},
    plan::MODES,
};
use anyhow::{Result, ensure};
use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::{atomic::Ordering, mpsc},
    time::Duration,
};

/// The exit status when an input could not be measured. A failed gate gives 1.
const UNMEASURED: u8 = 2;
/// How often progress is shown. A terminal's line is overwritten, but a log keeps every one.
const TERMINAL_INTERVAL: Duration = Duration::from_millis(250);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Case folders, request bodies (.json), transcripts (.jsonl), or folders that hold them
    #[arg(required_unless_present_any = ["claude", "codex"], value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Replay your Claude Code transcripts
    #[arg(long)]
    claude: bool,
    /// Replay your Codex transcripts
    #[arg(long)]
    codex: bool,
    /// Modes or profiles to compare [default: your settings for cases, all for conversations]
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    mode: Vec<String>,
    /// Withhold each case's command and exit status, as a pipe does
    #[arg(long)]
    no_hints: bool,
    /// List every lost fact
    #[arg(long)]
    lost: bool,
    /// Exit 1 unless every case is intact
    #[arg(long)]
    strict: bool,
    /// Exit 1 on a result worse than in this earlier --json output
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    baseline: Option<PathBuf>,
    /// How far tokens may exceed the baseline's
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = amount, requires = "baseline")]
    tolerance: f64,
    /// The weight of a token read from the prompt cache
    #[arg(long, value_name = "WEIGHT", default_value = "0.1", value_parser = amount)]
    cache_read: f64,
    /// The weight of a token written to it
    #[arg(long, value_name = "WEIGHT", default_value = "1.25", value_parser = amount)]
    cache_write: f64,
    /// Compress every request, even where samples show that a mode leaves history alone
    #[arg(long)]
    every_turn: bool,
    /// Print JSON, which serves as a baseline
    #[arg(long)]
    json: bool,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches('%').parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount >= 0.0 => Ok(amount),
        _ => Err("give a number, 0 or more"),
    }
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let compressor = super::load();
    ensure!(
        compressor.settings().plan.enabled,
        "compression is switched off; `omnicompress doctor` says why"
    );
    let baseline = args.baseline.as_deref().map(gate::read).transpose()?;
    let items = find_items(args)?;
    let harness = harness(args, &compressor)?;
    let report = run_with_progress(&harness, &items);
    for message in report.notes.iter().chain(&report.errors) {
        warn(message);
    }
    ensure!(!report.is_empty(), "there was nothing to measure");

    let failures = gate_failures(args, &report, baseline.as_ref());
    let printed = if args.json {
        print::json(&report, &failures)
    } else {
        print::tables(args, &report, &failures)
    };
    // A reader that leaves early must not turn a failed gate into a pass.
    if let Err(error) = printed
        && !is_closed_pipe(&error)
    {
        return Err(error);
    }
    for failure in &failures {
        warn(format_args!("gate failed: {failure}"));
    }
    if !report.errors.is_empty() {
        Ok(ExitCode::from(UNMEASURED))
    } else if failures.is_empty() {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}

fn find_items(args: &Args) -> Result<Vec<inputs::Item>> {
    let mut roots = args.paths.clone();
    if args.claude {
        roots.push(inputs::claude_folder()?);
    }
    if args.codex {
        roots.push(inputs::codex_folder()?);
    }
    let mut items = Vec::new();
    for root in &roots {
        items.extend(inputs::find(root)?);
    }
    Ok(items)
}

fn harness<'c>(args: &Args, compressor: &'c Compressor) -> Result<Harness<'c>> {
    let settings = compressor.settings();
    let mut case_modes: Vec<Candidate> = args.mode.iter().map(|name| candidate(name)).collect();
    let mut conversation_modes = case_modes.clone();
    if args.mode.is_empty() {
        // Under one name, a baseline also catches a change of the default.
        case_modes.push(Candidate {
            name: "default".into(),
            choice: Choice::Settings,
        });
        let modes = MODES
            .iter()
            .map(|mode| mode.name)
            .filter(|&name| name != "off");
        let profiles = settings.plan.profiles.keys().map(String::as_str);
        conversation_modes.extend(modes.chain(profiles).map(candidate));
    }
    // A wrong name fails here, before any input is measured.
    for candidate in case_modes.iter().chain(&conversation_modes) {
        settings.planner().of(&candidate.choice)?;
    }
    Ok(Harness {
        compressor,
        case_modes,
        conversation_modes,
        hints: !args.no_hints,
        weights: Weights {
            read: args.cache_read,
            write: args.cache_write,
        },
        every_turn: args.every_turn,
        finished: 0.into(),
        compressions: 0.into(),
    })
}

fn candidate(name: &str) -> Candidate {
    Candidate {
        name: name.into(),
        choice: Choice::Mode(name.into()),
    }
}

fn gate_failures(args: &Args, report: &Report, baseline: Option<&Report>) -> Vec<String> {
    let mut failures = match baseline {
        Some(baseline) => gate::regressions(report, baseline, args.tolerance),
        None => Vec::new(),
    };
    if args.strict {
        for score in &report.cases {
            if let Some(fault) = score.faults.first() {
                failures.push(format!("{} ({}): {fault}", score.name, score.mode));
            }
        }
    }
    failures
}

fn run_with_progress(harness: &Harness, items: &[inputs::Item]) -> Report {
    let (running, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || show_progress(harness, items.len(), &ended));
        // The channel closes when this is dropped, after a panic too.
        let _running = running;
        harness.run(items)
    })
}

/// Writes to standard error until `ended` closes.
fn show_progress(harness: &Harness, total: usize, ended: &mpsc::Receiver<()>) {
    let is_terminal = io::stderr().is_terminal();
    let interval = if is_terminal {
        TERMINAL_INTERVAL
    } else {
        LOG_INTERVAL
    };
    let end = if is_terminal { '\r' } else { '\n' };
    let mut width = 0;
    while ended.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
        let finished = harness.finished.load(Ordering::Relaxed);
        let made = harness.compressions.load(Ordering::Relaxed);
        let line = format!("omnicompress: {finished} of {total} inputs done, {made} compressions");
        width = line.len();
        _ = write!(io::stderr(), "{line}{end}");
    }
    if is_terminal {
        _ = write!(io::stderr(), "{:width$}\r", "");
    }
}
