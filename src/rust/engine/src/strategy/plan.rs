//! Every choice of how to do the work. None changes a split, and none depends on the threads.

use crate::criterion::Key;
use crate::data::Bins;

/// Less work than this, in values read, is not worth offering to another thread.
const LEAST_PARALLEL_VALUES: usize = 1 << 13;
/// More bins than this add little to the cost of a histogram, since they are judged in groups.
const MOST_ROWS_PER_LANE: usize = 48;
/// Beyond this ratio of weights, the least is lost in a sum from which the greatest is subtracted.
const MOST_SUBTRACTED: f64 = 1e9;
/// A histogram is kept for other trees if its node has one row in this many.
const CACHED_SHARE: usize = 32;

/// How a node's rows are laid out for its search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// As a tally per bin. Its cost is mostly fixed, and children can inherit it.
    Histogram,
    /// In the order of each column.
    Sorted,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Plan {
    rows: usize,
    columns: usize,
    /// The rows, per lane of a tally, above which a histogram repays its fixed cost.
    pub histogram_rows: usize,
    /// Lanes that count as well: without factors, the sorted search is all in vectors.
    lanes_for_numbers: usize,
    /// Whether a histogram may be what remains of a larger one.
    pub subtracts: bool,
    /// How many times the usual rounding a gain may have. A light side is what remains of the whole
    /// without a heavy one, so very uneven weights cost it digits.
    pub doubt: f64,
    /// Whether most columns are complete, so that one surrogate is likely to place every row.
    pub seldom_lacks_values: bool,
}

impl Plan {
    /// `amounts` are the weights and exposures that tallies will sum.
    pub fn new<'a>(bins: &Bins, amounts: impl Iterator<Item = &'a [f64]>) -> Plan {
        let columns = bins.columns.len();
        let unevenness = amounts.map(unevenness).fold(1.0, f64::max);
        Plan {
            rows: bins.data.rows(),
            columns,
            histogram_rows: (bins.count() / columns.max(1)).min(MOST_ROWS_PER_LANE),
            lanes_for_numbers: if bins.data.has_factor() { 0 } else { 6 },
            seldom_lacks_values: 2 * bins.columns.iter().filter(|own| own.has_missing).count()
                < columns,
            subtracts: unevenness <= MOST_SUBTRACTED,
            doubt: (unevenness / 100.0).clamp(1.0, 1e30),
        }
    }

    /// The layout for a node whose tallies have this many `lanes`.
    pub fn layout(&self, rows: usize, lanes: usize) -> Layout {
        let is_large = rows > Key::MOST_CASES
            || rows > self.histogram_rows.saturating_mul(lanes + self.lanes_for_numbers);
        if is_large { Layout::Histogram } else { Layout::Sorted }
    }

    /// Whether a scan of several columns at once, which rounds in its own way, can be trusted.
    pub fn scans_in_batches(&self) -> bool {
        self.doubt <= 1e5
    }

    /// Whether to keep a node's histogram, for other trees to start from.
    pub fn caches(&self, rows: usize, lanes: usize) -> bool {
        rows * CACHED_SHARE >= self.rows && self.layout(rows / 2, lanes) == Layout::Histogram
    }

    /// Whether work on all columns of this many rows is worth another thread.
    pub fn is_parallel(&self, rows: usize) -> bool {
        rows * self.columns >= LEAST_PARALLEL_VALUES
    }
}

/// The greatest of some amounts over the least that is positive.
fn unevenness(amounts: &[f64]) -> f64 {
    let extremes = |(least, most): (f64, f64), &amount: &f64| {
        (if amount > 0.0 && amount < least { amount } else { least }, most.max(amount))
    };
    let (least, most) = amounts.iter().fold((f64::MAX, 0.0), extremes);
    most / least
}
