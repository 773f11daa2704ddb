//! Turns the classes' votes, or their shares, into a class.

use crate::runtime::{Result, require};

/// Scores within this share of each other tie: 3 / 0.3 and 7 / 0.7 differ only by rounding.
const TIE: f64 = 1e-12;

/// The winner has the most votes for its cutoff. A tie goes to the class that is rarest in the
/// training data, and then to the first.
#[derive(Debug, Clone)]
pub struct Vote {
    /// Per class, what one vote is worth.
    worth: Vec<f64>,
    sizes: Vec<f64>,
}

impl Vote {
    /// Takes each class's cutoff, and its number of training rows.
    pub fn new(cutoffs: &[f64], sizes: &[f64]) -> Result<Vote> {
        let worth = Vec::from_iter(cutoffs.iter().map(|cutoff| cutoff.recip()));
        require(
            !worth.is_empty()
                && worth.len() == sizes.len()
                && worth.iter().all(|&worth| worth > 0.0 && worth.is_finite()),
            "there must be one positive cutoff per class",
        )?;
        Ok(Vote { worth, sizes: sizes.to_vec() })
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.worth.len()
    }

    /// The better of two classes, each with its votes.
    #[inline]
    pub(super) fn better(&self, a: (usize, f64), b: (usize, f64)) -> (usize, f64) {
        let (for_a, for_b) = (a.1 * self.worth[a.0], b.1 * self.worth[b.0]);
        let a_wins = if (for_a - for_b).abs() > TIE * for_a {
            for_a > for_b
        } else {
            (self.sizes[a.0], a.0) < (self.sizes[b.0], b.0)
        };
        if a_wins { a } else { b }
    }

    /// The winner among some classes, from 0, and their votes, unless there are none.
    pub fn winner(&self, votes: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
        let winner = votes.filter(|&(_, votes)| votes > 0.0).reduce(|a, b| self.better(a, b));
        winner.map(|(class, _)| class)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_goes_to_the_rarest_class_and_then_the_first() {
        let vote = Vote::new(&[0.3, 0.7, 0.7], &[9.0, 5.0, 5.0]).unwrap();
        let winner = |votes: [f64; 3]| vote.winner(votes.into_iter().enumerate());
        assert_eq!(winner([4.0, 7.0, 0.0]), Some(0));
        assert_eq!(winner([3.0, 7.0, 7.0]), Some(1));
        assert_eq!(winner([3.0, 0.0, 7.0]), Some(2));
        assert_eq!(winner([0.0; 3]), None);
    }
}
