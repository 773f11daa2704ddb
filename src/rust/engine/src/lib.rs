//! Grows, prunes, cross-validates and routes decision trees. It knows nothing of R.
//!
//! Borrow the data as [`Predictors`] and a [`Response`], choose a [`Growth`], and give them to a
//! [`Learner`]. The resulting [`Model`] holds a [`Tree`], which can [`Tree::locate`] new rows.
//! A [`Job`] supplies threads and cancellation. `docs/architecture.md` explains the design.

// Each module uses only those above it in this list, by their own paths. A test holds them to that.
mod runtime;

mod neighbours;

mod data;

mod tree;

mod settings;

mod criterion;

mod search;

mod strategy;

mod prune;

mod grow;

mod validate;

pub mod forest;

pub mod explain;

#[cfg(test)]
mod testing;

pub use criterion::{
    Callbacks, ClassResponse, ClassRisk, ClassTies, Goodness, Impurity, PoissonError,
    PoissonResponse, Response, Rounding, cumulative_hazard,
};
pub use data::{Column, Predictors, Row, Scale, Timeline, Values, Weights};
pub use grow::Learner;
pub use neighbours::Neighbours;
pub use prune::{Charge, NodeCost, Observed, Pruned, Pruning, WeakestLinks};
pub use runtime::{
    Cushioned, Error, Job, Result, ask_for_huge_pages, end_threads, keep_cushion, require_memory,
    try_capacity, try_collect, try_filled, try_table, try_zeros,
};
pub use settings::{Growth, Sides, Stop, SurrogateBase};
pub use tree::{
    Branch, Candidate, Fit, Importance, Midpoint, Model, Report, Rule, Side, Snip, Spell, Split,
    Summary, Surrogate, Tree, Trend, Unplaced, Value, ValueRange, survival_curves,
};
pub use validate::{Folds, Score, Truth};
