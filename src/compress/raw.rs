//! Raw output that fits in memory: the engines, then the budget, then the saved original that every cut needs.

use super::{Compressed, Compressor, Options, dial};
use crate::{
    document::{
        Document, encoding,
        line::{Mark, counted},
    },
    engine::{Environment, budget::Budget, guard},
    plan::{Plan, Subject},
    stats::Stats,
    store::originals::{Originals, Retention},
};
use anyhow::Result;

pub fn compress<'a>(
    compressor: &Compressor,
    input: &'a [u8],
    document: &mut Document,
    options: &Options,
) -> Result<Compressed<'a>> {
    let plan = Plan::choose(&compressor.settings, &options.choice, &Subject::of(document, options.model.as_deref()))?;
    let is_binary = document.segments[0].original.is_empty() && !input.is_empty();
    if is_binary
        || plan.is_switched_off()
        || (plan.stages.is_empty() && options.budget.is_none() && options.styles.is_empty())
    {
        return Ok(Compressed {
            output: input.into(),
            stats: Stats::skipped(&plan, document.tokens(), "the input is binary"),
        });
    }

    let store = compressor.originals();
    let fit = |document: &mut Document, may_cut| {
        dial::fit(compressor, &plan, document, options, |plan, document| shrink(compressor, plan, document, may_cut))
    };
    let mut stats = fit(document, store.is_some())?;
    let segment = &document.segments[0];
    let retention = compressor.settings.store.retention;
    let failed = options.exit_code.is_some_and(|code| code != 0);
    let needed = segment.saves_original || segment.marks.iter().any(|mark| mark.cut > 0);
    let wanted = retention == Retention::Always || (retention == Retention::Failures && failed);
    if let Some(store) = store.filter(|_| needed || (wanted && !input.is_empty())) {
        match if options.dry_run { Ok(Originals::pointer_to(&segment.original)) } else { store.save(&segment.original) }
        {
            Ok(pointer) => stats.rtk_raw_output_pointers.push(pointer),
            Err(error) => {
                document.segments[0].revert();
                stats = fit(document, false)?;
                stats.notes.push(unsaved(&error));
            }
        }
    }

    stats.output_styles = compressor.add_styles(&plan, document, options)?;
    let segment = &document.segments[0];
    let is_as_given = segment.rewritten.is_none() && encoding::utf16_of(input).is_none();
    let output = if is_as_given { input.into() } else { encoding::encode(segment.text()).into_owned().into() };
    Ok(Compressed { output, stats })
}

pub fn unsaved(error: &std::io::Error) -> String {
    format!("nothing was cut, because the original could not be saved: {error}")
}

/// Runs the plan. Cuts are made only where they save more than the footer that they need.
fn shrink(compressor: &Compressor, plan: &Plan, document: &mut Document, may_cut: bool) -> Stats {
    let mut stats = compressor.run(plan, document, may_cut);
    let limit = plan.max_bytes.or(compressor.settings.output.budget().filter(|_| plan.cuts()));
    if let Some(limit) = limit.filter(|&limit| may_cut && document.segments[0].text().len() > limit) {
        let environment = Environment {
            plan,
            settings: &compressor.settings,
            catalog: &compressor.catalog,
            may_cut,
            may_save: may_cut,
        };
        stats.add_step(guard::run(&Budget(limit), document, &environment));
    }
    let segment = &mut document.segments[0];
    if let Some(text) = segment.rewritten.as_mut().filter(|_| segment.marks.iter().any(|mark| mark.cut > 0)) {
        add_footer(text, segment.marks.iter(), &Originals::pointer_to(&segment.original).id);
        segment.tokens = encoding::count_tokens(text);
        if segment.tokens >= segment.original_tokens {
            segment.revert();
            return shrink(compressor, plan, document, false);
        }
    }
    Stats { compressed_tokens: document.tokens(), ..stats }
}

pub fn add_footer<'m>(text: &mut String, marks: impl Iterator<Item = &'m Mark>, id: &str) {
    let cut: usize = marks.map(|mark| mark.cut as usize).sum();
    if cut > 0 {
        let start = if text.ends_with('\n') { "" } else { "\n" };
        *text += &format!(
            "{start}[{} cut; full output: omnicompress show {id} (--lines A-B, --grep RE)]\n",
            counted(cut, "lines")
        );
    }
}
