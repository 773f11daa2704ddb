//! Gives every value a two-byte code, once for all trees: its bin, and its place in that bin.
//!
//! Codes answer nearly every question without a look at a value. They are laid out in two ways.
//! By column, 64 rows' bins fill a cache line and are tested at once. By row, one cache line gives
//! the codes of 32 columns, however scattered a node's rows are.

mod coder;
mod edges;
mod panel;
mod whole;

pub(crate) use panel::{GroupCodes, Panel};

use super::bitmask::BLOCK;
use super::{Predictors, Row};
use crate::runtime::{Job, Result};

/// A value's bin, and below that its place in the bin. Codes order as their values do, though
/// different values can share one. Missing values have the bin after the last.
pub(crate) type Code = u16;

/// The columns whose codes are read as one vector.
pub(crate) const GROUP: usize = 8;
/// The columns whose codes for a row lie together.
pub(crate) const PANEL: usize = 32;
/// The number of places in a bin.
pub(crate) const PLACES: usize = 256;
/// The most bins for a column's values. One more holds its missing values.
const MOST_BINS: usize = 255;
/// The values that are coded in one go.
const TILE_ROWS: usize = 512;

#[inline(always)]
fn code_of(bin: u8, place: u8) -> Code {
    Code::from_le_bytes([place, bin])
}

#[inline(always)]
pub(crate) fn bin_of(code: Code) -> usize {
    usize::from(code) / PLACES
}

/// The bins of one column. None is empty in the data as a whole.
pub(crate) struct ColumnBins {
    /// Each row's bin, by block.
    pub blocks: Vec<[u8; BLOCK]>,
    /// Each row's place in its bin.
    pub places: Vec<u8>,
    /// Per bin, its value if it holds only one.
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
    pub panels: Vec<Panel>,
    /// Where each column's bins start in a table of all, and where the last one's end.
    pub starts: Vec<usize>,
}

impl<'a> Bins<'a> {
    pub fn new(data: &'a Predictors<'a>, job: &Job) -> Result<Self> {
        let firsts = (0..data.columns().len()).step_by(PANEL);
        let coded = job.map_if(true, firsts, |first| panel::code(data, first, job))?;
        let (panels, columns): (Vec<_>, Vec<_>) = coded.into_iter().unzip();
        let columns = Vec::from_iter(columns.into_iter().flatten());
        let mut starts = vec![0];
        for (position, column) in columns.iter().enumerate() {
            starts.push(starts[position] + column.sole_values.len() + 1);
        }
        Ok(Bins { data, columns, panels, starts })
    }

    pub fn has_missing(&self) -> bool {
        self.columns.iter().any(|column| column.has_missing)
    }

    /// The number of bins in all columns together.
    pub fn count(&self) -> usize {
        self.starts[self.columns.len()]
    }

    /// The codes of the group that holds a column.
    #[inline(always)]
    pub fn group_of(&self, column: usize) -> GroupCodes<'_> {
        self.panels[column / PANEL].group(column % PANEL / GROUP)
    }

    /// Gives each row's code in a column.
    #[inline(always)]
    pub fn codes(&self, column: usize) -> impl Fn(Row) -> Code {
        let group = self.group_of(column);
        move |row| group.of(row)[column % GROUP]
    }

    /// A value that is not missing. Its bin is asked first, since the data are seldom in cache.
    #[inline(always)]
    pub fn value(&self, column: usize, row: Row) -> f64 {
        let sole = self.columns[column].sole_values[bin_of(self.codes(column)(row))];
        sole.unwrap_or_else(|| self.data.columns()[column].values.get(row))
    }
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
