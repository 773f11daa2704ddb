//! The sums of two classes. They are those of the classes' codes as numbers, but a case's draws and
//! its draws of the second class fit in one word, so that one addition serves for both.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i32x16, u32x16};

use super::cases::{Cases, Summary};
use super::lanes::{DOUBLES, Halves, RANKS};
use super::numbers::{MANY_CASES, Numbers};
use super::sums::{Histogram, Level, SPARES, Sums, Whole, in_fours, room, tally_by_bin};

/// The bits of a word that count draws. The others count those of the second class.
const HALF: u32 = u32::BITS / 2;
const MOST_DRAWS: u32 = (1 << HALF) - 1;

#[derive(Default)]
pub(super) struct TwoClasses {
    /// Whether the node's draws would overflow a word, and are left to `numbers`.
    is_large: bool,
    numbers: Numbers,
    cases: Vec<u32>,
    bins: Vec<u32>,
    /// Per level, its word, and above that the sum of the squares of its cases' draws.
    levels: Vec<u64>,
    /// The second class's share of the node.
    share: f64,
}

/// The draws in a word, and those of the second class.
#[inline(always)]
fn unpack(word: u32) -> [f64; 2] {
    [word & MOST_DRAWS, word >> HALF].map(|count| f64::from(count as i32))
}

/// Counts that single precision holds exactly.
#[inline(always)]
fn doubles<V: Simd>(counts: u32x16<V>) -> [f64x8<V>; 2] {
    counts.bitcast::<i32x16<V>>().to_float::<f32x16<V>>().widen().into()
}

/// Adds a case to a level's tally.
#[inline(always)]
fn add_to_level(level: &mut u64, word: u32) {
    *level += u64::from(word) | u64::from(word & MOST_DRAWS).pow(2) << u32::BITS;
}

impl TwoClasses {
    /// The weights in some words, and their excesses.
    #[inline(always)]
    fn unpack_lanes<V: Simd, const N: usize>(&self, words: u32x16<V>) -> [Halves<V, N>; 2] {
        let (weights, mut excesses) = (doubles(words & MOST_DRAWS), doubles(words >> HALF));
        for half in 0..N {
            excesses[half] -= weights[half] * self.share;
        }
        [from_fn(|half| weights[half]), from_fn(|half| excesses[half])]
    }
}

impl Sums for TwoClasses {
    const DIRECT_CUTS: usize = RANKS;

    #[inline(always)]
    fn enter<V: Simd>(&mut self, simd: V, cases: Cases, summary: &Summary) -> Whole {
        self.is_large = summary.draws > MOST_DRAWS;
        if self.is_large {
            return self.numbers.enter(simd, cases, summary);
        }
        let words = room(&mut self.cases, 4 * cases.fours.len()).as_chunks_mut::<4>().0;
        for (words, cases) in words.iter_mut().zip(cases.fours) {
            for (word, case) in words.iter_mut().zip(cases) {
                *word = case.draws | if case.y > 1.0 { case.draws << HALF } else { 0 };
            }
        }
        let weight = f64::from(summary.draws);
        self.share = summary.mean - 1.0;
        Whole { weight, risk: weight * self.share * (1.0 - self.share), scale: 1.0 }
    }

    #[inline(always)]
    fn up_to<V: Simd, const N: usize>(&self, ranks: &[u32], cuts: u32x16<V>) -> [Halves<V, N>; 2] {
        if self.is_large {
            return self.numbers.up_to(ranks, cuts);
        }
        let (simd, cuts) = (cuts.simd, cuts.bitcast::<i32x16<V>>());
        let [mut sums, none] = [u32x16::splat(simd, 0); 2];
        for (&rank, &word) in ranks.iter().zip(&self.cases) {
            sums += cuts.simd_lt(rank as i32).select(none, u32x16::splat(simd, word));
        }
        let [weights, mut squares] = self.unpack_lanes::<V, N>(sums);
        for excess in &mut squares {
            *excess *= excess.abs();
        }
        [weights, squares]
    }

