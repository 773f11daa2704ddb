//! The routines that act on a tree stored in a fit.

use extendr_api::prelude::*;
use ironbark_engine::{Error, Importance, Predictors, Result, Rule, Side, Split, Tree};

use crate::boundary::{guard, run};
use crate::inputs::{Ordered, PredictorInput, UNPLACED};
use crate::record::Record;
use crate::tree_reader::StoredTree;
use crate::tree_writer::{ADJUSTED, IMPROVE};
use crate::vectors::{allocate, borrow, doubles, elements, named_list, positions, vector};

/// The tree, ready to route `data`. `options` holds `use_surrogates` and `unplaced`.
pub fn read_router(
    record: &Record,
    options: &Record,
    input: &PredictorInput,
    data: &Predictors,
) -> Result<Tree> {
    let (stored, given) = (StoredTree::new(record)?, input.positions()?);
    let mut tree = stored.tree(options.flag("use_surrogates")?, |split| {
        let rule = stored.rule(split)?;
        let suits = |&column: &usize| {
            matches!(rule, Rule::Cut { .. }) || data.columns()[column].scale.levels().is_some()
        };
        let column = given[stored.column(split, given.len())?].filter(suits);
        let column =
            column.ok_or_else(|| Error::Damaged("a split does not suit its variable".into()))?;
        Ok(Split { column, rule })
    })?;
    read_fallbacks(&mut tree, record, options)?;
    Ok(tree)
}

/// Sets where the rows go that no split places. `options` holds `unplaced`.
fn read_fallbacks(tree: &mut Tree, record: &Record, options: &Record) -> Result<()> {
    let weights = record.numbers("weight")?;
    if weights.len() != tree.size() || weights.iter().any(|weight| weight.is_nan()) {
        return Err(record.invalid("weight"));
    }
    tree.set_fallbacks(&weights, options.choice("unplaced", &UNPLACED)?);
    Ok(())
}

/// The tree's shape. Its splits are checked, but not tied to any data.
pub fn read_shape(stored: &StoredTree) -> Result<Tree> {
    stored.tree(false, |split| {
        let (column, rule) = (stored.column(split, usize::MAX)?, stored.rule(split)?);
        Ok(Split { column, rule })
    })
}

#[extendr]
fn rust_route(tree: List, predictors: List, options: List, session: List) -> List {
    guard(|| {
        let input = PredictorInput::new(&predictors)?;
        let data = input.borrow(Ordered::AsLevels)?;
        let tree = read_router(&Record::stored(&tree), &Record::new(&options), &input, &data)?;
        let mut nodes = allocate::<i32>(data.rows())?;
        let slots = elements::<i32>(&mut nodes);
        run(&session, data.rows() as f64, |job| {
            tree.locate(&data, slots, |node| node as i32 + 1, job)
        })?;
        Ok(nodes)
    })
}

#[extendr]
fn rust_fallbacks(tree: List, options: List) -> List {
    guard(|| {
        let record = Record::stored(&tree);
        let mut tree = read_shape(&StoredTree::new(&record)?)?;
        read_fallbacks(&mut tree, &record, &Record::new(&options))?;
        let child = |node: usize| {
            let (side, [left, right]) =
                (tree.branches()[node].as_ref()?.fallback?, tree.children(node)?);
            Some(if side == Side::Left { left } else { right })
        };
        vector((0..tree.size()).map(|node| child(node).map_or(i32::na(), |child| child as i32 + 1)))
    })
}

#[extendr]
fn rust_snip(tree: List, collapse: Robj) -> List {
    guard(|| {
        let record = Record::stored(&tree);
        let stored = StoredTree::new(&record)?;
        let collapse = borrow::<i32>(&collapse)
            .filter(|flags| flags.len() == stored.nodes.len() && !flags.iter().any(i32::is_na))
            .ok_or_else(|| record.invalid("complexity"))?;
        let snip = read_shape(&stored)?.snip(|node| collapse[node] != 0);
        let inner = snip.kept.iter().filter(|&&node| collapse[node] == 0);
        let splits = inner.filter_map(|&node| stored.nodes[node].as_ref());
        let splits = Vec::from_iter(splits.flat_map(|rows| rows.all.clone()));
        let parts = [
            ("nodes", positions(&snip.kept)?),
            ("splits", positions(&splits)?),
            ("destination", positions(&snip.destinations)?),
        ];
        named_list(parts)
    })
}

#[extendr]
fn rust_importance(tree: List, scale: Robj, columns: i32) -> List {
    guard(|| {
        let (record, columns) = (Record::stored(&tree), columns.max(0) as usize);
        let stored = StoredTree::new(&record)?;
        let mut importance = Importance(vec![None; columns]);
        for (rows, scale) in stored.nodes.iter().zip(doubles(&scale)?.iter().cycle()) {
            let Some(rows) = rows else { continue };
            let share = |split| Ok((stored.column(split, columns)?, stored.entry(split, ADJUSTED)));
            let surrogates = rows.surrogates.clone().map(share).collect::<Result<Vec<_>>>()?;
            let (column, gain) =
                (stored.column(rows.all.start, columns)?, stored.entry(rows.all.start, IMPROVE));
            importance.credit(column, gain * scale, surrogates.into_iter());
        }
        vector(importance.0.into_iter().map(|credit| credit.unwrap_or(f64::na())))
    })
}

extendr_module! {
    mod stored;
    fn rust_route;
    fn rust_fallbacks;
    fn rust_snip;
    fn rust_importance;
}
