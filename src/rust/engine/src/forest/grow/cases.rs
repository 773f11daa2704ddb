//! The cases of a node, which are read four at a time.

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4, u64x4};

use super::lanes::{RANKS, ranks_at, total_of_four};
use crate::data::bitmask::{BLOCK, ones};

/// A row of a tree's bag.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Case {
    pub item: u32,
    pub draws: u32,
    /// The response, or the code of the class.
    pub y: f64,
}

/// Four cases, a lane each. Those past a node's last have no draws.
pub(super) struct Four<V: Simd> {
    pub draws: f64x4<V>,
    pub ys: f64x4<V>,
}

/// A node's cases, and after them enough of any others to fill the last four.
#[derive(Clone, Copy)]
pub(super) struct Cases<'a> {
    pub fours: &'a [[Case; 4]],
    len: usize,
}

impl<'a> Cases<'a> {
    /// The entries that a list must have beyond its last case.
    pub const PADDING: usize = 3;

    #[inline(always)]
    pub fn new(list: &'a [Case], span: std::ops::Range<usize>) -> Self {
        Cases { fours: list[span.start..span.end + Self::PADDING].as_chunks().0, len: span.len() }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn as_slice(self) -> &'a [Case] {
        &self.fours.as_flattened()[..self.len]
    }

    /// Visits the cases in lanes, with the position of each four. Those past the last get the
    /// response `filler`. An iterator's `next()` might not be inlined, and then lack wide vectors.
    #[inline(always)]
    pub fn in_lanes<V: Simd>(self, simd: V, filler: f64, mut visit: impl FnMut(usize, Four<V>)) {
        // A whole number below 2⁵² is a double's lowest bits, once that is added to it.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        let mut left = f64x4::load_array(simd, [0.0, -1.0, -2.0, -3.0]) + self.len as f64;
        for (position, four) in self.fours.iter().enumerate() {
            let [first, second] = cast::<_, [[u64; 4]; 2]>(*four);
            let (first, second) = (u64x4::load_array(simd, first), u64x4::load_array(simd, second));
            let draws = first.unzip_low(second);
            let draws =
                if cfg!(target_endian = "little") { draws >> 32 } else { draws << 32 >> 32 };
            let draws = (draws | SHIFT.to_bits()).bitcast::<f64x4<V>>() - SHIFT;
            let is_case: mask64x4<V> = left.simd_gt(0.0);
            left -= 4.0;
            let ys = is_case.select(first.unzip_high(second).bitcast(), f64x4::splat(simd, filler));
            visit(position, Four { draws: is_case.select(draws, f64x4::splat(simd, 0.0)), ys });
        }
    }

    /// Copies the cases whose rank is up to `cut`, and then the others. Gives the number of the
    /// first. The `ranks` are padded to fill a vector.
    #[inline(always)]
    pub fn partition<V: Simd>(self, simd: V, ranks: &[u32], cut: u32, moved: &mut [Case]) -> usize {
        let middle =
            ranks[..self.len].iter().fold(0, |count, &rank| count + u32::from(rank <= cut));
        let (mut left, mut right) = (0, middle as usize);
        for (block, first) in self.as_slice().chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let mut lefts = 0;
            for start in (0..block.len()).step_by(RANKS) {
                lefts |= ranks_at(simd, ranks, first + start).simd_le(cut).to_bitmask() << start;
            }
            let all = u64::MAX >> (BLOCK - block.len());
            for (end, bits) in [(&mut left, all & lefts), (&mut right, all & !lefts)] {
                let slots = &mut moved[*end..][..bits.count_ones() as usize];
                *end += slots.len();
                slots.iter_mut().zip(ones(bits)).for_each(|(slot, case)| *slot = block[case]);
            }
        }
        middle as usize
    }
}

/// What one pass over a node's cases tells.
#[derive(Debug, Clone, Copy)]
pub(super) struct Summary {
    pub draws: u32,
    pub mean: f64,
    /// The highest response less the lowest.
    pub range: f64,
}

impl Summary {
    #[inline(always)]
    pub fn of<V: Simd>(simd: V, cases: Cases) -> Summary {
        let first = cases.fours[0][0].y;
        let [mut low, mut high] = [f64x4::splat(simd, first); 2];
        let [mut draws, mut sum] = [f64x4::splat(simd, 0.0); 2];
        cases.in_lanes(
            simd,
            first,
            #[inline(always)]
            |_, four| {
                (low, high) = (low.min(four.ys), high.max(four.ys));
                draws += four.draws;
                sum += four.draws * four.ys;
            },
        );
        let (low, high, draws) = (low.reduce_min(), high.reduce_max(), total_of_four(draws));
        let mean = if low == high { first } else { (total_of_four(sum) / draws).clamp(low, high) };
        Summary { draws: draws as u32, mean, range: high - low }
    }
}
