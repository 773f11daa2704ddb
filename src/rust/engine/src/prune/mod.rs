//! The nested subtrees of a grown tree, and what each costs.

mod complexity;
mod cost;
mod sequence;
mod table;
mod weakest_link;

pub use complexity::Pruned;
pub(crate) use cost::ROUNDING;
pub use cost::{Charge, NodeCost, Observed};
pub(crate) use sequence::{RangeSums, Span, Spans, spans};
pub use table::Pruning;
pub use weakest_link::WeakestLinks;
