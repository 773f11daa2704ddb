//! Reads and writes a forest's trees, and the recipe for their bags.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use ironbark_engine::forest::{Bags, Layout, Packed, Planted, Sampling, Vote};
use ironbark_engine::{Error, Result, Weights};
use ndarray::ArrayViewMut2;

use crate::vectors::{Element, Record, allocate, elements, vector, with_dim};

/// The version of the stored form. It changes whenever older trees would be misread.
const FORMAT: usize = 1;

pub fn write_tree(Planted { tree, gains }: Planted) -> Result<Robj> {
    let parts = [
        ("column", vector(tree.columns.iter().copied())?),
        ("value", vector(tree.values.iter().copied())?),
        ("levels", vector(tree.levels.iter().copied())?),
        ("example", vector(tree.examples.iter().copied())?),
        ("used", vector(gains.iter().map(|&(column, _)| column as i32 + 1))?),
        ("gain", vector(gains.iter().map(|&(_, gain)| gain))?),
    ];
    Ok(List::from_pairs(parts).into())
}

/// The rule by which a classification forest's votes are counted.
pub fn read_vote(record: &Record) -> Result<Vote> {
    Vote::new(&record.numbers("cutoff")?, &record.numbers("class_sizes")?)
        .map_err(|_| record.invalid("cutoff"))
}

/// R's list of trees, and what they have in common.
pub struct Ensemble {
    pub record: Record,
    trees: Vec<Record>,
    nominal: Vec<bool>,
    vote: Option<Vote>,
}

impl Ensemble {
    pub fn new(ensemble: &List) -> Result<Self> {
        let record = Record::stored(ensemble);
        let format = record.count("format")?;
        if format != FORMAT {
            let problem = format!("its trees are in format {format}, and not in format {FORMAT}");
            return Err(Error::Damaged(problem));
        }
        let tree = |tree: &Robj| tree.as_list().map(|tree| Record::stored(&tree));
        let trees = record.list("trees")?.iter().map(tree).collect::<Option<_>>();
        Ok(Ensemble {
            trees: trees.ok_or_else(|| record.invalid("trees"))?,
            nominal: record.slice::<i32>("nominal")?.iter().map(|&flag| flag == 1).collect(),
            vote: record.optional("cutoff", |record, _| read_vote(record))?,
            record,
        })
    }

    pub fn trees(&self) -> Result<Vec<Packed<'_>>> {
        self.trees.iter().map(read_tree).collect()
    }

    /// The number of training columns.
    pub fn columns(&self) -> usize {
        self.nominal.len()
    }

    pub fn layout<'a>(&'a self, positions: &'a [Option<usize>]) -> Layout<'a> {
        Layout { nominal: &self.nominal, positions, vote: self.vote.as_ref() }
    }
}

fn read_tree(tree: &Record) -> Result<Packed<'_>> {
    Ok(Packed {
        columns: tree.slice("column")?.into(),
        values: tree.slice("value")?.into(),
        levels: tree.slice("levels")?.into(),
        examples: tree.slice("example")?.into(),
    })
}

/// How some trees' rows are drawn, and their seeds.
pub struct Recipe {
    pub record: Record,
    seeds: Vec<u64>,
}

impl Recipe {
    pub fn new(recipe: &List) -> Result<Self> {
        let record = Record::stored(recipe);
        let seeds = record.numbers("seeds")?.into_iter().map(|seed| seed as u64).collect();
        Ok(Recipe { record, seeds })
    }

    pub fn bags(&self) -> Result<Bags<'_>> {
        let record = &self.record;
        let draws = record.numbers("draws")?.into_iter().map(|draws| draws as usize);
        let sampling = Sampling {
            rows: record.count("n_rows")?,
            strata: record.optional("strata", Record::slice)?,
            draws: &Vec::from_iter(draws),
            replace: record.flag("replace")?,
            weights: Weights(record.optional("weights", Record::slice)?),
        };
        Bags::new(&sampling, &self.seeds)
    }
}

/// A new matrix, all of whose entries `fill` must set. It sees the transpose, whose rows are
/// contiguous.
pub fn filled<T: Element>(
    shape: [usize; 2],
    fill: impl FnOnce(ArrayViewMut2<T>) -> Result<()>,
) -> Result<Robj>
where
    Robj: for<'a> AsTypedSlice<'a, T>,
{
    filled_and(shape, fill).map(|(matrix, ())| matrix)
}

/// The same, with whatever else `fill` gives.
pub fn filled_and<T: Element, More>(
    [rows, columns]: [usize; 2],
    fill: impl FnOnce(ArrayViewMut2<T>) -> Result<More>,
) -> Result<(Robj, More)>
where
    Robj: for<'a> AsTypedSlice<'a, T>,
{
    let mut matrix = allocate::<T>(rows.saturating_mul(columns))?;
    let slots = elements::<T>(&mut matrix);
    let more = fill(ArrayViewMut2::from_shape((columns, rows), slots).expect("it has this shape"))?;
    Ok((with_dim(matrix, &[rows, columns])?, more))
}
