//! What a tree's nodes cost, on the rows that it was grown from or on others.

use ndarray::Array2;

use crate::data::{Predictors, Row, Values, Weights};
use crate::runtime::{Job, Result};
use crate::tree::{Fit, Tree, row_blocks};

/// How a node's prediction is charged. Values are laid out as [`crate::criterion::Response`] describes, except
/// that a node's class weights may be in any unit.
#[derive(Debug, Clone)]
pub enum Charge {
    /// The squared distance from the node's mean.
    SquaredError,
    /// −2 ln p, for the node's share p of the true class.
    Deviance {
        /// What stands in for a share of exactly 0.
        floor: f64,
    },
    /// The cost of each true class (row) and predicted class (column); by default 1 per error.
    Loss(Option<Array2<f64>>),
}

/// The cost of some rows at one node.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct NodeCost {
    /// That of all the rows that reach it, which is its cost as a leaf.
    pub as_leaf: f64,
    /// That of the rows that go no further, which is its cost when it is split.
    pub staying: f64,
}

/// Rows whose response is known.
#[derive(Debug, Clone, Copy)]
pub struct Observed<'a> {
    /// Their predictors.
    pub data: &'a Predictors<'a>,
    /// Numbers, or classes coded from 1, with one more code for any unknown class. A missing one
    /// makes a cost NaN, unless it has no weight.
    pub response: Values<'a>,
    /// Their weights.
    pub weights: Weights<'a>,
}

/// Sums that differ by less than this share differ only by rounding.
pub(crate) const ROUNDING: f64 = 1e-12;

fn shares(value: &[f64]) -> impl Iterator<Item = f64> {
    let total: f64 = value[1..].iter().sum();
    value[1..].iter().map(move |weight| weight / total)
}

impl Charge {
    /// The cost of one row of each class, and then of a class that training did not know.
    fn by_class(&self, value: &[f64]) -> Vec<f64> {
        let predicted = value[0] as usize;
        let cost = |(truth, share): (usize, f64)| match self {
            Charge::Loss(Some(loss)) => loss.get((truth, predicted)).copied().unwrap_or(f64::NAN),
            &Charge::Deviance { floor } => -2.0 * (if share > 0.0 { share } else { floor }).ln(),
            _ => f64::from(truth != predicted),
        };
        shares(value).chain([0.0]).enumerate().map(cost).collect()
    }

    /// The cost of predicting `value` for the rows that `fit` sums up.
    fn of_fit(&self, fit: &Fit, value: &[f64]) -> f64 {
        if let Charge::SquaredError = self {
            return fit.risk + fit.weight * (fit.value[0] - value[0]).powi(2);
        }
        let present =
            shares(&fit.value).zip(self.by_class(value)).filter(|&(share, _)| share > 0.0);
        present.map(|(share, cost)| whole_if_near(fit.weight * share) * cost).sum()
    }

    /// The cost of predicting `value` for some of the observed rows.
    fn of_rows(&self, observed: &Observed, rows: &[Row], value: &[f64]) -> f64 {
        let by_class = self.by_class(value);
        let cost = |truth: f64| match self {
            Charge::SquaredError => (truth - value[0]).powi(2),
            _ => by_class.get((truth as usize).wrapping_sub(1)).copied().unwrap_or(f64::NAN),
        };
        let weighed = rows.iter().map(|&row| (observed.weights.get(row), row));
        let weighed = weighed.filter(|&(weight, _)| weight > 0.0);
        weighed.fold(0.0, |sum, (weight, row)| sum + weight * cost(observed.response.get(row)))
    }

    /// Each node's cost on the training rows. The nodes' `fits` tell it without the data, provided
    /// that their risks are sums of squares or deviances.
    pub fn in_training(&self, tree: &Tree, fits: &[Fit]) -> Vec<NodeCost> {
        let of_node = |(node, fit): (usize, &Fit)| {
            let as_leaf = match self {
                Charge::Loss(_) => self.of_fit(fit, &fit.value),
                Charge::SquaredError | Charge::Deviance { .. } => fit.risk,
            };
            let staying = tree.children(node).map_or(as_leaf, |children| {
                let [left, right] = children.map(|child| &fits[child]);
                if fit.weight - left.weight - right.weight <= ROUNDING * fit.weight {
                    return 0.0;
                }
                (as_leaf - self.of_fit(left, &fit.value) - self.of_fit(right, &fit.value)).max(0.0)
            });
            NodeCost { as_leaf, staying }
        };
        fits.iter().enumerate().map(of_node).collect()
    }

