//! A grown tree, with what was learnt about each node.

use smallvec::SmallVec;

use super::{Split, Tree};

/// What a node predicts, in its criterion's layout. The prediction proper comes first.
pub type Value = SmallVec<f64, 3>;

/// A criterion's fit to a set of rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// The rows' total weight.
    pub weight: f64,
    /// Their loss under `value`.
    pub risk: f64,
    /// The prediction.
    pub value: Value,
    /// Whether the response is the same in all of them.
    pub pure: bool,
}

/// The best split on one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    /// The split.
    pub split: Split,
    /// The number of rows that it was searched on.
    pub rows: usize,
    /// Its gain, over the column's cost.
    pub gain: f64,
}

/// A split that imitates the primary one.
#[derive(Debug, Clone, PartialEq)]
pub struct Surrogate {
    /// The split.
    pub split: Split,
    /// The number of training rows that it placed.
    pub placed: usize,
    /// The share of weight that it sends the same way as the primary.
    pub agreement: f64,
    /// The share of the majority rule's errors that it avoids.
    pub adjusted: f64,
}

/// An inner node's splits, as they are shown to users.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// The primary split, and then its competitors.
    pub candidates: Vec<Candidate>,
    /// The surrogates, best first.
    pub surrogates: Vec<Surrogate>,
}

/// What was learnt about one node.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    /// The number of training rows, weightless ones included.
    pub rows: usize,
    /// The fit to those rows.
    pub fit: Fit,
    /// The gain of the primary split, 0 at a leaf.
    pub gain: f64,
    /// The part of the risk that is due to rows that stay at this inner node.
    pub stay_risk: f64,
    /// Whether only the limit on depth kept this leaf from being split.
    pub cut_short: bool,
    /// The splits of an inner node, if they were asked for.
    pub report: Option<Box<Report>>,
}

/// A tree and a summary of each of its nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The structure.
    pub tree: Tree,
    /// The nodes' summaries, in preorder.
    pub nodes: Vec<Summary>,
}

impl Model {
    /// The risk of a tree that has no split.
    pub fn root_risk(&self) -> f64 {
        self.nodes[0].fit.risk
    }
}
