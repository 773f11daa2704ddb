//! The predictors: their columns as they are borrowed, and the codes and bins that index them.

mod bins;
pub(crate) mod bitmask;
mod columns;
mod row_set;
mod sort;
mod timeline;

pub(crate) use bins::{Bins, Code, ColumnBins, GROUP, PLACES, bin_of, place_of};
pub use columns::{Column, Predictors, Row, Scale, Values, Weights};
pub(crate) use row_set::{Block, Chunk, DenseRowSet, RowSet};
pub(crate) use sort::{rank_run, sorted};
pub(crate) use timeline::RiskTable;
pub use timeline::Timeline;
