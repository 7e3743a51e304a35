//! The check of the hooks in coding agents' files.

use super::finding::{Finding, ok, problem, warning};
use crate::{
    Compressor,
    agent::setup::{self, Installation},
};
use std::{env, fs};

pub fn check(_: &Compressor) -> Vec<Finding> {
    let all = setup::installations();
    if all.is_empty() {
        return vec![warning(
            "no agent has the hook, here or globally",
            "omnicompress init AGENT",
        )];
    }
    all.iter().map(|hook| check_one(hook, &all)).collect()
}

fn check_one(hook: &Installation, all: &[Installation]) -> Finding {
    let title = format!("{}, {}", hook.agent.name(), hook.path.display());
    let mut init = format!("omnicompress init {}", hook.agent.id());
    if hook.place.is_global {
        init += " --global";
    }
    let program = match &hook.program {
        Ok(program) => program,
        Err(error) => {
            let fix = format!("correct that file, then run: {init}");
            return problem(format!("{title}: {error:#}"), fix);
        }
    };
    let Some(found) = program.find() else {
        let message = format!("{title}: the hook runs {program}, which is not found");
        return problem(message, init);
    };
    let running = env::current_exe().and_then(fs::canonicalize);
    if found.canonicalize().ok() != running.ok() {
        let message = format!("{title}: the hook runs another copy, {}", found.display());
        return warning(message, init);
    }
    let has_global = all
        .iter()
        .any(|other| other.agent == hook.agent && other.place.is_global);
    if has_global && !hook.place.is_global {
        let message = format!("{title}: there is a global hook too, so both may run");
        return warning(message, format!("{init} --uninstall"));
    }
    ok(title)
}
