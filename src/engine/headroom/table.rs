//! Like objects as comma-separated rows under one header.
//!
//! A cell is a JSON value, or a string without its quotes where it could be read as nothing else.
//! An empty cell is an absent key. `a.b` names the key `b` of the object under `a`.

use crate::text::json::Node;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;

pub const ROWS: &str = " rows";
const MOST_COLUMNS: usize = 200;

type Columns<'n, 'a> = IndexMap<String, Vec<(usize, &'n Node<'a>)>, FxBuildHasher>;

/// Writes `objects` between `brackets` if they are alike enough, and says whether it did.
pub fn write(objects: &[Node], brackets: [&str; 2], out: &mut String) -> bool {
    let mut columns = Columns::default();
    let flattened = objects
        .iter()
        .enumerate()
        .all(|(row, object)| object.is_object() && flatten(object, "", row, &mut columns));
    let cells: usize = columns.values().map(Vec::len).sum();
    if !flattened || cells == 0 || cells * 2 < columns.len() * objects.len() {
        return false;
    }
    let is_constant = |cells: &[(usize, &Node)]| {
        cells.len() == objects.len() && cells.iter().all(|(_, node)| node.raw == cells[0].1.raw)
    };
    let (mut constant, mut varying): (Vec<_>, Vec<_>) =
        columns.iter().partition(|(_, cells)| is_constant(cells));
    // A row must show something.
    if varying.is_empty() {
        varying = std::mem::take(&mut constant);
    }

    out.push_str(&format!("{}{}{ROWS}", brackets[0], objects.len()));
    for ((name, cells), position) in constant.iter().zip(0..) {
        out.extend([
            if position == 0 { ", each with " } else { "," },
            name,
            "=",
            &cells[0].1.compact(),
        ]);
    }
    out.push_str(": ");
    out.push_str(
        &varying
            .iter()
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
            .join(","),
    );
    let mut columns: Vec<_> = varying
        .iter()
        .map(|(_, cells)| cells.iter().peekable())
        .collect();
    for row in 0..objects.len() {
        for (position, column) in columns.iter_mut().enumerate() {
            out.push(if position == 0 { '\n' } else { ',' });
            if let Some((_, node)) = column.next_if(|(own, _)| *own == row) {
                out.push_str(&cell(node));
            }
        }
    }
    out.push_str(brackets[1]);
    true
}

/// Adds the leaves of `object` to their columns. Fails on a repeated key, or when the columns grow too many.
fn flatten<'n, 'a>(
    object: &'n Node<'a>,
    prefix: &str,
    row: usize,
    columns: &mut Columns<'n, 'a>,
) -> bool {
    let mut name = prefix.to_string();
    object.members().iter().all(|(key, value)| {
        let plain = !key.is_empty()
            && key
                .chars()
                .all(|c| c.is_alphanumeric() || "_-@$".contains(c));
        name.truncate(prefix.len());
        name.extend(if plain {
            ["", key, ""]
        } else {
            ["\"", key, "\""]
        });
        if !value.members().is_empty() {
            name.push('.');
            return flatten(value, &name, row, columns);
        }
        let cells = match columns.get_index_of(&name) {
            Some(known) => &mut columns[known],
            None => columns.entry(name.clone()).or_default(),
        };
        let repeated = cells.last().is_some_and(|(last, _)| *last == row);
        cells.push((row, value));
        !repeated && columns.len() <= MOST_COLUMNS
    })
}

fn cell<'a>(node: &Node<'a>) -> Cow<'a, str> {
    let Some(text) = node
        .raw
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
    else {
        return if node.is_array() || node.is_object() {
            node.compact().into()
        } else {
            node.raw.into()
        };
    };
    let reads_as_value = matches!(text, "" | "null" | "true" | "false")
        || text.starts_with(['[', ']', '{', ' '])
        || text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
            && text.parse::<f64>().is_ok();
    if reads_as_value || text.ends_with(' ') || text.contains([',', '\\']) {
        node.raw.into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use crate::text::json;
    use proptest::{
        collection::{btree_map, vec},
        prelude::*,
    };
    use serde_json::{Map, Value, json};

    /// Takes one JSON value, or bare text up to one of `stops`.
    fn take(rest: &mut &str, stops: &[char]) -> Option<Value> {
        let length = if rest.starts_with(['"', '[', '{']) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            values.next().unwrap().unwrap();
            values.byte_offset()
        } else {
            rest.find(stops).unwrap_or(rest.len())
        };
        let (text, after) = rest.split_at(length);
        *rest = after;
        (!text.is_empty()).then(|| serde_json::from_str(text).unwrap_or(text.into()))
    }

    fn eat(rest: &mut &str, prefix: &str) -> bool {
        rest.strip_prefix(prefix)
            .map(|after| *rest = after)
            .is_some()
    }

    fn take_name(rest: &mut &str) -> Vec<String> {
        let mut name = Vec::new();
        loop {
            let key = take(rest, &['.', ',', '=', '\n']).unwrap();
            name.push(key.as_str().map_or_else(|| key.to_string(), String::from));
            if !eat(rest, ".") {
                return name;
            }
        }
    }

    fn decode(mut rest: &str) -> Vec<Value> {
        let rest = &mut rest;
        let count = take(rest, &[' ']).unwrap().as_u64().unwrap();
        assert!(eat(rest, " rows"));
        let (mut constants, mut names) = (Vec::new(), Vec::new());
        while eat(rest, ", each with ") || eat(rest, ",") {
            let name = take_name(rest);
            assert!(eat(rest, "="));
            constants.push((name, take(rest, &[',', ':'])));
        }
        while eat(rest, ": ") || eat(rest, ",") {
            names.push(take_name(rest));
        }
        let row = |_| {
            let mut cells = constants.clone();
            for name in &names {
                assert!(eat(rest, "\n") || eat(rest, ","));
                cells.push((name.clone(), take(rest, &[',', '\n'])));
            }
            let mut object = Value::Object(Map::new());
            for (name, value) in cells
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
            {
                *name.iter().fold(&mut object, |inner, key| &mut inner[key]) = value;
            }
            object
        };
        (0..count).map(row).collect()
    }

    fn object() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(json!(null)),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            r#"|null|true|-?[0-9]{1,2}(\.5|e3)?|[a ,"\\\n\[\]{.é:=]{1,4}"#.prop_map(Value::from),
        ];
        let members = |value: BoxedStrategy<Value>| {
            btree_map(r#"a|b|a\.b|,|"#, value, 0..5).prop_map(|map| json!(map))
        };
        let value = leaf.prop_recursive(2, 6, 2, move |inner| {
            prop_oneof![
                vec(inner.clone(), 0..2).prop_map(Value::from),
                members(inner)
            ]
        });
        members(value.boxed())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[test]
        fn a_table_decodes_to_the_same_values(mut objects in vec(object(), 2..5), shared in object()) {
            objects.iter_mut().for_each(|object| object["shared"] = shared.clone());
            let (text, mut table) = (serde_json::to_string_pretty(&objects).unwrap(), String::new());
            if super::write(json::parse(&text).unwrap().items(), ["", ""], &mut table) {
                prop_assert_eq!(decode(&table), objects, "{}", table);
            }
        }
    }
}
