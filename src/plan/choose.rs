//! Chooses a plan from the caller's choice, the settings and what is known of the input.

use super::{Choice, MODES, Plan, Reason, Settings, Stage, Step, budget, modes};
use crate::{
    document::Subject,
    engine::{AllSettings, History, ProseLimits, Reach, descriptions, lite, session_dedup},
    error::{Error, NameKind},
};

/// One request does not show whether the client has asked for clearing from the start.
const NO_REFERENCES: &str = "no references were made, because the provider may clear old turns; if the conversation \
    began without that, its earlier messages may have changed, which costs the prompt cache and any signed thinking";

#[derive(Clone, Copy)]
pub struct Planner<'s> {
    pub settings: &'s Settings,
    pub engines: &'s AllSettings,
}

impl Planner<'_> {
    pub fn choose(self, choice: &Choice, subject: &Subject) -> Result<Plan, Error> {
        let mut plan = self.by_precedence(choice, subject)?;
        plan.subject = subject.clone();
        plan.history = self.history(subject);
        if plan.reason == Reason::Default
            && plan.history == History::Signed
            && self.is_large(subject)
        {
            plan.notes.push("the auto-trigger did not apply, because signed thinking depends on the earlier turns".into());
        }
        if subject.is_cached && plan.reason != Reason::Flag {
            self.spare_cache(&mut plan)?;
        }
        let refers_back = plan.runs(&session_dedup::KIND) || plan.runs(&lite::KIND);
        if subject.may_lose_history && refers_back {
            plan.notes.push(NO_REFERENCES.into());
        }
        log::debug!(
            "plan {} ({}): {:?}",
            plan.mode,
            plan.reason.name(),
            plan.engine_ids()
        );
        Ok(plan)
    }

    /// The plan for an input of which nothing is known.
    pub fn of(self, choice: &Choice) -> Result<Plan, Error> {
        self.choose(choice, &Subject::default())
    }

    fn by_precedence(self, choice: &Choice, subject: &Subject) -> Result<Plan, Error> {
        let settings = self.settings;
        // A wrong name is reported even when a switch makes it moot.
        let asked = self.asked_for(choice)?;
        if !settings.enabled {
            return self.of_mode("off", Reason::Disabled);
        }
        if subject.is_among(&settings.exclusions) {
            return self.of_mode("off", Reason::Excluded);
        }
        if let Some(plan) = asked {
            return Ok(plan);
        }
        for (name, profile) in &settings.profiles {
            if subject.is_among(&profile.models) {
                return self.of_profile(name, Reason::ModelProfile);
            }
        }
        if !settings.active_profile.is_empty() {
            return self.of_profile(&settings.active_profile, Reason::ActiveProfile);
        }
        if self.is_large(subject) && self.history(subject) == History::MayChange {
            return self.of_mode(&settings.auto_trigger_mode, Reason::AutoTrigger);
        }
        self.of_mode(&settings.default_mode, Reason::Default)
    }

    fn asked_for(self, choice: &Choice) -> Result<Option<Plan>, Error> {
        let plan = match choice {
            Choice::Settings => return Ok(None),
            Choice::Mode(mode) if mode.eq_ignore_ascii_case("allow-lossy") => return Ok(None),
            Choice::Mode(mode) if mode.eq_ignore_ascii_case("default") => {
                self.of_mode(&self.settings.default_mode, Reason::Default)?
            }
            Choice::Mode(mode) => self.of_mode(mode, Reason::Flag)?,
            Choice::Profile(name) => self.of_profile(name, Reason::Flag)?,
            Choice::Pipeline(ids) => {
                let steps: Vec<Step> = ids.iter().map(|id| Step::named(id)).collect();
                self.of_steps(modes::STACKED, &steps, Reason::Flag)?
            }
        };
        Ok(Some(plan))
    }

    fn history(self, subject: &Subject) -> History {
        if subject.is_signed && !self.settings.rewrite_signed_history {
            History::Signed
        } else {
            History::MayChange
        }
    }

    /// Whether the input is large enough for the auto-trigger.
    fn is_large(self, subject: &Subject) -> bool {
        let threshold = self.settings.auto_trigger_tokens;
        let is_on =
            threshold > 0 && self.settings.context_budget.mode != budget::Mode::ReplaceAutotrigger;
        is_on && subject.tokens >= threshold
    }

    /// Changing old turns or the system prompt costs more at a provider that caches than it saves.
    fn spare_cache(self, plan: &mut Plan) -> Result<(), Error> {
        if plan
            .stages
            .iter()
            .any(|stage| stage.kind.traits.breaks_cache)
        {
            let name = plan.profile.as_ref().unwrap_or(&plan.mode);
            plan.notes = vec![format!(
                "{name} became standard, because the provider caches the prompt"
            )];
            let standard = self.of_mode("standard", plan.reason)?;
            // The engines that keep the prefix as it is go on running beside the standard ones.
            plan.stages
                .retain(|stage| !stage.kind.traits.breaks_cache && !standard.runs(stage.kind));
            plan.stages.extend(standard.stages);
            plan.stages.sort_by_key(|stage| stage.kind.traits.order);
            plan.mode = standard.mode;
        }
        if plan.edits_prose() && !plan.prose.keeps_system_prompt {
            plan.prose.keeps_system_prompt = true;
            plan.notes
                .push("the system prompt was left alone, because the provider caches it".into());
        }
        Ok(())
    }

    fn of_mode(self, name: &str, reason: Reason) -> Result<Plan, Error> {
        let mode = name.trim().to_ascii_lowercase();
        if let Some(id) = mode.strip_prefix("engine:") {
            return self.of_steps(&mode, &[Step::named(id)], reason);
        }
        if mode == modes::STACKED {
            return self
                .of_steps(&mode, &self.settings.stacked_pipeline, reason)
                .map_err(|error| error.in_setting("stackedPipeline"));
        }
        if let Some(known) = MODES.iter().find(|known| known.name == mode) {
            let steps: Vec<Step> = known.engines.iter().map(|id| Step::named(id)).collect();
            return Ok(Plan {
                reach: known.reach,
                ..self.of_steps(&mode, &steps, reason)?
            });
        }
        match self.of_profile(name, reason) {
            Err(Error::UnknownName { .. }) => {
                let profiles = self.settings.profiles.keys().map(String::as_str);
                let known = MODES.iter().map(|mode| mode.name).chain(profiles);
                Err(Error::unknown(NameKind::Mode, name, known))
            }
            result => result,
        }
    }

    fn of_profile(self, name: &str, reason: Reason) -> Result<Plan, Error> {
        let profiles = &self.settings.profiles;
        let found = profiles
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name.trim()));
        let Some((name, profile)) = found else {
            let known = profiles.keys().map(String::as_str);
            return Err(Error::unknown(NameKind::Profile, name, known));
        };
        let mut plan = self
            .of_steps(modes::STACKED, &profile.pipeline, reason)
            .map_err(|error| error.in_setting(format_args!("profile {name}")))?;
        plan.profile = Some(name.clone());
        plan.prose
            .language_packs
            .clone_from(&profile.language_packs);
        Ok(plan)
    }

    fn of_steps(self, mode: &str, steps: &[Step], reason: Reason) -> Result<Plan, Error> {
        let mut plan = Plan {
            mode: mode.into(),
            reason,
            profile: None,
            stages: Vec::new(),
            reach: Reach::Everything,
            history: History::MayChange,
            prose: ProseLimits {
                keeps_system_prompt: self.settings.preserve_system_prompt,
                language_packs: Vec::new(),
            },
            max_bytes: None,
            subject: Subject::default(),
            notes: Vec::new(),
        };
        for step in steps {
            plan.stages.push(step.stage(self.engines)?);
        }
        plan.reach = modes::reach_of(&plan.engine_ids());
        if self.settings.mcp_description_compression_enabled
            && !steps.is_empty()
            && !plan.runs(&descriptions::KIND)
        {
            plan.stages
                .push(Stage::new(&descriptions::KIND, self.engines));
        }
        plan.stages.sort_by_key(|stage| stage.kind.traits.order);
        Ok(plan)
    }
}
