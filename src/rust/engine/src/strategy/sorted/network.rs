//! Sorts several columns of a small node at once, one in each lane of a vector.
//!
//! A sorting network compares the same positions whatever the data, so it has no branch to
//! mispredict, and one instruction serves all lanes. An item's code serves as its rank.

use std::array::from_fn;

use bytemuck::cast;

use crate::criterion::{Key, Keys, LANES};
use crate::data::{Coded, Item, bin_of, rank_run};

/// This many keys are sorted in registers.
const RUN: usize = 8;

/// Room to sort in, which one node after another reuses.
#[derive(Default)]
pub(crate) struct Sorter {
    keys: Vec<Keys>,
    lane: Vec<Key>,
}

impl Sorter {
    /// For each group of `columns`, end to end, the positions of `items` in order of value.
    #[inline]
    pub fn sort(&mut self, coded: &Coded, columns: &[usize], items: &[Item]) -> &[Keys] {
        let (count, last) = (items.len(), Keys::splat(u32::MAX));
        let length = count * columns.len().div_ceil(LANES);
        self.keys.resize(self.keys.len().max(length + RUN), last);
        for (group, columns) in columns.chunks(LANES).enumerate() {
            // The padding lies where the next group will.
            let keys = &mut self.keys[group * count..][..count.next_multiple_of(RUN)];
            *keys.last_chunk_mut().expect("a whole run") = [last; RUN];
            if columns.len() > LANES / 2 {
                fill::<LANES>(keys, coded, columns, items);
            } else {
                fill::<{ LANES / 2 }>(keys, coded, columns, items);
            }
            let has_ties = sort_lanes(keys, count);
            let keys = &mut keys[..count];
            for (lane, &column) in columns.iter().enumerate() {
                let bins = &coded.bins.columns[column];
                let mut present = count;
                while bins.has_missing
                    && present > 0
                    && Key::at(&keys[present - 1], lane).rank() == bins.missing_code()
                {
                    present -= 1;
                    Key::new(Key::MISSING, Key::at(&keys[present], lane).index())
                        .put(&mut keys[present], lane);
                }
                let present = &mut keys[..present];
                let is_sole = |keys: &Keys| bins.sole_codes.contains(&Key::at(keys, lane).rank());
                if has_ties[lane] && !present.first().into_iter().chain(present.last()).all(is_sole)
                {
                    self.lane.clear();
                    self.lane.extend(present.iter().map(|keys| Key::at(keys, lane)));
                    rank_by_value(&mut self.lane, coded, column, items);
                    present.iter_mut().zip(&self.lane).for_each(|(keys, key)| key.put(keys, lane));
                }
            }
        }
        &self.keys[..length]
    }

    /// The keys of the group that held the column at `position`, in the last sort of `count` items.
    #[inline(always)]
    pub fn keys(&self, position: usize, count: usize) -> &[Keys] {
        &self.keys[position / LANES * count..][..count]
    }
}

/// Writes the keys of `items` in at most `N` columns. The other lanes are of no use.
#[inline(always)]
fn fill<const N: usize>(keys: &mut [Keys], coded: &Coded, columns: &[usize], items: &[Item]) {
    let codes = coded.bins.codes::<N>(from_fn(|lane| columns[lane.min(columns.len() - 1)]));
    for (position, (keys, &item)) in keys.iter_mut().zip(items).enumerate() {
        let codes = codes(item);
        let spread =
            Keys::from_array(from_fn(|lane| codes.get(lane).map_or(0, |&code| code.into())));
        *keys = spread << Key::INDEX_BITS | Keys::splat(position as u32);
    }
}

/// Orders the keys that share a code by their values, and puts ranks in place of the codes.
fn rank_by_value(keys: &mut [Key], coded: &Coded, column: usize, items: &[Item]) {
    let value = |key: &Key| coded.look_up(column, items[key.index()]);
    let set_rank = |key: &mut Key, rank: u32| *key = Key::new(rank as u16, key.index());
    let (sole_values, mut rank) = (&coded.bins.columns[column].sole_values, 0);
    for run in keys.chunk_by_mut(|a, b| a == b) {
        if let [only] = run {
            rank += 1;
            set_rank(only, rank);
        } else if sole_values[bin_of(run[0].rank())].is_some() {
            rank += 1;
            run.iter_mut().for_each(|key| set_rank(key, rank));
        } else {
            rank = rank_run(run, rank, value, set_rank);
        }
    }
}

/// Sorts each lane, and says in which lanes two of the first `count` keys share a code.
///
/// AVX2 is four times as fast here, and compilers do not find it unaided.
#[allow(unsafe_code)]
fn sort_lanes(keys: &mut [Keys], count: usize) -> [bool; LANES] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        use std::arch::x86_64::{_mm256_max_epu32, _mm256_min_epu32};
        #[target_feature(enable = "avx2")]
        fn with_avx2(keys: &mut [Keys], count: usize) -> [bool; LANES] {
            merge_sort(keys, count, |a, b| {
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
    closest.to_array().map(|difference| difference >> Key::INDEX_BITS == 0)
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
            let before = Vec::from_iter((0..length).map(|_| Keys::from_array(random.random())));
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
