//! How much each column contributes to a tree.

/// Per column, its credit so far; `None` until it earns any.
#[derive(Debug, Clone, PartialEq)]
pub struct Importance(pub Vec<Option<f64>>);

impl Importance {
    /// Credits a split's `gain` to its column, and to each surrogate's column by its adjusted
    /// agreement.
    pub fn credit(
        &mut self,
        column: usize,
        gain: f64,
        surrogates: impl Iterator<Item = (usize, f64)>,
    ) {
        for (column, share) in std::iter::once((column, 1.0)).chain(surrogates) {
            *self.0[column].get_or_insert(0.0) += gain * share;
        }
    }
}
