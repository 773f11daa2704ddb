//! Searches from the values' codes: large nodes by histogram, and small ones by sorting.
//!
//! Few rows are ever tallied. One child's histogram is what remains of its parent's without the
//! other's, and that one often comes from the main tree's, corrected for the rows that differ.

use std::sync::Arc;

use super::histogram::{Histogram, HistogramCache, HistogramView, Known};
use super::plan::Layout;
use super::sorted::SortedView;
use super::{NodeView, Path, Plan, Strategy};
use crate::criterion::{Agreement, Placed, Scored, Scorer, Statistics};
use crate::data::{Bins, Row, RowSet, Weights};
use crate::runtime::{Job, Result};
use crate::search::{Part, Request, Splits, SurrogateRequest, best_splits, best_surrogates};
use crate::tree::{Fit, Side, Surrogate};

pub(crate) struct Binned<'a, C: Scored> {
    pub criterion: &'a C,
    pub bins: &'a Bins<'a>,
    pub plan: Plan,
    /// Histograms of the root and of the main tree's nodes, under this criterion.
    pub cache: Option<&'a HistogramCache<C::Scorer>>,
    /// Where to keep this tree's histograms, if it is the main one.
    pub record: Option<&'a HistogramCache<C::Scorer>>,
    pub job: &'a Job,
}

/// The histograms of a large node.
#[derive(Clone)]
pub(crate) struct NodeHistograms<S: Scorer> {
    whole: Arc<Histogram<S>>,
    /// That of the rows which the primary split sent to one side, if the surrogates needed it.
    side: Option<Arc<Known<S>>>,
}

impl<S: Scorer> NodeHistograms<S> {
    fn new(whole: Arc<Histogram<S>>) -> Self {
        NodeHistograms { whole, side: None }
    }
}

/// A way to get the histogram of some rows.
struct Source<S: Scorer> {
    /// The rows that it has to tally.
    cost: usize,
    start: Option<Arc<Known<S>>>,
}

impl<C: Scored> Binned<'_, C> {
    fn case(&self) -> impl Fn(Row) -> <C::Scorer as Statistics>::Case + Copy + Sync {
        let criterion = self.criterion;
        #[inline(always)]
        move |row| criterion.case(row)
    }

    fn is_large(&self, rows: usize, scorer: &C::Scorer) -> bool {
        self.plan.layout(rows, scorer.width()) == Layout::Histogram
    }

    /// The histogram from which all trees start, if they have use for one.
    pub fn cache_root(&self, rows: &RowSet, fit: &Fit) -> Result<HistogramCache<C::Scorer>> {
        let (cache, scorer) = (HistogramCache::default(), self.criterion.scorer(fit));
        if self.plan.subtracts && !fit.pure && self.is_large(rows.len(), &scorer) {
            let mut histogram = Histogram::of_rows(self.bins, scorer, rows, self.case(), self.job)?;
            histogram.has_root_scorer = true;
            cache.insert(Path::ROOT, Known::new(rows, Arc::new(histogram)));
        }
        Ok(cache)
    }

    /// The cheapest of tallying `rows`, and correcting one of the `known` histograms.
    fn cheapest(
        rows: &RowSet,
        known: impl IntoIterator<Item = Arc<Known<C::Scorer>>>,
    ) -> Source<C::Scorer> {
        known.into_iter().fold(Source { cost: rows.len(), start: None }, |best, known| match known
            .distance_below(rows, best.cost)
        {
            Some(cost) => Source { cost, start: Some(known) },
            None => best,
        })
    }

    /// The side whose histogram is the cheaper, to go with its `parent`'s, and how to get it.
    fn cheaper_side(
        &self,
        parent: &NodeHistograms<C::Scorer>,
        sides: [(&RowSet, Path); 2],
    ) -> (usize, Source<C::Scorer>) {
        let cache = self.cache.filter(|_| parent.whole.has_root_scorer);
        let [left, right] = sides.map(|(rows, path)| {
            let cached = cache.and_then(|cache| cache.get(path));
            Self::cheapest(rows, cached.into_iter().chain(parent.side.clone()))
        });
        if left.cost <= right.cost { (0, left) } else { (1, right) }
    }

    /// The histogram of `rows`, with the same scorer as `like`.
    fn build(
        &self,
        rows: &RowSet,
        source: Source<C::Scorer>,
        like: &Histogram<C::Scorer>,
    ) -> Result<Arc<Histogram<C::Scorer>>> {
        if let Some(known) = source.start {
            return known.corrected_to(rows, self.bins, self.case(), self.job);
        }
        let mut new =
            Histogram::of_rows(self.bins, like.scorer.clone(), rows, self.case(), self.job)?;
        new.has_root_scorer = like.has_root_scorer;
        Ok(Arc::new(new))
    }

    fn cached(&self, rows: &RowSet, path: Path) -> Result<Option<Arc<Histogram<C::Scorer>>>> {
        let source = Self::cheapest(rows, self.cache.and_then(|cache| cache.get(path)));
        let correct =
            |known: Arc<Known<_>>| known.corrected_to(rows, self.bins, self.case(), self.job);
        source.start.map(correct).transpose()
    }

    /// Gives a node a histogram that is accurate enough to search, or none if it is to be sorted.
    fn prepare(&self, state: &mut <Self as Strategy>::State, node: NodeView) -> Result<()> {
        if state.is_none() {
            *state = self.cached(node.rows, node.path)?.map(NodeHistograms::new);
        }
        state.take_if(|known| !known.whole.is_accurate_to(self.criterion.tolerance(node.fit)));
        if state.is_none()
            && let scorer = self.criterion.scorer(node.fit)
            && self.is_large(node.rows.len(), &scorer)
        {
            let whole = Histogram::of_rows(self.bins, scorer, node.rows, self.case(), self.job)?;
            *state = Some(NodeHistograms::new(Arc::new(whole)));
        }
        Ok(())
    }

    /// The fit to a tally that was taken from `histogram`, unless too many digits were lost.
    fn fit_tally(&self, histogram: &Histogram<C::Scorer>, tally: &[f64]) -> Option<Fit> {
        let fit =
            self.criterion.fit_tally(&histogram.scorer, tally).filter(|_| self.plan.subtracts)?;
        histogram.is_accurate_to(self.criterion.tolerance(&fit)).then_some(fit)
    }
}

