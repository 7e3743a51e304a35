//! Text that came whole, but has too many lines to be filtered at once.

use super::{Stream, WINDOW_LINES, reading::Reading};
use crate::{
    document::{Segment, content::Content},
    error::Error,
    pipeline::{Compressed, Input, Options, call::Call},
    text::encoding,
};

pub fn compress_in_parts(call: &Call, segment: &Segment) -> Result<Compressed<'static>, Error> {
    let options = Options {
        input: Input::Text,
        is_file: segment.content == Content::File,
        ..call.options.clone()
    };
    let mut output = Vec::new();
    let mut stream = Stream::new(call.compressor, options, &mut output)?;
    stream.reading = Reading::InParts;
    // A piece has no more lines than bytes.
    for piece in encoding::encode(&segment.original).chunks(WINDOW_LINES) {
        stream.push(piece)?;
    }
    let stats = stream.finish()?;
    Ok(Compressed {
        output: output.into(),
        stats,
    })
}