    /// Each node's cost on `rows` of the observed data.
    pub(crate) fn on_rows(
        &self,
        tree: &Tree,
        fits: &[Fit],
        observed: &Observed,
        rows: &[Row],
    ) -> Vec<NodeCost> {
        let mut costs = vec![NodeCost::default(); tree.size()];
        tree.route(observed.data, rows, |node, passing, ending| {
            let [passing, staying] =
                [passing, ending].map(|rows| self.of_rows(observed, rows, &fits[node].value));
            costs[node] = NodeCost { as_leaf: passing + staying, staying };
        });
        costs
    }

    /// The costs on all the observed rows.
    pub fn on_all_rows(
        &self,
        tree: &Tree,
        fits: &[Fit],
        observed: &Observed,
        job: &Job,
    ) -> Result<Vec<NodeCost>> {
        let mut totals = vec![NodeCost::default(); tree.size()];
        for rows in row_blocks(observed.data) {
            job.check()?;
            let costs = self.on_rows(tree, fits, observed, &Vec::from_iter(rows));
            for (total, cost) in totals.iter_mut().zip(costs) {
                total.as_leaf += cost.as_leaf;
                total.staying += cost.staying;
            }
        }
        Ok(totals)
    }
}

/// A count that was worked out from a share, without its rounding.
fn whole_if_near(count: f64) -> f64 {
    let whole = count.round();
    if (count - whole).abs() <= 4.0 * f64::EPSILON * whole { whole } else { count }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::criterion::{ClassResponse, ClassRisk, ClassTies, Impurity, Response};
    use crate::grow::Learner;
    use crate::runtime::Job;
    use crate::settings::Growth;
    use crate::testing::Table;
    use crate::tree::Unplaced;

    #[test]
    fn fits_tell_what_routing_the_training_rows_would() {
        for seed in 0..6 {
            let table = Table::random(seed, 300);
            let (data, labels) = (table.predictors(), table.labels(3));
            let codes = Vec::from_iter(labels.iter().map(|&label| label as i32 + 1));
            let classes = Response::Class(ClassResponse {
                labels: &labels,
                classes: 3,
                impurity: Impurity::Entropy,
                prior: None,
                loss: None,
                risk: ClassRisk::Deviance,
                ties: ClassTies::Rarest,
                rounding: None,
            });
            let numbers = Response::Numeric(&table.signal);
            let loss = Array2::from_shape_fn((3, 3), |(a, b)| (a.abs_diff(b) * (a + 1)) as f64);
            for (charge, response, truth) in [
                (Charge::SquaredError, &numbers, Values::Real(&table.signal)),
                (Charge::Deviance { floor: 0.001 }, &classes, Values::Integer(&codes)),
                (Charge::Loss(None), &classes, Values::Integer(&codes)),
                (Charge::Loss(Some(loss)), &classes, Values::Integer(&codes)),
            ] {
                let growth = Growth { max_depth: 5, unplaced: Unplaced::Stay, ..Growth::default() };
                let (weights, job) = (Weights(table.weights.as_deref()), Job::default());
                let learner = Learner::new(&data, response, weights, &growth, &job).unwrap();
                let model = learner.grow().unwrap();
                let fits = learner.fits(&model).unwrap();
                let observed = Observed { data: &data, response: truth, weights };
                let rows = &mut Vec::from_iter(0..300);
                let routed = charge.on_rows(&model.tree, &fits, &observed, rows);
                for (told, routed) in charge.in_training(&model.tree, &fits).iter().zip(routed) {
                    assert!((told.as_leaf - routed.as_leaf).abs() < 1e-9, "{told:?} {routed:?}");
                    assert!((told.staying - routed.staying).abs() < 1e-9, "{told:?} {routed:?}");
                }
            }
        }
    }
}
