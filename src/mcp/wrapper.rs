//! Stands between a client and another server. It relays lines rather than speak the protocol, so that whatever it
//! does not shrink, in any version of the protocol, arrives byte for byte.

use super::structured;
use crate::{
    Compressor, Input, Options,
    document::wire::tools,
    session::Usage,
    store::ledger::Via,
    text::json::{self, Node},
};
use rustc_hash::FxHashMap;
use std::{
    borrow::Cow,
    io::{self, BufRead, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

pub struct Wrapper {
    compressor: Compressor,
    options: Options,
    text_only: bool,
    /// The client's requests whose answers may be shrunk, by ID.
    awaited: Mutex<FxHashMap<String, Request>>,
}

#[derive(Clone, Copy)]
enum Request {
    List,
    Call { is_exact: bool },
}

impl Wrapper {
    pub fn new(compressor: Compressor, options: Options, text_only: bool) -> Self {
        Self {
            compressor,
            options: Options {
                input: Input::Mcp,
                ..options
            },
            text_only,
            awaited: Mutex::default(),
        }
    }

    pub fn relay_requests(&self, client: impl BufRead, server: impl Write) -> io::Result<()> {
        relay(client, server, |line| {
            self.note(line);
            None
        })
    }

    pub fn relay_responses(&self, server: impl BufRead, client: impl Write) -> io::Result<()> {
        relay(server, client, |line| self.rewrite(line))
    }

    fn awaited(&self) -> MutexGuard<'_, FxHashMap<String, Request>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, line: &str) -> Option<()> {
        let message = json::parse(line).ok()?;
        let request = match &*message.string_at("method")? {
            "tools/list" => Request::List,
            "tools/call" => Request::Call {
                is_exact: is_exact(message.get("params")?),
            },
            "notifications/cancelled" => {
                return self
                    .awaited()
                    .remove(&key(message.get("params")?.get("requestId")?)?)
                    .map(drop);
            }
            _ => return None,
        };
        self.awaited()
            .insert(key(message.get("id")?)?, request)
            .map(drop)
    }

    fn rewrite(&self, line: &str) -> Option<Vec<u8>> {
        // The server numbers its own requests, which have a method, independently of the client's.
        let message = json::parse(line)
            .ok()
            .filter(|message| message.get("method").is_none())?;
        let request = self.awaited().remove(&key(message.get("id")?)?)?;
        let result = message.get("result")?;
        let stripped = match request {
            Request::List if self.text_only => Some(structured::without_schemas(line, result)),
            Request::Call { .. } if self.text_only => structured::without_copy(line, result),
            _ => None,
        };
        let has_copy = stripped.is_none()
            && result
                .get("structuredContent")
                .is_some_and(|copy| copy.raw != "null");
        let line = stripped.map_or(Cow::Borrowed(line), Cow::Owned);
        let may_shrink = match request {
            Request::List => {
                self.options
                    .applied_to(self.compressor.settings())
                    .plan
                    .mcp_description_compression_enabled
            }
            Request::Call { is_exact } => !is_exact,
        };
        let shrunk = may_shrink
            .then(|| {
                self.compressor
                    .compress(line.as_bytes(), &self.options)
                    .ok()
            })
            .flatten();
        // A client that reads the structured copy gains nothing, so nothing is claimed.
        shrunk
            .iter()
            .filter(|_| !has_copy)
            .for_each(|it| Usage::of(&self.compressor).record(&self.options, &it.stats, Via::Mcp));
        Some(shrunk.map_or_else(|| line.as_bytes().into(), |shrunk| shrunk.output.into()))
    }
}

fn is_exact(call: &Node) -> bool {
    let name = call.string_at("name").unwrap_or_default();
    super::is_own_tool(&name)
        || tools::source(&name, call.get("arguments").unwrap_or(&Node::NULL)).must_stay_exact()
}

/// An ID in one spelling, since the two sides may escape it differently.
fn key(id: &Node) -> Option<String> {
    serde_json::from_str::<serde_json::Value>(id.raw)
        .ok()
        .map(|id| id.to_string())
}

fn relay(
    mut from: impl BufRead,
    mut to: impl Write,
    replace: impl Fn(&str) -> Option<Vec<u8>>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        to.write_all(
            &str::from_utf8(&line)
                .ok()
                .and_then(&replace)
                .unwrap_or(line),
        )?;
        to.flush()?;
    }
}
