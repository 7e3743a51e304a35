//! The check of ONNX Runtime and of the models that the settings name.

use super::finding::{Finding, ok, problem, warning};
use crate::{
    Choice, Compressor,
    model::{Fault, Model, install::Models},
    prose::scored::Settings,
};
use anyhow::{Error, Result};

/// How much the user relies on a model, and so how grave its absence is.
#[derive(Clone, Copy)]
enum Need {
    /// A mode or a profile would run it.
    InUse,
    /// It is installed, or its path is set.
    SetUp,
    Unused,
}

pub fn check(compressor: &Compressor) -> Vec<Finding> {
    let mut models = in_use(compressor);
    let mut need = Need::InUse;
    if models.is_empty() {
        let default = &compressor.settings().engines.llmlingua;
        need = if is_set_up(default, compressor) {
            Need::SetUp
        } else {
            Need::Unused
        };
        models.push(default.clone());
    }
    let results = examine(&Model::new(compressor.home().cloned()), &models);
    let findings = results.into_iter().map(|result| match result {
        Ok(message) => ok(message),
        Err(error) => failure(error, need),
    });
    findings.collect()
}

/// The state of the runtime, then that of each model.
fn examine(scorer: &Model, models: &[Settings]) -> Vec<Result<String>> {
    let runtime = scorer.runtime();
    let has_runtime = runtime.is_ok();
    let state_of = |model| {
        let folder = scorer.verify(model)?;
        if !has_runtime {
            return Ok(format!("{} is installed", folder.display()));
        }
        scorer.try_out(model)?;
        Ok(format!("{} works", folder.display()))
    };
    let mut results = vec![runtime.map(|path| format!("ONNX Runtime is {}", path.display()))];
    results.extend(models.iter().map(state_of));
    results
}

fn failure(error: Error, need: Need) -> Finding {
    let Fault { cause, fix } = error.downcast().unwrap_or_else(|other| Fault {
        cause: format!("{other:#}"),
        fix: "choose another model".into(),
    });
    match need {
        Need::InUse => problem(cause, fix),
        Need::SetUp => warning(cause, fix),
        Need::Unused => ok(format!("{cause}; if you want llmlingua, {fix}")),
    }
}

fn is_set_up(model: &Settings, compressor: &Compressor) -> bool {
    !model.model_path.is_empty()
        || compressor
            .home()
            .is_some_and(|home| Models::new(home).folder(model.model).exists())
}

/// The models that a configured mode or profile would run.
fn in_use(compressor: &Compressor) -> Vec<Settings> {
    let settings = compressor.settings();
    let plan = &settings.plan;
    // The settings also decide which engines `stacked` and `ultra` run.
    let modes = [
        &plan.default_mode,
        &plan.auto_trigger_mode,
        "stacked",
        "ultra",
    ];
    let mut choices = Vec::from(modes.map(|mode| Choice::Mode(mode.into())));
    choices.extend(plan.profiles.keys().cloned().map(Choice::Profile));
    let mut models: Vec<Settings> = choices
        .iter()
        .filter_map(|choice| settings.planner().of(choice).ok())
        .flat_map(|plan| plan.stages)
        .filter_map(|stage| stage.engine.model().cloned())
        .collect();
    let identity = |model: &Settings| (model.model_path.clone(), model.model.to_string());
    models.sort_by_key(identity);
    models.dedup_by_key(|model| identity(model));
    models
}
