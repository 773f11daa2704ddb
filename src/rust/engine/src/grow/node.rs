//! The step that turns one node into a leaf or a split: search, place the rows, fit the children.

use super::column_sampler::ColumnSampler;
use super::passive_rows::PassiveRows;
use crate::criterion::Criterion;
use crate::data::{Item, Numbering, Predictors, Row};
use crate::runtime::{Job, Result};
use crate::search::{Request, Splits, SurrogateRequest};
use crate::settings::{Growth, Stop};
use crate::strategy::{Child, Strategy};
use crate::tree::{
    Branch, Fit, List, Partitioner, Placement, Report, Summary, Surrogate, Unplaced,
};

/// Under [`Stop::Gain`], a node stays whole if its risk is within this share of the root's risk
/// of the least gain.
const NEGLIGIBLE_RISK: f64 = 1e-6;

/// A node that is yet to be grown.
pub(super) struct Node<'r, State> {
    /// The items of positive weight.
    pub list: List<'r>,
    pub state: State,
    pub facts: Facts,
}

/// What is known of a node, whatever the strategy.
pub(super) struct Facts {
    pub fit: Fit,
    pub passive_rows: PassiveRows,
    pub depth: usize,
    /// A ceiling on the complexity of any subtree here.
    pub budget: f64,
    /// Seeds the node's draw of columns, which so does not depend on the order of growth.
    pub seed: u64,
}

/// Nodes in preorder.
#[derive(Default)]
pub(super) struct Grown {
    pub branches: Vec<Option<Branch>>,
    pub summaries: Vec<Summary>,
}

impl Grown {
    pub fn reserve(&mut self, nodes: usize) {
        self.branches.reserve(nodes);
        self.summaries.reserve(nodes);
    }

    pub fn append(&mut self, mut other: Grown) {
        self.branches.append(&mut other.branches);
        self.summaries.append(&mut other.summaries);
    }
}

/// What stays the same throughout one tree.
pub(super) struct Context<'a, C: Criterion> {
    pub data: &'a Predictors<'a>,
    pub growth: &'a Growth,
    pub criterion: &'a C,
    pub numbering: &'a Numbering,
    /// Per item.
    pub cases: &'a [C::Case],
    pub all_columns: &'a [usize],
    /// The risk of which the stopping rule's setting is a share.
    pub reference_risk: f64,
    /// Whether to find competitors and all surrogates, and report them.
    pub reports: bool,
    pub job: &'a Job,
}

/// Room to work in, which one node after another reuses.
pub(super) struct Scratch<'a> {
    partitioner: Partitioner<'a>,
    column_sampler: ColumnSampler,
}

impl<'a> Scratch<'a> {
    pub fn new(data: &'a Predictors<'a>) -> Self {
        Scratch { partitioner: Partitioner::new(data), column_sampler: ColumnSampler::default() }
    }
}

