//! Finds the best cut in a list of ranks, without sorting it.
//!
//! If there are few cases or few ranks, all cuts are tried side by side, in the lanes of vectors.
//! Otherwise the cases are summed by bins of ranks. The edges of the bins are tried, and each bin
//! gets a ceiling for the cuts inside it. Those that could still win are divided, until so few
//! cases are left in them that their cuts can be tried directly. So the search is exact.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16};
use fearless_simd_macros::simd;

use super::contest::Contest;
use super::lanes::{DOUBLES, RANKS, doubles_at, ranks_at, ranks_from};
use super::scan::Scan;
use super::sums::{Histogram, Sums, Whole, room};
use crate::data::bitmask::{BLOCK, bits, ones};

/// Up to this many cuts are tried directly. Each vector of them takes a pass over the cases, so a
/// node with more than a few starts with a histogram unless one pass will do.
const MOST_DIRECT: usize = 3 * RANKS;
const FEW_CASES: usize = 128;
/// A histogram has a bin for this many cases, within limits.
const CASES_PER_BIN: usize = 3;
const LEAST_BINS: usize = 32;
const MOST_BINS: usize = 512;
/// The ceiling where no cut is left to try.
pub(super) const CLOSED: f64 = -1.0;

/// Tries the first `count` of some cuts.
#[inline(always)]
fn try_cuts<V: Simd>(
    sums: &impl Sums,
    ranks: &[u32],
    cuts: u32x16<V>,
    count: usize,
    contest: &mut Contest,
) {
    if count <= DOUBLES {
        let [[weights], [squares]] = sums.up_to::<V, 1>(ranks, cuts);
        contest.offer(weights, squares, |lane| cuts[lane]);
    } else {
        let [weights, squares] = sums.up_to::<V, 2>(ranks, cuts);
        contest.offer(weights[0], squares[0], |lane| cuts[lane]);
        contest.offer(weights[1], squares[1], |lane| cuts[DOUBLES + lane]);
    }
}

/// The search, and room for it.
#[derive(Debug, Default)]
pub(super) struct CutSearch {
    histogram: Histogram,
    /// Per case.
    bins: Vec<u32>,
    /// Per bin, its highest rank.
    edges: Vec<u32>,
    /// Per bin, the first of the bins that it becomes, and the bits of a rank that pick one.
    divisions: Vec<[u32; 2]>,
    cuts: Vec<u32>,
}

impl CutSearch {
    /// Tries the cuts that are cheap to try. Gives the most that any other can gain.
    #[inline(always)]
    pub fn survey<V: Simd, S: Sums>(
        &mut self,
        simd: V,
        sums: &mut S,
        scan: &mut Scan,
        contest: &mut Contest,
    ) -> f64 {
        let ([low, high], cases) = (scan.range, scan.ranks().len());
        let span = (high - low) as usize;
        if span.min(cases) <= if cases <= FEW_CASES { MOST_DIRECT } else { S::DIRECT_CUTS } {
            for first in (0..span.min(cases)).step_by(RANKS) {
                let (in_range, own) =
                    (ranks_from(simd, low + first as u32), ranks_at(simd, scan.padded(), first));
                let cuts = if span <= cases { in_range } else { own };
                try_cuts(sums, scan.ranks(), cuts, span.min(cases) - first, contest);
            }
            return CLOSED;
        }
        let bins = (cases / CASES_PER_BIN).clamp(LEAST_BINS, MOST_BINS);
        scan.shift = if span < 3 * bins { 0 } else { (span / bins).ilog2() + 1 };
        self.bin(scan);
        try_bins(simd, self, sums, scan, scan.bins(), contest)
    }

    #[inline(always)]
    fn bin(&mut self, scan: &Scan) {
        let ([low, _], shift) = (scan.range, scan.shift);
        for (bin, rank) in room(&mut self.bins, scan.ranks().len()).iter_mut().zip(scan.ranks()) {
            *bin = (rank - low) >> shift;
        }
        for (edge, bin) in room(&mut self.edges, scan.bins()).iter_mut().zip(1_u32..) {
            *edge = low.wrapping_add(bin << shift).wrapping_sub(1);
        }
    }

