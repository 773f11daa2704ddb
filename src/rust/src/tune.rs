//! The routine that scores a grid of complexities.

use extendr_api::prelude::*;
use ironbark_engine::{Error, Response, Result, Truth};

use crate::fit::Problem;
use crate::vectors::{borrow, vector, with_dim};

fn score_grid(problem: &Problem, cp: &[f64], offset: Option<&[f64]>) -> Result<Robj> {
    let truth = match &problem.response {
        Response::Numeric(values) => Truth::Numbers { values, offset },
        Response::Class(response) => {
            Truth::Classes { labels: response.labels, classes: response.classes }
        }
        _ => return Err(Error::Input("only classes and numbers can be scored".to_owned())),
    };
    let by_fold = problem
        .solve(|learner, folds, _| learner.score_grid(folds.expect("R gives folds"), cp, truth))?;
    let scores = Vec::from_iter(by_fold.iter().flatten().flatten());
    let array = vector(scores.iter().map(|score| score.unwrap_or(f64::na())))?;
    with_dim(array, &[by_fold[0][0].len(), cp.len(), by_fold.len()])
}

#[extendr]
fn rust_score_grid(
    predictors: List,
    response: List,
    growth: List,
    folds: Robj,
    cp: &[f64],
    offset: Robj,
    session: List,
) -> List {
    Problem::with([&predictors, &response, &growth, &session], &folds, |problem| {
        score_grid(problem, cp, borrow(&offset))
    })
}

extendr_module! {
    mod tune;
    fn rust_score_grid;
}
