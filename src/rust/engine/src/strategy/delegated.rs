//! Asks a user's function to judge the splits of each column.

use std::sync::Mutex;

use super::binned::find_surrogates;
use super::{NodeView, Plan, Strategy};
use crate::criterion::{Custom, Goodness};
use crate::data::{Bins, Row, RowSet, Scale, sorted};
use crate::runtime::{Result, require};
use crate::search::{Candidates, Request, Splits, SurrogateRequest};
use crate::tree::{Candidate, Rule, Side, Split, Surrogate};

/// Goodness under this share of the best so far in the tree is rounding noise, as in `rpart()`.
const NOISE: f64 = 1e-10;

pub(crate) struct Delegated<'a> {
    criterion: Custom<'a>,
    bins: &'a Bins<'a>,
    plan: Plan,
    largest_goodness: Mutex<f64>,
}

impl<'a> Delegated<'a> {
    pub fn new(criterion: Custom<'a>, bins: &'a Bins<'a>, plan: Plan) -> Self {
        Delegated { criterion, bins, plan, largest_goodness: Mutex::new(0.0) }
    }
}

impl<'a> Strategy for Delegated<'a> {
    type Criterion = Custom<'a>;
    type State = ();
    const IS_BUILT_IN: bool = false;

    fn criterion(&self) -> &Custom<'a> {
        &self.criterion
    }

    fn splits(&self, (): &mut (), node: NodeView, request: &Request) -> Result<Splits> {
        let (rows, mut candidates) = (node.rows.to_vec(), Candidates::new());
        for &column in request.columns.iter().filter(|&&column| request.except != Some(column)) {
            let Some(mut candidate) = ask(&self.criterion, &rows, column, request)? else {
                continue;
            };
            let mut largest =
                self.largest_goodness.lock().expect("nothing panics while it is held");
            *largest = largest.max(candidate.gain);
            if candidate.gain > NOISE * *largest {
                candidate.gain /= request.growth.costs.as_ref().map_or(1.0, |costs| costs[column]);
                candidates.push(candidate);
            }
        }
        candidates.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        candidates.truncate(request.places);
        Ok(Splits { candidates, best_part: None })
    }

    fn surrogates(
        &self,
        (): &mut (),
        node: NodeView,
        sides: &[RowSet; 2],
        _: &RowSet,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>> {
        find_surrogates(self.bins, self.plan, self.criterion.weights, node.rows, sides, request)
    }
}

/// The first of the best cuts, each given as its position and the number of rows before it.
fn best_cut(
    cuts: impl Iterator<Item = (usize, usize)>,
    goodness: &[f64],
    rows: usize,
    min_rows: usize,
) -> Option<usize> {
    let allowed = cuts.filter(|&(_, before)| before.min(rows - before) >= min_rows);
    let useful = allowed.map(|(cut, _)| cut).filter(|&cut| goodness[cut] > 0.0);
    useful.reduce(|best, cut| if goodness[cut] > goodness[best] { cut } else { best })
}

fn ask(
    criterion: &Custom,
    rows: &[Row],
    column: usize,
    request: &Request,
) -> Result<Option<Candidate>> {
    let source = request.data.columns()[column];
    let values: Vec<f64> = rows.iter().map(|&row| source.values.get(row)).collect();
    let mut order = sorted(&values);
    order.retain(|entry| !entry.is_missing());
    if order.last().is_none_or(|last| last.rank == 1) {
        return Ok(None);
    }
    let continuous = source.scale == Scale::Numeric;
    order.sort_unstable_by_key(|entry| (continuous.then_some(entry.rank), entry.position));
    let positions = order.iter().map(|entry| entry.position as usize);
    let (rows, values): (Vec<Row>, Vec<f64>) = positions.map(|i| (rows[i], values[i])).unzip();

    let verdict = criterion.callbacks.split(&rows, &values, continuous)?;
    let found = if continuous {
        cut_rule(&values, &verdict, request)?
    } else {
        level_rule(&values, &verdict, request)?
    };
    Ok(found.map(|(cut, rule)| Candidate {
        split: Split { column, rule },
        rows: rows.len(),
        gain: verdict.goodness[cut],
    }))
}

fn cut_rule(
    values: &[f64],
    verdict: &Goodness,
    request: &Request,
) -> Result<Option<(usize, Rule)>> {
    let (cuts, growth) = (values.len() - 1, request.growth);
    require(
        verdict.goodness.len() == cuts && verdict.direction.len() == cuts,
        "the split function must give one goodness and one direction per cut",
    )?;
    let between_values = (0..cuts).filter(|&cut| values[cut] < values[cut + 1]);
    let cuts = between_values.map(|cut| (cut, cut + 1));
    let best = best_cut(cuts, &verdict.goodness, values.len(), growth.min_leaf_rows);
    Ok(best.map(|cut| {
        let below = Side::left_if(verdict.direction[cut] < 0.0);
        (cut, Rule::between(values[cut], values[cut + 1], below, growth.midpoint))
    }))
}

fn level_rule(
    codes: &[f64],
    verdict: &Goodness,
    request: &Request,
) -> Result<Option<(usize, Rule)>> {
    let mut counts = std::collections::BTreeMap::<u32, usize>::new();
    codes.iter().for_each(|&code| *counts.entry(code as u32).or_default() += 1);
    let order: Vec<u32> = verdict.direction.iter().map(|&code| code as u32).collect();
    let mut listed = order.clone();
    listed.sort_unstable();
    require(
        listed.iter().eq(counts.keys()) && verdict.goodness.len() + 1 == order.len(),
        "for a factor, the split function must give each level of the node once as its \
         direction, and one goodness fewer",
    )?;
    let before = order[..order.len() - 1].iter().scan(0, |before, code| {
        *before += counts[code];
        Some(*before)
    });
    let min_rows = request.growth.min_leaf_rows;
    let best = best_cut(before.enumerate(), &verdict.goodness, codes.len(), min_rows);
    Ok(best.map(|cut| {
        let sides = (0..).map(|position| Side::left_if(position <= cut));
        let mut levels: Box<[(u32, Side)]> = order.iter().copied().zip(sides).collect();
        levels.sort_unstable_by_key(|&(code, _)| code);
        (cut, Rule::Levels(levels))
    }))
}
