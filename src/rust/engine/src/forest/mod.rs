//! Random forests: bagged trees, each node of which searches a random subset of the columns.
//!
//! A [`Planter`] grows one [`NewTree`] per seed. The seed alone decides the tree and its bag of
//! rows, so trees can be grown anywhere and in any order, and [`Bags`] can be drawn again rather
//! than stored. A [`Forest`] of [`StoredTree`]s predicts and judges itself. It always adds up its
//! trees in order, so no result depends on the number of threads.

mod apply;
mod bag;
mod grow;
mod impute;
mod migrate;
mod permute;
mod proximity;
mod quantile;
mod route;
mod router;
mod stored;
mod survival;
mod tally;
#[cfg(test)]
mod tests;
mod vote;

pub use apply::Forest;
pub use bag::{Bags, Sampling, independent_rows};
pub use grow::{Planter, Shape, Target};
pub use impute::impute;
pub use migrate::FormatOneTree;
pub use permute::Permuted;
pub use proximity::proximity;
pub(crate) use router::Router;
pub use stored::{Layout, NewTree, StoredTree};
pub use tally::{Tally, Totals, Truth};
pub use vote::Vote;
