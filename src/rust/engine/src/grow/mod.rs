//! Grows a tree on a sample of rows: picks the strategy, and the order in which nodes are grown.

mod node;

use node::{Context, Facts, Grown, Node};

use crate::criterion::{Criterion, Custom, Scored, Scorer};
use crate::route::{List, Router};
use crate::strategy::{Binned, Bins, Delegated, Direct, Histogram, Orders, Presorted, Strategy};
use crate::{Error, Growth, Job, Model, Predictors, Result, Row, Tree, require_memory};

/// Up to this many rows, sorting once for all trees is cheaper than binning.
const MOST_PRESORTED_ROWS: usize = 1200;
/// Keeping a column in order costs about this much less than sorting it when it is drawn.
const SORTING_COST: usize = 12;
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
    /// Seeds the draws of columns.
    pub seed: u64,
    /// Whether to report each node's competitors and surrogates.
    pub reports: bool,
    /// Rules that replace the grower's for this tree.
    pub growth: Option<Growth>,
}

/// What is worked out about the predictors once, for all trees.
pub(crate) enum Index {
    None,
    Orders(Orders),
    Bins(Bins),
}

impl Index {
    fn new(data: &Predictors, growth: &Growth, job: &Job) -> Result<Index> {
        let (rows, columns) = (data.rows(), data.columns().len());
        let presorts = match growth.columns_per_node {
            Some(drawn) if columns > SORTING_COST * drawn => return Ok(Index::None),
            Some(_) => true,
            None => rows <= MOST_PRESORTED_ROWS,
        };
        let per_tree = job.threads() * rows * 4 * size_of::<Row>();
        if presorts {
            let copies = 1 + 2 * job.threads();
            require_memory(per_tree + copies * rows * columns * Orders::BYTES_PER_VALUE)?;
            Orders::new(data, &Vec::from_iter(0..rows as Row), job).map(Index::Orders)
        } else {
            require_memory(per_tree + rows * columns * Bins::BYTES_PER_VALUE)?;
            Bins::new(data, job).map(Index::Bins)
        }
    }
}

/// Grows trees on one set of predictors, by one set of rules.
pub(crate) struct Grower<'a> {
    pub data: &'a Predictors<'a>,
    pub growth: &'a Growth,
    pub index: Index,
    pub job: &'a Job,
}

impl<'a> Grower<'a> {
    pub fn new(data: &'a Predictors<'a>, growth: &'a Growth, job: &'a Job) -> Result<Self> {
        growth.check(data)?;
        Ok(Grower { data, growth, index: Index::new(data, growth, job)?, job })
    }

    /// The strategy for large nodes, if the predictors were binned.
    pub fn binned(&self) -> Option<Binned<'_>> {
        let job = self.job;
        match &self.index {
            Index::Bins(bins) => Some(Binned { bins, job }),
            Index::None | Index::Orders(_) => None,
        }
    }

    /// Grows a tree. The `histogram` of the sample's rows may be given to save building it.
    pub fn grow<C: Scored>(
        &self,
        criterion: &C,
        sample: Sample,
        histogram: Option<Histogram<C::Scorer>>,
    ) -> Result<Model> {
        self.plant(criterion, sample, |context, list, facts, grown| match &self.index {
            Index::None => context.grow_all(&mut Direct, list, facts, grown),
            Index::Orders(all) => {
                let orders = all.select(self.data, list.items);
                context.grow_presorted(orders, list, facts, grown)
            }
            Index::Bins(bins) => {
                let (job, state) = (self.job, histogram);
                context.grow_large(Binned { bins, job }, Node { list, state, facts }, grown)
            }
        })
    }

    /// Grows a tree whose splits a user's function judges.
    pub fn grow_custom(&self, criterion: &Custom, sample: Sample) -> Result<Model> {
        self.plant(criterion, sample, |context, list, facts, grown| {
            context.grow_all(&mut Delegated::default(), list, facts, grown)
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
            all_columns: (0..self.data.columns().len()).collect(),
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
        list: List,
        facts: Facts,
        grown: &mut Grown,
    ) -> Result<()> {
        let (rows, state) = (list.items.len(), S::State::default());
        let mut router = Router::new(self.data);
        let mut pending = vec![Node { list, state, facts }];
        while let Some(node) = pending.pop() {
            if let Some([left, right]) = self.expand(strategy, &mut router, node, grown)? {
                pending.extend([right, left]);
            }
        }
        self.job.advance(rows);
        Ok(())
    }
}

impl<C: Scored> Context<'_, C> {
    fn grow_presorted(
        &self,
        orders: Orders,
        list: List,
        facts: Facts,
        grown: &mut Grown,
    ) -> Result<()> {
        let mut strategy = Presorted::new(self.criterion, self.data, list.items, orders);
        let positions =
            List { items: &mut Vec::from_iter(0..list.items.len() as u32), spare: list.spare };
        self.grow_all(&mut strategy, positions, facts, grown)
    }

    /// Grows a subtree from histograms, its two sides in parallel, until its nodes are small.
    fn grow_large(
        &self,
        mut binned: Binned,
        node: Node<Option<Histogram<C::Scorer>>>,
        grown: &mut Grown,
    ) -> Result<()> {
        let (rows, facts) = (node.list.items.len(), &node.facts);
        let width = self.criterion.scorer(&facts.fit).width();
        if self.is_open(facts, rows) && (!binned.suits(rows, width) || facts.depth >= MOST_FORKS) {
            drop(node.state);
            let orders = Orders::new(self.data, node.list.items, &Job::default())?;
            return self.grow_presorted(orders, node.list, node.facts, grown);
        }
        let mut router = Router::new(self.data);
        let Some([left, right]) = self.expand(&mut binned, &mut router, node, grown)? else {
            self.job.advance(rows);
            return Ok(());
        };
        let mut rights = Grown::default();
        let (left, right) = self.job.join(
            || self.grow_large(binned, left, grown),
            || self.grow_large(binned, right, &mut rights),
        );
        grown.append(rights);
        left.and(right)
    }
}
