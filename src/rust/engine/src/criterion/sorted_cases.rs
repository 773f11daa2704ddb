//! A node's cases in the order of several columns, side by side in the lanes of a vector.

use multiversion::multiversion;
use wide::u32x8;

use super::larger;

/// The columns that lie side by side.
pub(crate) const LANES: usize = 8;

/// The [`Key`]s that several columns have at one step of their orders.
pub(crate) type Keys = u32x8;

/// The rank of a case's value, and below that the case's index. Equal values share a rank.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Key(pub u32);

impl Key {
    /// The most cases that keys can tell apart, with a rank to spare.
    pub const MOST_CASES: usize = u16::MAX as usize - 1;
    /// The rank of missing values.
    pub const MISSING: u16 = u16::MAX;

    #[inline(always)]
    pub fn new(rank: u16, index: usize) -> Key {
        Key(u32::from(rank) << 16 | index as u32)
    }

    #[inline(always)]
    pub fn at(keys: &Keys, lane: usize) -> Key {
        Key(keys.as_array_ref()[lane % LANES])
    }

    #[inline(always)]
    pub fn put(self, keys: &mut Keys, lane: usize) {
        keys.as_array_mut()[lane % LANES] = self.0;
    }

    #[inline(always)]
    pub fn rank(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// Keys are equal when their values are.
impl PartialEq for Key {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

/// The cases that have one column, in its order.
pub(crate) struct SortedCases<'a, Case> {
    /// At least twice `min_rows` of them.
    pub keys: &'a [Keys],
    pub lane: usize,
    pub cases: &'a [Case],
    /// The fewest cases on each side of a cut, at least 1.
    pub min_rows: usize,
}

impl<Case: Copy> SortedCases<'_, Case> {
    /// The cases up to the last allowed cut, each with whether a cut may follow it.
    #[inline(always)]
    pub fn steps(&self) -> impl Iterator<Item = (Case, bool)> {
        let pairs = self.keys[..=self.keys.len() - self.min_rows].windows(2).zip(1..);
        pairs.map(|(pair, passed)| {
            let [key, next] = [0, 1].map(|i| Key::at(&pair[i], self.lane));
            (self.cases[key.index()], passed >= self.min_rows && key != next)
        })
    }
}

/// A criterion whose gain is a multiple of the fall in a weighted sum of squares.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Squares {
    /// The weight of the node, and the mean of its values.
    pub weight: f64,
    pub mean: f64,
    pub factor: f64,
}

impl Squares {
    /// Per lane, the best gain of a cut that leaves `min_rows` on each side, or 0.
    ///
    /// `moments` holds each case's weight, and that times its deviation from the mean. Its length
    /// is a power of two, so that a mask can stand in for checks of bounds.
    #[inline(always)]
    pub fn peaks(self, keys: &[Keys], moments: &[[f64; 2]], min_rows: usize) -> [f64; LANES] {
        peaks(keys, moments, min_rows, self.weight).map(|peak| peak * self.weight * self.factor)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn peaks(keys: &[Keys], moments: &[[f64; 2]], min_rows: usize, whole: f64) -> [f64; LANES] {
    let mask = moments.len() - 1;
    let moments = &moments[..=mask];
    // As in `gain_of_excess`.
    let least = f64::EPSILON * whole * whole + f64::MIN_POSITIVE;
    let (mut weights, mut excesses, mut peaks) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for (passed, pair) in (1..).zip(keys[..=keys.len() - min_rows].windows(2)) {
        let (keys, next) = (pair[0].as_array_ref(), pair[1].as_array_ref());
        for lane in 0..LANES {
            let [weight, excess] = moments[Key(keys[lane]).index() & mask];
            weights[lane] += weight;
            excesses[lane] += excess;
        }
        if passed >= min_rows {
            for lane in 0..LANES {
                let spread = larger(least, weights[lane] * (whole - weights[lane]));
                let gain = excesses[lane] * excesses[lane] / spread;
                let keep = if Key(keys[lane]) == Key(next[lane]) { 0 } else { u64::MAX };
                peaks[lane] = larger(peaks[lane], f64::from_bits(gain.to_bits() & keep));
            }
        }
    }
    peaks
}
