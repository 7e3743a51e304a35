#![no_main]

use omnicompress::{Choice, Options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let compressor = omnicompress_fuzz::compressor();
    let mode = [
        "auto",
        "auto",
        "auto",
        "aggressive",
        "ultra",
        "engine:mcp-accessibility",
    ][input.len() % 6];
    omnicompress_fuzz::compress(
        &compressor,
        input,
        Options {
            choice: Choice::Mode(mode.into()),
            ..Options::default()
        },
    );

    let file = Options {
        command: Some("cat notes.md".into()),
        ..Options::default()
    };
    let is_utf16 = input.starts_with(b"\xff\xfe") || input.starts_with(b"\xfe\xff");
    assert!(omnicompress_fuzz::compress(&compressor, input, file) == input || is_utf16);
});
