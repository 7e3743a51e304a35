//! `omnicompress doctor`. It changes nothing, and runs no program that a settings file names.

mod models;

use super::screen::{self, BOLD, GREEN, RED};
use crate::{
    Choice, Compressor,
    agent::setup::{self, Installation},
    session::{Usage, sources},
    store::originals::{Originals, Retention},
    text::line::counted,
};
use anyhow::Result;
use serde::Serialize;
use std::{fs, io::Write, path::Path, process::ExitCode};

/// Each area with its check. An optional part adds a row here.
const CHECKS: &[(&str, Check)] = &[
    ("settings", settings),
    ("trust", trust),
    ("rules", rules),
    ("store", store),
    ("usage", usage),
    ("hooks", hooks),
    ("models", models::check),
];

type Check = fn(&Compressor) -> Vec<Finding>;

#[derive(Serialize)]
struct Finding {
    area: &'static str,
    status: Status,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// It may be meant.
    Warning,
    Problem,
}

fn ok(message: impl ToString) -> Finding {
    Finding {
        area: "",
        status: Status::Ok,
        message: message.to_string(),
        fix: None,
    }
}

fn warning(message: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        status: Status::Warning,
        fix: Some(fix.to_string()),
        ..ok(message)
    }
}

fn problem(message: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        status: Status::Problem,
        ..warning(message, fix)
    }
}

pub fn main(json: bool) -> Result<ExitCode> {
    let (compressor, _reported_by_the_checks) = Compressor::load();
    let findings: Vec<Finding> = CHECKS
        .iter()
        .flat_map(|&(area, check)| {
            check(&compressor)
                .into_iter()
                .map(move |finding| Finding { area, ..finding })
        })
        .collect();
    let is_healthy = findings
        .iter()
        .all(|finding| finding.status != Status::Problem);
    if json {
        screen::json(&serde_json::json!({ "healthy": is_healthy, "findings": findings }))?;
    } else {
        let mut out = anstream::stdout().lock();
        for Finding {
            area,
            status,
            message,
            fix,
        } in &findings
        {
            let (style, label) = match status {
                Status::Ok => (GREEN, "ok"),
                Status::Warning => (BOLD, "warning"),
                Status::Problem => (RED, "problem"),
            };
            writeln!(
                out,
                "{style}{label:8}{style:#} {area:9} {}",
                screen::visible(message)
            )?;
            fix.iter()
                .try_for_each(|fix| writeln!(out, "{:18} fix: {}", "", screen::visible(fix)))?;
        }
    }
    Ok(ExitCode::from(u8::from(!is_healthy)))
}

fn settings(compressor: &Compressor) -> Vec<Finding> {
    let (files, _) = sources::find(compressor.home());
    let refusals: Vec<String> = files.iter().filter_map(|file| file.refusal()).collect();
    let (_, unloaded) = Compressor::load();
    let unloaded = unloaded
        .into_iter()
        .filter(|message| !refusals.contains(message));
    let mut findings: Vec<Finding> = unloaded
        .map(|message| problem(message, "correct that file, or move it away"))
        .collect();
    if let Err(error) = compressor.settings().check() {
        findings.push(problem(
            format!("{error:#}"),
            "correct the name; `omnicompress config` shows where it is set",
        ));
    }
    let variable = std::env::var("OMNICOMPRESS_MODE")
        .ok()
        .filter(|mode| !mode.trim().is_empty());
    let choice = variable.clone().map_or(Choice::Settings, Choice::Mode);
    findings.extend(match compressor.settings().planner().of(&choice) {
        _ if !findings.is_empty() => None,
        Err(error) => Some(problem(
            format!("OMNICOMPRESS_MODE: {error:#}"),
            "unset OMNICOMPRESS_MODE",
        )),
        Ok(_) if !compressor.settings().plan.enabled => Some(warning(
            "compression is switched off",
            "omnicompress config set enabled true",
        )),
        Ok(plan) if plan.stages.is_empty() => {
            let fix = match (variable, plan.profile) {
                (Some(_), _) => "unset OMNICOMPRESS_MODE".into(),
                (_, Some(profile)) => format!("give the profile {profile} a pipeline"),
                _ => "omnicompress config set defaultMode auto".into(),
            };
            Some(warning("the mode in force runs no engine", fix))
        }
        Ok(plan) => {
            let engines: Vec<&str> = plan.stages.iter().map(|stage| stage.kind.id).collect();
            Some(ok(format!(
                "valid; {} runs {}",
                plan.profile.as_ref().unwrap_or(&plan.mode),
                engines.join(", ")
            )))
        }
    });
    findings
}

fn trust(compressor: &Compressor) -> Vec<Finding> {
    let (files, _) = sources::find(compressor.home());
    let findings = files
        .iter()
        .filter(|file| file.needs_trust)
        .map(|file| match file.standing {
            sources::Standing::Trusted => ok(format!("{} is trusted", file.path.display())),
            standing => {
                let state = if standing == sources::Standing::Changed {
                    "has changed"
                } else {
                    "is not trusted"
                };
                warning(
                    format!("{} {state}, so it is ignored", file.path.display()),
                    "omnicompress filters trust",
                )
            }
        });
    or_else(findings.collect(), || ok("no file here needs trust"))
}

