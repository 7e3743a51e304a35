//! Runs an engine and holds it to the promises. A rewrite that breaks one is not applied.

#[cfg(test)]
mod tests;

use super::{Context, Engine, History, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, account::Action, content::Content},
    prose::protected,
    stats::{EngineStats, Outcome, Undone},
};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The end of a range that covers every line of a segment.
const LAST_LINE: u32 = u32::MAX - 1;

pub fn run(
    id: &'static str,
    traits: &Traits,
    engine: &dyn Engine,
    document: &mut Document,
    context: &Context,
) -> EngineStats {
    let tokens = document.tokens();
    if let Some(reason) = skip_reason(traits, engine, document, context) {
        log::debug!("{id}: skipped, because {reason}");
        return EngineStats::skipped(id, tokens, reason);
    }
    let Ok(rewrites) = catch_unwind(AssertUnwindSafe(|| engine.run(document, context))) else {
        return EngineStats {
            reason: Some("an internal error".into()),
            ..EngineStats::new(id, Outcome::Failed, tokens)
        };
    };
    let mut stats = EngineStats::new(id, Outcome::Unchanged, tokens);
    for mut rewrite in rewrites {
        stats.notes.append(&mut rewrite.notes);
        let segment = &mut document.segments[rewrite.segment];
        if rewrite.unwraps {
            unwrap_envelope(segment, &mut stats);
            continue;
        }
        if rewrite.text == segment.text() {
            segment.work.account.absorb(rewrite.account);
            continue;
        }
        let page_tokens: usize = rewrite.pages.iter().map(|page| page.tokens).sum();
        let tokens = segment.tokens_with(&rewrite.text) + page_tokens;
        match broken_promise(traits, segment, &rewrite, tokens, context) {
            Some(reason) => refuse(segment, rewrite.segment, reason, &mut stats),
            None => apply(segment, rewrite, tokens, &mut stats),
        }
    }
    log::debug!("{id}: {tokens} tokens became {}", stats.compressed_tokens);
    stats
}

fn skip_reason(
    traits: &Traits,
    engine: &dyn Engine,
    document: &Document,
    context: &Context,
) -> Option<&'static str> {
    if traits.rewrites_history && context.history == History::Signed {
        return Some("signed thinking depends on the old turns");
    }
    engine.skip_reason(document, context)
}

fn broken_promise(
    traits: &Traits,
    segment: &Segment,
    rewrite: &Rewrite,
    tokens: usize,
    context: &Context,
) -> Option<&'static str> {
    if matches!(segment.role, Role::Call | Role::Fixed) {
        return Some("it changed a tool call or thinking");
    }
    if !traits.roles.contains(&segment.role) {
        return Some("it changed a kind of text that is not its own");
    }
    if rewrite.text.trim().is_empty() && !may_be_empty(segment, rewrite) {
        return Some("it left nothing");
    }
    // An image's tokens are not counted, so no saving can show.
    if tokens >= segment.work.tokens && segment.role != Role::Image {
        return Some("it saved no tokens");
    }
    if segment.content == Content::File && !traits.touches_files && !rewrite.saves_original {
        return Some("it changed file contents");
    }
    if !context.may_cut() && rewrite.marks.iter().any(|mark| mark.cut > 0) {
        return Some("it cut lines that could not be fetched back");
    }
    if traits.edits_prose && !protected::survives(segment.text(), &rewrite.text) {
        return Some("it changed protected text");
    }
    None
}

/// Providers refuse an empty block, so not even a user's filter may leave one. Live output has more to come.
fn may_be_empty(segment: &Segment, rewrite: &Rewrite) -> bool {
    let follows_output = segment
        .place
        .backdrop
        .as_ref()
        .is_some_and(|backdrop| backdrop.follows_output);
    follows_output || (rewrite.saves_original && segment.is_raw())
}

/// The output itself stays as it is, so the only promise at stake is that tokens are saved.
fn unwrap_envelope(segment: &mut Segment, stats: &mut EngineStats) {
    let before = segment.work.tokens;
    segment.unwrap_envelope();
    if segment.work.tokens < before {
        stats.record(before - segment.work.tokens, vec!["envelope"], Vec::new());
    } else {
        segment.work.is_unwrapped = false;
        segment.work.tokens = before;
    }
}

fn refuse(segment: &mut Segment, index: usize, reason: &'static str, stats: &mut EngineStats) {
    log::debug!(
        "{}: segment {index} is left as it was, because {reason}",
        stats.engine
    );
    stats.undone.push(Undone {
        segment: index,
        reason,
    });
    segment.work.account.record_range(
        Action::Refused(reason),
        &stats.engine,
        segment.place.first_line,
        LAST_LINE,
    );
}

fn apply(segment: &mut Segment, rewrite: Rewrite, tokens: usize, stats: &mut EngineStats) {
    let work = &mut segment.work;
    if rewrite.account.is_empty() && work.account.is_detailed() {
        let rule = format!("{} ({})", stats.engine, rewrite.techniques.join(", "));
        work.account.record_range(
            Action::Rewritten,
            &rule,
            segment.place.first_line,
            LAST_LINE,
        );
    } else {
        work.account.absorb(rewrite.account);
    }
    stats.record(work.tokens - tokens, rewrite.techniques, rewrite.filters);
    work.rewritten = Some(rewrite.text);
    work.tokens = tokens;
    work.marks = rewrite.marks;
    work.pages.extend(rewrite.pages);
    work.is_digest |= rewrite.is_digest;
    work.saves_original |= rewrite.saves_original;
}
