//! `omnicompress serve`, between a client and an upstream that each test plays itself, on loopback.

mod api;
#[cfg(unix)]
mod clients;
mod closed;
mod command;
mod compress;
mod proxy;
mod rig;
mod routes;
mod streams;
