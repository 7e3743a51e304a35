#![no_main]

use omnicompress::{Compressor, Options};

// A filter file, which is also the output that it filters.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let name = if text.trim_start().starts_with(['{', '[']) {
        "filters.json"
    } else {
        "filters.toml"
    };
    let options = Options {
        command: Some("make test".into()),
        ..Options::default()
    };
    _ = Compressor::for_fuzzing(Some((name, text))).compress(
        text.as_bytes(),
        &Options {
            dry_run: true,
            ..options
        },
    );
});
