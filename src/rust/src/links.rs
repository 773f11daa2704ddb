//! The routines that prune a stored tree by its weakest links, and judge it on other rows.

use extendr_api::prelude::*;
use ironbark_engine::{
    Charge, Error, Fit, NodeCost, Observed, Predictors, Result, Tree, Value, Values, WeakestLinks,
    Weights, try_collect,
};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};

use crate::boundary::{guard, run};
use crate::fit::Problem;
use crate::inputs::{Ordered, PredictorInput};
use crate::record::Record;
use crate::stored::{read_router, read_shape};
use crate::tree_reader::StoredTree;
use crate::vectors::{allocate, doubles, elements, flag, named_list, strings, vector, with_dim};

/// The charge, for nodes whose values have this length.
fn read_charge(charge: &List, value_length: usize) -> Result<Charge> {
    let (record, classes) = (Record::new(charge), value_length - 1);
    if classes == 0 {
        return Ok(Charge::SquaredError);
    }
    if record.choice("method", &[("deviance", true), ("misclass", false)])? {
        return Ok(Charge::Deviance { floor: record.number("eps")? });
    }
    let loss = record.optional("loss", Record::numbers)?;
    let loss = loss.map(|entries| Array2::from_shape_vec((classes, classes).f(), entries));
    loss.transpose().map(Charge::Loss).map_err(|_| record.invalid("loss"))
}

/// A matrix with a row per node.
fn read_values<'a>(record: &'a Record, tree: &Tree) -> Result<ArrayView2<'a, f64>> {
    let (entries, _) = record.matrix::<f64>("value")?;
    let values = ArrayView2::from_shape((tree.size(), entries.len() / tree.size()).f(), entries);
    let values = values.ok().filter(|values| values.len() == entries.len() && !values.is_empty());
    values.ok_or_else(|| record.invalid("value"))
}

/// The nodes' fits, from the table's `weight`, `risk` and `value`.
fn read_fits(record: &Record, tree: &Tree) -> Result<Vec<Fit>> {
    let (weights, risks) = (record.numbers("weight")?, record.numbers("risk")?);
    let values = read_values(record, tree)?;
    let classes = values.ncols() - 1;
    let fit = |node: usize| {
        let mut value = Value::from_iter(values.row(node).iter().copied());
        if classes > 0 {
            value[0] = (1.0..=classes as f64).contains(&value[0]).then(|| value[0] - 1.0)?;
        }
        Some(Fit { weight: *weights.get(node)?, risk: *risks.get(node)?, value, pure: false })
    };
    let fits = try_collect((0..tree.size()).map(fit))?;
    fits.into_iter().collect::<Option<_>>().ok_or_else(|| record.invalid("value"))
}

/// The rows of `data`, with the record's `y` and `weights`.
fn read_observed<'a>(record: &'a Record, data: &'a Predictors<'a>) -> Result<Observed<'a>> {
    let response = record.slice("y").map(Values::Real);
    let response = response.or_else(|_| record.slice("y").map(Values::Integer))?;
    let weights = record.optional("weights", Record::slice)?;
    let lengths = [record.get("y").map(Robj::len), weights.map(<[f64]>::len)];
    if lengths.into_iter().flatten().any(|length| length != data.rows()) {
        return Err(record.invalid("y"));
    }
    Ok(Observed { data, response, weights: Weights(weights) })
}

/// Gives `routine` the tree, ready to route the predictors, and the predictors.
fn with_router<T>(
    record: &Record,
    predictors: &List,
    routine: impl FnOnce(&Tree, &Predictors) -> Result<T>,
) -> Result<T> {
    let input = PredictorInput::new(predictors)?;
    let data = input.borrow(Ordered::AsLevels)?;
    let options =
        named_list([("use_surrogates", flag(false)?), ("unplaced", strings(&["stay"])?)])?;
    let options = Record::new(&options.as_list().expect("it was made as a list"));
    routine(&read_router(record, &options, &input, &data)?, &data)
}

/// Each node's cost on new rows: a list of `predictors`, `y` and `weights`.
fn new_costs(
    record: &Record,
    charge: &List,
    observed: &List,
    session: &List,
) -> Result<Vec<NodeCost>> {
    let observed = Record::new(observed);
    let predictors = observed.get("predictors").and_then(Robj::as_list);
    with_router(record, &predictors.ok_or_else(|| observed.invalid("predictors"))?, |tree, data| {
        let fits = read_fits(record, tree)?;
        let charge = read_charge(charge, fits[0].value.len())?;
        let observed = read_observed(&observed, data)?;
        run(session, data.rows() as f64, |job| charge.on_all_rows(tree, &fits, &observed, job))
    })
}

