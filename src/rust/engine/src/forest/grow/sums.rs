//! What the search needs to know of the response.
//!
//! Each case has a vector: its number, or the indicators of the classes. The *excess* of some cases
//! is the sum of their vectors' deviations from the node's mean. Parting cases of weight w from a
//! node of weight W lowers the sum of squares by |excess|² · W / (w · (W − w)).

use std::hint::select_unpredictable;

use fearless_simd::{Simd, u32x16};

use super::cases::{Cases, Summary};
use super::contest::Contest;
use super::lanes::Halves;

/// A node as its sums see it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Whole {
    pub weight: f64,
    /// The sum of squares.
    pub risk: f64,
    /// The factor by which the response is multiplied in all sums.
    pub scale: f64,
}

/// The sums of a node's cases by bin. Edge 0 lies before the first bin.
#[derive(Debug, Default)]
pub(super) struct Histogram {
    /// Per edge, the weight of the cases before it.
    pub weights: Vec<f64>,
    /// Per edge, the square of their excess, with the sign of the excess if that is one number.
    pub squares: Vec<f64>,
    /// Per bin, at least the square of how far the excess of some of its cases can stray from their
    /// weight's share of the bin's.
    pub strays: Vec<f64>,
    /// Per bin, the sum of its cases' squared deviations from the node's mean.
    pub risks: Vec<f64>,
}

/// The start of a vector that is kept for its room, and only ever grows.
#[inline(always)]
pub(super) fn room<T: Copy + Default>(vector: &mut Vec<T>, length: usize) -> &mut [T] {
    if vector.len() < length {
        std::hint::cold_path();
        vector.resize(length, T::default());
    }
    &mut vector[..length]
}

/// Visits the pairs of two lists, each with its turn from 0 to 3. The compiler unrolls no loop that
/// checks a bound, and the loop itself would be a third of the work.
#[inline(always)]
pub(super) fn in_fours<A, B>(first: &[A], second: &[B], mut visit: impl FnMut(usize, &A, &B)) {
    let ((a, last_a), (b, last_b)) =
        (first.as_chunks::<4>(), second[..first.len()].as_chunks::<4>());
    for (a, b) in a.iter().zip(b) {
        visit(0, &a[0], &b[0]);
        visit(1, &a[1], &b[1]);
        visit(2, &a[2], &b[2]);
        visit(3, &a[3], &b[3]);
    }
    last_a.iter().zip(last_b).for_each(|(a, b)| visit(0, a, b));
}

/// The tallies that [`tally_by_bin`] needs beyond the bins'.
pub(super) const SPARES: usize = 4;

/// Adds each case to its bin's tally. An addition to a bin waits for the last, and in real data one
/// bin often has most cases. If it looks so, that bin's cases take the spare tallies in turn.
#[inline(always)]
pub(super) fn tally_by_bin<T>(
    bins: &[u32],
    cases: &[T],
    tallies: &mut [T],
    add: impl Fn(&mut T, &T),
) {
    let (count, common) = (tallies.len() - SPARES, bins[0] as usize);
    if bins[bins.len() / 2] != bins[0] {
        return in_fours(bins, cases, |_, &bin, case| add(&mut tallies[bin as usize], case));
    }
    in_fours(bins, cases, |turn, &bin, case| {
        let bin = bin as usize;
        add(&mut tallies[select_unpredictable(bin == common, count + turn, bin)], case);
    });
    let (tallies, spares) = tallies.split_at_mut(count);
    spares.iter().for_each(|spare| add(&mut tallies[common], spare));
}

/// The sums of the cases that hold one of a factor's levels.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Level {
    pub weight: f64,
    /// The sum of the squares of the cases' weights.
    pub weight_squares: f64,
    /// The square of the excess.
    pub square: f64,
}

/// Sums over the cases of one node after another. Lists of ranks, bins and levels have an entry per
/// case. The results do not depend on the width of the processor's vectors.
pub(super) trait Sums: Default + Send {
    /// In a large node, up to this many cuts are quicker to try directly than from a histogram.
    const DIRECT_CUTS: usize;
    /// Up to this many levels go to [`Self::try_sets`], and are not put in order.
    const SET_LEVELS: usize = 0;

    fn enter<V: Simd>(&mut self, simd: V, cases: Cases, summary: &Summary) -> Whole;

    /// For each of `cuts`, the weight of the cases whose rank is no higher, and their square, as in
    /// a [`Histogram`].
    fn up_to<V: Simd, const N: usize>(&self, ranks: &[u32], cuts: u32x16<V>) -> [Halves<V, N>; 2];

    /// If the response is one number: for each of `levels`, the weight of the cases that hold it,
    /// the sum of their weights' squares, and their excess.
    #[inline(always)]
    fn at_levels<V: Simd, const N: usize>(
        &self,
        _codes: &[u32],
        _levels: u32x16<V>,
    ) -> Option<[Halves<V, N>; 3]> {
        None
    }

    /// Tries every division of `count` levels, which are numbered from 0. If one takes the lead,
    /// gives the bits of those that go left.
    #[inline(always)]
    fn try_sets<V: Simd>(
        &mut self,
        _simd: V,
        _levels: &[u32],
        _count: usize,
        _contest: &mut Contest,
    ) -> Option<u32> {
        None
    }

    /// Fills the start of each list in `histogram`, from `count` bins.
    fn by_bin(&mut self, bins: &[u32], count: usize, histogram: &mut Histogram);

    /// Sums the cases by their level, each of which has some.
    fn by_level(&mut self, codes: &[u32], levels: &mut [Level]);

    /// Gives the levels that were last summed keys, in whose order a good division is a cut.
    fn level_keys(&mut self, levels: &[Level], keys: &mut [f64]);
}
