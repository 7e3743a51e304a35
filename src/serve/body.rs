//! Request bodies, read within limits of size and time.

use super::reply::{Refusal, header};
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use hyper::{
    HeaderMap, StatusCode,
    body::{Bytes, Frame, Incoming, SizeHint},
};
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
        let (mut bytes, mut length) = (Vec::with_capacity(announced.min(1 << 20)), 0usize);
        while let Some(frame) = self.frame().await {
            let data = match frame {
                Ok(frame) => frame.into_data().unwrap_or_default(),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, error.to_string()));
                }
                Err(error) => return Err(Refusal::bad_request(error)),
            };
            length += data.len();
            // A little too much is read to its end, since a client that is still writing sees no answer.
            match announced.max(length) {
                most if most <= limit => bytes.extend_from_slice(&data),
                most if most / 4 > limit => break,
                _ => {}
            }
        }
        if announced.max(length) > limit {
            Err(too_large(limit))
        } else {
            Ok(bytes.into())
        }
    }
}

impl hyper::body::Body for Paced {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let this = &mut *self;
        let Poll::Ready(frame) = Pin::new(&mut this.body).poll_frame(context) else {
            ready!(
                this.waiting
                    .get_or_insert_with(|| Box::pin(sleep(this.allowance)))
                    .as_mut()
                    .poll(context)
            );
            return Poll::Ready(Some(Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "the body came too slowly",
            ))));
        };
        let left = this.waiting.take().map_or(this.allowance, |waiting| {
            waiting.deadline() - Instant::now()
        });
        let length = frame
            .iter()
            .flatten()
            .filter_map(Frame::data_ref)
            .map(Bytes::len)
            .sum::<usize>();
        this.allowance = this
            .timeout
            .min(left + TIME_PER_BYTE * u32::try_from(length).unwrap_or(u32::MAX));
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
    let mut add = |decoder: &mut dyn Read| match decoder
        .take((limit + 1 - plain.len()) as u64)
        .read_to_end(&mut plain)
    {
        _ if plain.len() > limit => Err(too_large(limit)),
        read => Ok(read.is_ok()),
    };
    let is_whole = match &*header(headers, "content-encoding").to_ascii_lowercase() {
        "" | "identity" => return Ok(Some(bytes.clone())),
        "gzip" | "x-gzip" => add(&mut flate2::bufread::MultiGzDecoder::new(&bytes[..]))?,
        "deflate" => add(&mut flate2::bufread::ZlibDecoder::new(&bytes[..]))?,
        "zstd" => {
            let (mut frames, mut is_whole) = (&bytes[..], true);
            while is_whole && !frames.is_empty() {
                is_whole = ruzstd::decoding::StreamingDecoder::new(&mut frames)
                    .map_or(Ok(false), |mut frame| add(&mut frame))?;
            }
            is_whole
        }
        _ => false,
    };
    Ok(is_whole.then(|| plain.into()))
}

fn too_large(limit: usize) -> Refusal {
    let message = format!(
        "the body is larger than {} MiB; the setting is serve.maxBodyMb",
        limit >> 20
    );
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}
