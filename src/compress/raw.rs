//! The last window of raw output: the engines, the budget over all that is left, the saved original, and the styles.

use super::{
    Compressed, Compressor, Options,
    commit::{self, Save, Store},
    dial,
    footer::Footer,
    payload,
    window::{Earlier, End, Window},
};
use crate::{
    document::{
        Document, Segment,
        account::Loss,
        encoding, json,
        line::{self, Rank, reports_trouble},
    },
    engine::{
        budget::{self, Budget},
        guard,
    },
    plan::{Plan, Subject},
    stats::Stats,
    store::originals::{Originals, Retention},
};
use anyhow::Result;

const BROKEN_PAYLOAD: &str = "this looks like a request but is not one JSON value, so it is unchanged; \
    --jsonl reads one a line, and --input payload names the fault";

pub fn compress<'a>(
    compressor: &Compressor,
    input: &'a [u8],
    document: &mut Document,
    options: &Options,
    window: &Window,
) -> Result<Compressed<'a>> {
    let earlier = &window.earlier;
    let mut subject = Subject::of(document, options.model.as_deref());
    subject.tokens += earlier.input_tokens;
    let plan = Plan::choose(&compressor.settings, &options.choice, &subject)?;
    if let Some(stats) = left_alone(&plan, input, document, options, earlier) {
        return Ok(Compressed {
            output: input.into(),
            stats,
        });
    }

    let store = if window.is_store_closed {
        None
    } else {
        compressor.originals()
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
    let run = |document: &mut Document, store| {
        dial::fit(compressor, &plan, document, options, |plan, document| {
            shrink(compressor, plan, document, window, store)
        })
    };
    let reset = |document: &mut Document| {
        document.segments[0].revert();
        Ok(())
    };
    let mut stats = commit::run_and_save(document, save, run, reset)?;

    let segment = &mut document.segments[0];
    segment.account.absorb(earlier.account.clone());
    stats.loss = segment.account.loss;
    if let Some(save) = save
        && stats.rtk_raw_output_pointers.is_empty()
        && window.end != End::Pause
        && is_worth_keeping(
            compressor.settings.store.retention,
            segment,
            options,
            earlier,
        )
    {
        match save(segment.whole_original()) {
            Ok(pointer) => stats.rtk_raw_output_pointers.push(pointer),
            Err(error) if compressor.settings.store.retention > Retention::Cuts => {
                stats
                    .notes
                    .push(format!("the original could not be saved: {error}"));
            }
            // Nobody asked for this one, and no marker points to it.
            Err(_) => {}
        }
    }

    if window.end == End::Input {
        stats.output_styles = compressor.add_styles(&plan, document, options)?;
    }
    let segment = &document.segments[0];
    let is_as_given = segment.rewritten.is_none() && encoding::utf16_of(input).is_none();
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
        return Some(Stats::skipped(
            plan,
            document.tokens(),
            "the input is binary",
        ));
    }
    if payload::resembles(input, options) && json::parse(document.segments[0].text()).is_err() {
        let mut stats = Stats::skipped(plan, document.tokens(), "the input is a broken payload");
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
    let shown = if segment.backdrop.is_some() {
        segment.whole_original()
    } else {
        segment.text()
    };
    let is_failure = |line: &str| reports_trouble(line) && Rank::of(line) == Rank::Failure;
    segment.account.loss > Loss::Nothing && (has_failed || shown.lines().any(is_failure))
}

/// Runs the plan. Cuts are made only where they save more than the footer that they need.
fn shrink(
    compressor: &Compressor,
    plan: &Plan,
    document: &mut Document,
    window: &Window,
    store: Store,
) -> Stats {
    let earlier = &window.earlier;
    let mut stats = compressor.run(plan, document, store);
    let environment = compressor.environment(plan, &compressor.settings, document, store);
    let segment = &mut document.segments[0];
    segment.saves_original |= earlier.must_save;
    if !earlier.lines.is_empty() {
        let lines = [
            earlier.lines.clone(),
            budget::marked_lines(segment, &environment),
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
        segment.tokens = encoding::count_tokens(&text);
        segment.rewritten = Some(text);
        segment.marks = marks;
    }

    let limit = if plan.cuts() {
        plan.max_bytes.or(compressor.settings.output.budget())
    } else {
        plan.max_bytes
    };
    if let Some(limit) = limit
        && store == Store::Usable
        && segment.text().len() > limit
    {
        stats.add_step(guard::run(&Budget(limit), document, &environment));
    }
    let segment = &mut document.segments[0];
    if let Some(footer) = Footer::of(segment, window, store) {
        footer.append(segment, earlier);
        let is_larger = segment.tokens >= segment.original_tokens + earlier.input_tokens;
        if is_larger && matches!(footer, Footer::Cut(_)) {
            segment.revert();
            return shrink(compressor, plan, document, window, Store::Absent);
        }
        // What earlier parts of live output lost cannot be put back, so there the footer stands.
        if is_larger && window.backdrop.is_none() && earlier.input_lines == 0 {
            segment.revert();
            return Stats::skipped(
                plan,
                document.tokens(),
                "too little is saved to pay for a marker",
            );
        }
    }
    Stats {
        compressed_tokens: document.tokens(),
        ..stats
    }
}
