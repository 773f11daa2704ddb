//! Ways to lay out a node's rows for the search. All give the same splits, at different costs.
//!
//! - [`Binned`] codes every value in two bytes. It searches large nodes from histograms, and
//!   sorts the codes of small ones. It suits large data, and forests.
//! - [`Presorted`] keeps every column in order, and partitions those lists at each split. It suits
//!   data with few rows.
//! - [`Delegated`] leaves the choice of split to a user's function.

mod binned;
mod delegated;
mod histogram;
mod sorted;

pub(crate) use binned::{Binned, NodeHistograms};
pub(crate) use delegated::Delegated;
pub(crate) use histogram::Histogram;
pub(crate) use sorted::{Orders, Presorted};

use crate::criterion::{Criterion, Placed};
use crate::data::Item;
use crate::runtime::Result;
use crate::search::{CutPosition, Request, Splits, SurrogateRequest};
use crate::tree::{Fit, List, Placement, Side, Source, Surrogate};

/// One side of a split.
pub(crate) struct Child<'a> {
    pub items: &'a [Item],
    pub fit: &'a Fit,
    /// Whether it will be searched in its turn.
    pub is_open: bool,
}

/// A layout of a tree's items.
pub(crate) trait Strategy<C: Criterion> {
    /// What the strategy keeps for a node that is yet to be searched.
    type State: Default;

    /// What splits are applied to.
    fn source(&self) -> impl Source;

    fn splits(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        items: &[Item],
        fit: &Fit,
        request: &Request,
    ) -> Result<Splits>;

    /// Partitions the node just searched at the `cut_position` of its best split, if the search left
    /// its items in order. That needs no look at the data.
    fn part_at(
        &self,
        _state: &Self::State,
        _notch: CutPosition,
        _list: &mut List,
    ) -> Option<Placement> {
        None
    }

    /// Finds surrogates for the primary split that gave `items` their `placement`.
    fn surrogates(
        &mut self,
        criterion: &C,
        state: &mut Self::State,
        items: &[Item],
        placement: Placement,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>>;

    /// Turns a node's state into its children's. `staying` are the items that go to neither.
    fn divide(
        &mut self,
        _criterion: &C,
        _state: Self::State,
        _children: [Child; 2],
        _staying: &[Item],
    ) -> Result<[Self::State; 2]> {
        Ok(Default::default())
    }
}

/// The vote of the item at each position of a list that the primary split has partitioned.
fn votes<C: Criterion>(
    criterion: &C,
    cases: &[C::Case],
    placement: Placement,
) -> impl Fn(usize, Item) -> Placed + Copy + Sync {
    #[inline(always)]
    move |position, item| {
        let weight = criterion.weights().0.map_or(1.0, |_| criterion.weight(cases[item as usize]));
        Placed::new(Side::left_if(position < placement.left), weight)
    }
}
