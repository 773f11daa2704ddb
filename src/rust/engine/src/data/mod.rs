//! The predictors: their columns as they are borrowed, and the codes and bins that index them.

mod bins;
pub(crate) mod bitmask;
mod byte_set;
mod columns;
mod row_list;
mod row_set;
mod sort;
mod timeline;

pub(crate) use bins::{Bins, ColumnBins, GROUP, GroupCodes, PANEL, PLACES, Panel, bin_of};
pub(crate) use byte_set::ByteSet;
pub use columns::{Column, Predictors, Row, Scale, Values, Weights};
pub(crate) use row_list::partition;
pub(crate) use row_set::{Block, Chunk, DenseRowSet, RowSet};
pub(crate) use sort::{rank_run, sorted};
pub(crate) use timeline::RiskTable;
pub use timeline::Timeline;
