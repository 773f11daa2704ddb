//! The Kaplan–Meier curves of a tree's nodes.

use std::ops::RangeInclusive;

use ndarray::Array2;

use crate::data::{RiskTable, Timeline};
use crate::runtime::{Job, Result, require, try_table};

/// A training row's time at risk, and where in the tree it ended.
#[derive(Debug, Clone, Copy)]
pub struct Spell {
    /// The position of its node, in preorder.
    pub node: usize,
    /// It is at risk after this time.
    pub start: f64,
    /// It is at risk up to and including this time.
    pub stop: f64,
    /// 0 if it is censored.
    pub status: f64,
    /// How much it counts.
    pub weight: f64,
}

/// For each subtree, given as the positions of its nodes, the chance of outliving each of `times`.
pub fn survival_curves(
    spells: &mut [Spell],
    subtrees: &[RangeInclusive<usize>],
    times: &[f64],
    job: &Job,
) -> Result<Array2<f64>> {
    require(spells.iter().all(|spell| spell.weight >= 0.0), "weights must be at least 0")?;
    spells.sort_by_key(|spell| spell.node);
    let mut curves = try_table(subtrees.len(), times.len())?;
    let mut risks = RiskTable::default();
    for (nodes, mut chances) in subtrees.iter().zip(curves.rows_mut()) {
        job.check()?;
        let from = &spells[spells.partition_point(|spell| spell.node < *nodes.start())..];
        let own = &from[..from.partition_point(|spell| spell.node <= *nodes.end())];
        // A row that enters is one of the opposite weight that is censored.
        let exits = own.iter().map(|spell| (spell.stop, spell.status, spell.weight));
        let entries = own.iter().map(|spell| (spell.start, 0.0, -spell.weight));
        let (moments, status, weights): (Vec<_>, Vec<_>, Vec<_>) = exits.chain(entries).collect();
        let timeline = Timeline::new(&moments, &status)?;
        risks.reset(&timeline);
        weights.iter().enumerate().for_each(|(row, &weight)| risks.add(&timeline, row, weight));
        let curve = risks.kaplan_meier();
        for (chance, step) in chances.iter_mut().zip(timeline.steps_at(times)) {
            *chance = curve[step].max(0.0);
        }
    }
    Ok(curves)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_subtree_pools_its_nodes_and_a_row_is_at_risk_only_after_it_enters() {
        let spell = |node, start, stop, status| Spell { node, start, stop, status, weight: 1.0 };
        let mut spells = [
            spell(2, 1.0, 3.0, 1.0),
            spell(1, 0.0, 1.0, 1.0),
            spell(1, 0.0, 4.0, 0.0),
            spell(2, 0.0, 2.0, 0.0),
        ];
        let curves =
            survival_curves(&mut spells, &[1..=1, 2..=2, 0..=2], &[0.5, 1.0, 9.0], &Job::default());
        let expected = array![[1.0, 0.5, 0.5], [1.0, 1.0, 0.0], [1.0, 2.0 / 3.0, 1.0 / 3.0]];
        assert_eq!(curves, Ok(expected));
    }
}
