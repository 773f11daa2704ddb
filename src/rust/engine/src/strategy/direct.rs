//! Searches a plain list of rows, sorting a column whenever it is asked for.

use super::sort::{sorted, without_missing};
use super::{Strategy, votes};
use crate::criterion::{Agreement, Bounds, Criterion, ROWS, Scored, Scorer};
use crate::route::Placement;
use crate::search::{
    Candidates, Columns, Contest, Gap, Imitation, Levels, Request, Sweep, best_splits,
    best_surrogates,
};
use crate::{Fit, Predictors, Result, Row, Surrogate};

pub(crate) struct Direct;

impl<C: Scored> Strategy<C> for Direct {
    type State = ();

    fn splits(
        &mut self,
        criterion: &C,
        (): &mut (),
        rows: &[Row],
        fit: &Fit,
        request: &Request,
    ) -> Result<Candidates> {
        let scorer = criterion.scorer(fit);
        let view = RowList::new(request.data, rows, &scorer, |_, row| criterion.case(row));
        best_splits(request, &view, criterion.tolerance(fit))
    }

    fn surrogates(
        &mut self,
        criterion: &C,
        (): &(),
        rows: &[Row],
        placement: Placement,
        imitation: &Imitation,
    ) -> Result<Vec<Surrogate>> {
        surrogates(criterion, rows, placement, imitation)
    }
}

pub(super) fn surrogates(
    criterion: &impl Criterion,
    rows: &[Row],
    placement: Placement,
    imitation: &Imitation,
) -> Result<Vec<Surrogate>> {
    let (placed, vote) = (&rows[..placement.placed()], votes(criterion.weights(), placement));
    best_surrogates(imitation, &RowList::new(imitation.data, placed, &Agreement, vote))
}

/// A node's rows, with a function that gives the case at each position.
pub(super) struct RowList<'a, S: Scorer, F> {
    pub data: &'a Predictors<'a>,
    pub rows: &'a [Row],
    pub scorer: &'a S,
    pub case: F,
    pub total: S::Tally,
}

impl<'a, S: Scorer, F: Fn(usize, Row) -> S::Case> RowList<'a, S, F> {
    #[inline]
    fn new(data: &'a Predictors<'a>, rows: &'a [Row], scorer: &'a S, case: F) -> Self {
        let total = scorer.tally(rows.iter().enumerate().map(|(at, &row)| case(at, row)));
        RowList { data, rows, scorer, case, total }
    }

    #[inline(always)]
    pub fn case_at(&self, position: usize) -> S::Case {
        (self.case)(position, self.rows[position])
    }

    fn values(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        let values = self.data.columns()[column].values;
        self.rows.iter().map(move |&row| values.get(row))
    }
}

impl<S: Scorer, F: Fn(usize, Row) -> S::Case> Columns<S> for RowList<'_, S, F> {
    fn scorer(&self) -> &S {
        self.scorer
    }

    fn total(&self) -> &[f64] {
        self.total.as_ref()
    }

    fn present(&self, column: usize) -> Option<S::Tally> {
        self.values(column).any(f64::is_nan).then(|| {
            let present = self.values(column).enumerate().filter(|(_, value)| !value.is_nan());
            self.scorer.tally(present.map(|(position, _)| self.case_at(position)))
        })
    }

    fn bounds(&self, _: usize, _: &[f64], _: usize) -> Bounds {
        Bounds::OPEN
    }

    fn sweep(&self, column: usize, contest: &mut Contest<S>) -> Result<Option<Gap<f64>>> {
        let values: Vec<f64> = self.values(column).collect();
        let mut sweep = Sweep::new(contest);
        for entry in without_missing(&sorted(&values)) {
            let position = entry.item as usize;
            sweep.row(values[position], self.case_at(position));
        }
        Ok(sweep.gap)
    }

    fn levels(&self, column: usize, levels: &mut Levels) {
        levels.clear();
        let declared = self.data.columns()[column].scale.levels().unwrap_or(0) as usize;
        let width = self.scorer.width();
        // A table of all declared levels must not cost more than sorting the rows would.
        if declared * width <= 16 * self.rows.len() {
            let mut table = vec![0.0; (declared + 1) * width];
            for (position, code) in self.values(column).enumerate() {
                // Missing values are cast to 0, which is no level's code.
                let tally = &mut table[code as u32 as usize * width..][..width];
                self.scorer.add(tally, self.case_at(position));
            }
            let tallies = (0..).zip(table.chunks_exact(width)).skip(1);
            for (code, tally) in tallies.filter(|(_, tally)| tally[ROWS] > 0.0) {
                levels.push(code, tally);
            }
        } else {
            let codes: Vec<f64> = self.values(column).collect();
            for run in without_missing(&sorted(&codes)).chunk_by(|a, b| a == b) {
                let cases = run.iter().map(|entry| self.case_at(entry.item as usize));
                let code = codes[run[0].item as usize] as u32;
                levels.push(code, self.scorer.tally(cases).as_ref());
            }
        }
    }
}
