//! `omnicompress eval`.

use super::{
    screen::{self, grouped},
    warn,
};
use crate::{
    Choice, Compressor,
    eval::{Candidate, Harness, Report, cases, gate, inputs, replay},
    plan::MODES,
};
use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde_json::json;
use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::{atomic::Ordering, mpsc},
    time::Duration,
};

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
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("give a number, 0 or more")
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let compressor = super::load();
    ensure!(
        compressor.settings().plan.enabled,
        "compression is switched off; `omnicompress doctor` says why"
    );
    let baseline = args.baseline.as_deref().map(gate::read).transpose()?;
    let mut roots = args.paths.clone();
    roots.extend(args.claude.then(inputs::claude_folder).transpose()?);
    roots.extend(args.codex.then(inputs::codex_folder).transpose()?);
    let mut items = Vec::new();
    for root in &roots {
        items.extend(inputs::find(root)?);
    }
    let (case_modes, conversation_modes) = candidates(args, &compressor)?;
    let harness = Harness {
        compressor: &compressor,
        case_modes,
        conversation_modes,
        hints: !args.no_hints,
        weights: replay::Weights {
            read: args.cache_read,
            write: args.cache_write,
        },
        every_turn: args.every_turn,
        finished: 0.into(),
        compressions: 0.into(),
    };
    let report = run_with_progress(&harness, &items);
    report.notes.iter().chain(&report.errors).for_each(warn);
    ensure!(
        !report.cases.is_empty() || !report.conversations.is_empty(),
        "there was nothing to measure"
    );

    let mut failures = baseline.as_ref().map_or(Vec::new(), |it| {
        gate::regressions(&report, it, args.tolerance)
    });
    let broken = report
        .cases
        .iter()
        .filter(|score| args.strict && !score.faults.is_empty());
    failures.extend(
        broken.map(|score| format!("{} ({}): {}", score.name, score.mode, score.faults[0])),
    );
    // A reader that leaves early must not turn a failed gate into a pass.
    print(args, &report, &failures).or_else(|error| {
        if super::is_closed_pipe(&error) {
            Ok(())
        } else {
            Err(error)
        }
    })?;
    failures
        .iter()
        .for_each(|failure| warn(format_args!("gate failed: {failure}")));
    Ok(ExitCode::from(if report.errors.is_empty() {
        u8::from(!failures.is_empty())
    } else {
        2
    }))
}

/// The modes for cases, and those for conversations.
fn candidates(args: &Args, compressor: &Compressor) -> Result<(Vec<Candidate>, Vec<Candidate>)> {
    let settings = compressor.settings();
    let named = |name: &str| (name.to_string(), Choice::Mode(name.into()));
    let (for_cases, for_conversations): (Vec<_>, Vec<_>) = if args.mode.is_empty() {
        let modes = MODES
            .iter()
            .map(|mode| mode.name)
            .filter(|&name| name != "off");
        let all = modes
            .chain(settings.plan.profiles.keys().map(String::as_str))
            .map(named);
        // Under one name, a baseline also catches a change of the default.
        (vec![("default".into(), Choice::Settings)], all.collect())
    } else {
        args.mode
            .iter()
            .map(|name| (named(name), named(name)))
            .unzip()
    };
    for (_, choice) in for_cases.iter().chain(&for_conversations) {
        settings.planner().of(choice)?;
    }
    Ok((for_cases, for_conversations))
}

fn run_with_progress(harness: &Harness, items: &[inputs::Item]) -> Report {
    let is_terminal = io::stderr().is_terminal();
    let (pause, end) = if is_terminal {
        (Duration::from_millis(250), '\r')
    } else {
        (Duration::from_secs(5), '\n')
    };
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut width = 0;
            while ended.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
                let [finished, made] =
                    [&harness.finished, &harness.compressions].map(|it| it.load(Ordering::Relaxed));
                let line = format!(
                    "omnicompress: {finished} of {} inputs done, {made} compressions",
                    items.len()
                );
                (width, _) = (line.len(), write!(io::stderr(), "{line}{end}"));
            }
            if is_terminal {
                _ = write!(io::stderr(), "{:width$}\r", "");
            }
        });
        let _running = running;
        harness.run(items)
    })
}

