//! A node before and after it is grown.

use crate::data::RowSet;
use crate::runtime::{Error, Result};
use crate::strategy::{NodeView, Path};
use crate::tree::{Branch, Fit, Model, Summary, Tree, ValueRange};

/// A node that is yet to be grown. It owns all that it needs, so nodes can be grown in any order,
/// and a clone can be split in another way.
#[derive(Clone)]
pub(crate) struct Node<State> {
    /// The rows of positive weight.
    pub rows: RowSet,
    pub weightless: RowSet,
    pub fit: Fit,
    pub depth: usize,
    pub path: Path,
    /// Under the complexity rule, a ceiling on the complexity of any subtree here.
    pub budget: f64,
    /// Under that rule, the surplus that a subtree here must exceed to matter: see `stopping.rs`.
    pub least_surplus: f64,
    /// Under trends, where predictions here must lie.
    pub range: ValueRange,
    /// What the strategy keeps for it.
    pub state: State,
}

impl<State> Node<State> {
    /// The number of its training rows, weightless ones included.
    pub fn size(&self) -> usize {
        self.rows.len() + self.weightless.len()
    }

    pub fn view(&self) -> NodeView<'_> {
        NodeView { rows: &self.rows, fit: &self.fit, path: self.path }
    }

    pub fn into_leaf(self) -> Subtree {
        let summary = Summary {
            rows: self.size(),
            fit: self.fit,
            gain: 0.0,
            stay_risk: 0.0,
            cut_short: false,
            report: None,
        };
        Subtree { summary, split: None }
    }
}

/// A node that has been split, without its children.
#[derive(Clone)]
pub(crate) struct Inner {
    pub branch: Branch,
    pub summary: Summary,
}

/// A grown node and all below it.
#[derive(Clone)]
pub(crate) struct Subtree {
    pub summary: Summary,
    /// The branch and the two children, unless it is a leaf.
    pub split: Option<Box<(Branch, [Subtree; 2])>>,
}

impl Subtree {
    pub fn join(inner: Inner, children: [Subtree; 2]) -> Subtree {
        Subtree { summary: inner.summary, split: Some(Box::new((inner.branch, children))) }
    }

    fn size(&self) -> usize {
        1 + self.split.as_ref().map_or(0, |split| split.1.iter().map(Subtree::size).sum())
    }

    pub fn into_model(self) -> Result<Model> {
        let size = self.size();
        let (mut branches, mut nodes) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let mut pending = vec![self];
        while let Some(Subtree { summary, split }) = pending.pop() {
            nodes.push(summary);
            branches.push(split.map(|split| {
                let (branch, [left, right]) = *split;
                pending.extend([right, left]);
                branch
            }));
        }
        let too_large = || Error::TooLarge("the tree has too many nodes".to_owned());
        Ok(Model { tree: Tree::from_preorder(branches).ok_or_else(too_large)?, nodes })
    }
}
