//! Grows, prunes, cross-validates and routes decision trees. It knows nothing of R.
//!
//! Borrow the data as [`Predictors`] and a [`Response`], choose a [`Growth`], and give them to a
//! [`Learner`]. The resulting [`Model`] holds a [`Tree`], which can [`Tree::locate`] new rows.
//! A [`Job`] supplies threads and cancellation. `docs/architecture.md` explains the design.

mod blend;
mod complexity;
mod cost;
mod criterion;
mod cross_validate;
mod data;
mod error;
pub mod forest;
mod grow;
mod hazard;
mod importance;
mod job;
mod learner;
mod memory;
mod model;
mod numbering;
mod partition;
mod pilot;
mod route;
mod search;
mod select;
mod sequence;
mod settings;
mod snip;
mod strategy;
mod table;
#[cfg(test)]
mod testing;
mod tree;
mod tune;
mod weakest_link;

pub use complexity::Pruned;
pub use cost::{Charge, NodeCost, Observed};
pub use criterion::{
    Callbacks, ClassResponse, ClassRisk, ClassTies, Goodness, Impurity, PoissonError,
    PoissonResponse, Rounding,
};
pub use cross_validate::Folds;
pub use data::{Column, Predictors, Row, Scale, Values, Weights};
pub use error::{Error, Result};
pub use hazard::cumulative_hazard;
pub use importance::Importance;
pub use job::Job;
pub use learner::{Learner, Response};
pub use memory::{Cushioned, keep_cushion, require_memory};
pub use model::{Candidate, Fit, Model, Report, Summary, Surrogate, Value};
pub use settings::{Growth, Midpoint, Sides, Stop, SurrogateBase, Unplaced};
pub use snip::Snip;
pub use table::Pruning;
pub use tree::{Branch, Rule, Side, Split, Tree};
pub use tune::{Score, Truth};
pub use weakest_link::WeakestLinks;
