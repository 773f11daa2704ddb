//! Puts the levels of a factor that a node holds in an order in which it can be cut. A missing
//! value is one more level.
//!
//! A few levels are also cut in their own order, with no discount.

use std::array::from_fn;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::contest::Contest;
use super::lanes::{DOUBLES, Halves, RANKS, or_zero, ranks_from};
use super::scan::Scan;
use super::spread::Spread;
use super::sums::{Level, Sums, room};
use crate::data::bitmask::ones;

/// Tries a factor whose levels fit in the lanes of vectors, if the sums allow that. If it takes the
/// lead, its codes in `scan` become the ranks 0 for the left and 1 for the right.
#[inline(always)]
pub(super) fn try_few_levels<V: Simd>(
    simd: V,
    sums: &impl Sums,
    scan: &mut Scan,
    contest: &mut Contest,
) -> Option<()> {
    let levels = ranks_from(simd, scan.range[0]);
    match (scan.range[1] - scan.range[0]) as usize {
        ..DOUBLES => try_lanes::<V, 1>(sums.at_levels(scan.ranks(), levels)?, scan, contest),
        DOUBLES..RANKS => try_lanes::<V, 2>(sums.at_levels(scan.ranks(), levels)?, scan, contest),
        _ => return None,
    }
    Some(())
}

#[inline(always)]
fn try_lanes<V: Simd, const N: usize>(
    [weights, weight_squares, excesses]: [Halves<V, N>; 3],
    scan: &mut Scan,
    contest: &mut Contest,
) {
    let (simd, mut held) = (weights[0].simd, 0);
    let (mut means, mut squares) = (excesses, excesses);
    for half in 0..N {
        held |= weights[half].simd_gt(0.0).to_bitmask() << (half * DOUBLES);
        means[half] *= weights[half].max(1.0).recip();
        squares[half] *= excesses[half];
    }
    let count = held.count_ones() as usize;
    let spread = Spread::in_lanes(count, [weights, weight_squares, squares]);
    let discount = spread.discount(contest).filter(|_| count > 2);
    if spread.between <= contest.bar {
        return;
    }
    // The levels' own order often has a meaning, and was not chosen to fit: it has no discount.
    let places = from_fn(|half| f64x8::from_fn(simd, |lane| (half * DOUBLES + lane) as f64));
    let mut right = try_order([weights, excesses, places], held, contest);
    if let Some(discount) = discount {
        contest.discount = discount;
        right = try_order([weights, excesses, means], held, contest).or(right);
    }
    if let Some(right) = right {
        let low = scan.range[0];
        scan.ranks_mut().iter_mut().for_each(|code| *code = right >> (*code - low) & 1);
    }
}

/// Tries the cuts in the order of the `held` levels' keys. If one takes the lead, gives the bits of
/// the levels that go right.
#[inline(always)]
fn try_order<V: Simd, const N: usize>(
    [weights, excesses, keys]: [Halves<V, N>; 3],
    held: u64,
    contest: &mut Contest,
) -> Option<u32> {
    let simd = weights[0].simd;
    let of = |lanes: &Halves<V, N>, level: usize| lanes[level / DOUBLES][level % DOUBLES];
    let leader = contest.winner.take();
    // Each lane sums the levels whose key is no higher than its own.
    for half in 0..N {
        let [mut weight, mut excess] = [f64x8::splat(simd, 0.0); 2];
        for level in ones(held) {
            let is_left = keys[half].simd_ge(of(&keys, level));
            weight += or_zero(is_left, f64x8::splat(simd, of(&weights, level)));
            excess += or_zero(is_left, f64x8::splat(simd, of(&excesses, level)));
        }
        contest.offer(weight, excess * excess.abs(), |lane| (half * DOUBLES + lane) as u32);
    }
    let (last, mut right) = (of(&keys, contest.take_division(leader)? as usize), 0);
    for (half, keys) in keys.iter().enumerate() {
        right |= (keys.simd_gt(last).to_bitmask() as u32) << (half * DOUBLES);
    }
    Some(right)
}

/// Room to order any number of levels.
#[derive(Debug, Default)]
pub(super) struct LevelOrder {
    /// Per code, its position in `codes` plus 1, or 0. It is all zeros between uses.
    numbers: Vec<u32>,
    codes: Vec<u32>,
    levels: Vec<Level>,
    keys: Vec<f64>,
    order: Vec<u32>,
}

impl LevelOrder {
    /// Turns the codes in `scan` into the levels' places in the order, and gives the discount,
    /// unless no cut is left to try. A set that takes the lead gets the rank 0, and the rest 1.
    #[simd]
    pub fn rank<V: Simd, S: Sums>(
        &mut self,
        simd: V,
        sums: &mut S,
        scan: &mut Scan,
        contest: &mut Contest,
    ) -> Option<f64> {
        let count = self.renumber(scan);
        if count <= S::SET_LEVELS {
            let left = sums.try_sets(simd, scan.ranks(), count, contest)?;
            scan.ranks_mut().iter_mut().for_each(|level| *level = !left >> *level & 1);
            return None;
        }
        let levels = room(&mut self.levels, count);
        sums.by_level(scan.ranks(), levels);
        let discount = Spread::of(levels).discount(contest)?;
        let (keys, order) = (room(&mut self.keys, count), room(&mut self.order, count));
        sums.level_keys(levels, keys);
        order.iter_mut().zip(0..).for_each(|(slot, level)| *slot = level);
        order.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
        let places = room(&mut self.codes, count);
        (0..).zip(&*order).for_each(|(place, &level)| places[level as usize] = place);
        scan.ranks_mut().iter_mut().for_each(|level| *level = places[*level as usize]);
        scan.range = [0, count as u32 - 1];
        scan.pad();
        Some(discount)
    }

    /// Numbers the codes in `scan` from 0, and gives their count.
    #[inline(always)]
    fn renumber(&mut self, scan: &mut Scan) -> usize {
        if scan.range[1] < u64::BITS {
            // Vector instructions can find which codes are held, and none waits for another.
            let held = scan.ranks().iter().fold(0, |held, code| held | 1_u64 << code);
            let mut numbers = [0_u8; u64::BITS as usize];
            ones(held).zip(0..).for_each(|(code, number)| numbers[code % numbers.len()] = number);
            scan.ranks_mut()
                .iter_mut()
                .for_each(|code| *code = numbers[*code as usize % numbers.len()].into());
            return held.count_ones() as usize;
        }
        let numbers = room(&mut self.numbers, scan.range[1] as usize + 1);
        let (codes, mut count) = (room(&mut self.codes, scan.ranks().len()), 0);
        for code in scan.ranks_mut() {
            let number = &mut numbers[*code as usize];
            codes[count] = *code;
            count += usize::from(*number == 0);
            *number = std::hint::select_unpredictable(*number == 0, count as u32, *number);
            *code = *number - 1;
        }
        codes[..count].iter().for_each(|&code| numbers[code as usize] = 0);
        count
    }
}
