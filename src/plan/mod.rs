//! Which engines run, with what settings, and why.

pub mod budget;
mod modes;
mod subject;

pub use modes::MODES;
pub use subject::Subject;

use crate::{
    engine::{self, Engine},
    settings::{Settings, suggest},
};
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::borrow::Cow;

/// What the caller asks for.
#[derive(Clone, Debug, Default)]
pub enum Choice {
    /// Whatever the settings say.
    #[default]
    Settings,
    /// A mode, `engine:ID` or a profile.
    Mode(String),
    /// Engines in order, each as `ID` or `ID:INTENSITY`.
    Pipeline(Vec<String>),
    /// A profile of the settings.
    Profile(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a step is an engine's name, or { engine, intensity, config }"
)]
pub enum Step {
    Named(String),
    Tuned {
        engine: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        intensity: Option<String>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        config: Map<String, Value>,
    },
}

/// An engine with the settings that it runs under.
#[derive(Clone)]
pub struct Stage<'s> {
    pub engine: &'static dyn Engine,
    pub settings: Cow<'s, Settings>,
}

#[derive(Clone)]
pub struct Plan<'s> {
    pub mode: String,
    pub source: &'static str,
    pub profile: Option<String>,
    /// As they are before any step changes them.
    pub settings: &'s Settings,
    pub stages: Vec<Stage<'s>>,
    pub tool_results_only: bool,
    /// No signed thinking depends on the earlier turns.
    pub may_rewrite_history: bool,
    /// A size for raw output that overrides the settings.
    pub max_bytes: Option<usize>,
    pub subject: Subject,
    /// Where the plan is not what the settings ask for, why.
    pub notes: Vec<String>,
}

impl<'s> Plan<'s> {
    pub fn choose(settings: &'s Settings, choice: &Choice, subject: &Subject) -> Result<Self> {
        let may_rewrite_history = !subject.is_signed || settings.rewrite_signed_history;
        let trigger_is_on = settings.context_budget.mode != budget::Mode::ReplaceAutotrigger;
        let is_large =
            trigger_is_on && (1..=subject.tokens).contains(&settings.auto_trigger_tokens);
        let mut plan =
            Self::by_precedence(settings, choice, subject, is_large && may_rewrite_history)?;
        if is_large && plan.source == "default" && !may_rewrite_history {
            plan.notes
                .push("the auto-trigger did not apply, because signed thinking depends on the earlier turns".into());
        }
        if subject.is_cached && plan.source != "flag" {
            plan = plan.spare_cache(settings)?;
        }
        Ok(Self {
            subject: subject.clone(),
            may_rewrite_history,
            ..plan
        })
    }

    /// Changing old turns or the system prompt costs more at a provider that caches than it saves.
    fn spare_cache(mut self, settings: &'s Settings) -> Result<Self> {
        if self.runs("aggressive") || self.runs("ultra") {
            let note = format!(
                "{} became standard, because the provider caches the prompt",
                self.profile.as_ref().unwrap_or(&self.mode)
            );
            // The engines that keep the prefix as it is go on running beside the standard one.
            self.stages
                .retain(|stage| !["aggressive", "ultra", "caveman"].contains(&stage.engine.id()));
            self.stages
                .extend(Self::of_mode(settings, "standard", self.source)?.stages);
            self.stages
                .sort_by_key(|stage| stage.engine.finishing_order());
            self = Self {
                notes: vec![note],
                mode: "standard".into(),
                ..self
            };
        }
        for stage in self
            .stages
            .iter_mut()
            .filter(|stage| stage.engine.edits_prose() && !stage.settings.preserve_system_prompt)
        {
            stage.settings.to_mut().preserve_system_prompt = true;
            self.notes
                .push("the system prompt was left alone, because the provider caches it".into());
        }
        self.notes.dedup();
        Ok(self)
    }

    /// The caller asked for no engine, so the styles and the budget of the settings do not apply either.
    pub fn is_bypassed(&self) -> bool {
        self.source == "flag" && self.stages.is_empty()
    }

    /// The master switch or an exclusion applies, so the input must come out as it is.
    pub fn is_switched_off(&self) -> bool {
        matches!(self.source, "disabled" | "excluded")
    }

