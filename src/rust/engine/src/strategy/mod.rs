//! Ways to lay out a node's rows for the search. All give the same splits, at different costs.
//!
//! - [`Binned`] codes every value in two bytes. It searches large nodes from histograms, and
//!   sorts the codes of small ones. It suits large data, and forests.
//! - [`Presorted`] keeps every column in order, and partitions those lists at each split. It suits
//!   data with few rows.
//! - [`Delegated`] leaves the choice of split to a user's function.

mod binned;
mod bins;
mod delegated;

mod histogram;
mod lists;
mod network;
mod presorted;
mod refine;
mod row_list;
mod sort;
mod tallied;

pub(crate) use binned::Binned;
pub(crate) use bins::Bins;
pub(crate) use delegated::Delegated;

pub(crate) use histogram::Histogram;
pub(crate) use presorted::{Orders, Presorted};

use crate::criterion::{Criterion, Placed};
use crate::partition::Placement;
use crate::search::{Candidates, Imitation, Request};
use crate::{Fit, Result, Row, Side, Surrogate, Weights};

/// One side of a split.
pub(crate) struct Child<'a> {
    pub items: &'a [u32],
    pub fit: &'a Fit,
    /// Whether it will be searched in its turn.
    pub is_open: bool,
}

/// A layout of rows. Nodes list their rows as *items*, in the strategy's own numbering.
pub(crate) trait Strategy<C: Criterion> {
    /// What the strategy keeps for a node that is yet to be searched.
    type State: Default;

    #[inline(always)]
    fn row(&self, item: u32) -> Row {
        item
    }

    #[inline(always)]
    fn case(&self, criterion: &C, item: u32) -> C::Case {
        criterion.case(item)
    }

    fn splits(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        items: &[u32],
        fit: &Fit,
        request: &Request,
    ) -> Result<Candidates>;

    /// Finds surrogates for the primary split that gave `items` their `placement`.
    fn surrogates(
        &mut self,
        criterion: &C,
        state: &Self::State,
        items: &[u32],
        placement: Placement,
        imitation: &Imitation,
    ) -> Result<Vec<Surrogate>>;

    /// Turns a node's state into its children's. `staying` are the items that go to neither.
    fn divide(
        &mut self,
        _criterion: &C,
        _state: Self::State,
        _children: [Child; 2],
        _staying: &[u32],
    ) -> Result<[Self::State; 2]> {
        Ok(Default::default())
    }
}

/// The vote of the row at each position of a list that the primary split has partitioned.
fn votes(weights: Weights, placement: Placement) -> impl Fn(usize, Row) -> Placed + Copy + Sync {
    #[inline(always)]
    move |position, row| Placed::new(Side::left_if(position < placement.left), weights.get(row))
}
