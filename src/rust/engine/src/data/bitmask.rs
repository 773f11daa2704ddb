//! Filtering for hot loops.
//!
//! A branch on an unpredictable test is slow. So is a store whose address waits on that test:
//! where store bypass is disabled, as on many virtual machines, all later loads wait with it.
//! These loops test a block of items into the bits of a word first, and only then move them,
//! which measures three times as fast as either.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

/// The most items whose tests fit in one word.
pub(crate) const BLOCK: usize = u64::BITS as usize;

/// Bit i tells whether item i passes `test`. There are at most [`BLOCK`] items.
#[inline(always)]
pub(crate) fn bits<T>(
    items: impl DoubleEndedIterator<Item = T>,
    mut test: impl FnMut(T) -> bool,
) -> u64 {
    items.rev().fold(0, |bits, item| 2 * bits + u64::from(test(item)))
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let position = bits.trailing_zeros();
        bits &= bits - 1;
        position as usize
    })
}

/// For each of `items` that passes `test`, in order, what `take` makes of it.
#[inline(always)]
pub(crate) fn select<T: Copy, U>(
    items: &[T],
    test: impl Fn(T) -> bool,
    take: impl Fn(T) -> U,
    kept: &mut Vec<U>,
) {
    for items in items.chunks(BLOCK) {
        let passed = ones(bits(items.iter().copied(), &test));
        kept.extend(passed.map(|i| take(items[i])));
    }
}

/// The numbers below `count` that pass `test`.
#[inline(always)]
pub(crate) fn numbers_where(count: usize, test: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut kept = Vec::with_capacity(count);
    for start in (0..count).step_by(BLOCK) {
        let block = start as u32..count.min(start + BLOCK) as u32;
        kept.extend(ones(bits(block, &test)).map(|i| (start + i) as u32));
    }
    kept
}

/// This many numbers below `count`, evenly spread. The stride is irrational, so that no period in
/// the data aliases with it.
pub(crate) fn scattered(count: usize, wanted: usize) -> impl Iterator<Item = u32> {
    const GOLDEN_RATIO: u32 = 0x9E37_79B9;
    let share = |i: u32| u64::from(i.wrapping_mul(GOLDEN_RATIO));
    (0..wanted as u32).map(move |i| ((share(i) * count as u64) >> 32) as u32)
}

/// Bit i tells whether byte i lies in `range`.
#[inline(always)]
pub(crate) fn within<V: Simd>(simd: V, bytes: &[u8; BLOCK], range: Range<u8>) -> u64 {
    (u8x64::load_array_ref(simd, bytes) - range.start).simd_lt(range.end - range.start).to_bitmask()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    #[test]
    fn ranges_hold_on_both_sides_of_the_top_bit() {
        let bytes = std::array::from_fn(|i| 4 * i as u8);
        let within = |range| dispatch!(Level::new(), simd => super::within(simd, &bytes, range));
        assert_eq!(within(0..5), 0b11);
        assert_eq!(within(121..133), 0b111 << 31);
        assert_eq!((within(0..0), within(0..255)), (0, u64::MAX));
    }
}
