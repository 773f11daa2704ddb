//! The sums of three or more classes. A node's cases lie class by class, so each class is counted
//! on its own, and those that the node lacks cost nothing. All counts are whole, and exact.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16};

use super::cases::{Cases, Summary};
use super::contest::Contest;
use super::lanes::{DOUBLES, Halves, RANKS};
use super::level_sets::LevelSets;
use super::sums::{Histogram, Level, Sums, Whole, in_fours, room};

/// The rounds of the power method that find the first principal component of many levels.
const POWER_ROUNDS: usize = 6;

/// The cases of one class.
#[derive(Debug, Clone, Copy, Default)]
struct Run {
    end: u32,
    draws: u32,
}

/// The draws of one class that hold one level.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    level: u32,
    draws: u32,
}

#[derive(Default)]
pub(super) struct Classes {
    draws: Vec<u32>,
    runs: Vec<Run>,
    classes: usize,
    weight: f64,
    inverse: f64,
    /// The sum of the squares of the classes' draws.
    squares: f64,
    /// Per bin or level. It is all zeros between uses.
    counts: Vec<u32>,
    /// The cells that are not empty, class by class, and where each class's end.
    cells: Vec<Cell>,
    cell_ends: Vec<u32>,
    scratch: [Vec<f64>; 2],
    sets: LevelSets,
}

/// Each class's range of positions, and its draws.
#[inline(always)]
fn spans(runs: &[Run]) -> impl ExactSizeIterator<Item = (std::ops::Range<usize>, f64)> {
    let mut start = 0;
    runs.iter().map(move |run| {
        (std::mem::replace(&mut start, run.end as usize)..run.end as usize, run.draws.into())
    })
}

impl Classes {
    /// The square of the excess of some cases, from their weight, the sum of the squares of their
    /// classes' draws, and the sum of the products of those draws with the node's.
    #[inline(always)]
    fn square<T>(&self, weight: T, squares: T, products: T) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
        T: Add<f64, Output = T> + Mul<f64, Output = T>,
    {
        // In terms of both sides, so that little cancels when either is small.
        let (across, rest) = (products - squares, squares - products * 2.0 + self.squares);
        let (own, other) = (weight * self.inverse, (weight * -1.0 + self.weight) * self.inverse);
        squares * other * other - across * own * other * 2.0 + rest * own * own
    }

    /// Each class's cells, and its share of the node.
    #[inline(always)]
    fn cells_by_class(&self) -> impl Iterator<Item = (&[Cell], f64)> {
        let ends = self.cell_ends[..=self.classes].array_windows();
        let cells = ends.map(|&[start, end]| &self.cells[start as usize..end as usize]);
        cells.zip(self.runs.iter().map(|run| f64::from(run.draws) / self.weight))
    }
}

impl Sums for Classes {
    const DIRECT_CUTS: usize = RANKS;
    const SET_LEVELS: usize = 10;

    #[inline(always)]
    fn enter<V: Simd>(&mut self, _: V, cases: Cases, summary: &Summary) -> Whole {
        let cases = cases.as_slice();
        let (draws, runs) = (room(&mut self.draws, cases.len()), room(&mut self.runs, cases.len()));
        let (mut last, mut code, mut passed) = (0, cases[0].y.to_bits(), 0);
        for ((case, draws), end) in cases.iter().zip(draws).zip(1..) {
            last += usize::from(std::mem::replace(&mut code, case.y.to_bits()) != case.y.to_bits());
            (*draws, passed) = (case.draws, passed + case.draws);
            runs[last] = Run { end, draws: passed };
        }
        (self.squares, passed) = (0.0, 0);
        for run in &mut runs[..=last] {
            (run.draws, passed) = (run.draws - passed, run.draws);
            self.squares += f64::from(run.draws).powi(2);
        }
        (self.classes, self.weight) = (last + 1, summary.draws.into());
        self.inverse = self.weight.recip();
        Whole { weight: self.weight, risk: self.weight - self.squares / self.weight, scale: 1.0 }
    }

    #[inline(always)]
    fn up_to<V: Simd, const N: usize>(&self, ranks: &[u32], cuts: u32x16<V>) -> [Halves<V, N>; 2] {
        let (simd, none) = (cuts.simd, u32x16::splat(cuts.simd, 0));
        let [mut weights, mut squares, mut products] = [[f64x8::splat(simd, 0.0); N]; 3];
        for (span, all) in spans(&self.runs[..self.classes]) {
            let mut counts = none;
            for (&rank, &draws) in ranks[span.clone()].iter().zip(&self.draws[span]) {
                counts += cuts.simd_ge(rank).select(u32x16::splat(simd, draws), none);
            }
            let counts: [_; 2] = counts.widen().into();
            for half in 0..N {
                let count: f64x8<V> = counts[half].to_float();
                weights[half] += count;
                squares[half] += count * count;
                products[half] += count * all;
            }
        }
        for half in 0..N {
            squares[half] = self.square(weights[half], squares[half], products[half]);
        }
        [weights, squares]
    }

