//! The settings by which one engine grows the trees of different front ends.

use crate::data::{Column, Predictors, Scale};
use crate::runtime::{Result, require};
use crate::tree::{Midpoint, Trend, Unplaced};

/// When a node that could be split is left alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    /// When no subtree below it can lower the risk by this share of the root's risk per split:
    /// `rpart()`'s `cp`.
    Complexity(f64),
    /// When its best split gains no more than this share of the root's risk: `tree()`'s `mindev`.
    Gain(f64),
}

/// The rows over which a surrogate's agreement is a share: `rpart()`'s `surrogatestyle`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SurrogateBase {
    /// Those that the primary places.
    Primary,
    /// Those that also have the surrogate's column.
    Both,
}

/// Which part of a split is the left child. It also fixes the order in which sets of levels are
/// tried, and so which of two tied sets wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// The part with the lower mean response. Sets are tried in Gray-code order, as in `rpart()`.
    LowerMeanLeft,
    /// Low values, or the levels that come first. Sets are tried in binary order, as in `tree()`.
    FirstLeft,
}

/// How to grow a tree.
#[derive(Debug, Clone)]
pub struct Growth {
    /// The stopping rule.
    pub stop: Stop,
    /// The fewest rows, weightless ones included, in a node that is split.
    pub min_split_rows: usize,
    /// The least weight of a node that is split.
    pub min_split_weight: f64,
    /// The fewest rows of positive weight on each side of a split.
    pub min_leaf_rows: usize,
    /// If set, a factor's split needs this weight on each side instead, as in `rpart()`.
    pub min_level_weight: Option<f64>,
    /// The depth of the deepest leaf, the root's being 0.
    pub max_depth: usize,
    /// Whether to search nodes at `max_depth`, to learn if that limit stopped a split.
    pub probe_max_depth: bool,
    /// If set, the tree is cut to this many leaves.
    pub max_leaves: Option<usize>,
    /// Whether to look for a better tree of that size than the greedy one.
    pub looks_ahead: bool,
    /// Per column, how predictions must move as it rises.
    pub trends: Option<Vec<Trend>>,
    /// Per column, a divisor of its gains.
    pub costs: Option<Vec<f64>>,
    /// Whether rows that lack a column count against it, by their loss at the node, as in `tree()`.
    pub charge_missing: bool,
    /// The number of runners-up to report.
    pub competitors: usize,
    /// The most surrogates per split.
    pub surrogates: usize,
    /// Whether surrogates place rows, or are only reported.
    pub use_surrogates: bool,
    /// How surrogates are ranked.
    pub surrogate_base: SurrogateBase,
    /// What becomes of rows that nothing places.
    pub unplaced: Unplaced,
    /// Which child is the left one.
    pub sides: Sides,
    /// Where a value on a cut belongs.
    pub midpoint: Midpoint,
}

impl Default for Growth {
    /// A tree grown while any split gains, with no surrogates.
    fn default() -> Self {
        Growth {
            stop: Stop::Gain(0.0),
            min_split_rows: 2,
            min_split_weight: 0.0,
            min_leaf_rows: 1,
            min_level_weight: None,
            max_depth: Self::MAX_DEPTH,
            probe_max_depth: false,
            max_leaves: None,
            looks_ahead: false,
            trends: None,
            costs: None,
            charge_missing: false,
            competitors: 0,
            surrogates: 0,
            use_surrogates: true,
            surrogate_base: SurrogateBase::Primary,
            unplaced: Unplaced::Heavier,
            sides: Sides::FirstLeft,
            midpoint: Midpoint::Above,
        }
    }
}

impl Growth {
    /// Growth and pruning recurse over the tree, so its depth must be bounded.
    pub(crate) const MAX_DEPTH: usize = 64;

    pub(crate) fn trend(&self, column: usize) -> Trend {
        self.trends.as_ref().map_or(Trend::Free, |trends| trends[column])
    }

    pub(crate) fn check(&self, data: &Predictors) -> Result<()> {
        let columns = data.columns().len();
        let can_follow = |(&trend, column): (&Trend, &Column)| {
            trend == Trend::Free || column.scale == Scale::Numeric
        };
        require(
            self.trends.as_ref().is_none_or(|trends| {
                trends.len() == columns && trends.iter().zip(data.columns()).all(can_follow)
            }),
            "there must be one trend per predictor, and none for a factor",
        )?;
        require(
            self.max_leaves
                .is_none_or(|leaves| leaves > 0 && matches!(self.stop, Stop::Complexity(_))),
            "a budget of leaves must be positive, and needs the complexity rule",
        )?;
        require(
            self.costs
                .as_ref()
                .is_none_or(|costs| costs.len() == columns && costs.iter().all(|&cost| cost > 0.0)),
            "there must be one positive cost per predictor",
        )?;
        require(self.max_depth <= Self::MAX_DEPTH, "a tree cannot be that deep")
    }
}
