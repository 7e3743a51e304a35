#![no_main]

use omnicompress::Options;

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
    let Ok(compressor) = omnicompress_fuzz::compressor().with_filters(name, text) else {
        return;
    };
    _ = compressor.compress(
        text.as_bytes(),
        &Options {
            dry_run: true,
            ..options
        },
    );
});
