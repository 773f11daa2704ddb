//! The routines that apply stored trees to data.

use extendr_api::prelude::*;
use ironbark_engine::forest::{Bags, Forest, Layout, StoredTree, Totals, Truth, Vote};
use ironbark_engine::{Predictors, Result};
use ndarray::Array2;

use super::ensemble::{Ensemble, Recipe, filled, filled_and, read_target};
use super::figures::read_timeline;
use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput};
use crate::record::Record;
use crate::vectors::{matrix, named_list, vector};

/// A forest and some data, borrowed from R.
pub struct Application<'a> {
    pub ensemble: &'a Ensemble,
    pub trees: Vec<StoredTree<'a>>,
    pub layout: Layout<'a>,
    pub data: Predictors<'a>,
    /// What the routine is asked for. With a `recipe`, only rows that are out of bag are judged.
    pub request: Record,
    bags: Option<Bags<'a>>,
    session: &'a List,
}

impl Application<'_> {
    /// Reads the inputs, and gives them to `routine`.
    pub fn with(
        [ensemble, predictors, request, session]: [&List; 4],
        routine: impl FnOnce(&Application) -> Result<Robj>,
    ) -> List {
        guard(|| {
            let (ensemble, input) =
                (&Ensemble::new(Record::stored(ensemble))?, PredictorInput::new(predictors)?);
            let request = Record::new(request);
            let recipe = request.get("recipe").and_then(Robj::as_list);
            let recipe = recipe.as_ref().map(Recipe::new).transpose()?;
            routine(&Application {
                ensemble,
                trees: ensemble.trees()?,
                layout: ensemble.layout(&input.positions()?),
                data: input.borrow(Ordered::AsNumbers)?,
                request,
                bags: recipe.as_ref().map(Recipe::bags).transpose()?,
                session,
            })
        })
    }

    /// Runs `work`, which takes each row down each tree about `descents` times.
    pub fn run<T: Send>(
        &self,
        descents: usize,
        work: impl FnOnce(&Forest) -> Result<T> + Send,
    ) -> Result<T> {
        let (trees, layout, data) = (&self.trees, self.layout, &self.data);
        let effort = trees.len() as f64 * data.rows() as f64 * descents as f64;
        run(self.session, effort, |job| work(&Forest::new(trees, layout, data, job)?))
    }

    /// The shape of a matrix with an entry per row and tree.
    fn per_tree(&self) -> [usize; 2] {
        [self.data.rows(), self.trees.len()]
    }

    fn mean_size(&self) -> usize {
        self.trees.iter().map(StoredTree::size).sum::<usize>() / self.trees.len().max(1)
    }
}

fn write_table(table: &Array2<f64>) -> Result<Robj> {
    matrix([table.nrows(), table.ncols()], |row, column| table[(row, column)])
}

#[extendr]
fn rust_forest_tally(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        let (request, bags) = (&applied.request, applied.bags.as_ref());
        let responses = request.optional("responses", Record::slice)?;
        let truth = request.optional("truth", Record::slice)?;
        let truth = truth.map(|values| Truth { values, responses });
        let (rows, classes) = (applied.data.rows(), applied.layout.vote.map(Vote::classes));
        let keeps_running_means = applied.ensemble.keeps_running_means()?;
        let counts_votes = request.flag("votes")?;
        let counted = classes.filter(|_| counts_votes).unwrap_or(0);
        let (sums, (votes, tally)) = filled_and([rows, classes.unwrap_or(1)], |sums| {
            filled_and([rows, counted], |votes| {
                let totals =
                    Totals { sums: sums.reborrow(), votes: votes.reborrow(), keeps_running_means };
                applied.run(1, |forest| forest.tally(bags, truth, totals))
            })
        })?;
        let mut parts = vec![("means", sums), ("votes", votes)];
        parts.push(("times", vector(tally.times.iter().map(|&times| times as i32))?));
        if truth.is_some() {
            let ranks = matrix([tally.ranks.len(), 2], |row, side| tally.ranks[row][side] as i32);
            parts.extend([("errors", write_table(&tally.errors)?), ("ranks", ranks?)]);
        }
        named_list(parts)
    })
}

#[extendr]
fn rust_forest_permute(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        let request = &applied.request;
        let bags = applied.bags.as_ref().ok_or_else(|| request.invalid("recipe"))?;
        let target = read_target(request, applied.layout.vote)?;
        let (repeats, by_row) = (request.count("repeats")?, request.flag("local")?);
        let (columns, rows) = (applied.layout.levels.len(), applied.data.rows());
        let (local, permuted) = filled_and([columns, usize::from(by_row) * rows], |mut local| {
            local.fill(0.0);
            let local = by_row.then_some(local);
            applied.run(repeats * columns, |forest| forest.permute(bags, target, repeats, local))
        })?;
        named_list([
            ("mean", write_table(&permuted.mean)?),
            ("variance", write_table(&permuted.variance)?),
            ("local", local),
        ])
    })
}

#[extendr]
fn rust_forest_each(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        filled(applied.per_tree(), |table| applied.run(1, |forest| forest.predict_each(table)))
    })
}

#[extendr]
fn rust_forest_leaves(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        let descents = 1 + applied.mean_size() / applied.data.rows().max(1);
        filled(applied.per_tree(), |table| applied.run(descents, |forest| forest.locate(table)))
    })
}

#[extendr]
fn rust_forest_quantiles(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        let responses = applied.ensemble.record.slice("responses")?;
        let (probs, bags) = (applied.request.slice("probs")?, applied.bags.as_ref());
        filled([applied.data.rows(), probs.len()], |table| {
            applied.run(2, |forest| forest.quantiles(bags, responses, probs, table))
        })
    })
}

#[extendr]
fn rust_forest_survival(ensemble: List, predictors: List, request: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &request, &session], |applied| {
        let timeline = read_timeline(&applied.ensemble.record)?;
        let (times, bags) = (applied.request.slice("times")?, applied.bags.as_ref());
        filled([applied.data.rows(), times.len()], |table| {
            let descents = applied.mean_size();
            applied.run(descents, |forest| forest.survival(bags, &timeline, times, table))
        })
    })
}

extendr_module! {
    mod apply;
    fn rust_forest_tally;
    fn rust_forest_permute;
    fn rust_forest_each;
    fn rust_forest_leaves;
    fn rust_forest_quantiles;
    fn rust_forest_survival;
}
