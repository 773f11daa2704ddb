//! Gives every value a two-byte code, once for all trees: its bin, and its place in that bin.
//!
//! Bins are ranges of values that hold similar numbers of rows. They only guide the search, so
//! any edges give the same trees, and edges from a sample will do. A value that is common gets a
//! bin to itself, since such a bin never has to be looked into.

use std::ops::Range;

use super::finder::{Finder, Ruler};
use crate::data::bitmask::scattered;
use crate::data::{Column, Numbering, Values, sorted};

/// The most bins for a column's values. One more holds its missing values.
pub(crate) const MOST_BINS: usize = 255;
/// Small data get fewer bins, down to this many: a walk over the bins would cost more than it
/// saves.
const LEAST_BINS: usize = 64;
const ROWS_PER_BIN: usize = 64;
const SAMPLE_ROWS: usize = 2048;
/// A value's bin, and below that which of the bin's equal-width parts holds it. Codes order as
/// their values do, though different values can share one. Missing values have the bin after the
/// last.
pub(crate) type Code = u16;

/// The number of places in a bin.
pub(crate) const PLACES: usize = 256;

#[inline(always)]
pub(crate) fn code_of(bin: u8, place: u8) -> Code {
    Code::from_le_bytes([place, bin])
}

#[inline(always)]
pub(crate) fn bin_of(code: Code) -> usize {
    usize::from(code) / PLACES
}

#[inline(always)]
pub(crate) fn place_of(code: Code) -> usize {
    usize::from(code) % PLACES
}

/// The bins of one column. None is empty in the data as a whole.
pub(crate) struct ColumnBins {
    /// Per item.
    pub codes: Vec<Code>,
    /// Per bin, its value if it can hold only one.
    pub sole_values: Vec<Option<f64>>,
    rulers: Vec<Ruler>,
    /// The codes of the longest run of such bins.
    pub sole_codes: Range<Code>,
    pub has_missing: bool,
}

impl ColumnBins {
    pub fn new(column: &Column, rows: usize, numbering: &Numbering) -> ColumnBins {
        let values = column.values;
        // The least value that the column could hold above a given one.
        let successor = |value: f64| match values {
            Values::Real(_) => value.next_up(),
            Values::Integer(_) => value + 1.0,
        };
        let sample = sample(values, rows);
        let edges = match column.scale.levels() {
            Some(levels) if levels as usize + 2 <= MOST_BINS => {
                (1..=levels + 1).map(f64::from).collect()
            }
            _ => edges(&sample, (rows / ROWS_PER_BIN).clamp(LEAST_BINS, MOST_BINS), successor),
        };
        let finder = Finder::new(&edges, &sample);
        let mut is_used = [false; 256];
        let mut codes = numbering.arrange(rows, |row| {
            let code = finder.code(values.get(row));
            is_used[bin_of(code)] = true;
            code
        });

        let (mut renumbered, mut sole_values, mut rulers) = ([0; 256], Vec::new(), Vec::new());
        for bin in (0..=edges.len()).filter(|&bin| is_used[bin]) {
            renumbered[bin] = sole_values.len() as u8;
            let low = bin.checked_sub(1).map(|edge| edges[edge]);
            let high = edges.get(bin).copied().unwrap_or(f64::INFINITY);
            let is_sole = |&low: &f64| successor(low) == high && low != f64::MAX;
            sole_values.push(low.filter(is_sole));
            rulers.push(finder.rulers[bin]);
        }
        renumbered[MOST_BINS] = sole_values.len() as u8;
        if (0..256).any(|bin| is_used[bin] && usize::from(renumbered[bin]) != bin) {
            for code in &mut codes {
                *code = code_of(renumbered[bin_of(*code)], place_of(*code) as u8);
            }
        }
        let (mut sole_codes, mut start) = (0..0, 0);
        for run in sole_values.split(Option::is_none) {
            let codes = (start * PLACES) as Code..((start + run.len()) * PLACES) as Code;
            if codes.len() > sole_codes.len() {
                sole_codes = codes;
            }
            start += run.len() + 1;
        }
        ColumnBins { codes, sole_values, rulers, sole_codes, has_missing: is_used[MOST_BINS] }
    }

    pub fn missing_code(&self) -> Code {
        code_of(self.sole_values.len() as u8, 0)
    }

    /// The codes, at most one, whose values may lie on either side of `cut`. Those of all lower
    /// codes lie below it, and those of all higher ones do not.
    pub fn codes_at(&self, cut: f64) -> Range<Code> {
        let bin = self.rulers.partition_point(|ruler| ruler.low <= cut).saturating_sub(1);
        let code = code_of(bin as u8, self.rulers[bin].place(cut));
        match self.sole_values[bin] {
            Some(value) if value < cut => code + 1..code + 1,
            Some(_) => code..code,
            None => code..code + 1,
        }
    }
}

/// Some of a column's values, ascending.
fn sample(values: Values, rows: usize) -> Vec<f64> {
    let drawn = scattered(rows, SAMPLE_ROWS.min(rows / 4 + 1)).map(|row| values.get(row));
    let drawn: Vec<f64> = drawn.filter(|value| !value.is_nan()).collect();
    let order = sorted(&drawn);
    order.iter().map(|entry| drawn[entry.position as usize]).collect()
}

/// The least value of each bin but the first, ascending.
fn edges(sample: &[f64], bins: usize, successor: impl Fn(f64) -> f64) -> Vec<f64> {
    let runs = || sample.chunk_by(|a, b| a == b);
    let few_values = 2 * runs().count() < bins;
    // A common value takes two edges, and so must fill two shares.
    let share = sample.len().div_ceil(bins - 1).max(2);
    let (mut edges, mut since_edge) = (Vec::new(), 0);
    for run in runs() {
        if few_values || run.len() >= 2 * share {
            edges.extend([run[0], successor(run[0])]);
            since_edge = 0;
        } else {
            if since_edge >= share {
                edges.push(run[0]);
                since_edge = 0;
            }
            since_edge += run.len();
        }
    }
    edges.dedup();
    edges.truncate(MOST_BINS - 1);
    edges
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Table;

    #[test]
    fn codes_follow_the_values_and_sole_values_are_true() {
        for seed in 0..40 {
            let table = Table::random(seed, 1500);
            for column in table.predictors().columns() {
                let bins = ColumnBins::new(column, 1500, &Numbering::default());
                let mut coded = Vec::from_iter(
                    (0..)
                        .map(|row| column.values.get(row))
                        .take(1500)
                        .zip(bins.codes.iter().copied()),
                );
                for &(value, code) in &coded {
                    match bins.sole_values.get(bin_of(code)) {
                        Some(sole) => assert!(!value.is_nan() && sole.is_none_or(|v| v == value)),
                        None => assert!(value.is_nan()),
                    }
                }
                coded.retain(|(value, _)| !value.is_nan());
                coded.sort_by(|a, b| a.0.total_cmp(&b.0));

                assert!(coded.is_sorted_by(|a, b| a.1 == b.1 || (a.1 < b.1 && a.0 < b.0)));
                let cuts = coded.iter().step_by(97).flat_map(|&(at, _)| [at, at + 0.5, at - 1e-9]);
                for cut in cuts {
                    let doubtful = bins.codes_at(cut);
                    let mut certain = coded.iter().filter(|(_, code)| !doubtful.contains(code));
                    assert!(certain.all(|&(value, code)| (value < cut) == (code < doubtful.start)));
                }
            }
        }
    }
}
