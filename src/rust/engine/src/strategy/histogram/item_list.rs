//! A node's items in no particular order, which is how histograms see them.

use crate::criterion::{ROWS, Scorer};
use crate::data::{Coded, Item};
use crate::search::Levels;
use crate::tree::Source;

/// Some items, with a function that gives the case for a position in the list and the item there.
pub(crate) struct ItemList<'a, S, F> {
    pub items: &'a [Item],
    pub scorer: &'a S,
    pub case: F,
}

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> ItemList<'_, S, F> {
    #[inline(always)]
    pub fn case_at(&self, position: usize) -> S::Case {
        (self.case)(position, self.items[position])
    }

    /// Tallies the levels of a factor that has more of them than there are bins.
    pub fn levels(&self, coded: &Coded, column: usize, levels: &mut Levels) {
        levels.clear();
        let codes = Vec::from_iter(self.items.iter().copied().map(coded.level(column)));
        let declared = coded.data.columns()[column].scale.levels().unwrap_or(0) as usize;
        let width = self.scorer.width();
        // A table of all declared levels must not cost more than sorting the rows would.
        if declared * width <= 16 * codes.len() {
            let mut table = vec![0.0; (declared + 1) * width];
            for (position, &code) in codes.iter().enumerate() {
                let tally = &mut table[code as usize * width..][..width];
                self.scorer.add(tally, self.case_at(position));
            }
            let tallies = (0..).zip(table.chunks_exact(width)).skip(1);
            for (code, tally) in tallies.filter(|(_, tally)| tally[ROWS] > 0.0) {
                levels.push(code, tally);
            }
        } else {
            let mut order =
                Vec::from_iter(codes.into_iter().zip(0_u32..).filter(|&(code, _)| code > 0));
            order.sort_unstable();
            for run in order.chunk_by(|a, b| a.0 == b.0) {
                let cases = run.iter().map(|&(_, position)| self.case_at(position as usize));
                levels.push(run[0].0, self.scorer.tally(cases).as_ref());
            }
        }
    }
}
