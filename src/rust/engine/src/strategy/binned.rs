//! Searches from the values' codes: large nodes by histogram, and small ones by sorting.
//!
//! Only the smaller child of a split is tallied. The larger one's histogram is what remains.

use super::histogram::{Histogram, HistogramView, ItemList};
use super::sorted::{Peaks, Sorted, SortedLists, Sorter};
use super::{Child, Strategy, votes};
use crate::criterion::{Agreement, Criterion, Key, ROWS, Scored, Scorer};
use crate::data::{Coded, Item};
use crate::runtime::{Job, Result};
use crate::search::{CutPosition, Request, Splits, SurrogateRequest, best_splits, best_surrogates};
use crate::tree::{Fit, List, Placement, Side, Source, Surrogate};

pub(crate) struct Binned<'a, Case> {
    pub(super) coded: Coded<'a>,
    /// Per item.
    cases: &'a [Case],
    job: &'a Job,
    /// The columns of all nodes, if a child's histogram may come from its parent's.
    shared_columns: Option<&'a [usize]>,
    sorter: Sorter,
    peaks: Peaks,
    /// The cases of a small node, by position.
    gathered: Vec<Case>,
}

/// The histograms of a large node.
pub(crate) struct NodeHistograms<S: Scorer> {
    whole: Histogram<S>,
    /// That of the rows which the primary split sent to one side, if the surrogates needed it.
    side: Option<(Side, Histogram<S>)>,
}

impl<S: Scorer> NodeHistograms<S> {
    pub fn new(whole: Histogram<S>) -> Box<Self> {
        Box::new(NodeHistograms { whole, side: None })
    }
}

impl<'a, Case: Copy> Binned<'a, Case> {
    pub fn new(
        coded: Coded<'a>,
        cases: &'a [Case],
        shared_columns: Option<&'a [usize]>,
        job: &'a Job,
    ) -> Self {
        Binned {
            coded,
            cases,
            job,
            shared_columns,
            sorter: Sorter::default(),
            peaks: Peaks::default(),
            gathered: Vec::new(),
        }
    }

    /// The same strategy, with room of its own to work in.
    pub fn fork(&self) -> Self {
        Binned::new(self.coded, self.cases, self.shared_columns, self.job)
    }

    /// Whether a node has enough rows to repay the fixed cost of a histogram.
    pub fn is_large(&self, items: usize, scorer: &impl Scorer) -> bool {
        items > Key::MOST_CASES || items > self.coded.bins.per_column.saturating_mul(scorer.width())
    }

    pub fn histogram<S: Scorer<Case = Case>>(
        &self,
        scorer: S,
        columns: &[usize],
        items: &[Item],
    ) -> Result<Histogram<S>> {
        Histogram::new(self.coded.bins, columns, scorer, items, self.case(), self.job)
    }

    fn case(&self) -> impl Fn(usize, Item) -> Case + Copy {
        let cases = self.cases;
        move |_, item| cases[item as usize]
    }

    fn view<'v, S: Scorer, F>(
        &'v self,
        histogram: &'v Histogram<S>,
        columns: &'v [usize],
        items: &'v [Item],
        case: F,
    ) -> HistogramView<'v, S, F> {
        let list = ItemList { items, scorer: &histogram.scorer, case };
        HistogramView { coded: &self.coded, columns, list, histogram }
    }

    /// Finds surrogates for the primary split that gave `items` their `placement`.
    pub(super) fn find_surrogates(
        &mut self,
        criterion: &impl Criterion<Case = Case>,
        items: &[Item],
        placement: Placement,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>> {
        let (items, vote) = (&items[..placement.placed()], votes(criterion, self.cases, placement));
        let (bins, columns) = (self.coded.bins, request.columns);
        if self.is_large(items.len(), &Agreement) {
            let histogram = Histogram::new(bins, columns, Agreement, items, vote, self.job)?;
            return best_surrogates(request, &self.view(&histogram, columns, items, vote));
        }
        let votes = Vec::from_iter(items.iter().enumerate().map(|(at, &item)| vote(at, item)));
        let sorted = sort(&mut self.sorter, self.coded, columns, items);
        best_surrogates(request, &SortedLists::new(sorted, &Agreement, &votes, 0..items.len()))
    }
}

/// Orders the positions of `items` in each of `columns`.
#[inline(always)]
fn sort<'a>(
    sorter: &'a mut Sorter,
    coded: Coded<'a>,
    columns: &'a [usize],
    items: &'a [Item],
) -> Sorted<'a, impl Fn(usize, usize) -> f64> {
    let keys = sorter.sort(&coded, columns, items);
    let value = move |column, position: usize| coded.value(column, items[position]);
    Sorted { data: coded.data, columns, keys, length: items.len(), value }
}

