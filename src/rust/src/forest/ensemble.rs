//! Reads and writes a forest's trees, and the recipe for their bags.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use ironbark_engine::forest::{
    Bags, FormatOneTree, Layout, NewTree, Sampling, StoredTree, Target, Vote,
};
use ironbark_engine::{Result, Weights, ask_for_huge_pages};
use ndarray::ArrayViewMut2;

use crate::boundary::{guard, write_new};
use crate::record::Record;
use crate::vectors::{Element, allocate, borrow, elements, list, named_list, vector, with_dim};

/// The trees' vectors end to end, and their lengths.
pub fn write_trees(mut trees: Vec<NewTree>, session: &List) -> Result<Robj> {
    let lengths = |length: fn(&NewTree) -> usize| vector(trees.iter().map(|t| length(t) as i32));
    let (n_nodes, n_pooled) = (lengths(|t| t.columns.len())?, lengths(|t| t.pool.len())?);
    named_list([
        ("n_nodes", n_nodes),
        ("column", joined(&mut trees, session, |tree| &mut tree.columns)?),
        ("value", joined(&mut trees, session, |tree| &mut tree.values)?),
        ("link", joined(&mut trees, session, |tree| &mut tree.links)?),
        ("draws", joined(&mut trees, session, |tree| &mut tree.draws)?),
        ("n_pooled", n_pooled),
        ("pool", joined(&mut trees, session, |tree| &mut tree.pool)?),
        ("used", joined(&mut trees, session, |tree| &mut tree.used)?),
        ("gain", joined(&mut trees, session, |tree| &mut tree.gains)?),
    ])
}

/// Moves one vector of each tree into a single one of R's.
fn joined<T: Element + Send>(
    trees: &mut [NewTree],
    session: &List,
    part: fn(&mut NewTree) -> &mut Vec<T>,
) -> Result<Robj>
where
    Robj: for<'a> AsTypedSlice<'a, T>,
{
    let mut joined = allocate::<T>(trees.iter_mut().map(|tree| part(tree).len()).sum())?;
    let mut slots = elements::<T>(&mut joined);
    ask_for_huge_pages(slots);
    let bytes = size_of_val(slots);
    let moves = trees.iter_mut().map(|tree| std::mem::take(part(tree)));
    let moves =
        moves.map(|own| (slots.split_off_mut(..own.len()).expect("the lengths add up"), own));
    write_new(session, bytes, moves, |(slots, own)| slots.copy_from_slice(&own))?;
    Ok(joined)
}

/// Each predictor once, with the sum of its gains in the order of the trees. R's sums are in long
/// doubles, and would round otherwise if the trees came in several batches.
#[extendr]
fn rust_forest_sum_gains(ensemble: List) -> List {
    guard(|| {
        let ensemble = Record::stored(&ensemble);
        let (trees, mut sums) =
            (ensemble.record("trees")?, vec![None; read_levels(&ensemble)?.len()]);
        for (&column, gain) in trees.slice::<i32>("used")?.iter().zip(trees.numbers("gain")?) {
            let sum = sums.get_mut((column as usize).wrapping_sub(1));
            *sum.ok_or_else(|| trees.invalid("used"))?.get_or_insert(0.0) += gain;
        }
        let (used, gains): (Vec<i32>, Vec<f64>) =
            (1..).zip(sums).filter_map(|(at, sum)| Some((at, sum?))).unzip();
        named_list([("used", vector(used.into_iter())?), ("gain", vector(gains.into_iter())?)])
    })
}

/// The rule by which a class is chosen. Without `cutoffs`, it is that of a leaf.
pub fn read_vote(record: &Record, cutoffs: Option<Vec<f64>>) -> Result<Vote> {
    let sizes = record.numbers("class_sizes")?;
    let mut cutoffs = cutoffs.unwrap_or_else(|| vec![1.0; sizes.len()]);
    let weights = record.optional("class_weights", Record::numbers)?.unwrap_or_default();
    cutoffs.iter_mut().zip(weights).for_each(|(cutoff, weight)| *cutoff /= weight);
    Vote::new(&cutoffs, &sizes).map_err(|_| record.invalid("cutoff"))
}

/// What a forest learns, from a list of `y` and, for survival, `exposure`.
pub fn read_target<'a>(record: &'a Record, vote: Option<&'a Vote>) -> Result<Target<'a>> {
    let y = record.slice("y")?;
    Ok(match (vote, record.optional("exposure", Record::slice)?) {
        (Some(vote), _) => Target::Classes { codes: y, vote },
        (None, Some(exposures)) => Target::Survival { events: y, exposures },
        (None, None) => Target::Numbers(y),
    })
}

