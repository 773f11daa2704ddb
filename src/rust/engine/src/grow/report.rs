//! Finds the competitors and surrogates of a finished tree's splits.
//!
//! They cost several times what the primary splits do, and pruning drops most nodes.

use super::Splitter;
use crate::data::RowSet;
use crate::runtime::{Result, try_collect};
use crate::search::Request;
use crate::strategy::{NodeView, Path, Strategy};
use crate::tree::{Model, Placement, Report, Side, Tree, ValueRange};

impl<S: Strategy> Splitter<'_, S> {
    /// Completes the reports of a tree that was grown on these rows with [`super::Detail::Primary`].
    pub fn complete_reports(
        &self,
        model: &Model,
        rows: &RowSet,
        weightless: &RowSet,
    ) -> Result<Model> {
        let mut reports = self
            .reports_below(model, 0, (Path::ROOT, ValueRange::ANY), rows, weightless)?
            .into_iter();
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
        weightless: &RowSet,
    ) -> Result<Vec<Report>> {
        let (Some(branch), Some(children)) =
            (&model.tree.branches()[node], model.tree.children(node))
        else {
            return Ok(Vec::new());
        };
        let summary = &model.nodes[node];
        let begun = summary.report.as_deref().expect("the primary split was reported");
        let view = NodeView { rows, fit: &summary.fit, path };
        let place = |rows| Placement::new(rows, &branch.primary, self.bins);
        let votes = place(rows);

        let is_parallel = self.plan.is_parallel(rows.len());
        let own = || self.complete_report(begun, view, range, &votes, weightless);
        let below = || {
            let final_sides =
                (!votes.is_complete()).then(|| votes.clone().finish(branch, self.bins));
            let sides = final_sides.as_ref().unwrap_or(&votes.sides);
            let weightless = place(weightless).finish(branch, self.bins);
            let ranges =
                self.child_ranges(range, &branch.primary, children.map(|at| &model.nodes[at].fit));
            let child = |side: Side| {
                let at = side as usize;
                let place = (path.child(side), ranges[at]);
                self.reports_below(model, children[at], place, &sides[at], &weightless[at])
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
        votes: &Placement,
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
            self.all_surrogates(node, &primary.split, votes, weightless)
        };
        let (competitors, surrogates) =
            self.job.join_if(self.plan.is_parallel(node.rows.len()), competitors, surrogates);
        let candidates = std::iter::once(primary.clone()).chain(competitors?).collect();
        Ok(Report { candidates, surrogates: surrogates? })
    }
}
