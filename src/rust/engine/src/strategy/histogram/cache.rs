//! Histograms that one tree leaves for others.
//!
//! Near the root, a fold's tree has nearly the same nodes as the main tree, less the held-out
//! rows. Tallying only the rows that differ is several times as quick as tallying a node afresh.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::Histogram;
use crate::criterion::Scorer;
use crate::data::{Bins, DenseRowSet, Row, RowSet};
use crate::runtime::{Job, Result};
use crate::strategy::Path;

/// A histogram, and the rows that it sums.
pub(crate) struct Known<S: Scorer> {
    rows: DenseRowSet,
    len: usize,
    histogram: Arc<Histogram<S>>,
}

impl<S: Scorer> Known<S> {
    pub fn new(rows: &RowSet, histogram: Arc<Histogram<S>>) -> Self {
        Known { rows: rows.to_dense(), len: rows.len(), histogram }
    }

    /// The number of rows that are in only one of the two sets, if it is below `limit`.
    pub fn distance_below(&self, rows: &RowSet, limit: usize) -> Option<usize> {
        let distance = || self.len + rows.len() - 2 * self.rows.overlap(rows);
        (self.len.abs_diff(rows.len()) < limit).then(distance).filter(|&distance| distance < limit)
    }

    /// The histogram of other `rows`.
    pub fn corrected_to(
        &self,
        rows: &RowSet,
        bins: &Bins,
        case: impl Fn(Row) -> S::Case + Copy + Sync,
        job: &Job,
    ) -> Result<Arc<Histogram<S>>> {
        let (lacking, extra) = (rows.without(&self.rows), self.rows.without(rows));
        let mut histogram = Arc::clone(&self.histogram);
        if !lacking.is_empty() || !extra.is_empty() {
            let own = Histogram::make_mut(&mut histogram)?;
            own.add_rows(bins, &lacking, case, job)?;
            own.remove_rows(bins, &extra, case, job)?;
        }
        Ok(histogram)
    }
}

/// Known histograms by their node's path. A tree never reads the cache that it is filling, or its
/// sums would depend on the timing of threads.
pub(crate) struct HistogramCache<S: Scorer>(Mutex<HashMap<Path, Arc<Known<S>>>>);

impl<S: Scorer> Default for HistogramCache<S> {
    fn default() -> Self {
        HistogramCache(Mutex::default())
    }
}

impl<S: Scorer> HistogramCache<S> {
    fn entries(&self) -> impl std::ops::DerefMut<Target = HashMap<Path, Arc<Known<S>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: Path) -> Option<Arc<Known<S>>> {
        self.entries().get(&path).cloned()
    }

    pub fn insert(&self, path: Path, known: Known<S>) {
        self.entries().insert(path, Arc::new(known));
    }

    /// Takes in the histograms of another cache.
    pub fn extend(&self, other: &Self) {
        self.entries().extend(other.entries().drain());
    }
}
