//! Applies a forest's trees to data: blocks of rows in parallel, and each block's trees in order.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut1, ArrayViewMut2, Axis};

use super::route::{Route, repays_steps};
use super::router::Router;
use super::stored::{Layout, StoredTree, damaged};
use super::{Bags, Vote};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row};
use crate::runtime::{Job, Result, require, require_memory};

/// Trees are made ready in batches of about this many bytes.
const BATCH_BYTES: usize = 1 << 27;
/// A block's keys should stay in cache while one tree after another passes through it.
const BLOCK_KEYS: usize = 1 << 16;
/// However wide the rows are, a block has room for this many.
const LEAST_FULL_BLOCK: usize = 512;
/// Up to this many pairs of a row and a tree can be walked together.
const MOST_WALKS: usize = 1 << 14;

/// Where a row needs all its leaves at once, rows are taken in slabs with about this many.
const SLAB_LEAVES: usize = 1 << 25;

/// Stored trees, tied to the data that they are to be applied to.
pub struct Forest<'a> {
    pub(super) trees: &'a [StoredTree<'a>],
    pub(super) layout: Layout<'a>,
    pub(super) data: &'a Predictors<'a>,
    pub(super) router: Router<'a>,
    pub(super) job: &'a Job,
}

/// Where one tree sends some of a block's rows.
pub(super) struct Visit<'a> {
    /// The tree's position in the forest.
    pub position: usize,
    pub route: &'a Route<'a>,
    rows: &'a [Row],
    leaves: &'a [u32],
}

impl Visit<'_> {
    /// Each row, counted from the first of the block, with its leaf.
    #[inline(always)]
    pub fn arrivals(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.rows.iter().zip(self.leaves).map(|(&row, &leaf)| (row as usize, leaf as usize))
    }
}