impl<C: Scored> Strategy for Binned<'_, C> {
    type Criterion = C;
    type State = Option<NodeHistograms<C::Scorer>>;

    fn criterion(&self) -> &C {
        self.criterion
    }

    fn root(&self, rows: &RowSet) -> Result<(Self::State, Option<Fit>)> {
        // Without a column, a histogram has no total to fit.
        let whole = self.cached(rows, Path::ROOT)?.filter(|_| !self.bins.columns.is_empty());
        let fit = whole.as_ref().and_then(|whole| self.fit_tally(whole, whole.total.as_ref()));
        Ok((whole.map(NodeHistograms::new), fit))
    }

    fn splits(&self, state: &mut Self::State, node: NodeView, request: &Request) -> Result<Splits> {
        self.prepare(state, node)?;
        let tolerance = self.criterion.tolerance(node.fit);
        let Some(NodeHistograms { whole, .. }) = state else {
            let (scorer, rows) = (self.criterion.scorer(node.fit), node.rows.to_vec());
            let cases = rows.iter().copied().map(self.case()).collect();
            let mut view = SortedView::new(self.bins, &rows, &scorer, cases, self.job)?;
            if self.plan.scans_in_batches() {
                view.find_peaks(request.min_rows());
            }
            return best_splits(request, &view, tolerance);
        };
        let mut view = HistogramView::new(self.bins, node.rows, whole, self.case(), self.job);
        view.magnitude *= self.plan.doubt;
        best_splits(request, &view, tolerance)
    }

    fn surrogates(
        &self,
        state: &mut Self::State,
        node: NodeView,
        sides: &[RowSet; 2],
        unplaced: &RowSet,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>> {
        let weights = self.criterion.weights();
        if state.is_none() {
            *state = self.cached(node.rows, node.path)?.map(NodeHistograms::new);
        }
        let Some(known) = state.as_mut().filter(|_| weights.0.is_none()) else {
            return find_surrogates(self.bins, self.plan, weights, node.rows, sides, request);
        };
        // Votes are then counts of rows, which the children's histograms will hold anyway.
        let paths = [Side::Left, Side::Right].map(|side| node.path.child(side));
        let (side, source) =
            self.cheaper_side(known, [0, 1].map(|side| (&sides[side], paths[side])));
        let part = self.build(&sides[side], source, &known.whole)?;
        let mut rest = Arc::clone(&known.whole);
        let mut voters = std::borrow::Cow::Borrowed(node.rows);
        if !unplaced.is_empty() {
            Histogram::make_mut(&mut rest)?.remove_rows(
                self.bins,
                unplaced,
                self.case(),
                self.job,
            )?;
            voters = std::borrow::Cow::Owned(node.rows.without(&unplaced.to_dense()));
        }
        let votes = rest.votes(Side::left_if(side == 0), &part)?;
        known.side = Some(Arc::new(Known::new(&sides[side], part)));
        let left = sides[0].to_dense();
        let vote = |row| Placed::new(Side::left_if(left.contains(row)), 1.0);
        best_surrogates(request, &HistogramView::new(self.bins, &voters, &votes, vote, self.job))
    }

    fn side_fits(
        &self,
        state: &Self::State,
        sides: &[RowSet; 2],
        part: Option<&(Side, Part)>,
    ) -> [Option<Fit>; 2] {
        let Some(NodeHistograms { whole, .. }) = state else { return [None, None] };
        let smaller = || {
            let side = Side::left_if(sides[0].len() <= sides[1].len());
            let tally = whole.scorer.tally(sides[side as usize].iter().map(self.case()));
            (side, tally.as_ref().into())
        };
        let (side, part) = &part.cloned().unwrap_or_else(smaller);
        let mut rest = whole.total.clone();
        rest.as_mut().iter_mut().zip(part).for_each(|(sum, term)| *sum -= term);
        let [part, rest] = [part, rest.as_ref()].map(|tally| self.fit_tally(whole, tally));
        if *side == Side::Left { [part, rest] } else { [rest, part] }
    }

    fn divide(
        &self,
        state: Self::State,
        children: [NodeView; 2],
        are_open: [bool; 2],
        staying: &RowSet,
    ) -> Result<[Self::State; 2]> {
        let Some(parent) = state.filter(|_| self.plan.subtracts) else { return Ok([None, None]) };
        // A histogram that comes free serves a node of half the usual size.
        let has_use = |side: usize, factor: usize| {
            let NodeView { rows, fit, .. } = children[side];
            are_open[side] && self.is_large(factor * rows.len(), &parent.whole.scorer) && {
                parent.whole.is_accurate_to(self.criterion.tolerance(fit))
            }
        };
        if !has_use(0, 1) && !has_use(1, 1) {
            return Ok([None, None]);
        }
        let are_wanted = [has_use(0, 2), has_use(1, 2)];
        let (first, source) =
            self.cheaper_side(&parent, children.map(|child| (child.rows, child.path)));
        let part = self.build(children[first].rows, source, &parent.whole)?;
        let mut histograms = [None, None];
        if are_wanted[1 - first] {
            let mut whole = parent.whole;
            let rest = Histogram::make_mut(&mut whole)?;
            rest.subtract(&part);
            rest.remove_rows(self.bins, staying, self.case(), self.job)?;
            histograms[1 - first] = Some(whole);
        }
        histograms[first] = Some(part);
        for (child, histogram) in children.iter().zip(&histograms) {
            if let (Some(record), Some(histogram)) = (self.record, histogram)
                && histogram.has_root_scorer
                && self.plan.caches(child.rows.len(), histogram.scorer.width())
            {
                record.insert(child.path, Known::new(child.rows, Arc::clone(histogram)));
            }
        }
        Ok([0, 1].map(|side| {
            histograms[side].take().filter(|_| are_wanted[side]).map(NodeHistograms::new)
        }))
    }
}

