//! Sorts several columns of a small node at once, one in each lane of a vector.
//!
//! A sorting network compares the same positions whatever the data, so it has no branch to
//! mispredict, and one instruction serves all lanes. A row's code serves as its rank.

use bytemuck::cast;

use crate::criterion::{Key, Keys, LANES};
use crate::data::{Bins, Code, Row, bin_of, rank_run};
use crate::runtime::{Job, Result, try_capacity};

/// This many keys are sorted in registers.
const RUN: usize = 8;

/// For each group of columns, end to end, the positions of `rows` in order of value.
pub(super) fn sort(bins: &Bins, rows: &[Row], job: &Job) -> Result<Vec<Keys>> {
    let count = rows.len();
    let mut all = try_capacity(count * bins.groups.len() + RUN)?;
    let mut lane_keys = Vec::new();
    for (group, (codes, columns)) in bins.groups.iter().zip(bins.columns.chunks(LANES)).enumerate()
    {
        job.check()?;
        let has_ties = append_sorted(&mut all, codes, rows);
        let keys = &mut all[group * count..];
        for (lane, own) in columns.iter().enumerate() {
            let mut present = count;
            while own.has_missing
                && present > 0
                && bin_of(Key::at(&keys[present - 1], lane).rank()) == usize::from(own.missing())
            {
                present -= 1;
                Key::new(Key::MISSING, Key::at(&keys[present], lane).index())
                    .put(&mut keys[present], lane);
            }
            if has_ties[lane] && !own.codes_are_ranks {
                lane_keys.clear();
                lane_keys.extend(keys[..present].iter().map(|keys| Key::at(keys, lane)));
                rank_by_value(&mut lane_keys, bins, group * LANES + lane, rows);
                keys.iter_mut().zip(&lane_keys).for_each(|(keys, key)| key.put(keys, lane));
            }
        }
    }
    Ok(all)
}

/// Orders the keys that share a code by their values, and puts ranks in place of the codes.
fn rank_by_value(keys: &mut [Key], bins: &Bins, column: usize, rows: &[Row]) {
    let values = bins.data.columns()[column].values;
    let value = |key: &Key| values.get(rows[key.index()]);
    let set_rank = |key: &mut Key, rank: u32| *key = Key::new(rank as u16, key.index());
    let (sole_values, mut rank) = (&bins.columns[column].sole_values, 0);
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

/// Appends the keys of `rows` with each lane sorted, and says in which lanes two share a code.
///
/// AVX2 is four times as fast here, and compilers do not find it unaided.
#[allow(unsafe_code)]
fn append_sorted(all: &mut Vec<Keys>, codes: &[[Code; LANES]], rows: &[Row]) -> [bool; LANES] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        use std::arch::x86_64::{_mm256_max_epu32, _mm256_min_epu32};
        #[target_feature(enable = "avx2")]
        fn with_avx2(all: &mut Vec<Keys>, codes: &[[Code; LANES]], rows: &[Row]) -> [bool; LANES] {
            append_sorted_by(all, codes, rows, |a, b| {
                let (a, b) = (cast(a), cast(b));
                (cast(_mm256_min_epu32(a, b)), cast(_mm256_max_epu32(a, b)))
            })
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(all, codes, rows) };
    }
    append_sorted_by(all, codes, rows, portable_order)
}

#[inline(always)]
fn append_sorted_by(
    all: &mut Vec<Keys>,
    codes: &[[Code; LANES]],
    rows: &[Row],
    order: impl Fn(Keys, Keys) -> (Keys, Keys),
) -> [bool; LANES] {
    let start = all.len();
    all.resize(start + rows.len().next_multiple_of(RUN), Keys::splat(u32::MAX));
    for (index, (keys, &row)) in all[start..].iter_mut().zip(rows).enumerate() {
        *keys = Keys::from_array(codes[row as usize].map(|code| Key::new(code, index).0));
    }
    let has_ties = merge_sort(&mut all[start..], rows.len(), order);
    all.truncate(start + rows.len());
    has_ties
}

#[inline(always)]
fn portable_order(a: Keys, b: Keys) -> (Keys, Keys) {
    (a.min(b), a.max(b))
}

/// Orders pairs of a run's keys. A macro, so that every index is a constant and the keys stay in
/// registers.
macro_rules! in_each_run {
    ($keys:expr, $order:expr, $(($low:literal, $high:literal))*) => {
        for run in $keys.as_chunks_mut::<RUN>().0 {
            let mut held = *run;
            $((held[$low], held[$high]) = $order(held[$low], held[$high]);)*
            *run = held;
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
        for length in (1..40).chain((40..600).step_by(7)) {
            let codes = Vec::from_iter((0..length).map(|_| random.random::<[Code; LANES]>()));
            let (rows, mut keys, mut portably) = (Vec::from_iter(0..length), vec![], vec![]);
            let has_ties = append_sorted(&mut keys, &codes, &rows);
            assert_eq!(has_ties, append_sorted_by(&mut portably, &codes, &rows, portable_order));
            assert_eq!(keys, portably);
            for (lane, has_ties) in has_ties.into_iter().enumerate() {
                let mut expected = Vec::from_iter(codes.iter().map(|codes| codes[lane]).zip(0..));
                expected.sort_unstable();
                assert_eq!(has_ties, expected.array_windows().any(|[a, b]| a.0 == b.0));
                let found = keys.iter().map(|keys| Key::at(keys, lane));
                assert!(found.map(|key| (key.rank(), key.index())).eq(expected));
            }
        }
    }
}
