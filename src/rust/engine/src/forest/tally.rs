//! Adds up the trees' predictions, and follows the error as it does so.

use std::sync::Mutex;

use ndarray::{Array2, ArrayViewMut1, ArrayViewMut2, Axis};

use super::apply::Visit;
use super::stored::class;
use super::{Bags, Forest, Vote};
use crate::runtime::{Result, require, require_memory};

/// The tables that a tally fills, each with a column per row.
#[derive(Debug)]
pub struct Totals<'a> {
    /// The mean prediction, or the mean of the leaves' shares of each class.
    pub sums: ArrayViewMut2<'a, f64>,
    /// The trees that vote for each class. With no rows, they are not counted.
    pub votes: ArrayViewMut2<'a, f64>,
    /// Whether each tree updates a mean. That cannot overflow, and is exact for a constant. A plain
    /// sum, divided at the end, is quicker, keeps a monotone forest so to the last bit, and is what SQL
    /// can compute.
    pub keeps_running_means: bool,
}

/// What the rows' predictions are compared with.
#[derive(Debug, Clone, Copy)]
pub struct Truth<'a> {
    /// Per row, its number or the code of its class, or NaN if it counts in no error.
    pub values: &'a [f64],
    /// The training responses, if each row is to be ranked among its leaves' examples.
    pub responses: Option<&'a [f64]>,
}

/// What is known once the trees have had their say.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    /// Per row, the number of trees that had a say.
    pub times: Vec<u32>,
    /// Per row, the number of its leaves' examples that are below its truth, and above it.
    pub ranks: Vec<[u32; 2]>,
    /// Per tree, the error of the forest up to it, over the rows that have a prediction by then:
    /// the mean squared error, or the share of wrong classes, overall and then by true class.
    /// It is empty if the truth is not known.
    pub errors: Array2<f64>,
}

/// The tally of a block of rows.
struct Block<'a> {
    totals: Totals<'a>,
    times: &'a mut [u32],
    /// The others are empty unless they are needed.
    ranks: &'a mut [[u32; 2]],
    truth: &'a [f64],
    leaders: Vec<Option<u32>>,
    /// Per row, its squared error so far.
    misses: Vec<f64>,
    /// Per tree, the number of rows that have an error so far; and their sum, piece by piece.
    judged: Vec<u32>,
    squares: Vec<f64>,
    piece_rows: usize,
    /// Per true class, how one tree changed the counts of right and wrong predictions.
    changes: Vec<[i32; 2]>,
}

/// One row's sums by class, and the class that leads if the row is judged.
struct Credit<'a> {
    sums: ArrayViewMut1<'a, f64>,
    vote: &'a Vote,
    is_judged: bool,
    leader: Option<usize>,
}

impl Credit<'_> {
    #[inline(always)]
    fn add(&mut self, class: usize, share: f64) {
        self.sums[class] += share;
        // Only a class that has just gained can take the lead.
        if self.is_judged && self.leader != Some(class) {
            let standing = |class| (class, self.sums[class]);
            let challenge = |old| self.vote.better(standing(old), standing(class)).0;
            self.leader = Some(self.leader.map_or(class, challenge));
        }
    }
}

