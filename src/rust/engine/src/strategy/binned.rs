//! Finds exact splits from histograms.
//!
//! A cut at a bin's edge has a known gain, which is a floor for the column's best. A bin's tally
//! also gives a ceiling for all cuts inside it. Only rows in bins whose ceiling reaches the floor
//! are sorted. The larger child's histogram is its parent's less the smaller child's.

use super::direct::RowList;
use super::sort::sorted;
use super::{Bins, Child, Histogram, Strategy, votes};
use crate::criterion::{Agreement, Bounds, ROWS, Scored, Scorer, accumulate};
use crate::route::Placement;
use crate::search::{
    Candidates, Columns, Contest, Gap, Imitation, Levels, Request, SLACK, Sweep, best_splits,
    best_surrogates,
};
use crate::{Fit, Job, Predictors, Result, Row, Surrogate};

/// The first look at a column merges its bins into this many groups, which rules out most columns.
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
        Histogram::new(self.bins, scorer, rows, |_, row| criterion.case(row), self.job)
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
        let view = self.view(request.data, histogram, rows, |_, row| criterion.case(row));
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
    /// A column's bins that hold rows here: each one's number, sole value and tally.
    #[inline(always)]
    fn occupied(&self, column: usize) -> impl Iterator<Item = (usize, Option<f64>, &[f64])> {
        let tallies = self.histogram.tallies(self.bins.range(column));
        let bins = tallies.chunks_exact(self.scorer().width()).enumerate();
        let bins = bins.zip(&self.bins.columns[column].sole_values);
        let bins = bins.map(|((bin, tally), &sole)| (bin, sole, tally));
        bins.filter(|(_, _, tally)| tally[ROWS] > 0.0)
    }

    /// Bounds the gains of a column, and tells `note` the ceiling of each group of bins. A group
    /// ends once it holds `group_rows` rows, and is known by its last bin.
    #[inline(always)]
    fn screen(
        &self,
        column: usize,
        total: &[f64],
        min_rows: usize,
        group_rows: f64,
        mut note: impl FnMut(usize, f64),
    ) -> Bounds {
        let (scorer, slack) = (self.scorer(), SLACK * self.histogram.magnitude);
        let (first_cut, last_cut) = (min_rows as f64, total[ROWS] - min_rows as f64);
        let mut bounds = Bounds::below(f64::NEG_INFINITY);
        let (mut before, mut group) = (scorer.empty(), scorer.empty());
        let (before, group) = (before.as_mut(), group.as_mut());
        for (bin, sole, tally) in self.occupied(column) {
            let has_inner_cuts = sole.is_none() || group[ROWS] > 0.0;
            accumulate(group, tally);
            let end = before[ROWS] + group[ROWS];
            if group[ROWS] < group_rows && end < total[ROWS] {
                continue;
            }
            let mut ceiling = f64::NEG_INFINITY;
            if has_inner_cuts && end >= first_cut && before[ROWS] <= last_cut {
                ceiling = scorer.ceiling(before, group, total);
            }
            accumulate(before, group);
            group.fill(0.0);
            if (first_cut..=last_cut).contains(&end) {
                let gain = scorer.gain(before, total);
                bounds.floor = bounds.floor.max(gain - slack);
                ceiling = ceiling.max(gain);
            }
            note(bin, ceiling + slack);
            bounds.ceiling = bounds.ceiling.max(ceiling + slack);
        }
        bounds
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
            self.occupied(column).for_each(|(_, _, tally)| accumulate(present.as_mut(), tally));
            present
        })
    }

    fn bounds(&self, column: usize, present: &[f64], min_rows: usize) -> Bounds {
        let has_few_bins = self.bins.range(column).len() <= 2 * GROUPS;
        let group_rows = if has_few_bins { 0.0 } else { present[ROWS] / GROUPS as f64 };
        self.screen(column, present, min_rows, group_rows, |_, _| ())
    }

    fn sweep(&self, column: usize, contest: &mut Contest<S>) -> Result<Option<Gap<f64>>> {
        let mut ceilings = [f64::NEG_INFINITY; 256];
        let note = |bin: usize, ceiling| ceilings[bin] = ceiling;
        let bounds = self.screen(column, contest.total, contest.min_rows(), 0.0, note);
        contest.require(bounds.floor);
        if bounds.ceiling < contest.floor() {
            return Ok(None);
        }
        let mut is_opened = [false; 256];
        for (bin, sole, _) in self.occupied(column) {
            is_opened[bin] = sole.is_none() && ceilings[bin] >= contest.floor();
        }

        let (rows, codes) = (self.list.rows, &self.bins.columns[column].codes);
        let searched = if is_opened.contains(&true) { rows.len() as u32 } else { 0 };
        let picked = crate::select(0..searched, |position| {
            is_opened[usize::from(codes[rows[position as usize] as usize])]
        });
        let source = self.list.data.columns()[column].values;
        let values = Vec::from_iter(picked.iter().map(|&at| source.get(rows[at as usize])));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.item as usize);

        let mut sweep = Sweep::new(contest);
        for (bin, sole, tally) in self.occupied(column) {
            match sole {
                Some(value) => sweep.run(value, tally),
                None if is_opened[bin] => {
                    for i in ascending.by_ref().take(tally[ROWS] as usize) {
                        sweep.row(values[i], self.list.case_at(picked[i] as usize));
                    }
                }
                None => sweep.skip(tally),
            }
        }
        Ok(sweep.gap)
    }

    fn levels(&self, column: usize, levels: &mut Levels) {
        levels.clear();
        for (_, sole, tally) in self.occupied(column) {
            match sole {
                Some(code) => levels.push(code as u32, tally),
                // The factor has more levels than there are bins.
                None => return self.list.levels(column, levels),
            }
        }
    }
}
