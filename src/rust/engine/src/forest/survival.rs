//! A row's survival curve is the Kaplan–Meier curve of the training rows, each weighted by its
//! share of the leaves that the row reaches. So no leaf stores a curve.

use ndarray::ArrayViewMut2;

use super::stored::damaged;
use super::{Bags, Forest};
use crate::data::{RiskTable, Timeline};
use crate::runtime::Result;

impl Forest<'_> {
    /// Fills a table, `times` by rows. `timeline` is that of the training rows. Given the trees'
    /// `bags`, a row hears only from those that did not draw it, and gets NaN if all did.
    pub fn survival(
        &self,
        bags: Option<&Bags>,
        timeline: &Timeline,
        times: &[f64],
        table: ArrayViewMut2<f64>,
    ) -> Result<()> {
        let steps = timeline.steps_at(times);
        self.by_row(bags, table, |risks: &mut RiskTable, leaves, slots| {
            risks.reset(timeline);
            for &(tree, leaf) in leaves {
                let draws = tree.list(tree.links[leaf])?;
                let share = (draws.len() as f64).recip();
                for &number in draws {
                    let row = (number as usize).wrapping_sub(1);
                    (row < timeline.rows()).ok_or_else(|| damaged("a leaf has no training row"))?;
                    risks.add(timeline, row, share);
                }
            }
            let curve = risks.kaplan_meier();
            for (slot, &step) in slots.into_iter().zip(&steps) {
                *slot = if leaves.is_empty() { f64::NAN } else { curve[step] };
            }
            Ok(())
        })
    }
}