fn rules(compressor: &Compressor) -> Vec<Finding> {
    let problems = &compressor.resources.rules.problems;
    let findings = problems.iter().map(|message| {
        problem(
            message,
            "correct the pack, then run: omnicompress rules test",
        )
    });
    or_else(findings.collect(), || ok("the prose rule packs load"))
}

fn store(compressor: &Compressor) -> Vec<Finding> {
    let Some(home) = compressor.home() else {
        return vec![problem(
            "there is no home folder, so nothing is saved or cut",
            "set OMNICOMPRESS_HOME",
        )];
    };
    let limits = &compressor.settings().store;
    if limits.retention == Retention::Never {
        let fix = "omnicompress config set store.retention cuts";
        return vec![warning(
            "no original is saved, so long output is never cut",
            fix,
        )];
    }
    if limits.max_age_hours == 0 {
        let fix = "omnicompress config unset store.maxAgeHours";
        return vec![problem(
            "originals expire at once, so no cut can be fetched back",
            fix,
        )];
    }
    if limits.max_total_mb == 0 {
        let fix = "omnicompress config unset store.maxTotalMb";
        return vec![problem(
            "the store has no room, so long output is never cut",
            fix,
        )];
    }
    let originals = Originals::new(home, limits);
    let sizes: Vec<u64> = originals.list().iter().map(|entry| entry.bytes).collect();
    let (count, megabytes) = (
        counted(sizes.len(), "originals"),
        sizes.iter().sum::<u64>().div_ceil(1 << 20),
    );
    let folder = originals.folder();
    or_else(folder_faults(folder), || {
        ok(format!(
            "{count}, {megabytes} of {} MB, in {}",
            limits.max_total_mb,
            folder.display()
        ))
    })
}

fn usage(compressor: &Compressor) -> Vec<Finding> {
    let Some(ledger) = Usage::of(compressor)
        .ledger()
        .ok()
        .filter(|_| compressor.settings().usage.enabled)
    else {
        return vec![ok("recording is off")];
    };
    let (folder, mut entries) = (ledger.folder(), 0);
    let start_afresh = format!("remove {} to start afresh", quoted(folder));
    let opened = || {
        ledger
            .files()?
            .last()
            .map(|path| fs::OpenOptions::new().append(true).open(path))
            .transpose()
    };
    or_else(folder_faults(folder), || {
        match opened().and_then(|_| ledger.read(|_| entries += 1)) {
            Err(error) => problem(
                format!("cannot use the ledger in {}: {error}", folder.display()),
                start_afresh,
            ),
            Ok(0) => ok(format!(
                "{} in {}",
                counted(entries, "records"),
                folder.display()
            )),
            Ok(damaged) => warning(
                format!(
                    "`stats` skips {} of the ledger",
                    counted(damaged, "damaged lines")
                ),
                start_afresh,
            ),
        }
    })
}

/// What keeps a folder, which need not exist yet, from being written or from being private.
fn folder_faults(folder: &Path) -> Vec<Finding> {
    let nearest = folder
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(Path::new("."));
    if let Err(error) = tempfile::tempfile_in(nearest) {
        let fix = format!(
            "make {} a folder that you can write, or set OMNICOMPRESS_HOME",
            quoted(nearest)
        );
        return vec![problem(
            format!("cannot write in {}: {}", folder.display(), error.kind()),
            fix,
        )];
    }
    #[cfg(unix)]
    if fs::metadata(folder)
        .is_ok_and(|it| std::os::unix::fs::PermissionsExt::mode(&it.permissions()) & 0o077 != 0)
    {
        let fix = format!("chmod -R go-rwx {}", quoted(folder));
        return vec![problem(
            format!("other users can open {}", folder.display()),
            fix,
        )];
    }
    Vec::new()
}

fn hooks(_: &Compressor) -> Vec<Finding> {
    let installed = setup::installations();
    let running = std::env::current_exe().and_then(fs::canonicalize).ok();
    let findings = installed.iter().map(
        |Installation {
             agent,
             is_global,
             path,
             program,
         }| {
            let init = format!(
                "omnicompress init {}{}",
                agent.id(),
                if *is_global { " --global" } else { "" }
            );
            let place = format!("{}, {}", agent.name(), path.display());
            let is_doubled = !is_global
                && installed
                    .iter()
                    .any(|other| other.agent == *agent && other.is_global);
            match program.as_ref().map(|program| (&program.0, program.find())) {
                Err(error) => problem(
                    format!("{place}: {error:#}"),
                    format!("correct that file, then run: {init}"),
                ),
                Ok((name, None)) => problem(
                    format!("{place}: the hook runs {name}, which is not found"),
                    init,
                ),
                Ok((_, Some(found))) if found.canonicalize().ok() != running => warning(
                    format!("{place}: the hook runs another copy, {}", found.display()),
                    init,
                ),
                Ok(_) if is_doubled => warning(
                    format!("{place}: there is a global hook too, so both may run"),
                    format!("{init} --uninstall"),
                ),
                Ok(_) => ok(place),
            }
        },
    );
    or_else(findings.collect(), || {
        warning(
            "no agent has the hook, here or globally",
            "omnicompress init AGENT",
        )
    })
}

fn or_else(findings: Vec<Finding>, otherwise: impl FnOnce() -> Finding) -> Vec<Finding> {
    if findings.is_empty() {
        vec![otherwise()]
    } else {
        findings
    }
}

/// A path as one word of a command that the user may paste.
fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy())
        .unwrap_or_default()
        .into()
}
