//! Searches a node whose columns are in order.

mod network;
mod presorted;

pub(super) use network::Sorter;
pub(crate) use presorted::{Orders, Presorted};

use crate::criterion::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Key, Keys, LANES, Moment, Scorer, SortedCases,
};
use crate::data::{Predictors, Scale};
use crate::search::{BestSplit, Columns, Gap, Levels, Sweep};

/// The orders of a node's cases in some columns.
#[derive(Clone, Copy)]
pub(super) struct Sorted<'a, F> {
    pub data: &'a Predictors<'a>,
    pub columns: &'a [usize],
    /// For each group of columns, end to end, `length` keys.
    pub keys: &'a [Keys],
    pub length: usize,
    /// Gives the value in a column for a key's index.
    pub value: F,
}

/// Room for the peaks of a node's columns, which one node after another reuses.
#[derive(Default)]
pub(super) struct Peaks {
    moments: Vec<Moment>,
    /// Per column.
    bounds: Vec<Bounds>,
}

pub(super) struct SortedLists<'a, S: Scorer, F> {
    sorted: Sorted<'a, F>,
    scorer: &'a S,
    /// Per index.
    cases: &'a [S::Case],
    total: S::Tally,
    /// Per column. Empty if the scorer cannot scan several at once.
    known: &'a [Bounds],
}

impl<'a, S: Scorer, F: Fn(usize, usize) -> f64> SortedLists<'a, S, F> {
    /// `indices` are those of the cases that the keys list.
    #[inline(always)]
    pub fn new(
        sorted: Sorted<'a, F>,
        scorer: &'a S,
        cases: &'a [S::Case],
        indices: impl Iterator<Item = usize>,
    ) -> Self {
        let total = scorer.tally(indices.map(|index| cases[index]));
        SortedLists { sorted, scorer, cases, total, known: &[] }
    }

    /// Finds at once the peaks of all columns that lack no value, if the scorer allows.
    #[inline(always)]
    pub fn find_peaks(
        &mut self,
        indices: impl Iterator<Item = usize>,
        min_rows: usize,
        Peaks { moments, bounds }: &'a mut Peaks,
    ) {
        let Sorted { data, columns, keys, length, .. } = self.sorted;
        let (scorer, total) = (self.scorer, self.total.as_ref());
        let Some(moment) = scorer.moments(total).filter(|_| length >= 2 * min_rows) else { return };
        moments.resize(moments.len().max(self.cases.len().next_power_of_two()), [0.0; 2]);
        indices.for_each(|index| moments[index] = moment(self.cases[index]));
        bounds.clear();
        for first in (0..columns.len()).step_by(BATCH_COLUMNS) {
            let keys = &keys[first / LANES * length..][..length];
            bounds.extend(scorer.peaks(
                total,
                &ColumnBatch { keys, run: first / BATCH_COLUMNS, moments, min_rows },
            ));
        }
        bounds.truncate(columns.len());
        for (position, (known, &column)) in bounds.iter_mut().zip(columns).enumerate() {
            let last = Key::at(&keys[position / LANES * length + length - 1], position);
            if last.rank() == Key::MISSING || data.columns()[column].scale != Scale::Numeric {
                *known = Bounds::below(f64::INFINITY);
            }
        }

        self.known = bounds;
    }

    /// The keys that hold a column's values, but for the missing ones.
    #[inline(always)]
    fn keys(&self, position: usize) -> &[Keys] {
        let Sorted { keys, length, .. } = self.sorted;
        let keys = &keys[position / LANES * length..][..length];
        let is_present = |keys: &Keys| Key::at(keys, position).rank() != Key::MISSING;
        if is_present(&keys[length - 1]) { keys } else { &keys[..keys.partition_point(is_present)] }
    }

    fn tally(&self, keys: &[Keys], position: usize) -> S::Tally {
        self.scorer.tally(keys.iter().map(|keys| self.cases[Key::at(keys, position).index()]))
    }

    #[inline(always)]
    fn value(&self, position: usize, key: Key) -> f64 {
        (self.sorted.value)(self.sorted.columns[position], key.index())
    }
}

impl<S: Scorer, F: Fn(usize, usize) -> f64> Columns<S> for SortedLists<'_, S, F> {
    #[inline(always)]
    fn scorer(&self) -> &S {
        self.scorer
    }

    #[inline(always)]
    fn total(&self) -> &[f64] {
        self.total.as_ref()
    }

    #[inline(always)]
    fn present(&self, position: usize) -> Option<S::Tally> {
        let keys = self.keys(position);
        (keys.len() < self.sorted.length).then(|| self.tally(keys, position))
    }

    #[inline(always)]
    fn known_bounds(&self) -> &[Bounds] {
        self.known
    }

    #[inline(always)]
    fn bounds(&self, position: usize, present: &[f64], min_rows: usize) -> Bounds {
        let (keys, lane) = (self.keys(position), position % LANES);
        if Key::at(&keys[min_rows - 1], lane) == Key::at(&keys[keys.len() - min_rows], lane) {
            return Bounds::below(f64::NEG_INFINITY);
        }
        match self.known.get(position) {
            Some(&known) if keys.len() == self.sorted.length => known,
            _ => {
                self.scorer.peak(present, &SortedCases { keys, lane, cases: self.cases, min_rows })
            }
        }
    }

    #[inline]
    fn sweep(&self, position: usize, best_split: &mut BestSplit<S>) -> Option<Gap<f64>> {
        let mut sweep = Sweep::new(best_split);
        for key in self.keys(position).iter().map(|keys| Key::at(keys, position)) {
            sweep.row(key, self.cases[key.index()]);
        }
        let value = |key| self.value(position, key);
        sweep.gap.map(|gap| Gap { low: value(gap.low), high: value(gap.high) })
    }

    fn levels(&self, position: usize, levels: &mut Levels) {
        levels.clear();
        let key = |keys: &Keys| Key::at(keys, position);
        for run in self.keys(position).chunk_by(|a, b| key(a) == key(b)) {
            let code = self.value(position, key(&run[0])) as u32;
            levels.push(code, self.tally(run, position).as_ref());
        }
    }
}
