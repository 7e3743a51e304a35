use super::{Choice, MODES, Plan, Planner, Reason, Settings};
use crate::{
    document::Subject,
    engine::{AllSettings, History, Reach},
    error::{Error, NameKind},
};
use serde_json::{Value, json};

fn try_plan(settings: Value, choice: &Choice, subject: &Subject) -> Result<Plan, Error> {
    let settings: Settings = serde_json::from_value(settings).unwrap();
    Planner {
        settings: &settings,
        engines: &AllSettings::default(),
    }
    .choose(choice, subject)
}

fn plan(settings: Value, choice: &Choice, subject: &Subject) -> Plan {
    try_plan(settings, choice, subject).unwrap()
}

fn pipeline(ids: &[&str]) -> Choice {
    Choice::Pipeline(ids.iter().map(|id| id.to_string()).collect())
}

fn of_size(tokens: usize) -> Subject {
    Subject {
        model: Some("small-1".into()),
        tokens,
        ..Subject::default()
    }
}

#[test]
fn each_reason_outranks_those_after_it() {
    let mut settings = json!({
        "enabled": false,
        "exclusions": ["small*"],
        "profiles": { "mine": { "pipeline": ["lite"], "models": ["small*"] } },
        "activeProfile": "mine",
        "autoTriggerTokens": 10,
    });
    let flag = Choice::Mode("rtk".into());
    let reason = |settings: &Value, choice| plan(settings.clone(), choice, &of_size(10)).reason;
    assert_eq!(reason(&settings, &flag), Reason::Disabled);
    settings["enabled"] = true.into();
    assert_eq!(reason(&settings, &flag), Reason::Excluded);
    settings["exclusions"] = json!([]);
    assert_eq!(reason(&settings, &flag), Reason::Flag);
    assert_eq!(reason(&settings, &Choice::Settings), Reason::ModelProfile);
    settings["profiles"]["mine"]["models"] = json!([]);
    assert_eq!(reason(&settings, &Choice::Settings), Reason::ActiveProfile);
    settings["activeProfile"] = "".into();
    assert_eq!(reason(&settings, &Choice::Settings), Reason::AutoTrigger);
    settings["autoTriggerTokens"] = 11.into();
    assert_eq!(reason(&settings, &Choice::Settings), Reason::Default);
}

#[test]
fn signed_thinking_holds_back_the_auto_trigger() {
    let signed = Subject {
        is_signed: true,
        ..of_size(99)
    };
    let held = plan(
        json!({ "autoTriggerTokens": 10 }),
        &Choice::Settings,
        &signed,
    );
    assert_eq!(
        (held.reason, held.history),
        (Reason::Default, History::Signed)
    );
    assert!(held.notes[0].contains("signed thinking"));
    let allowed = json!({ "autoTriggerTokens": 10, "rewriteSignedHistory": true });
    assert_eq!(
        plan(allowed, &Choice::Settings, &signed).reason,
        Reason::AutoTrigger
    );
}

#[test]
fn a_cache_replaces_the_engines_that_break_it_unless_a_flag_names_them() {
    let cached = Subject {
        is_cached: true,
        ..Subject::default()
    };
    let settings = json!({ "defaultMode": "stacked", "stackedPipeline": ["session-dedup", "ultra", "rtk"], "preserveSystemPrompt": false });
    let spared = plan(settings.clone(), &Choice::Settings, &cached);
    assert_eq!(spared.engine_ids(), ["rtk", "caveman", "session-dedup"]);
    assert!(spared.prose.keeps_system_prompt);
    let asked = plan(settings, &Choice::Mode("stacked".into()), &cached);
    assert_eq!(asked.engine_ids(), ["ultra", "rtk", "session-dedup"]);
    assert!(!asked.prose.keeps_system_prompt);
}

#[test]
fn the_engines_of_a_mode_reach_as_far_as_the_mode() {
    for mode in MODES.iter().filter(|mode| !mode.engines.is_empty()) {
        let listed = plan(json!({}), &pipeline(mode.engines), &Subject::default());
        assert_eq!(listed.reach, mode.reach, "{}", mode.name);
    }
    let other = plan(json!({}), &pipeline(&["rtk", "lite"]), &Subject::default());
    assert_eq!(other.reach, Reach::Everything);
}

#[test]
fn a_wrong_name_is_reported_with_the_nearest_even_when_switched_off() {
    let result = try_plan(
        json!({ "enabled": false }),
        &pipeline(&["cavman"]),
        &Subject::default(),
    );
    let Err(Error::UnknownName { kind, nearest, .. }) = result else {
        panic!("the name was accepted");
    };
    assert_eq!(
        (kind, nearest.as_deref()),
        (NameKind::Engine, Some("caveman"))
    );
}

#[test]
fn a_step_that_cannot_be_tuned_says_why() {
    for (step, cause) in [
        ("rtk:loud", "unknown variant"),
        ("thin-code:lite", "has no settings"),
    ] {
        let result = try_plan(json!({}), &pipeline(&[step]), &Subject::default());
        assert!(
            matches!(result, Err(Error::Settings(message)) if message.contains(cause)),
            "{step}"
        );
    }
}