    fn by_precedence(
        settings: &'s Settings,
        choice: &Choice,
        subject: &Subject,
        is_large: bool,
    ) -> Result<Self> {
        // A wrong name is reported even when a switch makes it moot.
        let asked = match choice {
            Choice::Mode(mode) if mode.eq_ignore_ascii_case("default") => {
                Some(Self::of_mode(settings, &settings.default_mode, "default")?)
            }
            Choice::Mode(mode) if mode.eq_ignore_ascii_case("allow-lossy") => None,
            Choice::Mode(mode) => Some(Self::of_mode(settings, mode, "flag")?),
            Choice::Profile(name) => Some(Self::of_profile(settings, name, "flag")?),
            Choice::Pipeline(ids) => {
                let steps: Vec<Step> = ids.iter().cloned().map(Step::Named).collect();
                Some(Self::of_steps(settings, "stacked", &steps, "flag")?)
            }
            Choice::Settings => None,
        };
        let assigned = || {
            settings
                .profiles
                .iter()
                .find(|(_, profile)| subject.is_among(&profile.models))
        };
        if !settings.enabled {
            Self::of_mode(settings, "off", "disabled")
        } else if subject.is_among(&settings.exclusions) {
            Self::of_mode(settings, "off", "excluded")
        } else if let Some(plan) = asked {
            Ok(plan)
        } else if let Some((name, _)) = assigned() {
            Self::of_profile(settings, name, "model-profile")
        } else if !settings.active_profile.is_empty() {
            Self::of_profile(settings, &settings.active_profile, "active-profile")
        } else if is_large {
            Self::of_mode(settings, &settings.auto_trigger_mode, "auto-trigger")
        } else {
            Self::of_mode(settings, &settings.default_mode, "default")
        }
    }

    pub fn runs(&self, id: &str) -> bool {
        self.stages.iter().any(|stage| stage.engine.id() == id)
    }

    /// Whether long output is cut to the budget.
    pub fn cuts(&self) -> bool {
        self.runs("rtk")
    }

    fn of_mode(settings: &'s Settings, name: &str, source: &'static str) -> Result<Self> {
        let mode = name.trim().to_ascii_lowercase();
        if let Some(id) = mode.strip_prefix("engine:") {
            return Self::of_steps(settings, &mode, &[Step::Named(id.into())], source);
        }
        match MODES.iter().find(|known| known.name == mode) {
            Some(known) if known.name == "stacked" => {
                Self::of_steps(settings, &mode, &settings.stacked_pipeline, source)
                    .context("stackedPipeline")
            }
            Some(known) => {
                let steps: Vec<Step> = known
                    .engines
                    .iter()
                    .map(|&id| Step::Named(id.into()))
                    .collect();
                Ok(Self {
                    tool_results_only: known.tool_results_only,
                    ..Self::of_steps(settings, &mode, &steps, source)?
                })
            }
            None => Self::of_profile(settings, name, source).map_err(|error| {
                let names = MODES
                    .iter()
                    .map(|mode| mode.name)
                    .chain(settings.profiles.keys().map(String::as_str));
                let is_profile = settings.profiles.contains_key(name);
                if is_profile {
                    error
                } else {
                    anyhow!("unknown mode \"{name}\"{}", suggest(name, names))
                }
            }),
        }
    }

    fn of_profile(settings: &'s Settings, name: &str, source: &'static str) -> Result<Self> {
        let found = settings
            .profiles
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name.trim()));
        let (name, profile) = found.with_context(|| {
            format!(
                "unknown profile \"{name}\"{}",
                suggest(name, settings.profiles.keys().map(String::as_str))
            )
        })?;
        let plan = Self::of_steps(settings, "stacked", &profile.pipeline, source)
            .context(format!("profile {name}"))?;
        Ok(Self {
            profile: Some(name.clone()),
            ..plan
        })
    }

    fn of_steps(
        settings: &'s Settings,
        mode: &str,
        steps: &[Step],
        source: &'static str,
    ) -> Result<Self> {
        let mut stages: Vec<Stage> = steps
            .iter()
            .map(|step| step.stage(settings))
            .collect::<Result<_>>()?;
        let describes = stages
            .iter()
            .any(|stage| stage.engine.id() == "descriptions");
        if settings.mcp_description_compression_enabled && !stages.is_empty() && !describes {
            stages.push(Step::Named("descriptions".into()).stage(settings)?);
        }
        stages.sort_by_key(|stage| stage.engine.finishing_order());
        Ok(Self {
            mode: mode.into(),
            source,
            profile: None,
            settings,
            stages,
            tool_results_only: false,
            may_rewrite_history: true,
            max_bytes: None,
            subject: Subject::default(),
            notes: Vec::new(),
        })
    }
}

impl Step {
    pub fn stage<'s>(&self, settings: &'s Settings) -> Result<Stage<'s>> {
        let (id, intensity, mut config) = match self {
            Self::Named(name) => match name.split_once([':', '/']) {
                Some((id, intensity)) => (id, Some(intensity), Map::new()),
                None => (name.as_str(), None, Map::new()),
            },
            Self::Tuned {
                engine,
                intensity,
                config,
            } => (engine.as_str(), intensity.as_deref(), config.clone()),
        };
        let engine = engine::find(id.trim()).with_context(|| {
            format!(
                "unknown engine \"{id}\"{}",
                suggest(id, engine::ENGINES.iter().map(|engine| engine.id()))
            )
        })?;
        config.extend(
            intensity.map(|intensity| ("intensity".into(), intensity.to_lowercase().into())),
        );
        let settings = match config.is_empty() {
            true => Cow::Borrowed(settings),
            false => Cow::Owned(
                settings
                    .with(json!({ engine.section(): config }))
                    .context(format!("step {id}"))?,
            ),
        };
        Ok(Stage { engine, settings })
    }
}
