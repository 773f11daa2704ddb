//! Keeps a histogram of every column of a node, from which most columns are ruled out at a glance.
//!
//! Only the smaller child of a split is tallied: the larger one's histogram is what remains.

use super::direct::RowList;
use super::refine::{BinnedColumn, Screen};
use super::{Bins, Child, Histogram, Strategy, votes};
use crate::criterion::{Agreement, Bounds, ROWS, Scored, Scorer, accumulate};
use crate::route::Placement;
use crate::search::{
    Candidates, Columns, Contest, Gap, Imitation, Levels, Request, best_splits, best_surrogates,
};
use crate::{Fit, Job, Predictors, Result, Row, Surrogate};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Binned<'a> {
    pub bins: &'a Bins,
    pub job: &'a Job,
}

impl Binned<'_> {
    /// Whether a node has enough rows to repay the fixed cost of a histogram.
    pub fn suits(&self, rows: usize, width: usize) -> bool {
        2 * rows * self.bins.columns.len() > self.bins.count() * width
    }

    pub fn histogram<C: Scored>(
        &self,
        criterion: &C,
        scorer: C::Scorer,
        rows: &[Row],
    ) -> Result<Histogram<C::Scorer>> {
        Histogram::new(self.bins, scorer, rows, move |_, row| criterion.case(row), self.job)
    }

    fn view<'v, S: Scorer, F>(
        &'v self,
        data: &'v Predictors<'v>,
        histogram: &'v Histogram<S>,
        rows: &'v [Row],
        case: F,
    ) -> BinnedRows<'v, S, F> {
        let list =
            RowList { data, rows, scorer: &histogram.scorer, case, total: histogram.total.clone() };
        BinnedRows { list, bins: self.bins, histogram }
    }
}

impl<C: Scored> Strategy<C> for Binned<'_> {
    type State = Option<Histogram<C::Scorer>>;

    fn splits(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        rows: &[Row],
        fit: &Fit,
        request: &Request,
    ) -> Result<Candidates> {
        let tolerance = criterion.tolerance(fit);
        let histogram = match state.take().filter(|known| known.is_accurate_to(tolerance)) {
            Some(known) => state.insert(known),
            None => state.insert(self.histogram(criterion, criterion.scorer(fit), rows)?),
        };
        let view = self.view(request.data, histogram, rows, move |_, row| criterion.case(row));
        best_splits(request, &view, tolerance)
    }

    fn surrogates(
        &mut self,
        criterion: &C,
        _: &Self::State,
        rows: &[Row],
        placement: Placement,
        imitation: &Imitation,
    ) -> Result<Vec<Surrogate>> {
        let (placed, vote) = (&rows[..placement.placed()], votes(criterion.weights(), placement));
        let histogram = Histogram::new(self.bins, Agreement, placed, vote, self.job)?;
        best_surrogates(imitation, &self.view(imitation.data, &histogram, placed, vote))
    }

    fn divide(
        &mut self,
        criterion: &C,
        state: Self::State,
        children: [Child; 2],
        staying: &[Row],
    ) -> Result<[Self::State; 2]> {
        let mut states = [None, None];
        let larger = usize::from(children[1].items.len() > children[0].items.len());
        let (large, small) = (&children[larger], &children[1 - larger]);
        let is_worthwhile = |parent: &Histogram<C::Scorer>| {
            large.is_open
                && self.suits(large.items.len(), parent.scorer.width())
                && parent.is_accurate_to(criterion.tolerance(large.fit))
        };
        if let Some(mut histogram) = state.filter(is_worthwhile) {
            let scorer = histogram.scorer.clone();
            if !staying.is_empty() {
                histogram.subtract(&self.histogram(criterion, scorer.clone(), staying)?);
            }
            let part = self.histogram(criterion, scorer, small.items)?;
            histogram.subtract(&part);
            states[larger] = Some(histogram);
            states[1 - larger] = small.is_open.then_some(part);
        }
        Ok(states)
    }
}

/// A node's rows and their histogram.
struct BinnedRows<'a, S: Scorer, F> {
    list: RowList<'a, S, F>,
    bins: &'a Bins,
    histogram: &'a Histogram<S>,
}

impl<S: Scorer, F: Fn(usize, Row) -> S::Case> BinnedRows<'_, S, F> {
    #[inline(always)]
    fn column(&self, column: usize) -> BinnedColumn<'_, S, F> {
        BinnedColumn {
            list: &self.list,
            column,
            bins: &self.bins.columns[column],
            tallies: self.histogram.tallies(self.bins.range(column)),
            magnitude: self.histogram.magnitude,
        }
    }
}

impl<S: Scorer, F: Fn(usize, Row) -> S::Case> Columns<S> for BinnedRows<'_, S, F> {
    #[inline(always)]
    fn scorer(&self) -> &S {
        self.list.scorer
    }

    fn total(&self) -> &[f64] {
        self.list.total()
    }

    fn present(&self, column: usize) -> Option<S::Tally> {
        let missing = self.bins.range(column).end;
        (self.histogram.tallies(missing..missing + 1)[ROWS] > 0.0).then(|| {
            let mut present = self.scorer().empty();
            self.column(column)
                .occupied()
                .for_each(|(_, _, tally)| accumulate(present.as_mut(), tally));
            present
        })
    }

    fn bounds(&self, column: usize, present: &[f64], min_rows: usize) -> Bounds {
        let (scorer, column) = (self.scorer(), self.column(column));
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

    fn sweep(&self, column: usize, contest: &mut Contest<S>) -> Result<Option<Gap<f64>>> {
        Ok(self.column(column).sweep(contest))
    }

    fn levels(&self, column: usize, levels: &mut Levels) {
        levels.clear();
        for (_, sole, tally) in self.column(column).occupied() {
            match sole {
                Some(code) => levels.push(code as u32, tally),
                // The factor has more levels than there are bins.
                None => return self.list.levels(column, levels),
            }
        }
    }
}
