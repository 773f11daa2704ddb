//! Grows a forest's trees.

use rand::RngExt;

use super::bag::Bag;
use super::{Bags, Packed, breadth_first};
use crate::criterion::{Classes, ManyClasses, Response, Scored, SquaredError, TwoClasses};
use crate::data::{Predictors, Row, RowSet, Weights};
use crate::grow::{Grower, GrownTree};
use crate::runtime::{Error, Job, Result, require, require_memory};
use crate::settings::Growth;
use crate::tree::{Midpoint, Model, Summary, Tree};

/// How large and how random each tree is.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The number of columns that each node draws and searches.
    pub columns_per_node: usize,
    /// Nodes of this size or less, but for the root, are not split. Classification counts distinct
    /// rows, and regression counts draws.
    pub node_size: usize,
    /// The most leaves, which are given out level by level.
    pub max_leaves: Option<usize>,
}

/// A new tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Planted {
    /// The tree.
    pub tree: Packed<'static>,
    /// The columns that it splits, ascending, each with the sum of its splits' gains.
    pub gains: Vec<(usize, f64)>,
}

/// Grows trees on bags of one data set.
pub struct Planter<'a> {
    data: &'a Predictors<'a>,
    response: &'a Response<'a>,
    growth: Growth,
    max_leaves: Option<usize>,
}

impl<'a> Planter<'a> {
    /// Takes a number or a class as the response.
    pub fn new(data: &'a Predictors<'a>, response: &'a Response<'a>, shape: Shape) -> Result<Self> {
        let mut growth = Growth {
            columns_per_node: Some(shape.columns_per_node),
            midpoint: Midpoint::Below,
            max_depth: usize::MAX,
            ..Growth::default()
        };
        let least = shape.node_size.saturating_add(1).max(2);
        let rows = match response {
            Response::Numeric(values) => {
                growth.min_split_weight = least as f64;
                values.len()
            }
            Response::Class(classes) => {
                growth.min_split_rows = least;
                classes.labels.len()
            }
            _ => return Err(Error::Input("a forest predicts a number or a class".to_owned())),
        };
        require(rows == data.rows(), "the response and the predictors differ in length")?;
        require(shape.max_leaves != Some(0), "a tree needs a leaf")?;
        Ok(Planter { data, response, growth, max_leaves: shape.max_leaves })
    }

    /// Grows one tree per bag.
    pub fn plant(&self, bags: &Bags, job: &Job) -> Result<Vec<Planted>> {
        bags.check(bags.trees(), self.data.rows())?;
        let grower = &Grower::new(self.data, self.response, Weights::default(), &self.growth, job)?;
        let whole = Weights::default();
        match self.response {
            Response::Class(labels) if labels.classes == 2 => {
                let criterion = Classes::<TwoClasses>::new(labels, whole)?;
                self.each(bags, job, |bag| {
                    self.grow(grower, &criterion.reweighted(draws(bag)), bag)
                })
            }
            Response::Class(labels) => {
                let criterion = Classes::<ManyClasses>::new(labels, whole)?;
                self.each(bags, job, |bag| {
                    self.grow(grower, &criterion.reweighted(draws(bag)), bag)
                })
            }
            Response::Numeric(values) => {
                let criterion = SquaredError::new(values, whole)?;
                self.each(bags, job, |bag| {
                    self.grow(grower, &criterion.reweighted(draws(bag)), bag)
                })
            }
            _ => unreachable!("`new` refuses other responses"),
        }
    }

    fn each(
        &self,
        bags: &Bags,
        job: &Job,
        grow: impl Fn(&Bag) -> Result<Planted> + Sync,
    ) -> Result<Vec<Planted>> {
        job.plan(bags.trees().saturating_mul(self.data.rows()));
        job.map(0..bags.trees(), |position| {
            let planted = grow(&bags.draw(position))?;
            if position == 0 {
                // The caller will copy the trees, which are all about as large as the first.
                require_memory(planted.tree.bytes().saturating_mul(2 * bags.trees()))?;
            }
            Ok(planted)
        })
    }

