//! The routes that change the global settings file: the settings themselves, and combos.

use super::{Answer, Refusal};
use crate::{
    compat::{
        combos::{self, Assignment},
        settings::{Section, Update},
    },
    session::current::{Current, Edit, Loaded},
};
use serde_json::{Map, Value};
use std::{io, sync::Arc};

pub fn update(current: &Current, section: Section, given: Map<String, Value>) -> Answer {
    let edit = current.edit()?;
    let update = Update::new(edit.settings(), section, given)?;
    let loaded = save(edit, &update.changes)?;
    Ok(update.answer(loaded.settings()))
}

pub fn create_combo(current: &Current, given: Map<String, Value>) -> Answer {
    let edit = current.edit()?;
    let combo = combos::create(edit.settings(), given)?;
    let loaded = save(edit, &combo.changes)?;
    Ok(combos::show(loaded.settings(), &combo.name)?)
}

pub fn update_combo(current: &Current, id: &str, given: Map<String, Value>) -> Answer {
    let edit = current.edit()?;
    let combo = combos::update(edit.settings(), id, given)?;
    let loaded = save(edit, &combo.changes)?;
    Ok(combos::show(loaded.settings(), &combo.name)?)
}

pub fn delete_combo(current: &Current, id: &str) -> Answer {
    let edit = current.edit()?;
    let changes = combos::delete(edit.settings(), id)?;
    let loaded = save(edit, &changes)?;
    Ok(combos::confirm_deleted(loaded.settings(), id)?)
}

pub fn assign_combo(current: &Current, id: &str, given: &Assignment) -> Answer {
    let edit = current.edit()?;
    let changes = combos::assign(edit.settings(), id, given)?;
    let loaded = save(edit, &changes)?;
    Ok(combos::assignments(loaded.settings(), id)?)
}

/// A file that cannot be written is our failure, and settings that are not valid are the client's.
fn save(edit: Edit, changes: &Value) -> Result<Arc<Loaded>, Refusal> {
    edit.save(changes).map_err(|error| {
        if error.is::<io::Error>() {
            error.into()
        } else {
            Refusal::bad_request(error)
        }
    })
}
