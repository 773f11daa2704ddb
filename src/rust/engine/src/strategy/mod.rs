//! Ways to lay out a node's rows for the search. All give the same splits, at different costs.
//!
//! - [`Binned`] searches large nodes from histograms, and sorts the codes of small ones. The
//!   [`Plan`] says which is which.
//! - [`Delegated`] leaves the choice of split to a user's function.

mod binned;
mod delegated;
mod histogram;
mod plan;
mod sorted;

pub(crate) use binned::Binned;
pub(crate) use delegated::Delegated;
pub(crate) use histogram::HistogramCache;
pub(crate) use plan::Plan;

use crate::criterion::Criterion;
use crate::data::RowSet;
use crate::runtime::Result;
use crate::search::{Part, Request, Splits, SurrogateRequest};
use crate::tree::{Fit, Side, Surrogate};

/// Where a node lies in its tree. Beyond a depth of 64, different nodes may share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Path(u64);

impl Path {
    pub const ROOT: Path = Path(1);

    pub fn child(self, side: Side) -> Path {
        Path(self.0 << 1 | side as u64)
    }
}

/// What a strategy is told of a node.
#[derive(Clone, Copy)]
pub(crate) struct NodeView<'a> {
    /// Its rows of positive weight.
    pub rows: &'a RowSet,
    pub fit: &'a Fit,
    pub path: Path,
}

/// The searches of one tree, under one criterion.
pub(crate) trait Strategy: Sync {
    type Criterion: Criterion;
    /// What the strategy keeps for a node. It can do with the default, at some cost.
    type State: Clone + Default + Send + Sync;

    /// Whether the engine does the search, and may do less of it without a user noticing.
    const IS_BUILT_IN: bool = true;

    fn criterion(&self) -> &Self::Criterion;

    /// The state of a root, and its fit to within rounding if that comes free.
    fn root(&self, _rows: &RowSet) -> Result<(Self::State, Option<Fit>)> {
        Ok(Default::default())
    }

    fn splits(&self, state: &mut Self::State, node: NodeView, request: &Request) -> Result<Splits>;

    /// Finds surrogates for the primary split that sent a node's rows to these `sides`, and left
    /// the others `unplaced`.
    fn surrogates(
        &self,
        state: &mut Self::State,
        node: NodeView,
        sides: &[RowSet; 2],
        unplaced: &RowSet,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>>;

    /// The fits, to within rounding, to two `sides` that hold all of a node's rows, if they come
    /// cheap. `part` is the tally of one of them, if the search left it.
    fn side_fits(
        &self,
        _state: &Self::State,
        _sides: &[RowSet; 2],
        _part: Option<&(Side, Part)>,
    ) -> [Option<Fit>; 2] {
        [None, None]
    }

    /// Turns a node's state into its children's, of which those that `are_open` will be searched.
    /// `staying` are the rows that go to neither.
    fn divide(
        &self,
        _state: Self::State,
        _children: [NodeView; 2],
        _are_open: [bool; 2],
        _staying: &RowSet,
    ) -> Result<[Self::State; 2]> {
        Ok(Default::default())
    }
}
