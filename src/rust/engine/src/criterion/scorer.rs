//! Judges splits from sums over rows.
//!
//! A *tally* is a short vector of sums, its *lanes*. Tallies add and subtract lane by lane, so
//! a search can build them from rows, bins or levels alike.
//!
//! The impurity of a set of rows is `perfect - score`, where `perfect` is a plain sum over rows.
//! A split's gain is then the scores of its sides less the score of the whole. Impurity is the
//! least loss of one prediction for the set, so adding rows never lowers it, and neither does
//! merging two sets. All ceilings on gains rest on that.

use super::Kernels;

/// The lane of every tally that counts rows.
pub(crate) const ROWS: usize = 0;

/// Adds `more` to `tally`.
#[inline(always)]
pub(crate) fn accumulate(tally: &mut [f64], more: &[f64]) {
    for (sum, term) in tally.iter_mut().zip(more) {
        *sum += term;
    }
}

/// `f64::max` without its care for NaN, which costs several instructions.
#[inline(always)]
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// Limits on the best gain in a column.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    /// Some allowed split gains this much.
    pub floor: f64,
    /// None gains more.
    pub ceiling: f64,
}

impl Bounds {
    pub const fn below(ceiling: f64) -> Bounds {
        let floor = f64::NEG_INFINITY;
        Bounds { floor, ceiling }
    }

    /// The bounds for a gain that a sweep will round differently, and must still reach the floor.
    #[inline(always)]
    pub(super) fn about(gain: f64) -> Bounds {
        Bounds { floor: gain * (1.0 - 1e-6), ceiling: gain }
    }
}

/// The arithmetic of one criterion. Searches are compiled for each scorer: these calls sit in
/// loops that take a nanosecond or two per row.
pub(crate) trait Scorer: Statistics + Kernels + TieRounding {}

impl<S: Statistics + Kernels + TieRounding> Scorer for S {}

/// What a criterion sums, and what a split gains.
pub(crate) trait Statistics: Clone + Send + Sync {
    type Case: Copy + Send + Sync;
    type Tally: Clone + AsRef<[f64]> + AsMut<[f64]> + Send + Sync;

    /// Whether the best set of a factor's levels is a prefix of them in order of [`Self::mean`].
    const ORDERS_LEVELS: bool = true;

    fn empty(&self) -> Self::Tally;

    /// The number of lanes.
    #[inline(always)]
    fn width(&self) -> usize {
        self.empty().as_ref().len()
    }

    fn add(&self, tally: &mut [f64], case: Self::Case);

    #[inline(always)]
    fn tally(&self, cases: impl Iterator<Item = Self::Case>) -> Self::Tally {
        let mut tally = self.empty();
        cases.for_each(|case| self.add(tally.as_mut(), case));
        tally
    }

    /// The weight of a tally's rows.
    fn weight(&self, lane: impl Fn(usize) -> f64) -> f64;

    /// The score of the tally whose lanes `lane` gives; 0 if it is empty.
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64;

    /// The sum of the scores that a tally's rows would have, each on its own, or more.
    fn perfect(&self, tally: &[f64]) -> f64;

    /// The mean response, which orders levels and names the sides.
    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64;

    /// The mean, on a scale that all of a criterion's scorers share.
    fn prediction(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.mean(lane)
    }

    /// The key by which levels are tried when the lower mean goes left.
    fn level_key(&self, tally: &[f64]) -> f64 {
        self.mean(|i| tally[i])
    }

    /// The size of the sums in a tally, to which their rounding errors are proportional.
    fn magnitude(&self, tally: &[f64]) -> f64 {
        self.weight(|i| tally[i])
    }

    /// The gain of parting the rows of `part` from the rest of `total`.
    #[inline(always)]
    fn gain(&self, part: &[f64], total: &[f64]) -> f64 {
        self.gain_from_scores(part, total)
    }

    #[inline(always)]
    fn gain_from_scores(&self, part: &[f64], total: &[f64]) -> f64 {
        self.score(|i| part[i]) + self.score(|i| total[i] - part[i]) - self.score(|i| total[i])
    }

    /// The most that parting `before` and any rows of `bin` from the rest of `total` can gain.
    #[inline(always)]
    fn ceiling(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        self.ceiling_if_perfect(before, bin, total)
    }

    /// Tallies whose convex hull holds `before` with any rows of `bin`, as far as means go.
    fn corners(&self, _before: &[f64], _bin: &[f64]) -> Option<[[f64; 4]; 4]> {
        None
    }

    /// A ceiling for any scorer: the gain if the rows of `bin` cost nothing.
    #[inline(always)]
    fn ceiling_if_perfect(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        let after = self.score(|i| total[i] - before[i] - bin[i]);
        self.score(|i| before[i]) + self.perfect(bin) + after - self.score(|i| total[i])
    }

    /// How much more the rows of `part` cost under the fit to `whole` than under their own.
    fn misfit(&self, _part: &[f64], _whole: &[f64]) -> f64 {
        0.0
    }
}

/// The arithmetic by which an original rounds, and so tells apart splits that tie mathematically.
pub(crate) trait TieRounding: Statistics {
    /// Whether near ties go by [`Self::rounded_impurity`], and not to the first candidate.
    fn settles_ties(&self) -> bool {
        false
    }

    /// The two sides' impurity, give or take a constant, rounded in one fixed way.
    fn rounded_impurity(&self, part: &[f64], total: &[f64]) -> f64 {
        -self.gain(part, total)
    }

    /// The same for a factor of which the node holds just two levels.
    fn rounded_impurity_of_pair(&self, part: &[f64], total: &[f64]) -> f64 {
        self.rounded_impurity(part, total)
    }
}

/// The ceiling for a two-lane tally with a convex gain: it lies at a corner of the bin's box.
#[inline(always)]
pub(super) fn corner_ceiling<S: Statistics>(
    scorer: &S,
    before: &[f64],
    bin: &[f64],
    total: &[f64],
) -> f64 {
    let corner = |first: f64, second: f64| [0.0, before[1] + first, before[2] + second, 0.0];
    larger(
        larger(scorer.gain(&corner(0.0, 0.0), total), scorer.gain(&corner(bin[1], bin[2]), total)),
        larger(scorer.gain(&corner(bin[1], 0.0), total), scorer.gain(&corner(0.0, bin[2]), total)),
    )
}
