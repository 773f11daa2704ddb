//! Partial dependence: the mean prediction of some rows, at each point of a grid.
//!
//! A set of rows and a set of points on each axis go down a tree together. A split divides only the
//! set that owns its column, so the cost hardly depends on the size of the grid.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8};
use ndarray::{Array3, ArrayViewMut3, s};

use super::Trees;
use super::trees::{Block, LANES, Table, pieces};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row, Weights};
use crate::runtime::{Job, Result, require, try_filled, try_zeros};

/// The rows that pass through one tree while it is in cache.
const SLAB_ROWS: usize = 4 * BLOCK;
/// Where each row has sums of its own, a slab has about this many at most.
const SLAB_SUMS: usize = 1 << 21;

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

    fn transform(&self, outputs: &mut [f64]) {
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

    let sums_per_row = trees.outputs() * axes[1].rows().clamp(1, BLOCK) * BLOCK;
    let most_rows = if average.is_linear() { SLAB_ROWS } else { SLAB_SUMS / sums_per_row };
    let slabs = pieces(0..data.rows(), most_rows.clamp(1, SLAB_ROWS));
    let [first, second] = [1, 2].map(|axis| pieces(0..averager.tables[axis].rows(), BLOCK));
    job.plan(trees.count() * data.rows() * first.len() * second.len());
    let tiles = second.flat_map(|second| first.clone().map(move |first| (first, second.clone())));
    let mut tasks = tiles.flat_map(|(first, second)| {
        slabs.clone().map(move |rows| [rows, first.clone(), second.clone()])
    });
    means.fill(0.0);
    let level = Level::new();
    // A few tasks for each thread at a time, so that their results take little memory.
    while let wave = Vec::from_iter(tasks.by_ref().take(16 * job.threads()))
        && !wave.is_empty()
    {
        let parts = job.map(wave.iter(), |task| dispatch!(level, v => averager.part(v, task)))?;
        for ([_, first, second], part) in wave.into_iter().zip(parts) {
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

/// Sums over the trees, by row (unless the average is linear), output, second axis and first.
struct Sums<V: Simd> {
    vectors: Vec<f64x8<V>>,
    /// The number of outputs, of points on the second axis, and of vectors on the first.
    shape: [usize; 3],
}

impl<V: Simd> Sums<V> {
    #[inline(always)]
    fn start(&self, row: usize, output: usize, second: usize) -> usize {
        ((row * self.shape[0] + output) * self.shape[1] + second) * self.shape[2]
    }

    #[inline(always)]
    fn add(&mut self, simd: V, row: usize, output: usize, [first, second]: [u64; 2], amount: f64) {
        let (amount, zero) = (f64x8::splat(simd, amount), f64x8::splat(simd, 0.0));
        for second in ones(second) {
            let start = self.start(row, output, second);
            for (vector, sum) in self.vectors[start..][..self.shape[2]].iter_mut().enumerate() {
                *sum +=
                    mask64x8::from_bitmask(simd, first >> (vector * LANES)).select(amount, zero);
            }
        }
    }
}

impl Averager<'_> {
    /// What a slab of rows adds to the means at a block of points on each axis.
    #[inline(always)]
    fn part<V: Simd>(&self, simd: V, task: &[Range<usize>; 3]) -> Result<Array3<f64>> {
        let (Averager { trees, tables, average, job, .. }, [rows, first, second]) = (self, task);
        let blocks = pieces(rows.clone(), BLOCK).map(|rows| tables[0].block(rows));
        let blocks = blocks.collect::<Result<Vec<Block>>>()?;
        let axes = [tables[1].block(first.clone())?, tables[2].block(second.clone())?];
        let shape = [trees.outputs(), second.len(), first.len().div_ceil(LANES)];
        let apart = if average.is_linear() { 1 } else { rows.len() };
        let vectors = try_filled(f64x8::splat(simd, 0.0), apart * shape.iter().product::<usize>())?;
        let (mut sums, mut pending, mut values) = (Sums { vectors, shape }, Vec::new(), Vec::new());
        let per_tree = (trees.count() as f64).recip();
        for position in 0..trees.count() {
            for block in &blocks {
                job.check()?;
                let blocks = [block, &axes[0], &axes[1]];
                pending.push((0, blocks.map(Block::all)));
                while let Some((node, mut sets)) = pending.pop() {
                    if let Some(children) = trees.children(position, node) {
                        let mut staying = None;
                        let send = |side: Option<_>, part| match side {
                            Some(side) => pending.push((children[side as usize], part)),
                            None => staying = Some(part),
                        };
                        let owner = |column: usize| self.owners[column];
                        trees.divide(simd, (position, node), (blocks, sets), owner, send)?;
                        let Some(staying) = staying else { continue };
                        sets = staying;
                    }
                    trees.values(position, node, &mut values)?;
                    let [arrived, points @ ..] = sets;
                    for &(output, value) in &values {
                        if average.is_linear() {
                            let share = self.share(block.rows.start, arrived) * per_tree;
                            sums.add(simd, 0, output, points, share * value);
                        } else {
                            for row in ones(arrived).map(|bit| block.rows.start - rows.start + bit)
                            {
                                sums.add(simd, row, output, points, per_tree * value);
                            }
                        }
                    }
                }
            }
            job.advance(rows.len());
        }
        self.finish(&sums, task)
    }

    /// The share of the weight in a set of rows.
    #[inline(always)]
    fn share(&self, start: usize, rows: u64) -> f64 {
        let weight = match self.average.weights.0 {
            None => f64::from(rows.count_ones()),
            Some(weights) => ones(rows).map(|bit| weights[start + bit]).sum(),
        };
        weight / self.total_weight
    }

    fn finish<V: Simd>(&self, sums: &Sums<V>, task: &[Range<usize>; 3]) -> Result<Array3<f64>> {
        let ([rows, first, second], average) = (task, self.average);
        let shape = (self.trees.outputs(), second.len(), first.len());
        let part = Array3::from_shape_vec(shape, try_zeros(shape.0 * shape.1 * shape.2)?);
        let (mut part, mut outputs) = (part.expect("it has this shape"), vec![0.0; shape.0]);
        let share = |row: usize| average.weights.get(row as Row) / self.total_weight;
        let shares =
            if average.is_linear() { vec![1.0] } else { rows.clone().map(share).collect() };
        for (row, share) in shares.into_iter().enumerate() {
            self.job.check()?;
            for (second, first) in ndarray::indices((shape.1, shape.2)) {
                for (output, slot) in outputs.iter_mut().enumerate() {
                    let start = sums.start(row, output, second);
                    *slot = sums.vectors[start + first / LANES][first % LANES];
                }
                average.transform(&mut outputs);
                for (output, value) in outputs.iter().enumerate() {
                    part[(output, second, first)] += share * value;
                }
            }
        }
        Ok(part)
    }
}
