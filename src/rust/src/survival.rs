//! The routine that prepares survival times.

use extendr_api::prelude::*;
use ironbark_engine::cumulative_hazard;

use crate::boundary::{guard, run};
use crate::vectors::{Record, vector};

#[extendr]
fn rust_cumulative_hazard(spells: List, session: List) -> List {
    guard(|| {
        let spells = Record::new(&spells);
        let (starts, stops, status) =
            (spells.slice("start")?, spells.slice("stop")?, spells.slice("status")?);
        let hazards =
            run(&session, stops.len() as f64, |job| cumulative_hazard(starts, stops, status, job))?;
        vector(hazards.into_iter())
    })
}

extendr_module! {
    mod survival;
    fn rust_cumulative_hazard;
}
