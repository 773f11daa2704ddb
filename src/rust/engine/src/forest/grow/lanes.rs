//! The vectors of the search. Each lane has a sum of its own, so results are the same whichever
//! instructions the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, i64x8, mask64x8, u32x16};

/// The ranks in a vector, and the doubles.
pub(super) const RANKS: usize = 16;
pub(super) const DOUBLES: usize = 8;

/// One or two vectors of doubles: one for each half of a vector of ranks.
pub(super) type Halves<V, const N: usize> = [f64x8<V>; N];

#[inline(always)]
pub(super) fn doubles_at<V: Simd>(simd: V, list: &[f64], start: usize) -> f64x8<V> {
    f64x8::from_slice(simd, &list[start..start + DOUBLES])
}

#[inline(always)]
pub(super) fn ranks_at<V: Simd>(simd: V, list: &[u32], start: usize) -> u32x16<V> {
    u32x16::from_slice(simd, &list[start..start + RANKS])
}

#[inline(always)]
pub(super) fn ranks_from<V: Simd>(simd: V, first: u32) -> u32x16<V> {
    u32x16::load_array(simd, const { [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] })
        + first
}

/// Ranks in lanes as wide as doubles. Each is written twice over, as is a rank that fills a vector,
/// so that the two compare without a conversion. They are below 2³¹, and so stay positive.
#[inline(always)]
pub(super) fn widened<V: Simd>(ranks: u32x16<V>) -> [i64x8<V>; 2] {
    [ranks.zip_low(ranks).bitcast(), ranks.zip_high(ranks).bitcast()]
}

#[inline(always)]
pub(super) fn or_zero<V: Simd>(holds: mask64x8<V>, amounts: f64x8<V>) -> f64x8<V> {
    holds.select(amounts, f64x8::splat(amounts.simd, 0.0))
}

/// The sum of the lanes, in a fixed order.
#[inline(always)]
pub(super) fn total<V: Simd>(lanes: f64x8<V>) -> f64 {
    let (low, high) = lanes.split();
    total_of_four(low + high)
}

#[inline(always)]
pub(super) fn total_of_four<V: Simd>(lanes: f64x4<V>) -> f64 {
    let (low, high) = lanes.split();
    let [first, second] = (low + high).to_array();
    first + second
}
