//! Gives every value a two-byte code, once for all trees: its bin, and its place in that bin.
//!
//! Codes answer nearly every question without a look at a value. They are laid out in two ways.
//! By column, 64 rows' bins fill a cache line and are tested at once. By row, one load gives the
//! codes of a group of columns, however scattered a node's rows are.

mod coder;
mod edges;

use coder::Coder;
use multiversion::multiversion;

use super::bitmask::BLOCK;
use super::{Predictors, Row, sorted};
use crate::runtime::{Job, Result, try_zeros};

/// A value's bin, and below that its place in the bin. Codes order as their values do, though
/// different values can share one. Missing values have the bin after the last.
pub(crate) type Code = u16;

/// The columns whose codes lie together.
pub(crate) const GROUP: usize = 8;
/// The number of places in a bin.
pub(crate) const PLACES: usize = 256;
/// The most bins for a column's values. One more holds its missing values.
const MOST_BINS: usize = 255;
/// The rows in one piece of parallel work.
const CHUNK_ROWS: usize = 1 << 15;
/// The codes of this many rows stay in the fastest cache while column follows column.
const TILE_ROWS: usize = 512;
/// Up to this many rows, sorting a column that repeats its values repays itself in small nodes.
const MOST_RANKED_ROWS: usize = 2048;

#[inline(always)]
fn code_of(bin: u8, place: u8) -> Code {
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
    /// Each row's bin, by block.
    pub blocks: Vec<[u8; BLOCK]>,
    /// Per bin, its value if it can hold only one.
    pub sole_values: Vec<Option<f64>>,
    /// Per bin, a value above all in the earlier bins, and above none in this one.
    lows: Vec<f64>,
    pub has_missing: bool,
    /// Whether rows that share a code are known to share a value.
    pub codes_are_ranks: bool,
}

impl ColumnBins {
    /// The bin of missing values.
    pub fn missing(&self) -> u8 {
        self.sole_values.len() as u8
    }

    /// The one bin whose values may lie on either side of `cut`.
    pub fn bin_at(&self, cut: f64) -> u8 {
        self.lows.partition_point(|&low| low <= cut).saturating_sub(1) as u8
    }
}

/// The predictors with their codes.
pub(crate) struct Bins<'a> {
    pub data: &'a Predictors<'a>,
    pub columns: Vec<ColumnBins>,
    /// For each group of columns, each row's codes.
    pub groups: Vec<Vec<[Code; GROUP]>>,
    /// Where each column's bins start in a table of all, and where the last one's end.
    pub starts: Vec<usize>,
}

impl<'a> Bins<'a> {
    pub fn new(data: &'a Predictors<'a>, job: &Job) -> Result<Self> {
        let firsts = (0..data.columns().len()).step_by(GROUP);
        let coded = job.map_if(true, firsts, |first| code_group(data, first, job))?;
        let (groups, columns): (Vec<_>, Vec<_>) = coded.into_iter().unzip();
        let columns = Vec::from_iter(columns.into_iter().flatten());
        let mut starts = vec![0];
        for (position, column) in columns.iter().enumerate() {
            starts.push(starts[position] + column.sole_values.len() + 1);
        }
        Ok(Bins { data, columns, groups, starts })
    }

    pub fn has_missing(&self) -> bool {
        self.columns.iter().any(|column| column.has_missing)
    }

    /// The number of bins in all columns together.
    pub fn count(&self) -> usize {
        self.starts[self.columns.len()]
    }

    /// Gives each row's code in a column.
    #[inline(always)]
    pub fn codes(&self, column: usize) -> impl Fn(Row) -> Code {
        let group = &self.groups[column / GROUP][..];
        move |row| group[row as usize][column % GROUP]
    }

    /// A value that is not missing. Its bin is asked first, since the data are seldom in cache.
    #[inline(always)]
    pub fn value(&self, column: usize, row: Row) -> f64 {
        let sole = self.columns[column].sole_values[bin_of(self.codes(column)(row))];
        sole.unwrap_or_else(|| self.data.columns()[column].values.get(row))
    }
}

