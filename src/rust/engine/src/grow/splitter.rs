//! The two steps of growth: finding a node's split, and applying it.

use super::{Inner, Node};
use crate::criterion::Criterion;
use crate::data::{Bins, RowSet};
use crate::runtime::{Job, Result};
use crate::search::{Request, Splits, SurrogateRequest};
use crate::settings::Growth;
use crate::strategy::{NodeView, Path, Plan, Strategy};
use crate::tree::{
    Branch, Fit, Placement, Report, Side, Split, Summary, Surrogate, Unplaced, ValueRange,
};

/// How much is learnt about each split as the tree grows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    /// What prediction needs. Fits may come from tallies, and differ by rounding.
    #[default]
    Routing,
    /// Also a report of the primary split, and of any surrogates that had to be found.
    Primary,
    /// Also its competitors, and all surrogates.
    Full,
}

/// What stays the same throughout one tree. It may be shared between threads.
pub(crate) struct Splitter<'a, S> {
    pub strategy: S,
    pub bins: &'a Bins<'a>,
    pub growth: &'a Growth,
    pub plan: Plan,
    /// The columns to search.
    pub columns: &'a [usize],
    /// The risk of which the stopping rule's setting is a share.
    pub reference_risk: f64,
    pub detail: Detail,
    /// That of the tree's [`super::Sample`].
    pub least_pruning: f64,
    /// Whether every column's gain is over all of a node's rows, and undivided by a cost.
    pub gains_cover_all_rows: bool,
    pub job: &'a Job,
}

