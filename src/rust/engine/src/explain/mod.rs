//! Explains the predictions of a tree or a forest: [`shap()`] for each row, and
//! [`partial_dependence`] for all of them together.
//!
//! Both see any fit as [`Trees`], and take blocks of rows down them as the bits of a word. Trees
//! are added up in order, so no result depends on the number of threads.

mod partial;
mod plan;
mod quadrature;
mod shap;
mod trees;

pub use partial::{Average, Grid, partial_dependence};
pub use shap::shap;
pub use trees::Trees;
