//! The routines that draw rows and grow trees.

use extendr_api::prelude::*;
use ironbark_engine::Response;
use ironbark_engine::forest::{Planter, Shape, independent_rows};

use super::stored::{Recipe, filled, write_tree};
use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput, ResponseInput};
use crate::vectors::{Record, vector};

#[extendr]
fn rust_forest_plant(predictors: List, response: List, recipe: List, session: List) -> List {
    guard(|| {
        let (predictors, input) =
            (PredictorInput::new(&predictors)?, ResponseInput::new(&response)?);
        let (data, mut response) = (predictors.borrow(Ordered::AsNumbers)?, input.borrow()?);
        if let Response::Class(classes) = &mut response {
            // No other software's ties are to be followed.
            classes.rounding = None;
        }
        let recipe = Recipe::new(&recipe)?;
        let shape = Shape {
            columns_per_node: recipe.record.count("mtry")?,
            node_size: recipe.record.count("node_size")?,
            max_leaves: recipe.record.optional("max_leaves", Record::count)?,
        };
        let (planter, bags) = (Planter::new(&data, &response, shape)?, recipe.bags()?);
        let planted = run(&session, f64::INFINITY, |job| planter.plant(&bags, job))?;
        let mut trees = List::new(planted.len());
        for (position, tree) in planted.into_iter().enumerate() {
            trees.set_elt(position, write_tree(tree)?).expect("the list is long enough");
        }
        Ok(trees.into())
    })
}

#[extendr]
fn rust_forest_bags(recipe: List, session: List) -> List {
    guard(|| {
        let recipe = Recipe::new(&recipe)?;
        let (bags, rows) = (recipe.bags()?, recipe.record.count("n_rows")?);
        filled([rows, bags.trees()], |table| {
            run(&session, table.len() as f64, |job| bags.count(table, job))
        })
    })
}

#[extendr]
fn rust_forest_independent_rows(rows: i32, seed: f64) -> List {
    guard(|| vector(independent_rows(rows as u32, seed as u64).map(|row| row as i32 + 1)))
}

extendr_module! {
    mod plant;
    fn rust_forest_plant;
    fn rust_forest_bags;
    fn rust_forest_independent_rows;
}