/// Finds surrogates from the rows alone. They do not depend on the criterion.
pub(super) fn find_surrogates(
    bins: &Bins,
    plan: Plan,
    weights: Weights,
    rows: &RowSet,
    sides: &[RowSet; 2],
    request: &SurrogateRequest,
) -> Result<Vec<Surrogate>> {
    if plan.layout(sides[0].len() + sides[1].len(), Agreement.width()) == Layout::Histogram {
        let [left, right] = sides.each_ref().map(RowSet::to_dense);
        let voters = rows.without(&rows.without(&left).without(&right).to_dense());
        let vote = |row| Placed::new(Side::left_if(left.contains(row)), weights.get(row));
        let votes = Histogram::of_rows(bins, Agreement, &voters, vote, request.job)?;
        return best_surrogates(
            request,
            &HistogramView::new(bins, &voters, &votes, vote, request.job),
        );
    }
    let voters = [sides[0].to_vec(), sides[1].to_vec()].concat();
    let vote = |(at, &row)| Placed::new(Side::left_if(at < sides[0].len()), weights.get(row));
    let votes = voters.iter().enumerate().map(vote).collect();
    let mut view = SortedView::new(bins, &voters, &Agreement, votes, request.job)?;
    view.find_peaks(SurrogateRequest::LEAST_ROWS);
    best_surrogates(request, &view)
}
