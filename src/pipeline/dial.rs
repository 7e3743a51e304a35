//! The budget dial: adds one step after another, measuring each, until the input fits.

use super::{call::Call, turns};
use crate::{
    document::Document,
    engine::{ENGINES, History, budget},
    error::Error,
    plan::{Plan, budget::Mode},
    stats::{BudgetReport, Stats},
};
use std::ops::Range;

/// Below this, an output's markers would be most of it.
const FEWEST_BYTES: usize = 300;

struct Attempt<'t> {
    stats: Stats,
    document: Document<'t>,
}

struct Search<'t, 'r> {
    run: &'r dyn Fn(&Plan, &mut Document) -> Stats,
    fresh: Document<'t>,
    plan: Plan,
    report: BudgetReport,
}

/// Runs `plan` through `run`, and more than that where a budget calls for it.
pub fn fit(
    call: &Call,
    plan: &Plan,
    document: &mut Document,
    run: impl Fn(&Plan, &mut Document) -> Stats,
) -> Result<Stats, Error> {
    let Some(target) = target(call, plan, document) else {
        return Ok(run(plan, document));
    };
    let mut search = Search {
        run: &run,
        fresh: document.clone(),
        plan: plan.clone(),
        report: BudgetReport {
            target,
            ..BudgetReport::default()
        },
    };
    let mut best = search.attempt(plan, &[]);
    if plan.history == History::MayChange {
        search.climb_ladder(call, &mut best)?;
        if !search.fits(&best) && document.request.is_some() {
            search.drop_turns(&mut best);
        } else if !search.fits(&best) {
            search.cut_output(&mut best);
        }
    }
    best.stats.budget = Some(search.finish(&best));
    *document = best.document;
    Ok(best.stats)
}

fn target(call: &Call, plan: &Plan, document: &Document) -> Option<usize> {
    if plan.is_switched_off() {
        return None;
    }
    if call.options.budget.is_some() {
        return call.options.budget;
    }
    let settings = &call.settings.plan.context_budget;
    let is_on = match settings.mode {
        Mode::Off => false,
        Mode::Floor => true,
        Mode::ReplaceAutotrigger => plan.stages.is_empty(),
    };
    if !is_on || document.request.is_none() || plan.is_bypassed() {
        return None;
    }
    settings.target(&plan.subject)
}

impl<'t> Search<'t, '_> {
    fn attempt(&self, plan: &Plan, dropped: &[Range<usize>]) -> Attempt<'t> {
        let mut document = self.fresh.clone();
        document.drop_messages(dropped);
        let mut stats = (self.run)(plan, &mut document);
        stats.original_tokens = self.fresh.tokens();
        Attempt { stats, document }
    }

    fn fits(&self, attempt: &Attempt) -> bool {
        attempt.stats.compressed_tokens <= self.report.target
    }

    /// Puts `attempt` in the place of `best` if it is smaller, and says whether it was.
    fn keep_smaller(
        &mut self,
        best: &mut Attempt<'t>,
        attempt: Attempt<'t>,
        step: &'static str,
    ) -> bool {
        log::debug!(
            "budget: {step} gives {} tokens",
            attempt.stats.compressed_tokens
        );
        if attempt.stats.compressed_tokens >= best.stats.compressed_tokens {
            return false;
        }
        *best = attempt;
        self.report.stages_applied.push(step);
        true
    }

    fn climb_ladder(&mut self, call: &Call, best: &mut Attempt<'t>) -> Result<(), Error> {
        for step in call.settings.plan.context_budget.ladder() {
            let stage = step.stage(&call.settings.engines)?;
            if self.fits(best) || (self.plan.runs(stage.kind) && !stage.is_tuned) {
                continue;
            }
            let id = stage.kind.id;
            let stages = &mut self.plan.stages;
            stages.retain(|own| own.kind.id != id);
            stages.push(stage);
            stages.sort_by_key(|own| ENGINES.iter().position(|kind| kind.id == own.kind.id));
            self.keep_smaller(best, self.attempt(&self.plan, &[]), id);
        }
        Ok(())
    }

    fn drop_turns(&mut self, best: &mut Attempt<'t>) {
        let turns = turns::droppable(&self.fresh);
        let without = |count: usize| {
            let mut dropped = turns[..count].to_vec();
            dropped.sort_by_key(|turn| turn.start);
            self.attempt(&self.plan, &dropped)
        };
        let count = least(turns.len(), |count| self.fits(&without(count)));
        if self.keep_smaller(best, without(count), "drop-turns") {
            self.report.dropped_turns = count;
        }
    }

    fn cut_output(&mut self, best: &mut Attempt<'t>) {
        let bytes = best.document.segments[0].text().len();
        let without = |cut: usize| {
            let plan = Plan {
                max_bytes: Some(bytes - cut),
                ..self.plan.clone()
            };
            self.attempt(&plan, &[])
        };
        let cut = least(bytes.saturating_sub(FEWEST_BYTES), |cut| {
            self.fits(&without(cut))
        });
        self.keep_smaller(best, without(cut), budget::ID);
    }

    fn finish(mut self, best: &Attempt) -> BudgetReport {
        self.report.fit = self.fits(best);
        self.report.over = best
            .stats
            .compressed_tokens
            .saturating_sub(self.report.target);
        if !self.report.fit {
            self.report.reason = Some(self.why_not_smaller());
        }
        self.report
    }

    fn why_not_smaller(&self) -> &'static str {
        if self.plan.history == History::Signed {
            "signed thinking depends on the earlier turns, so no further step may rewrite them"
        } else if self.fresh.request.is_some() {
            "what is left is the system prompt, the tools, the task statement, the latest request and the last turn"
        } else {
            "what is left is file contents, or cannot be cut because the original cannot be saved or the budget is too small"
        }
    }
}

/// Binary search for the least amount up to `most` that is enough. `is_enough` must be monotonic.
fn least(most: usize, is_enough: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = most;
    while low < high {
        let middle = low + (high - low) / 2;
        if is_enough(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::least;

    #[test]
    fn the_search_stops_at_its_limit() {
        assert_eq!(least(10, |_| true), 0);
        assert_eq!(least(10, |amount| amount >= 9), 9);
        assert_eq!(least(10, |amount| amount >= 11), 10);
    }
}
