//! Cross-validation: trees grown without a fold, and judged on it at every pruning.

mod folds;
mod probability;
mod table;
mod tune;
mod weakest_link;

pub use folds::Folds;
pub use tune::{Score, Truth};