    fn grow<C: Scored>(&self, grower: &Grower, criterion: &C, bag: &Bag) -> Result<Planted> {
        let rows = bag.rows(true);
        grower.job.advance(self.data.rows() - rows.len());
        let GrownTree { model, items } = self.grow_within_limits(&rows, bag, |growth| {
            let rows = RowSet::matching(&bag.counts, |count| count > 0.0);
            grower.grow_sampling(criterion, &growth, rows, bag.column_seed)
        })?;
        let tree = match self.response {
            Response::Class(_) => Packed::new(&model, 1.0, Vec::new()),
            _ => Packed::new(&model, 0.0, examples(&model, &items, bag)),
        };
        let gains = gains_by_column(&model, self.data.columns().len())
            .map(|(column, sum)| (column, criterion.unscale(sum)));
        Ok(Planted { tree, gains: gains.collect() })
    }

    fn grow_within_limits(
        &self,
        rows: &[Row],
        bag: &Bag,
        grow: impl Fn(Growth) -> Result<GrownTree>,
    ) -> Result<GrownTree> {
        let mut growth = self.growth.clone();
        if rows.len() < growth.min_split_rows || draws(bag).sum(rows) < growth.min_split_weight {
            // The root is split however small it is.
            (growth.min_split_rows, growth.min_split_weight, growth.max_depth) = (2, 0.0, 1);
        }
        let Some(leaves) = self.max_leaves else { return grow(growth) };

        // A node's draw of columns depends on its place alone, so a shallow tree is the top of
        // the full one. It is deepened until it has leaves to spare, or is the full one.
        let mut depth = leaves.ilog2() as usize + 2;
        loop {
            let GrownTree { model, items } =
                grow(Growth { max_depth: depth.min(growth.max_depth), ..growth.clone() })?;
            if model.tree.size().div_ceil(2) >= leaves || height(&model.tree) < depth {
                return Ok(GrownTree { model: keep_leaves(model, leaves), items });
            }
            depth *= 2;
        }
    }
}

/// One of the draws in each leaf, from 1. Over the trees they stand for the distribution of the
/// response (Meinshausen 2006). The tree's `rows` come leaf by leaf.
fn examples(model: &Model, mut rows: &[Row], bag: &Bag) -> Vec<i32> {
    let mut random = bag.random.clone();
    let nodes = model.tree.branches().iter().zip(&model.nodes);
    let example = |(_, leaf): (_, &Summary)| {
        let own;
        (own, rows) = rows.split_at(leaf.rows);
        let mut left = random.random::<f64>() * leaf.fit.weight;
        let chosen = own.iter().find(|&&row| {
            left -= bag.counts[row as usize];
            left < 0.0
        });
        *chosen.unwrap_or(&own[leaf.rows - 1]) as i32 + 1
    };
    nodes.filter(|(branch, _)| branch.is_none()).map(example).collect()
}

fn draws(bag: &Bag) -> Weights<'_> {
    Weights(Some(&bag.counts))
}

/// The depth of the deepest leaf.
fn height(tree: &Tree) -> usize {
    let mut depths = vec![0; tree.size()];
    for node in 0..tree.size() {
        for child in tree.children(node).into_iter().flatten() {
            depths[child] = depths[node] + 1;
        }
    }
    depths.into_iter().max().unwrap_or(0)
}

/// Keeps the splits that come first, level by level, until there are this many leaves.
fn keep_leaves(model: Model, leaves: usize) -> Model {
    let tree = &model.tree;
    let inner = breadth_first(tree).into_iter().filter(|&node| tree.children(node).is_some());
    let mut collapse = vec![false; tree.size()];
    inner.skip(leaves - 1).for_each(|node| collapse[node] = true);
    model.snip(|node| collapse[node]).0
}

fn gains_by_column(model: &Model, columns: usize) -> impl Iterator<Item = (usize, f64)> {
    let mut gains = vec![None; columns];
    for (branch, summary) in model.tree.branches().iter().zip(&model.nodes) {
        if let Some(branch) = branch {
            *gains[branch.primary.column].get_or_insert(0.0) += summary.gain.max(0.0);
        }
    }
    gains.into_iter().enumerate().filter_map(|(column, gain)| Some((column, gain?)))
}
