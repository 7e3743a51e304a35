//! Parts the entries of one template by their values, so that nothing unusual hides in a fold.

use super::{
    ROUTINE_ENTRIES,
    entry::{Log, LogEntry, Variation},
};
use crate::output::cut::template::Quantity;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::{
    hash::{BuildHasher, Hash},
    ops::RangeInclusive,
};

/// A number with no more values than this is a state or an outcome, and not a measurement.
const MOST_STATES: usize = 8;
/// A name with no more values than this is a source, such as a worker or a version, and not an ID.
const MOST_SOURCES: usize = 32;
/// One number in this many at each end is left out of the usual ones, so that outliers cannot widen their range.
const EXTREME_SHARE: usize = 10;
/// An outlier lies this many times the spread of the usual numbers beyond them.
const OUTLIER_SPREADS: f64 = 1.5;
/// Numbers that cannot fall below zero have little room there, so a step by this factor also sets the lowest apart.
const OUTLIER_FACTOR: f64 = 5.0;
/// More numbers than this that a count skips would make a fold's note longer than the lines around it.
const MOST_GAPS_NAMED: u64 = 5;
/// Two numbers belong together if they differ in fewer than one entry in this many.
const MISMATCH_SHARE: usize = 4;

/// Entries that fold together.
pub struct Fold<'e> {
    pub entries: Vec<&'e LogEntry>,
    pub variations: Vec<Variation>,
}

/// What one slot holds in all entries of a template.
enum Column {
    Constant,
    /// Few values, each of which is a kind of its own.
    States,
    Numbers(Vec<f64>),
    Names,
}

/// The parts that have enough entries to be routine.
pub fn folds<'e>(log: &Log, entries: Vec<&'e LogEntry>) -> Vec<Fold<'e>> {
    let mut keys = vec![0u64; entries.len()];
    let mut columns = Vec::new();
    for slot in 0..entries[0].slot_count() {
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

    let mut folds = Vec::new();
    for indices in members.into_values() {
        if indices.len() < ROUTINE_ENTRIES {
            continue;
        }
        let mut variations = Vec::new();
        for (slot, column) in columns.iter().enumerate() {
            if let Some(range) = column.range(&indices, |index| log.value(entries[index], slot)) {
                variations.push(Variation { slot, range });
            }
        }
        folds.push(Fold {
            entries: indices.iter().map(|&index| entries[index]).collect(),
            variations,
        });
    }
    folds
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
    let gaps = numbers
        .array_windows()
        .flat_map(|&[below, above]| below + 1..above);
    let gaps: Vec<String> = gaps.map(|number| number.to_string()).collect();
    format!(" but not {}", gaps.join(", "))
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
    let mut previous: Option<&[f64]> = None;
    for column in columns {
        let Column::Numbers(numbers) = column else {
            continue;
        };
        if let Some(previous) = previous
            && mostly_agree(previous, numbers)
        {
            for (key, (a, b)) in keys.iter_mut().zip(previous.iter().zip(numbers)) {
                extend_key(key, a.total_cmp(b));
            }
        }
        previous = Some(numbers);
    }
}

fn mostly_agree(left: &[f64], right: &[f64]) -> bool {
    let mismatches = left.iter().zip(right).filter(|(a, b)| a != b).count();
    mismatches * MISMATCH_SHARE < right.len()
}

