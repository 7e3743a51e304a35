//! Counts what reaches the proxy, so that a command which went around it can be told from one that saved nothing.

use super::{reply::Refusal, route::Chat};
use hyper::{Method, http::request::Parts};
use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

#[derive(Default)]
pub struct Traffic {
    conversations: AtomicUsize,
    other_posts: AtomicUsize,
    first_refusal: OnceLock<String>,
}

impl Traffic {
    pub(super) fn count(&self, head: &Parts, refusal: Option<&Refusal>) {
        if head.method != Method::POST {
            return;
        }
        if Chat::of(head).is_none() {
            self.other_posts.fetch_add(1, Relaxed);
        } else if let Some(refusal) = refusal {
            self.first_refusal.get_or_init(|| refusal.message.clone());
        } else {
            self.count_conversation();
        }
    }

    pub(super) fn count_conversation(&self) {
        self.conversations.fetch_add(1, Relaxed);
    }

    pub fn conversations(&self) -> usize {
        self.conversations.load(Relaxed)
    }

    /// Why a conversation was sent to no upstream, if one was not.
    pub fn first_refusal(&self) -> Option<&str> {
        self.first_refusal.get().map(String::as_str)
    }

    /// Requests with a body on routes that are not compressed.
    pub fn other_posts(&self) -> usize {
        self.other_posts.load(Relaxed)
    }
}
