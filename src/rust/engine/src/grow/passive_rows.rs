//! Rows that go along with a node's split, and have no say in it.

use crate::data::{Bins, RowSet};
use crate::tree::{Placement, Side, Split};

#[derive(Debug, Clone, Default)]
pub(crate) struct PassiveRows {
    /// Training rows that weigh nothing. They count towards a node's size.
    pub weightless: RowSet,
    /// Rows that the tree will predict. They are followed to learn where surrogates are needed.
    pub held_out: RowSet,
}

/// Where a node's passive rows have been sent so far.
pub(super) struct PassivePlacement<'a> {
    pub weightless: Placement<'a>,
    held_out: Placement<'a>,
}

impl<'a> PassivePlacement<'a> {
    pub fn new(rows: &'a PassiveRows) -> Self {
        let [weightless, held_out] = [&rows.weightless, &rows.held_out].map(Placement::new);
        PassivePlacement { weightless, held_out }
    }

    pub fn apply(&mut self, split: &Split, bins: &Bins) {
        self.weightless.apply(split, bins);
        self.held_out.apply(split, bins);
    }

    pub fn is_complete(&self) -> bool {
        self.weightless.is_complete() && self.held_out.is_complete()
    }

    /// The children's passive rows, once the unplaced ones have taken the `fallback`.
    pub fn into_sides(self, fallback: Option<Side>) -> [PassiveRows; 2] {
        let [[left, right], [held_left, held_right]] =
            [self.weightless, self.held_out].map(|mut rows| {
                fallback.inspect(|&side| rows.send_rest(side));
                rows.sides()
            });
        [(left, held_left), (right, held_right)]
            .map(|(weightless, held_out)| PassiveRows { weightless, held_out })
    }
}
