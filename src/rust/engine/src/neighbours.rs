//! Which rows lie close to the rest of their class, by any measure of proximity.

use std::cmp::Reverse;

use crate::runtime::{Job, Result, require, try_filled};

/// Some rows' classes, and their proximities to one another.
#[derive(Debug)]
pub struct Neighbours<'a> {
    proximities: &'a [f64],
    classes: &'a [i32],
}

impl<'a> Neighbours<'a> {
    /// Takes a square matrix column by column, and class codes from 1. Lower codes are unknown.
    pub fn new(proximities: &'a [f64], classes: &'a [i32]) -> Result<Self> {
        let is_square = !classes.is_empty() && proximities.len() == classes.len().pow(2);
        require(is_square, "there must be a proximity for each pair of one or more rows")?;
        Ok(Neighbours { proximities, classes })
    }

    fn columns(&self) -> impl Iterator<Item = &[f64]> + Send {
        self.proximities.chunks_exact(self.classes.len())
    }

    /// Each row's sum of squared proximities to the rows of its class.
    pub fn closeness(&self, job: &Job) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; self.classes.len()];
        for (column, other) in self.columns().zip(self.classes) {
            job.check()?;
            for ((sum, proximity), class) in sums.iter_mut().zip(column).zip(self.classes) {
                *sum += if class == other { proximity * proximity } else { 0.0 };
            }
        }
        Ok(sums)
    }

    /// Per class, the first of the rows with the most of its members among their `nearest` rows.
    /// Of two rows that are equally near, the earlier counts as nearer.
    pub fn centres(&self, nearest: usize, job: &Job) -> Result<Vec<usize>> {
        const BLOCK: usize = 64;
        let rows = self.classes.len();
        require((1..=rows).contains(&nearest), "there must be as many rows as neighbours")?;
        let classes = self.classes.iter().fold(0, |most, &class| most.max(class)) as usize;
        let leaders = || try_filled((0, Reverse(0)), classes);
        let blocks = self.proximities.chunks(BLOCK * rows).zip((0..).step_by(BLOCK));
        let by_block = job.map(blocks, |(block, first)| {
            let (mut leaders, mut counts) = (leaders()?, vec![0; classes]);
            let mut order = Vec::from_iter(0..rows);
            for (column, row) in block.chunks_exact(rows).zip(first..) {
                job.check()?;
                order.select_nth_unstable_by(nearest - 1, |&a, &b| {
                    column[b].total_cmp(&column[a]).then(a.cmp(&b))
                });
                let known = order[..nearest].iter().map(|&row| self.classes[row]);
                known.filter(|&class| class > 0).for_each(|class| counts[class as usize - 1] += 1);
                for (leader, count) in leaders.iter_mut().zip(&mut counts) {
                    *leader = (*leader).max((std::mem::take(count), Reverse(row)));
                }
            }
            Ok(leaders)
        })?;
        let centre = |class: usize| by_block.iter().map(|leaders| leaders[class]).max();
        Ok((0..classes).filter_map(centre).map(|(_, Reverse(row))| row).collect())
    }
}
