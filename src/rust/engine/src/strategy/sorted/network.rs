//! Sorts several columns of a small node at once, one in each lane of a vector.
//!
//! A sorting network compares the same positions whatever the data, so it has no branch to
//! mispredict, and one instruction serves all lanes. A row's code serves as its rank.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x8, u32x8};
use smallvec::SmallVec;

use crate::criterion::{Key, Keys, LANES};
use crate::data::bitmask::bits;
use crate::data::{Bins, GroupCodes, Row, bin_of, rank_run};
use crate::runtime::{Job, Result, make_room};

/// This many keys are sorted in registers.
const RUN: usize = 8;

/// Lists for each group of columns, end to end, the positions of `rows` in order of value.
pub(super) fn sort(bins: &Bins, rows: &[Row], all: &mut Vec<Keys>, job: &Job) -> Result<()> {
    dispatch!(Level::new(), simd => sort_by(simd, bins, rows, all, job))
}

#[inline(always)]
fn sort_by<V: Simd>(
    simd: V,
    bins: &Bins,
    rows: &[Row],
    all: &mut Vec<Keys>,
    job: &Job,
) -> Result<()> {
    let count = rows.len();
    all.clear();
    make_room(all, count * bins.columns.len().div_ceil(LANES) + RUN);
    for (group, columns) in bins.columns.chunks(LANES).enumerate() {
        job.check()?;
        append_sorted(simd, all, bins.group_of(group * LANES), rows);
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
            part_ties(simd, keys, doubtful, bins, group * LANES, rows);
        }
    }
    Ok(())
}

/// In the `doubtful` lanes of the group whose columns start at `first`, orders the keys that share
/// a code by their values.
#[inline(always)]
fn part_ties<V: Simd>(
    simd: V,
    keys: &mut [Keys],
    doubtful: u64,
    bins: &Bins,
    first: usize,
    rows: &[Row],
) {
    let mut ties = SmallVec::<(usize, usize), 32>::new();
    for (position, [a, b]) in keys.array_windows().enumerate() {
        let are_equal = ((u32x8::load_array(simd, a.0) ^ u32x8::load_array(simd, b.0))
            >> Key::INDEX_BITS)
            .simd_eq(0);
        let mut lanes = are_equal.to_bitmask() & doubtful;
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
    if ties.is_empty() {
        return;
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
    for ((position, column), differ) in ties.iter().copied().zip(differ.iter().copied()) {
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
#[inline(always)]
fn append_sorted<V: Simd>(simd: V, all: &mut Vec<Keys>, codes: GroupCodes, rows: &[Row]) {
    let start = all.len();
    all.resize(start + rows.len().next_multiple_of(RUN), Keys([u32::MAX; LANES]));
    for ((keys, &row), index) in all[start..].iter_mut().zip(rows).zip(0..) {
        let (low, high) = u16x8::load_array_ref(simd, codes.of(row)).widen();
        keys.0 = (low.combine(high) << Key::INDEX_BITS | u32x8::splat(simd, index)).to_array();
    }
    merge_sort(
        &mut all[start..],
        #[inline(always)]
        |a, b| {
            let (a, b) = (u32x8::load_array(simd, a.0), u32x8::load_array(simd, b.0));
            (Keys(a.min(b).to_array()), Keys(a.max(b).to_array()))
        },
    );
    all.truncate(start + rows.len());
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
            for (level, keys) in [(Level::new(), &mut keys), (Level::baseline(), &mut portably)] {
                dispatch!(level, simd => append_sorted(simd, keys, panel.group(0), &rows));
            }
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
