//! A node's cases in the order of one column, and the fastest scan of them.

use wide::f64x2;

use super::Bounds;

/// An item and the rank of its value. Equal values share a rank, and missing ones rank last.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(8))]
pub(crate) struct Entry {
    pub item: u32,
    pub rank: u32,
}

impl Entry {
    pub const MISSING: u32 = u32::MAX;

    #[inline(always)]
    pub fn is_missing(self) -> bool {
        self.rank == Self::MISSING
    }
}

/// Entries are equal when their values are.
impl PartialEq for Entry {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

/// Masks that keep neither lane of a vector, the first, the second or both.
const KEEP_LANES: [f64x2; 4] = {
    let on = f64::from_bits(u64::MAX);
    [f64x2::new([0.0, 0.0]), f64x2::new([on, 0.0]), f64x2::new([0.0, on]), f64x2::new([on, on])]
};

pub(crate) struct SortedCases<'a, Case> {
    /// Ascending, and at least twice `min_rows` of them.
    pub entries: &'a [Entry],
    /// Per item.
    pub cases: &'a [Case],
    /// The fewest cases on each side of a cut, at least 1.
    pub min_rows: usize,
}

impl<Case: Copy> SortedCases<'_, Case> {
    /// The cases up to the last allowed cut, each with whether a cut may follow it.
    #[inline(always)]
    pub fn steps(&self) -> impl Iterator<Item = (Case, bool)> {
        let pairs = self.entries[..=self.entries.len() - self.min_rows].windows(2).zip(1..);
        pairs.map(|(pair, passed)| {
            (self.cases[pair[0].item as usize], passed >= self.min_rows && pair[0] != pair[1])
        })
    }

    /// Bounds the best fall in a weighted sum of squares. `measure` gives a case's weight and
    /// value; `whole` is their total weight, and their mean is `centre + offset`.
    ///
    /// The gain is the same seen from either side of a cut, so the scan runs in from both ends at
    /// once, in the two lanes of a vector that every processor has.
    #[inline(always)]
    pub fn peak_of_excess(
        &self,
        whole: f64,
        [centre, offset]: [f64; 2],
        measure: impl Fn(Case) -> (f64, f64),
    ) -> Bounds {
        let (count, half) = (self.entries.len(), self.entries.len() / 2);
        let (front, back) = (&self.entries[..=half], &self.entries[count - half - 1..]);
        let least = f64x2::splat(f64::EPSILON * whole * whole + f64::MIN_POSITIVE);
        let (mut weight, mut excess) = (f64x2::ZERO, f64x2::ZERO);
        let mut pass = |step: usize| {
            let a = measure(self.cases[front[step].item as usize]);
            let b = measure(self.cases[back[half - step].item as usize]);
            let (weights, values) = (f64x2::new([a.0, b.0]), f64x2::new([a.1, b.1]));
            weight += weights;
            excess += weights * (values - centre - offset);
            excess * excess / (weight * (whole - weight)).fast_max(least)
        };
        (0..self.min_rows - 1).for_each(|step| _ = pass(step));
        let mut peak = f64x2::ZERO;
        for step in self.min_rows - 1..half {
            let cuts = usize::from(front[step] != front[step + 1])
                + 2 * usize::from(back[half - step] != back[half - step - 1]);
            peak = peak.fast_max(pass(step) & KEEP_LANES[cuts]);
        }
        let ceiling = whole * peak.to_array().into_iter().fold(0.0, super::larger);
        // A sweep from one end rounds its sums differently, and must still reach the floor.
        let floor = ceiling * (1.0 - 1e-6);
        Bounds { floor, ceiling }
    }
}
