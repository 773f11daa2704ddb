//! Quantiles of the response, from the example that each leaf keeps.

use ndarray::{Array2, ArrayViewMut2, Axis};

use super::packed::damaged;
use super::{Forest, Member};
use crate::runtime::{Result, require, require_memory};

/// Rows are taken in blocks whose examples, over all trees, are about this many.
const BLOCK_EXAMPLES: usize = 1 << 24;
/// The rows that one thread sorts at a time.
const SORTED_ROWS: usize = 256;

impl Member<'_> {
    /// Per node, the response of a leaf's example.
    fn examples(&self, responses: &[f64]) -> Result<Vec<f64>> {
        let mut rows = self.packed.examples.iter();
        let example = |&column: &i32| match column {
            0 => responses.get((*rows.next()? as usize).wrapping_sub(1)).copied(),
            _ => Some(0.0),
        };
        let examples: Option<Vec<f64>> = self.packed.columns.iter().map(example).collect();
        examples.filter(|_| rows.len() == 0).ok_or_else(|| damaged("a leaf has no training row"))
    }
}

/// Interpolates between order statistics, as R's `quantile()` does by default.
fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let position = probability * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    ((1.0 - position.fract()) * low + position.fract() * high).max(low).min(high)
}

impl Forest<'_> {
    /// Fills a table, probabilities by rows. `responses` are those of the training rows.
    pub fn quantiles(
        &self,
        responses: &[f64],
        probabilities: &[f64],
        mut table: ArrayViewMut2<f64>,
    ) -> Result<()> {
        require(
            probabilities.iter().all(|probability| (0.0..=1.0).contains(probability)),
            "probabilities must be between 0 and 1",
        )?;
        let trees = self.trees.len();
        let block_rows = (BLOCK_EXAMPLES / trees).max(1);
        for (i, mut block) in table.axis_chunks_iter_mut(Axis(1), block_rows).enumerate() {
            let rows = i * block_rows..i * block_rows + block.ncols();
            require_memory(trees * rows.len() * size_of::<f64>())?;
            let mut examples = Array2::zeros((trees, rows.len()));
            self.tabulate(examples.view_mut(), rows, |member| member.examples(responses))?;
            let parts = examples.axis_chunks_iter(Axis(1), SORTED_ROWS);
            let parts = parts.zip(block.axis_chunks_iter_mut(Axis(1), SORTED_ROWS));
            self.job.map(parts, |(examples, mut slots)| {
                for (examples, slots) in examples.columns().into_iter().zip(slots.columns_mut()) {
                    let mut sorted = examples.to_vec();
                    sorted.sort_unstable_by(f64::total_cmp);
                    for (slot, &probability) in slots.into_iter().zip(probabilities) {
                        *slot = quantile(&sorted, probability);
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::quantile;

    #[test]
    fn quantiles_interpolate() {
        let at = |probability| quantile(&[1.0, 2.0, 10.0], probability);
        assert_eq!([0.0, 0.25, 0.5, 0.75, 1.0].map(at), [1.0, 1.5, 2.0, 6.0, 10.0]);
        assert_eq!(quantile(&[0.1, 0.1], 0.3), 0.1);
    }
}
