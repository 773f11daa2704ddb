//! Searches a node from its histogram, which rules out most columns at a glance.

use super::Histogram;
use super::refine::BinnedColumn;
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::data::{Bins, Row, RowSet};
use crate::runtime::make_room;
use crate::runtime::{Job, Result};
use crate::search::{BestSplit, Columns, Gap, Levels};

/// A node's rows and their histogram.
pub(crate) struct HistogramView<'a, S: Scorer, F> {
    bins: &'a Bins<'a>,
    rows: &'a RowSet,
    histogram: &'a Histogram<S>,
    case: F,
    job: &'a Job,
    /// The size to which the rounding of gains is proportional.
    pub magnitude: f64,
}

impl<'a, S: Scorer, F: Fn(Row) -> S::Case + Copy + Sync> HistogramView<'a, S, F> {
    pub fn new(
        bins: &'a Bins,
        rows: &'a RowSet,
        histogram: &'a Histogram<S>,
        case: F,
        job: &'a Job,
    ) -> Self {
        HistogramView { bins, rows, histogram, case, job, magnitude: histogram.magnitude }
    }

    #[inline(always)]
    fn column(&self, column: usize) -> BinnedColumn<'_, S, F> {
        BinnedColumn {
            rows: self.rows,
            scorer: &self.histogram.scorer,
            case: self.case,
            all: self.bins,
            column,
            bins: &self.bins.columns[column],
            tallies: self.histogram.tallies(self.bins, column).0,
            job: self.job,
            magnitude: self.magnitude,
        }
    }

    /// Tallies the levels of a factor that has more of them than there are bins.
    fn levels_from_rows(&self, column: usize, levels: &mut Levels) {
        let (scorer, source) = (&self.histogram.scorer, self.bins.data.columns()[column]);
        let (declared, width) = (source.scale.levels().unwrap_or(0) as usize, scorer.width());
        // A missing value becomes 0, which is no level's code.
        let coded = self.rows.to_vec().into_iter().map(|row| (source.values.get(row) as u32, row));
        levels.reset(0);
        // A table of all declared levels must not cost more than sorting the rows would.
        let mut table = Vec::new();
        if declared * width <= 16 * self.rows.len() && make_room(&mut table, (declared + 1) * width)
        {
            table.resize((declared + 1) * width, 0.0);
            for (code, row) in coded {
                scorer.add(&mut table[code as usize * width..][..width], (self.case)(row));
            }
            let tallies = (0..).zip(table.chunks_exact(width)).skip(1);
            for (code, tally) in tallies.filter(|(_, tally)| tally[ROWS] > 0.0) {
                levels.push(code, tally);
            }
        } else {
            let mut order = Vec::from_iter(coded.filter(|&(code, _)| code > 0));
            order.sort_unstable();
            for run in order.chunk_by(|a, b| a.0 == b.0) {
                let cases = run.iter().map(|&(_, row)| (self.case)(row));
                levels.push(run[0].0, scorer.tally(cases).as_ref());
            }
        }
    }
}

impl<S: Scorer, F: Fn(Row) -> S::Case + Copy + Sync> Columns<S> for HistogramView<'_, S, F> {
    #[inline(always)]
    fn scorer(&self) -> &S {
        &self.histogram.scorer
    }

    fn total(&self) -> &[f64] {
        self.histogram.total.as_ref()
    }

    fn present(&self, column: usize) -> Option<S::Tally> {
        let (_, missing) = self.histogram.tallies(self.bins, column);
        (missing[ROWS] > 0.0).then(|| {
            let mut present = self.scorer().empty();
            self.column(column)
                .bins()
                .filter(|(_, tally)| tally[ROWS] > 0.0)
                .for_each(|(_, tally)| accumulate(present.as_mut(), tally));
            present
        })
    }

    fn bounds(&self, column: usize, present: &[f64], min_rows: usize) -> Bounds {
        self.column(column).bounds(present, min_rows)
    }

    fn sweep(&self, column: usize, best_split: &mut BestSplit<S>) -> Result<Option<Gap<f64>>> {
        self.column(column).sweep(best_split)
    }

    fn levels(&self, column: usize, levels: &mut Levels) {
        levels.reset(self.bins.columns[column].sole_values.len());
        for (sole, tally) in self.column(column).bins().filter(|(_, tally)| tally[ROWS] > 0.0) {
            let Some(code) = sole else { return self.levels_from_rows(column, levels) };
            levels.push(code as u32, tally);
        }
    }
}
