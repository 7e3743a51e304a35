//! The last window of raw output: the engines, the budget over all that is left, the saved original, and the styles.

use super::{
    Compressed, Options,
    call::Call,
    commit::{self, Save, Saving},
    dial,
    footer::Footer,
    payload,
    window::{Earlier, End, Window},
};
use crate::{
    document::{Document, Segment, Subject, account::Loss},
    engine::budget::{self, Budget},
    error::Error,
    plan::Plan,
    stats::Stats,
    store::originals::{Originals, Retention},
    text::{
        encoding, json,
        line::{self, Rank, reports_trouble},
    },
};

const BROKEN_PAYLOAD: &str = "this looks like a request but is not one JSON value, so it is unchanged; \
    --jsonl reads one a line, and --input payload names the fault";

pub fn compress<'a>(
    call: &Call,
    input: &'a [u8],
    document: &mut Document,
    window: &Window,
) -> Result<Compressed<'a>, Error> {
    let options = call.options;
    let earlier = &window.earlier;
    let mut subject = Subject::of(document, options.model.as_deref());
    subject.tokens += earlier.input_tokens;
    let plan = call.plan(&subject)?;
    if let Some(stats) = left_alone(&plan, input, document, options, earlier) {
        return Ok(Compressed {
            output: input.into(),
            stats,
        });
    }

    let store = if window.is_store_closed {
        None
    } else {
        call.store()
    };
    let save = |text: &str| match (&earlier.original, &store) {
        (Some(pointer), _) => Ok(pointer.clone()),
        (None, Some(store)) if !options.dry_run => store.save(text),
        (None, _) => Ok(Originals::pointer_to(text)),
    };
    let save: Option<Save> = if store.is_some() || earlier.original.is_some() {
        Some(&save)
    } else {
        None
    };
    let run = |document: &mut Document, saving| {
        dial::fit(call, &plan, document, |plan, document| {
            shrink(call, plan, document, window, saving)
        })
    };
    let reset = |document: &mut Document| {
        document.segments[0].revert();
        Ok(())
    };
    let mut stats = commit::run_and_save(document, save, run, reset)?;

    let segment = &mut document.segments[0];
    segment.work.account.absorb(earlier.account.clone());
    stats.loss = segment.work.account.loss;
    if let Some(save) = save
        && stats.rtk_raw_output_pointers.is_empty()
        && window.end != End::Pause
        && is_worth_keeping(call.settings.store.retention, segment, options, earlier)
    {
        match save(segment.whole_original()) {
            Ok(pointer) => stats.rtk_raw_output_pointers.push(pointer),
            Err(error) if call.settings.store.retention > Retention::Cuts => {
                stats
                    .notes
                    .push(format!("the original could not be saved: {error}"));
            }
            // Nobody asked for this one, and no marker points to it.
            Err(_) => {}
        }
    }

    if window.end == End::Input {
        stats.output_styles = call.add_styles(&plan, document)?;
    }
    let segment = &document.segments[0];
    let is_as_given = segment.work.rewritten.is_none() && encoding::utf16_of(input).is_none();
    let output = if is_as_given {
        input.into()
    } else {
        encoding::encode(segment.text()).into_owned().into()
    };
    Ok(Compressed { output, stats })
}

/// The stats of an input that no engine is to see.
fn left_alone(
    plan: &Plan,
    input: &[u8],
    document: &Document,
    options: &Options,
    earlier: &Earlier,
) -> Option<Stats> {
    if earlier.input_lines > 0 {
        return None;
    }
    let is_binary = document.segments[0].original.is_empty() && !input.is_empty();
    let has_no_work =
        plan.stages.is_empty() && options.budget.is_none() && options.styles.is_empty();
    if is_binary || plan.is_switched_off() || has_no_work {
        return Some(plan.stats_when_skipped(document.tokens(), "the input is binary"));
    }
    if payload::resembles(input, options) && json::parse(document.segments[0].text()).is_err() {
        let mut stats = plan.stats_when_skipped(document.tokens(), "the input is a broken payload");
        stats.notes.push(BROKEN_PAYLOAD.into());
        return Some(stats);
    }
    None
}

/// Whether to save an original that no marker points to.
fn is_worth_keeping(
    retention: Retention,
    segment: &Segment,
    options: &Options,
    earlier: &Earlier,
) -> bool {
    let has_failed = options.exit_code.is_some_and(|code| code != 0);
    if segment.whole_original().is_empty() && earlier.input_lines == 0 {
        return false;
    }
    if retention == Retention::Always || (retention == Retention::Failures && has_failed) {
        return true;
    }
    // Live output may have shown its failure in an earlier part.
    let shown = if segment.place.backdrop.is_some() {
        segment.whole_original()
    } else {
        segment.text()
    };
    let is_failure = |line: &str| reports_trouble(line) && Rank::of(line) == Rank::Failure;
    segment.work.account.loss > Loss::Nothing && (has_failed || shown.lines().any(is_failure))
}

/// Runs the plan. Cuts are made only where they save more than the footer that they need.
fn shrink(
    call: &Call,
    plan: &Plan,
    document: &mut Document,
    window: &Window,
    saving: Saving,
) -> Stats {
    let earlier = &window.earlier;
    let mut stats = call.run_engines(plan, document, saving);
    let context = call.context(plan, document, saving);
    let filtering = &call.settings.engines.rtk;
    let segment = &mut document.segments[0];
    segment.work.saves_original |= earlier.must_save;
    if !earlier.lines.is_empty() {
        let lines = [
            earlier.lines.clone(),
            budget::marked_lines(segment, &context.job(filtering, segment)),
        ]
        .concat();
        let marks = lines.iter().map(|line| line.mark).collect();
        let text = line::join_like(
            &lines,
            if segment.text().is_empty() {
                "\n"
            } else {
                segment.text()
            },
        );
        segment.work.tokens = encoding::count_tokens(&text);
        segment.work.rewritten = Some(text);
        segment.work.marks = marks;
    }

    let limit = if plan.cuts() {
        plan.max_bytes.or(call.settings.output.budget())
    } else {
        plan.max_bytes
    };
    if let Some(limit) = limit
        && saving == Saving::Possible
        && segment.text().len() > limit
    {
        stats.add_step(
            Budget {
                max_bytes: limit,
                filtering,
            }
            .apply(document, &context),
        );
    }
    let segment = &mut document.segments[0];
    if let Some(footer) = Footer::of(segment, window, saving) {
        footer.append(segment, earlier);
        let is_larger = segment.work.tokens >= segment.original_tokens + earlier.input_tokens;
        if is_larger && matches!(footer, Footer::Cut(_)) {
            segment.revert();
            return shrink(call, plan, document, window, Saving::Impossible);
        }
        // What earlier parts of live output lost cannot be put back, so there the footer stands.
        if is_larger && window.backdrop.is_none() && earlier.input_lines == 0 {
            segment.revert();
            return plan
                .stats_when_skipped(document.tokens(), "too little is saved to pay for a marker");
        }
    }
    Stats {
        compressed_tokens: document.tokens(),
        ..stats
    }
}
