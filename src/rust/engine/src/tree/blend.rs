//! Predictions for rows that no split places, as a blend of the leaves that they might reach.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::{Tree, row_blocks};
use crate::data::Predictors;
use crate::runtime::{Job, Result};

impl Tree {
    /// Adds to each row of `blends` the `values` (a row per node) of the leaves that it reaches. A
    /// row that would stay at a node goes to both children, in proportion to their `weights`.
    pub fn blend(
        &self,
        data: &Predictors,
        weights: &[f64],
        values: ArrayView2<f64>,
        mut blends: ArrayViewMut2<f64>,
        job: &Job,
    ) -> Result<()> {
        let mut pending =
            Vec::from_iter(row_blocks(data).map(|rows| (0, Vec::from_iter(rows), 1.0)));
        while let Some((start, rows, share)) = pending.pop() {
            job.check()?;
            self.route_from(start, data, &rows, |node, _, ending| match self.children(node) {
                Some(children) if !ending.is_empty() => {
                    let both = weights[children[0]] + weights[children[1]];
                    for child in children {
                        let part = if both > 0.0 { weights[child] / both } else { 0.5 };
                        pending.push((child, ending.to_vec(), share * part));
                    }
                }
                _ => {
                    for &row in ending {
                        blends.row_mut(row as usize).scaled_add(share, &values.row(node));
                    }
                }
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;
    use crate::data::{Column, Scale, Values};
    use crate::testing::shaped;

    #[test]
    fn a_row_without_the_column_is_shared_by_weight() {
        let column = Column { values: Values::Real(&[-1.0, f64::NAN, 1.0]), scale: Scale::Numeric };
        let data = Predictors::new(vec![column], 3).unwrap();
        let (weights, values) = ([9.0, 6.0, 3.0, 3.0, 2.0], array![[0.], [0.], [8.], [16.], [4.]]);
        let mut blends = Array2::zeros((3, 1));
        let tree = shaped("BB...").unwrap();
        tree.blend(&data, &weights, values.view(), blends.view_mut(), &Job::default()).unwrap();
        assert_eq!(blends, array![[8.0], [10.0], [4.0]]);
    }
}