/// Entries stay together only if they agree in `feature` too.
fn extend_key(key: &mut u64, feature: impl Hash) {
    *key = FxBuildHasher.hash_one((*key, feature));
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
            .map(|value| Some(Quantity::parse(value)?.value))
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

    /// The range of the values at `indices`, unless they are all the same.
    fn range<'v>(&self, indices: &[usize], value: impl Fn(usize) -> &'v str) -> Option<String> {
        let first = value(indices[0]);
        if matches!(self, Self::Constant | Self::States)
            || indices.iter().all(|&index| value(index) == first)
        {
            return None;
        }
        let values: Vec<&str> = indices.iter().map(|&index| value(index)).collect();
        let Self::Numbers(numbers) = self else {
            return Some(range_of_names(&values));
        };
        let by_number = |a: &usize, b: &usize| numbers[*a].total_cmp(&numbers[*b]);
        let least = value(indices.iter().copied().min_by(by_number)?);
        let most = value(indices.iter().copied().max_by(by_number)?);
        Some(format!("{{{least}..{most}{}}}", gaps_in_count(&values)))
    }

    fn add_to_keys(&self, values: &[&str], keys: &mut [u64]) {
        match self {
            Self::Constant => {}
            Self::States => {
                for (key, value) in keys.iter_mut().zip(values) {
                    extend_key(key, value);
                }
            }
            Self::Numbers(numbers) => {
                let usual = usual_range(numbers);
                for (key, &number) in keys.iter_mut().zip(numbers) {
                    let is_low = number < *usual.start();
                    let is_high = number > *usual.end();
                    extend_key(key, (number < 0.0, number == 0.0, is_low, is_high));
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
                    extend_key(key, forms[&form(value)] < ROUTINE_ENTRIES);
                }
            }
        }
    }
}

/// Any number outside this is an outlier.
fn usual_range(numbers: &[f64]) -> RangeInclusive<f64> {
    let mut numbers = numbers.to_vec();
    let extremes = numbers.len() / EXTREME_SHARE;
    let last_usual = numbers.len() - 1 - extremes;
    let (_, &mut high, _) = numbers.select_nth_unstable_by(last_usual, f64::total_cmp);
    let (_, &mut low, _) = numbers.select_nth_unstable_by(extremes, f64::total_cmp);
    let margin = (high - low) * OUTLIER_SPREADS;

    let lowest = &mut numbers[..=extremes];
    lowest.sort_unstable_by(f64::total_cmp);
    let mut least = low - margin;
    for &[below, above] in lowest.array_windows() {
        if below > 0.0 && above >= below * OUTLIER_FACTOR {
            least = least.max(above);
        }
    }
    least..=high + margin
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::numbered;

    fn column(count: usize, template: &str) -> Column {
        Column::of(&numbered(count, template).lines().collect::<Vec<_>>())
    }

    #[test]
    fn few_numbers_are_states() {
        assert!(matches!(column(MOST_STATES, "#"), Column::States));
        assert!(matches!(column(MOST_STATES + 1, "#"), Column::Numbers(_)));
    }

    #[test]
    fn few_names_are_sources() {
        assert!(matches!(column(MOST_SOURCES, "web-#"), Column::States));
        assert!(matches!(column(MOST_SOURCES + 1, "web-#"), Column::Names));
    }

    #[test]
    fn a_tenth_at_each_end_does_not_widen_the_usual_range() {
        let range = |usual| usual_range(&[&vec![10.0; usual][..], &[20.0]].concat());
        assert_eq!(range(EXTREME_SHARE - 2), -5.0..=35.0);
        assert_eq!(range(EXTREME_SHARE - 1), 10.0..=10.0);
    }

    #[test]
    fn a_fivefold_step_sets_the_lowest_apart() {
        let is_usual =
            |lowest| usual_range(&[&[lowest, 50.0][..], &[900.0; 8]].concat()).contains(&lowest);
        assert!(is_usual(10.1));
        assert!(!is_usual(10.0));
    }

    #[test]
    fn only_a_few_gaps_are_named() {
        assert_eq!(gaps_in_count(&["1", "2", "3"]), "");
        assert_eq!(gaps_in_count(&["1", "7"]), " but not 2, 3, 4, 5, 6");
        assert_eq!(gaps_in_count(&["1", "8"]), " with gaps");
    }

    #[test]
    fn two_numbers_agree_if_less_than_a_quarter_differ() {
        assert!(mostly_agree(&[3.0; 5], &[3.0, 3.0, 3.0, 3.0, 2.0]));
        assert!(!mostly_agree(&[3.0; 4], &[3.0, 3.0, 3.0, 2.0]));
    }
}
