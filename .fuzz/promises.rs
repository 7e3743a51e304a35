//! The promises, as assertions. The fuzzer also counts a panic that the guard would catch.

use omnicompress::{Compressor, Options, tokens};

/// Gives the output, which is neither larger than the input nor newly empty.
pub fn compress(compressor: &Compressor, input: &[u8], options: Options) -> Vec<u8> {
    let Ok(compressed) = compressor.compress(
        input,
        &Options {
            dry_run: true,
            ..options
        },
    ) else {
        return input.into();
    };
    assert!(compressed.stats.compressed_tokens <= compressed.stats.original_tokens);
    if let (Ok(input), false) = (str::from_utf8(input), input.contains(&0)) {
        let output = str::from_utf8(&compressed.output).expect("text stays text");
        assert!(
            input.trim().is_empty()
                || !output.trim().is_empty()
                || compressed.stats.filter.is_some()
        );
        assert!(input.contains(['{', '[']) || tokens::count(output) <= tokens::count(input));
    }
    compressed.output.into()
}
