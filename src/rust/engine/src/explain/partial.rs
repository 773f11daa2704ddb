//! Partial dependence: the mean prediction of some rows, at each point of a grid.
//!
//! A list of rows and a list of points on each axis go down a tree together. A split divides only
//! the list that owns its column, so the cost hardly depends on the size of the grid.

use std::ops::Range;

use ndarray::{Array3, Array4, ArrayViewMut1, ArrayViewMut3, Axis, s};

use super::Trees;
use super::trees::{Cases, Lists, Table, pieces};
use crate::data::{Predictors, Row, Weights};
use crate::runtime::{Job, Result, require, try_zeros};
use crate::tree::Side;

/// The most points on each axis that go down a tree together.
const TILE_POINTS: usize = 128;
/// The rows that do: enough to share the cost of a node, and few enough to stay in cache.
const SLAB_ROWS: usize = 4096;
/// The trees in one task, if their sums need not meet before the rows' do.
const GROVE_TREES: usize = 8;
/// Where each row has sums of its own, a slab has about this many at most.
const SLAB_SUMS: usize = 1 << 16;

/// Every pair of a row from one axis and a row from the other.
#[derive(Debug, Clone, Copy)]
pub struct Grid<'a> {
    /// Each has the columns of the data, of which it sets those that it owns.
    pub axes: [&'a Predictors<'a>; 2],
    /// Per column: 0 if it keeps the data's values, and else its axis, from 1.
    pub owners: &'a [usize],
}

/// What is averaged over the rows, and how. By default it is the plain mean of the outputs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Average<'a> {
    /// Those of the rows.
    pub weights: Weights<'a>,
    /// A row's outputs are multiplied by these, and scaled to add up to 1.
    pub class_weights: Option<&'a [f64]>,
    /// Whether they then become their logarithms, less the mean of those.
    pub centred_logs: bool,
}

impl Average<'_> {
    /// Whether rows can be added up before the trees are.
    fn is_linear(&self) -> bool {
        self.class_weights.is_none() && !self.centred_logs
    }

    fn transform(&self, outputs: &mut ArrayViewMut1<f64>) {
        if let Some(weights) = self.class_weights {
            outputs.iter_mut().zip(weights).for_each(|(output, weight)| *output *= weight);
            let total: f64 = outputs.iter().sum();
            outputs.iter_mut().for_each(|output| *output /= total);
        }
        if self.centred_logs {
            outputs.iter_mut().for_each(|output| *output = output.max(f64::EPSILON).ln());
            let mean = outputs.iter().sum::<f64>() / outputs.len() as f64;
            outputs.iter_mut().for_each(|output| *output -= mean);
        }
    }
}

/// Fills `means`, which lie by output, then second axis, then first.
pub fn partial_dependence(
    trees: &Trees,
    data: &Predictors,
    Grid { axes, owners }: Grid,
    average: Average,
    mut means: ArrayViewMut3<f64>,
    job: &Job,
) -> Result<()> {
    let scales = |data: &Predictors| Vec::from_iter(data.columns().iter().map(|c| c.scale));
    let suits = axes.iter().all(|axis| scales(axis) == scales(data))
        && owners.len() == data.columns().len()
        && owners.iter().all(|&owner| owner <= axes.len())
        && average.class_weights.is_none_or(|weights| weights.len() == trees.outputs())
        && means.dim() == (trees.outputs(), axes[1].rows(), axes[0].rows());
    require(suits, "the grid does not suit the data")?;
    average.weights.check(data.rows())?;
    trees.check(job)?;
    let total_weight = average.weights.0.map_or(data.rows() as f64, |weights| weights.iter().sum());
    let tables = [trees.table(data, job)?, trees.table(axes[0], job)?, trees.table(axes[1], job)?];
    let averager = Averager { trees, tables, owners, average, total_weight, job };

    let [across, up] = axes.map(|axis| axis.rows().clamp(1, TILE_POINTS));
    let sums_per_row = if average.is_linear() { 1 } else { trees.outputs() * across * up };
    let slabs = pieces(0..data.rows(), (SLAB_SUMS / sums_per_row).clamp(1, SLAB_ROWS));
    let groves =
        pieces(0..trees.count(), if average.is_linear() { GROVE_TREES } else { trees.count() });
    let [first, second] = axes.map(|axis| pieces(0..axis.rows(), TILE_POINTS));
    job.plan(trees.count() * data.rows() * first.len() * second.len());
    let tiles = second.flat_map(|second| first.clone().map(move |first| (first, second.clone())));
    let cases = tiles.flat_map(|(first, second)| {
        slabs.clone().map(move |rows| [rows, first.clone(), second.clone()])
    });
    let mut tasks = cases.flat_map(|cases| groves.clone().map(move |grove| (cases.clone(), grove)));
    means.fill(0.0);
    // A few tasks for each thread at a time, so that their results take little memory.
    while let wave = Vec::from_iter(tasks.by_ref().take(16 * job.threads()))
        && !wave.is_empty()
    {
        let parts = job.map(wave.iter(), |(cases, grove)| averager.part(cases, grove.clone()))?;
        for (([_, first, second], _), part) in wave.into_iter().zip(parts) {
            means.slice_mut(s![.., second, first]).scaled_add(1.0, &part);
        }
    }
    Ok(())
}

