//! A tree's structure, what was learnt about its nodes, and how rows go down it.

mod blend;
mod curves;
mod importance;
mod model;
mod monotone;
mod partition;
mod route;
mod snip;
mod structure;

pub use curves::{Spell, survival_curves};
pub use importance::Importance;
pub use model::{Candidate, Fit, Model, Report, Summary, Surrogate, Value};
pub use monotone::{Trend, ValueRange};
pub(crate) use partition::Placement;
pub(crate) use route::BLOCK_ROWS;
pub(crate) use route::row_blocks;
pub use snip::Snip;
pub use structure::{Branch, Midpoint, Rule, Side, Split, Tree, Unplaced};
