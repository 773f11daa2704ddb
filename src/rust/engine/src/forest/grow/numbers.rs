//! The sums of a response that is one number.

use std::array::from_fn;
use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16, u64x8};

use super::lanes::{Halves, or_zero, widened};
use super::sums::{Case, Histogram, Level, Summary, Sums, Whole, room};

/// A weight, its product with a deviation and with that deviation's square, and its own square.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
struct Moments([f64; 4]);

impl Moments {
    #[inline(always)]
    fn add(&mut self, more: &Moments) {
        self.0 = from_fn(|lane| self.0[lane] + more.0[lane]);
    }
}

const SPARES: usize = 4;

#[derive(Default)]
pub(super) struct Numbers {
    cases: Vec<Moments>,
    bins: Vec<Moments>,
    /// The mean of the deviations, which rounding keeps from being 0.
    drift: f64,
}

impl Numbers {
    #[inline(always)]
    fn tally(&mut self, bins: &[u32], count: usize) -> &[Moments] {
        let tallies = room(&mut self.bins, count + SPARES);
        tallies.fill(Moments::default());
        // An addition to a bin waits for the last, and in real data one bin often has most cases.
        // The first case's is likely to be that one, so its cases take spare bins in turn.
        let common = bins[0] as usize;
        for (turn, (&bin, case)) in bins.iter().zip(&self.cases).enumerate() {
            let (bin, spare) = (bin as usize, count + turn % SPARES);
            tallies[select_unpredictable(bin == common, spare, bin)].add(case);
        }
        let (tallies, spares) = tallies.split_at_mut(count);
        spares.iter().for_each(|spare| tallies[common].add(spare));
        tallies
    }
}

impl Sums for Numbers {
    #[inline(always)]
    fn enter(&mut self, cases: &[Case], summary: &Summary) -> Whole {
        // The power of two that brings this node's deviations near 1, whatever the others' are.
        let exponent = (summary.range.to_bits() >> 52).clamp(1, 2045);
        let scale = f64::from_bits((2046 - exponent) << 52);
        let (mut sum, mut squares) = (0.0, 0.0);
        for (moments, case) in room(&mut self.cases, cases.len()).iter_mut().zip(cases) {
            let (weight, deviation) = (f64::from(case.draws), (case.y - summary.mean) * scale);
            let excess = weight * deviation;
            *moments = Moments([weight, excess, excess * deviation, weight * weight]);
            sum += excess;
            squares += excess * deviation;
        }
        let weight = f64::from(summary.draws);
        self.drift = sum / weight;
        Whole { weight, risk: squares - sum * self.drift, scale }
    }

    #[inline(always)]
    fn up_to<V: Simd, const N: usize>(&self, ranks: &[u32], cuts: u32x16<V>) -> [Halves<V, N>; 2] {
        let (simd, cuts) = (cuts.simd, widened(cuts));
        let [mut weights, mut sums] = [[f64x8::splat(simd, 0.0); N]; 2];
        for (&rank, &Moments([weight, excess, ..])) in ranks.iter().zip(&self.cases) {
            let rank: u64x8<V> = u32x16::splat(simd, rank).bitcast();
            for half in 0..N {
                let is_left = cuts[half].simd_ge(rank);
                weights[half] += or_zero(is_left, f64x8::splat(simd, weight));
                sums[half] += or_zero(is_left, f64x8::splat(simd, excess));
            }
        }
        for half in 0..N {
            let excess = sums[half] - weights[half] * self.drift;
            sums[half] = excess * excess.abs();
        }
        [weights, sums]
    }

    #[inline(always)]
    fn at_levels<V: Simd, const N: usize>(
        &self,
        codes: &[u32],
        levels: u32x16<V>,
    ) -> Option<[Halves<V, N>; 3]> {
        let (simd, levels) = (levels.simd, widened(levels));
        let [mut weights, mut weight_squares, mut sums] = [[f64x8::splat(simd, 0.0); N]; 3];
        for (&code, &Moments([weight, excess, ..])) in codes.iter().zip(&self.cases) {
            let code: u64x8<V> = u32x16::splat(simd, code).bitcast();
            for half in 0..N {
                let holds = levels[half].simd_eq(code);
                let weight = or_zero(holds, f64x8::splat(simd, weight));
                weights[half] += weight;
                // Whole numbers, so it does not matter whether the product is rounded.
                weight_squares[half] = weight.mul_add(weight, weight_squares[half]);
                sums[half] += or_zero(holds, f64x8::splat(simd, excess));
            }
        }
        for half in 0..N {
            sums[half] -= weights[half] * self.drift;
        }
        Some([weights, weight_squares, sums])
    }

    #[inline(always)]
    fn by_bin(&mut self, bins: &[u32], count: usize, histogram: &mut Histogram) {
        let (drift, tallies) = (self.drift, self.tally(bins, count));
        let Histogram { weights, squares, strays, risks } = histogram;
        let (weights, squares) = (&mut weights[1..=count], &mut squares[1..=count]);
        let (strays, risks) = (&mut strays[..count], &mut risks[..count]);
        let (mut passed, mut excess) = (0.0, 0.0);
        for (bin, &Moments([weight, sum, risk, _])) in tallies.iter().enumerate() {
            passed += weight;
            excess += sum - weight * drift;
            (weights[bin], squares[bin]) = (passed, excess * excess.abs());
            // By the Cauchy–Schwarz inequality.
            strays[bin] = 0.25 * (weight * risk - sum * sum).abs();
            risks[bin] = risk;
        }
    }

    #[inline(always)]
    fn by_level(&mut self, codes: &[u32], levels: &mut [Level]) {
        let (drift, tallies) = (self.drift, self.tally(codes, levels.len()));
        for (level, &Moments([weight, sum, _, weight_squares])) in levels.iter_mut().zip(tallies) {
            *level = Level { weight, weight_squares, square: (sum - weight * drift).powi(2) };
        }
    }

    /// The best division is a cut in the order of the means (Fisher 1958).
    #[inline(always)]
    fn level_keys(&mut self, _levels: &[Level], keys: &mut [f64]) {
        for (key, &Moments([weight, sum, ..])) in keys.iter_mut().zip(&self.bins) {
            *key = sum / weight;
        }
    }
}
