//! The routines that apply stored trees to data.

use extendr_api::prelude::*;
use ironbark_engine::forest::{Forest, Layout, Packed, Vote, breadth_first, proximity};
use ironbark_engine::{Error, Predictors, Result};
use ndarray::{Array2, ArrayView2};

use super::stored::{Ensemble, Recipe, filled, filled_and, read_vote};
use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput};
use crate::vectors::{Record, borrow, matrix, positions, vector};

/// A forest and some data, borrowed from R.
struct Application<'a> {
    ensemble: &'a Ensemble,
    trees: Vec<Packed<'a>>,
    layout: Layout<'a>,
    data: Predictors<'a>,
    session: &'a List,
}

impl Application<'_> {
    /// Reads the inputs, and gives them to `routine`.
    fn with(
        [ensemble, predictors, session]: [&List; 3],
        routine: impl FnOnce(&Application) -> Result<Robj>,
    ) -> List {
        guard(|| {
            let (ensemble, input) = (&Ensemble::new(ensemble)?, PredictorInput::new(predictors)?);
            routine(&Application {
                ensemble,
                trees: ensemble.trees()?,
                layout: ensemble.layout(&input.positions()),
                data: input.borrow(Ordered::AsNumbers)?,
                session,
            })
        })
    }

    fn run<T: Send>(&self, work: impl FnOnce(&Forest) -> Result<T> + Send) -> Result<T> {
        let (trees, layout, data) = (&self.trees, self.layout, &self.data);
        let effort: usize = trees.iter().map(|tree| tree.columns.len() + data.rows()).sum();
        run(self.session, effort as f64, |job| work(&Forest::new(trees, layout, data, job)?))
    }

    /// The shape of a matrix with an entry per row and tree.
    fn per_tree(&self) -> [usize; 2] {
        [self.data.rows(), self.trees.len()]
    }
}

fn write_table(table: &Array2<f64>) -> Result<Robj> {
    matrix([table.nrows(), table.ncols()], |row, column| table[(row, column)])
}

#[extendr]
fn rust_forest_tally(
    ensemble: List,
    predictors: List,
    recipe: Robj,
    truth: Robj,
    session: List,
) -> List {
    Application::with([&ensemble, &predictors, &session], |applied| {
        let recipe = recipe.as_list().filter(|_| !recipe.is_null());
        let recipe = recipe.as_ref().map(Recipe::new).transpose()?;
        let (bags, truth) = (recipe.as_ref().map(Recipe::bags).transpose()?, borrow(&truth));
        let shape = [applied.data.rows(), applied.layout.vote.map_or(1, Vote::classes)];
        let (totals, tally) = filled_and(shape, |totals| {
            applied.run(|forest| forest.tally(bags.as_ref(), truth, totals))
        })?;
        let parts = [
            ("totals", totals),
            ("times", vector(tally.times.iter().map(|&times| times as i32))?),
            ("errors", write_table(&tally.errors)?),
        ];
        Ok(List::from_pairs(parts).into())
    })
}

#[extendr]
fn rust_forest_permute(
    ensemble: List,
    predictors: List,
    recipe: List,
    options: List,
    session: List,
) -> List {
    Application::with([&ensemble, &predictors, &session], |applied| {
        let (recipe, options) = (Recipe::new(&recipe)?, Record::new(&options));
        let (bags, truth) = (recipe.bags()?, options.slice("truth")?);
        let (repeats, by_row) = (options.count("repeats")?, options.flag("local")?);
        let rows = if by_row { applied.data.rows() } else { 0 };
        let (local, permuted) = filled_and([applied.data.columns().len(), rows], |mut local| {
            local.fill(0.0);
            applied.run(|forest| forest.permute(&bags, truth, repeats, by_row.then_some(local)))
        })?;
        let parts = [
            ("mean", write_table(&permuted.mean)?),
            ("variance", write_table(&permuted.variance)?),
            ("local", local),
        ];
        Ok(List::from_pairs(parts).into())
    })
}

#[extendr]
fn rust_forest_each(ensemble: List, predictors: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &session], |applied| {
        filled(applied.per_tree(), |table| applied.run(|forest| forest.predict_each(table)))
    })
}

#[extendr]
fn rust_forest_leaves(ensemble: List, predictors: List, session: List) -> List {
    Application::with([&ensemble, &predictors, &session], |applied| {
        filled(applied.per_tree(), |table| applied.run(|forest| forest.locate(table)))
    })
}

#[extendr]
fn rust_forest_quantiles(ensemble: List, predictors: List, probs: &[f64], session: List) -> List {
    Application::with([&ensemble, &predictors, &session], |applied| {
        let responses = applied.ensemble.record.slice("responses")?;
        filled([applied.data.rows(), probs.len()], |table| {
            applied.run(|forest| forest.quantiles(responses, probs, table))
        })
    })
}

#[extendr]
fn rust_forest_proximity(leaves: Robj, first_rows: i32, session: List) -> List {
    guard(|| {
        let view = |codes| ArrayView2::from_shape((leaves.ncols(), leaves.nrows()), codes).ok();
        let leaves = borrow::<i32>(&leaves).and_then(view).expect("R gives an integer matrix");
        filled([first_rows as usize, leaves.ncols()], |table| {
            let effort = leaves.len() as f64 * f64::from(first_rows);
            run(&session, effort, |job| proximity(leaves, table, job))
        })
    })
}

#[extendr]
fn rust_forest_winners(ballot: List) -> List {
    guard(|| {
        let record = Record::stored(&ballot);
        let (vote, (votes, rows)) = (read_vote(&record)?, record.matrix::<f64>("votes")?);
        if votes.len() != rows * vote.classes() {
            return Err(record.invalid("votes"));
        }
        let winner = |row: usize| vote.winner(|class| votes[class * rows + row]);
        vector((0..rows).map(|row| winner(row).map_or(i32::na(), |class| class as i32 + 1)))
    })
}

#[extendr]
fn rust_forest_breadth_first(ensemble: List, tree: i32) -> List {
    guard(|| {
        let ensemble = Ensemble::new(&ensemble)?;
        let (trees, all) = (ensemble.trees()?, Vec::from_iter((0..ensemble.columns()).map(Some)));
        let tree = trees.get((tree as usize).wrapping_sub(1));
        let tree = tree.ok_or_else(|| Error::Damaged("a tree is missing".to_owned()))?;
        positions(&breadth_first(&tree.unpack(&ensemble.layout(&all))?))
    })
}

extendr_module! {
    mod apply;
    fn rust_forest_tally;
    fn rust_forest_permute;
    fn rust_forest_each;
    fn rust_forest_leaves;
    fn rust_forest_quantiles;
    fn rust_forest_proximity;
    fn rust_forest_winners;
    fn rust_forest_breadth_first;
}
