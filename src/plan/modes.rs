//! A mode is a named pipeline.

pub struct Mode {
    pub name: &'static str,
    pub engines: &'static [&'static str],
    /// The lossless engines leave what people and the model wrote as it is.
    pub tool_results_only: bool,
}

pub static MODES: &[Mode] = &[
    Mode {
        name: "auto",
        engines: &[
            "mcp-accessibility",
            "rtk",
            "headroom",
            "lite",
            "session-dedup",
        ],
        tool_results_only: true,
    },
    Mode {
        name: "safe",
        engines: &["headroom", "lite", "session-dedup"],
        tool_results_only: true,
    },
    Mode {
        name: "off",
        engines: &[],
        tool_results_only: true,
    },
    Mode {
        name: "lite",
        engines: &["lite"],
        tool_results_only: false,
    },
    Mode {
        name: "standard",
        engines: &["caveman"],
        tool_results_only: false,
    },
    // Its engines are the `stackedPipeline` setting.
    Mode {
        name: "stacked",
        engines: &[],
        tool_results_only: false,
    },
    // Phrases are shortened while they are whole, and words are scored while their articles still stand.
    Mode {
        name: "aggressive",
        engines: &[
            "mcp-accessibility",
            "rtk",
            "headroom",
            "lite",
            "aggressive",
            "session-dedup",
            "sparse-numbers",
        ],
        tool_results_only: true,
    },
    Mode {
        name: "ultra",
        engines: &["caveman:lite", "ultra", "caveman:ultra"],
        tool_results_only: false,
    },
    Mode {
        name: "rtk",
        engines: &["rtk"],
        tool_results_only: true,
    },
    Mode {
        name: "omniglyph",
        engines: &["omniglyph"],
        tool_results_only: false,
    },
    Mode {
        name: "codex-responses",
        engines: &["codex-responses"],
        tool_results_only: true,
    },
];
