//! The one way through: bytes, document, plan, engines under the guard, bytes.

mod call;
mod commit;
mod compressor;
mod dial;
mod explain;
pub mod lines;
mod options;
mod payload;
pub mod preview;
mod raw;
mod recall;
pub mod stream;
mod turns;
mod window;

pub use compressor::{Compressed, Compressor};
pub use options::{Input, Options};
pub use payload::LARGEST_PAYLOAD;
