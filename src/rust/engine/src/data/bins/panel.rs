//! Codes up to [`PANEL`] columns, and lays their codes out by row.

use multiversion::multiversion;

use super::coder::{Coder, Seen};
use super::{Code, ColumnBins, GROUP, MOST_BINS, PANEL, PLACES, TILE_ROWS, code_of};
use crate::data::bitmask::BLOCK;
use crate::data::{Column, Predictors, Row, sorted};
use crate::runtime::{Job, Result, ask_for_huge_pages, try_zeros};

/// The rows in one piece of parallel work.
const CHUNK_ROWS: usize = 1 << 14;
/// With more rows than this, a column is worth a thread.
const PARALLEL_ROWS: usize = 1 << 7;
/// Up to this many rows, sorting a column repays itself: small nodes need not part its ties.
const MOST_RANKED_ROWS: usize = 2048;

/// Row after row, the codes of each group of some columns.
pub(crate) struct Panel {
    codes: Vec<[Code; GROUP]>,
    pub groups: usize,
}

/// One group of a panel.
#[derive(Clone, Copy)]
pub(crate) struct GroupCodes<'a> {
    codes: &'a [[Code; GROUP]],
    stride: usize,
}

impl Panel {
    #[cfg(test)]
    pub fn of_one_group(codes: Vec<[Code; GROUP]>) -> Panel {
        Panel { codes, groups: 1 }
    }

    /// Copies the codes of some rows, group by group, from a panel of `N` groups.
    #[inline(always)]
    pub fn gather<const N: usize, const ROWS: usize>(
        &self,
        rows: &[Row],
        copy: &mut [[[Code; GROUP]; ROWS]; PANEL / GROUP],
    ) {
        let by_row = self.codes.as_chunks::<N>().0;
        for (position, &row) in (0..ROWS).zip(rows) {
            copy.iter_mut()
                .zip(&by_row[row as usize])
                .for_each(|(copy, &codes)| copy[position] = codes);
        }
    }

    #[inline(always)]
    pub fn group(&self, group: usize) -> GroupCodes<'_> {
        GroupCodes { codes: &self.codes[group..], stride: self.groups }
    }
}

impl<'a> GroupCodes<'a> {
    #[inline(always)]
    pub fn of(self, row: Row) -> &'a [Code; GROUP] {
        &self.codes[row as usize * self.stride]
    }
}

/// Codes the panel whose columns start at `first`.
pub(super) fn code(data: &Predictors, first: usize, job: &Job) -> Result<(Panel, Vec<ColumnBins>)> {
    let (rows, columns) = (data.rows(), &data.columns()[first..]);
    let columns = columns.iter().take(PANEL);
    let all = job.map_if(rows > PARALLEL_ROWS, columns, |column| code_column(column, rows, job))?;

    let groups = all.len().div_ceil(GROUP);
    let mut codes = try_zeros::<[Code; GROUP]>(rows * groups)?;
    ask_for_huge_pages(&mut codes);
    let chunks = (0..).step_by(CHUNK_ROWS).zip(codes.chunks_mut(CHUNK_ROWS * groups));
    job.map_if(rows > CHUNK_ROWS, chunks, |(first, codes)| {
        transpose(&all, first, codes);
        Ok(())
    })?;
    Ok((Panel { codes, groups }, all))
}

fn code_column(column: &Column, rows: usize, job: &Job) -> Result<ColumnBins> {
    if let Some(bins) = super::whole::code(column)? {
        return Ok(bins);
    }
    let coder = Coder::new(column, rows);
    let (mut blocks, mut places) =
        (try_zeros::<[u8; BLOCK]>(rows.div_ceil(BLOCK))?, try_zeros(rows)?);
    let (bins, size) = (&mut blocks.as_flattened_mut()[..rows], 4 * CHUNK_ROWS);
    let chunks = (0..).step_by(size).zip(bins.chunks_mut(size).zip(places.chunks_mut(size)));
    let seen: Vec<Seen> = job.map_if(rows > size, chunks, |(first, (bins, places))| {
        Ok(coder.code_rows(first, bins, places))
    })?;

    // Only now is it known which bins are empty. The others are numbered afresh.
    let holds = |bin: usize, other: usize| seen.iter().any(|chunk| chunk[bin][other]);
    let is_used = |bin: usize| holds(bin, 0) || holds(bin, 1);
    let (mut numbers, mut sole_values, mut lows) = ([0; 256], Vec::new(), Vec::new());
    let mut has_gaps = is_used(MOST_BINS);
    for bin in (0..coder.bins()).filter(|&bin| is_used(bin)) {
        has_gaps |= bin != lows.len();
        numbers[bin] = lows.len() as u8;
        lows.push(if bin == 0 { f64::NEG_INFINITY } else { coder.low(bin) });
        sole_values.push((!holds(bin, 1)).then_some(coder.low(bin)));
    }
    numbers[MOST_BINS] = lows.len() as u8;
    if has_gaps {
        job.map_if(rows > size, bins.chunks_mut(size), |bins| {
            bins.iter_mut().for_each(|bin| *bin = numbers[usize::from(*bin)]);
            Ok(())
        })?;
    }

    let mut codes_are_ranks = sole_values.iter().all(Option::is_some);
    if rows <= MOST_RANKED_ROWS && !codes_are_ranks {
        let values = Vec::from_iter((0..rows as Row).map(|row| column.values.get(row)));
        codes_are_ranks = place_by_rank(&values, bins, &mut places);
    }
    Ok(ColumnBins {
        blocks,
        places,
        sole_values,
        lows,
        has_missing: is_used(MOST_BINS),
        codes_are_ranks,
    })
}

/// Spreads each bin's distinct values over its places. Says whether all got one of their own.
fn place_by_rank(values: &[f64], bins: &[u8], places: &mut [u8]) -> bool {
    let mut ascending = sorted(values);
    ascending.retain(|entry| !entry.is_missing());
    let mut are_apart = true;
    for run in ascending.chunk_by(|a, b| bins[a.position as usize] == bins[b.position as usize]) {
        let distinct = run[run.len() - 1].rank - run[0].rank + 1;
        are_apart &= distinct as usize <= PLACES;
        for entry in run {
            places[entry.position as usize] =
                ((entry.rank - run[0].rank) * PLACES as u32 / distinct) as u8;
        }
    }
    are_apart
}

/// Writes the `codes` of the rows from `first` on.
#[multiversion(targets("x86_64+avx2"))]
fn transpose(columns: &[ColumnBins], first: usize, codes: &mut [[Code; GROUP]]) {
    let groups = columns.len().div_ceil(GROUP);
    let mut by_column = [[0; TILE_ROWS]; GROUP];
    for (first, tile) in (first..).step_by(TILE_ROWS).zip(codes.chunks_mut(TILE_ROWS * groups)) {
        for (group, columns) in columns.chunks(GROUP).enumerate() {
            for (codes, column) in by_column.iter_mut().zip(columns) {
                let pairs =
                    column.blocks.as_flattened()[first..].iter().zip(&column.places[first..]);
                codes
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(code, (&bin, &place))| *code = code_of(bin, place));
            }
            for (row, slots) in (0..TILE_ROWS).zip(tile.chunks_exact_mut(groups)) {
                slots[group] = std::array::from_fn(|lane| by_column[lane][row]);
            }
        }
    }
}
