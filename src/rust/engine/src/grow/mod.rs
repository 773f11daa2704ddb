//! Grows a tree on a sample of rows: picks the strategy, and the order in which nodes are grown.

mod column_sampler;
mod learner;
mod node;
mod passive_rows;
pub(crate) mod pilot;

pub use learner::Learner;
use node::{Context, Facts, Grown, Node, Scratch};
use passive_rows::PassiveRows;

use crate::criterion::{Criterion, Custom, Scored, Scorer};
use crate::data::{Bins, Coded, Item, Numbering, Predictors, Row, Scale};
use crate::runtime::{Error, Job, Result, require_memory};
use crate::settings::{Growth, Stop};
use crate::strategy::{Binned, Delegated, Histogram, NodeHistograms, Orders, Presorted, Strategy};
use crate::tree::{List, Model, Tree};

/// Up to this many rows, sorting once for all trees is cheaper than binning.
const MOST_PRESORTED_ROWS: usize = 1200;
/// A node with fewer rows is not worth offering to another thread.
const LEAST_FORKED_ROWS: usize = 4096;
/// Large nodes fork by recursion, which stops at this depth so that no stack can overflow.
const MOST_FORKS: usize = 48;
/// About what one tree's lists and cases take.
const BYTES_PER_ROW: usize = 40;

/// The rows that one tree sees.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    /// The training rows of positive weight: at least one, in ascending order.
    pub rows: Vec<Row>,
    /// The training rows that weigh nothing.
    pub weightless: Vec<Row>,
    /// Rows that the tree will predict. Without reports, it gets only the surrogates that these
    /// and the training rows need.
    pub held_out: Vec<Row>,
    /// The risk of which the stopping rule's setting is a share; by default, that of `rows`.
    pub reference_risk: Option<f64>,
    /// Whether the classes' shares are those of `rows`, and not of all training rows.
    pub standalone: bool,
    /// Seeds the draws of columns.
    pub seed: u64,
    /// Whether to report each node's competitors and surrogates.
    pub reports: bool,
    /// Rules that replace the grower's for this tree.
    pub growth: Option<Growth>,
}

/// A grown tree, and the items that it was grown on.
pub(crate) struct GrownTree {
    pub model: Model,
    /// In preorder of the nodes where they end, but that those which stay follow the subtree.
    pub items: Vec<Item>,
}

/// What is worked out about the predictors once, for all trees.
pub(crate) enum Index {
    Orders(Orders),
    Bins(Bins),
}

/// Grows trees on one set of predictors, by one set of rules.
pub(crate) struct Grower<'a> {
    pub data: &'a Predictors<'a>,
    pub growth: &'a Growth,
    pub job: &'a Job,
    /// Whether a histogram may be what remains of a larger one. Nodes that draw their own columns
    /// have no use for that.
    pub may_subtract: bool,
    index: Index,
    numbering: Numbering,
    all_columns: Vec<usize>,
}

impl<'a> Grower<'a> {
    /// A grower with the index that suits the data.
    pub fn new(
        data: &'a Predictors<'a>,
        growth: &'a Growth,
        numbering: Numbering,
        job: &'a Job,
    ) -> Result<Self> {
        if data.rows() > MOST_PRESORTED_ROWS || growth.columns_per_node.is_some() {
            return Self::binning(data, growth, numbering, job);
        }
        let values = data.rows() * data.columns().len();
        require_memory((1 + 2 * job.threads()) * values * Orders::BYTES_PER_VALUE)?;
        let index = Index::Orders(Orders::new(data, job)?);
        Self::with_index(data, growth, index, Numbering::default(), job)
    }

    /// A grower that bins the predictors, however few the rows.
    pub fn binning(
        data: &'a Predictors<'a>,
        growth: &'a Growth,
        numbering: Numbering,
        job: &'a Job,
    ) -> Result<Self> {
        let per_row = data.columns().len() * Bins::BYTES_PER_VALUE + job.threads() * BYTES_PER_ROW;
        require_memory(data.rows() * per_row)?;
        let index = Index::Bins(Bins::new(data, &numbering, job)?);
        Self::with_index(data, growth, index, numbering, job)
    }

    pub fn with_index(
        data: &'a Predictors<'a>,
        growth: &'a Growth,
        index: Index,
        numbering: Numbering,
        job: &'a Job,
    ) -> Result<Self> {
        growth.check(data)?;
        let all_columns = (0..data.columns().len()).collect();
        let may_subtract = growth.columns_per_node.is_none();
        Ok(Grower { data, growth, job, may_subtract, index, numbering, all_columns })
    }

    /// Each item's case. Trees whose rows have the same weights can share them.
    pub fn cases<C: Criterion>(&self, criterion: &C) -> Vec<C::Case> {
        self.numbering.arrange(self.data.rows(), |row| criterion.case(row))
    }

    fn binned<'b, Case: Copy>(&'b self, cases: &'b [Case]) -> Option<Binned<'b, Case>> {
        let Index::Bins(bins) = &self.index else { return None };
        let shared_columns = self.may_subtract.then_some(&self.all_columns[..]);
        let coded = Coded { data: self.data, numbering: &self.numbering, bins };
        Some(Binned::new(coded, cases, shared_columns, self.job))
    }

