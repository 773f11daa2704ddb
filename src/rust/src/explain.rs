//! The routines that explain a tree or a forest. `R/engine-explain.R` documents what each takes.

use extendr_api::prelude::*;
use ironbark_engine::explain::{Average, Grid, Trees, partial_dependence, shap};
use ironbark_engine::{Predictors, Result, Weights};

use crate::boundary::{guard, run};
use crate::forest::{Ensemble, filled, filled_and};
use crate::inputs::{Ordered, PredictorInput};
use crate::record::Record;
use crate::stored::read_router;
use crate::vectors::{named_list, vector};

/// Reads a model and some data, and gives them to `routine` with the way to read more data.
fn with_trees(
    model: &List,
    predictors: &List,
    routine: impl FnOnce(&Trees, &Predictors, Ordered) -> Result<Robj>,
) -> List {
    guard(|| {
        let (model, input) = (Record::stored(model), PredictorInput::new(predictors)?);
        if let Some(ensemble) = model.optional("ensemble", Record::record)? {
            let (ensemble, positions) = (Ensemble::new(ensemble)?, input.positions()?);
            let trees =
                Trees::Forest { trees: &ensemble.trees()?, layout: ensemble.layout(&positions) };
            return routine(&trees, &input.borrow(Ordered::AsNumbers)?, Ordered::AsNumbers);
        }
        let table = model.record("tree")?;
        let data = input.borrow(Ordered::AsLevels)?;
        let trees = Trees::Single {
            tree: &read_router(&table, &model, &input, &data)?,
            weights: &table.numbers("weight")?,
            values: model.slice("values")?,
        };
        routine(&trees, &data, Ordered::AsLevels)
    })
}

#[extendr]
fn rust_shap(model: List, predictors: List, first_output: i32, session: List) -> List {
    with_trees(&model, &predictors, |trees, data, _| {
        let first_output = first_output as usize - 1;
        let columns = trees.outputs().saturating_sub(first_output) * data.columns().len();
        let effort = (trees.nodes() + columns) as f64 * (data.rows() + 8) as f64;
        let (values, baselines) = filled_and([data.rows(), columns], |values| {
            run(&session, effort, |job| shap(trees, data, first_output, values, job))
        })?;
        named_list([("values", values), ("baselines", vector(baselines.into_iter())?)])
    })
}

#[extendr]
fn rust_partial_dependence(model: List, predictors: List, request: List, session: List) -> List {
    with_trees(&model, &predictors, |trees, data, ordered| {
        let request = Record::new(&request);
        let axis = |name| {
            let axis = request.get(name).and_then(Robj::as_list);
            PredictorInput::new(&axis.ok_or_else(|| request.invalid(name))?)
        };
        let (first, second) = (axis("first")?, axis("second")?);
        let axes = [&first.borrow(ordered)?, &second.borrow(ordered)?];
        let owners = Vec::from_iter(request.numbers("owners")?.into_iter().map(|n| n as usize));
        let class_weights = request.optional("class_weights", Record::numbers)?;
        let average = Average {
            weights: Weights(request.optional("weights", Record::slice)?),
            class_weights: class_weights.as_deref(),
            centred_logs: request.flag("centred_logs")?,
        };
        let (outputs, [across, up]) = (trees.outputs(), axes.map(Predictors::rows));
        let per_row = trees.count() as f64 * outputs as f64 * across as f64 * up as f64;
        let effort = trees.nodes() as f64 + data.rows() as f64 * per_row;
        filled([across * up, outputs], |means| {
            let means =
                means.into_shape_with_order((outputs, up, across)).expect("it has this size");
            let grid = Grid { axes, owners: &owners };
            run(&session, effort, |job| partial_dependence(trees, data, grid, average, means, job))
        })
    })
}

extendr_module! {
    mod explain;
    fn rust_shap;
    fn rust_partial_dependence;
}
