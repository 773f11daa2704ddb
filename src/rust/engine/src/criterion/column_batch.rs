//! Scans several sorted columns of a node at once, for the best gain of a cut in each.
//!
//! It serves criteria whose gain is a fall in a sum of squares: squared error and the Gini index.
//! It also serves surrogates.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x2, f64x4, u32x4};
use smallvec::SmallVec;

use super::{Key, Keys, LANES, larger};

/// The columns in one scan: as many as fill a vector of doubles.
pub(crate) const BATCH_COLUMNS: usize = 4;

/// Per column of a scan.
pub(crate) type Gains = [f64; BATCH_COLUMNS];

/// A case's weight, and one more number whose meaning depends on the scan.
pub(crate) type Moment = [f64; 2];

/// Some columns of a node. A lane's result is of no use if its column lacks values.
#[derive(Clone, Copy)]
pub(crate) struct ColumnBatch<'a> {
    /// At least twice `min_rows` of them.
    pub keys: &'a [Keys],
    /// Which of the keys' runs of [`BATCH_COLUMNS`] lanes holds the columns.
    pub run: usize,
    /// Per index. The length is a power of two, so that a mask can stand in for checks of bounds.
    pub moments: &'a [Moment],
    /// The fewest cases on each side of a cut, at least 1.
    pub min_rows: usize,
}

impl ColumnBatch<'_> {
    /// Walks up the columns. `step` takes one case of each, as its two numbers, and gives the gains of
    /// cutting there. Gives the highest gains of the allowed cuts, or 0.
    #[inline(always)]
    fn peaks<V: Simd>(
        self,
        simd: V,
        mut step: impl FnMut([&Moment; BATCH_COLUMNS]) -> f64x4<V>,
    ) -> f64x4<V> {
        let mask = self.moments.len() - 1;
        let (moments, first) = (&self.moments[..=mask], self.run * BATCH_COLUMNS % LANES);
        let ranks = {
            #[inline(always)]
            |keys: &Keys| {
                let (low, high) = (u32x4::from_slice(simd, &keys.0[first..][..BATCH_COLUMNS])
                    >> Key::INDEX_BITS)
                    .widen();
                low.combine(high)
            }
        };
        let mut pass = {
            #[inline(always)]
            |keys: &Keys| {
                let moment = {
                    #[inline(always)]
                    |lane: usize| &moments[Key(keys.0[first + lane]).index() & mask]
                };
                step([moment(0), moment(1), moment(2), moment(3)])
            }
        };
        let (unsplit, keys) =
            self.keys[..=self.keys.len() - self.min_rows].split_at(self.min_rows - 1);
        for keys in unsplit {
            pass(keys);
        }
        let (mut peaks, mut own) = (f64x4::splat(simd, 0.0), ranks(&keys[0]));
        for [keys, next] in keys.array_windows() {
            let (gains, next) = (pass(keys), ranks(next));
            let is_tied = std::mem::replace(&mut own, next).simd_eq(next);
            peaks = is_tied.select(f64x4::splat(simd, 0.0), gains).max(peaks);
        }
        peaks
    }
}

/// The first numbers of some moments, and the second.
#[inline(always)]
fn transposed<V: Simd>(simd: V, [a, b, c, d]: [&Moment; BATCH_COLUMNS]) -> [f64x4<V>; 2] {
    let pair = {
        #[inline(always)]
        |low, high| f64x2::load_array_ref(simd, low).combine(f64x2::load_array_ref(simd, high))
    };
    pair(a, b).deinterleave(pair(c, d)).into()
}

/// The peaks for squared error in a node of weight `whole`. A moment's second number is the
/// case's weight times its deviation from the node's mean.
pub(super) fn peaks_of_numbers(columns: &ColumnBatch, whole: f64) -> Gains {
    // As in `gain_of_excess`.
    let least = f64::EPSILON * whole * whole + f64::MIN_POSITIVE;
    dispatch!(Level::new(), simd => {
        let [mut weights, mut excesses] = [f64x4::splat(simd, 0.0); 2];
        let peaks = columns.peaks(simd, #[inline(always)] |moments| {
            let [weight, excess] = transposed(simd, moments);
            (weights, excesses) = (weights + weight, excesses + excess);
            excesses * excesses / (weights * (-weights + whole)).max(least)
        });
        (peaks * whole).to_array()
    })
}

/// The peaks for a surrogate's agreement. A moment's second number is the case's weight, negated if
/// it went right, and `lead` is the sum of those.
pub(super) fn peaks_of_agreement(columns: &ColumnBatch, lead: f64) -> Gains {
    dispatch!(Level::new(), simd => {
        let mut leads = f64x4::splat(simd, 0.0);
        let peaks = columns.peaks(simd, #[inline(always)] |moments| {
            leads += transposed(simd, moments)[1];
            leads.abs() + (leads - lead).abs()
        });
        ((peaks - lead.abs()) * 0.5).to_array()
    })
}

/// The moment of a case of this mass, whose class is at `position` among the node's.
#[inline(always)]
pub(super) fn class_moment(mass: f64, position: usize) -> Moment {
    [mass, f64::from_bits(position as u64)]
}

/// The peaks for the Gini index in a node whose classes have these `masses`.
///
/// A case changes one class's square on each side, so its cost does not grow with the number of
/// classes. The sides' sums of squares start at `drift`, which is to outweigh their rounding.
pub(super) fn peaks_of_classes(columns: &ColumnBatch, masses: &[f64], drift: f64) -> Gains {
    let (whole, all_squares) = masses.iter().fold((0.0, 0.0), |(a, b), m| (a + m, b + m * m));
    let mut passed: SmallVec<Gains, 16> = SmallVec::from_elem([0.0; BATCH_COLUMNS], masses.len());
    let last = masses.len() - 1;
    let (passed, masses) = (&mut passed[..=last], &masses[..=last]);
    let unsplit = gini_score(all_squares, whole);
    dispatch!(Level::new(), simd => {
        let [mut left, mut left_squares] = [f64x4::splat(simd, 0.0); 2];
        let mut right_squares = f64x4::splat(simd, all_squares + drift);
        let peaks = columns.peaks(simd, #[inline(always)] |moments| {
            let [mut mass, mut before, mut all] = [[0.0; BATCH_COLUMNS]; 3];
            for (lane, &[own, position]) in moments.into_iter().enumerate() {
                // A lane without a column can meet the moment of an earlier node.
                let class = (position.to_bits() as usize).min(last);
                (mass[lane], before[lane], all[lane]) = (own, passed[class][lane], masses[class]);
                passed[class][lane] += own;
            }
            let (mass, before) = (f64x4::load_array(simd, mass), f64x4::load_array(simd, before));
            left += mass;
            left_squares += mass * (mass + before * 2.0);
            right_squares += mass * (mass - (f64x4::load_array(simd, all) - before) * 2.0);
            // As in `gini_score`.
            let (low, high) = (left.max(f64::MIN_POSITIVE), (-left + whole).max(f64::MIN_POSITIVE));
            (left_squares / low).min(low) + (right_squares / high).min(high) - unsplit
        });
        peaks.to_array()
    })
}

/// The Gini score of a set of this mass, whose classes' masses have this sum of squares.
#[inline(always)]
pub(super) fn gini_score(squares: f64, mass: f64) -> f64 {
    // The bounds only bind when a side's mass is lost in rounding.
    let mass = larger(f64::MIN_POSITIVE, mass);
    let score = squares / mass;
    if score < mass { score } else { mass }
}
