//! Fills in missing values from the rows that share their leaves, without a table of proximities.

use ndarray::{Array2, ArrayView2};

use crate::data::{Column, Predictors, Row};
use crate::runtime::{Job, Result, require, try_table};

/// For each missing value of each column, in order: the mean of the known values, or their commonest
/// level, each counted once for every tree in which it shares the row's leaf. It is NaN if none
/// does. `leaves` is trees by rows, and numbers a tree's nodes from 1.
pub fn impute(leaves: ArrayView2<i32>, data: &Predictors, job: &Job) -> Result<Vec<Vec<f64>>> {
    require(
        leaves.ncols() == data.rows() && leaves.iter().all(|&leaf| leaf > 0),
        "every row must have a leaf",
    )?;
    job.map(data.columns().iter(), |column| impute_column(leaves, column, job))
}

fn impute_column(leaves: ArrayView2<i32>, column: &Column, job: &Job) -> Result<Vec<f64>> {
    let (rows, value) = (leaves.ncols(), |row: usize| column.values.get(row as Row));

    let (missing, known): (Vec<_>, Vec<_>) = (0..rows).partition(|&row| value(row).is_nan());
    // A factor has a count per level, and a number has a count and a sum.
    let levels = column.scale.levels();
    let width = levels.map_or(2, |levels| levels as usize);
    let mut totals: Array2<f64> = try_table(missing.len(), width)?;
    let mut by_leaf: Array2<f64> = try_table(missing.len(), width)?;
    for leaves in leaves.outer_iter() {
        job.check()?;
        // Only the leaves that have a missing value are summed.
        let mut slots = vec![None; 1 + leaves.fold(0, |most, &leaf| most.max(leaf as usize))];
        (0..).zip(&missing).for_each(|(slot, &row)| slots[leaves[row] as usize] = Some(slot));
        by_leaf.fill(0.0);
        for &row in &known {
            match (slots[leaves[row] as usize], levels) {
                (None, _) => {}
                (Some(slot), Some(_)) => by_leaf[(slot, value(row) as usize - 1)] += 1.0,
                (Some(slot), None) => {
                    by_leaf[(slot, 0)] += 1.0;
                    by_leaf[(slot, 1)] += value(row);
                }
            }
        }
        for (mut total, &row) in totals.outer_iter_mut().zip(&missing) {
            total += &by_leaf.row(slots[leaves[row] as usize].expect("it was given one"));
        }
    }
    let choose = |total: ndarray::ArrayView1<f64>| match levels {
        None => total[1] / total[0],
        Some(_) => {
            let held = total.indexed_iter().filter(|&(_, &count)| count > 0.0);
            held.min_by(|a, b| b.1.total_cmp(a.1)).map_or(f64::NAN, |(level, _)| level as f64 + 1.0)
        }
    };
    Ok(totals.outer_iter().map(choose).collect())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::data::{Scale, Values};

    #[test]
    fn a_value_counts_once_for_each_leaf_that_it_shares() {
        let leaves = array![[2, 2, 2, 3, 4], [2, 3, 2, 3, 4]];
        let values = Values::Integer(&[i32::MIN, 1, 4, 2, i32::MIN]);
        let fill = |scale| {
            impute_column(leaves.view(), &Column { values, scale }, &Job::default()).unwrap()
        };
        assert_eq!([fill(Scale::Numeric)[0], fill(Scale::Nominal(4))[0]], [3.0, 4.0]);
        assert!(fill(Scale::Numeric)[1].is_nan() && fill(Scale::Nominal(4))[1].is_nan());
    }
}
