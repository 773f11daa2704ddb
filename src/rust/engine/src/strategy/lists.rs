//! Searches a node whose columns are in order.

use super::sort::without_missing;
use crate::criterion::{Bounds, Entry, Scorer, SortedCases};
use crate::search::{Columns, Contest, Gap, Levels, Sweep};
use crate::{Predictors, Row};

/// For each of `columns`, end to end, a list of a node's items in order of value.
pub(super) struct SortedLists<'a, S: Scorer> {
    pub data: &'a Predictors<'a>,
    pub columns: &'a [usize],
    /// Per item.
    pub rows: &'a [Row],
    pub scorer: &'a S,
    pub cases: &'a [S::Case],
    pub entries: &'a [Entry],
    pub length: usize,
    pub total: S::Tally,
}

impl<'a, S: Scorer> SortedLists<'a, S> {
    /// Lists that hold every item.
    #[inline(always)]
    pub fn whole(
        data: &'a Predictors<'a>,
        columns: &'a [usize],
        rows: &'a [Row],
        scorer: &'a S,
        cases: &'a [S::Case],
        entries: &'a [Entry],
    ) -> Self {
        let total = scorer.tally(cases.iter().copied());
        SortedLists { data, columns, rows, scorer, cases, entries, length: rows.len(), total }
    }

    #[inline(always)]
    fn list(&self, position: usize) -> &[Entry] {
        without_missing(&self.entries[position * self.length..][..self.length])
    }

    #[inline(always)]
    fn case(&self, entry: &Entry) -> S::Case {
        self.cases[entry.item as usize]
    }

    fn tally(&self, entries: &[Entry]) -> S::Tally {
        self.scorer.tally(entries.iter().map(|entry| self.case(entry)))
    }

    fn value(&self, position: usize, entry: Entry) -> f64 {
        self.data.columns()[self.columns[position]].values.get(self.rows[entry.item as usize])
    }
}

impl<S: Scorer> Columns<S> for SortedLists<'_, S> {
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
        let list = self.list(position);
        (list.len() < self.length).then(|| self.tally(list))
    }

    #[inline(always)]
    fn bounds(&self, position: usize, present: &[f64], min_rows: usize) -> Bounds {
        let list = self.list(position);
        let (first, last) = (min_rows - 1, list.len() - min_rows);
        if list[first] == list[last] {
            return Bounds::below(f64::NEG_INFINITY);
        }
        let (entries, cases) = (list, self.cases);
        self.scorer.peak(present, &SortedCases { entries, cases, min_rows })
    }

    #[inline]
    fn sweep(&self, position: usize, contest: &mut Contest<S>) -> Option<Gap<f64>> {
        let mut sweep = Sweep::new(contest);
        for entry in self.list(position) {
            sweep.row(*entry, self.case(entry));
        }
        let value = |entry| self.value(position, entry);
        sweep.gap.map(|gap| Gap { low: value(gap.low), high: value(gap.high) })
    }

    fn levels(&self, position: usize, levels: &mut Levels) {
        levels.clear();
        for run in self.list(position).chunk_by(|a, b| a == b) {
            levels.push(self.value(position, run[0]) as u32, self.tally(run).as_ref());
        }
    }
}
