//! Filters standard input as an agent's harness might: within a limit, and with a way back to what was cut.
//!
//! Try it with `seq 100000 | cargo run --example embed --no-default-features`.

use omnicompress::{Compressor, Options, Settings, Stream};
use std::{
    error::Error,
    io::{self, Read},
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut settings = Settings::default();
    settings.set("store.maxAgeHours", 1)?;
    let store = tempfile::tempdir()?;
    let compressor = Compressor::new(settings).with_store(store.path());

    let options = Options {
        command: Some("./job".into()),
        max_bytes: Some(1000),
        ..Options::default()
    };
    let mut stream = Stream::new(&compressor, options, io::stdout())?;
    let mut piece = [0; 8192];
    loop {
        let length = io::stdin().read(&mut piece)?;
        if length == 0 {
            break;
        }
        stream.push(&piece[..length])?;
    }
    let stats = stream.finish()?;
    eprintln!(
        "{} tokens became {}",
        stats.original_tokens, stats.compressed_tokens
    );

    for original in &stats.rtk_raw_output_pointers {
        let lines = compressor.fetch(&original.id, Some(500..=502))?;
        eprint!("lines 500-502 were:\n{}", String::from_utf8_lossy(&lines));
    }
    Ok(())
}
