//! A chat payload: nothing is cut, since its reader may have no way to fetch a cut back.

use super::{Compressed, Compressor, Input, Options};
use crate::{
    document::{
        Document, encoding, json,
        wire::{self, Format},
    },
    plan::{Plan, Subject},
};
use anyhow::{Result, bail};

pub const LARGEST_PAYLOAD: usize = 1 << 30;

/// Whether more of the input is needed to tell that it is a payload, given several megabytes of its start.
pub fn may_begin(head: &[u8], options: &Options) -> bool {
    let is_open_json = || {
        serde_json::from_slice::<serde::de::IgnoredAny>(head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head))
            .is_err_and(|error| error.is_eof())
    };
    let has_key = || {
        [&br#""role""#[..], br#""parts""#, br#""model""#, br#""content""#]
            .iter()
            .any(|key| memchr::memmem::find(head, key).is_some())
    };
    options.demands_payload() || (options.may_be_payload() && is_open_json() && has_key())
}

/// The document of `text`, or `None` if it is no payload and none was demanded.
pub fn read<'a>(text: &'a str, options: &Options) -> Result<Option<Document<'a>>> {
    let demanded = options.demands_payload();
    if !(demanded || (options.may_be_payload() && text.trim_start().starts_with(['{', '[']))) {
        return Ok(None);
    }
    if text.len() > LARGEST_PAYLOAD {
        bail!(too_large());
    }
    let root = match json::parse(text) {
        Err(_) if !demanded => return Ok(None),
        root => root?,
    };
    let body = wire::body(&root);
    let format = match options.input {
        Input::Chat => Some(Format::Chat),
        Input::Responses => Some(Format::Responses),
        Input::Anthropic => Some(Format::Anthropic),
        Input::Gemini => Some(Format::Gemini),
        Input::Mcp => Some(Format::Mcp),
        Input::Payload => Format::of(body).or(Some(Format::Other)),
        Input::Auto | Input::Text => Format::of(body),
    };
    Ok(format.map(|format| wire::read(text, body, format)))
}

pub fn too_large() -> String {
    format!("a payload may have {} MiB at most", LARGEST_PAYLOAD >> 20)
}

pub fn compress<'a>(
    compressor: &Compressor,
    input: &'a [u8],
    text: &str,
    document: &mut Document,
    options: &Options,
) -> Result<Compressed<'a>> {
    let plan = Plan::choose(&compressor.settings, &options.choice, &Subject::of(document, options.model.as_deref()))?;
    let mut stats = compressor.run(&plan, document, false);
    let store = compressor.originals().filter(|_| !options.dry_run);
    for (segment, store) in document
        .segments
        .iter()
        .filter(|segment| segment.saves_original)
        .filter_map(|segment| Some((segment, store.as_ref()?)))
    {
        match store.save(&segment.original) {
            Ok(pointer) => stats.rtk_raw_output_pointers.push(pointer),
            Err(error) => stats.notes.push(format!("an original could not be saved: {error}")),
        }
    }
    let edits = wire::edits(document);
    let is_as_given = plan.stages.is_empty() || (edits.is_empty() && text.as_bytes() == input);
    Ok(Compressed {
        output: if is_as_given { input.into() } else { encoding::into_bytes(wire::splice(text, edits)).into() },
        stats,
    })
}
