//! The routines that draw rows and grow trees.

use extendr_api::prelude::*;
use ironbark_engine::forest::{Planter, Shape, independent_rows};

use super::ensemble::{Recipe, filled, read_target, read_vote, write_trees};
use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput, trends};
use crate::record::Record;
use crate::vectors::vector;

#[extendr]
fn rust_forest_plant(predictors: List, target: List, recipe: List, session: List) -> List {
    guard(|| {
        let (predictors, target) = (PredictorInput::new(&predictors)?, Record::new(&target));
        let vote = target.optional("class_sizes", |target, _| read_vote(target, None))?;
        let (target, recipe) = (read_target(&target, vote.as_ref())?, Recipe::new(&recipe)?);
        let trends = recipe.record.optional("monotone", Record::slice)?.map(trends);
        let shape = Shape {
            columns_per_node: recipe.record.count("mtry")?,
            node_size: recipe.record.count("node_size")?,
            max_leaves: recipe.record.optional("max_leaves", Record::count)?,
            max_depth: recipe.record.optional("max_depth", Record::count)?,
            monotone: trends.as_deref(),
        };
        let (data, bags) = (predictors.borrow(Ordered::AsNumbers)?, recipe.bags()?);
        let plant = |job: &_| Planter::new(&data, target, shape, job)?.plant(&bags);
        write_trees(run(&session, f64::INFINITY, plant)?, &session)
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