impl<C: Scored> Strategy<C> for Binned<'_, C::Case> {
    type State = Option<Box<NodeHistograms<C::Scorer>>>;

    #[inline(always)]
    fn source(&self) -> impl Source {
        self.coded
    }

    #[inline]
    fn splits(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        items: &[Item],
        fit: &Fit,
        request: &Request,
    ) -> Result<Splits> {
        let (scorer, tolerance) = (criterion.scorer(fit), criterion.tolerance(fit));
        let columns = request.columns;
        let sums = match state.take().filter(|known| known.whole.is_accurate_to(tolerance)) {
            Some(known) => known,
            None if self.is_large(items.len(), &scorer) => {
                NodeHistograms::new(self.histogram(scorer, columns, items)?)
            }
            None => {
                self.gathered.clear();
                self.gathered.extend(items.iter().map(|&item| self.cases[item as usize]));
                let sorted = sort(&mut self.sorter, self.coded, columns, items);
                let mut view = SortedLists::new(sorted, &scorer, &self.gathered, 0..items.len());
                view.find_peaks(0..items.len(), request.min_rows(), &mut self.peaks);
                return best_splits(request, &view, tolerance);
            }
        };
        let view = self.view(&state.insert(sums).whole, columns, items, self.case());
        best_splits(request, &view, tolerance)
    }

    #[inline]
    fn part_at(
        &self,
        sums: &Self::State,
        cut_position: CutPosition,
        list: &mut List,
    ) -> Option<Placement> {
        if sums.is_some() {
            return None;
        }
        let (count, low) = (list.items.len(), cut_position.rows_below);
        let (left, turn) = if cut_position.below == Side::Left {
            (low, 0)
        } else {
            (cut_position.rows - low, low)
        };
        let keys = self.sorter.keys(cut_position.position, count);
        let unsorted = &mut list.spare[..count];
        unsorted.copy_from_slice(list.items);
        for (item, keys) in list.items.iter_mut().zip(keys) {
            *item = unsorted[Key::at(keys, cut_position.position).index()];
        }
        if turn > 0 {
            list.items[..cut_position.rows].rotate_left(turn);
        }
        Some(Placement { left, right: cut_position.rows - left })
    }

    fn surrogates(
        &mut self,
        criterion: &C,
        sums: &mut Self::State,
        items: &[Item],
        placement: Placement,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>> {
        let is_unweighted = criterion.weights().0.is_none();
        let Some(sums) = sums.as_mut().filter(|_| is_unweighted && self.shared_columns.is_some())
        else {
            return self.find_surrogates(criterion, items, placement, request);
        };
        // Votes are then counts of rows, which the children's histograms will hold anyway.
        let (placed, unplaced) = items.split_at(placement.placed());
        let side = Side::left_if(placement.left <= placement.right);
        let tally = |items| self.histogram(sums.whole.scorer.clone(), request.columns, items);
        let part = tally(<[_; 2]>::from(placed.split_at(placement.left))[side as usize])?;
        let unplaced = (!unplaced.is_empty()).then(|| tally(unplaced)).transpose()?;
        let histogram = sums.whole.votes(side, &part, unplaced.as_ref());
        sums.side = Some((side, part));
        let vote = votes(criterion, self.cases, placement);
        best_surrogates(request, &self.view(&histogram, request.columns, placed, vote))
    }

    #[inline]
    fn divide(
        &mut self,
        criterion: &C,
        state: Self::State,
        children: [Child; 2],
        staying: &[Item],
    ) -> Result<[Self::State; 2]> {
        let mut states = [None, None];
        let (Some(mut sums), Some(columns)) = (state, self.shared_columns) else {
            return Ok(states);
        };
        let smaller = Side::left_if(children[0].items.len() < children[1].items.len());
        let (side, begun) =
            sums.side.take().map_or((smaller, None), |(side, part)| (side, Some(part)));
        let (small, large) = (&children[side as usize], &children[side.other() as usize]);
        let whole = &mut sums.whole;
        if large.is_open
            && self.is_large(large.items.len(), &whole.scorer)
            && whole.is_accurate_to(criterion.tolerance(large.fit))
        {
            let scorer = whole.scorer.clone();
            let tally = |items| self.histogram(scorer.clone(), columns, items);
            if !staying.is_empty() {
                whole.subtract(&tally(staying)?);
            }
            let part = match begun {
                None => tally(small.items)?,
                Some(mut part) => {
                    // The rows that were placed later follow those of the primary split.
                    let later = &small.items[part.total.as_ref()[ROWS] as usize..];
                    if !later.is_empty() {
                        part.add(&tally(later)?);
                    }
                    part
                }
            };
            whole.subtract(&part);
            let is_useful = small.is_open && self.is_large(2 * small.items.len(), &scorer);
            states[side.other() as usize] = Some(sums);
            states[side as usize] = is_useful.then(|| NodeHistograms::new(part));
        }
        Ok(states)
    }
}
