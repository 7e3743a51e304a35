//! Parts the entries of one template by their values, so that nothing unusual hides in a fold.

use super::{
    ROUTINE_ENTRIES,
    entry::{Entry, Log},
};
use crate::output::cut::template;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// A number with no more values than this is a state or an outcome, and not a measurement.
const MOST_STATES: usize = 8;
/// A name with no more values than this is a source, such as a worker or a version, and not an ID.
const MOST_SOURCES: usize = 32;
/// An outlier lies this many times the spread of the middle four fifths beyond them.
const OUTLIER_SPREADS: f64 = 1.5;
/// Numbers that cannot fall below zero have little room there, so a step by this factor also sets the lowest apart.
const OUTLIER_FACTOR: f64 = 5.0;
/// More numbers than this that a count skips would make a fold's note longer than the lines around it.
const MOST_GAPS_NAMED: u64 = 5;

/// Entries that fold together.
pub struct Kind<'e> {
    pub entries: Vec<&'e Entry>,
    /// For each value that varies, its slot and range.
    pub ranges: Vec<(usize, String)>,
}

/// What one slot holds in all entries of a template.
enum Column {
    Constant,
    /// Few values, each of which is a kind of its own.
    States,
    Numbers(Vec<f64>),
    Names,
}

/// The kinds that have enough entries to be routine.
pub fn kinds<'e>(log: &Log, entries: Vec<&'e Entry>) -> Vec<Kind<'e>> {
    let mut keys = vec![0u64; entries.len()];
    let mut columns = Vec::new();
    for slot in 0..log.slot_count(entries[0]) {
        let values: Vec<&str> = entries.iter().map(|entry| log.value(entry, slot)).collect();
        let column = Column::of(&values);
        column.add_to_keys(&values, &mut keys);
        columns.push(column);
    }
    add_mismatches(&columns, &mut keys);
    let mut members: IndexMap<u64, Vec<usize>, FxBuildHasher> = IndexMap::default();
    for (index, key) in keys.into_iter().enumerate() {
        members.entry(key).or_default().push(index);
    }

    let mut kinds = Vec::new();
    for indices in members
        .into_values()
        .filter(|indices| indices.len() >= ROUTINE_ENTRIES)
    {
        let mut ranges = Vec::new();
        for (slot, column) in columns.iter().enumerate() {
            let value = |index: usize| log.value(entries[index], slot);
            let range = match column {
                Column::Constant | Column::States => continue,
                _ if indices
                    .iter()
                    .all(|&index| value(index) == value(indices[0])) =>
                {
                    continue;
                }
                Column::Names => range_of_names(
                    &indices
                        .iter()
                        .map(|&index| value(index))
                        .collect::<Vec<_>>(),
                ),
                Column::Numbers(numbers) => {
                    let by_number = |a: &&usize, b: &&usize| numbers[**a].total_cmp(&numbers[**b]);
                    let least = indices
                        .iter()
                        .min_by(by_number)
                        .map_or("", |&index| value(index));
                    let most = indices
                        .iter()
                        .max_by(by_number)
                        .map_or("", |&index| value(index));
                    let values: Vec<&str> = indices.iter().map(|&index| value(index)).collect();
                    format!("{{{least}..{most}{}}}", gaps_in_count(&values))
                }
            };
            ranges.push((slot, range));
        }
        kinds.push(Kind {
            entries: indices.iter().map(|&index| entries[index]).collect(),
            ranges,
        });
    }
    kinds
}

