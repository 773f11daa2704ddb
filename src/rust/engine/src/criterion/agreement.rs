//! Scores a surrogate: the weight that it sends the same way as the primary split.
//!
//! That is a two-class problem judged by misclassification, so the ordinary searches solve it.

use super::column_batch::peaks_of_agreement;
use super::scorer::corner_ceiling;
use super::stretches::side_by_side;
use super::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Edges, Kernels, Moment, Prospects, ROWS, STRETCHES,
    Statistics, TIE, TieRounding, accumulate,
};
use crate::tree::Side;

const LEFT: usize = 1;
const RIGHT: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Agreement;

/// A row that the primary split placed: its weight, negated if it went right.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Placed(f64);

impl Placed {
    #[inline(always)]
    pub fn new(side: Side, weight: f64) -> Placed {
        Placed(f64::from_bits(weight.to_bits() | (side as u64) << 63))
    }
}

impl Agreement {
    pub fn tolerance(weight: f64) -> f64 {
        TIE * weight
    }

    /// The tally of rows that weigh 1 each, of which this many went to each side.
    #[inline(always)]
    pub fn of_rows([left, right]: [f64; 2]) -> [f64; 4] {
        let mut tally = [0.0; 4];
        (tally[ROWS], tally[LEFT], tally[RIGHT]) = (left + right, left, right);
        tally
    }

    /// The side to which most of a tally's weight went.
    pub fn majority(tally: &[f64]) -> Option<Side> {
        Side::heavier(tally[LEFT], tally[RIGHT])
    }
}

impl Statistics for Agreement {
    type Case = Placed;
    type Tally = [f64; 4];

    #[inline(always)]
    fn empty(&self) -> [f64; 4] {
        [0.0; 4]
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], Placed(weight): Placed) {
        let left = 0.5 * (weight.abs() + weight);
        tally[ROWS] += 1.0;
        tally[LEFT] += left;
        tally[RIGHT] += left - weight;
    }

    #[inline(always)]
    fn weight(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(LEFT) + lane(RIGHT)
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        let (left, right) = (lane(LEFT), lane(RIGHT));
        if left > right { left } else { right }
    }

    fn perfect(&self, tally: &[f64]) -> f64 {
        self.weight(|i| tally[i])
    }

    /// The share that went right, so that the part with the lower mean belongs on the left.
    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(RIGHT) / self.weight(&lane)
    }

    #[inline(always)]
    fn ceiling(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        corner_ceiling(self, before, bin, total)
    }
}

impl Kernels for Agreement {
    #[inline(always)]
    fn prospects(&self, lanes: &[Edges], _: [bool; STRETCHES], total: &[f64]) -> Prospects {
        side_by_side(self, lanes, total)
    }

    #[inline(always)]
    fn moments(&self, _: &[f64]) -> Option<impl Fn(Placed) -> Moment> {
        Some(|Placed(weight)| [0.0, weight])
    }

    /// A gain is a difference of sums here, and so rounds in proportion to the node's weight.
    #[inline(always)]
    fn peaks(&self, total: &[f64], columns: &ColumnBatch) -> [Bounds; BATCH_COLUMNS] {
        let doubt = Self::tolerance(total[LEFT] + total[RIGHT]) / 4.0;
        peaks_of_agreement(columns, total[LEFT] - total[RIGHT])
            .map(|peak| Bounds { floor: peak - doubt, ceiling: peak + doubt })
    }

    /// A product with a looked-up vector is quicker than putting one together from its lanes.
    #[inline(always)]
    fn add_to_each(
        &self,
        tallies: &mut [f64],
        at: impl Iterator<Item = usize>,
        Placed(weight): Placed,
        sign: f64,
    ) {
        const SIDES: [[f64; 4]; 2] = [[0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        let side = &SIDES[usize::from(weight.is_sign_negative())];
        let one: [f64; 4] = std::array::from_fn(|lane| {
            sign * (f64::from(lane == ROWS) + weight.abs() * side[lane])
        });
        let tallies = tallies.as_chunks_mut::<4>().0;
        at.for_each(|position| accumulate(&mut tallies[position], &one));
    }
}

impl TieRounding for Agreement {}
