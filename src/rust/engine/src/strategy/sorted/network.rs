//! Sorts several columns of a small node at once, one in each lane of a vector.
//!
//! A sorting network compares the same positions whatever the data, so it has no branch to
//! mispredict, and one instruction serves all lanes. A row's code serves as its rank.

use bytemuck::cast;
use smallvec::SmallVec;

use crate::criterion::{Key, Keys, LANES};
use crate::data::bitmask::bits;
use crate::data::{Bins, GroupCodes, Row, bin_of, rank_run};
use crate::runtime::{Job, Result, make_room};

/// This many keys are sorted in registers.
const RUN: usize = 8;

/// Lists for each group of columns, end to end, the positions of `rows` in order of value.
pub(super) fn sort(bins: &Bins, rows: &[Row], all: &mut Vec<Keys>, job: &Job) -> Result<()> {
    let count = rows.len();
    all.clear();
    make_room(all, count * bins.columns.len().div_ceil(LANES) + RUN);
    for (group, columns) in bins.columns.chunks(LANES).enumerate() {
        job.check()?;
        append_sorted(all, bins.group_of(group * LANES), rows);
        let keys = &mut all[group * count..];
        for (lane, own) in columns.iter().enumerate().filter(|(_, own)| own.has_missing) {
            let is_missing =
                |keys: &&mut Keys| bin_of(Key::at(keys, lane).rank()) == usize::from(own.missing());
            for keys in keys.iter_mut().rev().take_while(is_missing) {
                Key::new(Key::MISSING, Key::at(keys, lane).index()).put(keys, lane);
            }
        }
        let doubtful = bits(columns.iter(), |own| !own.codes_are_ranks);
        if doubtful != 0 {
            part_ties(keys, doubtful, bins, group * LANES, rows);
        }
    }
    Ok(())
}

/// In the `doubtful` lanes of the group whose columns start at `first`, orders the keys that share
/// a code by their values.
fn part_ties(keys: &mut [Keys], doubtful: u64, bins: &Bins, first: usize, rows: &[Row]) {
    let mut ties = SmallVec::<(usize, usize), 32>::new();
    for (position, [a, b]) in keys.array_windows().enumerate() {
        let are_equal = ((*a ^ *b) >> Key::INDEX_BITS).simd_eq(Keys::splat(0));
        let mut lanes = u64::from(are_equal.to_bitmask()) & doubtful;
        while lanes != 0 {
            let column = first + lanes.trailing_zeros() as usize;
            if bins.columns[column].sole_values.get(bin_of(Key::at(a, column).rank()))
                == Some(&None)
            {
                ties.push((position, column));
            }
            lanes &= lanes - 1;
        }
    }
    let value = |column: usize, key: Key| bins.data.columns()[column].values.get(rows[key.index()]);
    // The values are seldom in cache. Their reads overlap only if no branch waits on them.
    let differ: SmallVec<bool, 32> = ties
        .iter()
        .map(|&(position, column)| {
            let [a, b] =
                [position, position + 1].map(|at| value(column, Key::at(&keys[at], column)));
            a != b
        })
        .collect();
    let mut ranked = [0; LANES];
    for ((position, column), differ) in ties.into_iter().zip(differ) {
        if differ && position >= ranked[column % LANES] {
            ranked[column % LANES] = rank_around(keys, position, column, |key| value(column, *key));
        }
    }
}

/// Ranks by value the keys that share the code at `position`. Their ranks take the place of the
/// next codes, whose keys are ranked with them. Gives the position that follows those.
fn rank_around(
    keys: &mut [Keys],
    position: usize,
    lane: usize,
    value: impl Fn(&Key) -> f64,
) -> usize {
    let code = |keys: &Keys| usize::from(Key::at(keys, lane).rank());
    let (mut rank, missing) = (code(&keys[position]), usize::from(Key::MISSING));
    let start =
        position - keys[..position].iter().rev().take_while(|keys| code(keys) == rank).count();
    let reached =
        keys[start..].iter().zip(rank..).skip(1).take_while(|&(keys, next)| code(keys) < next);
    let mut stretch = start..start + 1 + reached.count();
    if rank + stretch.len() >= missing {
        (stretch, rank) = (0..keys.partition_point(|keys| code(keys) < missing), 0);
    }
    let mut run: SmallVec<Key, 8> =
        keys[stretch.clone()].iter().map(|keys| Key::at(keys, lane)).collect();
    rank_run(&mut run, 0, value, |key, own| {
        *key = Key::new((rank as u32 + own - 1) as u16, key.index())
    });
    keys[stretch.clone()].iter_mut().zip(run).for_each(|(keys, key)| key.put(keys, lane));
    stretch.end
}

