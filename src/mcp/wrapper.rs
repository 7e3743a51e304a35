//! Stands between a client and another server. It relays lines rather than speak the protocol, so that whatever it
//! does not shrink, in any version of the protocol, arrives byte for byte.

use super::{result, structured};
use crate::{
    Compressor, Options,
    session::Usage,
    store::ledger::Via,
    text::json::{self, Node},
};
use rustc_hash::FxHashMap;
use std::{
    io::{self, BufRead, Write},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

/// Most of Codex's models call tools from scripts, and nothing in a call says whether one did.
const CODEX: &str = "codex-mcp-client";
/// Where a request names its client in the versions of the protocol that have no `initialize`.
const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";

pub struct Wrapper {
    compressor: Compressor,
    options: Options,
    copies: Copies,
    /// Set once it is known that a script may get the results.
    is_for_script: AtomicBool,
    /// The client's requests whose answers may be rewritten, by ID.
    awaited: Mutex<FxHashMap<String, Awaited>>,
}

/// What becomes of a result's structured copy of its text.
#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    Keep,
    Remove,
}

/// Who gets the results.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Model,
    /// It parses them, so they stay exact.
    Script,
}

#[derive(Clone, Copy)]
enum Awaited {
    ToolList,
    Result,
    ExactResult,
}

impl Wrapper {
    pub fn new(
        compressor: Compressor,
        options: Options,
        copies: Copies,
        audience: Audience,
    ) -> Self {
        Self {
            compressor,
            options,
            copies,
            is_for_script: AtomicBool::new(audience == Audience::Script),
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

    fn awaited(&self) -> MutexGuard<'_, FxHashMap<String, Awaited>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps track of the answers that the client waits for.
    fn note(&self, line: &str) {
        let Ok(message) = json::parse(line) else {
            return;
        };
        if is_from_codex(&message) {
            self.is_for_script.store(true, SeqCst);
        }
        let awaited = match (
            message.string_at("method").as_deref(),
            message.get("params"),
        ) {
            (Some("tools/list"), _) => Awaited::ToolList,
            (Some("tools/call"), Some(call)) => Awaited::of_call(call),
            (Some("notifications/cancelled"), Some(params)) => {
                if let Some(id) = id_at(params, "requestId") {
                    self.awaited().remove(&id);
                }
                return;
            }
            _ => return,
        };
        if let Some(id) = id_at(&message, "id") {
            self.awaited().insert(id, awaited);
        }
    }

    /// What the client gets in place of a line of the server's.
    fn rewrite(&self, line: &str) -> Option<String> {
        let message = json::parse(line).ok()?;
        // The server numbers its own requests, which have a method, independently of the client's.
        if message.get("method").is_some() {
            return None;
        }
        let awaited = self.awaited().remove(&id_at(&message, "id")?)?;
        let result = message.get("result")?;
        let stripped = match (self.copies, awaited) {
            _ if self.is_for_script.load(SeqCst) => None,
            (Copies::Keep, _) => None,
            (Copies::Remove, Awaited::ToolList) => Some(structured::without_schemas(line, result)),
            (Copies::Remove, _) => structured::without_copy(line, result),
        };
        if !self.may_shrink(awaited) {
            return stripped;
        }
        let line = stripped.as_deref().unwrap_or(line);
        let Some(shrunk) = result::shrink(&self.compressor, &self.options, line) else {
            return stripped;
        };
        if stripped.is_none() && structured::is_in(result) {
            log::debug!("no saving is recorded, because the client may read the structured copy");
        } else {
            Usage::of(&self.compressor).record(&self.options, &shrunk.stats, Via::Mcp);
        }
        Some(shrunk.json)
    }

    fn may_shrink(&self, awaited: Awaited) -> bool {
        match awaited {
            Awaited::ToolList => {
                let settings = self.options.applied_to(self.compressor.settings());
                settings.plan.mcp_description_compression_enabled
            }
            Awaited::Result => !self.is_for_script.load(SeqCst),
            Awaited::ExactResult => false,
        }
    }
}

impl Awaited {
    fn of_call(call: &Node) -> Self {
        let tool = call.string_at("name").unwrap_or_default();
        if result::must_stay_exact(&tool, call.get("arguments").unwrap_or(&Node::NULL)) {
            Self::ExactResult
        } else {
            Self::Result
        }
    }
}

fn is_from_codex(message: &Node) -> bool {
    let params = message.get("params").unwrap_or(&Node::NULL);
    let meta = params.get("_meta").unwrap_or(&Node::NULL);
    let Some(client) = params.get("clientInfo").or(meta.get(CLIENT_KEY)) else {
        return false;
    };
    client.string_at("name").as_deref() == Some(CODEX)
}

/// An ID in one spelling, since the two sides may escape it differently.
fn id_at(object: &Node, key: &str) -> Option<String> {
    let id: serde_json::Value = serde_json::from_str(object.get(key)?.raw).ok()?;
    Some(id.to_string())
}

/// Copies lines, or what `replace` gives for them. It is not asked about a line that is not UTF-8.
fn relay(
    mut from: impl BufRead,
    mut to: impl Write,
    replace: impl Fn(&str) -> Option<String>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        match str::from_utf8(&line).ok().and_then(&replace) {
            Some(replacement) => to.write_all(replacement.as_bytes())?,
            None => to.write_all(&line)?,
        }
        to.flush()?;
    }
}
