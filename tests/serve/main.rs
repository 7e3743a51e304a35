//! `omnicompress serve`, between a client and an upstream that each test plays itself, on loopback.
#![cfg(all(feature = "serve", unix))]

mod api;
mod closed;
mod command;
mod proxy;
mod rig;
mod streams;
#[path = "../support/mod.rs"]
mod support;
