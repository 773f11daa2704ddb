//! Predicts a few plain rows straight from a fit and a data frame.

use extendr_api::prelude::*;
use ironbark_engine::forest::{Forest, Totals, Vote};
use ironbark_engine::{Job, Result, try_table};
use ndarray::ArrayViewMut2;

use super::ensemble::Ensemble;
use super::figures::write_winners;
use crate::boundary::{guard, is_small};
use crate::new_rows::NewRows;
use crate::parts::has_parts;
use crate::record::Record;
use crate::vectors::{flag, vector};

fn score(request: &Record, rows: usize, plan: &Record) -> Result<Robj> {
    let ensemble = Ensemble::new(request.record("fit")?.record("ensemble")?)?;
    let frame = request.get("frame").ok_or_else(|| request.invalid("frame"))?;
    let trees = ensemble.trees()?;
    let new = is_small((trees.len() * rows) as f64).then(|| NewRows::read(frame, rows, plan));
    let Some(new) = new.transpose()?.flatten() else { return Ok(Robj::default()) };
    let (layout, data) = (ensemble.layout(&new.positions), new.borrow()?);
    let mut sums = try_table(layout.vote.map_or(1, Vote::classes), rows)?;
    let totals = Totals {
        sums: sums.view_mut(),
        votes: ArrayViewMut2::from_shape((0, rows), &mut []).expect("it is empty"),
        keeps_running_means: ensemble.keeps_running_means()?,
    };
    Forest::new(&trees, layout, &data, &Job::default())?.tally(None, None, totals)?;
    match layout.vote {
        Some(vote) if plan.flag("picks_class")? => write_winners(sums.view(), vote),
        _ => vector(sums.iter().copied()),
    }
}

#[extendr]
fn rust_forest_score(request: List, rows: i32, plan: List) -> List {
    guard(|| {
        let plan = Record::new(&plan);
        if !has_parts(request.as_robj(), plan.list("paths")?, plan.list("parts")?)? {
            return flag(false);
        }
        if plan.flag("is_plain")? {
            score(&Record::stored(&request), rows as usize, &plan)
        } else {
            Ok(Robj::default())
        }
    })
}

extendr_module! {
    mod score;
    fn rust_forest_score;
}
