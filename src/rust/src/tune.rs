//! The routine that scores a grid of complexities.

use extendr_api::prelude::*;
use ironbark_engine::{Error, Response, Result, Truth, Weights};

use crate::fit::Problem;
use crate::record::Record;
use crate::vectors::{vector, with_dim};

fn score_grid(problem: &Problem, scoring: &Record) -> Result<Robj> {
    let truth = match &problem.response {
        Response::Numeric(values) => {
            Truth::Numbers { values, offset: scoring.optional("offset", Record::slice)? }
        }
        Response::Class(response) => {
            Truth::Classes { response, probabilities: scoring.flag("probabilities")? }
        }
        _ => return Err(Error::Input("only classes and numbers can be scored".to_owned())),
    };
    let (cp, measures) = (scoring.numbers("cp")?, scoring.count("n_measures")?);
    let weights = Weights(scoring.optional("weights", Record::slice)?);
    let by_fold = problem.solve(|learner, folds, _| {
        learner.score_grid(folds.expect("R gives folds"), &cp, truth, weights)
    })?;
    let scores = by_fold.iter().flatten().flat_map(|scores| {
        (0..measures).map(|i| scores.get(i).copied().flatten().unwrap_or(f64::na()))
    });
    with_dim(vector(Vec::from_iter(scores).into_iter())?, &[measures, cp.len(), by_fold.len()])
}

#[extendr]
fn rust_score_grid(
    predictors: List,
    response: List,
    growth: List,
    folds: Robj,
    scoring: List,
    session: List,
) -> List {
    Problem::with([&predictors, &response, &growth, &session], &folds, |problem| {
        score_grid(problem, &Record::new(&scoring))
    })
}

extendr_module! {
    mod tune;
    fn rust_score_grid;
}
