//! Which cuts are allowed, and which wins.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::sums::Whole;
use crate::tree::Trend;

/// The contest among a node's cuts, in one column after another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contest {
    pub whole: Whole,
    /// The order that the present column's sides must keep.
    pub trend: Trend,
    /// The factor by which the present column's gains are multiplied.
    pub discount: f64,
    /// Whether chance would give over half of what the present column's levels differ by.
    pub is_mostly_chance: bool,
    /// The discounted gain to beat.
    pub bar: f64,
    /// The present column's cut that raised the bar last, as the highest rank that goes left, and
    /// its whole gain.
    pub winner: Option<(u32, f64)>,
}

impl Contest {
    /// Gains within this share of a node's risk differ only by rounding. The first found wins.
    const TIE: f64 = 1e-12;

    /// A split that gains nothing is taken too, since the next may gain.
    #[inline(always)]
    pub fn new(whole: Whole) -> Contest {
        Contest {
            whole,
            trend: Trend::Free,
            discount: 1.0,
            is_mostly_chance: false,
            bar: -1e-100,
            winner: None,
        }
    }

    /// Call it after some divisions of levels were offered, with the `winner` that was taken before.
    /// If one of them leads, gives its name, and makes it the cut 0.
    #[inline(always)]
    pub fn take_division(&mut self, earlier: Option<(u32, f64)>) -> Option<u32> {
        let name = self.winner.as_mut().map(|(cut, _)| std::mem::take(cut));
        self.winner = self.winner.or(earlier);
        name
    }

    /// Tries the cuts that leave these weights and squares on the left. `cut` names a lane's.
    #[inline(always)]
    pub fn offer<V: Simd>(
        &mut self,
        weights: f64x8<V>,
        squares: f64x8<V>,
        cut: impl Fn(usize) -> u32,
    ) {
        let (simd, whole) = (weights.simd, self.whole.weight);
        let rest = -weights + whole;
        let (spreads, amounts) = (weights * rest, squares.abs() * whole);
        // With an empty side nothing is gained, whatever rounding has left.
        let mut leads =
            (amounts * self.discount).simd_gt(spreads * self.bar) & spreads.simd_gt(0.0);
        match self.trend {
            Trend::Free => {}
            Trend::Rising => leads &= squares.simd_le(0.0),
            Trend::Falling => leads &= squares.simd_ge(0.0),
        }
        if leads.any_true() {
            let gains = leads.select(amounts / spreads, f64x8::splat(simd, -1.0));
            let best = gains.reduce_max();
            let lane = gains.simd_eq(best).to_bitmask().trailing_zeros();
            self.winner = Some((cut(lane as usize), best));
            self.bar = best * self.discount + Self::TIE * self.whole.risk;
        }
    }
}
