//! A chat payload: nothing is cut, since its reader may have no way to fetch a cut back.

use super::{
    Compressed, Options,
    call::Call,
    commit::{self, Saver},
    dial,
};
use crate::{
    document::{
        Document, Subject,
        wire::{self, Format},
    },
    error::Error,
    pattern::sets,
    text::{encoding, json},
};

/// A payload is held whole, so this bounds memory.
pub const LARGEST_PAYLOAD: usize = 1 << 30;
pub const TOO_LARGE: Error = Error::TooLarge {
    limit: LARGEST_PAYLOAD,
};
/// A request shows its keys early, so only this much is searched for them.
const HEAD_BYTES: usize = 4096;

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
    if !options.may_be_payload() || !input.trim_ascii_start().starts_with(b"{") {
        return false;
    }
    let head = &input[..input.len().min(HEAD_BYTES)];
    sets::PAYLOAD_START.is_match(&String::from_utf8_lossy(head))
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
    let mut document = wire::read(text, body, format);
    if let Some(request) = &mut document.request {
        request.may_lose_history |= options.may_lose_history;
    }
    document.fix_surplus_lines();
    Ok(Some(document))
}

pub fn compress<'a, 't>(
    call: &Call,
    input: &'a [u8],
    text: &'t str,
    document: &mut Document<'t>,
) -> Result<Compressed<'a>, Error> {
    let options = call.options;
    let plan = call.plan(&Subject::of(document, options.model.as_deref()))?;
    let saver = Saver::of(call);
    let run = |document: &mut Document, saving| {
        dial::fit(call, &plan, document, |plan, document| {
            call.run_engines(plan, document, saving)
        })
    };
    let reset = |document: &mut Document<'t>| {
        *document = read(text, options)?.expect("it was read as a payload before");
        Ok(())
    };
    let mut stats = commit::run_and_save(document, saver.as_ref(), run, reset)?;
    stats.output_styles = call.add_styles(&plan, document)?;
    let edits = wire::edits(document);
    let is_as_given = edits.is_empty() && (plan.stages.is_empty() || text.as_bytes() == input);
    let output = if is_as_given {
        input.into()
    } else {
        encoding::into_bytes(wire::splice(text, edits)).into()
    };
    Ok(Compressed { output, stats })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_head_can_resemble_a_request() {
        let start_ending_at = |end: usize| format!("{:>end$}", r#"{"model":"m","messages":[{"#);
        let options = Options::default();
        assert!(resembles(start_ending_at(HEAD_BYTES).as_bytes(), &options));
        assert!(!resembles(
            start_ending_at(HEAD_BYTES + 1).as_bytes(),
            &options
        ));
    }
}
