//! A response's body on its way back: each piece goes on as it comes.

use super::{rewrite::Receipt, usage};
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

/// Reads the provider's usage off a response, for the ledger.
pub struct Meter {
    pub receipt: Receipt,
    pub reader: usage::UsageReader,
}

pub struct Relay {
    body: Incoming,
    meter: Option<Meter>,
    failure: Option<hyper::Error>,
}

impl Relay {
    pub fn new(body: Incoming, meter: Option<Meter>) -> Self {
        Self {
            body,
            meter,
            failure: None,
        }
    }
}

impl Body for Relay {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if let Some(failure) = self.failure.take() {
            return Poll::Ready(Some(Err(io::Error::other(failure))));
        }
        let frame = match ready!(Pin::new(&mut self.body).poll_frame(context)).transpose() {
            Ok(frame) => frame,
            Err(failure) => {
                // An error ends the connection at once, so what came before it is first given time to leave.
                self.failure = Some(failure);
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
        };
        if let Some(meter) = &mut self.meter
            && let Some(data) = frame.as_ref().and_then(Frame::data_ref)
        {
            meter.reader.read(data);
        }
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.failure.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A stream that was cut short has been paid for too.
impl Drop for Relay {
    fn drop(&mut self) {
        if let Some(Meter { receipt, reader }) = self.meter.take() {
            receipt.record(reader.finish());
        }
    }
}
