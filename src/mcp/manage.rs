//! The tools that report on the settings and the savings, and those that change the global settings file.
//! They are OmniRoute's, and `compat` has their shapes.

use super::tools::{Access, Arguments, reply};
use crate::{
    Choice,
    compat::{
        combos, reports,
        tools::{self, Changes, Configure, SetEngine},
    },
    session::{
        Usage,
        current::{Current, Edit},
    },
    store::ledger::summary,
};
use anyhow::{Result, ensure};
use rmcp::{
    model::CallToolResult,
    schemars::{self, JsonSchema},
};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Arguments for Status {
    const NAME: &str = "omniroute_compression_status";
    const DESCRIPTION: &str = "The compression settings in force, and the tokens saved so far.";

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        let loaded = current.get();
        let ledger = Usage::of(&loaded.compressor).ledger()?;
        let summary = ledger.summary(None, |_| true)?;
        Ok(reply(&tools::status(
            loaded.settings(),
            &loaded.options,
            &summary,
        )?))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListCombos {}

impl Arguments for ListCombos {
    const NAME: &str = "omniroute_list_compression_combos";
    const DESCRIPTION: &str =
        "The named pipelines: the user's profiles (combos) and the built-in modes.";

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        Ok(reply(&combos::list_with_modes(current.get().settings())))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ComboStats {
    /// A profile or a mode; all if absent
    combo_id: Option<String>,
    /// 24h, 7d, 30d or all (the default)
    since: Option<String>,
}

impl Arguments for ComboStats {
    const NAME: &str = "omniroute_compression_combo_stats";
    const DESCRIPTION: &str = "Tokens saved, by profile (combo), mode and engine.";

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        let loaded = current.get();
        let id = self.combo_id.as_deref();
        let since = summary::since(self.since.as_deref().unwrap_or("all"))?;
        let ledger = Usage::of(&loaded.compressor).ledger()?;
        let summary = ledger.summary(since, |call| {
            let mut names = call.profile.iter().chain(&call.mode);
            id.is_none_or(|id| names.any(|name| name.eq_ignore_ascii_case(id)))
        })?;
        if let Some(id) = id
            && summary.total.calls == 0
        {
            // A mistyped name must not read as "nothing saved".
            loaded.settings().planner().of(&Choice::Mode(id.into()))?;
        }
        Ok(reply(&reports::combo_stats(id, &summary)))
    }
}

impl Arguments for Configure {
    const NAME: &str = "omniroute_compression_configure";
    const DESCRIPTION: &str = "Change the user's compression settings, for every project.";
    const ACCESS: Access = Access::Write;

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        save(current.edit()?, &self.changes())
    }
}

impl Arguments for SetEngine {
    const NAME: &str = "omniroute_set_compression_engine";
    const DESCRIPTION: &str =
        "Choose the default compression engine and its intensity, for every project.";
    const ACCESS: Access = Access::Write;

    fn answer(self, current: &Current) -> Result<CallToolResult> {
        let edit = current.edit()?;
        let changes = self.changes(edit.settings());
        save(edit, &changes)
    }
}

fn save(edit: Edit, changes: &Changes) -> Result<CallToolResult> {
    ensure!(
        !changes.keys.is_null(),
        "nothing was changed, as no setting that has an effect here was given"
    );
    let loaded = edit.save(&changes.keys)?;
    Ok(reply(&changes.answer(loaded.settings(), &loaded.options)?))
}