    /// Tries the cuts that a survey left, as far as they can win.
    #[simd]
    pub fn refine<V: Simd>(
        &mut self,
        simd: V,
        sums: &mut impl Sums,
        scan: &mut Scan,
        contest: &mut Contest,
    ) {
        self.bin(scan);
        let (mut count, cases) = (scan.bins(), scan.ranks().len());
        loop {
            let bar = contest.bar / contest.discount;
            let is_open = |ceiling: f64| ceiling > bar;
            let ceilings = &scan.ceilings[..count];
            let (bins, cuts) = (&mut self.bins[..cases], room(&mut self.cuts, MOST_DIRECT + BLOCK));
            let mut inside = 0;
            for (bins, ranks) in bins.chunks(BLOCK).zip(scan.ranks().chunks(BLOCK)) {
                let open = bits(bins.iter(), |&bin| is_open(ceilings[bin as usize]));
                if inside <= MOST_DIRECT {
                    cuts[inside..]
                        .iter_mut()
                        .zip(ones(open))
                        .for_each(|(cut, at)| *cut = ranks[at]);
                }
                inside += open.count_ones() as usize;
            }
            if inside <= MOST_DIRECT {
                cuts[inside..][..RANKS].fill(scan.range[1]);
                for first in (0..inside).step_by(RANKS) {
                    try_cuts(
                        sums,
                        scan.ranks(),
                        ranks_at(simd, cuts, first),
                        inside - first,
                        contest,
                    );
                }
                return;
            }
            let open = ceilings.iter().filter(|&&ceiling| is_open(ceiling)).count();
            let bits = ((inside / open).clamp(2, MOST_BINS).ilog2()).min(scan.shift);
            count = self.divide(ceilings.iter().map(|&ceiling| is_open(ceiling)), scan.shift, bits);
            scan.shift -= bits;
            let ([low, _], shift, divisions) = (scan.range, scan.shift, &self.divisions[..]);
            for (bin, rank) in self.bins.iter_mut().zip(scan.ranks()) {
                let [first, mask] = divisions[*bin as usize];
                *bin = first + ((rank - low) >> shift & mask);
            }
            if try_bins(simd, self, sums, scan, count, contest) * contest.discount <= contest.bar {
                return;
            }
            // A bin that is a run of closed ones has a higher ceiling than they had.
            for &[first, _] in self.divisions.iter().filter(|[_, mask]| *mask == 0) {
                scan.ceilings[first as usize] = CLOSED;
            }
        }
    }

    /// Divides each open bin, which is `shift` bits wide, by its top `bits`, and joins each run of
    /// closed ones. Gives the new number of bins.
    #[inline(always)]
    fn divide(&mut self, are_open: impl Iterator<Item = bool>, shift: u32, bits: u32) -> usize {
        let (edges, mut follows_closed) = (&mut self.cuts, false);
        edges.clear();
        self.divisions.clear();
        for (is_open, &edge) in are_open.zip(&self.edges) {
            edges.truncate(edges.len() - usize::from(follows_closed & !is_open));
            let mask = if is_open { (1 << bits) - 1 } else { 0 };
            self.divisions.push([edges.len() as u32, mask]);
            edges.extend((0..=mask).rev().map(|before| edge - (before << (shift - bits))));
            follows_closed = !is_open;
        }
        std::mem::swap(&mut self.edges, &mut self.cuts);
        self.edges.len()
    }
}

/// Tries the edges of `count` bins, and sets their ceilings. Gives the highest.
#[simd]
fn try_bins<V: Simd, S: Sums>(
    simd: V,
    search: &mut CutSearch,
    sums: &mut S,
    scan: &mut Scan,
    count: usize,
    contest: &mut Contest,
) -> f64 {
    // Empty bins fill the last vector.
    let count = count.next_multiple_of(DOUBLES);
    let CutSearch { histogram, bins, edges, .. } = search;
    let Histogram { weights, squares, strays, risks } = histogram;
    for list in [weights, squares, strays, risks] {
        room(list, count + 1);
    }
    sums.by_bin(&bins[..scan.ranks().len()], count, histogram);
    let Histogram { weights, squares, strays, risks } = &*histogram;
    let (Whole { weight: whole, risk, .. }, closed) = (contest.whole, f64x8::splat(simd, CLOSED));
    let (ceilings, mut highest) = (room(&mut scan.ceilings, count), closed);
    for bin in (0..count).step_by(DOUBLES) {
        let (passed, last) =
            (doubles_at(simd, weights, bin + 1), doubles_at(simd, squares, bin + 1));
        contest.offer(passed, last, |lane| edges[bin + lane]);
        if scan.shift == 0 {
            continue;
        }
        let (before, after) = (doubles_at(simd, weights, bin), -passed + whole);
        let (first, last) = (doubles_at(simd, squares, bin).abs(), last.abs());
        let spreads = [(before * (-before + whole)).max(1.0), (passed * after).max(1.0)];
        let inverse = (spreads[0] * spreads[1]).recip();
        let (to_first, to_last) = (inverse * spreads[1], inverse * spreads[0]);
        // The gain is convex, so in the band that the excess keeps to it is highest at a corner.
        let stray = doubles_at(simd, strays, bin).sqrt();
        let (near, far) = (first.sqrt() + stray, last.sqrt() + stray);
        let in_band = (near * near * to_first).max(far * far * to_last) * whole;
        // Near the ends it is tighter to let the bin's cases cost nothing.
        let sides = first * to_first * (-before + whole) + last * to_last * passed;
        let ceiling =
            in_band.min(sides + doubles_at(simd, risks, bin)) * (1.0 + 1e-9) + 1e-15 * risk;
        let ceiling = (passed - before).simd_gt(1.0).select(ceiling, closed);
        ceiling.store_slice(&mut ceilings[bin..bin + DOUBLES]);
        highest = highest.max(ceiling);
    }
    highest.reduce_max()
}
