//! `omnicompress doctor`. It changes nothing, and runs no program that a settings file names.

mod finding;
mod hooks;
mod models;
mod settings;
mod store;

use super::{
    exit,
    screen::{self, BOLD, GREEN, RED},
};
use crate::Compressor;
use anyhow::Result;
use finding::{Finding, Status};
use serde::Serialize;
use serde_json::json;
use std::{io::Write, process::ExitCode};

/// Each area with its check. An optional part adds a row here.
const CHECKS: &[(&str, Check)] = &[
    ("settings", settings::check),
    ("trust", settings::check_trust),
    ("rules", settings::check_rules),
    ("store", store::check_originals),
    ("usage", store::check_ledger),
    ("hooks", hooks::check),
    ("models", models::check),
];

type Check = fn(&Compressor) -> Vec<Finding>;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct AreaFinding {
    area: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let (compressor, _reported_by_the_checks) = Compressor::load();
    let mut findings = Vec::new();
    let mut problems = 0;
    for &(area, check) in CHECKS {
        for finding in check(&compressor) {
            if finding.status == Status::Problem {
                problems += 1;
            }
            findings.push(AreaFinding { area, finding });
        }
    }
    if args.json {
        screen::json(&json!({ "healthy": problems == 0, "findings": findings }))?;
    } else {
        print(&findings)?;
    }
    Ok(exit::after_failures(problems))
}

fn print(findings: &[AreaFinding]) -> Result<()> {
    let mut out = anstream::stdout().lock();
    for AreaFinding { area, finding } in findings {
        let (style, label) = match finding.status {
            Status::Ok => (GREEN, "ok"),
            Status::Warning => (BOLD, "warning"),
            Status::Problem => (RED, "problem"),
        };
        let message = screen::visible(&finding.message);
        writeln!(out, "{style}{label:8}{style:#} {area:9} {message}")?;
        if let Some(fix) = &finding.fix {
            writeln!(out, "{:18} fix: {}", "", screen::visible(fix))?;
        }
    }
    Ok(())
}
