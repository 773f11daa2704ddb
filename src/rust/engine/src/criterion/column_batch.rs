//! Scans several sorted columns of a node at once, for the best gain of a cut in each.
//!
//! It serves criteria whose gain is a fall in a sum of squares: squared error and the Gini index.

use std::array::from_fn;

use multiversion::multiversion;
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
    /// Walks up the columns. `step` takes one case of each, and gives the gains of cutting there.
    /// Gives the highest gains of the allowed cuts, or 0.
    #[inline(always)]
    fn peaks(self, mut step: impl FnMut([Moment; BATCH_COLUMNS]) -> Gains) -> Gains {
        let mask = self.moments.len() - 1;
        let (moments, first) = (&self.moments[..=mask], self.run * BATCH_COLUMNS % LANES);
        let mut peaks = [0.0; BATCH_COLUMNS];
        let pairs = self.keys[..=self.keys.len() - self.min_rows].windows(2);
        for (passed, pair) in (1..).zip(pairs) {
            let [keys, next] = [0, 1].map(|i| &pair[i].as_array()[first..first + BATCH_COLUMNS]);
            let gains = step(from_fn(|lane| moments[Key(keys[lane]).index() & mask]));
            if passed >= self.min_rows {
                for lane in 0..BATCH_COLUMNS {
                    let keep = if Key(keys[lane]) == Key(next[lane]) { 0 } else { u64::MAX };
                    peaks[lane] = larger(peaks[lane], f64::from_bits(gains[lane].to_bits() & keep));
                }
            }
        }
        peaks
    }
}

/// The peaks for squared error in a node of weight `whole`. A moment's second number is the
/// case's weight times its deviation from the node's mean.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn peaks_of_numbers(columns: &ColumnBatch, whole: f64) -> Gains {
    // As in `gain_of_excess`.
    let least = f64::EPSILON * whole * whole + f64::MIN_POSITIVE;
    let (mut weights, mut excesses) = ([0.0; BATCH_COLUMNS], [0.0; BATCH_COLUMNS]);
    let peaks = columns.peaks(
        #[inline(always)]
        |moments| {
            weights = from_fn(|lane| weights[lane] + moments[lane][0]);
            excesses = from_fn(|lane| excesses[lane] + moments[lane][1]);
            let spread = |lane: usize| larger(least, weights[lane] * (whole - weights[lane]));
            from_fn(|lane| excesses[lane] * excesses[lane] / spread(lane))
        },
    );
    peaks.map(|peak| peak * whole)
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
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn peaks_of_classes(columns: &ColumnBatch, masses: &[f64], drift: f64) -> Gains {
    let (whole, all_squares) = masses.iter().fold((0.0, 0.0), |(a, b), m| (a + m, b + m * m));
    let mut passed: SmallVec<Gains, 16> = smallvec::from_elem([0.0; BATCH_COLUMNS], masses.len());
    let last = masses.len() - 1;
    let (passed, masses) = (&mut passed[..=last], &masses[..=last]);
    let (mut left, mut left_squares) = ([0.0; BATCH_COLUMNS], [0.0; BATCH_COLUMNS]);
    let mut right_squares = [all_squares + drift; BATCH_COLUMNS];
    let unsplit = gini_score(all_squares, whole);
    columns.peaks(
        #[inline(always)]
        |moments| {
            let (mut before, mut all) = ([0.0; BATCH_COLUMNS], [0.0; BATCH_COLUMNS]);
            for (lane, [mass, position]) in moments.into_iter().enumerate() {
                // A lane without a column can meet the moment of an earlier node.
                let class = (position.to_bits() as usize).min(last);
                (before[lane], all[lane]) = (passed[class][lane], masses[class]);
                passed[class][lane] += mass;
            }
            from_fn(|lane| {
                let (mass, before) = (moments[lane][0], before[lane]);
                left[lane] += mass;
                left_squares[lane] += mass * (mass + 2.0 * before);
                right_squares[lane] += mass * (mass - 2.0 * (all[lane] - before));
                gini_score(left_squares[lane], left[lane])
                    + gini_score(right_squares[lane], whole - left[lane])
                    - unsplit
            })
        },
    )
}

/// The Gini score of a set of this mass, whose classes' masses have this sum of squares.
#[inline(always)]
pub(super) fn gini_score(squares: f64, mass: f64) -> f64 {
    // The bounds only bind when a side's mass is lost in rounding.
    let mass = larger(f64::MIN_POSITIVE, mass);
    let score = squares / mass;
    if score < mass { score } else { mass }
}
