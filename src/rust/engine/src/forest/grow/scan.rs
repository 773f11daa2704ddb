//! The ranks of a node's cases in one column.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::cases::Cases;
use super::lanes::{RANKS, ranks_at};
use super::ranks::Reader;
use super::sums::room;

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// The ranks, and then a vector's worth of copies of the first, which change no least or
    /// greatest.
    padded: Vec<u32>,
    cases: usize,
    /// The lowest rank and the highest.
    pub range: [u32; 2],
    /// A case's bin is its rank less the lowest, without this many bits.
    pub shift: u32,
    /// Per bin, the most that a cut inside it can gain.
    pub ceilings: Vec<f64>,
}

impl Scan {
    #[inline(always)]
    pub fn gather(&mut self, reader: Reader, cases: Cases) {
        self.cases = cases.len();
        let ranks = room(&mut self.padded, cases.len() + RANKS);
        reader.read(cases, ranks);
        self.pad();
    }

    /// Must come between a change through [`Self::ranks_mut`] and another search.
    #[inline(always)]
    pub fn pad(&mut self) {
        let first = self.padded[0];
        self.padded[self.cases..][..RANKS].fill(first);
    }

    #[inline(always)]
    pub fn ranks(&self) -> &[u32] {
        &self.padded[..self.cases]
    }

    #[inline(always)]
    pub fn ranks_mut(&mut self) -> &mut [u32] {
        &mut self.padded[..self.cases]
    }

    #[inline(always)]
    pub fn padded(&self) -> &[u32] {
        &self.padded[..self.cases + RANKS]
    }

    /// The least of the ranks less `from`, and the least of `to` less the ranks. Those on the wrong
    /// side wrap around, and are then the farthest.
    #[inline(always)]
    fn nearest<V: Simd>(&self, simd: V, from: u32, to: u32) -> [u32; 2] {
        let [mut above, mut below] = [u32x16::splat(simd, u32::MAX); 2];
        for start in (0..self.cases).step_by(RANKS) {
            let ranks = ranks_at(simd, &self.padded, start);
            (above, below) = (above.min(ranks - from), below.min(u32x16::splat(simd, to) - ranks));
        }
        [above.reduce_min().wrapping_add(from), to.wrapping_sub(below.reduce_min())]
    }

    /// Finds the range, and says whether it holds more than one rank.
    #[inline(always)]
    pub fn varies<V: Simd>(&mut self, simd: V) -> bool {
        self.range = self.nearest(simd, 0, u32::MAX);
        self.range[0] != self.range[1]
    }

    /// The highest rank up to a cut, and the lowest above it.
    #[inline(always)]
    pub fn neighbours<V: Simd>(&self, simd: V, cut: u32) -> [u32; 2] {
        let [above, below] = self.nearest(simd, cut + 1, cut);
        [below, above]
    }

    /// Gives the cases of rank `old`, which is the lowest, one next to all the others.
    #[inline(always)]
    pub fn move_rank<V: Simd>(&mut self, simd: V, old: u32, to_top: bool) -> u32 {
        let ([_, low], [_, high]) = (self.neighbours(simd, old), self.range);
        let new = if to_top { high + 1 } else { low - 1 };
        self.range = [low.min(new), high.max(new)];
        for rank in &mut self.padded[..self.cases + RANKS] {
            *rank = if *rank == old { new } else { *rank };
        }
        new
    }

    #[inline(always)]
    pub fn bins(&self) -> usize {
        ((self.range[1] - self.range[0]) >> self.shift) as usize + 1
    }
}
