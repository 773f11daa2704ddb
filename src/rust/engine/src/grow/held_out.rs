//! Finds the surrogates that a fold's tree needs for its held-out rows alone.
//!
//! They are few, and most nodes are pruned, so they are not sought while the tree grows.

use std::cell::LazyCell;

use super::{Sample, Splitter};
use crate::data::RowSet;
use crate::runtime::Result;
use crate::strategy::{NodeView, Path, Strategy};
use crate::tree::{Model, Placement, Side, Split};

/// Gives a node's training rows: those that have weight, and the others. Few nodes ask.
type Training<'a> = &'a dyn Fn() -> [&'a RowSet; 2];

/// Per node that needs them, all its surrogates.
type Found = Vec<(usize, Box<[Split]>)>;

impl<S: Strategy> Splitter<'_, S> {
    /// Completes any pruning of the tree that was grown on `sample`.
    pub fn serve_held_out(&self, model: &mut Model, sample: &Sample) -> Result<()> {
        let (mut found, training) = (Found::new(), || [&sample.rows, &sample.weightless]);
        self.serve(model, (0, Path::ROOT), &sample.held_out, &training, &mut found)?;
        found.into_iter().for_each(|(node, splits)| model.tree.set_surrogates(node, splits));
        Ok(())
    }

    fn serve(
        &self,
        model: &Model,
        (node, path): (usize, Path),
        held_out: &RowSet,
        training: Training,
        found: &mut Found,
    ) -> Result<()> {
        let (Some(branch), Some(children), false) =
            (&model.tree.branches()[node], model.tree.children(node), held_out.is_empty())
        else {
            return Ok(());
        };
        let place = |rows| Placement::new(rows, &branch.primary, self.bins);
        let mut placement = place(held_out);
        branch.surrogates.iter().for_each(|split| placement.apply(split, self.bins));
        // The training rows took either all surrogates or, at most, the best one.
        if !placement.is_complete() && branch.surrogates.len() < self.growth.surrogates.min(2) {
            let [rows, weightless] = training();
            let view = NodeView { rows, fit: &model.nodes[node].fit, path };
            let all = self.in_use(&self.all_surrogates(
                view,
                &branch.primary,
                &place(rows),
                weightless,
            )?);
            all.iter().for_each(|split| placement.apply(split, self.bins));
            found.push((node, all));
        }
        placement.send_rest(branch.fallback);

        let below = LazyCell::new(|| training().map(|rows| place(rows).finish(branch, self.bins)));
        for side in [Side::Left, Side::Right] {
            let (at, below) = (side as usize, &below);
            let training = || below.each_ref().map(|sides| &sides[at]);
            self.serve(
                model,
                (children[at], path.child(side)),
                &placement.sides[at],
                &training,
                found,
            )?;
        }
        Ok(())
    }
}
