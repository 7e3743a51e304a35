//! The guard, fed an engine that misbehaves in each way.

use super::run;
use crate::{
    document::{Document, Role, Subject, content::Content},
    engine::{Context, Engine, History, ProseLimits, Reach, Resources, Rewrite, Store, Traits},
    stats::{EngineStats, Outcome},
    text::line::Mark,
};
use std::sync::Arc;

const TEXT: &str = "Please do not delete src/cart.rs, since it is still really needed.\n";
const SHORTER: &str = "Do not delete src/cart.rs, still needed.\n";

struct Proposes(fn() -> Rewrite);

impl Engine for Proposes {
    fn run(&self, _: &Document, _: &Context) -> Vec<Rewrite> {
        vec![self.0()]
    }
}

struct Trial {
    traits: Traits,
    role: Role,
    content: Content,
    store: Store,
    history: History,
}

const PLAIN: Trial = Trial {
    traits: Traits::TOOL_RESULTS,
    role: Role::Tool,
    content: Content::Output,
    store: Store::Absent,
    history: History::MayChange,
};

impl Trial {
    /// The text afterwards, and the stats.
    fn run(self, propose: fn() -> Rewrite) -> (String, EngineStats) {
        let context = Context {
            resources: &Resources::default(),
            subject: &Subject::default(),
            reach: Reach::Everything,
            history: self.history,
            prose: &ProseLimits::default(),
            store: self.store,
            max_bytes: None,
        };
        let mut document = Document::raw(TEXT.into(), Arc::default());
        document.segments[0].role = self.role;
        document.segments[0].content = self.content;
        let stats = run(
            "test",
            &self.traits,
            &Proposes(propose),
            &mut document,
            &context,
        );
        (document.segments[0].text().into(), stats)
    }

    fn refusal(self, propose: fn() -> Rewrite) -> &'static str {
        let (text, stats) = self.run(propose);
        assert_eq!(text, TEXT);
        assert_eq!(stats.compressed_tokens, stats.original_tokens);
        stats.undone[0].reason
    }
}

fn to(text: &str) -> Rewrite {
    Rewrite::new(0, text.into(), "test")
}

fn shorter() -> Rewrite {
    to(SHORTER)
}

fn cut() -> Rewrite {
    Rewrite {
        marks: vec![Mark {
            cut: 1,
            ..Mark::default()
        }],
        ..shorter()
    }
}

#[test]
fn a_rewrite_that_keeps_the_promises_is_applied() {
    let (text, stats) = PLAIN.run(shorter);
    assert_eq!(text, SHORTER);
    assert_eq!(stats.outcome, Outcome::Saved);
}

#[test]
fn a_panic_leaves_the_text() {
    let (text, stats) = PLAIN.run(|| panic!("a fault"));
    assert_eq!(text, TEXT);
    assert_eq!(stats.outcome, Outcome::Failed);
}

#[test]
fn calls_and_thinking_stay_even_if_the_engine_declares_them() {
    for role in [Role::Call, Role::Fixed] {
        let traits = Traits {
            roles: &[Role::Call, Role::Fixed],
            ..Traits::TOOL_RESULTS
        };
        let reason = Trial {
            traits,
            role,
            ..PLAIN
        }
        .refusal(shorter);
        assert_eq!(reason, "it changed a tool call or thinking");
    }
}

#[test]
fn a_role_that_is_not_declared_stays() {
    let reason = Trial {
        role: Role::User,
        ..PLAIN
    }
    .refusal(shorter);
    assert_eq!(reason, "it changed a kind of text that is not its own");
}

#[test]
fn output_is_neither_empty_nor_as_large() {
    assert_eq!(PLAIN.refusal(|| to(" \n")), "it left nothing");
    assert_eq!(
        PLAIN.refusal(|| to(&TEXT.replace("really", "very"))),
        "it saved no tokens"
    );
}

#[test]
fn a_file_changes_only_for_an_engine_that_declares_it() {
    let file = Trial {
        content: Content::File,
        ..PLAIN
    };
    assert_eq!(file.refusal(shorter), "it changed file contents");
    let traits = Traits {
        touches_files: true,
        ..Traits::TOOL_RESULTS
    };
    assert_eq!(
        Trial {
            content: Content::File,
            traits,
            ..PLAIN
        }
        .run(shorter)
        .0,
        SHORTER
    );
}

#[test]
fn a_cut_needs_a_reader_that_can_fetch_it() {
    for store in [Store::Absent, Store::SavesOnly] {
        let reason = Trial { store, ..PLAIN }.refusal(cut);
        assert_eq!(reason, "it cut lines that could not be fetched back");
    }
    assert_eq!(
        Trial {
            store: Store::Fetchable,
            ..PLAIN
        }
        .run(cut)
        .0,
        SHORTER
    );
}

#[test]
fn prose_keeps_its_negations_and_paths() {
    let prose = || Trial {
        traits: Traits::PROSE,
        ..PLAIN
    };
    assert_eq!(
        prose().refusal(|| to("Do delete src/cart.rs.\n")),
        "it changed protected text"
    );
    assert_eq!(
        prose().refusal(|| to("Do not delete cart.\n")),
        "it changed protected text"
    );
}

#[test]
fn signed_history_is_not_given_to_an_engine_that_rewrites_it() {
    let traits = Traits {
        rewrites_history: true,
        ..Traits::TOOL_RESULTS
    };
    let (text, stats) = Trial {
        traits,
        history: History::Signed,
        ..PLAIN
    }
    .run(shorter);
    assert_eq!(text, TEXT);
    assert_eq!(stats.outcome, Outcome::Skipped);
}