struct Averager<'a> {
    trees: &'a Trees<'a>,
    /// The data and the axes.
    tables: [Table<'a>; 3],
    owners: &'a [usize],
    average: Average<'a>,
    total_weight: f64,
    job: &'a Job,
}

impl Averager<'_> {
    /// What some trees and a slab of rows add to the means at a tile of points.
    fn part(
        &self,
        task @ [rows, first, second]: &Cases,
        grove: Range<usize>,
    ) -> Result<Array3<f64>> {
        let Averager { trees, tables, average, job, .. } = self;
        let block = |list: usize| tables[list].block(task[list].clone());
        let mut lists = Lists::new([block(0)?, block(1)?, block(2)?]);
        let share = |row| average.weights.get(row as Row) / self.total_weight;
        let shares = Vec::from_iter(rows.clone().map(share));
        // Rows have sums of their own unless the average is linear.
        let apart = if average.is_linear() { 1 } else { rows.len() };
        let shape = (apart, trees.outputs(), second.len(), first.len());
        let mut sums = try_zeros(shape.0 * shape.1 * shape.2 * shape.3)?;
        let (mut pending, mut values) = (Vec::new(), Vec::new());
        let per_tree = (trees.count() as f64).recip();
        for position in grove {
            pending.push((0, true, lists.all()));
            while let Some((node, moves_on, cases)) = pending.pop() {
                job.check()?;
                if let Some(children) = trees.children(position, node).filter(|_| moves_on) {
                    let send = |side: Option<Side>, part| {
                        let next = side.map_or(node, |side| children[side as usize]);
                        pending.push((next, side.is_some(), part));
                    };
                    trees.divide((position, node), (&mut lists, cases), self.owners, send)?;
                    continue;
                }
                trees.values(position, node, &mut values)?;
                let list = |list: usize| &lists.rows[list][cases[list].clone()];
                let (arrived, across, up) = (list(0), list(1), list(2));
                let mut add = |row: usize, output: usize, amount: f64| {
                    for &second in up {
                        let start =
                            ((row * shape.1 + output) * shape.2 + second as usize) * shape.3;
                        across.iter().for_each(|&first| sums[start + first as usize] += amount);
                    }
                };
                if average.is_linear() {
                    let share: f64 = arrived.iter().map(|&row| shares[row as usize]).sum();
                    for &(output, value) in &values {
                        add(0, output, share * per_tree * value);
                    }
                } else {
                    for &(output, value) in &values {
                        arrived.iter().for_each(|&row| add(row as usize, output, per_tree * value));
                    }
                }
            }
            job.advance(rows.len());
        }
        let mut sums = Array4::from_shape_vec(shape, sums).expect("it has this shape");
        if !average.is_linear() {
            for (mut own, share) in sums.outer_iter_mut().zip(shares) {
                for mut outputs in own.lanes_mut(Axis(0)) {
                    average.transform(&mut outputs);
                    outputs *= share;
                }
            }
        }
        Ok(sums.sum_axis(Axis(0)))
    }
}
