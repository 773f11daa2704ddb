//! How often two rows share a leaf.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2};

use crate::data::Row;
use crate::runtime::{Job, Result, require, require_memory};

/// One tree's rows, as pairs of a leaf and a row in ascending order.
struct Groups(Vec<(i32, Row)>);

impl Groups {
    fn new(leaves: ArrayView1<i32>) -> Groups {
        let counted = leaves.iter().copied().zip(0..).filter(|&(leaf, _)| leaf > 0);
        let mut pairs = Vec::from_iter(counted);
        pairs.sort_unstable();
        Groups(pairs)
    }

    fn rows_in(&self, leaf: i32) -> impl Iterator<Item = Row> {
        let from = &self.0[self.0.partition_point(|pair| pair.0 < leaf)..];
        from.iter().take_while(move |pair| pair.0 == leaf).map(|pair| pair.1)
    }
}

/// Per row, a bit for each tree that counts it.
fn counted_bits(leaves: ArrayView2<i32>) -> Array2<u64> {
    let mut bits = Array2::zeros((leaves.ncols(), leaves.nrows().div_ceil(64)));
    for ((tree, row), &leaf) in leaves.indexed_iter() {
        bits[(row, tree / 64)] |= u64::from(leaf > 0) << (tree % 64);
    }
    bits
}

/// Fills a table, of all rows by the first rows, with the share of trees that put two rows in one
/// leaf among the trees that count both. It is 0 if none does, and 1 for a row and itself.
///
/// `leaves` is trees by rows. A tree does not count a row whose leaf is not positive.
pub fn proximity(leaves: ArrayView2<i32>, mut table: ArrayViewMut2<f64>, job: &Job) -> Result<()> {
    let (rows, first) = (leaves.ncols(), table.ncols());
    require(table.nrows() == rows && first <= rows, "the table has the wrong shape")?;
    require_memory(leaves.len().saturating_mul(size_of::<(i32, Row)>() + 1))?;
    let groups = job.map(leaves.outer_iter(), |leaves| Ok(Groups::new(leaves)))?;
    let bits = counted_bits(leaves);
    job.plan(table.nrows());
    job.map(table.outer_iter_mut().enumerate(), |(row, mut shares)| {
        let mut shared = vec![0_u32; first];
        for (groups, &leaf) in groups.iter().zip(leaves.column(row)) {
            groups
                .rows_in(leaf)
                .take_while(|&other| (other as usize) < first)
                .for_each(|other| shared[other as usize] += 1);
        }
        let trees_with = |other: usize| -> u32 {
            bits.row(row).iter().zip(bits.row(other)).map(|(a, b)| (a & b).count_ones()).sum()
        };
        for (other, (share, shared)) in shares.iter_mut().zip(shared).enumerate() {
            *share =
                if shared > 0 { f64::from(shared) / f64::from(trees_with(other)) } else { 0.0 };
        }
        if row < first {
            shares[row] = 1.0;
        }
        job.advance(1);
        Ok(())
    })
    .map(drop)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn only_trees_that_count_both_rows_have_a_say() {
        let leaves = array![[2, 2, 3, 0], [2, 3, 3, 0], [0, 2, 2, 0], [2, 0, 0, 0]];
        let mut table = Array2::from_elem((4, 2), f64::NAN);
        proximity(leaves.view(), table.view_mut(), &Job::default()).unwrap();
        assert_eq!(table.t(), array![[1.0, 0.5, 0.0, 0.0], [0.5, 1.0, 2.0 / 3.0, 0.0]]);
    }
}
