//! Exact path-dependent SHAP values, by quadrature.
//!
//! A row follows its own side where a split's column is known, and else both sides, by their shares
//! of the training weight. Let each column be known with chance t. A column's Shapley value is the
//! integral over t of the slope of the mean prediction in that column's own chance. With d distinct
//! columns on a path that is a polynomial of degree d − 1, so ⌈d/2⌉ Gauss–Legendre points are exact.
//!
//! Take a fork whose left side has the share p, below edges on its column whose shares multiply to
//! z. If the row is off any of those edges, the column is not known here. Otherwise it is, with
//! chance q = t / (t + (1 − t)·z). So the row goes left with chance p + q·s, where its *pull* s is
//! 1 − p if its own side is the left, −p if it is the right, and 0 if it is off an edge. One walk
//! carries the chance C of reaching each fork down, and the subtrees' means G up, and credits the
//! fork's column with C · s · dq/dt · (G left − G right).
//!
//! Only chances are multiplied, and only means are averaged, so it is stable at any depth. Only s
//! depends on the row, so rows go abreast, each in a lane of its own.

use std::iter::zip;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8};
use ndarray::{ArrayViewMut2, Axis};

use super::Trees;
use super::plan::{Fork, Op, Plan};
use super::trees::{Block, pieces};
use crate::data::Predictors;
use crate::data::bitmask::BLOCK;
use crate::runtime::{Job, Result, require, try_filled, try_zeros};
use crate::tree::Side;

/// The doubles in a vector.
const LANES: usize = 8;

/// Trees are planned in batches of about this many nodes.
const BATCH_NODES: usize = 1 << 16;
const OPS_PER_CHECK: usize = 1 << 12;

/// Fills `values` for the outputs from `first_output` on, and gives their baselines. The table has
/// a row for each output and column of `data`, and a column for each of its rows.
pub fn shap(
    trees: &Trees,
    data: &Predictors,
    first_output: usize,
    mut values: ArrayViewMut2<f64>,
    job: &Job,
) -> Result<Vec<f64>> {
    let (outputs, columns) = (trees.outputs().saturating_sub(first_output), data.columns().len());
    require(values.dim() == (outputs * columns, data.rows()), "the table has the wrong shape")?;
    trees.check(job)?;
    let (table, level) = (trees.table(data, job)?, Level::new());
    // A row's result does not depend on its block, so a few rows can be spread over the threads.
    let block_rows = data.rows().div_ceil(job.threads()).clamp(1, BLOCK).next_multiple_of(LANES);
    let batch = (BATCH_NODES * trees.count() / trees.nodes()).max(job.threads());
    let mut baselines = vec![0.0; outputs];
    job.plan(trees.count() * data.rows());
    for positions in pieces(0..trees.count(), batch) {
        let is_first = positions.start == 0;
        let plans =
            job.map(positions, |position| Plan::new(trees, position, columns, first_output, job))?;
        for walk in plans.iter().flat_map(|plan| &plan.walks) {
            baselines[walk.output] += walk.baseline;
        }
        let parts = values.axis_chunks_iter_mut(Axis(1), block_rows);
        job.map(zip(pieces(0..data.rows(), block_rows), parts), |(rows, mut part)| {
            if is_first {
                part.fill(0.0);
            }
            let block = table.block(rows)?;
            dispatch!(level, simd => add_trees(simd, trees, &plans, &block, columns, part, job))
        })?;
    }
    Ok(baselines)
}

#[inline(always)]
fn add_trees<V: Simd>(
    simd: V,
    trees: &Trees,
    plans: &[Plan],
    block: &Block,
    columns: usize,
    mut values: ArrayViewMut2<f64>,
    job: &Job,
) -> Result<()> {
    let vectors = block.rows.len().div_ceil(LANES);
    let mut credits = try_filled(f64x8::splat(simd, 0.0), values.nrows() * vectors)?;
    for (credits, values) in zip(credits.chunks_mut(vectors), values.rows()) {
        (0..).zip(values).for_each(|(row, &value)| credits[row / LANES][row % LANES] = value);
    }
    let largest = |size: fn(&Plan) -> usize| plans.iter().map(size).max().unwrap_or(0);
    let stack = largest(|plan| (plan.depth + 1) * plan.points) * vectors;
    let mut walker = Walker {
        simd,
        vectors,
        sides: try_zeros(largest(|plan| plan.forks.len()))?,
        reach: try_filled(f64x8::splat(simd, 1.0), stack)?,
        means: try_filled(f64x8::splat(simd, 0.0), stack)?,
    };
    for plan in plans {
        walker.find_sides(trees, plan, block)?;
        for walk in &plan.walks {
            let credits = &mut credits[walk.output * columns * vectors..];
            walker.walk(plan, &walk.ops, credits, job)?;
        }
        job.advance(block.rows.len());
    }
    for (credits, values) in zip(credits.chunks(vectors), values.rows_mut()) {
        (0..).zip(values).for_each(|(row, value)| *value = credits[row / LANES][row % LANES]);
    }
    Ok(())
}

