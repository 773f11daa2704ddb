//! What a node predicts, what that costs, and how good a split is.
//!
//! A [`Criterion`] fits a node. One whose splits can be judged from running sums is [`Scored`],
//! and its [`Scorer`] is all that the searches know about it.

mod agreement;
mod class_response;
mod classes;
mod column_batch;
mod custom;
mod hazard;
mod impurity;
mod kernels;
mod many_classes;
mod poisson;
mod response;
mod scorer;
mod sorted_cases;
mod squared_error;
mod stretches;
mod two_classes;

pub(crate) use agreement::{Agreement, Placed};
pub use class_response::{ClassResponse, ClassRisk, ClassTies, Rounding};
pub(crate) use classes::{ClassScorer, Classes};
pub(crate) use column_batch::{BATCH_COLUMNS, ColumnBatch, Moment};
pub(crate) use custom::Custom;
pub use custom::{Callbacks, Goodness};
pub use hazard::cumulative_hazard;
pub use impurity::Impurity;
pub(crate) use kernels::{Kernels, Running};
pub(crate) use many_classes::ManyClasses;
pub(crate) use poisson::Poisson;
pub use poisson::{PoissonError, PoissonResponse};
pub use response::Response;
pub(crate) use scorer::{Bounds, ROWS, Scorer, Statistics, TieRounding, accumulate, larger};
pub(crate) use sorted_cases::{Key, Keys, LANES, SortedCases};
pub(crate) use squared_error::SquaredError;
pub(crate) use stretches::{Edges, Prospects, STRETCHES, unpack};
pub(crate) use two_classes::TwoClasses;

use crate::data::{Row, RowSet, Weights};
use crate::runtime::{Job, Result};
use crate::tree::Fit;

/// Gains within this share of a node's scale differ only by rounding.
const TIE: f64 = 1e-12;

/// A model for the rows of a node.
pub(crate) trait Criterion: Sync {
    /// What the criterion needs to know of one row.
    type Case: Copy + Default + Send + Sync;

    fn weights(&self) -> Weights<'_>;

    fn case(&self, row: Row) -> Self::Case;

    /// Fits one or more rows of positive weight.
    fn fit(&self, rows: &RowSet, job: &Job) -> Result<Fit>;

    /// What splits lower, where that is not the risk.
    fn impurity(&self, fit: &Fit) -> f64 {
        fit.risk
    }

    /// The number that trends constrain, on the scale of [`Statistics::prediction`].
    fn prediction(&self, fit: &Fit) -> f64 {
        fit.value[0]
    }

    /// A gain that a split must exceed to lower the risk of `fit` by more than `fall`.
    fn least_gain(&self, _fit: &Fit, _fall: f64) -> f64 {
        f64::NEG_INFINITY
    }

    /// The fit to the rows of `whole` that are not in `part`, if it follows exactly from those two.
    fn fit_rest(&self, _whole: &Fit, _part: &Fit) -> Option<Fit> {
        None
    }

    /// The unweighted loss of predicting `value` for each of `rows`, in the units of the risk.
    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>>;

    /// The same for held-out rows, if they are judged in another way.
    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.losses(rows, value)
    }

    /// Turns a risk or a gain into the response's own units.
    fn unscale(&self, risk: f64) -> f64 {
        risk
    }
}

/// A criterion that the engine's own searches can serve.
pub(crate) trait Scored: Criterion + Clone {
    type Scorer: Scorer<Case = Self::Case>;

    /// A scorer that suits the rows of `fit`, and serves any subset of them.
    fn scorer(&self, fit: &Fit) -> Self::Scorer;

    /// The difference in gain that counts as a tie at a node with this fit.
    fn tolerance(&self, fit: &Fit) -> f64;

    /// The fit to the rows that a tally of `scorer` sums up, if it tells that.
    fn fit_tally(&self, _scorer: &Self::Scorer, _tally: &[f64]) -> Option<Fit> {
        None
    }

    /// The criterion for a tree that sees only `rows`.
    fn restricted_to(&self, _rows: &RowSet, _job: &Job) -> Result<Self> {
        Ok(self.clone())
    }

    /// The criterion that `rows` would have as a data set of their own, if it scores differently.
    fn standalone(&self, _rows: &RowSet) -> Option<Self> {
        None
    }
}
