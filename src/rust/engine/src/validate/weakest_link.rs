//! Cross-validates weakest-link pruning.

use super::Folds;
use crate::grow::Learner;
use crate::prune::{Charge, Observed, ROUNDING, WeakestLinks};
use crate::runtime::Result;

impl Learner<'_> {
    /// Grows a tree without each fold and prunes it at each of `ks`. Gives, per k, the cost of all
    /// the rows when they were held out.
    pub fn cross_validate_links(
        &self,
        folds: &Folds,
        charge: &Charge,
        observed: &Observed,
        ks: &[f64],
    ) -> Result<Vec<f64>> {
        // A fold's k often equals one of these mathematically, and rounding must not decide.
        let nudged = |&k: &f64| k.max(k + 100.0 * ROUNDING * k.abs());
        let ks = Vec::from_iter(ks.iter().map(nudged));
        let by_fold = self.map_folds(folds, |sample| {
            let held_out = sample.held_out.to_vec();
            let mut model = self.grow_on(&sample)?;
            self.serve_held_out(&mut model, &sample)?;
            let (tree, fits) = (&model.tree, self.fits(&model)?);
            let links = WeakestLinks::new(tree, &charge.in_training(tree, &fits));
            Ok(links.totals(&charge.on_rows(tree, &fits, observed, &held_out), &ks))
        })?;
        Ok((0..ks.len()).map(|i| by_fold.iter().map(|totals| totals[i]).sum()).collect())
    }
}
