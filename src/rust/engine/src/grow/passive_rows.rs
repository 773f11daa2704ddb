//! Rows that go along with a node's split, and have no say in it.

use crate::data::Row;
use crate::tree::{List, Partitioner, Placement, Side, Split};

struct Group {
    rows: Vec<Row>,
    spare: Vec<Row>,
    placement: Placement,
}

impl Group {
    fn place(&mut self, partitioner: &mut Partitioner, split: &Split) -> usize {
        self.spare.resize(self.rows.len(), 0);
        let mut list = List { items: &mut self.rows, spare: &mut self.spare };
        partitioner.place(split, &mut list, &mut self.placement, &partitioner.data())
    }

    fn into_sides(mut self, fallback: Option<Side>) -> [Vec<Row>; 2] {
        if let Some(side) = fallback {
            self.placement.send_rest(&mut self.rows, side);
        }
        let [left, right, _] = self.placement.parts(&mut self.rows);
        [left.to_vec(), right.to_vec()]
    }
}

/// A node's weightless rows and its held-out rows. Most nodes have neither, and then cost nothing.
#[derive(Default)]
pub(super) struct PassiveRows(Option<Box<[Group; 2]>>);

impl PassiveRows {
    /// `weightless` rows count towards the node's size. `held_out` rows will be predicted, and are
    /// followed to learn where surrogates are needed.
    pub fn new(weightless: Vec<Row>, held_out: Vec<Row>) -> Self {
        let group = |rows| Group { rows, spare: Vec::new(), placement: Placement::default() };
        let are_any = !weightless.is_empty() || !held_out.is_empty();
        PassiveRows(are_any.then(|| Box::new([weightless, held_out].map(group))))
    }

    #[inline(always)]
    pub fn weightless(&self) -> &[Row] {
        self.0.as_ref().map_or(&[], |groups| &groups[0].rows)
    }

    /// Applies `split` to the unplaced rows, and says how many weightless ones it placed.
    #[inline(always)]
    pub fn place(&mut self, partitioner: &mut Partitioner, split: &Split) -> usize {
        self.0.as_deref_mut().map_or(0, |[weightless, held_out]| {
            held_out.place(partitioner, split);
            weightless.place(partitioner, split)
        })
    }

    #[inline(always)]
    pub fn are_placed(&self) -> bool {
        let is_placed = |group: &Group| group.placement.placed() == group.rows.len();
        self.0.as_ref().is_none_or(|groups| groups.iter().all(is_placed))
    }

    /// The children's passive_rows, once the unplaced rows have taken the `fallback`.
    #[inline(always)]
    pub fn into_sides(self, fallback: Option<Side>) -> [PassiveRows; 2] {
        let Some(groups) = self.0 else { return Default::default() };
        let [[left, right], [held_left, held_right]] = groups.map(|rows| rows.into_sides(fallback));
        [PassiveRows::new(left, held_left), PassiveRows::new(right, held_right)]
    }
}
