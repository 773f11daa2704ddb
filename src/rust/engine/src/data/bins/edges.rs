//! Chooses the edges of a column's bins.
//!
//! Bins are ranges of values that hold similar numbers of rows. They only guide the search, so
//! any edges give the same trees, and edges from a sample will do. A value that is common gets a
//! bin to itself, since such a bin never has to be looked into.

use super::MOST_BINS;
use crate::data::bitmask::scattered;
use crate::data::{Column, Values, sorted};

/// Small data get fewer bins, down to this many: a walk over the bins would cost more than it
/// saves.
const LEAST_BINS: usize = 64;
const ROWS_PER_BIN: usize = 64;
/// Up to this many values that the sample meets again and again each get a bin.
pub(super) const FEW_VALUES: usize = 200;
/// The values sampled for each bin.
const SAMPLE_PER_BIN: usize = 8;

/// The least value that a column could hold above a given one.
fn successor(values: Values, value: f64) -> f64 {
    match values {
        Values::Real(_) => value.next_up(),
        Values::Integer(_) => value + 1.0,
    }
}

/// The least value of each bin but the first, and some of the column's values. Both ascend.
pub(super) fn edges_and_sample(column: &Column, rows: usize) -> (Vec<f64>, Vec<f64>) {
    let bins = (rows / ROWS_PER_BIN).clamp(LEAST_BINS, MOST_BINS);
    let drawn = scattered(rows, (SAMPLE_PER_BIN * bins).min(rows / 4 + 1));
    let mut drawn = Vec::from_iter(drawn.map(|row| column.values.get(row)));
    drawn.retain(|value| !value.is_nan());
    let sample = Vec::from_iter(sorted(&drawn).iter().map(|entry| drawn[entry.position as usize]));
    (edges(&sample, bins, column.values), sample)
}

fn edges(sample: &[f64], bins: usize, values: Values) -> Vec<f64> {
    let runs = || sample.chunk_by(|a, b| a == b);
    if runs().count() <= FEW_VALUES.min(sample.len() / 3) {
        // The edges that are left part the common values from any that the sample missed.
        let is_common = |run: &[f64]| run.len() * (MOST_BINS - 1 - FEW_VALUES) >= sample.len();
        let own =
            |run: &[f64]| [run[0], if is_common(run) { successor(values, run[0]) } else { run[0] }];
        let mut edges = Vec::from_iter(runs().flat_map(own));
        edges.dedup();
        return edges;
    }
    // A common value takes two edges, and so must fill two shares.
    let share = sample.len().div_ceil(bins - 1).max(2);
    let (mut edges, mut since_edge) = (Vec::new(), 0);
    for run in runs() {
        if run.len() >= 2 * share {
            edges.extend([run[0], successor(values, run[0])]);
            since_edge = 0;
        } else {
            if since_edge >= share {
                edges.push(run[0]);
                since_edge = 0;
            }
            since_edge += run.len();
        }
    }
    edges.dedup();
    edges.truncate(MOST_BINS - 1);
    edges
}
