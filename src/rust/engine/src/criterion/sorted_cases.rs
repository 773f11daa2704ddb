//! A node's cases in the order of several columns, side by side in the lanes of a vector.

/// The columns that lie side by side.
pub(crate) const LANES: usize = 8;

/// The [`Key`]s that several columns have at one step of their orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Keys(pub [u32; LANES]);

/// The rank of a case's value, and below that the case's index. Equal values share a rank.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Key(pub u32);

impl Key {
    /// The most cases that keys can tell apart, with a rank to spare.
    pub const MOST_CASES: usize = u16::MAX as usize - 1;
    /// The rank of missing values.
    pub const MISSING: u16 = u16::MAX;
    pub const INDEX_BITS: u32 = u16::BITS;

    #[inline(always)]
    pub fn new(rank: u16, index: usize) -> Key {
        Key(u32::from(rank) << Self::INDEX_BITS | index as u32)
    }

    #[inline(always)]
    pub fn at(keys: &Keys, lane: usize) -> Key {
        Key(keys.0[lane % LANES])
    }

    #[inline(always)]
    pub fn put(self, keys: &mut Keys, lane: usize) {
        keys.0[lane % LANES] = self.0;
    }

    #[inline(always)]
    pub fn rank(self) -> u16 {
        (self.0 >> Self::INDEX_BITS) as u16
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
