//! A tally for every bin of some columns, over one node's rows.

mod bounds;
mod item_list;
mod refine;
mod view;

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub(super) use item_list::ItemList;
use multiversion::multiversion;
pub(super) use view::HistogramView;

use crate::criterion::{Agreement, ROWS, Scorer, accumulate};
use crate::data::{Bins, Item, bin_of};
use crate::runtime::{Job, Result};
use crate::tree::Side;

/// Rows are added in tiles, whose cases stay in cache while one group of columns follows another.
const TILE_ROWS: usize = 1 << 13;
/// The tallies of this many columns fit in the fastest cache.
const TILE_COLUMNS: usize = 4;

/// Four lanes, aligned so that no four-lane tally straddles two cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Aligned([f64; 4]);

#[derive(Clone)]
pub(crate) struct Histogram<S: Scorer> {
    pub(super) scorer: S,
    lanes: Vec<Aligned>,
    /// Where each column's bins start, and where the last column's end.
    starts: Vec<u32>,
    pub(super) total: S::Tally,
    /// The magnitude of the sums that the tallies come from, by subtraction or not.
    pub(super) magnitude: f64,
}

impl<S: Scorer> Histogram<S> {
    /// Tallies `items`. `case` is given a position in that list, and the item there.
    pub(super) fn new(
        bins: &Bins,
        columns: &[usize],
        scorer: S,
        items: &[Item],
        case: impl Fn(usize, Item) -> S::Case + Copy,
        job: &Job,
    ) -> Result<Self> {
        let (mut starts, width) = (vec![0], scorer.width());
        for (position, &column) in columns.iter().enumerate() {
            starts.push(starts[position] + bins.columns[column].sole_values.len() as u32 + 1);
        }
        let mut lanes =
            vec![Aligned::zeroed(); (starts[columns.len()] as usize * width).div_ceil(4)];
        let tallies: &mut [f64] = cast_slice_mut(&mut lanes);
        for (number, tile) in items.chunks(TILE_ROWS).enumerate() {
            let case = move |position, item| case(number * TILE_ROWS + position, item);
            for (columns, starts) in columns.chunks(TILE_COLUMNS).zip(starts.chunks(TILE_COLUMNS)) {
                job.check()?;
                // A loop over a fixed number of columns is twice as fast.
                let add = match columns.len() {
                    1 => add_tile::<1, S, _>,
                    2 => add_tile::<2, S, _>,
                    3 => add_tile::<3, S, _>,
                    _ => add_tile::<TILE_COLUMNS, S, _>,
                };
                add(bins, &scorer, columns, starts, tile, case, tallies);
            }
        }
        scorer.complete(tallies);
        Ok(Self::of_lanes(scorer, lanes, starts))
    }

    fn of_lanes(scorer: S, lanes: Vec<Aligned>, starts: Vec<u32>) -> Self {
        let mut total = scorer.empty();
        let first_column = starts.get(1).map_or(0, |&end| end as usize);
        for tally in cast_slice(&lanes).chunks_exact(scorer.width()).take(first_column) {
            accumulate(total.as_mut(), tally);
        }
        Histogram { magnitude: scorer.magnitude(total.as_ref()), scorer, lanes, starts, total }
    }

    /// The number of rows in each bin.
    fn rows(&self) -> impl Iterator<Item = f64> {
        cast_slice::<_, f64>(&self.lanes).chunks_exact(self.scorer.width()).map(|tally| tally[ROWS])
    }

    /// The histogram of a split's votes, if every row weighs 1: the rows of `part` went to `side`,
    /// those of `unplaced` nowhere, and the rest to the other side.
    pub(super) fn votes(
        &self,
        side: Side,
        part: &Self,
        unplaced: Option<&Self>,
    ) -> Histogram<Agreement> {
        let mut unplaced = unplaced.map(Self::rows);
        let counts = self.rows().zip(part.rows());
        let lanes = counts.map(|(all, part)| {
            let rest = all - part - unplaced.as_mut().and_then(Iterator::next).unwrap_or(0.0);
            Aligned(Agreement::of_rows(if side == Side::Left {
                [part, rest]
            } else {
                [rest, part]
            }))
        });
        Histogram::of_lanes(Agreement, lanes.collect(), self.starts.clone())
    }

    /// Takes in the histogram of more rows.
    pub(super) fn add(&mut self, more: &Histogram<S>) {
        accumulate(cast_slice_mut(&mut self.lanes), cast_slice(&more.lanes));
        accumulate(self.total.as_mut(), more.total.as_ref());
        self.magnitude += more.magnitude;
    }

    /// Takes away the histogram of some of the rows.
    pub fn subtract(&mut self, part: &Histogram<S>) {
        let subtract = |whole: &mut [f64], part: &[f64]| {
            whole.iter_mut().zip(part).for_each(|(sum, term)| *sum -= term);
        };
        subtract(cast_slice_mut(&mut self.lanes), cast_slice(&part.lanes));
        subtract(self.total.as_mut(), part.total.as_ref());
    }

    pub fn scorer(&self) -> &S {
        &self.scorer
    }

    /// Whether rounding in the tallies is too small to upset a tie of this width. It is not once
    /// the node's sums are dwarfed by those that they were subtracted from.
    pub(super) fn is_accurate_to(&self, tolerance: f64) -> bool {
        8.0 * f64::EPSILON * self.magnitude <= tolerance
    }

    /// The tallies of the bins of the column at `position`, end to end, and of its missing values.
    #[inline(always)]
    pub(super) fn tallies(&self, position: usize) -> (&[f64], &[f64]) {
        let width = self.scorer.width();
        let [start, end] = [position, position + 1].map(|at| self.starts[at] as usize * width);
        cast_slice(&self.lanes)[start..end].split_at(end - start - width)
    }
}

/// With AVX, one instruction adds a whole tally. The lanes' sums are the same either way.
#[multiversion(targets("x86_64+avx"))]
fn add_tile<const N: usize, S: Scorer, F: Fn(usize, Item) -> S::Case>(
    bins: &Bins,
    scorer: &S,
    columns: &[usize],
    starts: &[u32],
    items: &[Item],
    case: F,
    tallies: &mut [f64],
) {
    let codes = bins.codes::<N>(from_fn(|i| columns[i]));
    let starts: [usize; N] = from_fn(|i| starts[i] as usize);
    for (position, &item) in items.iter().enumerate() {
        let codes = codes(item);
        let at: [usize; N] = from_fn(|i| starts[i] + bin_of(codes[i]));
        scorer.add_to_each(tallies, at.into_iter(), case(position, item));
    }
}
