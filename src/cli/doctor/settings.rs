//! The checks of the user's settings, filter files and rule packs.

use super::finding::{Finding, ok, problem, warning};
use crate::{
    Choice, Compressor,
    cli::args::mode_variable,
    session::sources::{self, Standing, UserFile},
};

pub fn check(compressor: &Compressor) -> Vec<Finding> {
    let files = sources::find(compressor.home()).files;
    // The check of trust reports these.
    let refusals: Vec<String> = files.iter().filter_map(UserFile::refusal).collect();
    let (_, problems) = Compressor::load();
    let mut findings = Vec::new();
    for message in problems {
        if !refusals.contains(&message) {
            findings.push(problem(message, "correct that file, or move it away"));
        }
    }
    if let Err(error) = compressor.settings().check() {
        let fix = "correct the name; `omnicompress config` shows where it is set";
        findings.push(problem(error, fix));
    }
    if findings.is_empty() {
        findings.push(plan_in_force(compressor));
    }
    findings
}

fn plan_in_force(compressor: &Compressor) -> Finding {
    const UNSET: &str = "unset OMNICOMPRESS_MODE";
    let settings = compressor.settings();
    let variable = mode_variable();
    let choice = variable.clone().map_or(Choice::Settings, Choice::Mode);
    let plan = match settings.planner().of(&choice) {
        Ok(plan) => plan,
        Err(error) => return problem(format!("OMNICOMPRESS_MODE: {error}"), UNSET),
    };
    if !settings.plan.enabled {
        let fix = "omnicompress config set enabled true";
        return warning("compression is switched off", fix);
    }
    if plan.stages.is_empty() {
        let fix = if variable.is_some() {
            UNSET.into()
        } else if let Some(profile) = &plan.profile {
            format!("give the profile {profile} a pipeline")
        } else {
            "omnicompress config set defaultMode auto".into()
        };
        return warning("the mode in force runs no engine", fix);
    }
    let name = plan.profile.as_ref().unwrap_or(&plan.mode);
    let engines: Vec<&str> = plan.stages.iter().map(|stage| stage.kind.id).collect();
    ok(format!("valid; {name} runs {}", engines.join(", ")))
}

pub fn check_trust(compressor: &Compressor) -> Vec<Finding> {
    let mut files = sources::find(compressor.home()).files;
    files.retain(|file| file.needs_trust);
    if files.is_empty() {
        return vec![ok("no file here needs trust")];
    }
    files.iter().map(trust_in).collect()
}

fn trust_in(file: &UserFile) -> Finding {
    let path = file.path.display();
    let state = match file.standing {
        Standing::Trusted => return ok(format!("{path} is trusted")),
        Standing::Untrusted => "is not trusted",
        Standing::Changed => "has changed",
    };
    let fix = "omnicompress filters trust";
    warning(format!("{path} {state}, so it is ignored"), fix)
}

pub fn check_rules(compressor: &Compressor) -> Vec<Finding> {
    let problems = &compressor.resources.rules.problems;
    if problems.is_empty() {
        return vec![ok("the prose rule packs load")];
    }
    let fix = "correct the pack, then run: omnicompress rules test";
    problems.iter().map(|cause| problem(cause, fix)).collect()
}
