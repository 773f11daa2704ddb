//! A set of rows, as a sparse bitset.
//!
//! A node's rows are one of these. A test on a column then takes a few vector instructions per 64
//! rows, and two nodes that hold nearly the same rows can be compared as quickly.

use fearless_simd::{Level, dispatch};
use multiversion::multiversion;

use super::Row;
use super::bitmask::{BLOCK, within};
use crate::runtime::{Job, Result};

/// The rows in one piece of a parallel sum.
const CHUNK_ROWS: usize = 12_000;

/// Some of [`BLOCK`] consecutive rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Block {
    /// Its first row, over [`BLOCK`].
    pub number: usize,
    pub mask: u64,
}

impl Block {
    /// The row that a bit stands for.
    #[inline(always)]
    pub fn row(self, bit: usize) -> Row {
        (self.number * BLOCK + bit) as Row
    }

    /// The mask of its rows that pass `test`.
    #[inline(always)]
    pub fn filter(self, test: impl Fn(Row) -> bool) -> u64 {
        let (mut left, mut passed) = (self.mask, 0);
        while left != 0 {
            let bit = left.trailing_zeros();
            passed |= u64::from(test(self.row(bit as usize))) << bit;
            left &= left - 1;
        }
        passed
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct RowSet {
    /// Ascending, and none empty.
    blocks: Vec<Block>,
    len: usize,
}

/// A consecutive part of a [`RowSet`].
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    blocks: &'a [Block],
    /// The number of its rows, if they are evenly spread.
    expected: usize,
}

/// The same rows with a word for every block, so that any row can be looked up.
#[derive(Clone)]
pub(crate) struct DenseRowSet(Vec<u64>);

impl RowSet {
    /// The rows below `count`.
    pub fn all(count: usize) -> RowSet {
        let mask = |number: usize| u64::MAX >> ((number + 1) * BLOCK).saturating_sub(count);
        compact((0..count.div_ceil(BLOCK)).map(|n| Block { number: n, mask: mask(n) }).collect())
    }

    /// The positions of the `values` that pass `test`.
    pub fn matching<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> RowSet {
        let mut blocks = vec![Block::default(); values.len().div_ceil(BLOCK)];
        dispatch!(Level::new(), simd => {
            for (number, (block, values)) in blocks.iter_mut().zip(values.chunks(BLOCK)).enumerate() {
                let mut flags = [0; BLOCK];
                flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag = u8::from(test(value)));
                *block = Block { number, mask: within(simd, &flags, 1..2) };
            }
        });
        compact(blocks)
    }

    /// Some of its rows, given as a copy of its blocks with fewer bits; and the others.
    #[inline(always)]
    pub fn part(&self, mut some: Vec<Block>) -> [RowSet; 2] {
        let mut others = self.blocks.clone();
        let (first, second) = (&mut some[..self.blocks.len()], &mut others[..]);
        let (mut kept, mut len) = ([0; 2], 0);
        for (position, all) in self.blocks.iter().enumerate() {
            let masks = [first[position].mask, all.mask & !first[position].mask];
            // Writing every block and advancing past some spares a branch.
            (first[kept[0]], second[kept[1]]) =
                (Block { mask: masks[0], ..*all }, Block { mask: masks[1], ..*all });
            kept = [kept[0] + usize::from(masks[0] != 0), kept[1] + usize::from(masks[1] != 0)];
            len += masks[0].count_ones() as usize;
        }
        some.truncate(kept[0]);
        others.truncate(kept[1]);
        [RowSet { blocks: some, len }, RowSet { blocks: others, len: self.len - len }]
    }

