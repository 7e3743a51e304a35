//! Makes the list of engines and the tables of their settings from one line for each engine.

use crate::{
    error::Error,
    text::{keys, mistakes},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

macro_rules! engines {
    ($($module:ident $(: $key:literal)?,)*) => {
        pub static ENGINES: &[&Kind] = &[$(&$module::KIND),*];

        const TABLES: &[&str] = &[$($($key,)?)*];
        $(const _: () = assert!(
            registry::is_listed($module::KIND.table, TABLES),
            concat!("the table in ", stringify!($module), "::KIND is not in the list of engines"),
        );)*

        /// The settings of all engines. Each engine takes its own from here when it is built.
        #[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct AllSettings {
            $($(
                #[serde(rename = $key)]
                pub $module: $module::Settings,
            )?)*
            pub language_config: crate::prose::Languages,
            pub ultra_engine: ultra::Tier,
            #[serde(skip)]
            before_tuning: Option<Box<Self>>,
        }

        impl AllSettings {
            /// These settings with a step's `changes` in the table called `key`.
            pub fn tuned(&self, key: &str, changes: serde_json::Value) -> Result<Self, crate::error::Error> {
                let mut tuned = self.clone();
                tuned.before_tuning = Some(Box::new(self.clone()));
                $($(if key.eq_ignore_ascii_case($key) {
                    tuned.$module = registry::changed(&self.$module, changes)?;
                    return Ok(tuned);
                })?)*
                unreachable!("the table of each engine is checked when it is compiled")
            }

            /// The settings as the user gave them, before a step changed any.
            pub fn untuned(&self) -> &Self {
                self.before_tuning.as_deref().unwrap_or(self)
            }
        }
    };
}
pub(super) use engines;

/// It runs at compile time, where there are no iterators and no `==` for strings.
pub const fn is_listed(table: Option<&str>, tables: &[&str]) -> bool {
    let Some(table) = table else {
        return true;
    };
    match tables {
        [] => false,
        [first, rest @ ..] => first.eq_ignore_ascii_case(table) || is_listed(Some(table), rest),
    }
}

/// A table of settings with the keys of `changes` replaced.
pub fn changed<T: DeserializeOwned + Serialize>(table: &T, changes: Value) -> Result<T, Error> {
    let wrong = |error: serde_json::Error| Error::Settings(mistakes::explain(&error.to_string()));
    let mut merged = serde_json::to_value(table).map_err(wrong)?;
    keys::merge(&mut merged, changes);
    serde_json::from_value(merged).map_err(wrong)
}

#[cfg(test)]
mod tests {
    use crate::engine::{AllSettings, ENGINES};
    use serde_json::json;

    #[test]
    fn each_engine_names_a_table_that_exists() {
        for table in ENGINES.iter().filter_map(|kind| kind.table) {
            assert!(
                AllSettings::default().tuned(table, json!({})).is_ok(),
                "{table}"
            );
        }
    }

    #[test]
    fn tuning_changes_one_table_and_remembers_the_rest() {
        let tuned = AllSettings::default()
            .tuned("headroom", json!({ "minRows": 3 }))
            .unwrap();
        assert_eq!(tuned.headroom.min_rows, 3);
        assert_eq!(tuned.untuned().headroom.min_rows, 8);
    }
}