impl<'a> Forest<'a> {
    /// Checks that the data suit the layout. Each node is checked before it is used.
    pub fn new(
        trees: &'a [StoredTree<'a>],
        layout: Layout<'a>,
        data: &'a Predictors<'a>,
        job: &'a Job,
    ) -> Result<Self> {
        (!trees.is_empty()).ok_or_else(|| damaged("the forest has no trees"))?;
        Ok(Forest { trees, layout, data, router: Router::new(layout, data, job)?, job })
    }

    /// The rows whose errors are summed together. It does not depend on the threads.
    pub(super) fn piece_rows(&self) -> usize {
        self.data.rows().div_ceil(256).clamp(1, LEAST_FULL_BLOCK).next_multiple_of(BLOCK)
    }

    /// The rows in a block: whole pieces. The more there are, the less each costs.
    pub(super) fn block_rows(&self) -> usize {
        let classes = self.layout.vote.map_or(0, Vote::classes);
        let most = (BLOCK_KEYS / (self.router.width() + classes)).max(LEAST_FULL_BLOCK);
        let (rows, tasks) = (self.data.rows().max(1), 2 * self.job.threads());
        let blocks = rows.div_ceil(most).next_multiple_of(tasks);
        rows.div_ceil(blocks).max(256).next_multiple_of(self.piece_rows())
    }

    /// Shows `visit` where each tree sends the rows of each block, or, given the trees' `bags`,
    /// the rows that it did not draw. There is one of `states` for each block of `rows`.
    pub(super) fn visit<S: Send>(
        &self,
        rows: Range<usize>,
        bags: Option<&Bags>,
        states: &mut [S],
        visit: impl Fn(&mut S, Visit) -> Result<()> + Sync,
    ) -> Result<()> {
        bags.map_or(Ok(()), |bags| bags.check(self.trees.len(), self.data.rows()))?;
        if let ([state], None) = (&mut *states, bags)
            && rows.len() * self.trees.len() <= MOST_WALKS
            && !repays_steps(&self.trees[0], rows.len())
        {
            return self.visit_few(rows, |seen| visit(state, seen));
        }
        let (job, block_rows, width) = (self.job, self.block_rows(), self.router.width());
        let tree_bytes = Route::bytes(&self.trees[0]) + self.data.rows() / 8;
        let batch = (BATCH_BYTES / tree_bytes.max(1)).max(job.threads()).min(self.trees.len());
        if rows.len() > block_rows {
            require_memory(batch * tree_bytes + job.threads() * block_rows * width * 8)?;
        }
        job.plan(self.trees.len() * states.len());
        for first in (0..self.trees.len()).step_by(batch) {
            let routes = job.map(first..self.trees.len().min(first + batch), |position| {
                let route = self.router.route(self.trees[position], rows.len())?;
                Ok((position, route, bags.map(|bags| bags.draw(position).out_of_bag())))
            })?;
            job.map(states.iter_mut().zip(rows.clone().step_by(block_rows)), |(state, start)| {
                let block = start..rows.end.min(start + block_rows);
                let keys = self.router.keys(block.clone(), block.len())?;
                let (mut rows, mut leaves) = (Vec::new(), vec![0; block.len()]);
                for &(position, ref route, ref out_of_bag) in &routes {
                    job.check()?;
                    rows.clear();
                    if let Some(words) = out_of_bag {
                        let words = &words[start / BLOCK..block.end.div_ceil(BLOCK)];
                        for (&word, first) in words.iter().zip((0..).step_by(BLOCK)) {
                            rows.extend(ones(word).map(|bit| first + bit as Row));
                        }
                    } else {
                        rows.extend(0..block.len() as Row);
                    }
                    route.descend((&keys, block.len()), &mut rows, &mut leaves)?;
                    let (rows, leaves) = (&rows, &leaves);
                    visit(state, Visit { position, route, rows, leaves })?;
                }
                job.advance(routes.len());
                Ok(())
            })?;
        }
        Ok(())
    }

    fn visit_few(
        &self,
        rows: Range<usize>,
        mut visit: impl FnMut(Visit) -> Result<()>,
    ) -> Result<()> {
        let keys = self.router.keys(rows.clone(), rows.len())?;
        let leaves = self.router.walk_together(self.trees, &keys, rows.len())?;
        let rows = &Vec::from_iter(0..rows.len() as Row);
        for (position, (&tree, leaves)) in
            self.trees.iter().zip(leaves.chunks(rows.len())).enumerate()
        {
            visit(Visit { position, route: &self.router.route_without_steps(tree), rows, leaves })?;
        }
        Ok(())
    }

    /// Fills a table, trees by `rows`, with a label of each leaf that a row reaches.
    fn tabulate<T: Send + Sync>(
        &self,
        rows: Range<usize>,
        bags: Option<&Bags>,
        mut table: ArrayViewMut2<T>,
        label: impl Fn(&Visit, usize) -> T + Sync,
    ) -> Result<()> {
        require(table.dim() == (self.trees.len(), rows.len()), "the table has the wrong shape")?;
        let mut blocks = Vec::from_iter(table.axis_chunks_iter_mut(Axis(1), self.block_rows()));
        self.visit(rows, bags, &mut blocks, |block, visit| {
            let mut labels = block.row_mut(visit.position);
            visit.arrivals().for_each(|(row, leaf)| labels[row] = label(&visit, leaf));
            Ok(())
        })
    }

    /// Fills a table, trees by rows, with each tree's predictions.
    pub fn predict_each(&self, table: ArrayViewMut2<f64>) -> Result<()> {
        self.tabulate(0..self.data.rows(), None, table, |visit, leaf| visit.route.tree.values[leaf])
    }

    /// Fills a table, trees by rows, with the leaves' numbers: from 1, breadth first.
    pub fn locate(&self, mut table: ArrayViewMut2<i32>) -> Result<()> {
        self.tabulate(0..self.data.rows(), None, table.view_mut(), |_, leaf| leaf as i32)?;
        let renumber = |(tree, mut leaves): (&StoredTree, ArrayViewMut1<i32>)| {
            let mut numbers = vec![0; tree.size()];
            (1..).zip(tree.breadth_first()?).for_each(|(number, node)| numbers[node] = number);
            leaves.mapv_inplace(|leaf| numbers[leaf as usize]);
            Ok(())
        };
        self.job.map(self.trees.iter().zip(table.outer_iter_mut()), renumber).map(drop)
    }

    /// Fills a table with a column per row. `fill` gets the leaves that the row reaches, each with
    /// its tree: all of them or, given their `bags`, those that did not draw it.
    pub(super) fn by_row<Scratch: Default>(
        &self,
        bags: Option<&Bags>,
        mut table: ArrayViewMut2<f64>,
        fill: impl Fn(&mut Scratch, &[(&StoredTree, usize)], ArrayViewMut1<f64>) -> Result<()> + Sync,
    ) -> Result<()> {
        require(table.ncols() == self.data.rows(), "the table has the wrong shape")?;
        let slab_rows = (SLAB_LEAVES / self.trees.len()).max(1).next_multiple_of(BLOCK);
        let slabs = table.axis_chunks_iter_mut(Axis(1), slab_rows);
        for (mut slab, first) in slabs.zip((0..).step_by(slab_rows)) {
            let shape = (self.trees.len(), slab.ncols());
            require_memory(shape.0 * shape.1 * size_of::<Option<u32>>())?;
            let mut leaves = Array2::from_elem(shape, None);
            let rows = first..first + slab.ncols();
            self.tabulate(rows, bags, leaves.view_mut(), |_, leaf| Some(leaf as u32))?;
            let parts = leaves.axis_chunks_iter(Axis(1), BLOCK);
            let parts = parts.zip(slab.axis_chunks_iter_mut(Axis(1), BLOCK));
            self.job.map(parts, |(leaves, mut part)| {
                let (mut scratch, mut reached) = (Scratch::default(), Vec::new());
                for (leaves, slots) in leaves.columns().into_iter().zip(part.columns_mut()) {
                    self.job.check()?;
                    let leaves = self.trees.iter().zip(leaves);
                    reached.clear();
                    reached.extend(leaves.filter_map(|(tree, &leaf)| Some((tree, leaf? as usize))));
                    fill(&mut scratch, &reached, slots)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