    #[inline(always)]
    fn by_bin(&mut self, bins: &[u32], count: usize, histogram: &mut Histogram) {
        let Histogram { weights, squares, strays, risks } = histogram;
        let (weights, squares) = (&mut weights[..=count], &mut squares[..=count]);
        let (bin_squares, risks) = (&mut strays[..count], &mut risks[..count]);
        let mut scratch = std::mem::take(&mut self.scratch);
        let [products, passed] = scratch.each_mut().map(|list| room(list, count + 1));
        for list in [&mut *weights, squares, bin_squares, products] {
            list.fill(0.0);
        }
        let counts = room(&mut self.counts, count);
        for (span, all) in spans(&self.runs[..self.classes]) {
            in_fours(&bins[span.clone()], &self.draws[span], |_, &bin, &draws| {
                counts[bin as usize] += draws;
            });
            let mut sum = 0;
            for (passed, &count) in passed[1..].iter_mut().zip(&*counts) {
                sum += count;
                *passed = f64::from(sum as i32);
            }
            for bin in 0..count {
                let own = f64::from(std::mem::take(&mut counts[bin]) as i32);
                let passed = passed[bin + 1];
                bin_squares[bin] += own * own;
                weights[bin + 1] += passed;
                squares[bin + 1] += passed * passed;
                products[bin + 1] += passed * all;
            }
        }
        let inverse = self.inverse;
        for bin in 0..count {
            let (weight, own) = (weights[bin + 1] - weights[bin], bin_squares[bin]);
            let overlap = (products[bin + 1] - products[bin]) * inverse;
            risks[bin] = weight * (1.0 + self.squares * inverse * inverse) - 2.0 * overlap;
            // A class strays by no more than its draws, and all by the Cauchy–Schwarz inequality.
            bin_squares[bin] = own.min(0.25 * (weight * weight - own));
            squares[bin + 1] = self.square(weights[bin + 1], squares[bin + 1], products[bin + 1]);
        }
        self.scratch = scratch;
    }

    #[inline(always)]
    fn by_level(&mut self, codes: &[u32], levels: &mut [Level]) {
        let counts = room(&mut self.counts, levels.len());
        let cells = room(&mut self.cells, codes.len());
        let ends = room(&mut self.cell_ends, self.classes + 1);
        let products = room(&mut self.scratch[0], levels.len());
        levels.fill(Level::default());
        products.fill(0.0);
        let mut end = 0;
        for ((span, all), class) in spans(&self.runs[..self.classes]).zip(1..) {
            let start = end;
            for (&level, &draws) in codes[span.clone()].iter().zip(&self.draws[span]) {
                cells[end].level = level;
                end += usize::from(counts[level as usize] == 0);
                counts[level as usize] += draws;
                levels[level as usize].weight_squares += f64::from(draws).powi(2);
            }
            for cell in &mut cells[start..end] {
                cell.draws = std::mem::take(&mut counts[cell.level as usize]);
                let (level, draws) = (&mut levels[cell.level as usize], f64::from(cell.draws));
                level.weight += draws;
                level.square += draws * draws;
                products[cell.level as usize] += draws * all;
            }
            ends[class] = end as u32;
        }
        for (level, &products) in levels.iter_mut().zip(&self.scratch[0]) {
            level.square = self.square(level.weight, level.square, products).abs();
        }
    }

    /// The levels' places along the first principal component of their shares of the classes
    /// (Coppersmith, Hong and Hosking 1999).
    #[inline(always)]
    fn level_keys(&mut self, levels: &[Level], keys: &mut [f64]) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let next = room(&mut scratch[0], levels.len());
        // The start is the level that stands out most.
        let stands_out = |&level: &usize| (levels[level].square / levels[level].weight).to_bits();
        keys.fill(0.0);
        keys[(0..levels.len()).max_by_key(stands_out).expect("there are levels")] = 1.0;
        for _ in 0..POWER_ROUNDS {
            let total: f64 = levels.iter().zip(&*keys).map(|(level, key)| level.weight * key).sum();
            next.fill(0.0);
            for (cells, share) in self.cells_by_class() {
                let term = |cell: &Cell| f64::from(cell.draws) * keys[cell.level as usize];
                let along = (cells.iter().map(term).sum::<f64>() - share * total) / self.weight;
                cells.iter().for_each(|c| next[c.level as usize] += f64::from(c.draws) * along);
            }
            let mean = next.iter().sum::<f64>() / self.weight;
            for ((key, sum), level) in keys.iter_mut().zip(&*next).zip(levels) {
                *key = sum / level.weight - mean;
            }
        }
        self.scratch = scratch;
    }

    #[inline(always)]
    fn try_sets<V: Simd>(
        &mut self,
        simd: V,
        levels: &[u32],
        count: usize,
        contest: &mut Contest,
    ) -> Option<u32> {
        let cases = spans(&self.runs[..self.classes])
            .map(|(span, all)| (&levels[span.clone()], &self.draws[span], all * self.inverse));
        if count <= DOUBLES {
            self.sets.try_all::<V, 1>(simd, cases, count, contest)
        } else {
            self.sets.try_all::<V, 2>(simd, cases, count, contest)
        }
    }
}
