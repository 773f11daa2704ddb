//! Searches from the values' codes: large nodes by histogram, and small ones by sorting.
//!
//! Only the smaller child of a split is tallied. The larger one's histogram is what remains.

use super::lists::SortedLists;
use super::network::{MOST_ROWS, Sorter};
use super::row_list::RowList;
use super::tallied::Tallied;
use super::{Bins, Child, Histogram, Strategy, votes};
use crate::criterion::{Agreement, Scored, Scorer};
use crate::partition::Placement;
use crate::search::{Candidates, Imitation, Request, best_splits, best_surrogates};
use crate::{Fit, Job, Predictors, Result, Row, Surrogate, Weights};

pub(crate) struct Binned<'a, Case> {
    data: &'a Predictors<'a>,
    bins: &'a Bins,
    job: &'a Job,
    /// The columns, unless each node draws its own and so has no use for its parent's histogram.
    fixed_columns: Option<&'a [usize]>,
    sorter: Sorter,
    cases: Vec<Case>,
}

impl<'a, Case> Binned<'a, Case> {
    pub fn new(
        data: &'a Predictors<'a>,
        bins: &'a Bins,
        fixed_columns: Option<&'a [usize]>,
        job: &'a Job,
    ) -> Self {
        Binned { data, bins, job, fixed_columns, sorter: Sorter::default(), cases: Vec::new() }
    }

    /// The same strategy, with room of its own to work in.
    pub fn fork(&self) -> Self {
        Binned::new(self.data, self.bins, self.fixed_columns, self.job)
    }

    /// Whether a node has enough rows to repay the fixed cost of a histogram.
    pub fn is_large(&self, rows: usize, scorer: &impl Scorer) -> bool {
        rows > MOST_ROWS || 2 * rows > self.bins.per_column.saturating_mul(scorer.width())
    }

    pub fn histogram<C: Scored>(
        &self,
        criterion: &C,
        scorer: C::Scorer,
        columns: &[usize],
        rows: &[Row],
    ) -> Result<Histogram<C::Scorer>> {
        Histogram::new(
            self.bins,
            columns,
            scorer,
            rows,
            move |_, row| criterion.case(row),
            self.job,
        )
    }

    fn tallied<'v, S: Scorer, F>(
        &'v self,
        histogram: &'v Histogram<S>,
        columns: &'v [usize],
        rows: &'v [Row],
        case: F,
    ) -> Tallied<'v, S, F> {
        let list = RowList { rows, scorer: &histogram.scorer, case };
        Tallied { data: self.data, bins: self.bins, columns, list, histogram }
    }

    /// Finds surrogates for the primary split that gave `rows` their `placement`.
    pub(super) fn imitate(
        &mut self,
        weights: Weights,
        rows: &[Row],
        placement: Placement,
        imitation: &Imitation,
    ) -> Result<Vec<Surrogate>> {
        let (rows, vote) = (&rows[..placement.placed()], votes(weights, placement));
        let (data, bins, columns) = (self.data, self.bins, imitation.columns);
        if self.is_large(rows.len(), &Agreement) {
            let histogram = Histogram::new(bins, columns, Agreement, rows, vote, self.job)?;
            return best_surrogates(imitation, &self.tallied(&histogram, columns, rows, vote));
        }
        let votes = Vec::from_iter(rows.iter().enumerate().map(|(at, &row)| vote(at, row)));
        let entries = self.sorter.sort(data, bins, columns, rows);
        best_surrogates(
            imitation,
            &SortedLists::whole(data, columns, rows, &Agreement, &votes, entries),
        )
    }
}

impl<C: Scored> Strategy<C> for Binned<'_, C::Case> {
    type State = Option<Box<Histogram<C::Scorer>>>;

    #[inline]
    fn splits(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        rows: &[Row],
        fit: &Fit,
        request: &Request,
    ) -> Result<Candidates> {
        let (scorer, tolerance) = (criterion.scorer(fit), criterion.tolerance(fit));
        let (data, columns) = (self.data, request.columns);
        let histogram = match state.take().filter(|known| known.is_accurate_to(tolerance)) {
            Some(known) => known,
            None if self.is_large(rows.len(), &scorer) => {
                Box::new(self.histogram(criterion, scorer, columns, rows)?)
            }
            None => {
                self.cases.clear();
                self.cases.extend(rows.iter().map(|&row| criterion.case(row)));
                let entries = self.sorter.sort(data, self.bins, columns, rows);
                let view = SortedLists::whole(data, columns, rows, &scorer, &self.cases, entries);
                return best_splits(request, &view, tolerance);
            }
        };
        let view =
            self.tallied(state.insert(histogram), columns, rows, move |_, row| criterion.case(row));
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
        self.imitate(criterion.weights(), rows, placement, imitation)
    }

    #[inline]
    fn divide(
        &mut self,
        criterion: &C,
        state: Self::State,
        children: [Child; 2],
        staying: &[Row],
    ) -> Result<[Self::State; 2]> {
        let mut states = [None, None];
        let (Some(mut histogram), Some(columns)) = (state, self.fixed_columns) else {
            return Ok(states);
        };
        let larger = usize::from(children[1].items.len() > children[0].items.len());
        let (large, small) = (&children[larger], &children[1 - larger]);
        if large.is_open
            && self.is_large(large.items.len(), &histogram.scorer)
            && histogram.is_accurate_to(criterion.tolerance(large.fit))
        {
            let scorer = histogram.scorer.clone();
            if !staying.is_empty() {
                histogram.subtract(&self.histogram(criterion, scorer.clone(), columns, staying)?);
            }
            let part = self.histogram(criterion, scorer, columns, small.items)?;
            histogram.subtract(&part);
            let is_useful = small.is_open && self.is_large(2 * small.items.len(), &part.scorer);
            states[larger] = Some(histogram);
            states[1 - larger] = is_useful.then(|| Box::new(part));
        }
        Ok(states)
    }
}