impl Block<'_> {
    fn count_arrivals(&mut self, visit: &Visit) {
        if visit.arrivals().len() == self.times.len() {
            self.times.iter_mut().for_each(|times| *times += 1);
        } else {
            visit.arrivals().for_each(|(row, _)| self.times[row] += 1);
        }
    }

    fn add_means(&mut self, visit: &Visit, responses: Option<&[f64]>) -> Result<()> {
        let Totals { sums, keeps_running_means, .. } = &mut self.totals;
        let sums = sums.row_mut(0).into_slice().expect("a row is contiguous");
        if *keeps_running_means {
            for (row, leaf) in visit.arrivals() {
                let share = f64::from(self.times[row]).recip();
                sums[row] += visit.route.value(leaf) * share - sums[row] * share;
            }
        } else {
            visit.arrivals().for_each(|(row, leaf)| sums[row] += visit.route.value(leaf));
        }
        if let Some(responses) = responses {
            for (row, leaf) in visit.arrivals() {
                let (example, truth) =
                    (visit.route.tree.example(leaf, responses)?, self.truth[row]);
                self.ranks[row][0] += u32::from(example < truth);
                self.ranks[row][1] += u32::from(example > truth);
            }
        }
        if !self.truth.is_empty() {
            let mut count = self.judged.last().copied().unwrap_or(0);
            for (row, _) in visit.arrivals().filter(|&(row, _)| !self.truth[row].is_nan()) {
                let divisor = if *keeps_running_means { 1 } else { self.times[row] };
                self.misses[row] = (sums[row] / f64::from(divisor) - self.truth[row]).powi(2);
                count += u32::from(self.times[row] == 1);
            }
            self.judged.push(count);
            let pieces = self.misses.chunks(self.piece_rows);
            self.squares.extend(pieces.map(|misses| ndarray::aview1(misses).sum()));
        }
        Ok(())
    }

    /// Turns sums into means, which are NaN without a tree, and differences into votes.
    fn finish(&mut self) {
        let Totals { sums, votes, keeps_running_means } = &mut self.totals;
        if !votes.is_empty() {
            votes.zip_mut_with(sums, |votes, sum| *votes = f64::from((*votes + sum + 0.5) as u32));
        }
        let most = if *keeps_running_means { 1 } else { u32::MAX };
        sums.zip_mut_with(&ndarray::aview1(self.times), |sum, &n| *sum /= f64::from(n.min(most)));
    }

    fn add_shares(&mut self, visit: &Visit, vote: &Vote) -> Result<()> {
        let Totals { sums, votes, .. } = &mut self.totals;
        if self.truth.is_empty() && votes.is_empty() {
            return add_shares_alone(sums.view_mut(), visit, vote.classes());
        }
        for (row, leaf) in visit.arrivals() {
            let before = self.leaders.get(row).copied().flatten().map(|class| class as usize);
            let is_judged = self.truth.get(row).is_some_and(|y| *y > 0.0);
            let mut credit = Credit { sums: sums.column_mut(row), vote, is_judged, leader: before };
            if visit.route.is_pure(leaf) {
                credit.add(class(visit.route.value(leaf)), 1.0);
            } else {
                // Nearly all leaves are pure, and their votes are their shares. So `votes` holds
                // only what the others' votes differ by, until the last tree.
                let counts_votes = !votes.is_empty();
                if counts_votes {
                    votes[(class(visit.route.value(leaf)), row)] += 1.0;
                }
                visit.route.tree.class_shares(leaf, vote.classes(), |class, share| {
                    credit.add(class, share);
                    if counts_votes {
                        votes[(class, row)] -= share;
                    }
                })?;
            }
            let leader = credit.leader;
            if leader != before {
                let truth = class(self.truth[row]);
                for (predicted, change) in [(before, -1), (leader, 1)] {
                    if let Some(predicted) = predicted {
                        self.changes[truth][usize::from(predicted != truth)] += change;
                    }
                }
                self.leaders[row] = leader.map(|class| class as u32);
            }
        }
        Ok(())
    }
}

/// All that a prediction needs, in a loop without the branches of the errors.
fn add_shares_alone(mut sums: ArrayViewMut2<f64>, visit: &Visit, classes: usize) -> Result<()> {
    for (row, leaf) in visit.arrivals() {
        if visit.route.is_pure(leaf) {
            sums[(class(visit.route.value(leaf)), row)] += 1.0;
        } else {
            std::hint::cold_path();
            visit.route.tree.class_shares(leaf, classes, |class, x| sums[(class, row)] += x)?;
        }
    }
    Ok(())
}

/// Per tree, the share of wrong predictions overall and by class, from the changes that it made.
fn error_rates(mut counts: Array2<[i32; 2]>) -> Array2<f64> {
    let add = |a: [i32; 2], b: &[i32; 2]| [a[0] + b[0], a[1] + b[1]];
    counts.accumulate_axis_inplace(Axis(0), |before, own| *own = add(*own, before));
    Array2::from_shape_fn((counts.nrows(), 1 + counts.ncols()), |(tree, figure)| {
        let [right, wrong] = match figure.checked_sub(1) {
            None => counts.row(tree).fold([0, 0], add),
            Some(class) => counts[(tree, class)],
        };
        f64::from(wrong) / f64::from(right + wrong)
    })
}