/// Codes the group of columns that starts at `first`.
fn code_group(
    data: &Predictors,
    first: usize,
    job: &Job,
) -> Result<(Vec<[Code; GROUP]>, Vec<ColumnBins>)> {
    let (rows, columns) = (data.rows(), &data.columns()[first..]);
    let columns = &columns[..columns.len().min(GROUP)];
    let is_large = rows > 4 * TILE_ROWS;
    let coders = job.map_if(is_large, columns.iter(), |column| Ok(Coder::new(column, rows)))?;

    let mut codes = try_zeros::<[Code; GROUP]>(rows)?;
    let chunks = codes.chunks_mut(CHUNK_ROWS).enumerate();
    let used = job.map_if(is_large, chunks, |(number, codes)| {
        let mut used = [[false; 256]; GROUP];
        for (first, tile) in
            (number * CHUNK_ROWS..).step_by(TILE_ROWS).zip(codes.chunks_mut(TILE_ROWS))
        {
            for (lane, (coder, used)) in coders.iter().zip(&mut used).enumerate() {
                coder.code_tile(first, tile, lane, used);
            }
        }
        Ok(used)
    })?;

    // Only now is it known which bins are empty. The others are numbered afresh.
    let (mut numbers, mut all) = ([[0; 256]; GROUP], Vec::new());
    for (lane, coder) in coders.iter().enumerate() {
        let is_used = |bin: usize| used.iter().any(|chunk| chunk[lane][bin]);
        let (mut sole_values, mut lows) = (Vec::new(), Vec::new());
        for (bin, (low, sole)) in coder.bins().enumerate().filter(|&(bin, _)| is_used(bin)) {
            numbers[lane][bin] = lows.len() as u8;
            lows.push(low);
            sole_values.push(sole);
        }
        numbers[lane][MOST_BINS] = lows.len() as u8;
        all.push(ColumnBins {
            blocks: try_zeros(rows.div_ceil(BLOCK))?,
            codes_are_ranks: sole_values.iter().all(Option::is_some),
            has_missing: is_used(MOST_BINS),
            sole_values,
            lows,
        });
    }
    let mut by_column = Vec::from_iter(
        all.iter_mut().map(|column| column.blocks.as_flattened_mut().chunks_mut(CHUNK_ROWS)),
    );
    let chunks = codes
        .chunks_mut(CHUNK_ROWS)
        .map(|codes| (codes, Vec::from_iter(by_column.iter_mut().filter_map(Iterator::next))));
    job.map_if(is_large, chunks, |(codes, mut bins)| {
        renumber(codes, &mut bins, &numbers);
        Ok(())
    })?;

    for (lane, bins) in all.iter_mut().enumerate() {
        if rows <= MOST_RANKED_ROWS && coders[lane].repeats_values && !bins.codes_are_ranks {
            let values = Vec::from_iter((0..rows as Row).map(|row| columns[lane].values.get(row)));
            bins.codes_are_ranks = place_by_rank(&values, &mut codes, lane);
        }
    }
    Ok((codes, all))
}

/// Gives the codes their bins' final `numbers`, and copies those to each column's `bins`.
#[multiversion(targets("x86_64+avx2"))]
fn renumber(codes: &mut [[Code; GROUP]], bins: &mut [&mut [u8]], numbers: &[[u8; 256]; GROUP]) {
    for (first, tile) in (0..).step_by(TILE_ROWS).zip(codes.chunks_mut(TILE_ROWS)) {
        for (lane, (bins, numbers)) in bins.iter_mut().zip(numbers).enumerate() {
            for (codes, bin) in tile.iter_mut().zip(&mut bins[first..]) {
                *bin = numbers[bin_of(codes[lane])];
                codes[lane] = code_of(*bin, place_of(codes[lane]) as u8);
            }
        }
    }
}

/// Spreads each bin's distinct values over its places. Says whether all got one of their own.
fn place_by_rank(values: &[f64], codes: &mut [[Code; GROUP]], lane: usize) -> bool {
    let ascending = sorted(values).into_iter().take_while(|entry| !entry.is_missing());
    let ascending = Vec::from_iter(ascending.map(|entry| {
        (bin_of(codes[entry.position as usize][lane]), entry.position as usize, entry.rank as usize)
    }));
    let mut are_apart = true;
    for run in ascending.chunk_by(|a, b| a.0 == b.0) {
        let (lowest, distinct) = (run[0].2, run[run.len() - 1].2 - run[0].2 + 1);
        are_apart &= distinct <= PLACES;
        for &(bin, row, rank) in run {
            codes[row][lane] = code_of(bin as u8, ((rank - lowest) * PLACES / distinct) as u8);
        }
    }
    are_apart
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Table;

    #[test]
    fn codes_follow_the_values_and_sole_values_are_true() {
        for (seed, rows) in (0..30).map(|seed| (seed, [1500, 3000][seed as usize % 2])) {
            let table = Table::random(seed, rows);
            let data = table.predictors();
            let all = Bins::new(&data, &Job::default()).unwrap();
            for (column, bins) in all.columns.iter().enumerate() {
                let values = data.columns()[column].values;
                let pair = |row| (values.get(row), all.codes(column)(row));
                let mut coded = Vec::from_iter((0..rows as Row).map(pair));
                for (&(value, code), &bin) in coded.iter().zip(bins.blocks.as_flattened()) {
                    assert_eq!(bin_of(code), usize::from(bin));
                    match bins.sole_values.get(bin_of(code)) {
                        Some(sole) => assert!(!value.is_nan() && sole.is_none_or(|v| v == value)),
                        None => assert!(value.is_nan() && bins.has_missing),
                    }
                }
                coded.retain(|(value, _)| !value.is_nan());
                coded.sort_by(|a, b| a.0.total_cmp(&b.0));
                let may_share = |a: f64, b: f64| a == b || !bins.codes_are_ranks;
                assert!(coded.is_sorted_by(|a, b| {
                    (a.1 == b.1 && may_share(a.0, b.0)) || (a.1 < b.1 && a.0 < b.0)
                }));

                for cut in coded.iter().step_by(97).flat_map(|&(at, _)| [at, at + 0.5, at - 1e-9]) {
                    let doubtful = usize::from(bins.bin_at(cut));
                    let mut certain = coded.iter().filter(|&&(_, code)| bin_of(code) != doubtful);
                    assert!(
                        certain.all(|&(value, code)| (value < cut) == (bin_of(code) < doubtful))
                    );
                }
            }
        }
    }
}