    /// Takes in rows that it lacks.
    #[inline]
    pub fn extend(&mut self, more: RowSet) {
        if self.is_empty() {
            *self = more;
        } else if !more.is_empty() {
            let (own, other) = (&self.blocks[..], &more.blocks[..]);
            let mut merged = Vec::with_capacity(own.len() + other.len());
            let (mut i, mut j) = (0, 0);
            while let (Some(a), Some(b)) = (own.get(i), other.get(j)) {
                let (takes_a, takes_b) = (a.number <= b.number, b.number <= a.number);
                let mask = (a.mask * u64::from(takes_a)) | (b.mask * u64::from(takes_b));
                merged.push(Block { number: a.number.min(b.number), mask });
                (i, j) = (i + usize::from(takes_a), j + usize::from(takes_b));
            }
            merged.extend_from_slice(&own[i..]);
            merged.extend_from_slice(&other[j..]);
            self.blocks = merged;
            self.len += more.len;
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether few of its rows share a block, and so a cache line of any column.
    pub fn is_scattered(&self) -> bool {
        2 * self.len < 3 * self.blocks.len()
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn without(&self, other: &DenseRowSet) -> RowSet {
        self.filter(|block| !other.word(block.number))
    }

    /// Those of its rows that are in the mask which `test` gives for their block.
    #[inline(always)]
    pub fn filter(&self, test: impl Fn(Block) -> u64) -> RowSet {
        let mut blocks = self.blocks.clone();
        for block in &mut blocks {
            block.mask &= test(*block);
        }
        compact(blocks)
    }

    pub fn as_chunk(&self) -> Chunk<'_> {
        Chunk { blocks: &self.blocks, expected: self.len }
    }

    /// The rows, ascending.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Row> + Clone {
        self.as_chunk().iter()
    }

    pub fn to_vec(&self) -> Vec<Row> {
        list(&self.blocks)
    }

    pub fn to_dense(&self) -> DenseRowSet {
        let mut words = vec![0; self.blocks.last().map_or(0, |last| last.number + 1)];
        self.blocks.iter().for_each(|block| words[block.number] = block.mask);
        DenseRowSet(words)
    }

    /// Adds up, entry by entry, what `sums` gives for each chunk of the rows, in parallel.
    #[inline(always)]
    pub fn sum<T: AsMut<[f64]> + Send>(
        &self,
        job: &Job,
        sums: impl Fn(Chunk) -> T + Sync,
    ) -> Result<T> {
        self.try_sum(job, |chunk| Ok(sums(chunk)))
    }

    #[inline(always)]
    pub fn try_sum<T: AsMut<[f64]> + Send>(
        &self,
        job: &Job,
        sums: impl Fn(Chunk) -> Result<T> + Sync,
    ) -> Result<T> {
        fn of_chunk<T: AsMut<[f64]> + Send>(
            chunk: Chunk,
            job: &Job,
            sums: &(impl Fn(Chunk) -> Result<T> + Sync),
        ) -> Result<T> {
            let Some([first, second]) = chunk.halves(CHUNK_ROWS) else { return sums(chunk) };
            job.check()?;
            let halves = job.join(|| of_chunk(first, job, sums), || of_chunk(second, job, sums));
            let (mut all, mut more) = (halves.0?, halves.1?);
            all.as_mut().iter_mut().zip(more.as_mut()).for_each(|(sum, term)| *sum += *term);
            Ok(all)
        }
        of_chunk(self.as_chunk(), job, &sums)
    }
}

impl<'a> Chunk<'a> {
    /// Its two halves, if it has more than about `most` rows.
    pub fn halves(self, most: usize) -> Option<[Chunk<'a>; 2]> {
        let (first, second) = self.blocks.split_at(self.blocks.len() / 2);
        let half = |blocks| Chunk { blocks, expected: self.expected / 2 };
        (self.expected > most).then(|| [half(first), half(second)])
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Row> + Clone {
        self.blocks.iter().flat_map(|&block| {
            let mut left = block.mask;
            std::iter::from_fn(move || {
                let bit = (left != 0).then(|| left.trailing_zeros())?;
                left &= left - 1;
                Some(block.row(bit as usize))
            })
        })
    }

    pub fn to_vec(self) -> Vec<Row> {
        list(self.blocks)
    }
}

impl DenseRowSet {
    #[inline(always)]
    fn word(&self, number: usize) -> u64 {
        self.0.get(number).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn contains(&self, row: Row) -> bool {
        self.word(row as usize / BLOCK) >> (row as usize % BLOCK) & 1 == 1
    }

    pub fn without(&self, other: &RowSet) -> RowSet {
        let mut words = self.0.clone();
        for block in &other.blocks {
            if let Some(word) = words.get_mut(block.number) {
                *word &= !block.mask;
            }
        }
        compact(words.iter().enumerate().map(|(number, &mask)| Block { number, mask }).collect())
    }

    /// The number of rows that it shares with `other`.
    pub fn overlap(&self, other: &RowSet) -> usize {
        overlap(self, &other.blocks)
    }
}

// These loops count bits, which takes one instruction only on newer processors.

#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn overlap(dense: &DenseRowSet, blocks: &[Block]) -> usize {
    blocks.iter().map(|block| (block.mask & dense.word(block.number)).count_ones() as usize).sum()
}

/// Takes ascending blocks, of which any may be empty.
#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn compact(mut blocks: Vec<Block>) -> RowSet {
    let (mut kept, mut len, slots) = (0, 0, &mut blocks[..]);
    for position in 0..slots.len() {
        // Writing every block and advancing past some spares a branch.
        let block = slots[position];
        slots[kept] = block;
        kept += usize::from(block.mask != 0);
        len += block.mask.count_ones() as usize;
    }
    blocks.truncate(kept);
    RowSet { blocks, len }
}

#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn list(blocks: &[Block]) -> Vec<Row> {
    /// Writes `N` rows at a time, past the block's last if need be: a loop of a fixed length has
    /// no branch to mispredict.
    #[inline(always)]
    fn in_steps<const N: usize>(blocks: &[Block], rows: &mut [Row]) {
        let mut end = 0;
        for &block in blocks {
            let (mut left, mut next) = (block.mask, end);
            end += left.count_ones() as usize;
            while next < end {
                for slot in &mut rows[next..next + N] {
                    *slot = block.row(left.trailing_zeros() as usize);
                    left &= left.wrapping_sub(1);
                }
                next += N;
            }
        }
    }
    let len: usize = blocks.iter().map(|block| block.mask.count_ones() as usize).sum();
    let mut rows = vec![0; len + 8];
    match len / blocks.len().max(1) {
        0..2 => in_steps::<3>(blocks, &mut rows),
        _ => in_steps::<8>(blocks, &mut rows),
    }
    rows.truncate(len);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn multiples(of: u32, below: u32) -> RowSet {
        RowSet::matching(&Vec::from_iter(0..below), |row| row % of == 0)
    }

