//! The kinds of response that the engine fits.

use super::{Callbacks, ClassResponse, PoissonResponse};

/// What is to be predicted, and how a prediction is judged.
#[derive(Clone)]
pub enum Response<'a> {
    /// A number, by squared error. A node's value is its mean.
    Numeric(&'a [f64]),
    /// A class.
    Class(ClassResponse<'a>),
    /// A rate of events.
    Poisson(PoissonResponse<'a>),
    /// Anything, by the user's functions.
    Custom(&'a dyn Callbacks),
}

impl Response<'_> {
    pub(crate) fn rows(&self) -> Option<usize> {
        match self {
            Response::Numeric(values) => Some(values.len()),
            Response::Class(classes) => Some(classes.labels.len()),
            Response::Poisson(counts) => Some(counts.events.len()),
            Response::Custom(_) => None,
        }
    }
}