impl Forest<'_> {
    /// Fails unless there is one response per row: a number, a class from 1, or NaN.
    pub(super) fn check_truth(&self, truth: &[f64]) -> Result<()> {
        let is_valid = |&y: &f64| y.is_nan() || self.layout.admits(y);
        require(
            truth.len() == self.data.rows() && truth.iter().all(is_valid),
            "there must be one valid response per row",
        )
    }

    /// Lets every tree predict every row or, given their `bags`, the rows that they did not see.
    pub fn tally(
        &self,
        bags: Option<&Bags>,
        truth: Option<Truth>,
        totals: Totals,
    ) -> Result<Tally> {
        let (rows, size, vote) = (self.data.rows(), self.block_rows(), self.layout.vote);
        let (Totals { mut sums, mut votes, keeps_running_means }, width) =
            (totals, vote.map_or(1, Vote::classes));
        truth.map_or(Ok(()), |truth| self.check_truth(truth.values))?;
        require(
            sums.dim() == (width, rows) && [(0, rows), (width, rows)].contains(&votes.dim()),
            "a table has the wrong shape",
        )?;
        let (judged, responses) = truth.map_or((0, None), |t| (self.trees.len(), t.responses));
        let piece_rows = self.piece_rows();
        let per_tree = 2 * width + 3 * rows.div_ceil(piece_rows) + 1;
        require_memory((3 * rows + judged * per_tree).saturating_mul(size_of::<f64>()))?;
        let (mut times, mut ranks) = (vec![0; rows], vec![[0; 2]; responses.map_or(0, |_| rows)]);
        let mut rank_blocks = ranks.chunks_mut(size);
        let mut truth_blocks = truth.map_or(&[][..], |truth| truth.values).chunks(size);
        let tables = sums.axis_chunks_iter_mut(Axis(1), size);
        let tables = tables.zip(votes.axis_chunks_iter_mut(Axis(1), size));
        let blocks = tables.zip(times.chunks_mut(size)).map(|((sums, votes), times)| {
            let truth = truth_blocks.next().unwrap_or_default();
            Block {
                totals: Totals { sums, votes, keeps_running_means },
                times,
                ranks: rank_blocks.next().unwrap_or_default(),
                truth,
                leaders: vec![None; vote.map_or(0, |_| truth.len())],
                misses: vec![0.0; vote.map_or(truth.len(), |_| 0)],
                judged: Vec::new(),
                squares: Vec::new(),
                piece_rows,
                changes: vec![[0; 2]; width.min(width * judged)],
            }
        });
        let mut blocks = Vec::from_iter(blocks);
        // Whole numbers add up alike in any order.
        let changes = Mutex::new(Array2::from_elem((judged, width), [0; 2]));
        self.visit(0..rows, bags, &mut blocks, |block, visit| {
            if visit.position == 0 {
                block.totals.sums.fill(0.0);
                block.totals.votes.fill(0.0);
            }
            block.count_arrivals(&visit);
            match vote {
                Some(vote) => block.add_shares(&visit, vote)?,
                None => block.add_means(&visit, responses)?,
            }
            if visit.position + 1 == self.trees.len() {
                block.finish();
            }
            if judged > 0 && vote.is_some() {
                let mut changes = changes.lock().expect("no holder of the lock panics");
                for (all, own) in changes.row_mut(visit.position).iter_mut().zip(&mut block.changes)
                {
                    (*all, *own) = ([all[0] + own[0], all[1] + own[1]], [0; 2]);
                }
            }
            Ok(())
        })?;
        let errors = match vote {
            Some(_) => error_rates(changes.into_inner().expect("no holder of the lock panics")),
            None => Array2::from_shape_fn((judged, 1), |(tree, _)| {
                let squares = blocks.iter().flat_map(|block| {
                    let pieces = block.times.len().div_ceil(piece_rows);
                    &block.squares[tree * pieces..][..pieces]
                });
                squares.sum::<f64>() / f64::from(blocks.iter().map(|b| b.judged[tree]).sum::<u32>())
            }),
        };
        Ok(Tally { times, ranks, errors })
    }
}
