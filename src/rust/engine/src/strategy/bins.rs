//! Gives every value a two-byte code, once for all trees: its bin, and its place in that bin.
//!
//! Bins are ranges of values that hold similar numbers of rows. They only guide the search, so
//! any edges give the same trees, and edges from a sample will do. A value that is common gets a
//! bin to itself, since such a bin never has to be looked into.

use super::histogram::TILE_COLUMNS;
use crate::{Column, Job, Predictors, Result, Row, Values};

/// The most bins for a column's values. One more holds its missing values.
const MOST_BINS: usize = 255;
const SAMPLE_ROWS: usize = 2048;
/// The size of the table that guesses a value's bin.
const CELLS: usize = 2048;
const TRANSPOSE_ROWS: usize = 2048;

/// Codes order as their values do, though different values can share one.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(2))]
pub(super) struct Code {
    /// Which of the bin's equal-width parts holds the value.
    pub place: u8,
    /// Missing values have the bin after the last.
    pub bin: u8,
}

impl Code {
    pub const PLACES: usize = 256;

    #[inline(always)]
    pub fn key(self) -> u16 {
        u16::from_le_bytes([self.place, self.bin])
    }
}

/// The bins of one column. None is empty in the data as a whole.
pub(super) struct ColumnBins {
    /// Per row.
    pub codes: Vec<Code>,
    /// Per bin, its value if it can hold only one.
    pub sole_values: Vec<Option<f64>>,
    pub are_all_sole: bool,
    pub has_missing: bool,
}

pub(crate) struct Bins {
    pub(super) columns: Vec<ColumnBins>,
    /// The bins again, row by row: a histogram reads a tile's worth at once, so that much
    /// padding follows the last row.
    pub(super) by_row: Vec<u8>,
    /// The mean number of bins in a column, on which the cost of a histogram depends.
    pub(crate) per_column: usize,
}

impl Bins {
    pub const BYTES_PER_VALUE: usize = size_of::<Code>() + 1;

    pub fn new(data: &Predictors, job: &Job) -> Result<Bins> {
        let columns =
            job.map(data.columns().iter(), |column| Ok(ColumnBins::new(column, data.rows())))?;
        let width = columns.len();
        let mut by_row = vec![0; data.rows() * width + TILE_COLUMNS];
        let blocks =
            by_row[..data.rows() * width].chunks_mut(TRANSPOSE_ROWS * width.max(1)).enumerate();
        job.map(blocks, |(block, codes)| {
            for (position, column) in columns.iter().enumerate() {
                let source = &column.codes[block * TRANSPOSE_ROWS..];
                for (row, &code) in codes.chunks_exact_mut(width).zip(source) {
                    row[position] = code.bin;
                }
            }
            Ok(())
        })?;
        let count: usize = columns.iter().map(|column| column.sole_values.len() + 1).sum();
        Ok(Bins { columns, by_row, per_column: count / width.max(1) })
    }
}

impl ColumnBins {
    fn new(column: &Column, rows: usize) -> ColumnBins {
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
            _ => edges(&sample, successor),
        };
        let finder = Finder::new(&edges, &sample);
        let mut is_used = [false; 256];
        let mut code = |value| {
            let code = finder.code(value);
            is_used[usize::from(code.bin)] = true;
            code
        };
        let mut codes: Vec<Code> = (0..rows as Row).map(|row| code(values.get(row))).collect();

        let (mut renumbered, mut sole_values) = ([0; 256], Vec::new());
        for bin in (0..=edges.len()).filter(|&bin| is_used[bin]) {
            renumbered[bin] = sole_values.len() as u8;
            let low = bin.checked_sub(1).map(|edge| edges[edge]);
            let high = edges.get(bin).copied().unwrap_or(f64::INFINITY);
            let is_sole = |&low: &f64| successor(low) == high && low != f64::MAX;
            sole_values.push(low.filter(is_sole));
        }
        renumbered[MOST_BINS] = sole_values.len() as u8;
        codes.iter_mut().for_each(|code| code.bin = renumbered[usize::from(code.bin)]);
        let are_all_sole = sole_values.iter().all(Option::is_some);
        ColumnBins { codes, sole_values, are_all_sole, has_missing: is_used[MOST_BINS] }
    }
}

