//! Pairs results with calls where either may lack an ID, as in Ollama's chat.

use std::{borrow::Cow, collections::VecDeque};

/// Only this many calls are compared with a result, so that a message of countless calls is not quadratic.
const CALLS_COMPARED: usize = 256;

/// The calls of the model's latest message that await a result.
#[derive(Default)]
pub struct OpenCalls<'a> {
    calls: VecDeque<Call<'a>>,
    opened: usize,
}

struct Call<'a> {
    /// Its ID, or one that was made up for it.
    key: Cow<'a, str>,
    has_id: bool,
    name: Cow<'a, str>,
}

impl<'a> OpenCalls<'a> {
    /// A call that got no result must not take that of a later call with the same name.
    pub fn forget(&mut self) {
        self.calls.clear();
    }

    /// Gives the key under which the reader is to note the call.
    pub fn open(&mut self, id: Option<Cow<'a, str>>, name: Cow<'a, str>) -> Cow<'a, str> {
        self.opened += 1;
        let id = id.filter(|id| !id.is_empty());
        let has_id = id.is_some();
        let key = id.unwrap_or_else(|| format!("\0{}", self.opened).into());
        self.calls.push_back(Call {
            key: key.clone(),
            has_id,
            name,
        });
        key
    }

    /// Gives the key of the call that a result answers.
    pub fn close(&mut self, id: Option<Cow<'a, str>>, name: Option<&str>) -> Option<Cow<'a, str>> {
        let id = id.filter(|id| !id.is_empty());
        let is_only = self.calls.len() == 1;
        let is_answered = |call: &Call| match (&id, name) {
            (Some(id), _) if call.has_id => call.key == *id,
            (_, Some(name)) => call.name == name,
            (Some(_), None) => false,
            (None, None) => is_only,
        };
        match self.calls.iter().take(CALLS_COMPARED).position(is_answered) {
            Some(at) => self.calls.remove(at).map(|call| call.key),
            None => id,
        }
    }
}
