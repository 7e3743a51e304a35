//! The check of ONNX Runtime and of the models that the settings name.

use super::{Finding, ok, problem, warning};
use crate::{
    Choice, Compressor,
    model::{Fault, Model, install::Models},
    prose::scored::Settings,
};

pub fn check(compressor: &Compressor) -> Vec<Finding> {
    let (scorer, mut models) = (Model::new(compressor.home().cloned()), in_use(compressor));
    let (is_needed, own) = (!models.is_empty(), &compressor.settings().engines.llmlingua);
    let is_set_up = !own.model_path.is_empty()
        || compressor
            .home()
            .is_some_and(|home| Models::new(home).folder(own.model).exists());
    let failed = |error: anyhow::Error| {
        let other = |error| Fault {
            cause: format!("{error:#}"),
            fix: "choose another model".into(),
        };
        let Fault { cause, fix } = error.downcast().unwrap_or_else(other);
        match (is_needed, is_set_up) {
            (true, _) => problem(cause, fix),
            (_, true) => warning(cause, fix),
            _ => ok(format!("{cause}; if you want llmlingua, {fix}")),
        }
    };
    if !is_needed {
        models.push(own.clone());
    }
    let runtime = scorer.runtime();
    let has_runtime = runtime.is_ok();
    let of_model = |model: &Settings| {
        let folder = scorer.verify(model)?;
        has_runtime.then(|| scorer.try_out(model)).transpose()?;
        Ok(format!(
            "{} {}",
            folder.display(),
            if has_runtime { "works" } else { "is installed" }
        ))
    };
    let results = [runtime.map(|path| format!("ONNX Runtime is {}", path.display()))].into_iter();
    results
        .chain(models.iter().map(of_model))
        .map(|result| result.map_or_else(failed, ok))
        .collect()
}

/// The models that a configured mode or profile would run.
fn in_use(compressor: &Compressor) -> Vec<Settings> {
    let settings = compressor.settings();
    let modes = [
        &settings.plan.default_mode,
        &settings.plan.auto_trigger_mode,
        "stacked",
        "ultra",
    ]
    .map(|mode| Choice::Mode(mode.into()));
    let choices = modes
        .into_iter()
        .chain(settings.plan.profiles.keys().cloned().map(Choice::Profile));
    let plans = choices.filter_map(|choice| settings.planner().of(&choice).ok());
    let models = plans
        .flat_map(|plan| plan.stages)
        .filter_map(|stage| stage.engine.model().cloned());
    let mut models: Vec<Settings> = models.collect();
    let place = |model: &Settings| (model.model_path.clone(), model.model.to_string());
    models.sort_by_key(place);
    models.dedup_by_key(|model| place(model));
    models
}