    /// The histogram of all columns for `rows`, if trees can start from one.
    pub fn histogram<S: Scorer>(
        &self,
        scorer: S,
        cases: &[S::Case],
        rows: Vec<Row>,
    ) -> Result<Option<Histogram<S>>> {
        let binned = self
            .binned(cases)
            .filter(|binned| self.may_subtract && binned.is_large(self.data.rows(), &scorer));
        let tally = |binned: Binned<_>| {
            binned.histogram(scorer, &self.all_columns, &self.numbering.renumber(rows))
        };
        binned.map(tally).transpose()
    }

    /// Grows a tree. The `histogram` of the sample's rows may be given to save building it.
    pub fn grow<C: Scored>(
        &self,
        criterion: &C,
        cases: &[C::Case],
        sample: Sample,
        histogram: Option<Histogram<C::Scorer>>,
    ) -> Result<GrownTree> {
        self.grow_from_root(criterion, cases, sample, |context, list, facts, grown| {
            let Index::Orders(all) = &self.index else {
                let mut binned = self.binned(cases).expect("the index is of bins");
                let root = Node { list, state: histogram.map(NodeHistograms::new), facts };
                return context.grow_forking(&mut binned, root, grown);
            };
            let mut presorted = Presorted::new(self.data, cases, all, list.items);
            context.grow_all(&mut presorted, Node { list, state: Default::default(), facts }, grown)
        })
    }

    /// Grows a tree whose splits a user's function judges. The predictors must be binned, and
    /// the rows keep their numbers.
    pub fn grow_custom(&self, criterion: &Custom, sample: Sample) -> Result<GrownTree> {
        let cases = &self.cases(criterion);
        let mut delegated = Delegated::new(self.binned(cases).expect("the index is of bins"));
        self.grow_from_root(criterion, cases, sample, |context, list, facts, grown| {
            context.grow_all(&mut delegated, Node { list, state: (), facts }, grown)
        })
    }

    /// Whether every split that could be made places every row.
    fn places_all_rows(&self) -> bool {
        matches!(&self.index, Index::Bins(bins) if !bins.has_missing())
            && self.data.columns().iter().all(|column| column.scale == Scale::Numeric)
    }

    /// Sets up the root, has `grow` grow it, and assembles the model.
    fn grow_from_root<C: Criterion>(
        &self,
        criterion: &C,
        cases: &[C::Case],
        sample: Sample,
        grow: impl FnOnce(&Context<C>, List, Facts, &mut Grown) -> Result<()>,
    ) -> Result<GrownTree> {
        let mut items = self.numbering.renumber(sample.rows);
        let fit = criterion.fit(items.iter().map(|&item| cases[item as usize]))?;
        let context = Context {
            data: self.data,
            growth: sample.growth.as_ref().unwrap_or(self.growth),
            criterion,
            numbering: &self.numbering,
            cases,
            all_columns: &self.all_columns,
            reference_risk: sample.reference_risk.unwrap_or(fit.risk),
            reports: sample.reports,
            job: self.job,
        };
        let held_out = if self.places_all_rows() { Vec::new() } else { sample.held_out };
        let facts = Facts {
            budget: fit.risk,
            fit,
            passive_rows: PassiveRows::new(sample.weightless, held_out),
            depth: 0,
            seed: sample.seed,
        };
        let list = List { spare: &mut vec![0; items.len()], items: &mut items };
        let mut grown = Grown::default();
        if context.growth.stop == Stop::Pure && context.growth.max_depth == usize::MAX {
            grown.reserve(list.items.len());
        }
        grow(&context, list, facts, &mut grown)?;
        let too_large = || Error::TooLarge("the tree has too many nodes".to_owned());
        let tree = Tree::from_preorder(grown.branches).ok_or_else(too_large)?;
        Ok(GrownTree { model: Model { tree, nodes: grown.summaries }, items })
    }
}

impl<C: Criterion> Context<'_, C> {
    /// Grows a whole subtree with one strategy, on this thread.
    fn grow_all<S: Strategy<C>>(
        &self,
        strategy: &mut S,
        root: Node<S::State>,
        grown: &mut Grown,
    ) -> Result<()> {
        let rows = root.list.items.len();
        let mut scratch = Scratch::new(self.data);
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            self.expand(strategy, &mut scratch, node, grown, &mut pending)?;
        }
        self.job.advance(rows);
        Ok(())
    }
}

impl<C: Scored> Context<'_, C> {
    /// Grows a subtree, the two sides of each large node in parallel.
    fn grow_forking(
        &self,
        binned: &mut Binned<C::Case>,
        node: Node<Option<Box<NodeHistograms<C::Scorer>>>>,
        grown: &mut Grown,
    ) -> Result<()> {
        let rows = node.list.items.len();
        // The trees of a forest are parallel enough.
        let is_in_forest = self.growth.columns_per_node.is_some();
        if rows < LEAST_FORKED_ROWS || node.facts.depth >= MOST_FORKS || is_in_forest {
            return self.grow_all(binned, node, grown);
        }
        let mut children = Vec::new();
        self.expand(binned, &mut Scratch::new(self.data), node, grown, &mut children)?;
        let Ok([right, left]) = <[_; 2]>::try_from(children) else {
            self.job.advance(rows);
            return Ok(());
        };
        let (mut other, mut rights) = (binned.fork(), Grown::default());
        let (left, right) = self.job.join(
            || self.grow_forking(binned, left, grown),
            || self.grow_forking(&mut other, right, &mut rights),
        );
        grown.append(rights);
        left.and(right)
    }
}
