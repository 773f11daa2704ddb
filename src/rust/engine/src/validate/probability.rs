//! Scores the class probabilities of every pruning on a grid.

use super::folds::FoldTree;
use super::tune::{HeldOut, Score};
use crate::runtime::{Job, Result};

/// Stands in for a smaller probability in a logarithm, as in caret's `mnLogLoss()`.
const LEAST_PROBABILITY: f64 = 1e-15;
/// Probabilities that differ by less than this differ only by rounding.
const TIE: f64 = 1e-12;

/// Turns the class weights of a fold's nodes into probabilities.
struct Posterior {
    /// Per class, the probability that a unit of weight stands for.
    per_weight: Vec<f64>,
}

impl Posterior {
    fn new(tree: &FoldTree, prior: Option<&[f64]>) -> Self {
        let totals = tree.pruned.model.nodes[0].fit.value[1..].iter().enumerate();
        let of_class = |(class, &total): (usize, &f64)| match prior {
            Some(prior) if total > 0.0 => prior[class] / total,
            _ => 1.0,
        };
        Posterior { per_weight: totals.map(of_class).collect() }
    }

    fn of(&self, value: &[f64]) -> Vec<f64> {
        let mut joint = Vec::from_iter(value[1..].iter().zip(&self.per_weight).map(|(w, p)| w * p));
        // A node whose classes all have prior 0 can only go by its own rows.
        if joint.iter().all(|&part| part == 0.0) {
            joint.copy_from_slice(&value[1..]);
        }
        let sum: f64 = joint.iter().sum();
        joint.iter_mut().for_each(|part| *part /= sum);
        joint
    }
}

/// Per pruning: the area under the ROC curve, the Brier score and the log loss.
pub(super) fn score_probabilities(
    held_out: &HeldOut,
    labels: &[u32],
    prior: Option<&[f64]>,
    job: &Job,
) -> Result<Vec<[Score; 3]>> {
    let posterior = Posterior::new(held_out.tree, prior);
    let losses = held_out.means(|value| {
        let probabilities = posterior.of(value);
        let squares: f64 = probabilities.iter().map(|p| p * p).sum();
        move |row| {
            let right = probabilities[labels[row] as usize];
            [(1.0 + squares) / 2.0 - right, -right.max(LEAST_PROBABILITY).ln()]
        }
    });

    let classes = posterior.per_weight.len();
    let (mut areas, mut curves) = (vec![0.0; held_out.grid.len()], 0.0);
    // The curves of two classes mirror each other.
    for class in usize::from(classes == 2)..classes {
        job.check()?;
        let is_case = |row: usize| labels[row] as usize == class;
        if let Some(more) = roc_areas(held_out, is_case, |value| posterior.of(value)[class]) {
            areas.iter_mut().zip(more).for_each(|(area, more)| *area += more);
            curves += 1.0;
        }
    }
    let scores = |(area, [brier, log]): (f64, [f64; 2])| {
        [(curves > 0.0).then(|| area / curves), Some(brier), Some(log)]
    };
    Ok(areas.into_iter().zip(losses).map(scores).collect())
}

/// Per pruning, the chance that a case has a higher probability than another row, a tie counting
/// half. `None` unless the fold has rows of both kinds.
fn roc_areas(
    held_out: &HeldOut,
    is_case: impl Fn(usize) -> bool,
    probability: impl Fn(&[f64]) -> f64,
) -> Option<Vec<f64>> {
    let weigh =
        |rows: &[_]| held_out.sums(rows, |row| [f64::from(is_case(row)), f64::from(!is_case(row))]);
    let [all_cases, all_others] = weigh(&held_out.tree.held_out);
    if all_cases == 0.0 || all_others == 0.0 {
        return None;
    }
    let mut groups = Vec::new();
    held_out.tree.predict(|rows, span, value| {
        groups.push((probability(value), span.within(held_out.grid), weigh(rows)));
    });
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    let area = |point: usize| {
        let (mut pairs, mut others_below) = (0.0, 0.0);
        for tied in groups.chunk_by(|a, b| b.0 - a.0 <= TIE * b.0) {
            let present = tied.iter().filter(|(_, range, _)| range.contains(&point));
            let [cases, others] = present.fold([0.0; 2], |[a, b], (.., [c, d])| [a + c, b + d]);
            pairs += cases * (others_below + others / 2.0);
            others_below += others;
        }
        pairs / (all_cases * all_others)
    };
    Some((0..held_out.grid.len()).map(area).collect())
}
