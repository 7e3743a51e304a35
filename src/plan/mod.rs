//! Which engines run, with what settings, and why.

pub mod budget;
mod choose;
mod modes;
mod settings;
mod step;
#[cfg(test)]
mod tests;
mod window;

pub use choose::Planner;
pub use modes::MODES;
pub use settings::{Profile, Settings};
pub use step::{Stage, Step};

use crate::{
    document::Subject,
    engine::{History, Kind, ProseLimits, Reach},
    stats::{EngineStats, Stats},
};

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

#[derive(Clone)]
pub struct Plan {
    pub mode: String,
    pub reason: Reason,
    pub profile: Option<String>,
    pub stages: Vec<Stage>,
    pub reach: Reach,
    pub history: History,
    pub prose: ProseLimits,
    /// A size for raw output that overrides the settings.
    pub max_bytes: Option<usize>,
    pub subject: Subject,
    /// Where the plan is not what the settings ask for, why.
    pub notes: Vec<String>,
}

/// Why a plan was chosen, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Disabled,
    Excluded,
    Flag,
    ModelProfile,
    ActiveProfile,
    AutoTrigger,
    Default,
}

impl Reason {
    /// Its name as the `source` of the stats.
    pub fn name(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Excluded => "excluded",
            Self::Flag => "flag",
            Self::ModelProfile => "model-profile",
            Self::ActiveProfile => "active-profile",
            Self::AutoTrigger => "auto-trigger",
            Self::Default => "default",
        }
    }
}

impl Plan {
    /// The caller asked for no engine, so the styles and the budget of the settings do not apply either.
    pub fn is_bypassed(&self) -> bool {
        self.reason == Reason::Flag && self.stages.is_empty()
    }

    /// The master switch or an exclusion applies, so the input must come out as it is.
    pub fn is_switched_off(&self) -> bool {
        matches!(self.reason, Reason::Disabled | Reason::Excluded)
    }

    pub fn runs(&self, kind: &Kind) -> bool {
        self.stages.iter().any(|stage| stage.kind.id == kind.id)
    }

    /// Whether long output is cut to the budget.
    pub fn cuts(&self) -> bool {
        self.stages.iter().any(|stage| stage.kind.traits.cuts)
    }

    pub fn edits_prose(&self) -> bool {
        self.stages
            .iter()
            .any(|stage| stage.kind.traits.edits_prose)
    }

    pub fn engine_ids(&self) -> Vec<&'static str> {
        self.stages.iter().map(|stage| stage.kind.id).collect()
    }

    /// The stats before any engine has run.
    pub fn stats(&self, tokens: usize) -> Stats {
        Stats {
            original_tokens: tokens,
            compressed_tokens: tokens,
            mode: self.mode.clone(),
            source: self.reason.name(),
            compression_combo_id: self.profile.clone(),
            notes: self.notes.clone(),
            ..Stats::default()
        }
    }

    /// The stats where none of the engines ran.
    pub fn stats_when_skipped(&self, tokens: usize, reason: &str) -> Stats {
        log::debug!("the input is left alone, because {reason}");
        let mut stats = self.stats(tokens);
        for stage in &self.stages {
            stats
                .engine_breakdown
                .push(EngineStats::skipped(stage.kind.id, tokens, reason));
        }
        stats
    }

    /// The stats of an input that comes out as it went in, because of an internal error.
    pub fn stats_after_panic(&self) -> Stats {
        Stats {
            notes: vec!["an internal error left the input unchanged and uncounted".into()],
            ..self.stats(0)
        }
    }
}
