//! The one definition of the command line, from which help, man pages and completions come.

#[cfg(feature = "serve")]
use super::serve;
use super::{
    config, doctor, engines, eval, filters, hook, init, mcp, models, preview, rules, run, show,
    stats, styles,
};
use crate::{
    Choice, FilterIntensity, Input, Options, ProseIntensity, Retention, pattern::sets::SOURCE_FILE,
};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::{
    env,
    path::{Path, PathBuf},
};

const EXAMPLES: &str = "\
Examples:
  omnicompress run -- cargo test                     both streams, and the exit status
  set -o pipefail; cargo test 2>&1 | omnicompress    the same with a pipe
  git diff | omnicompress --mode rtk
  omnicompress < request.json                        a chat payload
  omnicompress preview request.json
  omnicompress show ID --lines 100-200               lines that were cut";

/// Shrinks command output and chat payloads for language models, with the facts intact
#[derive(Parser)]
#[command(
    name = "omnicompress",
    bin_name = "omnicompress",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
#[command(before_help = EXAMPLES, help_template = "{about}\n\n{before-help}{usage-heading} {usage}\n\n{all-args}")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub filter: FilterArgs,
}

// Only the chosen command's arguments are built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a command, filter its stdout and stderr, and exit with its status
    Run(run::Args),
    /// Print a saved original
    Show(show::Args),
    /// Show what would change and why, writing nothing
    Preview(preview::Args),
    /// Set up a coding agent to use omnicompress
    Init(init::Args),
    /// Answer a coding agent's hook; `init` sets this up
    Hook(hook::Args),
    /// Compress the requests of any SDK or agent, as a local proxy
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Serve MCP tools on stdio, or wrap another MCP server
    Mcp(mcp::Args),
    /// Show the tokens saved so far
    Stats(stats::Args),
    /// Measure savings and facts kept, on cases, requests and transcripts
    Eval(eval::Args),
    /// Check settings, trust, the store and hooks, and say how to fix them
    Doctor(doctor::Args),
    /// Show, change, check and import settings
    Config(config::Args),
    /// List the engines with their settings
    Engines(engines::Args),
    /// List the output styles, or print their instruction
    Styles(styles::Args),
    /// List, test and trust command filters
    #[command(subcommand)]
    Filters(filters::Command),
    /// List and test prose rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Download, list and remove the models of the llmlingua engine
    #[command(subcommand)]
    Models(models::Command),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct FilterArgs {
    /// The input [default: standard input]
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Read one payload per line
    #[arg(long)]
    pub jsonl: bool,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub plan: PlanArgs,
    #[command(flatten)]
    pub report: ReportArgs,
}

// Doc comments on these groups would replace the help of each command that takes them.
#[derive(Args, Default)]
pub struct SourceArgs {
    /// The command that printed the input, as a hint
    #[arg(long, value_name = "LINE", allow_hyphen_values = true)]
    pub command: Option<String>,
    /// That command's exit status
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub exit_code: Option<i32>,
    /// auto, text, payload, chat, responses, anthropic, gemini or mcp
    #[arg(
        long,
        value_enum,
        value_name = "KIND",
        default_value_t,
        ignore_case = true,
        hide_possible_values = true
    )]
    pub input: Input,
}

#[derive(Args, Default)]
pub struct PlanArgs {
    /// auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]
    #[arg(short, long, group = "choice")]
    pub mode: Option<String>,
    /// Engines to run in order, as ID or ID:INTENSITY
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "choice")]
    pub pipeline: Vec<String>,
    /// A pipeline named in the settings
    #[arg(long, value_name = "NAME", group = "choice")]
    pub profile: Option<String>,
    /// Take lossy steps until the output has at most N tokens; exit 3 if it cannot
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    /// Add an instruction that asks the model for shorter answers
    #[arg(long, value_name = "ID[:LEVEL]", value_delimiter = ',')]
    pub style: Vec<String>,
    /// For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra
    #[arg(long, value_name = "LEVEL", value_parser = intensity)]
    pub intensity: Option<Level>,
    /// Cut filtered output to this size; 0 for never [default: 28000]
    #[arg(long, value_name = "BYTES")]
    pub max_bytes: Option<usize>,
    /// Keep the routine lines of long logs, as far as they fit
    #[arg(long)]
    pub no_fold: bool,
    /// Which originals to save: cuts, failures, always or never
    #[arg(
        long,
        value_enum,
        value_name = "WHEN",
        ignore_case = true,
        hide_possible_values = true
    )]
    pub retention: Option<Retention>,
}

#[derive(Args, Default)]
pub struct ReportArgs {
    /// Always print stats on stderr
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    pub stats: Option<StatsFormat>,
    /// Say on stderr what was done to each range of lines, and by which rule
    #[arg(long)]
    pub explain: bool,
    /// Print no stats
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum StatsFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(
    untagged,
    expecting = "a level is minimal, standard, aggressive, lite, full or ultra"
)]
pub enum Level {
    Filters(FilterIntensity),
    Prose(ProseIntensity),
}

fn intensity(name: &str) -> Result<Level, serde_json::Error> {
    serde_json::from_value(name.to_lowercase().into())
}

impl PlanArgs {
    /// Whether `file` is to stay exact because of its name. Whoever names a mode for a document wants it changed.
    pub fn keeps_exact(&self, file: Option<&Path>, source: &SourceArgs) -> bool {
        source.input == Input::Auto
            && source.command.is_none()
            && matches!(self.choice(), Choice::Settings)
            && self.budget.is_none()
            && file.is_some_and(|file| SOURCE_FILE.is_match(&file.to_string_lossy()))
    }

    pub fn options(&self, source: &SourceArgs) -> Options {
        let mut options = Options {
            choice: self.choice(),
            command: source.command.clone(),
            exit_code: source.exit_code,
            input: source.input,
            max_bytes: self.max_bytes,
            retention: self.retention,
            no_fold: self.no_fold,
            ..Options::default()
        };
        match self.intensity {
            Some(Level::Filters(level)) => options.filter_intensity = Some(level),
            Some(Level::Prose(level)) => options.prose_intensity = Some(level),
            None => {}
        }
        if !is_bypassed() {
            options.budget = self.budget;
            options.styles.clone_from(&self.style);
        }
        options
    }

    fn choice(&self) -> Choice {
        if is_bypassed() {
            Choice::Mode("off".into())
        } else if let Some(mode) = &self.mode {
            Choice::Mode(mode.clone())
        } else if let Some(profile) = &self.profile {
            Choice::Profile(profile.clone())
        } else if !self.pipeline.is_empty() {
            Choice::Pipeline(self.pipeline.clone())
        } else {
            mode_variable().map_or(Choice::Settings, Choice::Mode)
        }
    }
}

/// `OMNICOMPRESS_MODE`, unless it is blank.
pub fn mode_variable() -> Option<String> {
    let mode = env::var("OMNICOMPRESS_MODE").ok();
    mode.filter(|mode| !mode.trim().is_empty())
}

/// The bypass beats every flag, so that it works on a command line that its user cannot edit, such as a hook's.
pub fn is_bypassed() -> bool {
    mode_variable().is_some_and(|mode| mode.trim().eq_ignore_ascii_case("off"))
}
