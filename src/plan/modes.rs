//! A mode is a named pipeline.

use super::Step;
use crate::settings::Settings;

pub struct Mode {
    pub name: &'static str,
    pub engines: &'static [&'static str],
}

pub static MODES: &[Mode] = &[
    Mode { name: "auto", engines: &["rtk", "headroom"] },
    Mode { name: "safe", engines: &["headroom"] },
    Mode { name: "off", engines: &[] },
    Mode { name: "rtk", engines: &["rtk"] },
];

pub fn steps(name: &str, _settings: &Settings) -> Option<Vec<Step>> {
    let mode = MODES.iter().find(|mode| mode.name == name)?;
    Some(mode.engines.iter().map(|&id| Step::Named(id.into())).collect())
}
