//! The last window of raw output. It is left alone, or else shrunk, saved where that is called for, and styled.

mod footer;
mod retain;
mod shrink;

use super::{
    Compressed, Options,
    call::Call,
    commit::{self, Saver},
    dial, payload, stream,
    window::{End, Window},
};
use crate::{
    document::{Document, MOST_LINES, Segment, Subject},
    error::Error,
    plan::Plan,
    stats::Stats,
    text::{encoding, json},
};
use shrink::shrink;
use std::borrow::Cow;

const BROKEN_PAYLOAD: &str = "this looks like a request but is not one JSON value, so it is unchanged; \
    --jsonl reads one a line, and --input payload names the fault";

pub fn compress<'a>(
    call: &Call,
    input: &'a [u8],
    document: &mut Document,
    window: &Window,
) -> Result<Compressed<'a>, Error> {
    let mut subject = Subject::of(document, call.options.model.as_deref());
    subject.tokens += window.earlier.input_tokens;
    let plan = call.plan(&subject)?;
    if window.is_first()
        && let Some(stats) = left_alone(&plan, input, &document.segments[0], call.options)
    {
        return Ok(Compressed {
            output: input.into(),
            stats,
        });
    }
    if is_oversized(&document.segments[0], window, call.options) {
        return stream::compress_in_parts(call, &document.segments[0]);
    }

    let saver = saver(call, window);
    let run = |document: &mut Document, saving| {
        dial::fit(call, &plan, document, |plan, document| {
            shrink(call, plan, document, window, saving)
        })
    };
    let reset = |document: &mut Document| {
        document.segments[0].revert();
        Ok(())
    };
    let mut stats = commit::run_and_save(document, saver.as_ref(), run, reset)?;

    let segment = &mut document.segments[0];
    segment.work.account.absorb(window.earlier.account.clone());
    stats.loss = segment.work.account.loss;
    if let Some(saver) = &saver {
        retain::save_if_wanted(call, saver, segment, window, &mut stats);
    }
    if window.end == End::Input {
        stats.output_styles = call.add_styles(&plan, document)?;
    }
    let output = output(input, &document.segments[0]);
    Ok(Compressed { output, stats })
}

/// The stats of an input that no engine is to see.
fn left_alone(plan: &Plan, input: &[u8], segment: &Segment, options: &Options) -> Option<Stats> {
    let skipped = |reason| plan.stats_when_skipped(segment.work.tokens, reason);
    if plan.is_switched_off() {
        return Some(skipped("compression is switched off"));
    }
    if plan.stages.is_empty() && options.budget.is_none() && options.styles.is_empty() {
        return Some(skipped("the plan has no engines"));
    }
    // Binary data is given no text.
    if segment.original.is_empty() && !input.is_empty() {
        return Some(skipped("the input is binary"));
    }
    if payload::resembles(input, options) && json::parse(segment.text()).is_err() {
        let mut stats = skipped("the input is a broken payload");
        stats.notes.push(BROKEN_PAYLOAD.into());
        return Some(stats);
    }
    None
}

/// Whether a whole input would take too much memory. A budget in tokens can only be met on all of it at once.
fn is_oversized(segment: &Segment, window: &Window, options: &Options) -> bool {
    window.starts_input()
        && window.end == End::Input
        && options.budget.is_none()
        && memchr::memchr_iter(b'\n', segment.original.as_bytes()).count() > MOST_LINES
}

fn saver(call: &Call, window: &Window) -> Option<Saver> {
    if let Some(pointer) = &window.earlier.original {
        return Some(Saver::Saved(pointer.clone()));
    }
    if window.is_store_closed {
        return None;
    }
    Saver::of(call)
}

/// UTF-16 comes out as UTF-8 even if no engine has changed it.
fn output<'a>(input: &'a [u8], segment: &Segment) -> Cow<'a, [u8]> {
    if segment.work.rewritten.is_none() && encoding::utf16_of(input).is_none() {
        return input.into();
    }
    encoding::encode(segment.text()).into_owned().into()
}
