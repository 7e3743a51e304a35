//! Counts what reaches the proxy, so that a command which went around it can be told from one that saved nothing.

use super::route::Chat;
use hyper::{Method, http::request::Parts};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub struct Traffic {
    conversations: AtomicUsize,
    other_posts: AtomicUsize,
}

impl Traffic {
    pub(super) fn count(&self, head: &Parts) {
        if Chat::of(head).is_some() {
            self.count_conversation();
        } else if head.method == Method::POST {
            self.other_posts.fetch_add(1, Relaxed);
        }
    }

    pub(super) fn count_conversation(&self) {
        self.conversations.fetch_add(1, Relaxed);
    }

    pub fn conversations(&self) -> usize {
        self.conversations.load(Relaxed)
    }

    /// Requests with a body on routes that are not compressed.
    pub fn other_posts(&self) -> usize {
        self.other_posts.load(Relaxed)
    }
}
