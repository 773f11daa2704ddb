//! A node's rows in no particular order, which is how histograms see them.

use super::sort::{sorted, without_missing};
use crate::criterion::{ROWS, Scorer};
use crate::search::Levels;
use crate::{Column, Row};

/// Some rows, with a function that gives the case for a position in the list and the row there.
pub(super) struct RowList<'a, S, F> {
    pub rows: &'a [Row],
    pub scorer: &'a S,
    pub case: F,
}

impl<S: Scorer, F: Fn(usize, Row) -> S::Case> RowList<'_, S, F> {
    #[inline(always)]
    pub fn case_at(&self, position: usize) -> S::Case {
        (self.case)(position, self.rows[position])
    }

    /// Tallies the levels of a factor that has more of them than there are bins.
    pub fn levels(&self, column: &Column, levels: &mut Levels) {
        levels.clear();
        let codes = Vec::from_iter(self.rows.iter().map(|&row| column.values.get(row)));
        let declared = column.scale.levels().unwrap_or(0) as usize;
        let width = self.scorer.width();
        // A table of all declared levels must not cost more than sorting the rows would.
        if declared * width <= 16 * codes.len() {
            let mut table = vec![0.0; (declared + 1) * width];
            for (position, &code) in codes.iter().enumerate() {
                // Missing values are cast to 0, which is no level's code.
                let tally = &mut table[code as u32 as usize * width..][..width];
                self.scorer.add(tally, self.case_at(position));
            }
            let tallies = (0..).zip(table.chunks_exact(width)).skip(1);
            for (code, tally) in tallies.filter(|(_, tally)| tally[ROWS] > 0.0) {
                levels.push(code, tally);
            }
        } else {
            for run in without_missing(&sorted(&codes)).chunk_by(|a, b| a == b) {
                let cases = run.iter().map(|entry| self.case_at(entry.item as usize));
                let code = codes[run[0].item as usize] as u32;
                levels.push(code, self.scorer.tally(cases).as_ref());
            }
        }
    }
}
