//! Grows a tree on a sample of rows: picks the strategy, and the order in which nodes are grown.

mod node;

use node::{Context, Facts, Grown, Node};

use crate::criterion::{Criterion, Custom, Scored};
use crate::partition::{List, Partitioner};
use crate::strategy::{Binned, Bins, Delegated, Histogram, Orders, Presorted, Strategy};
use crate::{Error, Growth, Job, Model, Predictors, Result, Row, Tree, require_memory};

/// Up to this many rows, sorting once for all trees is cheaper than binning.
const MOST_PRESORTED_ROWS: usize = 1200;
/// A node with fewer rows is not worth offering to another thread.
const LEAST_FORKED_ROWS: usize = 4096;
/// Large nodes fork by recursion, which stops at this depth so that no stack can overflow.
const MOST_FORKS: usize = 48;

/// The rows that one tree sees.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    /// The training rows of positive weight: at least one, and each once.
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
    index: Index,
    all_columns: Vec<usize>,
}

impl<'a> Grower<'a> {
    /// A grower with the index that suits the data.
    pub fn new(data: &'a Predictors<'a>, growth: &'a Growth, job: &'a Job) -> Result<Self> {
        if data.rows() > MOST_PRESORTED_ROWS || growth.columns_per_node.is_some() {
            return Self::binning(data, growth, job);
        }
        let values = data.rows() * data.columns().len();
        require_memory((1 + 2 * job.threads()) * values * Orders::BYTES_PER_VALUE)?;
        Self::with_index(data, growth, Index::Orders(Orders::new(data, job)?), job)
    }

    /// A grower that bins the predictors, however few the rows.
    pub fn binning(data: &'a Predictors<'a>, growth: &'a Growth, job: &'a Job) -> Result<Self> {
        let per_row =
            data.columns().len() * Bins::BYTES_PER_VALUE + job.threads() * 4 * size_of::<Row>();
        require_memory(data.rows() * per_row)?;
        Self::with_index(data, growth, Index::Bins(Bins::new(data, job)?), job)
    }

    pub fn with_index(
        data: &'a Predictors<'a>,
        growth: &'a Growth,
        index: Index,
        job: &'a Job,
    ) -> Result<Self> {
        growth.check(data)?;
        Ok(Grower { data, growth, job, index, all_columns: (0..data.columns().len()).collect() })
    }

    fn binned<Case>(&self) -> Option<Binned<'_, Case>> {
        let Index::Bins(bins) = &self.index else { return None };
        let fixed_columns = self.growth.columns_per_node.is_none().then_some(&self.all_columns[..]);
        Some(Binned::new(self.data, bins, fixed_columns, self.job))
    }

    /// The histogram of all columns for `rows`, if trees can start from one.
    pub fn histogram<C: Scored>(
        &self,
        criterion: &C,
        scorer: C::Scorer,
        rows: &[Row],
    ) -> Result<Option<Histogram<C::Scorer>>> {
        let binned = self.binned::<C::Case>().filter(|binned| {
            self.growth.columns_per_node.is_none() && binned.is_large(self.data.rows(), &scorer)
        });
        binned
            .map(|binned| binned.histogram(criterion, scorer, &self.all_columns, rows))
            .transpose()
    }

    /// Grows a tree. The `histogram` of the sample's rows may be given to save building it.
    pub fn grow<C: Scored>(
        &self,
        criterion: &C,
        sample: Sample,
        histogram: Option<Histogram<C::Scorer>>,
    ) -> Result<Model> {
        self.plant(criterion, sample, |context, list, facts, grown| {
            let Index::Orders(all) = &self.index else {
                let mut binned = self.binned().expect("the index is of bins");
                let root = Node { list, state: histogram.map(Box::new), facts };
                return context.grow_forking(&mut binned, root, grown);
            };
            let orders = all.select(self.data, list.items);
            let mut presorted = Presorted::new(criterion, self.data, list.items, orders);
            let items = &mut Vec::from_iter(0..list.items.len() as u32);
            let list = List { items, spare: list.spare };
            context.grow_all(&mut presorted, Node { list, state: Default::default(), facts }, grown)
        })
    }

    /// Grows a tree whose splits a user's function judges. The predictors must be binned.
    pub fn grow_custom(&self, criterion: &Custom, sample: Sample) -> Result<Model> {
        let mut delegated = Delegated::new(self.binned().expect("the index is of bins"));
        self.plant(criterion, sample, |context, list, facts, grown| {
            context.grow_all(&mut delegated, Node { list, state: (), facts }, grown)
        })
    }

    /// Sets up the root, has `grow` grow it, and assembles the model.
    fn plant<C: Criterion>(
        &self,
        criterion: &C,
        mut sample: Sample,
        grow: impl FnOnce(&Context<C>, List, Facts, &mut Grown) -> Result<()>,
    ) -> Result<Model> {
        let fit = criterion.fit(sample.rows.iter().map(|&row| criterion.case(row)))?;
        let context = Context {
            data: self.data,
            growth: sample.growth.as_ref().unwrap_or(self.growth),
            criterion,
            all_columns: &self.all_columns,
            reference_risk: sample.reference_risk.unwrap_or(fit.risk),
            reports: sample.reports,
            job: self.job,
        };
        let facts = Facts {
            budget: fit.risk,
            fit,
            weightless: sample.weightless,
            held_out: sample.held_out,
            depth: 0,
            seed: sample.seed,
        };
        let list = List { spare: &mut vec![0; sample.rows.len()], items: &mut sample.rows };
        let mut grown = Grown::default();
        grow(&context, list, facts, &mut grown)?;
        let too_large = || Error::TooLarge("the tree has too many nodes".to_owned());
        Ok(Model {
            tree: Tree::from_preorder(grown.branches).ok_or_else(too_large)?,
            nodes: grown.summaries,
        })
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
        let mut partitioner = Partitioner::new(self.data);
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if let Some([left, right]) = self.expand(strategy, &mut partitioner, node, grown)? {
                pending.extend([right, left]);
            }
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
        node: Node<Option<Box<Histogram<C::Scorer>>>>,
        grown: &mut Grown,
    ) -> Result<()> {
        let rows = node.list.items.len();
        // The trees of a forest are parallel enough.
        let is_in_forest = self.growth.columns_per_node.is_some();
        if rows < LEAST_FORKED_ROWS || node.facts.depth >= MOST_FORKS || is_in_forest {
            return self.grow_all(binned, node, grown);
        }
        let mut partitioner = Partitioner::new(self.data);
        let Some([left, right]) = self.expand(binned, &mut partitioner, node, grown)? else {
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
