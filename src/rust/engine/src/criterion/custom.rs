//! A criterion that the user supplies as functions.

use super::Criterion;
use crate::data::{Row, RowSet, Weights};
use crate::runtime::{Job, Result};
use crate::tree::{Fit, Value};

/// A user's verdict on the splits of one column.
#[derive(Debug, Clone)]
pub struct Goodness {
    /// The merit of a cut after each row but the last or, for a factor, after each level but the
    /// last in the order of `direction`.
    pub goodness: Vec<f64>,
    /// Per cut, negative if the lower values go left; for a factor, its levels' codes in order.
    pub direction: Vec<f64>,
}

/// The functions that make up a user's criterion. They are called from the job's own thread.
pub trait Callbacks: Sync {
    /// The risk and the value of a node that holds `rows`.
    fn evaluate(&self, rows: &[Row]) -> Result<(f64, Value)>;

    /// Judges the splits of `rows`, whose `values` are ascending if the column is `continuous`.
    fn split(&self, rows: &[Row], values: &[f64], continuous: bool) -> Result<Goodness>;

    /// The loss of predicting `value` for each of `rows`.
    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>>;
}

#[derive(Clone, Copy)]
pub(crate) struct Custom<'a> {
    pub callbacks: &'a dyn Callbacks,
    pub weights: Weights<'a>,
}

impl Criterion for Custom<'_> {
    type Case = Row;

    fn weights(&self) -> Weights<'_> {
        self.weights
    }

    fn case(&self, row: Row) -> Row {
        row
    }

    fn fit(&self, rows: &RowSet, _: &Job) -> Result<Fit> {
        let rows = rows.to_vec();
        let (risk, value) = self.callbacks.evaluate(&rows)?;
        Ok(Fit { weight: self.weights.sum(&rows), risk, value, pure: false })
    }

    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.callbacks.losses(rows, value)
    }
}
