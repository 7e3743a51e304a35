//! Like objects as comma-separated rows under one header.
//!
//! A cell is a JSON value, or a string without its quotes where it could be read as nothing else.
//! An empty cell is an absent key. `a.b` names the key `b` of the object under `a`.

use crate::text::json::Node;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;

/// Objects with more keys between them are maps and not records, so the search for columns stops.
const MOST_COLUMNS: usize = 200;
/// An emptier table is mostly commas.
const LEAST_FILLED_PERCENT: usize = 50;

/// A column's values, each with the number of its row.
type Cells<'n, 'a> = Vec<(usize, &'n Node<'a>)>;
type Columns<'n, 'a> = IndexMap<String, Cells<'n, 'a>, FxBuildHasher>;

#[derive(Clone, Copy, PartialEq)]
pub enum Brackets {
    /// For JSON Lines.
    None,
    /// For an array.
    Square,
}

/// Writes `objects` as a table if they are alike enough, and says whether it did.
pub fn write(objects: &[Node], brackets: Brackets, out: &mut String) -> bool {
    let Some(columns) = columns(objects) else {
        return false;
    };
    let is_constant = |cells: &Cells| {
        cells.len() == objects.len() && cells.iter().all(|(_, node)| node.raw == cells[0].1.raw)
    };
    let (mut constant, mut varying): (Columns, Columns) = columns
        .into_iter()
        .partition(|(_, cells)| is_constant(cells));
    // A row must show something.
    if varying.is_empty() {
        varying = std::mem::take(&mut constant);
    }

    if brackets == Brackets::Square {
        out.push('[');
    }
    write_header(objects.len(), &constant, &varying, out);
    write_rows(objects.len(), &varying, out);
    if brackets == Brackets::Square {
        out.push_str("\n]");
    }
    true
}

fn columns<'n, 'a>(objects: &'n [Node<'a>]) -> Option<Columns<'n, 'a>> {
    let mut columns = Columns::default();
    for (row, object) in objects.iter().enumerate() {
        if !object.is_object() || !flatten(object, "", row, &mut columns) {
            return None;
        }
    }
    let filled: usize = columns.values().map(Vec::len).sum();
    let all = columns.len() * objects.len();
    (filled > 0 && filled * 100 >= all * LEAST_FILLED_PERCENT).then_some(columns)
}

fn write_header(rows: usize, constant: &Columns, varying: &Columns, out: &mut String) {
    out.push_str(&format!("{rows} rows"));
    for (position, (name, cells)) in constant.iter().enumerate() {
        let (_, value) = cells[0];
        out.push_str(if position == 0 { ", each with " } else { "," });
        out.extend([name, "=", &value.compact()]);
    }
    for (position, name) in varying.keys().enumerate() {
        out.push_str(if position == 0 { ": " } else { "," });
        out.push_str(name);
    }
}

fn write_rows(rows: usize, columns: &Columns, out: &mut String) {
    let mut columns: Vec<_> = columns
        .values()
        .map(|cells| cells.iter().peekable())
        .collect();
    for row in 0..rows {
        for (position, column) in columns.iter_mut().enumerate() {
            out.push(if position == 0 { '\n' } else { ',' });
            if let Some((_, node)) = column.next_if(|(own, _)| *own == row) {
                out.push_str(&cell(node));
            }
        }
    }
}

/// Adds the leaves of `object` to their columns. Fails on a repeated key, or when the columns grow too many.
fn flatten<'n, 'a>(
    object: &'n Node<'a>,
    prefix: &str,
    row: usize,
    columns: &mut Columns<'n, 'a>,
) -> bool {
    let mut name = prefix.to_string();
    for (key, value) in object.members() {
        name.truncate(prefix.len());
        if is_plain_key(key) {
            name.push_str(key);
        } else {
            name.extend(["\"", key, "\""]);
        }
        if !value.members().is_empty() {
            name.push('.');
            if !flatten(value, &name, row, columns) {
                return false;
            }
            continue;
        }
        let cells = match columns.get_index_of(&name) {
            Some(known) => &mut columns[known],
            None => columns.entry(name.clone()).or_default(),
        };
        let is_repeated = cells.last().is_some_and(|(last, _)| *last == row);
        cells.push((row, value));
        if is_repeated || columns.len() > MOST_COLUMNS {
            return false;
        }
    }
    true
}

fn is_plain_key(key: &str) -> bool {
    !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-@$".contains(c))
}

fn cell<'a>(node: &Node<'a>) -> Cow<'a, str> {
    if node.is_array() || node.is_object() {
        return node.compact().into();
    }
    match node
        .raw
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
    {
        Some(text) if !needs_quotes(text) => text.into(),
        _ => node.raw.into(),
    }
}

/// Whether a bare string could be misread.
fn needs_quotes(text: &str) -> bool {
    let is_numeric = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    matches!(text, "" | "null" | "true" | "false")
        || text.starts_with(['[', ']', '{', ' '])
        || text.ends_with(' ')
        || text.contains([',', '\\'])
        || (text.bytes().all(is_numeric) && text.parse::<f64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::{Brackets, MOST_COLUMNS};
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
        let mut constants = Vec::new();
        let mut names = Vec::new();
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
            for object in &mut objects {
                object["shared"] = shared.clone();
            }
            let text = serde_json::to_string_pretty(&objects).unwrap();
            let mut table = String::new();
            if super::write(json::parse(&text).unwrap().items(), Brackets::None, &mut table) {
                prop_assert_eq!(decode(&table), objects, "{}", table);
            }
        }
    }

    fn is_table(array: &str) -> bool {
        super::columns(json::parse(array).unwrap().items()).is_some()
    }

    #[test]
    fn half_of_the_cells_are_filled() {
        assert!(is_table(r#"[{"a":1},{"b":1}]"#));
        assert!(!is_table(r#"[{"a":1},{"b":1},{"c":1,"a":1}]"#));
    }

    #[test]
    fn the_columns_are_limited() {
        let with_keys = |count: usize| {
            let object: Map<_, _> = (0..count).map(|key| (key.to_string(), json!(1))).collect();
            json!([object]).to_string()
        };
        assert!(is_table(&with_keys(MOST_COLUMNS)));
        assert!(!is_table(&with_keys(MOST_COLUMNS + 1)));
    }
}
