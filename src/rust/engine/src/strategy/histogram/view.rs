//! Searches a node from its histogram, which rules out most columns at a glance.

use super::Histogram;
use super::item_list::ItemList;
use super::refine::BinnedColumn;
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::data::{Coded, Item};
use crate::search::{BestSplit, Columns, Gap, Levels};

/// A node's rows and their histogram.
pub(crate) struct HistogramView<'a, S: Scorer, F> {
    pub coded: &'a Coded<'a>,
    pub columns: &'a [usize],
    pub list: ItemList<'a, S, F>,
    pub histogram: &'a Histogram<S>,
}

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> HistogramView<'_, S, F> {
    #[inline(always)]
    fn column(&self, position: usize) -> BinnedColumn<'_, S, F> {
        let column = self.columns[position];
        BinnedColumn {
            list: &self.list,
            coded: self.coded,
            column,
            bins: &self.coded.bins.columns[column],
            tallies: self.histogram.tallies(position).0,
            magnitude: self.histogram.magnitude,
        }
    }
}

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> Columns<S> for HistogramView<'_, S, F> {
    #[inline(always)]
    fn scorer(&self) -> &S {
        self.list.scorer
    }

    fn total(&self) -> &[f64] {
        self.histogram.total.as_ref()
    }

    fn present(&self, position: usize) -> Option<S::Tally> {
        let (_, missing) = self.histogram.tallies(position);
        (missing[ROWS] > 0.0).then(|| {
            let mut present = self.scorer().empty();
            self.column(position)
                .bins()
                .filter(|(_, tally)| tally[ROWS] > 0.0)
                .for_each(|(_, tally)| accumulate(present.as_mut(), tally));
            present
        })
    }

    fn bounds(&self, position: usize, present: &[f64], min_rows: usize) -> Bounds {
        self.column(position).bounds(present, min_rows)
    }

    fn sweep(&self, position: usize, best_split: &mut BestSplit<S>) -> Option<Gap<f64>> {
        self.column(position).sweep(best_split)
    }

    fn levels(&self, position: usize, levels: &mut Levels) {
        levels.clear();
        for (sole, tally) in self.column(position).bins().filter(|(_, tally)| tally[ROWS] > 0.0) {
            match sole {
                Some(code) => levels.push(code as u32, tally),
                None => {
                    return self.list.levels(self.coded, self.columns[position], levels);
                }
            }
        }
    }
}
