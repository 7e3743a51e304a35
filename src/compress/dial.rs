//! The budget dial: adds one step after another, measuring each, until the input fits.

use super::{Compressor, Options};
use crate::{
    document::{Document, Role},
    engine::ENGINES,
    plan::{Plan, budget::Mode},
    stats::{BudgetReport, Stats},
};
use anyhow::Result;
use std::{borrow::Cow, ops::Range};

/// Below this, an output's markers would be most of it.
const FEWEST_BYTES: usize = 300;

/// Runs `plan` through `run`, and more than that where a budget calls for it.
pub fn fit(
    compressor: &Compressor,
    plan: &Plan,
    document: &mut Document,
    options: &Options,
    run: impl Fn(&Plan, &mut Document) -> Stats,
) -> Result<Stats> {
    let dial = &compressor.settings.context_budget;
    let is_on = document.request.is_some()
        && (dial.mode == Mode::Floor
            || (dial.mode == Mode::ReplaceAutotrigger && plan.stages.is_empty()));
    let configured = || (is_on && !plan.is_bypassed()).then(|| dial.target(&plan.subject))?;
    let Some(target) = options
        .budget
        .or_else(configured)
        .filter(|_| !plan.is_switched_off())
    else {
        return Ok(run(plan, document));
    };

    let fresh = document.clone();
    let attempt = |plan: &Plan, dropped: &[Range<usize>]| {
        let mut document = fresh.clone();
        document.drop_messages(dropped);
        (
            Stats {
                original_tokens: fresh.tokens(),
                ..run(plan, &mut document)
            },
            document,
        )
    };
    let (mut best, mut applied, mut plan) = (attempt(plan, &[]), Vec::new(), plan.clone());
    let fits = |(stats, _): &(Stats, Document)| stats.compressed_tokens <= target;
    for step in if plan.may_rewrite_history {
        dial.ladder()
    } else {
        Vec::new()
    } {
        let stage = step.stage(&compressor.settings)?;
        let id = stage.engine.id();
        if fits(&best) || (plan.runs(id) && matches!(stage.settings, Cow::Borrowed(_))) {
            continue;
        }
        plan.stages.retain(|own| own.engine.id() != id);
        plan.stages.push(stage);
        plan.stages.sort_by_key(|stage| {
            ENGINES
                .iter()
                .position(|engine| engine.id() == stage.engine.id())
        });
        let result = attempt(&plan, &[]);
        if result.0.compressed_tokens < best.0.compressed_tokens {
            best = result;
            applied.push(id);
        }
    }
    let mut dropped = 0;
    if !fits(&best) && plan.may_rewrite_history {
        let turns = droppable_turns(&fresh);
        let bytes = best
            .1
            .segments
            .iter()
            .map(|segment| segment.text().len())
            .sum::<usize>();
        let most = if fresh.request.is_some() {
            turns.len()
        } else {
            bytes.saturating_sub(FEWEST_BYTES)
        };
        let resort = |amount: usize| match fresh.request {
            Some(_) => attempt(&plan, &turns[..amount]),
            None => attempt(
                &Plan {
                    max_bytes: Some(bytes - amount),
                    ..plan.clone()
                },
                &[],
            ),
        };
        let amount = least(most, |amount| fits(&resort(amount)));
        if let Some(result) = Some(resort(amount))
            .filter(|result| result.0.compressed_tokens < best.0.compressed_tokens)
        {
            (best, dropped) = (result, amount.min(turns.len()));
            applied.push(if fresh.request.is_some() {
                "drop-turns"
            } else {
                "output-budget"
            });
        }
    }

    let reason = match (plan.may_rewrite_history, &fresh.request) {
        (false, _) => {
            "signed thinking depends on the earlier turns, so no further step may rewrite them"
        }
        (_, Some(_)) => {
            "what is left is the system prompt, the tools, the task statement, the latest request and the last turn"
        }
        (_, None) => {
            "what is left is file contents, or cannot be cut because the original cannot be saved or the budget is too small"
        }
    };
    let fit = fits(&best);
    let stats;
    (stats, *document) = best;
    let over = stats.compressed_tokens.saturating_sub(target);
    Ok(Stats {
        budget: Some(BudgetReport {
            target,
            fit,
            over,
            stages_applied: applied,
            dropped_turns: dropped,
            reason: (!fit).then_some(reason),
        }),
        ..stats
    })
}

/// The least amount up to `most` that is enough, given that more is never less so.
fn least(most: usize, is_enough: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_enough(middle) {
            high = middle
        } else {
            low = middle + 1
        }
    }
    high
}

/// The messages of each turn that may go, oldest first. A turn is what the model said and all that answered it.
fn droppable_turns(document: &Document) -> Vec<Range<usize>> {
    let Some(request) = &document.request else {
        return Vec::new();
    };
    let (latest, mut start) = (document.latest_request(), 0);
    let turns = request
        .messages
        .chunk_by(|a, b| a.turn == b.turn)
        .filter_map(|turn| {
            let range = start..start + turn.len();
            start = range.end;
            let stays = turn[0].turn == 0
                || range.end == request.messages.len()
                || turn.iter().any(|message| message.role == Role::System);
            (!stays && latest.is_none_or(|latest| !range.contains(&latest))).then_some(range)
        });
    turns.collect()
}
