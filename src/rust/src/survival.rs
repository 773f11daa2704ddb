//! The routines that prepare survival times, and give the curves of a tree.

use extendr_api::prelude::*;
use ironbark_engine::{Spell, cumulative_hazard, survival_curves, try_capacity};

use crate::boundary::{guard, run};
use crate::record::Record;
use crate::vectors::{matrix, vector};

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

#[extendr]
fn rust_survival_curves(spells: List, wanted: List, session: List) -> List {
    guard(|| {
        let (record, wanted) = (Record::stored(&spells), Record::new(&wanted));
        let nodes = record.slice::<i32>("node")?;
        let per_row = |record: &Record, name: &str| {
            let values = record.numbers(name)?;
            if values.len() == nodes.len() { Ok(values) } else { Err(record.invalid(name)) }
        };
        let (starts, stops) = (per_row(&record, "start")?, per_row(&record, "stop")?);
        let (status, weights) = (per_row(&record, "status")?, record.optional("weights", per_row)?);
        let mut spells = try_capacity(nodes.len())?;
        spells.extend((0..nodes.len()).map(|row| Spell {
            node: nodes[row] as usize,
            start: starts[row],
            stop: stops[row],
            status: status[row],
            weight: weights.as_ref().map_or(1.0, |weights| weights[row]),
        }));
        let ends = wanted.slice::<i32>("first")?.iter().zip(wanted.slice::<i32>("last")?);
        let subtrees = Vec::from_iter(ends.map(|(&first, &last)| first as usize..=last as usize));
        let times = wanted.slice("times")?;
        let effort = (nodes.len() + subtrees.len() * times.len()) as f64;
        let curves =
            run(&session, effort, |job| survival_curves(&mut spells, &subtrees, times, job))?;
        matrix(curves.dim().into(), |subtree, time| curves[[subtree, time]])
    })
}

extendr_module! {
    mod survival;
    fn rust_cumulative_hazard;
    fn rust_survival_curves;
}