/// Appends the keys of `rows` with each lane sorted.
///
/// AVX2 is four times as fast here, and compilers do not find it unaided.
#[allow(unsafe_code)]
fn append_sorted(all: &mut Vec<Keys>, codes: GroupCodes, rows: &[Row]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        use std::arch::x86_64::{_mm256_max_epu32, _mm256_min_epu32};
        #[target_feature(enable = "avx2")]
        fn with_avx2(all: &mut Vec<Keys>, codes: GroupCodes, rows: &[Row]) {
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
    codes: GroupCodes,
    rows: &[Row],
    order: impl Fn(Keys, Keys) -> (Keys, Keys),
) {
    let start = all.len();
    all.resize(start + rows.len().next_multiple_of(RUN), Keys::splat(u32::MAX));
    for (index, (keys, &row)) in all[start..].iter_mut().zip(rows).enumerate() {
        *keys = Keys::from_array(codes.of(row).map(|code| Key::new(code, index).0));
    }
    merge_sort(&mut all[start..], order);
    all.truncate(start + rows.len());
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
fn merge_sort(keys: &mut [Keys], order: impl Fn(Keys, Keys) -> (Keys, Keys)) {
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
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn keys_follow_values_that_crowd_into_few_codes() {
        use crate::data::{Column, Predictors, Scale, Values};
        // A few outliers stretch the bins at both ends, and 5,000 rows get no ranks in advance.
        let value = |row: u32| match row % 10 {
            0 => 1e9 + f64::from(row % 777) * 1e-6,
            1 => f64::from(row % 70) * 1e-12,
            _ => f64::from(row).powf(1.5),
        };
        let values = Vec::from_iter((0..5000).map(value).chain([1e12, -1e12]));
        let column = Column { values: Values::Real(&values), scale: Scale::Numeric };
        let (data, job) = (Predictors::new(vec![column], values.len()).unwrap(), Job::default());
        let bins = Bins::new(&data, &job).unwrap();
        for step in [1, 3, 10, 37] {
            let (rows, mut keys) = (Vec::from_iter((0..5002).step_by(step)), Vec::new());
            sort(&bins, &rows, &mut keys, &job).unwrap();
            let pair =
                |keys| (Key::at(keys, 0).rank(), values[rows[Key::at(keys, 0).index()] as usize]);
            let pairs = Vec::from_iter(keys.iter().map(pair));
            assert!(pairs.is_sorted_by(|a, b| a == b || (a.0 < b.0 && a.1 < b.1)), "step {step}");
        }
    }

    #[test]
    fn the_network_sorts_every_length() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in (1..40).chain((40..600).step_by(7)) {
            let codes = Vec::from_iter((0..length).map(|_| random.random::<[u16; LANES]>()));
            let (rows, mut keys, mut portably) = (Vec::from_iter(0..length), vec![], vec![]);
            let panel = crate::data::Panel::of_one_group(codes.clone());
            append_sorted(&mut keys, panel.group(0), &rows);
            append_sorted_by(&mut portably, panel.group(0), &rows, portable_order);
            assert_eq!(keys, portably);
            for lane in 0..LANES {
                let mut expected = Vec::from_iter(codes.iter().map(|codes| codes[lane]).zip(0..));
                expected.sort_unstable();
                let found = keys.iter().map(|keys| Key::at(keys, lane));
                assert!(found.map(|key| (key.rank(), key.index())).eq(expected));
            }
        }
    }
}