    #[inline(always)]
    fn at_levels<V: Simd, const N: usize>(
        &self,
        codes: &[u32],
        levels: u32x16<V>,
    ) -> Option<[Halves<V, N>; 3]> {
        if self.is_large {
            return self.numbers.at_levels(codes, levels);
        }
        let simd = levels.simd;
        let [mut sums, mut squares, none] = [u32x16::splat(simd, 0); 3];
        if codes.len() > MANY_CASES {
            let (mut tallies, lowest) = ([[0; RANKS]; 4], levels[0]);
            in_fours(codes, &self.cases, |turn, code, &word| {
                add_to_level(&mut tallies[turn][(code - lowest) as usize % RANKS], word);
            });
            let all: [u64; RANKS] = from_fn(|at| tallies.iter().map(|own| own[at]).sum());
            sums = u32x16::from_fn(simd, |at| all[at] as u32);
            squares = u32x16::from_fn(simd, |at| (all[at] >> u32::BITS) as u32);
        } else {
            for (&code, &word) in codes.iter().zip(&self.cases) {
                let holds = levels.simd_eq(code);
                sums += holds.select(u32x16::splat(simd, word), none);
                squares += holds.select(u32x16::splat(simd, (word & MOST_DRAWS).pow(2)), none);
            }
        }
        let [weights, excesses] = self.unpack_lanes(sums);
        let squares = squares.to_array();
        let squares =
            from_fn(|half| f64x8::from_fn(simd, |at| squares[half * DOUBLES + at].into()));
        Some([weights, squares, excesses])
    }

    #[inline(always)]
    fn by_bin(&mut self, bins: &[u32], count: usize, histogram: &mut Histogram) {
        if self.is_large {
            return self.numbers.by_bin(bins, count, histogram);
        }
        let (share, edges) = (self.share, room(&mut self.bins, 1 + count + SPARES));
        edges.fill(0);
        tally_by_bin(bins, &self.cases, &mut edges[1..], |tally, word| *tally += word);
        let mut passed = 0;
        for tally in &mut edges[1..=count] {
            passed += *tally;
            *tally = passed;
        }
        let Histogram { weights, squares, strays, risks } = histogram;
        let (weights, squares) = (&mut weights[1..=count], &mut squares[1..=count]);
        let (strays, risks) = (&mut strays[..count], &mut risks[..count]);
        for (bin, (&before, &passed)) in (0..count).zip(edges.iter().zip(&edges[1..])) {
            let [weight, seconds] = unpack(passed);
            let excess = seconds - weight * share;
            (weights[bin], squares[bin]) = (weight, excess * excess.abs());
            let [weight, seconds] = unpack(passed - before);
            let firsts = weight - seconds;
            // The excess strays most if one class comes first.
            strays[bin] = (firsts * seconds / (weight + f64::MIN_POSITIVE)).powi(2);
            risks[bin] = firsts * share.powi(2) + seconds * (1.0 - share).powi(2);
        }
    }

    #[inline(always)]
    fn by_level(&mut self, codes: &[u32], levels: &mut [Level]) {
        if self.is_large {
            return self.numbers.by_level(codes, levels);
        }
        let tallies = room(&mut self.levels, levels.len());
        tallies.fill(0);
        in_fours(codes, &self.cases, |_, &code, &word| {
            add_to_level(&mut tallies[code as usize], word)
        });
        for (level, &tally) in levels.iter_mut().zip(&*tallies) {
            let ([weight, seconds], squares) = (unpack(tally as u32), (tally >> u32::BITS) as u32);
            let square = (seconds - weight * self.share).powi(2);
            *level = Level { weight, weight_squares: squares.into(), square };
        }
    }

    #[inline(always)]
    fn level_keys(&mut self, levels: &[Level], keys: &mut [f64]) {
        if self.is_large {
            return self.numbers.level_keys(levels, keys);
        }
        for (key, &tally) in keys.iter_mut().zip(&self.levels) {
            let [weight, seconds] = unpack(tally as u32);
            *key = seconds / weight;
        }
    }
}
