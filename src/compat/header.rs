//! OmniRoute's header, which asks for a plan in a request and names the plan in its response.

use crate::{Choice, Stats, plan::Reason, settings::Settings};

pub const NAME: &str = "x-omniroute-compression";
/// The value in a response where the original was sent.
pub const FALLBACK: &str = "off; source=fallback";

/// Whose choice the planner was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Chooser {
    Request,
    /// The flags of `serve`, or else the settings.
    Operator,
}

/// The plan that a request's value asks for. One that names nothing is ignored.
pub fn choice(value: &str, settings: &Settings) -> Option<Choice> {
    // The operator's plan always applies in full, so `allow-lossy` has nothing to add.
    if value.is_empty() || value.eq_ignore_ascii_case("allow-lossy") {
        return None;
    }
    let choice = Choice::Mode(value.into());
    if settings.planner().of(&choice).is_err() {
        log::debug!("the request names no known plan, so the operator's applies");
        return None;
    }
    Some(choice)
}

/// The value in a response: `MODE; source=SOURCE`.
pub fn label(stats: &Stats, chooser: Chooser) -> String {
    let source = match reason_of(stats) {
        Reason::Disabled | Reason::Excluded => "off",
        _ if chooser == Chooser::Request => "request-header",
        Reason::ModelProfile => "routing-override",
        Reason::ActiveProfile => "active-profile",
        Reason::Flag if stats.compression_combo_id.is_some() => "active-profile",
        Reason::AutoTrigger => "auto-trigger",
        Reason::Flag | Reason::Default => "default",
    };
    format!("{}; source={source}", stats.mode)
}

/// The stats lie below the plan, and so hold a reason by its name.
fn reason_of(stats: &Stats) -> Reason {
    let reasons = [
        Reason::Disabled,
        Reason::Excluded,
        Reason::Flag,
        Reason::ModelProfile,
        Reason::ActiveProfile,
        Reason::AutoTrigger,
    ];
    let found = reasons
        .into_iter()
        .find(|reason| reason.name() == stats.source);
    found.unwrap_or(Reason::Default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_has_omniroutes_word() {
        for (reason, by_operator, by_request) in [
            (Reason::Disabled, "off", "off"),
            (Reason::Excluded, "off", "off"),
            (Reason::Flag, "default", "request-header"),
            (Reason::ModelProfile, "routing-override", "request-header"),
            (Reason::ActiveProfile, "active-profile", "request-header"),
            (Reason::AutoTrigger, "auto-trigger", "request-header"),
            (Reason::Default, "default", "request-header"),
        ] {
            let stats = Stats {
                mode: "auto".into(),
                source: reason.name(),
                ..Stats::default()
            };
            assert_eq!(
                label(&stats, Chooser::Operator),
                format!("auto; source={by_operator}")
            );
            assert_eq!(
                label(&stats, Chooser::Request),
                format!("auto; source={by_request}")
            );
        }
    }
}