impl<S: Strategy> Splitter<'_, S> {
    pub fn root(&self, rows: RowSet, weightless: RowSet) -> Result<Node<S::State>> {
        let (state, fit) = self.strategy.root(&rows)?;
        let fit =
            fit.filter(|_| self.detail == Detail::Routing).map_or_else(|| self.fit(&rows), Ok)?;
        let (budget, path, range) = (fit.risk, Path::ROOT, ValueRange::ANY);
        Ok(Node { rows, weightless, fit, depth: 0, path, budget, least_surplus: 0.0, range, state })
    }

    /// Finds a node's best splits, best first; none if it is to be a leaf. The node keeps what the
    /// search built, and is otherwise unchanged.
    pub fn find(&self, node: &mut Node<S::State>) -> Result<Splits> {
        if !self.is_open(node) {
            return Ok(Splits::default());
        }
        let competitors = if self.detail == Detail::Full { self.growth.competitors } else { 0 };
        let request = Request {
            places: competitors.saturating_add(1),
            least_gain: self.least_gain(node),
            range: node.range,
            ..self.request()
        };
        let view = NodeView { rows: &node.rows, fit: &node.fit, path: node.path };
        let search = || self.strategy.splits(&mut node.state, view, &request);
        let best = self.job.phase("search", search)?;
        if self.growth.trends.is_some() { self.confirm(node, best, request) } else { Ok(best) }
    }

    /// The request for the one best split.
    pub fn request(&self) -> Request<'_> {
        Request {
            data: self.bins.data,
            growth: self.growth,
            columns: self.columns,
            except: None,
            places: 1,
            least_gain: f64::NEG_INFINITY,
            range: ValueRange::ANY,
            job: self.job,
        }
    }

    /// Splits a node by the first of `splits`, which must send rows to both sides.
    pub fn apply(
        &self,
        node: Node<S::State>,
        splits: Splits,
    ) -> Result<(Inner, [Node<S::State>; 2])> {
        self.job.phase("partition", || self.divide(node, splits))
    }

    fn divide(
        &self,
        mut node: Node<S::State>,
        splits: Splits,
    ) -> Result<(Inner, [Node<S::State>; 2])> {
        let (growth, primary) = (self.growth, &splits.candidates[0].split);
        let mut state = std::mem::take(&mut node.state);
        let place = |rows| Placement::new(rows, primary, self.bins);
        let (mut placement, mut weightless) = (place(&node.rows), place(&node.weightless));
        let is_complete = placement.is_complete();

        let mut surrogates = Vec::new();
        let are_needed = growth.use_surrogates && !(is_complete && weightless.is_complete());
        if are_needed || self.detail == Detail::Full {
            // Where nothing is reported, the best surrogate alone may place every row.
            let tries_one = self.detail == Detail::Routing
                && self.plan.seldom_lacks_values
                && growth.surrogates > 1;
            // Surrogates move no row of a placement that is complete.
            let copy = (!is_complete).then(|| placement.clone());
            for places in tries_one.then_some(1).into_iter().chain([growth.surrogates]) {
                surrogates = self.surrogates(
                    &mut state,
                    node.view(),
                    primary,
                    (copy.as_ref().unwrap_or(&placement), &node.weightless),
                    places,
                )?;
                for surrogate in surrogates.iter_mut().filter(|_| growth.use_surrogates) {
                    let before = placement.unplaced.len() + weightless.unplaced.len();
                    placement.apply(&surrogate.split, self.bins);
                    weightless.apply(&surrogate.split, self.bins);
                    surrogate.placed =
                        before - placement.unplaced.len() - weightless.unplaced.len();
                }
                if (placement.is_complete() && weightless.is_complete())
                    || (surrogates.is_empty() && growth.trends.is_none())
                {
                    break;
                }
            }
        }
        if !placement.is_complete() && growth.unplaced != Unplaced::Stay {
            let weights = self.strategy.criterion().weights();
            let [left, right] = placement.sides.each_ref().map(|rows| weights.total(rows));
            placement.send_rest(growth.unplaced.side(left, right));
        }
        let mut fits = [None, None];
        if placement.is_complete() && self.detail == Detail::Routing {
            let part = splits.best_part.as_ref().filter(|_| is_complete);
            fits = self.strategy.side_fits(&state, &placement.sides, part);
        }
        let Placement { sides, unplaced: staying } = placement;
        let fits = self.job.phase("fits", || self.fit_sides(&node.fit, &sides, fits, &staying))?;
        let stay_risk = self.risk_of(&staying, &node.fit)?;

        let fallback = growth.unplaced.side(fits[0].weight, fits[1].weight);
        let fall = node.fit.risk - fits[0].risk - fits[1].risk - stay_risk;
        let ranges = self.child_ranges(node.range, primary, fits.each_ref());
        weightless.send_rest(fallback);
        let mut parts = sides.into_iter().zip(weightless.sides).zip(fits);
        let mut children = [Side::Left, Side::Right].map(|side| {
            let ((rows, weightless), fit) = parts.next().expect("there are two sides");
            let (depth, path, state) = (node.depth + 1, node.path.child(side), S::State::default());
            let (budget, range) = (node.budget, ranges[side as usize]);
            Node { rows, weightless, fit, depth, path, budget, least_surplus: 0.0, range, state }
        });
        self.limit(&node, fall, &mut children);
        let are_open = children.each_ref().map(|child| self.is_open(child));
        let views = children.each_ref().map(Node::view);
        [children[0].state, children[1].state] = self
            .job
            .phase("histograms", || self.strategy.divide(state, views, are_open, &staying))?;

        let branch =
            Branch { primary: primary.clone(), surrogates: self.in_use(&surrogates), fallback };
        let summary = Summary {
            gain: splits.candidates[0].gain,
            stay_risk,
            report: (self.detail != Detail::Routing)
                .then(|| Box::new(Report { candidates: splits.candidates.into_vec(), surrogates })),
            ..node.into_leaf().summary
        };
        Ok((Inner { branch, summary }, children))
    }

    /// The best surrogates of a `primary` split, given where it sent a node's rows, and the node's
    /// weightless rows.
    fn surrogates(
        &self,
        state: &mut S::State,
        node: NodeView,
        primary: &Split,
        (Placement { sides, unplaced }, weightless): (&Placement, &RowSet),
        places: usize,
    ) -> Result<Vec<Surrogate>> {
        if places == 0 {
            return Ok(Vec::new());
        }
        let Splitter { bins, growth, columns, job, .. } = *self;
        let request = SurrogateRequest {
            bins,
            growth,
            columns,
            places,
            primary: primary.column,
            non_voters: [unplaced, weightless],
            job,
        };
        let search = || self.strategy.surrogates(state, node, sides, unplaced, &request);
        let mut surrogates = job.phase("surrogates", search)?;
        self.drop_unsafe_surrogates(primary, &mut surrogates);
        Ok(surrogates)
    }

    /// The same for a node of a finished tree.
    pub(super) fn all_surrogates(
        &self,
        node: NodeView,
        primary: &Split,
        votes: &Placement,
        weightless: &RowSet,
    ) -> Result<Vec<Surrogate>> {
        self.surrogates(
            &mut S::State::default(),
            node,
            primary,
            (votes, weightless),
            self.growth.surrogates,
        )
    }

    /// The splits of those `surrogates` that place rows.
    pub(super) fn in_use(&self, surrogates: &[Surrogate]) -> Box<[Split]> {
        let in_use = surrogates.iter().filter(|_| self.growth.use_surrogates);
        in_use.map(|surrogate| surrogate.split.clone()).collect()
    }

    fn fit(&self, rows: &RowSet) -> Result<Fit> {
        self.strategy.criterion().fit(rows, self.job)
    }

    /// Completes the `known` fits to the two sides. The larger one's may follow from the others.
    fn fit_sides(
        &self,
        whole: &Fit,
        sides: &[RowSet; 2],
        mut known: [Option<Fit>; 2],
        staying: &RowSet,
    ) -> Result<[Fit; 2]> {
        let smaller = usize::from(sides[1].len() < sides[0].len());
        let small = known[smaller].take().map_or_else(|| self.fit(&sides[smaller]), Ok)?;
        let rest =
            || self.strategy.criterion().fit_rest(whole, &small).filter(|_| staying.is_empty());
        let large = known[1 - smaller].take().or_else(rest);
        let large = large.map_or_else(|| self.fit(&sides[1 - smaller]), Ok)?;
        Ok(if smaller == 0 { [small, large] } else { [large, small] })
    }

    /// The weighted loss of some of a node's rows under its fit.
    fn risk_of(&self, rows: &RowSet, fit: &Fit) -> Result<f64> {
        if rows.is_empty() {
            return Ok(0.0);
        }
        let (criterion, rows) = (self.strategy.criterion(), rows.to_vec());
        let losses = criterion.losses(&rows, &fit.value)?;
        Ok(rows.iter().zip(losses).map(|(&row, loss)| criterion.weights().get(row) * loss).sum())
    }
}
