//! Draws the rows that each tree is grown on.

use std::collections::HashMap;

use ndarray::ArrayViewMut2;
use rand::distr::weighted::WeightedIndex;
use rand::distr::{Distribution, Uniform};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use crate::data::bitmask::{BLOCK, bits};
use crate::data::{Row, Weights};
use crate::runtime::{Error, Job, Result, require};

/// The one generator: its output is the same on every platform.
pub(super) type Random = Xoshiro256PlusPlus;

/// How rows are drawn. With `groups`, it is those that are drawn, each with all its rows, and the
/// strata, the draws and the chances are theirs: a group has those of its first row of any weight.
#[derive(Debug, Clone, Copy)]
pub struct Sampling<'a, 'w> {
    /// The number of rows to draw from.
    pub rows: usize,
    /// Each row's stratum, from 1. By default there is one stratum.
    pub strata: Option<&'a [i32]>,
    /// Each row's group, from 1.
    pub groups: Option<&'a [i32]>,
    /// The number of draws from each stratum.
    pub draws: &'a [usize],
    /// Whether a row can be drawn more than once.
    pub replace: bool,
    /// The rows' relative chances within their strata.
    pub weights: Weights<'w>,
}

enum Method {
    Replacing(Uniform<u32>),
    ReplacingByWeight(WeightedIndex<f64>),
    Distinct,
    DistinctByWeight(Vec<f64>),
}

struct Stratum {
    /// The rows that have a chance.
    rows: Vec<Row>,
    draws: usize,
    method: Method,
}

impl Stratum {
    fn new(rows: Vec<Row>, draws: usize, sampling: &Sampling) -> Result<Stratum> {
        let too_few = || Error::Input("a stratum has too few rows to draw from".to_owned());
        let weights = sampling.weights.0.map(|weights| {
            // As shares of the largest, weights cannot overflow when they are summed.
            let weights = rows.iter().map(|&row| weights[row as usize]);
            let largest = weights.clone().fold(0.0, f64::max);
            Vec::from_iter(weights.map(|weight| (weight / largest).max(1e-300)))
        });
        let method = match (sampling.replace, weights) {
            (true, None) => Uniform::new(0, rows.len() as u32).ok().map(Method::Replacing),
            (true, Some(weights)) => {
                WeightedIndex::new(weights).ok().map(Method::ReplacingByWeight)
            }
            (false, _) if draws > rows.len() => None,
            (false, None) => Some(Method::Distinct),
            (false, Some(weights)) => Some(Method::DistinctByWeight(weights)),
        };
        Ok(Stratum { method: method.ok_or_else(too_few)?, rows, draws })
    }

    fn draw(&self, random: &mut Random, counts: &mut [u32]) {
        let count = |position: usize| counts[self.rows[position] as usize] += 1;
        let (size, draws) = (self.rows.len(), self.draws);
        match &self.method {
            Method::Replacing(uniform) => {
                (0..draws).map(|_| uniform.sample(random) as usize).for_each(count);
            }
            Method::ReplacingByWeight(weighted) => {
                (0..draws).map(|_| weighted.sample(random)).for_each(count);
            }
            Method::Distinct => index::sample(random, size, draws).iter().for_each(count),
            Method::DistinctByWeight(weights) => {
                let drawn = index::sample_weighted(random, size, |i| weights[i], draws);
                drawn.expect("the weights are positive").iter().for_each(count);
            }
        }
    }
}

/// All that is random about one tree.
pub(super) struct Bag {
    /// How often each row was drawn.
    pub counts: Vec<u32>,
    /// Seeds the draws of columns.
    pub column_seed: u64,
    /// For whatever else the tree needs, once it is grown.
    pub random: Random,
}

impl Bag {
    /// A bit for each row that was not drawn.
    pub fn out_of_bag(&self) -> Vec<u64> {
        self.counts.chunks(BLOCK).map(|counts| bits(counts.iter(), |&count| count == 0)).collect()
    }
}

/// The bags of some trees, each of which can be drawn again from its seed.
pub struct Bags<'a> {
    rows: usize,
    weights: Weights<'a>,
    /// Pairs of a row that comes with its group, and the row that is drawn for that group.
    delegates: Vec<(Row, Row)>,
    strata: Vec<Stratum>,
    seeds: &'a [u64],
}

impl<'a> Bags<'a> {
    /// Checks that the rows can be drawn. There is one seed per tree.
    pub fn new(sampling: &Sampling<'_, 'a>, seeds: &'a [u64]) -> Result<Self> {
        let Sampling { rows, strata, groups, draws, weights, .. } = *sampling;
        weights.check(rows)?;
        require(draws.iter().any(|&draws| draws > 0), "at least one row must be drawn")?;
        let is_stratum = |&code: &i32| (code as usize).wrapping_sub(1) < draws.len();
        require(
            strata.is_none_or(|codes| codes.len() == rows && codes.iter().all(is_stratum)),
            "every row must be in a stratum",
        )?;
        require(groups.is_none_or(|codes| codes.len() == rows), "every row must be in a group")?;
        let mut members = vec![Vec::new(); draws.len()];
        let (mut firsts, mut delegates) = (HashMap::new(), Vec::new());
        for row in (0..rows as Row).filter(|&row| weights.get(row) > 0.0) {
            if let Some(groups) = groups {
                let first = *firsts.entry(groups[row as usize]).or_insert(row);
                if first != row {
                    delegates.push((row, first));
                    continue;
                }
            }
            members[strata.map_or(0, |codes| codes[row as usize] as usize - 1)].push(row);
        }
        let drawn_from = members.into_iter().zip(draws).filter(|&(_, &draws)| draws > 0);
        let strata = drawn_from.map(|(rows, &draws)| Stratum::new(rows, draws, sampling));
        Ok(Bags { rows, weights, delegates, strata: strata.collect::<Result<_>>()?, seeds })
    }

    /// The number of trees.
    pub fn trees(&self) -> usize {
        self.seeds.len()
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub(super) fn can_draw(&self, row: Row) -> bool {
        self.weights.get(row) > 0.0
    }

    pub(super) fn check(&self, trees: usize, rows: usize) -> Result<()> {
        require((self.trees(), self.rows) == (trees, rows), "the bags do not match the trees")
    }

    pub(super) fn draw(&self, tree: usize) -> Bag {
        let mut random = Random::seed_from_u64(self.seeds[tree]);
        let mut counts = vec![0; self.rows];
        self.strata.iter().for_each(|stratum| stratum.draw(&mut random, &mut counts));
        self.delegates.iter().for_each(|&(row, by)| counts[row as usize] = counts[by as usize]);
        Bag { counts, column_seed: random.random(), random }
    }

    /// Fills a table, trees by rows, with the number of times that each row was drawn.
    pub fn count(&self, mut table: ArrayViewMut2<i32>, job: &Job) -> Result<()> {
        self.check(table.nrows(), table.ncols())?;
        job.map(table.outer_iter_mut().enumerate(), |(tree, mut slots)| {
            let counts = self.draw(tree).counts;
            slots.iter_mut().zip(counts).for_each(|(slot, count)| *slot = count as i32);
            Ok(())
        })
        .map(drop)
    }
}

/// Draws as many rows as there are, with replacement. Done for each column with a seed of its own,
/// this makes data with the same margins and no dependence.
pub fn independent_rows(rows: Row, seed: u64) -> impl ExactSizeIterator<Item = Row> {
    let mut random = Random::seed_from_u64(seed);
    (0..rows).map(move |_| random.random_range(0..rows))
}
