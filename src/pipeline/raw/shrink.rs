//! One run over raw output: the engines, the cut to size over all windows, and the footer.

use super::footer::Footer;
use crate::{
    document::{Document, Segment},
    engine::{
        Context,
        budget::{self, Budget},
    },
    output,
    pipeline::{call::Call, commit::Saving, window::Window},
    plan::Plan,
    stats::Stats,
    text::{
        encoding,
        line::{self, Line},
    },
};

pub fn shrink(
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
        prepend(&earlier.lines, segment, &context, filtering);
    }

    if saving == Saving::Possible
        && let Some(max_bytes) = plan.max_bytes.or(call.output_limit(plan))
        && segment.text().len() > max_bytes
    {
        let budget = Budget {
            max_bytes,
            filtering,
        };
        stats.add_step(budget.apply(document, &context));
    }

    if let Some(max_bytes @ 1..) = call.options.max_bytes
        && !call.has_home()
        && document.segments[0].text().len() > max_bytes
    {
        stats
            .notes
            .push("nothing was cut, because there is no store for the original".into());
    }

    let segment = &mut document.segments[0];
    if let Some(footer) = Footer::of(segment, window, saving) {
        footer.append(segment, earlier);
        let has_saved = segment.work.tokens < segment.original_tokens + earlier.input_tokens;
        if !has_saved && matches!(footer, Footer::Cut(_)) {
            log::debug!(
                "the engines run again without cuts, which save less than their footer costs"
            );
            segment.revert();
            return shrink(call, plan, document, window, Saving::Impossible);
        }
        // What earlier parts of live output lost cannot be put back, so there the footer stands.
        if !has_saved && window.is_first() && window.backdrop.is_none() {
            segment.revert();
            return plan
                .stats_when_skipped(document.tokens(), "too little is saved to pay for a marker");
        }
    }
    stats.compressed_tokens = document.tokens();
    stats
}

/// Puts what is left of the earlier windows before the segment's text, so that one cut covers all.
fn prepend(
    earlier: &[Line],
    segment: &mut Segment,
    context: &Context,
    filtering: &output::Settings,
) {
    let mut lines = earlier.to_vec();
    lines.extend(budget::marked_lines(
        segment,
        &context.job(filtering, segment),
    ));
    let marks = lines.iter().map(|line| line.mark).collect();
    let text = match segment.text() {
        "" => line::join(&lines),
        last_window => line::join_like(&lines, last_window),
    };
    segment.work.tokens = encoding::count_tokens(&text);
    segment.work.rewritten = Some(text);
    segment.work.marks = marks;
}
