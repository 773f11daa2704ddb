//! The predictors: their columns as they are borrowed, and the codes and bins that index them.

mod bins;
pub(crate) mod bitmask;
mod columns;
mod numbering;
mod sort;

pub(crate) use bins::{Bins, Code, CodeBlock, Coded, ColumnBins, PLACES, bin_of, place_of};
pub use columns::{Column, Predictors, Row, Scale, Values, Weights};
pub(crate) use numbering::{Item, Numbering};
pub(crate) use sort::{rank_run, sorted};
