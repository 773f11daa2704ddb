//! Sorts several columns of a small node at once, one in each lane of a vector.
//!
//! A sorting network compares the same positions whatever the data, so it has no branch to
//! mispredict, and one instruction serves all lanes. Keys are a row's code and its position.

use bytemuck::cast;
use wide::u32x8;

use super::Bins;
use super::bins::ColumnBins;
use crate::criterion::Entry;
use crate::{Predictors, Row, Values};

const LANES: usize = 8;
/// This many keys are sorted in registers.
const RUN: usize = 8;

/// The most rows whose positions fit beside a code.
pub(super) const MOST_ROWS: usize = 1 << 16;

type Keys = u32x8;

/// Room to sort in, which one node after another reuses.
#[derive(Default)]
pub(super) struct Sorter {
    keys: Vec<Keys>,
    entries: Vec<Entry>,
}

impl Sorter {
    /// For each of `columns`, end to end, the positions of `rows` in order of value.
    #[inline]
    pub fn sort(
        &mut self,
        data: &Predictors,
        bins: &Bins,
        columns: &[usize],
        rows: &[Row],
    ) -> &[Entry] {
        let (count, padded) = (rows.len(), rows.len().next_multiple_of(RUN));
        let last = Keys::splat(u32::MAX);
        self.keys.resize(self.keys.len().max(padded), last);
        self.entries.resize(self.entries.len().max(count * columns.len()), Entry::default());
        let (keys, entries) =
            (&mut self.keys[..padded], &mut self.entries[..count * columns.len()]);

        for (columns, lists) in columns.chunks(LANES).zip(entries.chunks_mut(LANES * count)) {
            keys[padded - RUN..].fill(last);
            for (lane, &column) in columns.iter().enumerate() {
                let codes = &bins.columns[column].codes[..];
                for ((keys, &row), position) in keys.iter_mut().zip(rows).zip(0..) {
                    keys.as_array_mut()[lane] =
                        u32::from(codes[row as usize].key()) << 16 | position;
                }
            }
            let has_ties = sort_lanes(keys, count);
            for (lane, (&column, list)) in
                columns.iter().zip(lists.chunks_exact_mut(count)).enumerate()
            {
                for (entry, keys) in list.iter_mut().zip(&*keys) {
                    let key = keys.as_array_ref()[lane];
                    *entry = Entry { item: key & 0xFFFF, rank: key & !0xFFFF };
                }
                let bins = &bins.columns[column];
                if (has_ties[lane] && !bins.are_all_sole) || bins.has_missing {
                    finish(list, bins, data.columns()[column].values, rows);
                }
            }
        }
        entries
    }
}

/// Marks the missing values, and orders the rows that share a code by their values.
fn finish(list: &mut [Entry], bins: &ColumnBins, values: Values, rows: &[Row]) {
    let value = |entry: &Entry| values.get(rows[entry.item as usize]);
    for run in list.chunk_by_mut(|a, b| a == b) {
        match bins.sole_values.get(run[0].rank as usize >> 24) {
            None => run.iter_mut().for_each(|entry| entry.rank = Entry::MISSING),
            Some(None) if run.len() > 1 => {
                let mut rank = run[0].rank;
                super::sort::rank_run(run, value, &mut rank);
            }
            Some(_) => {}
        }
    }
}

/// Sorts each lane, and says in which lanes two of the first `count` keys share a code.
///
/// AVX2 is four times as fast here, and compilers do not find it unaided.
// Before Rust 1.87 the intrinsics need their own `unsafe` block.
#[allow(unsafe_code, unused_unsafe)]
fn sort_lanes(keys: &mut [Keys], count: usize) -> [bool; LANES] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        use std::arch::x86_64::{_mm256_max_epu32, _mm256_min_epu32};
        #[target_feature(enable = "avx2")]
        unsafe fn with_avx2(keys: &mut [Keys], count: usize) -> [bool; LANES] {
            // SAFETY: the intrinsics need AVX2 and nothing else.
            merge_sort(keys, count, |a, b| unsafe {
                let (a, b) = (cast(a), cast(b));
                (cast(_mm256_min_epu32(a, b)), cast(_mm256_max_epu32(a, b)))
            })
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(keys, count) };
    }
    merge_sort(keys, count, portable_order)
}

#[inline(always)]
fn portable_order(a: Keys, b: Keys) -> (Keys, Keys) {
    (a.min(b), a.max(b))
}

/// Orders pairs of a run's keys. A macro, so that every index is a constant and the keys stay in
/// registers.
macro_rules! in_each_run {
    ($keys:expr, $order:expr, $(($low:literal, $high:literal))*) => {
        for run in $keys.chunks_exact_mut(RUN) {
            let mut held: [Keys; RUN] = (&*run).try_into().expect("a whole run");
            $((held[$low], held[$high]) = $order(held[$low], held[$high]);)*
run.copy_from_slice(&held);
        }
    };
}

/// A bitonic merge sort, in the form that always puts the lower key first. Positions past the end
/// then behave as if they held the highest key, and can be left out.
#[inline(always)]
fn merge_sort(
    keys: &mut [Keys],
    count: usize,
    order: impl Fn(Keys, Keys) -> (Keys, Keys),
) -> [bool; LANES] {
    in_each_run!(
        keys,
        order,
        (0, 2)(1, 3)(4, 6)(5, 7)(0, 4)(1, 5)(2, 6)(3, 7)(0, 1)(2, 3)(4, 5)(6, 7)(2, 4)(3, 5)(1, 4)(
            3, 6
        )(1, 2)(3, 4)(5, 6)
    );
    let mut sorted = RUN;
    while sorted < keys.len() {
        for pair in keys.chunks_mut(2 * sorted) {
            let (low, high) = pair.split_at_mut(sorted.min(pair.len()));
            for (low, high) in low.iter_mut().rev().zip(high) {
                (*low, *high) = order(*low, *high);
            }
        }
        let mut gap = sorted / 2;
        while gap >= RUN {
            for pair in keys.chunks_mut(2 * gap) {
                let (low, high) = pair.split_at_mut(gap.min(pair.len()));
                for (low, high) in low.iter_mut().zip(high) {
                    (*low, *high) = order(*low, *high);
                }
            }
            gap /= 2;
        }
        in_each_run!(
            keys,
            order,
            (0, 4)(1, 5)(2, 6)(3, 7)(0, 2)(1, 3)(4, 6)(5, 7)(0, 1)(2, 3)(4, 5)(6, 7)
        );
        sorted *= 2;
    }
    let mut closest = Keys::splat(u32::MAX);
    for pair in keys[..count].windows(2) {
        closest = order(closest, pair[0] ^ pair[1]).0;
    }
    closest.to_array().map(|difference| difference >> 16 == 0)
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_network_sorts_every_length() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in (RUN..600).step_by(RUN) {
            let before = Vec::from_iter((0..length).map(|_| Keys::new(random.random())));
            let mut after = before.clone();
            let mut portably = before.clone();
            assert_eq!(
                sort_lanes(&mut after, length),
                merge_sort(&mut portably, length, portable_order)
            );
            assert_eq!(after, portably);
            for lane in 0..LANES {
                let mut expected = Vec::from_iter(before.iter().map(|keys| keys.to_array()[lane]));
                expected.sort_unstable();
                assert!(after.iter().map(|keys| keys.to_array()[lane]).eq(expected));
            }
        }
    }
}
