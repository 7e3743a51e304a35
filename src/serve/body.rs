//! Request bodies, read within limits of size and time.

use super::{reply::Refusal, request::header};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use hyper::{
    HeaderMap, StatusCode,
    body::{Bytes, Frame, Incoming, SizeHint},
};
use ruzstd::decoding::StreamingDecoder;
use std::{
    io::{self, Read},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};
use tokio::time::{Instant, Sleep, sleep};

pub type Body = UnsyncBoxBody<Bytes, io::Error>;

/// What each byte buys a client: one that sends under a kilobyte a second runs out of time.
const TIME_PER_BYTE: Duration = Duration::from_millis(1);
/// The most memory that a client's mere word on the length sets aside.
const LARGEST_RESERVE: usize = 1 << 20;
/// A body of up to this many times the limit is read to its end, since a client that is still writing sees no answer.
const DRAIN_FACTOR: usize = 4;

pub fn whole(bytes: Bytes) -> Body {
    Full::new(bytes)
        .map_err(|never| match never {})
        .boxed_unsync()
}

/// A client's body, which fails if it stops or only drips. Time in which nobody asks for more does not count.
pub struct Paced {
    body: Incoming,
    timeout: Duration,
    allowance: Duration,
    waiting: Option<Pin<Box<Sleep>>>,
}

impl Paced {
    pub fn new(body: Incoming, timeout: Duration) -> Self {
        Self {
            body,
            timeout,
            allowance: timeout,
            waiting: None,
        }
    }

    pub async fn read(mut self, limit: usize) -> Result<Bytes, Refusal> {
        let announced =
            usize::try_from(hyper::body::Body::size_hint(&self).lower()).unwrap_or(usize::MAX);
        let mut bytes = Vec::with_capacity(announced.min(LARGEST_RESERVE));
        let mut received = 0;
        while let Some(frame) = self.frame().await {
            let data = match frame {
                Ok(frame) => frame.into_data().unwrap_or_default(),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, error.to_string()));
                }
                Err(error) => return Err(Refusal::bad_request(error)),
            };
            received += data.len();
            let length = announced.max(received);
            if length <= limit {
                bytes.extend_from_slice(&data);
            } else if !is_worth_draining(length, limit) {
                break;
            }
        }
        if announced.max(received) > limit {
            return Err(too_large(limit));
        }
        Ok(bytes.into())
    }

    /// Takes the time that was waited off the allowance, and adds what `bytes` buy.
    fn settle(&mut self, bytes: usize) {
        let left = match self.waiting.take() {
            Some(timer) => timer.deadline() - Instant::now(),
            None => self.allowance,
        };
        let bought = TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
        self.allowance = self.timeout.min(left + bought);
    }
}

fn is_worth_draining(length: usize, limit: usize) -> bool {
    length / DRAIN_FACTOR <= limit
}

impl hyper::body::Body for Paced {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            let allowance = self.allowance;
            let timer = self
                .waiting
                .get_or_insert_with(|| Box::pin(sleep(allowance)));
            ready!(timer.as_mut().poll(context));
            let error = io::Error::new(io::ErrorKind::TimedOut, "the body came too slowly");
            return Poll::Ready(Some(Err(error)));
        };
        let bytes = match &frame {
            Some(Ok(frame)) => frame.data_ref().map_or(0, Bytes::len),
            _ => 0,
        };
        self.settle(bytes);
        Poll::Ready(frame.map(|frame| frame.map_err(io::Error::other)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// The body without its content encoding; `None` if that is unknown or the data is damaged.
pub fn decode(headers: &HeaderMap, bytes: &Bytes, limit: usize) -> Result<Option<Bytes>, Refusal> {
    let mut plain = Vec::new();
    let decoded = match &*header(headers, "content-encoding").to_ascii_lowercase() {
        "" | "identity" => return Ok(Some(bytes.clone())),
        "gzip" | "x-gzip" => read_past(limit, MultiGzDecoder::new(&bytes[..]), &mut plain),
        "deflate" => read_past(limit, ZlibDecoder::new(&bytes[..]), &mut plain),
        "zstd" => read_zstd_past(limit, bytes, &mut plain),
        _ => return Ok(None),
    };
    if plain.len() > limit {
        return Err(too_large(limit));
    }
    if decoded.is_err() {
        return Ok(None);
    }
    Ok(Some(plain.into()))
}

/// Adds to `plain` until the decoder ends, or `plain` is one byte over the limit.
fn read_past(limit: usize, decoder: impl Read, plain: &mut Vec<u8>) -> io::Result<()> {
    let room = limit + 1 - plain.len();
    decoder.take(room as u64).read_to_end(plain)?;
    Ok(())
}

/// A zstd decoder reads one frame, and a body may have several.
fn read_zstd_past(limit: usize, mut frames: &[u8], plain: &mut Vec<u8>) -> io::Result<()> {
    while !frames.is_empty() && plain.len() <= limit {
        let frame = StreamingDecoder::new(&mut frames).map_err(io::Error::other)?;
        read_past(limit, frame, plain)?;
    }
    Ok(())
}

fn too_large(limit: usize) -> Refusal {
    let message = format!(
        "the body is larger than {} MiB; the setting is serve.maxBodyMb",
        limit >> 20
    );
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    #[test]
    fn the_limit_holds_for_all_frames_together() {
        let mut headers = HeaderMap::new();
        headers.insert("content-encoding", "zstd".parse().unwrap());
        let frame = compress_to_vec(&b"12345"[..], CompressionLevel::Fastest);
        let body = Bytes::from(frame.repeat(2));
        assert_eq!(decode(&headers, &body, 10).unwrap().unwrap(), "1234512345");
        assert!(decode(&headers, &body, 9).is_err());
    }

    #[test]
    fn a_body_far_over_the_limit_is_not_drained() {
        assert!(is_worth_draining(101 * DRAIN_FACTOR - 1, 100));
        assert!(!is_worth_draining(101 * DRAIN_FACTOR, 100));
    }
}
