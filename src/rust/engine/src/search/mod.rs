//! Finds the best splits of one node, however its rows are laid out.
//!
//! A layout offers its columns through [`Columns`]. Everything that decides the result lives
//! here, once: which splits are allowed, how ties fall and how columns are ranked.

mod best_split;
mod levels;
mod primary;
mod rank;
mod subsets;
mod surrogate;

pub(crate) use best_split::{BestSplit, Gap, Limits, Sweep};
pub(crate) use levels::Levels;
pub(crate) use primary::{Candidates, Request, Splits, best_splits};
pub(crate) use rank::Part;
pub(crate) use surrogate::{SurrogateRequest, best_surrogates};

use crate::criterion::{Bounds, Scorer};
use crate::runtime::Result;

/// Ceilings are raised by this share of the sums' magnitude, so that rounding rules nothing out.
pub(crate) const SLACK: f64 = 1e-10;

/// The columns of one node's rows of positive weight.
pub(crate) trait Columns<S: Scorer>: Sync {
    fn scorer(&self) -> &S;

    /// The tally of all the rows.
    fn total(&self) -> &[f64];

    /// The tally of the rows that have the column, unless all do.
    fn present(&self, column: usize) -> Option<S::Tally>;

    /// Per column, bounds that cost nothing more to learn. Empty if there are none.
    fn known_bounds(&self) -> &[Bounds] {
        &[]
    }

    /// Cheap bounds on the gain of the cuts that leave `min_rows` on each side.
    fn bounds(&self, column: usize, present: &[f64], min_rows: usize) -> Bounds;

    /// Offers `best_split` every cut that might reach its floor, in ascending order. Gives the
    /// values on either side of the winner. Like `levels`, it may give up once the job has stopped,
    /// so check the job before trusting the result.
    fn sweep(&self, column: usize, best_split: &mut BestSplit<S>) -> Result<Option<Gap<f64>>>;

    /// Tallies the levels of a factor.
    fn levels(&self, column: usize, levels: &mut Levels);
}
