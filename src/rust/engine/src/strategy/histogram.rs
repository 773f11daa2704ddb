//! A tally for every bin of some columns, over one node's rows.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};
use multiversion::multiversion;
use wide::f64x4;

use super::Bins;
use super::coding::{Code, bin_of};
use crate::criterion::{Scorer, accumulate};
use crate::numbering::Item;
use crate::{Job, Result};

/// Rows and columns are added in tiles, so that a tile's tallies stay in cache.
const TILE_ROWS: usize = 1 << 14;
pub(super) const TILE_COLUMNS: usize = 24;
const BATCH_ROWS: usize = 128;

#[derive(Clone)]
pub(crate) struct Histogram<S: Scorer> {
    pub(super) scorer: S,
    /// Held as vectors for their alignment, so that no four-lane tally straddles two cache lines.
    lanes: Vec<f64x4>,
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
        let mut lanes = vec![f64x4::ZERO; (starts[columns.len()] as usize * width).div_ceil(4)];
        let tallies: &mut [f64] = cast_slice_mut(&mut lanes);
        for (columns, starts) in columns.chunks(TILE_COLUMNS).zip(starts.chunks(TILE_COLUMNS)) {
            for (tile, items) in items.chunks(TILE_ROWS).enumerate() {
                job.check()?;
                let case = move |position, item| case(tile * TILE_ROWS + position, item);
                add_tile(bins, &scorer, columns, &starts[..columns.len()], items, case, tallies);
            }
        }
        scorer.complete(tallies);
        let mut total = scorer.empty();
        let first_column = starts.get(1).map_or(0, |&end| end as usize);
        for tally in tallies.chunks_exact(width).take(first_column) {
            accumulate(total.as_mut(), tally);
        }
        Ok(Histogram { magnitude: scorer.magnitude(total.as_ref()), scorer, lanes, starts, total })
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

/// Columns that a node drew. A loop over a fixed number of them is twice as fast.
struct Few<'a> {
    bins: &'a Bins,
    columns: &'a [usize],
    starts: &'a [u32],
}

impl Few<'_> {
    #[inline(always)]
    fn add<const N: usize, S: Scorer>(
        &self,
        scorer: &S,
        items: &[Item],
        case: impl Fn(usize, Item) -> S::Case,
        tallies: &mut [f64],
    ) {
        let codes = self.bins.codes::<N>(from_fn(|i| self.columns[i]), items.len());
        let starts: [usize; N] = from_fn(|i| self.starts[i] as usize);
        for (position, &item) in items.iter().enumerate() {
            let codes = codes.of(item);
            let at: [usize; N] = from_fn(|i| starts[i] + bin_of(codes[i]));
            scorer.add_to_each(tallies, at.into_iter(), case(position, item));
        }
    }
}

/// With AVX, one instruction adds a whole tally. The lanes' sums are the same either way.
#[multiversion(targets("x86_64+avx"))]
fn add_tile<S: Scorer, F: Fn(usize, Item) -> S::Case>(
    bins: &Bins,
    scorer: &S,
    columns: &[usize],
    starts: &[u32],
    items: &[Item],
    case: F,
    tallies: &mut [f64],
) {
    let stride = bins.columns.len();
    if !columns.is_sorted_by(|a, b| a + 1 == *b) {
        for (columns, starts) in columns.chunks(4).zip(starts.chunks(4)) {
            let few = Few { bins, columns, starts };
            match columns.len() {
                1 => few.add::<1, S>(scorer, items, &case, tallies),
                2 => few.add::<2, S>(scorer, items, &case, tallies),
                3 => few.add::<3, S>(scorer, items, &case, tallies),
                _ => few.add::<4, S>(scorer, items, &case, tallies),
            }
        }
        return;
    }
    let mut batch = Vec::with_capacity(BATCH_ROWS);
    for (number, items) in items.chunks(BATCH_ROWS).enumerate() {
        // Fetching a batch first lets its cache misses overlap, which the stores below would not.
        batch.clear();
        batch.extend(items.iter().enumerate().map(|(position, &item)| {
            let codes: [Code; TILE_COLUMNS] = *bins.by_item[item as usize * stride + columns[0]..]
                .first_chunk()
                .expect("there is padding");
            (codes, case(number * BATCH_ROWS + position, item))
        }));
        for (codes, case) in &batch {
            let at = starts.iter().zip(codes);
            let at = at.map(|(&start, &code)| start as usize + bin_of(code));
            scorer.add_to_each(tallies, at, *case);
        }
    }
}
