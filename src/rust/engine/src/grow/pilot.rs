//! Numbers the rows of large data by the leaves of a small tree, grown on a sample of them.
//!
//! The real trees make much the same splits near the root, so their nodes become runs of items.
//! A pilot that guesses wrongly costs time, and changes no split.

use super::Learner;
use crate::criterion::{ClassResponse, PoissonResponse, Response};
use crate::data::bitmask::scattered;
use crate::data::{Column, Numbering, Predictors, Row, Values, Weights};
use crate::runtime::{Job, Result};
use crate::settings::Growth;

/// The pilot sees one row in this many.
const THINNING: usize = 32;
/// Data that give fewer stay in cache in any order.
const LEAST_SAMPLED: usize = 1 << 10;
const MOST_SAMPLED: usize = 1 << 14;
const LEAF_ROWS: usize = 16;
const DEPTH: usize = 10;

fn gather<T: Copy>(values: &[T], rows: &[Row]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

/// The numbering for trees that `growth` will grow.
pub(crate) fn numbering(
    data: &Predictors,
    response: &Response,
    weights: Weights,
    growth: &Growth,
    job: &Job,
) -> Result<Numbering> {
    let drawn = scattered(data.rows(), MOST_SAMPLED.min(data.rows() / THINNING));
    let mut sample = Vec::from_iter(drawn.filter(|&row| weights.get(row) > 0.0));
    if sample.len() < LEAST_SAMPLED {
        return Ok(Numbering::default());
    }
    sample.sort_unstable();

    let (numbers, labels, events, exposure);
    let response = match response {
        Response::Numeric(values) => {
            numbers = gather(values, &sample);
            Response::Numeric(&numbers)
        }
        Response::Class(classes) => {
            labels = gather(classes.labels, &sample);
            Response::Class(ClassResponse { labels: &labels, rounding: None, ..classes.clone() })
        }
        Response::Poisson(counts) => {
            (events, exposure) = (gather(counts.events, &sample), gather(counts.exposure, &sample));
            Response::Poisson(PoissonResponse { events: &events, exposure: &exposure, ..*counts })
        }
        Response::Custom(_) => return Ok(Numbering::default()),
    };
    let copies = job.map(data.columns().iter(), |column| {
        Ok(match column.values {
            Values::Real(values) => (gather(values, &sample), Vec::new()),
            Values::Integer(values) => (Vec::new(), gather(values, &sample)),
        })
    })?;
    let columns = data.columns().iter().zip(&copies).map(|(column, (reals, integers))| {
        let values = if reals.is_empty() { Values::Integer(integers) } else { Values::Real(reals) };
        Column { values, ..*column }
    });
    let sampled = Predictors::new(columns.collect(), sample.len())?;
    let growth = Growth {
        min_split_rows: 4 * LEAF_ROWS,
        min_leaf_rows: LEAF_ROWS,
        max_depth: growth.max_depth.min(DEPTH),
        costs: growth.costs.clone(),
        ..Growth::default()
    };
    let tree = Learner::new(&sampled, &response, Weights::default(), &growth, job)?.grow()?.tree;
    Ok(Numbering::new(tree.sort_rows(data, job)?))
}
