//! With many levels, some division gains much by chance alone. So a factor's gain is multiplied by
//! 1 − E/B, where B is the sum of squares between its levels and E is what chance would give.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::contest::Contest;
use super::lanes::{Halves, total};
use super::sums::{Level, Whole};

/// Sums over a factor's levels.
#[derive(Debug, Default)]
pub(super) struct Spread {
    levels: usize,
    pub between: f64,
    /// A row that is drawn twice agrees with itself. This is the sum of each level's mean number of
    /// draws per draw.
    repeats: f64,
    weight_squares: f64,
}

impl Spread {
    #[inline(always)]
    pub fn of(levels: &[Level]) -> Spread {
        let mut spread = Spread { levels: levels.len(), ..Spread::default() };
        for level in levels {
            let inverse = level.weight.recip();
            spread.between += level.square * inverse;
            spread.repeats += level.weight_squares * inverse;
            spread.weight_squares += level.weight_squares;
        }
        spread
    }

    /// The same from a lane per level for each field of a [`Level`]. Lanes to spare hold 0.
    #[inline(always)]
    pub fn in_lanes<V: Simd, const N: usize>(
        levels: usize,
        [weights, weight_squares, squares]: [Halves<V, N>; 3],
    ) -> Spread {
        let [mut between, mut repeats, mut all_squares] = [f64x8::splat(weights[0].simd, 0.0); 3];
        for half in 0..N {
            let inverse = weights[half].max(1.0).recip();
            between += squares[half] * inverse;
            repeats += weight_squares[half] * inverse;
            all_squares += weight_squares[half];
        }
        Spread {
            levels,
            between: total(between),
            repeats: total(repeats),
            weight_squares: total(all_squares),
        }
    }

    /// The factor's discount, unless no division's discounted gain can beat the bar.
    #[inline(always)]
    pub fn discount(&self, contest: &mut Contest) -> Option<f64> {
        if self.levels == 2 {
            return Some(1.0);
        }
        let (Whole { weight, risk, .. }, freedom) = (contest.whole, self.levels as f64 - 1.0);
        // A cut in a number gains by chance too, so one degree of freedom is left out.
        let expected = risk * (self.repeats * weight - self.weight_squares) * (freedom - 1.0);
        let chance = expected / ((weight * weight - self.weight_squares) * freedom);
        contest.is_mostly_chance = 2.0 * chance > self.between;
        (self.between - chance > contest.bar.max(1e-9 * risk)).then(|| 1.0 - chance / self.between)
    }
}