/// Some of a column's values, ascending. The stride is irrational, so no period in the rows aliases.
fn sample(values: Values, rows: usize) -> Vec<f64> {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9;
    let row = |i: u64| (((i * GOLDEN_RATIO) as u32 as u64 * rows as u64) >> 32) as Row;
    let drawn = (0..SAMPLE_ROWS.min(rows / 4 + 1) as u64).map(|i| values.get(row(i)));
    let drawn: Vec<f64> = drawn.filter(|value| !value.is_nan()).collect();
    let order = super::sort::sorted(&drawn);
    order.iter().map(|entry| drawn[entry.item as usize]).collect()
}

/// The least value of each bin but the first, ascending.
fn edges(sample: &[f64], successor: impl Fn(f64) -> f64) -> Vec<f64> {
    let runs = || sample.chunk_by(|a, b| a == b);
    let few_values = 2 * runs().count() < MOST_BINS;
    // A common value takes two edges, and so must fill two shares.
    let share = sample.len().div_ceil(MOST_BINS - 1).max(2);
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

/// Finds a value's bin. A table over equal-width cells narrows it down to one of three, except
/// where edges crowd.
struct Finder<'a> {
    edges: &'a [f64],
    /// The edges, followed by values that no comparison passes.
    padded: [f64; 260],
    origin: f64,
    cells_per_unit: f64,
    /// Per cell, the number of edges in earlier cells.
    earlier: [u8; CELLS],
    /// Per bin, its low end and the places per unit above that.
    scales: [(f64, f64); 256],
}

impl<'a> Finder<'a> {
    fn new(edges: &'a [f64], sample: &[f64]) -> Self {
        let mut finite = edges.iter().copied().filter(|edge| edge.is_finite());
        let origin = finite.next().unwrap_or(0.0);
        let span = finite.next_back().map_or(1.0, |last| last - origin);
        let mut finder = Finder {
            edges,
            padded: [f64::NAN; 260],
            origin,
            cells_per_unit: (CELLS as f64 / span).clamp(f64::MIN_POSITIVE, f64::MAX),
            earlier: [0; CELLS],
            scales: [(0.0, 0.0); 256],
        };
        finder.padded[..edges.len()].copy_from_slice(edges);
        let lows = sample.first().into_iter().chain(edges);
        let highs = edges.iter().chain(sample.last());
        for (scale, (&low, &high)) in finder.scales.iter_mut().zip(lows.zip(highs)) {
            if low < high && low.next_up() < high {
                *scale = (low, Code::PLACES as f64 / (high - low));
            }
        }
        let mut next = 0;
        for (count, &edge) in edges.iter().enumerate() {
            let end = finder.cell(edge) + 1;
            finder.earlier[next..end].fill(count as u8);
            next = end;
        }
        finder.earlier[next..].fill(edges.len() as u8);
        finder
    }

    #[inline(always)]
    fn cell(&self, value: f64) -> usize {
        (((value - self.origin) * self.cells_per_unit) as u32 as usize).min(CELLS - 1)
    }

    #[inline(always)]
    fn code(&self, value: f64) -> Code {
        let first = usize::from(self.earlier[self.cell(value)]);
        let passes = |edge: usize| value >= self.padded[first + edge];
        let bin = if passes(2) {
            self.edges.partition_point(|&edge| edge <= value)
        } else {
            first + usize::from(passes(0)) + usize::from(passes(1))
        };
        let bin = (if value.is_nan() { MOST_BINS } else { bin }) as u8;
        let (low, places_per_unit) = self.scales[usize::from(bin)];
        let place = ((value - low) * places_per_unit) as u8;
        Code { bin, place }
    }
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
                let bins = ColumnBins::new(column, 1500);
                let mut coded = Vec::from_iter(
                    (0..).map(|row| column.values.get(row)).take(1500).zip(bins.codes),
                );
                for &(value, code) in &coded {
                    match bins.sole_values.get(usize::from(code.bin)) {
                        Some(sole) => assert!(!value.is_nan() && sole.is_none_or(|v| v == value)),
                        None => assert!(value.is_nan()),
                    }
                }
                coded.retain(|(value, _)| !value.is_nan());
                coded.sort_by(|a, b| a.0.total_cmp(&b.0));
                let coded = Vec::from_iter(coded.iter().map(|&(value, code)| (value, code.key())));
                assert!(coded.is_sorted_by(|a, b| a.1 == b.1 || (a.1 < b.1 && a.0 < b.0)));
            }
        }
    }
}
