//! A mode is a named pipeline.

use crate::engine::Reach;

/// The mode whose engines the user lists.
pub const STACKED: &str = "stacked";

pub struct Mode {
    pub name: &'static str,
    pub engines: &'static [&'static str],
    pub reach: Reach,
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
        reach: Reach::ToolResults,
    },
    Mode {
        name: "safe",
        engines: &["headroom", "lite", "session-dedup"],
        reach: Reach::ToolResults,
    },
    Mode {
        name: "off",
        engines: &[],
        reach: Reach::ToolResults,
    },
    Mode {
        name: "lite",
        engines: &["lite"],
        reach: Reach::Everything,
    },
    Mode {
        name: "standard",
        engines: &["caveman"],
        reach: Reach::Everything,
    },
    // Its engines are the `stackedPipeline` setting.
    Mode {
        name: STACKED,
        engines: &[],
        reach: Reach::Everything,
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
        reach: Reach::ToolResults,
    },
    Mode {
        name: "ultra",
        engines: &["caveman:lite", "ultra", "caveman:ultra"],
        reach: Reach::Everything,
    },
    Mode {
        name: "rtk",
        engines: &["rtk"],
        reach: Reach::ToolResults,
    },
    Mode {
        name: "omniglyph",
        engines: &["omniglyph"],
        reach: Reach::Everything,
    },
    Mode {
        name: "codex-responses",
        engines: &["codex-responses"],
        reach: Reach::ToolResults,
    },
];

/// A pipeline with just the engines of a mode reaches as far as that mode does.
pub fn reach_of(ids: &[&str]) -> Reach {
    for mode in MODES {
        if mode.engines.len() == ids.len() && mode.engines.iter().all(|id| ids.contains(id)) {
            return mode.reach;
        }
    }
    Reach::Everything
}
