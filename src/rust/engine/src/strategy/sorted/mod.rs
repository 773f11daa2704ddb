//! Searches a small node by putting each of its columns in order.

mod network;

use std::cell::Cell;

use crate::criterion::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Key, Keys, LANES, Moment, Scorer, SortedCases,
};
use crate::data::{Bins, Row, Scale};
use crate::runtime::{Job, Result};
use crate::search::{BestSplit, Columns, Gap, Levels, Sweep};

/// Room that one node after another reuses. Allocating it would add a tenth to a small node.
#[derive(Default)]
struct Scratch {
    /// For each group of columns, end to end, a key per row.
    keys: Vec<Keys>,
    moments: Vec<Moment>,
    /// Per column. Empty if the scorer cannot scan several at once.
    known: Vec<Bounds>,
}

/// More keys than this are not kept, since R's own thread may be the one that holds them.
const MOST_KEPT_KEYS: usize = 1 << 15;

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

pub(super) struct SortedView<'a, S: Scorer> {
    bins: &'a Bins<'a>,
    scorer: &'a S,
    /// Both per index of a key.
    rows: &'a [Row],
    cases: Vec<S::Case>,
    total: S::Tally,
    scratch: Scratch,
}

impl<'a, S: Scorer> SortedView<'a, S> {
    pub fn new(
        bins: &'a Bins,
        rows: &'a [Row],
        scorer: &'a S,
        cases: Vec<S::Case>,
        job: &Job,
    ) -> Result<Self> {
        let (total, mut scratch) = (scorer.tally(cases.iter().copied()), SCRATCH.take());
        scratch.known.clear();
        job.phase("sorting", || network::sort(bins, rows, &mut scratch.keys, job))?;
        Ok(SortedView { bins, scorer, rows, cases, total, scratch })
    }

    /// Finds at once the peaks of all columns that lack no value, if the scorer allows.
    pub fn find_peaks(&mut self, min_rows: usize) {
        let (scorer, total, length) = (self.scorer, self.total.as_ref(), self.rows.len());
        let Some(moment) = scorer.moments(total).filter(|_| length >= 2 * min_rows) else { return };
        let Scratch { keys, moments, known } = &mut self.scratch;
        moments.clear();
        moments.extend(self.cases.iter().map(|&case| moment(case)));
        moments.resize(length.next_power_of_two(), [0.0; 2]);
        let (moments, columns) = (&moments[..], self.bins.data.columns());
        for (run, batch) in columns.chunks(BATCH_COLUMNS).enumerate() {
            let first = run * BATCH_COLUMNS;
            let keys = &keys[first / LANES * length..][..length];
            let has_peak = |lane: usize| {
                batch[lane].scale == Scale::Numeric
                    && Key::at(&keys[length - 1], first + lane).rank() != Key::MISSING
            };
            let mut peaks = None;
            known.extend((0..batch.len()).map(|lane| match has_peak(lane) {
                true => peaks.get_or_insert_with(|| {
                    scorer.peaks(total, &ColumnBatch { keys, run, moments, min_rows })
                })[lane],
                false => Bounds::below(f64::INFINITY),
            }));
        }
    }

    /// The keys that hold a column's values, but for the missing ones.
    #[inline(always)]
    fn keys(&self, column: usize) -> &[Keys] {
        let length = self.rows.len();
        let keys = &self.scratch.keys[column / LANES * length..][..length];
        let is_present = |keys: &Keys| Key::at(keys, column).rank() != Key::MISSING;
        if is_present(&keys[length - 1]) { keys } else { &keys[..keys.partition_point(is_present)] }
    }

    fn tally(&self, keys: &[Keys], column: usize) -> S::Tally {
        self.scorer.tally(keys.iter().map(|keys| self.cases[Key::at(keys, column).index()]))
    }

    #[inline(always)]
    fn value(&self, column: usize, key: Key) -> f64 {
        self.bins.value(column, self.rows[key.index()])
    }
}

impl<S: Scorer> Drop for SortedView<'_, S> {
    fn drop(&mut self) {
        if self.scratch.keys.len() <= MOST_KEPT_KEYS {
            SCRATCH.set(std::mem::take(&mut self.scratch));
        }
    }
}

impl<S: Scorer> Columns<S> for SortedView<'_, S> {
    #[inline(always)]
    fn scorer(&self) -> &S {
        self.scorer
    }

    #[inline(always)]
    fn total(&self) -> &[f64] {
        self.total.as_ref()
    }

    #[inline(always)]
    fn present(&self, column: usize) -> Option<S::Tally> {
        let keys = self.keys(column);
        (keys.len() < self.rows.len()).then(|| self.tally(keys, column))
    }

    #[inline(always)]
    fn known_bounds(&self) -> &[Bounds] {
        &self.scratch.known
    }

    #[inline(always)]
    fn bounds(&self, column: usize, present: &[f64], min_rows: usize) -> Bounds {
        let (keys, lane) = (self.keys(column), column % LANES);
        if Key::at(&keys[min_rows - 1], lane) == Key::at(&keys[keys.len() - min_rows], lane) {
            return Bounds::below(f64::NEG_INFINITY);
        }
        match self.scratch.known.get(column) {
            Some(&known) if keys.len() == self.rows.len() => known,
            _ => {
                self.scorer.peak(present, &SortedCases { keys, lane, cases: &self.cases, min_rows })
            }
        }
    }

    #[inline]
    fn sweep(&self, column: usize, best_split: &mut BestSplit<S>) -> Result<Option<Gap<f64>>> {
        let mut sweep = Sweep::new(best_split);
        for key in self.keys(column).iter().map(|keys| Key::at(keys, column)) {
            sweep.row(key, self.cases[key.index()]);
        }
        let value = |key| self.value(column, key);
        Ok(sweep.gap.map(|gap| Gap { low: value(gap.low), high: value(gap.high) }))
    }

    fn levels(&self, column: usize, levels: &mut Levels) {
        levels.reset(self.bins.columns[column].sole_values.len().min(self.rows.len()));
        let key = |keys: &Keys| Key::at(keys, column);
        for run in self.keys(column).chunk_by(|a, b| key(a) == key(b)) {
            let code = self.value(column, key(&run[0])) as u32;
            levels.push(code, self.tally(run, column).as_ref());
        }
    }
}
