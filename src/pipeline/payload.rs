//! A chat payload: nothing is cut, since its reader may have no way to fetch a cut back.

use super::{
    Compressed, Options,
    call::Call,
    commit::{self, Save},
    dial,
};
use crate::{
    document::{
        Document, Subject,
        wire::{self, Format},
    },
    error::Error,
    store::originals::Originals,
    text::{encoding, json},
};

pub const LARGEST_PAYLOAD: usize = 1 << 30;
pub const TOO_LARGE: Error = Error::TooLarge {
    limit: LARGEST_PAYLOAD,
};

/// Whether `head` is the start of a payload or another JSON document, which makes sense only as a whole.
pub fn is_open(head: &str, options: &Options) -> bool {
    let head = head.trim_start_matches('\u{feff}').trim_start();
    // A bracket and a few digits may as well begin a counter.
    let has_begun = head.starts_with(['{', '[']) && head.contains(['"', '\n']);
    let is_unfinished =
        || serde_json::from_str::<serde::de::IgnoredAny>(head).is_err_and(|error| error.is_eof());
    options.demands_payload()
        || resembles(head.as_bytes(), options)
        || (has_begun && is_unfinished())
}

/// Whether the input starts as a request does. If it then is none, cutting it would only hide that.
pub fn resembles(input: &[u8], options: &Options) -> bool {
    let head = || String::from_utf8_lossy(&input[..input.len().min(4096)]);
    options.may_be_payload()
        && input.trim_ascii_start().starts_with(b"{")
        && crate::pattern::sets::PAYLOAD_START.is_match(&head())
}

/// The document of `text`, or `None` if it is no payload and none was demanded.
pub fn read<'a>(text: &'a str, options: &Options) -> Result<Option<Document<'a>>, Error> {
    let is_demanded = options.demands_payload();
    let is_possible = options.may_be_payload() && text.trim_start().starts_with(['{', '[']);
    if !is_demanded && !is_possible {
        return Ok(None);
    }
    if text.len() > LARGEST_PAYLOAD {
        return Err(TOO_LARGE);
    }
    let root = match json::parse(text) {
        Ok(root) => root,
        Err(error) if is_demanded => return Err(Error::Payload(error.to_string())),
        Err(_) => return Ok(None),
    };
    let body = wire::body(&root);
    let format = match options.input.format().or_else(|| Format::of(body)) {
        Some(format) => format,
        None if is_demanded => Format::Other,
        None => {
            log::debug!("the input is read as text, because it is JSON of no known format");
            return Ok(None);
        }
    };
    log::debug!("the input is read as a payload of the format {format:?}");
    Ok(Some(wire::read(text, body, format)))
}

pub fn compress<'a, 't>(
    call: &Call,
    input: &'a [u8],
    text: &'t str,
    document: &mut Document<'t>,
) -> Result<Compressed<'a>, Error> {
    let options = call.options;
    let plan = call.plan(&Subject::of(document, options.model.as_deref()))?;
    let store = call.store();
    let save = |text: &str| match &store {
        Some(store) if !options.dry_run => store.save(text),
        _ => Ok(Originals::pointer_to(text)),
    };
    let save: Option<Save> = if store.is_some() { Some(&save) } else { None };
    let run = |document: &mut Document, saving| {
        dial::fit(call, &plan, document, |plan, document| {
            call.run_engines(plan, document, saving)
        })
    };
    let reset = |document: &mut Document<'t>| {
        *document = read(text, options)?.expect("it was read as a payload before");
        Ok(())
    };
    let mut stats = commit::run_and_save(document, save, run, reset)?;
    stats.output_styles = call.add_styles(&plan, document)?;
    let edits = wire::edits(document);
    let is_as_given = edits.is_empty() && (plan.stages.is_empty() || text.as_bytes() == input);
    Ok(Compressed {
        output: if is_as_given {
            input.into()
        } else {
            encoding::into_bytes(wire::splice(text, edits)).into()
        },
        stats,
    })
}
