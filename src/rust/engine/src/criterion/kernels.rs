//! The inner loops of the searches, for criteria that have quicker ones than the plain.

use super::stretches::one_by_one;
use super::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Edges, Moment, Prospects, STRETCHES, SortedCases,
    Statistics, accumulate, larger,
};

/// Sums from which the gain of a cut follows at once, however wide its tallies are.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Running {
    /// Of the rows passed, and of the rest.
    pub terms: [f64; 2],
    pub masses: [f64; 2],
    pub unsplit: f64,
}

pub(crate) trait Kernels: Statistics {
    /// The running sums at `part`, if they are much quicker to keep than gains are to work out.
    #[inline(always)]
    fn running(&self, _part: &[f64], _total: &[f64]) -> Option<Running> {
        None
    }

    /// Takes a case that is about to join `part` into the sums. Gives a ceiling on their gain.
    #[inline(always)]
    fn advance(
        &self,
        _sums: &mut Running,
        _part: &[f64],
        _total: &[f64],
        _case: Self::Case,
    ) -> f64 {
        f64::INFINITY
    }

    /// Adds one case, times a `sign`, to several of the tallies that lie end to end in `tallies`.
    /// They are not ready to be read until they have been through [`Self::complete`]. This default
    /// is for tallies of four lanes.
    #[inline(always)]
    fn add_to_each(
        &self,
        tallies: &mut [f64],
        at: impl Iterator<Item = usize>,
        case: Self::Case,
        sign: f64,
    ) {
        // The compiler drops an addition to −0, though not one to 0.
        let mut one = [-0.0; 4];
        self.add(&mut one, case);
        let (one, tallies) = (one.map(|lane| lane * sign), tallies.as_chunks_mut::<4>().0);
        for position in at {
            accumulate(&mut tallies[position], &one);
        }
    }

    /// Fills in any lanes that [`Self::add_to_each`] leaves out.
    fn complete(&self, _tallies: &mut [f64]) {}

    /// Judges a batch of stretches. `differ` says of each whether its values may.
    #[inline(always)]
    fn prospects(&self, lanes: &[Edges], differ: [bool; STRETCHES], total: &[f64]) -> Prospects {
        one_by_one(self, lanes, differ, total)
    }

    /// Bounds the best gain of the allowed cuts in a sorted list. There is at least one.
    #[inline(always)]
    fn peak(&self, total: &[f64], list: &SortedCases<Self::Case>) -> Bounds {
        let (mut part, mut peak) = (self.empty(), f64::NEG_INFINITY);
        for (case, may_cut) in list.steps() {
            self.add(part.as_mut(), case);
            if may_cut {
                peak = larger(peak, self.gain(part.as_ref(), total));
            }
        }
        Bounds { floor: peak, ceiling: peak }
    }

    /// What [`Self::peaks`] needs to know of each of a node's cases, if it can serve that node.
    #[inline(always)]
    fn moments(&self, _total: &[f64]) -> Option<impl Fn(Self::Case) -> Moment> {
        None::<fn(_) -> _>
    }

    /// The same as [`Self::peak`], for several columns at once.
    fn peaks(&self, _total: &[f64], _columns: &ColumnBatch) -> [Bounds; BATCH_COLUMNS] {
        [Bounds::below(f64::INFINITY); BATCH_COLUMNS]
    }
}
