//! The token budget: how many tokens a request may have, and the steps that lead there.

use super::{
    Step,
    window::{self, Window},
};
use crate::document::Subject;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::slice;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub mode: Mode,
    pub policy: Policy,
    /// The tokens left for the answer, where the request sets no limit on it.
    pub output_reserve: usize,
    /// Left free too, since a provider's count of tokens differs from ours.
    pub safety_margin: usize,
    /// The share of the context window, from 0 to 1.
    pub pct: f64,
    /// In tokens; 0 for none.
    pub absolute_budget: usize,
    /// Steps to climb in place of the built-in ladder.
    pub ladder_override: Vec<Step>,
    /// Tokens by model pattern, ahead of the built-in table.
    pub context_windows: IndexMap<String, usize>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Off,
    /// Go beyond the chosen plan where it does not fit.
    Floor,
    /// Act in place of the auto-trigger, and only where the plan is `off`.
    ReplaceAutotrigger,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    /// The context window less the answer and `safety_margin`.
    ReserveOutput,
    /// `pct` of the context window.
    Percentage,
    /// `absolute_budget`, whatever the model.
    Absolute,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Off,
            policy: Policy::ReserveOutput,
            output_reserve: 4096,
            safety_margin: 1024,
            pct: 0.85,
            absolute_budget: 0,
            ladder_override: Vec::new(),
            context_windows: IndexMap::new(),
        }
    }
}

impl Settings {
    /// `None` where the model's context window is not known.
    pub fn target(&self, subject: &Subject) -> Option<usize> {
        match self.policy {
            Policy::Absolute if self.absolute_budget == 0 => None,
            Policy::Absolute => Some(self.absolute_budget),
            Policy::Percentage => {
                Some((self.context_window(subject)?.tokens as f64 * self.pct) as usize)
            }
            Policy::ReserveOutput => {
                let window = self.context_window(subject)?;
                let mut input = window.tokens;
                if !window.input_only {
                    input = input.saturating_sub(subject.max_output.unwrap_or(self.output_reserve));
                }
                Some(input.saturating_sub(self.safety_margin))
            }
        }
    }

    fn context_window(&self, subject: &Subject) -> Option<Window> {
        for (pattern, &tokens) in &self.context_windows {
            if subject.is_among(slice::from_ref(pattern)) {
                return Some(Window {
                    tokens,
                    input_only: false,
                });
            }
        }
        let window = window::built_in(subject);
        if window.is_none() {
            log::debug!("no budget applies, because the model's context window is not known");
        }
        window
    }

    /// From the least lossy step to the most.
    pub fn ladder(&self) -> Vec<Step> {
        if !self.ladder_override.is_empty() {
            return self.ladder_override.clone();
        }
        let ladder = json!([
            "session-dedup", "headroom", "lite", "rtk", "sparse-numbers", "caveman", "aggressive",
            { "engine": "aggressive", "config": { "stepTurns": 1 } },
            "ultra", "thin-code",
        ]);
        serde_json::from_value(ladder).expect("these are steps")
    }
}
