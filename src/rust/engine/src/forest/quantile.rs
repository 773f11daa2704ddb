//! Quantiles of the response, from the example that each leaf keeps (Meinshausen 2006).

use ndarray::ArrayViewMut2;

use super::{Bags, Forest};
use crate::runtime::{Result, require};

/// Interpolates between order statistics, as R's `quantile()` does by default.
fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = probability * last as f64;
    let (low, high) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    ((1.0 - position.fract()) * low + position.fract() * high).max(low).min(high)
}

impl Forest<'_> {
    /// Fills a table, probabilities by rows. `responses` are those of the training rows. Given the
    /// trees' `bags`, a row hears only from those that did not draw it, and gets NaN if all did.
    pub fn quantiles(
        &self,
        bags: Option<&Bags>,
        responses: &[f64],
        probabilities: &[f64],
        table: ArrayViewMut2<f64>,
    ) -> Result<()> {
        require(
            probabilities.iter().all(|probability| (0.0..=1.0).contains(probability)),
            "probabilities must be between 0 and 1",
        )?;
        self.by_row(bags, table, |examples: &mut Vec<f64>, leaves, slots| {
            examples.clear();
            for &(tree, leaf) in leaves {
                examples.push(tree.example(leaf, responses)?);
            }
            examples.sort_unstable_by(f64::total_cmp);
            for (slot, &probability) in slots.into_iter().zip(probabilities) {
                *slot = quantile(examples, probability);
            }
            Ok(())
        })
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