#[extendr]
fn rust_node_costs(tree: List, charge: List, observed: Robj, session: List) -> List {
    guard(|| {
        let record = Record::stored(&tree);
        let costs = match observed.as_list().filter(|_| !observed.is_null()) {
            Some(observed) => new_costs(&record, &charge, &observed, &session)?,
            None => {
                let tree = read_shape(&StoredTree::new(&record)?)?;
                let fits = read_fits(&record, &tree)?;
                read_charge(&charge, fits[0].value.len())?.in_training(&tree, &fits)
            }
        };
        let parts = [
            ("as_leaf", vector(costs.iter().map(|cost| cost.as_leaf))?),
            ("staying", vector(costs.iter().map(|cost| cost.staying))?),
        ];
        named_list(parts)
    })
}

/// Reads back what `rust_node_costs` gave.
fn read_costs(costs: &List, tree: &Tree) -> Result<Vec<NodeCost>> {
    let record = Record::new(costs);
    let pairs = record.slice::<f64>("as_leaf")?.iter().zip(record.slice::<f64>("staying")?);
    let costs = Vec::from_iter(pairs.map(|(&as_leaf, &staying)| NodeCost { as_leaf, staying }));
    (costs.len() == tree.size()).then_some(costs).ok_or_else(|| record.invalid("as_leaf"))
}

#[extendr]
fn rust_weakest_links(tree: List, costs: List, reported: List, k: Robj) -> List {
    guard(|| {
        let k = doubles(&k)?;
        let record = Record::stored(&tree);
        let tree = read_shape(&StoredTree::new(&record)?)?;
        let costs = read_costs(&costs, &tree)?;
        if !costs.iter().all(|cost| (cost.as_leaf + cost.staying).is_finite()) {
            return Err(Error::Input("only a tree with finite deviances can be pruned".into()));
        }
        let links = WeakestLinks::new(&tree, &costs);
        let ks = if k.is_empty() { &links.rounds } else { k };
        let parts = [
            ("size", vector(links.sizes(ks).into_iter().map(|size| size as i32))?),
            ("cost", vector(links.totals(&read_costs(&reported, &tree)?, ks).into_iter())?),
            ("k", vector(ks.iter().copied())?),
            ("pruned_at", vector(links.pruned_at.iter().copied())?),
        ];
        named_list(parts)
    })
}

#[extendr]
fn rust_cross_links(
    predictors: List,
    response: List,
    growth: List,
    folds: Robj,
    scoring: List,
    session: List,
) -> List {
    Problem::with([&predictors, &response, &growth, &session], &folds, |problem| {
        let charge = read_charge(&scoring, problem.input.value_length()?)?;
        let scoring = Record::new(&scoring);
        let (observed, ks) = (read_observed(&scoring, &problem.data)?, scoring.numbers("k")?);
        let totals = problem.solve(|learner, folds, _| {
            learner.cross_validate_links(folds.expect("R gives folds"), &charge, &observed, &ks)
        })?;
        vector(totals.into_iter())
    })
}

#[extendr]
fn rust_blend(tree: List, predictors: List, session: List) -> List {
    guard(|| {
        let record = Record::stored(&tree);
        with_router(&record, &predictors, |tree, data| {
            let (weights, values) = (record.numbers("weight")?, read_values(&record, tree)?);
            let shape = [data.rows(), values.ncols()];
            let mut matrix = allocate::<f64>(shape[0].saturating_mul(shape[1]))?;
            let mut blends = ArrayViewMut2::from_shape(shape.f(), elements(&mut matrix))
                .expect("the matrix was allocated with this shape");
            blends.fill(0.0);
            // A row that lacks its values reaches every node.
            run(&session, data.rows() as f64 * values.len() as f64, |job| {
                tree.blend(data, &weights, values, blends, job)
            })?;
            with_dim(matrix, &shape)
        })
    })
}

extendr_module! {
    mod links;
    fn rust_node_costs;
    fn rust_weakest_links;
    fn rust_cross_links;
    fn rust_blend;
}
