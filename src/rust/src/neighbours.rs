//! The routines that read a matrix of proximities.

use extendr_api::prelude::*;
use ironbark_engine::{Neighbours, Result};

use crate::boundary::{guard, run};
use crate::record::Record;
use crate::vectors::{positions, vector};

/// The rows, and the effort of reading all their proximities.
fn read_rows(record: &Record) -> Result<(Neighbours<'_>, f64)> {
    let proximities = record.slice("proximity")?;
    Ok((Neighbours::new(proximities, record.slice("classes")?)?, proximities.len() as f64))
}

#[extendr]
fn rust_class_closeness(rows: List, session: List) -> List {
    guard(|| {
        let record = Record::new(&rows);
        let (rows, effort) = read_rows(&record)?;
        vector(run(&session, effort, |job| rows.closeness(job))?.into_iter())
    })
}

#[extendr]
fn rust_class_centres(rows: List, session: List) -> List {
    guard(|| {
        let record = Record::new(&rows);
        let ((rows, effort), nearest) = (read_rows(&record)?, record.count("n_nearest")?);
        positions(&run(&session, effort, |job| rows.centres(nearest, job))?)
    })
}

extendr_module! {
    mod neighbours;
    fn rust_class_closeness;
    fn rust_class_centres;
}