fn groups<'s, T>(
    scores: impl IntoIterator<Item = &'s T>,
    key: fn(&T) -> &str,
) -> IndexMap<&'s str, Vec<&'s T>> {
    let mut groups: IndexMap<&str, Vec<&T>> = IndexMap::new();
    scores
        .into_iter()
        .for_each(|score| groups.entry(key(score)).or_default().push(score));
    groups
}

fn print(args: &Args, report: &Report, failures: &[String]) -> Result<()> {
    let by_mode = groups(&report.cases, |score| &score.mode);
    let replays: Vec<replay::Total> = groups(&report.conversations, |score| &score.mode)
        .iter()
        .map(|(mode, all)| replay::Total::of(mode, all))
        .collect();
    if args.json {
        let cases: Vec<cases::Total> = by_mode
            .iter()
            .map(|(mode, scores)| cases::Total::of(mode, scores))
            .collect();
        let mut json = json!(report);
        json["totals"] = json!({ "cases": cases, "conversations": replays });
        json["gateFailures"] = json!(failures);
        return screen::json(&json);
    }
    let mut out = io::stdout();
    if !by_mode.is_empty() {
        print_cases(&by_mode, args.lost)?;
    }
    if let Some(first) = replays.first() {
        let gap = if by_mode.is_empty() { "" } else { "\n" };
        let counted = crate::text::line::counted;
        let (conversations, requests) = (
            counted(first.conversations, "conversations"),
            counted(first.requests, "requests"),
        );
        writeln!(
            out,
            "{gap}Input saved on {conversations}, replayed as {requests}:"
        )?;
        let rows = replays.iter().map(|it| {
            let shares = [
                it.last_request_saved_percent,
                it.sent_saved_percent,
                it.cache_adjusted_saved_percent,
            ];
            let rest = [
                grouped(it.cache_breaks as u64),
                share(it.identifiers_kept_percent),
            ];
            [it.mode.clone()]
                .into_iter()
                .chain(shares.map(share))
                .chain(rest)
                .collect()
        });
        screen::table(
            &[
                "MODE",
                "LAST REQUEST",
                "ALL SENT",
                "CACHE-ADJUSTED",
                "CACHE BREAKS",
                "NAMES KEPT",
            ],
            rows,
        )?;
        writeln!(
            out,
            "A cache read weighs {} and a write {}.",
            args.cache_read, args.cache_write
        )?;
    }
    let verdict = if failures.is_empty() && args.baseline.is_some() {
        " No regression against the baseline."
    } else {
        ""
    };
    Ok(writeln!(out, "Tokens are {}.{verdict}", report.tokenizer)?)
}

fn print_cases(by_mode: &IndexMap<&str, Vec<&cases::Score>>, lists_all: bool) -> Result<()> {
    let mut rows = Vec::new();
    for (mode, scores) in by_mode {
        let mut families = groups(scores.iter().copied(), |score| &score.family);
        families.sort_keys();
        let shown = if families.len() > 1 && by_mode.len() == 1 {
            families.len()
        } else {
            0
        };
        for (family, scores) in families.iter().take(shown).chain([(&"all", scores)]) {
            let it = cases::Total::of(mode, scores);
            let names = [it.mode, family.to_string()];
            let counts = [it.cases, it.intact].map(|count| grouped(count as u64));
            let shares = [
                it.facts_kept_percent,
                it.total_saved_percent,
                it.mean_saved_percent,
                it.faithful_saved_percent,
            ];
            rows.push(
                names
                    .into_iter()
                    .chain(counts)
                    .chain(shares.map(share))
                    .collect(),
            );
        }
    }
    screen::table(
        &[
            "MODE",
            "FAMILY",
            "CASES",
            "INTACT",
            "FACTS KEPT",
            "SAVED",
            "MEAN",
            "FAITHFUL",
        ],
        rows,
    )?;
    for score in by_mode.values().flatten() {
        let shown = if lists_all { score.faults.len() } else { 1 };
        let more = score.faults.len().saturating_sub(shown);
        let more = if more > 0 {
            format!(" (and {more} more; --lost lists them)")
        } else {
            String::new()
        };
        for fault in score.faults.iter().take(shown) {
            writeln!(
                io::stdout(),
                "{}",
                screen::visible(&format!("{} ({}): {fault}{more}", score.name, score.mode))
            )?;
        }
    }
    Ok(())
}

fn share(percent: f64) -> String {
    format!("{percent:.1}%")
}
