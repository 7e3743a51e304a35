#![no_main]

use omnicompress::{Options};

// The command line, a form feed, and its output.
libfuzzer_sys::fuzz_target!(|input: &str| {
    let (command, output) = input
        .split_once('\x0c')
        .unwrap_or((input, "a/b.py:1:x\na/b.py:2:y\n"));
    let options = Options {
        command: Some(command.into()),
        ..Options::default()
    };
    omnicompress_fuzz::compress(&omnicompress_fuzz::compressor(), output.as_bytes(), options);
});
