#![no_main]

use omnicompress::{Choice, Input, Options};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mode = ["auto", "off", "lite", "stacked", "aggressive", "omniglyph"][input.len() % 6];
    let (budget, styles) = if input.len() % 5 == 0 && mode != "off" {
        (Some(20), vec!["less-code".into()])
    } else {
        Default::default()
    };
    let options = Options {
        choice: Choice::Mode(mode.into()),
        input: Input::Payload,
        budget,
        styles,
        ..Options::default()
    };
    let output = omnicompress_fuzz::compress(&omnicompress_fuzz::compressor(), input, options);
    assert!(mode != "off" || output == input);
    assert!(
        serde_json::from_slice::<Value>(input).is_err()
            || serde_json::from_slice::<Value>(&output).is_ok()
    );
});
