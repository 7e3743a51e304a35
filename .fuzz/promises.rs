//! The promises, as assertions. The fuzzer also counts a panic that the guard would catch.

use omnicompress::{Compressor, Options, Settings, tokens};

/// Small limits, so that short inputs reach cuts and ageing.
const SETTINGS: &str = "
output.maxBytes = 600
aggressive = { stepTurns = 1, maxTokensPerMessage = 60 }
mcpAccessibility.minLengthToProcess = 0
";

/// A compressor that may cut. Every call is a dry run, so its store stays empty.
pub fn compressor() -> Compressor {
    let settings = Settings::from_toml(SETTINGS).expect("the settings are valid");
    Compressor::new(settings).with_store("never-written")
}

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