/// The range of a running number reads as if each one were there, so those that are not are named.
fn gaps_in_count(values: &[&str]) -> String {
    let whole = values.iter().map(|value| value.replace(',', "").parse());
    let Ok(mut numbers) = whole.collect::<Result<Vec<u64>, _>>() else {
        return String::new();
    };
    numbers.sort_unstable();
    numbers.dedup();
    let present = numbers.len() as u64;
    let missing = numbers[numbers.len() - 1] - numbers[0] - (present - 1);
    // Measurements repeat themselves.
    let is_count = numbers.len() * 2 > values.len();
    if !is_count || missing == 0 {
        return String::new();
    }
    if missing > MOST_GAPS_NAMED {
        return " with gaps".into();
    }
    let gaps = numbers.windows(2).flat_map(|pair| pair[0] + 1..pair[1]);
    format!(
        " but not {}",
        gaps.map(|number| number.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// Dates, times and addresses of one length have an order.
fn range_of_names(names: &[&str]) -> String {
    let is_ordered = |name: &&str| {
        name.len() == names[0].len()
            && (name.starts_with("0x")
                || name.bytes().all(|byte| b"0123456789.:-TZ".contains(&byte)))
    };
    match (names.iter().min(), names.iter().max()) {
        (Some(least), Some(most)) if names.iter().all(is_ordered) => format!("{{{least}..{most}}}"),
        _ => "{various}".into(),
    }
}

/// Two numbers that nearly always agree, as in `3/3 ready`, are news where they do not.
fn add_mismatches(columns: &[Column], keys: &mut [u64]) {
    let mut previous: Option<&Vec<f64>> = None;
    for column in columns {
        let Column::Numbers(numbers) = column else {
            continue;
        };
        if let Some(previous) = previous.replace(numbers)
            && previous.iter().zip(numbers).filter(|(a, b)| a != b).count() * 4 < numbers.len()
        {
            for (key, (a, b)) in keys.iter_mut().zip(previous.iter().zip(numbers)) {
                *key = FxBuildHasher.hash_one((*key, a.total_cmp(b) as i8));
            }
        }
    }
}

/// Decimals have equally many places or no zero at the end, but 2.10 follows 2.9.
fn are_versions(values: &[&str]) -> bool {
    fn places(value: &str) -> &str {
        value.split_once('.').map_or("", |(_, places)| places)
    }
    values
        .iter()
        .any(|value| places(value).len() > 1 && value.ends_with('0'))
        && values.iter().any(|value| places(value).len() == 1)
}

fn is_http_status(number: &f64) -> bool {
    number.fract() == 0.0
        && matches!(*number as u32, 100..=103 | 200..=208 | 300..=308 | 400..=431 | 444 | 451 | 499..=511)
}

impl Column {
    fn of(values: &[&str]) -> Self {
        if values.iter().all(|value| *value == values[0]) {
            return Self::Constant;
        }
        let numbers: Option<Vec<f64>> = values
            .iter()
            .map(|value| Some(template::number(value)?.0))
            .collect();
        let numbers = if are_versions(values) { None } else { numbers };
        let most = match &numbers {
            Some(numbers) if numbers.iter().all(is_http_status) => return Self::States,
            Some(_) => MOST_STATES,
            // An ID does not come back again and again.
            None => MOST_SOURCES.max(values.len() / ROUTINE_ENTRIES),
        };
        let mut distinct = FxHashSet::default();
        for value in values {
            distinct.insert(value);
            if distinct.len() > most {
                return numbers.map_or(Self::Names, Self::Numbers);
            }
        }
        Self::States
    }

    fn add_to_keys(&self, values: &[&str], keys: &mut [u64]) {
        match self {
            Self::Constant => {}
            Self::States => {
                for (key, value) in keys.iter_mut().zip(values) {
                    *key = FxBuildHasher.hash_one((*key, value));
                }
            }
            Self::Numbers(numbers) => {
                let (low, high) = usual_range(numbers);
                for (key, &number) in keys.iter_mut().zip(numbers) {
                    *key = FxBuildHasher.hash_one((
                        *key,
                        number < 0.0,
                        number == 0.0,
                        number < low,
                        number > high,
                    ));
                }
            }
            Self::Names => {
                // Among IDs, a name of another form, such as `NaN1` or `none-0` among hashes, is news.
                let mut forms: FxHashMap<usize, usize> = FxHashMap::default();
                let form = |value: &str| {
                    value
                        .bytes()
                        .filter(|byte| !byte.is_ascii_alphanumeric())
                        .count()
                };
                for value in values {
                    *forms.entry(form(value)).or_default() += 1;
                }
                for (key, value) in keys.iter_mut().zip(values) {
                    *key = FxBuildHasher.hash_one((*key, forms[&form(value)] < ROUTINE_ENTRIES));
                }
            }
        }
    }
}

/// The bounds beyond which a number is an outlier.
fn usual_range(numbers: &[f64]) -> (f64, f64) {
    let mut sorted = numbers.to_vec();
    let tenth = numbers.len() / 10;
    let high = *sorted
        .select_nth_unstable_by(numbers.len() - 1 - tenth, f64::total_cmp)
        .1;
    let low = *sorted.select_nth_unstable_by(tenth, f64::total_cmp).1;
    let margin = (high - low) * OUTLIER_SPREADS;

    let lowest = &mut sorted[..=tenth];
    lowest.sort_unstable_by(f64::total_cmp);
    let mut least = low - margin;
    for pair in lowest.windows(2) {
        if pair[0] > 0.0 && pair[1] >= pair[0] * OUTLIER_FACTOR {
            least = least.max(pair[1]);
        }
    }
    (least, high + margin)
}
