//! The routines that work on what a forest has given: its leaves, shares and risks.

use extendr_api::prelude::*;
use ironbark_engine::forest::{Vote, impute, proximity};
use ironbark_engine::{Result, Timeline, Weights};
use ndarray::ArrayView2;

use super::ensemble::{filled, read_vote};
use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput};
use crate::record::Record;
use crate::vectors::{borrow, flag, list, vector};

/// R's matrix of rows by trees, as trees by rows.
fn read_leaves(leaves: &Robj) -> ArrayView2<'_, i32> {
    let view = |codes| ArrayView2::from_shape((leaves.ncols(), leaves.nrows()), codes).ok();
    borrow(leaves).and_then(view).expect("R gives an integer matrix")
}

#[extendr]
fn rust_forest_proximity(leaves: Robj, first_rows: i32, session: List) -> List {
    guard(|| {
        let leaves = read_leaves(&leaves);
        filled([first_rows as usize, leaves.ncols()], |table| {
            let effort = leaves.len() as f64 * f64::from(first_rows);
            run(&session, effort, |job| proximity(leaves, table, job))
        })
    })
}

#[extendr]
fn rust_forest_impute(leaves: Robj, predictors: List, session: List) -> List {
    guard(|| {
        let (leaves, input) = (read_leaves(&leaves), PredictorInput::new(&predictors)?);
        let data = input.borrow(Ordered::AsLevels)?;
        let values = run(&session, f64::INFINITY, |job| impute(leaves, &data, job))?;
        list(values.into_iter().map(|values| vector(values.into_iter())))
    })
}

/// The code of the class that wins each column of `shares`.
pub fn write_winners(shares: ArrayView2<f64>, vote: &Vote) -> Result<Robj> {
    let winner = |row| vote.winner(shares.column(row).iter().copied().enumerate());
    vector((0..shares.ncols()).map(|row| winner(row).map_or(i32::na(), |class| class as i32 + 1)))
}

#[extendr]
fn rust_forest_winners(ballot: List) -> List {
    guard(|| {
        let record = Record::stored(&ballot);
        let vote = read_vote(&record, Some(record.numbers("cutoff")?))?;
        let (shares, rows) = record.matrix::<f64>("shares")?;
        (shares.len() == rows * vote.classes()).ok_or_else(|| record.invalid("votes"))?;
        let shares =
            ArrayView2::from_shape((vote.classes(), rows), shares).expect("it is that long");
        write_winners(shares, &vote)
    })
}

#[extendr]
fn rust_forest_has_mixed_shares(tally: List) -> List {
    guard(|| {
        let tally = Record::stored(&tally);
        let (means, votes) = (tally.slice::<f64>("means")?, tally.slice::<f64>("votes")?);
        let times = tally.numbers("times")?;
        let mut by_class = means.chunks(times.len().max(1)).zip(votes.chunks(times.len().max(1)));
        flag(by_class.any(|(means, votes)| {
            let rows = means.iter().zip(votes).zip(&times);
            rows.fold(false, |any, ((mean, votes), times)| {
                any | ((mean - votes / times).abs() > 1e-14)
            })
        }))
    })
}

pub fn read_timeline(record: &Record) -> Result<Timeline> {
    Timeline::new(record.slice("time")?, record.slice("status")?)
        .map_err(|_| record.invalid("time"))
}

#[extendr]
fn rust_nelson_aalen(rows: List) -> List {
    guard(|| {
        let rows = Record::new(&rows);
        let weights = Weights(rows.optional("weights", Record::slice)?);
        vector(read_timeline(&rows)?.cumulative_hazards(weights)?.into_iter())
    })
}

#[extendr]
fn rust_concordance(rows: List) -> List {
    guard(|| {
        let rows = Record::stored(&rows);
        vector([read_timeline(&rows)?.concordance(rows.slice("risk")?)?].into_iter())
    })
}

extendr_module! {
    mod figures;
    fn rust_forest_proximity;
    fn rust_forest_impute;
    fn rust_forest_winners;
    fn rust_forest_has_mixed_shares;
    fn rust_nelson_aalen;
    fn rust_concordance;
}
