//! The sums of a response that is one number.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, i64x8, u32x16};

use super::cases::{Cases, Four, Summary};
use super::lanes::{DOUBLES, Halves, RANKS, or_zero, total_of_four, widened};
use super::sums::{Histogram, Level, SPARES, Sums, Whole, in_fours, room, tally_by_bin};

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

/// More cases than this are quicker to add to a few tallies than to compare with a vector of ranks.
pub(super) const MANY_CASES: usize = 96;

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
        if count <= RANKS && bins.len() > MANY_CASES {
            let few = self.tally_few(bins, 0);
            room(&mut self.bins, RANKS).copy_from_slice(&few);
            return &self.bins[..count];
        }
        let tallies = room(&mut self.bins, count + SPARES);
        tallies.fill(Moments::default());
        tally_by_bin(bins, &self.cases, tallies, Moments::add);
        &self.bins[..count]
    }

    /// The tallies of a vector's worth of ranks from `lowest` on, which hold all the cases.
    #[inline(always)]
    fn tally_few(&self, ranks: &[u32], lowest: u32) -> [Moments; RANKS] {
        let mut tallies = [[Moments::default(); RANKS]; 4];
        in_fours(ranks, &self.cases, |turn, rank, case| {
            tallies[turn][(rank - lowest) as usize % RANKS].add(case);
        });
        let [mut all, others @ ..] = tallies;
        others.as_flattened().iter().enumerate().for_each(|(at, more)| all[at % RANKS].add(more));
        all
    }
}

impl Sums for Numbers {
    const DIRECT_CUTS: usize = 0;

    #[inline(always)]
    fn enter<V: Simd>(&mut self, simd: V, cases: Cases, summary: &Summary) -> Whole {
        // The power of two that brings this node's deviations near 1, whatever the others' are.
        let exponent = (summary.range.to_bits() >> 52).clamp(1, 2045);
        let scale = f64::from_bits((2046 - exponent) << 52);
        let [mut sum, mut squares] = [f64x4::splat(simd, 0.0); 2];
        let slots = room(&mut self.cases, 4 * cases.fours.len()).as_chunks_mut::<4>().0;
        cases.in_lanes(
            simd,
            summary.mean,
            #[inline(always)]
            |position, Four { draws, ys }| {
                let deviations = (ys - summary.mean) * scale;
                let excesses = draws * deviations;
                let risks = excesses * deviations;
                let lanes = [draws, excesses, risks, draws * draws];
                let [a, b, c, d] = lanes.map(|lanes| lanes.to_array());
                slots[position] = [
                    Moments([a[0], b[0], c[0], d[0]]),
                    Moments([a[1], b[1], c[1], d[1]]),
                    Moments([a[2], b[2], c[2], d[2]]),
                    Moments([a[3], b[3], c[3], d[3]]),
                ];
                sum += excesses;
                squares += risks;
            },
        );
        let (sum, squares) = (total_of_four(sum), total_of_four(squares));
        let weight = f64::from(summary.draws);
        self.drift = sum / weight;
        Whole { weight, risk: squares - sum * self.drift, scale }
    }

    #[inline(always)]
    fn up_to<V: Simd, const N: usize>(&self, ranks: &[u32], cuts: u32x16<V>) -> [Halves<V, N>; 2] {
        let (simd, cuts) = (cuts.simd, widened(cuts));
        let [mut weights, mut sums] = [[f64x8::splat(simd, 0.0); N]; 2];
        for (&rank, &Moments([weight, excess, ..])) in ranks.iter().zip(&self.cases) {
            let rank: i64x8<V> = u32x16::splat(simd, rank).bitcast();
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
        if codes.len() > MANY_CASES {
            let tallies = self.tally_few(codes, levels[0]);
            let lanes = |of: fn(&Numbers, Moments) -> f64| {
                from_fn(|half| {
                    f64x8::from_fn(levels.simd, |at| of(self, tallies[half * DOUBLES + at]))
                })
            };
            let excess = |own: &Numbers, Moments([weight, sum, ..])| sum - weight * own.drift;
            return Some([
                lanes(|_, level| level.0[0]),
                lanes(|_, level| level.0[3]),
                lanes(excess),
            ]);
        }
        let (simd, levels) = (levels.simd, widened(levels));
        let [mut weights, mut weight_squares, mut sums] = [[f64x8::splat(simd, 0.0); N]; 3];
        for (&code, &Moments([weight, excess, ..])) in codes.iter().zip(&self.cases) {
            let code: i64x8<V> = u32x16::splat(simd, code).bitcast();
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