fn read_levels(record: &Record) -> Result<Vec<Option<u32>>> {
    Ok(record.slice::<i32>("n_levels")?.iter().map(|&count| count.try_into().ok()).collect())
}

/// R's trees, and what they have in common.
pub struct Ensemble {
    pub record: Record,
    trees: Record,
    levels: Vec<Option<u32>>,
    vote: Option<Vote>,
}

impl Ensemble {
    pub fn new(record: Record) -> Result<Self> {
        let cutoffs = record.optional("cutoff", Record::numbers)?;
        Ok(Ensemble {
            trees: record.record("trees")?,
            levels: read_levels(&record)?,
            vote: cutoffs.map(|cutoffs| read_vote(&record, Some(cutoffs))).transpose()?,
            record,
        })
    }

    /// Borrows the trees, at a cost that does not depend on their size.
    pub fn trees(&self) -> Result<Vec<StoredTree<'_>>> {
        let trees = &self.trees;
        let (mut columns, mut values) = (trees.slice("column")?, trees.slice("value")?);
        let (mut links, mut draws) = (trees.slice("link")?, trees.slice("draws")?);
        let (mut pool, sizes) = (trees.slice("pool")?, trees.slice::<i32>("n_nodes")?);
        let take = |(&nodes, &pooled): (&i32, &i32)| {
            let nodes = nodes as usize;
            Some(StoredTree {
                columns: columns.split_off(..nodes)?,
                values: values.split_off(..nodes)?,
                links: links.split_off(..nodes)?,
                draws: draws.split_off(..nodes.div_ceil(2))?,
                pool: pool.split_off(..pooled as usize)?,
            })
        };
        let mut taken = Vec::with_capacity(sizes.len());
        taken.extend(sizes.iter().zip(trees.slice("n_pooled")?).map_while(take));
        let rest = columns.len() + values.len() + links.len() + draws.len() + pool.len();
        (taken.len() == sizes.len() && rest == 0).ok_or_else(|| self.record.invalid("trees"))?;
        Ok(taken)
    }

    pub fn keeps_running_means(&self) -> Result<bool> {
        Ok(self.vote.is_none() && self.record.flag("running_mean")?)
    }

    pub fn layout<'a>(&'a self, positions: &'a [Option<usize>]) -> Layout<'a> {
        Layout { levels: &self.levels, positions, vote: self.vote.as_ref() }
    }
}

#[extendr]
fn rust_forest_nodes(ensemble: List, numbers: Robj) -> List {
    guard(|| {
        let ensemble = Ensemble::new(Record::stored(&ensemble))?;
        let (trees, numbers) = (ensemble.trees()?, borrow::<i32>(&numbers).unwrap_or_default());
        list(numbers.iter().map(|&number| {
            let tree = trees.get((number as usize).wrapping_sub(1));
            let tree = tree.ok_or_else(|| ensemble.record.invalid("trees"))?;
            tree.check(&ensemble.layout(&[]))?;
            let (order, means) = (tree.breadth_first()?, tree.node_means());
            let mean = |&node: &usize| means.as_ref().map_or(f64::na(), |means| means[node].1);
            named_list([
                ("column", vector(order.iter().map(|&node| tree.columns[node]))?),
                ("value", vector(order.iter().map(|&node| tree.values[node]))?),
                ("link", vector(order.iter().map(|&node| tree.links[node]))?),
                ("mean", vector(order.iter().map(mean))?),
                ("pool", vector(tree.pool.iter().copied())?),
            ])
        }))
    })
}

#[extendr]
fn rust_forest_migrate(ensemble: List, session: List) -> List {
    guard(|| {
        let record = Record::stored(&ensemble);
        let levels = read_levels(&record)?;
        let migrate = |tree: &Robj| {
            let tree = Record::stored(&tree.as_list().ok_or_else(|| record.invalid("trees"))?);
            let old = FormatOneTree {
                columns: tree.slice("column")?,
                values: tree.slice("value")?,
                levels: tree.slice("levels")?,
                examples: tree.slice("example")?,
            };
            let (used, gains) = (tree.slice("used")?.to_vec(), tree.numbers("gain")?);
            Ok(NewTree { used, gains, ..old.migrate(&levels)? })
        };
        write_trees(record.list("trees")?.iter().map(migrate).collect::<Result<_>>()?, &session)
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
            groups: record.optional("groups", Record::slice)?,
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

extendr_module! {
    mod ensemble;
    fn rust_forest_sum_gains;
    fn rust_forest_nodes;
    fn rust_forest_migrate;
}
