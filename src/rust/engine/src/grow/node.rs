//! The step that turns one node into a leaf or a split: search, place the rows, fit the children.

use super::deck::Deck;
use crate::criterion::Criterion;
use crate::numbering::{Item, Numbering};
use crate::partition::{List, Partitioner, Placement};
use crate::search::{Candidates, Imitation, Request};
use crate::strategy::{Child, Strategy};
use crate::{
    Branch, Fit, Growth, Job, Predictors, Report, Result, Row, Side, Split, Stop, Summary,
    Surrogate, Unplaced,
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
    /// Training rows that count towards the node's size but weigh nothing.
    pub weightless: Vec<Row>,
    /// Rows that will be predicted. They are followed to learn where surrogates are needed.
    pub held_out: Vec<Row>,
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
pub(super) struct Tools<'a> {
    partitioner: Partitioner<'a>,
    deck: Deck,
}

impl<'a> Tools<'a> {
    pub fn new(data: &'a Predictors<'a>) -> Self {
        Tools { partitioner: Partitioner::new(data), deck: Deck::default() }
    }
}

/// Rows that go along with a split and have no say in it.
struct Followers {
    rows: Vec<Row>,
    spare: Vec<Row>,
    placement: Placement,
}

impl Followers {
    fn new(rows: Vec<Row>) -> Self {
        Followers { spare: vec![0; rows.len()], rows, placement: Placement::default() }
    }

    #[inline]
    fn place(&mut self, partitioner: &mut Partitioner, split: &Split) -> usize {
        let mut list = List { items: &mut self.rows, spare: &mut self.spare };
        partitioner.place(split, &mut list, &mut self.placement, &partitioner.data())
    }

    fn are_placed(&self) -> bool {
        self.placement.placed() == self.rows.len()
    }

    #[inline]
    fn into_sides(mut self, fallback: Option<Side>) -> [Vec<Row>; 2] {
        if let Some(side) = fallback {
            self.placement.send_rest(&mut self.rows, side);
        }
        let [left, right, _] = self.placement.parts(&mut self.rows);
        [left.to_vec(), right.to_vec()]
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
            && rows + facts.weightless.len() >= growth.min_split_rows
            && fit.weight >= growth.min_split_weight
            && (facts.depth < growth.max_depth || growth.probe_max_depth)
    }

    /// Appends the node to `grown`, and gives its children if it is split.
    #[inline]
    pub fn expand<'r, S: Strategy<C>>(
        &self,
        strategy: &mut S,
        Tools { partitioner, deck }: &mut Tools,
        node: Node<'r, S::State>,
        grown: &mut Grown,
    ) -> Result<Option<[Node<'r, S::State>; 2]>> {
        let Node { mut list, mut state, facts } = node;
        let mut seeds = [0; 2];
        let mut candidates = Candidates::new();
        if self.is_open(&facts, list.items.len()) {
            let mut columns = self.all_columns;
            if let Some(count) = self.growth.columns_per_node {
                (columns, seeds) = deck.deal(self.all_columns, count, facts.seed);
            }
            candidates = self.search(strategy, &mut state, list.items, &facts.fit, columns)?;
        }
        let mut summary = Summary {
            rows: list.items.len() + facts.weightless.len(),
            fit: facts.fit,
            gain: 0.0,
            stay_risk: 0.0,
            cut_short: !candidates.is_empty() && facts.depth >= self.growth.max_depth,
            report: None,
        };
        if candidates.is_empty() || summary.cut_short {
            grown.branches.push(None);
            grown.summaries.push(summary);
            return Ok(None);
        }

        let primary = &candidates[0].split;
        let mut followers = [facts.weightless, facts.held_out].map(Followers::new);
        let (placement, surrogates) =
            self.place(strategy, partitioner, &state, primary, &mut list, &mut followers)?;
        let [left, right, staying] = placement.parts(list.items);
        let fit = |items: &[Item]| {
            let cases = items.iter().map(|&item| self.cases[item as usize]);
            self.criterion.fit(cases)
        };
        let fits = [fit(left)?, fit(right)?];
        summary.gain = candidates[0].gain;
        if !staying.is_empty() {
            summary.stay_risk = self.risk_of(staying, &summary.fit)?;
        }

        let fallback = self.growth.unplaced.side(fits[0].weight, fits[1].weight);
        let [mut weightless, mut held_out] = followers.map(|rows| rows.into_sides(fallback));
        let budget = match self.growth.stop {
            Stop::Complexity(share) => {
                summary.fit.risk.min(facts.budget) - share * self.reference_risk
            }
            Stop::Gain(_) | Stop::Pure => facts.budget,
        };
        let mut child = |side: usize, fit| Facts {
            fit,
            weightless: std::mem::take(&mut weightless[side]),
            held_out: std::mem::take(&mut held_out[side]),
            depth: facts.depth + 1,
            budget,
            seed: seeds[side],
        };
        let [left_fit, right_fit] = fits;
        let (left_facts, right_facts) = (child(0, left_fit), child(1, right_fit));
        let children = [(&*left, &left_facts), (&*right, &right_facts)].map(|(items, facts)| {
            Child { items, fit: &facts.fit, is_open: self.is_open(facts, items.len()) }
        });
        let [left_state, right_state] =
            strategy.divide(self.criterion, state, children, staying)?;

        let in_use = surrogates.iter().filter(|_| self.growth.use_surrogates);
        grown.branches.push(Some(Branch {
            primary: primary.clone(),
            surrogates: in_use.map(|surrogate| surrogate.split.clone()).collect(),
            fallback,
        }));
        summary.report = self.reports.then(|| {
            let candidates = candidates.into_vec();
            Box::new(Report { candidates, surrogates })
        });
        grown.summaries.push(summary);

        let [left_spare, right_spare, _] = placement.parts(list.spare);
        let node = |items, spare, state, facts| Node { list: List { items, spare }, state, facts };
        Ok(Some([
            node(left, left_spare, left_state, left_facts),
            node(right, right_spare, right_state, right_facts),
        ]))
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
    ) -> Result<Candidates> {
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
        state: &S::State,
        primary: &Split,
        list: &mut List,
        [weightless, held_out]: &mut [Followers; 2],
    ) -> Result<(Placement, Vec<Surrogate>)> {
        let growth = self.growth;
        let mut placement = Placement::default();
        partitioner.place(primary, list, &mut placement, &strategy.source());
        weightless.place(partitioner, primary);
        held_out.place(partitioner, primary);

        let unplaced = &list.items[placement.placed()..];
        let all_placed = unplaced.is_empty() && weightless.are_placed() && held_out.are_placed();
        let mut surrogates = Vec::new();
        if growth.surrogates > 0 && (self.reports || (growth.use_surrogates && !all_placed)) {
            let unplaced = unplaced.iter().map(|&item| self.numbering.row(item));
            let imitation = Imitation {
                data: self.data,
                growth,
                columns: self.all_columns,
                primary: primary.column,
                bystanders: &Vec::from_iter(unplaced.chain(weightless.rows.iter().copied())),
                job: self.job,
            };
            surrogates =
                strategy.surrogates(self.criterion, state, list.items, placement, &imitation)?;
        }
        for surrogate in surrogates.iter_mut().filter(|_| growth.use_surrogates) {
            let split = &surrogate.split;
            held_out.place(partitioner, split);
            surrogate.placed = weightless.place(partitioner, split)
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
