//! Finds the competitors and surrogates of a finished tree's splits.
//!
//! They cost several times what the primary splits do, and pruning drops most nodes.

use super::passive_rows::PassivePlacement;
use super::{PassiveRows, Splitter};
use crate::data::RowSet;
use crate::runtime::{Result, try_collect};
use crate::search::Request;
use crate::strategy::{NodeView, Path, Strategy};
use crate::tree::{Branch, Model, Placement, Report, Side, Tree, ValueRange};

impl<S: Strategy> Splitter<'_, S> {
    /// Completes the reports of a tree that was grown on these rows with [`super::Detail::Primary`].
    pub fn complete_reports(
        &self,
        model: &Model,
        rows: &RowSet,
        passive: &PassiveRows,
    ) -> Result<Model> {
        let mut reports =
            self.reports_below(model, 0, (Path::ROOT, ValueRange::ANY), rows, passive)?.into_iter();
        let mut branches = try_collect(model.tree.branches().iter().cloned())?;
        let mut nodes = try_collect(model.nodes.iter().cloned())?;
        for (branch, summary) in branches.iter_mut().zip(&mut nodes) {
            if let Some(branch) = branch {
                let report = reports.next().expect("each branch has a report");
                branch.surrogates = self.in_use(&report.surrogates);
                summary.report = Some(Box::new(report));
            }
        }
        Ok(Model { tree: Tree::from_preorder(branches).expect("the shape is the same"), nodes })
    }

    /// The reports of a subtree's inner nodes, in preorder. No node waits for another's.
    fn reports_below(
        &self,
        model: &Model,
        node: usize,
        (path, range): (Path, ValueRange),
        rows: &RowSet,
        passive: &PassiveRows,
    ) -> Result<Vec<Report>> {
        let (Some(branch), Some(children)) =
            (&model.tree.branches()[node], model.tree.children(node))
        else {
            return Ok(Vec::new());
        };
        let summary = &model.nodes[node];
        let begun = summary.report.as_deref().expect("the primary split was reported");
        let view = NodeView { rows, fit: &summary.fit, path };
        let (mut placement, mut passive_placement) =
            (Placement::new(rows), PassivePlacement::new(passive));
        placement.apply(&branch.primary, self.bins);
        let (sides, unplaced) = (placement.sides(), placement.unplaced());

        let is_parallel = self.plan.is_parallel(rows.len());
        let own =
            || self.complete_report(begun, view, range, &sides, &unplaced, &passive.weightless);
        let below = || {
            let Branch { primary, surrogates, fallback } = branch;
            for split in std::iter::once(primary).chain(surrogates) {
                placement.apply(split, self.bins);
                passive_placement.apply(split, self.bins);
            }
            fallback.inspect(|&side| placement.send_rest(side));
            let final_sides = (!unplaced.is_empty()).then(|| placement.sides());
            let sides = final_sides.as_ref().unwrap_or(&sides);
            let passive = passive_placement.into_sides(*fallback);
            let ranges = self.child_ranges(range, primary, children.map(|at| &model.nodes[at].fit));
            let child = |side: Side| {
                let at = side as usize;
                let place = (path.child(side), ranges[at]);
                self.reports_below(model, children[at], place, &sides[at], &passive[at])
            };
            self.job.join_if(is_parallel, || child(Side::Left), || child(Side::Right))
        };
        let (own, (left, right)) = self.job.join_if(is_parallel, own, below);
        Ok(std::iter::once(own?).chain(left?).chain(right?).collect())
    }

    fn complete_report(
        &self,
        begun: &Report,
        node: NodeView,
        range: ValueRange,
        sides: &[RowSet; 2],
        unplaced: &RowSet,
        weightless: &RowSet,
    ) -> Result<Report> {
        let primary = &begun.candidates[0];
        let competitors = || -> Result<_> {
            let places = self.growth.competitors;
            if places == 0 {
                return Ok(Default::default());
            }
            let except = Some(primary.split.column);
            let request = Request { except, places, range, ..self.request() };
            let search = || self.strategy.splits(&mut S::State::default(), node, &request);
            Ok(self.job.phase("competitors", search)?.candidates)
        };
        let surrogates = || {
            // Those that place any row were found as the tree grew.
            if !begun.surrogates.is_empty() {
                return Ok(begun.surrogates.clone());
            }
            let non_voters = Vec::from_iter(unplaced.iter().chain(weightless.iter()));
            let request =
                self.surrogate_request(&primary.split, &non_voters, self.growth.surrogates);
            self.surrogates(
                &mut S::State::default(),
                node,
                &primary.split,
                sides,
                unplaced,
                &request,
            )
        };
        let (competitors, surrogates) =
            self.job.join_if(self.plan.is_parallel(node.rows.len()), competitors, surrogates);
        let candidates = std::iter::once(primary.clone()).chain(competitors?).collect();
        Ok(Report { candidates, surrogates: surrogates? })
    }
}