    #[test]
    fn a_set_lists_its_rows_at_any_density() {
        for (step, count) in [(1, 0), (1, 64), (1, 131), (3, 1000), (50, 1000), (200, 1000)] {
            let (set, expected) = (multiples(step, count), (0..count).step_by(step as usize));
            assert_eq!(set.to_vec(), Vec::from_iter(expected.clone()));
            assert!(set.iter().eq(expected.clone()) && set.len() == expected.count());
            assert_eq!(RowSet::all(count as usize), multiples(1, count));
        }
    }

    #[test]
    fn sets_of_different_lengths_are_compared() {
        let (twos, threes) = (multiples(2, 300), multiples(3, 100));
        for (a, b) in [(&twos, &threes), (&threes, &twos)] {
            let only = Vec::from_iter(a.iter().filter(|row| !b.to_vec().contains(row)));
            assert_eq!(a.without(&b.to_dense()).to_vec(), only);
            assert_eq!(a.to_dense().without(b).to_vec(), only);
            assert_eq!(a.to_dense().overlap(b), 17);
        }
    }

    #[test]
    fn the_parts_of_a_set_make_it_up_again() {
        for (step, part) in [(1, 2), (3, 150), (50, 200), (7, 7)] {
            let (all, some) = (multiples(step, 1000), multiples(part, 1000).to_dense());
            let keep =
                |&block: &Block| Block { mask: block.mask & some.word(block.number), ..block };
            let [first, second] = all.part(all.blocks().iter().map(keep).collect());
            assert_eq!(second, all.without(&some));
            for (mut whole, more) in [(first.clone(), second.clone()), (second, first)] {
                whole.extend(more);
                assert_eq!(whole, all);
            }
        }
    }

    #[test]
    fn a_sum_takes_each_row_once() {
        let sum = |chunk: Chunk| [chunk.iter().map(f64::from).sum::<f64>()];
        assert_eq!(RowSet::all(100_000).sum(&Job::default(), sum), Ok([4_999_950_000.0]));
    }
}
