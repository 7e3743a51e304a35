//! Saves an original that no marker points to: because the settings ask for it, or because a failure was trimmed.

use crate::{
    document::{Segment, account::Loss},
    pipeline::{
        call::Call,
        commit::Saver,
        window::{End, Window},
    },
    stats::Stats,
    store::originals::Retention,
    text::line::{Rank, reports_trouble},
};

pub fn save_if_wanted(
    call: &Call,
    saver: &Saver,
    segment: &Segment,
    window: &Window,
    stats: &mut Stats,
) {
    let is_saved = !stats.rtk_raw_output_pointers.is_empty();
    if is_saved || !is_wanted(call, segment, window) {
        return;
    }
    match saver.save(segment.whole_original()) {
        Ok(pointer) => stats.rtk_raw_output_pointers.push(pointer),
        Err(error) if call.settings.store.retention > Retention::Cuts => {
            stats
                .notes
                .push(format!("the original could not be saved: {error}"));
        }
        // Nobody asked for this one, so its loss is not reported.
        Err(error) => log::debug!("the original of a failure is not saved: {error}"),
    }
}

fn is_wanted(call: &Call, segment: &Segment, window: &Window) -> bool {
    let is_empty = window.is_first() && segment.whole_original().is_empty();
    if is_empty || window.end == End::Pause {
        return false;
    }
    let has_failed = call.options.exit_code.is_some_and(|code| code != 0);
    match call.settings.store.retention {
        Retention::Always => true,
        Retention::Failures if has_failed => true,
        _ => segment.work.account.loss > Loss::Nothing && (has_failed || shows_failure(segment)),
    }
}

fn shows_failure(segment: &Segment) -> bool {
    // Live output may have shown its failure in an earlier part.
    let shown = match &segment.place.backdrop {
        Some(backdrop) => &backdrop.text,
        None => segment.text(),
    };
    shown
        .lines()
        .any(|line| reports_trouble(line) && Rank::of(line) == Rank::Failure)
}
