//! OmniRoute's names for our settings and modes.

/// OmniRoute's key or section, and ours. A key comes before the section that holds it.
pub const RENAMED: [(&str, &str); 8] = [
    ("cavemanOutputMode.autoClarity", "autoClarity"),
    ("rtkConfig.rawOutputRetention", "store.retention"),
    ("rtkConfig.maxCharsPerResult", "output.maxBytes"),
    ("rtkConfig", "rtk"),
    ("cavemanConfig", "caveman"),
    ("codexResponsesConfig", "codexResponses"),
    ("activeComboId", "activeProfile"),
    ("compressionComboId", "activeProfile"),
];

/// OmniRoute's keys that mean nothing here. The API accepts them and says so; it refuses any other unknown key.
pub const WITHOUT_COUNTERPART: &[&str] = &[
    "cacheMinutes",
    "preserveSystemPromptMode",
    "comboOverrides",
    "enginesExplicit",
    "ultraSlmPrewarm",
    "contextEditing",
    "liveZone",
    "cavemanConfig.enabled",
    "codexResponsesConfig.enabled",
    "ultra.enabled",
    "rtkConfig.enabled",
    "rtkConfig.trustProjectFilters",
    "rtkConfig.enableGrouping",
    "rtkConfig.stripCodeComments",
    "rtkConfig.enableRenderers",
    "rtkConfig.preserveDocstrings",
    "rtkConfig.renderers",
    "rtkConfig.maxLinesPerResult",
    "rtkConfig.deduplicateThreshold",
    "rtkConfig.groupingThreshold",
    "rtkConfig.rawOutputMaxBytes",
];

/// Our dotted key for one of OmniRoute's.
pub fn own_key(key: &str) -> String {
    for (theirs, ours) in RENAMED {
        if let Some(rest) = key.strip_prefix(theirs) {
            return format!("{ours}{rest}");
        }
    }
    key.into()
}

/// Our mode for what OmniRoute takes as one.
pub fn own_mode(name: &str) -> &str {
    if name == "caveman" { "standard" } else { name }
}