struct Walker<V: Simd> {
    simd: V,
    /// The vectors that hold a block's rows.
    vectors: usize,
    /// Per fork and side, the rows that take it and all the edges above it on its column.
    sides: Vec<[u64; 2]>,
    /// C, by depth, vector and point.
    reach: Vec<f64x8<V>>,
    /// A stack of G, each by vector and point.
    means: Vec<f64x8<V>>,
}

/// The pulls of one vector's rows.
#[inline(always)]
fn pulls<V: Simd>(simd: V, fork: &Fork, sides: [u64; 2], vector: usize) -> f64x8<V> {
    let left = mask64x8::from_bitmask(simd, sides[0] >> (vector * LANES));
    let right = mask64x8::from_bitmask(simd, sides[1] >> (vector * LANES));
    let unless_left = right.select(f64x8::splat(simd, -fork.shares[0]), f64x8::splat(simd, 0.0));
    left.select(f64x8::splat(simd, fork.shares[1]), unless_left)
}

impl<V: Simd> Walker<V> {
    #[inline(always)]
    fn find_sides(&mut self, trees: &Trees, plan: &Plan, block: &Block) -> Result<()> {
        for (number, fork) in plan.forks.iter().enumerate() {
            let on_edge = |(fork, side): (u32, Side)| self.sides[fork as usize][side as usize];
            let rows = fork.earlier.map_or(block.all(), on_edge);
            let [left, right] =
                trees.sides(self.simd, (plan.position, fork.node as usize), block, rows)?;
            let placed = left | right;
            self.sides[number] =
                if fork.keeps_rows { [rows & !placed, placed] } else { [left, right] };
        }
        Ok(())
    }

    /// Adds to `credits`, which lie by column and vector.
    #[inline(always)]
    fn walk(&mut self, plan: &Plan, ops: &[Op], credits: &mut [f64x8<V>], job: &Job) -> Result<()> {
        let Walker { simd, vectors, ref sides, ref mut reach, ref mut means } = *self;
        let (points, width, mut top) = (plan.points, plan.points * vectors, 0);
        reach[..width].fill(f64x8::splat(simd, 1.0));
        for (step, &op) in ops.iter().enumerate() {
            if step % OPS_PER_CHECK == 0 {
                job.check()?;
            }
            match op {
                Op::Leaf(value) => {
                    means[top..top + width].fill(f64x8::splat(simd, value));
                    top += width;
                }
                Op::Descend { edge: (number, side), depth } => {
                    let (fork, chances) = (&plan.forks[number as usize], plan.chances(number));
                    let share = f64x8::splat(simd, fork.shares[side as usize]);
                    let sign = if side == Side::Left { 1.0 } else { -1.0 };
                    let (parent, child) = reach[depth as usize * width..].split_at_mut(width);
                    for vector in 0..vectors {
                        let pull = pulls(simd, fork, sides[number as usize], vector) * sign;
                        let parent = &parent[vector * points..][..points];
                        let child = &mut child[vector * points..][..points];
                        for point in 0..points {
                            child[point] = parent[point] * (share + pull * chances[point][0]);
                        }
                    }
                }
                Op::Combine { fork: number, depth } => {
                    let (fork, chances) = (&plan.forks[number as usize], plan.chances(number));
                    let share = f64x8::splat(simd, fork.shares[0]);
                    top -= width;
                    let (left, right) = means[top - width..].split_at_mut(width);
                    let reach = &reach[depth as usize * width..];
                    let credits = &mut credits[fork.column as usize * vectors..][..vectors];
                    for (vector, credit) in credits.iter_mut().enumerate() {
                        let pull = pulls(simd, fork, sides[number as usize], vector);
                        let left = &mut left[vector * points..][..points];
                        let right = &right[vector * points..][..points];
                        let reach = &reach[vector * points..][..points];
                        let mut integral = f64x8::splat(simd, 0.0);
                        for point in 0..points {
                            let ([known, slope], gap) =
                                (chances[point], left[point] - right[point]);
                            integral += reach[point] * slope * gap;
                            left[point] = right[point] + (share + pull * known) * gap;
                        }
                        *credit += pull * integral;
                    }
                }
            }
        }
        Ok(())
    }
}
