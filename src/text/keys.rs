//! Nested tables of keys, as settings files and changes to them are.

use serde_json::{Value, json};

/// Puts the keys of `changes` into `base`. Tables merge, and any other value replaces the old one.
pub fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, value) in changes {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, changes) => *base = changes,
    }
}

/// Every value that is not a table, and every empty table, under its dotted key.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (key, value) in value.as_object().into_iter().flatten() {
        let inner = leaves(value);
        if inner.is_empty() {
            found.push((key.clone(), value));
        }
        for (inner_key, value) in inner {
            found.push((format!("{key}.{inner_key}"), value));
        }
    }
    found
}

/// The tables that hold `value` under a dotted key.
pub fn nest(key: &str, mut value: Value) -> Value {
    for name in key.rsplit('.') {
        value = json!({ name: value });
    }
    value
}