impl<C: Criterion> Context<'_, C> {
    /// Whether a node with this many rows of positive weight is to be searched.
    #[inline]
    pub fn is_open(&self, facts: &Facts, rows: usize) -> bool {
        let (growth, fit) = (self.growth, &facts.fit);
        let has_room = match growth.stop {
            Stop::Complexity(share) => fit.risk.min(facts.budget) > share * self.reference_risk,
            Stop::Gain(share) => fit.risk > (share + NEGLIGIBLE_RISK) * self.reference_risk,
            Stop::Pure => true,
        };
        has_room
            && !fit.pure
            && rows + facts.passive_rows.weightless().len() >= growth.min_split_rows
            && fit.weight >= growth.min_split_weight
            && (facts.depth < growth.max_depth || growth.probe_max_depth)
    }

    /// Appends the node to `grown`, and pushes its children, if it is split, the right one first.
    #[inline]
    pub fn expand<'r, S: Strategy<C>>(
        &self,
        strategy: &mut S,
        Scratch { partitioner, column_sampler }: &mut Scratch,
        node: Node<'r, S::State>,
        grown: &mut Grown,
        pending: &mut Vec<Node<'r, S::State>>,
    ) -> Result<()> {
        let Node { mut list, mut state, facts } = node;
        let mut seeds = [0; 2];
        let mut splits = Splits::default();
        if self.is_open(&facts, list.items.len()) {
            let mut columns = self.all_columns;
            if let Some(count) = self.growth.columns_per_node {
                (columns, seeds) = column_sampler.sample(self.all_columns, count, facts.seed);
            }
            splits = self.search(strategy, &mut state, list.items, &facts.fit, columns)?;
        }
        let mut summary = Summary {
            rows: list.items.len() + facts.passive_rows.weightless().len(),
            fit: facts.fit,
            gain: 0.0,
            stay_risk: 0.0,
            cut_short: !splits.candidates.is_empty() && facts.depth >= self.growth.max_depth,
            report: None,
        };
        if splits.candidates.is_empty() || summary.cut_short {
            grown.branches.push(None);
            grown.summaries.push(summary);
            return Ok(());
        }

        let mut passive_rows = facts.passive_rows;
        let (placement, surrogates) =
            self.place(strategy, partitioner, &mut state, &splits, &mut list, &mut passive_rows)?;
        let [left, right, staying] = placement.parts(list.items);
        let fits = self.fit_children(&summary.fit, [left, right], staying)?;
        summary.gain = splits.candidates[0].gain;
        if !staying.is_empty() {
            summary.stay_risk = self.risk_of(staying, &summary.fit)?;
        }

        let fallback = self.growth.unplaced.side(fits[0].weight, fits[1].weight);
        let [left_passive, right_passive] = passive_rows.into_sides(fallback);
        let budget = match self.growth.stop {
            Stop::Complexity(share) => {
                summary.fit.risk.min(facts.budget) - share * self.reference_risk
            }
            Stop::Gain(_) | Stop::Pure => facts.budget,
        };
        let depth = facts.depth + 1;
        let [left_fit, right_fit] = fits;
        let child = |fit, passive_rows, seed| Facts { fit, passive_rows, depth, budget, seed };
        let left_facts = child(left_fit, left_passive, seeds[0]);
        let right_facts = child(right_fit, right_passive, seeds[1]);
        let children = [(&*left, &left_facts), (&*right, &right_facts)].map(|(items, facts)| {
            Child { items, fit: &facts.fit, is_open: self.is_open(facts, items.len()) }
        });
        let [left_state, right_state] =
            strategy.divide(self.criterion, state, children, staying)?;

        let in_use = surrogates.iter().filter(|_| self.growth.use_surrogates);
        grown.branches.push(Some(Branch {
            primary: splits.candidates[0].split.clone(),
            surrogates: in_use.map(|surrogate| surrogate.split.clone()).collect(),
            fallback,
        }));
        summary.report = self.reports.then(|| {
            let candidates = splits.candidates.into_vec();
            Box::new(Report { candidates, surrogates })
        });
        grown.summaries.push(summary);

        let [left_spare, right_spare, _] = placement.parts(list.spare);
        let node = |items, spare, state, facts| Node { list: List { items, spare }, state, facts };
        pending.push(node(right, right_spare, right_state, right_facts));
        pending.push(node(left, left_spare, left_state, left_facts));
        Ok(())
    }

    /// Fits the two sides of a split. The larger one's fit may follow from the others.
    #[inline]
    fn fit_children(&self, whole: &Fit, sides: [&[Item]; 2], staying: &[Item]) -> Result<[Fit; 2]> {
        let fit = |items: &[Item]| {
            self.criterion.fit(items.iter().map(|&item| self.cases[item as usize]))
        };
        let smaller = usize::from(sides[1].len() < sides[0].len());
        let small = fit(sides[smaller])?;
        let rest = staying.is_empty().then(|| self.criterion.fit_rest(whole, &small)).flatten();
        let large = rest.map_or_else(|| fit(sides[1 - smaller]), Ok)?;
        Ok(if smaller == 0 { [small, large] } else { [large, small] })
    }

    /// Finds the node's best splits in `columns`.
    #[inline]
    fn search<S: Strategy<C>>(
        &self,
        strategy: &mut S,
        state: &mut S::State,
        items: &[Item],
        fit: &Fit,
        columns: &[usize],
    ) -> Result<Splits> {
        let competitors = if self.reports { self.growth.competitors } else { 0 };
        let request = Request {
            data: self.data,
            growth: self.growth,
            columns,
            places: competitors.saturating_add(1),
            least_gain: match self.growth.stop {
                Stop::Gain(share) => share * self.reference_risk,
                Stop::Complexity(_) | Stop::Pure => f64::NEG_INFINITY,
            },
            job: self.job,
        };
        strategy.splits(self.criterion, state, items, fit, &request)
    }

    /// Partitions the node's rows by the primary split, its surrogates and the fallback.
    #[inline]
    fn place<S: Strategy<C>>(
        &self,
        strategy: &mut S,
        partitioner: &mut Partitioner,
        state: &mut S::State,
        splits: &Splits,
        list: &mut List,
        passive_rows: &mut PassiveRows,
    ) -> Result<(Placement, Vec<Surrogate>)> {
        let (growth, primary) = (self.growth, &splits.candidates[0].split);
        let parted = splits
            .cut_position
            .and_then(|cut_position| strategy.part_at(state, cut_position, list));
        let mut placement = parted.unwrap_or_default();
        if parted.is_none() {
            partitioner.place(primary, list, &mut placement, &strategy.source());
        }
        passive_rows.place(partitioner, primary);

        let unplaced = &list.items[placement.placed()..];
        let all_placed = unplaced.is_empty() && passive_rows.are_placed();
        let mut surrogates = Vec::new();
        if growth.surrogates > 0 && (self.reports || (growth.use_surrogates && !all_placed)) {
            let unplaced = unplaced.iter().map(|&item| self.numbering.row(item));
            let request = SurrogateRequest {
                data: self.data,
                growth,
                columns: self.all_columns,
                primary: primary.column,
                non_voters: &Vec::from_iter(
                    unplaced.chain(passive_rows.weightless().iter().copied()),
                ),
                job: self.job,
            };
            surrogates =
                strategy.surrogates(self.criterion, state, list.items, placement, &request)?;
        }
        for surrogate in surrogates.iter_mut().filter(|_| growth.use_surrogates) {
            let split = &surrogate.split;
            surrogate.placed = passive_rows.place(partitioner, split)
                + partitioner.place(split, list, &mut placement, &strategy.source());
        }

        if placement.placed() < list.items.len() && growth.unplaced != Unplaced::Stay {
            let weight = |&item: &Item| self.criterion.weight(self.cases[item as usize]);
            let [left, right, _] =
                placement.parts(list.items).map(|items| items.iter().map(weight).sum());
            if let Some(side) = growth.unplaced.side(left, right) {
                placement.send_rest(list.items, side);
            }
        }
        Ok((placement, surrogates))
    }

    /// The weighted loss of some of a node's rows under its fit.
    fn risk_of(&self, items: &[Item], fit: &Fit) -> Result<f64> {
        let rows: Vec<Row> = items.iter().map(|&item| self.numbering.row(item)).collect();
        let losses = self.criterion.losses(&rows, &fit.value)?;
        let weights = rows.iter().map(|&row| self.criterion.weights().get(row));
        Ok(weights.zip(losses).map(|(weight, loss)| weight * loss).sum())
    }
}
