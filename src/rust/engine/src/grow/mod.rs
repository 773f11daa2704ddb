//! Grows a tree on a sample of rows.
//!
//! A [`Splitter`] finds a node's split, and applies it. An order of growth, such as
//! `depth_first.rs`, is a loop over those two steps. The [`Learner`] binds them to a response.

mod depth_first;
mod held_out;
mod leaf_budget;
mod learner;
mod lookahead;
mod monotone;
mod node;
mod report;
mod splitter;
mod stopping;

pub use learner::Learner;
use lookahead::LooksAhead;
pub(crate) use node::{Inner, Node, Subtree};
pub(crate) use splitter::{Detail, Splitter};

use crate::criterion::{Response, Scored};
use crate::data::{Bins, Predictors, RowSet, Weights};
use crate::runtime::{Job, Result, require_memory};
use crate::settings::Growth;
use crate::strategy::{Binned, Plan, Strategy};
use crate::tree::Model;

/// About what one tree's sets and lists of rows take.
const BYTES_PER_ROW: usize = 24;

/// The rows that one tree sees.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    /// The training rows of positive weight: at least one.
    pub rows: RowSet,
    /// Training rows that weigh nothing. They count towards a node's size.
    pub weightless: RowSet,
    /// The rows that the tree will predict.
    pub held_out: RowSet,
    /// The risk of which the stopping rule's setting is a share; by default, that of `rows`.
    pub reference_risk: Option<f64>,
    /// A complexity at which, or above, the tree will be pruned before it predicts.
    pub least_pruning: f64,
    /// Whether the classes' shares are those of `rows`, and not of all training rows.
    pub standalone: bool,
    pub detail: Detail,
}

/// Grows trees on one set of predictors, by one set of rules.
pub(crate) struct Grower<'a> {
    pub bins: Bins<'a>,
    pub growth: &'a Growth,
    pub plan: Plan,
    pub job: &'a Job,
    all_columns: Vec<usize>,
}

impl<'a> Grower<'a> {
    pub fn new(
        data: &'a Predictors<'a>,
        response: &Response,
        weights: Weights,
        growth: &'a Growth,
        job: &'a Job,
    ) -> Result<Self> {
        growth.check(data)?;
        let bins = job.phase("bins", || Bins::new(data, job))?;
        require_memory(data.rows() * job.threads() * BYTES_PER_ROW)?;
        let exposure =
            if let Response::Poisson(counts) = response { Some(counts.exposure) } else { None };
        let plan = Plan::new(&bins, weights.0.into_iter().chain(exposure));
        Ok(Grower { bins, growth, plan, job, all_columns: (0..data.columns().len()).collect() })
    }

    /// The built-in strategy, with no cache.
    pub fn binned<'b, C: Scored>(&'b self, criterion: &'b C) -> Binned<'b, C> {
        Binned {
            criterion,
            bins: &self.bins,
            plan: self.plan,
            cache: None,
            record: None,
            job: self.job,
        }
    }

    /// A splitter whose stopping rule is yet to be given its reference risk.
    fn splitter<S: Strategy>(&self, strategy: S, detail: Detail) -> Splitter<'_, S> {
        Splitter {
            strategy,
            bins: &self.bins,
            growth: self.growth,
            plan: self.plan,
            columns: &self.all_columns,
            reference_risk: 0.0,
            detail,
            least_pruning: 0.0,
            gains_cover_all_rows: !self.bins.has_missing() && self.growth.costs.is_none(),
            job: self.job,
        }
    }

    /// Finds the surrogates that a sample's held-out rows need, if a split could leave any to them.
    fn serve_held_out(
        &self,
        strategy: impl Strategy,
        model: &mut Model,
        sample: &Sample,
    ) -> Result<()> {
        let may_need = (self.bins.data.has_factor() || self.bins.has_missing())
            && self.growth.use_surrogates
            && self.growth.surrogates > 0;
        if may_need {
            self.splitter(strategy, Detail::Routing).serve_held_out(model, sample)?;
        }
        Ok(())
    }

    /// Grows a tree on a sample.
    pub fn grow<S: LooksAhead>(&self, strategy: S, sample: &Sample) -> Result<Model> {
        let mut splitter = self.splitter(strategy, sample.detail);
        let root = splitter.root(sample.rows.clone(), sample.weightless.clone())?;
        splitter.reference_risk = sample.reference_risk.unwrap_or(root.fit.risk);
        splitter.least_pruning = sample.least_pruning;
        let tree = match self.growth.max_leaves {
            None => splitter.grow_depth_first(root)?,
            Some(leaves) if self.growth.looks_ahead => S::look_ahead(&splitter, root, leaves)?,
            Some(leaves) => splitter.grow_within(root, leaves)?,
        };
        tree.into_model()
    }
}
