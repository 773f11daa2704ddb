//! Adds up the trees' predictions, and follows the error as it does so.

use ndarray::{Array2, ArrayViewMut2};

use super::{Bags, Forest, Member, Vote};
use crate::data::Row;
use crate::runtime::{Result, require, require_memory};

/// What is known once the trees have had their say.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    /// Per row, the number of trees that had a say.
    pub times: Vec<u32>,
    /// Per tree, the error of the forest up to it, over the rows that have a prediction by then:
    /// the mean squared error, or the share of wrong classes, overall and then by true class.
    /// It is empty if the truth is not known.
    pub errors: Array2<f64>,
}

/// One tree's predictions for some rows.
type Predictions = (Vec<Row>, Vec<f64>);

impl Tally {
    fn add(&mut self, totals: &mut [f64], (rows, values): &Predictions, is_vote: bool) {
        for (&row, &value) in rows.iter().zip(values) {
            let row = row as usize;
            self.times[row] += 1;
            if is_vote {
                totals[class(value) * self.times.len() + row] += 1.0;
            } else {
                // A running mean cannot overflow, and is exact for a constant.
                let share = f64::from(self.times[row]).recip();
                totals[row] += value * share - totals[row] * share;
            }
        }
    }

    fn mean_squared_error(&self, means: &[f64], truth: &[f64]) -> f64 {
        let (mut sum, mut rows) = (0.0, 0_u32);
        for ((mean, truth), &times) in means.iter().zip(truth).zip(&self.times) {
            sum += if times > 0 { (mean - truth).powi(2) } else { 0.0 };
            rows += u32::from(times > 0);
        }
        sum / f64::from(rows)
    }
}

/// The position of the class whose code this is.
#[inline]
pub(super) fn class(code: f64) -> usize {
    code as u32 as usize - 1
}

/// Each row's winning class so far, and the counts of right and wrong ones.
struct Standings<'a> {
    vote: &'a Vote,
    winners: Vec<Option<u32>>,
    /// Per true class, its rows that are predicted rightly and wrongly.
    counts: Vec<[u32; 2]>,
}

impl Standings<'_> {
    /// Takes in the votes that were just added. Only a class that got one can take the lead.
    fn update(&mut self, (rows, values): &Predictions, votes: &[f64], truth: &[f64]) {
        for (&row, &value) in rows.iter().zip(values) {
            let (row, mut winner) = (row as usize, class(value));
            let truth = class(truth[row]);
            if let Some(leader) = self.winners[row].map(|leader| leader as usize) {
                if leader == winner {
                    continue;
                }
                self.counts[truth][usize::from(leader != truth)] -= 1;
                winner = self
                    .vote
                    .better(leader, winner, |class| votes[class * self.winners.len() + row]);
            }
            self.counts[truth][usize::from(winner != truth)] += 1;
            self.winners[row] = Some(winner as u32);
        }
    }

    fn error_rates(&self) -> impl Iterator<Item = f64> {
        let all = self.counts.iter().fold([0, 0], |all, own| [all[0] + own[0], all[1] + own[1]]);
        let rate = |[right, wrong]: [u32; 2]| f64::from(wrong) / f64::from(right + wrong);
        std::iter::once(all).chain(self.counts.iter().copied()).map(rate)
    }
}

impl Forest<'_> {
    /// Fails unless there is one response per row: a number, or a class from 1.
    pub(super) fn check_truth(&self, truth: &[f64]) -> Result<()> {
        require(
            truth.len() == self.data.rows() && truth.iter().all(|&y| self.layout.admits(y)),
            "there must be one valid response per row",
        )
    }

    /// The number of figures in an error: one overall, and one per class.
    pub(super) fn error_width(&self) -> usize {
        1 + self.layout.vote.map_or(0, Vote::classes)
    }

    fn predictions(&self, member: &Member, bags: Option<&Bags>) -> Predictions {
        let rows = match bags {
            Some(bags) => bags.draw(member.position).rows(false),
            None => (0..self.data.rows() as Row).collect(),
        };
        let values = member.predict(self.data, &rows);
        (rows, values)
    }

    /// Lets every tree predict every row or, given their `bags`, the rows that they did not see.
    ///
    /// `totals` has a column per row. It gets the votes for each class, or the mean prediction.
    pub fn tally(
        &self,
        bags: Option<&Bags>,
        truth: Option<&[f64]>,
        totals: ArrayViewMut2<f64>,
    ) -> Result<Tally> {
        let (trees, rows, vote) = (self.trees.len(), self.data.rows(), self.layout.vote);
        bags.map_or(Ok(()), |bags| bags.check(trees, rows))?;
        truth.map_or(Ok(()), |truth| self.check_truth(truth))?;
        let width = vote.map_or(1, Vote::classes);
        require(totals.dim() == (width, rows), "the table has the wrong shape")?;
        require_memory((2 * rows + trees * (width + 1)).saturating_mul(size_of::<f64>()))?;
        let totals = totals.into_slice().expect("the table is contiguous");
        totals.fill(0.0);
        let mut tally = Tally {
            times: vec![0; rows],
            errors: Array2::zeros((truth.map_or(0, |_| trees), self.error_width())),
        };
        let mut standings = vote.filter(|_| truth.is_some()).map(|vote| Standings {
            vote,
            winners: vec![None; rows],
            counts: vec![[0; 2]; width],
        });
        let predict = |member: &Member| Ok(self.predictions(member, bags));
        self.in_order(predict, |position, predictions| {
            tally.add(totals, &predictions, vote.is_some());
            match (truth, &mut standings) {
                (None, _) => {}
                (Some(truth), None) => {
                    tally.errors[(position, 0)] = tally.mean_squared_error(totals, truth)
                }
                (Some(truth), Some(standings)) => {
                    standings.update(&predictions, totals, truth);
                    let slots = tally.errors.row_mut(position).into_iter();
                    slots.zip(standings.error_rates()).for_each(|(slot, rate)| *slot = rate);
                }
            }
        })?;
        Ok(tally)
    }
}
