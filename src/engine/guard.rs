//! Runs an engine and holds it to the promises. A rewrite that breaks one is not applied.

use super::{Engine, Environment, Rewrite, protected};
use crate::{
    document::{Document, Role, Segment, account::Action, content::Content},
    stats::{EngineStats, Outcome, Undone},
};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn run(engine: &dyn Engine, document: &mut Document, environment: &Environment) -> EngineStats {
    let mut stats = EngineStats::new(engine.id(), Outcome::Unchanged, document.tokens());
    if let Some(reason) = engine.skip_reason(document, environment) {
        return EngineStats {
            outcome: Outcome::Skipped,
            reason: Some(reason),
            ..stats
        };
    }
    let Ok(rewrites) = catch_unwind(AssertUnwindSafe(|| engine.run(document, environment))) else {
        return EngineStats {
            outcome: Outcome::Failed,
            reason: Some("an internal error".into()),
            ..stats
        };
    };
    for mut rewrite in rewrites {
        stats.notes.append(&mut rewrite.notes);
        let segment = &mut document.segments[rewrite.segment];
        if rewrite.text == segment.text() {
            segment.account.absorb(rewrite.account);
            continue;
        }
        let tokens = segment.tokens_with(&rewrite.text)
            + rewrite.pages.iter().map(|page| page.tokens).sum::<usize>();
        if let Some(reason) = broken_promise(engine, segment, &rewrite, tokens, environment) {
            stats.undone.push(Undone {
                segment: rewrite.segment,
                reason,
            });
            segment.account.record_range(
                Action::Refused(reason),
                &engine.id(),
                segment.first_line,
                u32::MAX - 1,
            );
            continue;
        }
        if !rewrite.account.is_empty() || !segment.account.is_detailed() {
            segment.account.absorb(rewrite.account);
        } else {
            let rule = format!("{} ({})", engine.id(), rewrite.techniques.join(", "));
            segment.account.record_range(
                Action::Rewritten,
                &rule,
                segment.first_line,
                u32::MAX - 1,
            );
        }
        stats.record(segment.tokens - tokens, rewrite.techniques, rewrite.filters);
        (segment.rewritten, segment.tokens, segment.marks) =
            (Some(rewrite.text), tokens, rewrite.marks);
        segment.pages.extend(rewrite.pages);
        segment.is_digest |= rewrite.is_digest;
        segment.saves_original |= rewrite.saves_original;
    }
    stats
}

fn broken_promise(
    engine: &dyn Engine,
    segment: &Segment,
    rewrite: &Rewrite,
    tokens: usize,
    environment: &Environment,
) -> Option<&'static str> {
    // Providers refuse an empty block, so not even a user's filter may leave one. Live output has more to come.
    let follows_output = segment
        .backdrop
        .as_ref()
        .is_some_and(|backdrop| backdrop.follows_output);
    let may_be_empty = follows_output || (rewrite.saves_original && segment.span.is_empty());
    match () {
        _ if matches!(segment.role, Role::Call | Role::Fixed) => {
            Some("it changed a tool call or thinking")
        }
        _ if rewrite.text.trim().is_empty() && !may_be_empty => Some("it left nothing"),
        _ if tokens >= segment.tokens && segment.role != Role::Image => Some("it saved no tokens"),
        _ if segment.content == Content::File
            && !engine.touches_files()
            && !rewrite.saves_original =>
        {
            Some("it changed file contents")
        }
        _ if !environment.may_cut && rewrite.marks.iter().any(|mark| mark.cut > 0) => {
            Some("it cut lines that could not be fetched back")
        }
        _ if engine.edits_prose() && !protected::survives(segment.text(), &rewrite.text) => {
            Some("it changed protected text")
        }
        _ => None,
    }
}
