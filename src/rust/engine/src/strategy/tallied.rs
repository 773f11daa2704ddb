//! Searches a node from its histogram, which rules out most columns at a glance.

use super::item_list::ItemList;
use super::refine::{BinnedColumn, Screen};
use super::{Coded, Histogram};
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::numbering::Item;
use crate::search::{Columns, Contest, Gap, Levels};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;

/// A node's rows and their histogram.
pub(super) struct Tallied<'a, S: Scorer, F> {
    pub coded: &'a Coded<'a>,
    pub columns: &'a [usize],
    pub list: ItemList<'a, S, F>,
    pub histogram: &'a Histogram<S>,
}

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> Tallied<'_, S, F> {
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

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> Columns<S> for Tallied<'_, S, F> {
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
                .occupied()
                .for_each(|(_, _, tally)| accumulate(present.as_mut(), tally));
            present
        })
    }

    fn bounds(&self, position: usize, present: &[f64], min_rows: usize) -> Bounds {
        let (scorer, column) = (self.scorer(), self.column(position));
        let (width, bins) = (scorer.width(), column.bins.sole_values.len());
        let mut screen = Screen::new(scorer, present, min_rows, column.magnitude);
        if bins <= 2 * GROUPS {
            for (_, sole, tally) in column.occupied() {
                screen.pass(tally, sole.is_none());
            }
        } else {
            for tallies in column.tallies.chunks(bins.div_ceil(GROUPS) * width) {
                let mut group = scorer.empty();
                tallies.chunks_exact(width).for_each(|tally| accumulate(group.as_mut(), tally));
                screen.pass(group.as_ref(), true);
            }
        }
        screen.bounds
    }

    fn sweep(&self, position: usize, contest: &mut Contest<S>) -> Option<Gap<f64>> {
        self.column(position).sweep(contest)
    }

    fn levels(&self, position: usize, levels: &mut Levels) {
        levels.clear();
        for (_, sole, tally) in self.column(position).occupied() {
            match sole {
                Some(code) => levels.push(code as u32, tally),
                None => {
                    return self.list.levels(self.coded, self.columns[position], levels);
                }
            }
        }
    }
}
