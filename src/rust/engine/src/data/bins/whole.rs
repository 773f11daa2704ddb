//! Gives each value a bin of its own, in a column of a few whole numbers that lie close together.
//! Most columns of real tables are such counts or codes, and they need no sample and no search.

use multiversion::multiversion;

use super::edges::FEW_VALUES;
use super::{ColumnBins, MOST_BINS};
use crate::data::bitmask::BLOCK;
use crate::data::{Column, Scale, Values};
use crate::runtime::{Result, try_capacity, try_zeros};

/// The values must lie within this many of one another.
const SPAN: usize = 1 << 10;
/// This many doubles are looked at first, which rules out most other columns.
const PROBED_ROWS: usize = 256;

/// Writes `values` as integers, and says whether that is what they all are.
#[multiversion(targets("x86_64+avx2"))]
fn convert(values: &[f64], integers: &mut Vec<i32>) -> bool {
    // Adding this leaves a small whole number in the lowest bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let mut are_whole = true;
    integers.extend(values.iter().map(|&value| {
        let integer = (value + SHIFT).to_bits() as i32;
        are_whole &= value.is_nan() | ((f64::from(integer) == value) & (integer != i32::MIN));
        if value.is_nan() { i32::MIN } else { integer }
    }));
    are_whole
}

/// The least of the values that are not missing, if the others are near it.
#[multiversion(targets("x86_64+avx2"))]
fn lowest(values: &[i32]) -> Option<i32> {
    // One less than a missing value is the greatest integer.
    let widen =
        |(low, high): (i32, i32), value: &i32| (low.min(value.wrapping_sub(1)), high.max(*value));
    let (below, high) = values.iter().fold((i32::MAX, i32::MIN), widen);
    (below < high && (high.abs_diff(below) as usize) < SPAN).then(|| below + 1)
}

/// The bins of such a column, or `None` for any other.
pub(super) fn code(column: &Column) -> Result<Option<ColumnBins>> {
    let most = if column.scale == Scale::Numeric { FEW_VALUES } else { MOST_BINS };
    match column.values {
        Values::Integer(values) => code_integers(values, most),
        Values::Real(values) => {
            let (probe, mut integers) = (&values[..values.len().min(PROBED_ROWS)], Vec::new());
            if !convert(probe, &mut integers) {
                return Ok(None);
            }
            integers = try_capacity(values.len())?;
            if convert(values, &mut integers) { code_integers(&integers, most) } else { Ok(None) }
        }
    }
}

fn code_integers(values: &[i32], most: usize) -> Result<Option<ColumnBins>> {
    let Some(low) = lowest(values) else { return Ok(None) };
    // A missing value has the last place, which no other reaches.
    let place =
        |value: i32| if value == i32::MIN { SPAN } else { value.wrapping_sub(low) as usize % SPAN };
    let mut is_held = [false; SPAN + 1];
    values.iter().for_each(|&value| is_held[place(value)] = true);
    let held = Vec::from_iter((0..SPAN).filter(|&place| is_held[place]));
    if held.len() > most {
        return Ok(None);
    }
    let mut bin_at = [held.len() as u8; SPAN + 1];
    held.iter().zip(0..).for_each(|(&place, bin)| bin_at[place] = bin);
    let mut blocks = try_zeros::<[u8; BLOCK]>(values.len().div_ceil(BLOCK))?;
    let bins = blocks.as_flattened_mut().iter_mut();
    bins.zip(values).for_each(|(bin, &value)| *bin = bin_at[place(value)]);

    let mut lows = Vec::from_iter(held.iter().map(|&place| f64::from(low) + place as f64));
    let sole_values = lows.iter().copied().map(Some).collect();
    lows[0] = f64::NEG_INFINITY;
    let (places, has_missing) = (try_zeros(values.len())?, is_held[SPAN]);
    Ok(Some(ColumnBins { blocks, places, sole_values, lows, has_missing, codes_are_ranks: true }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bins(values: Values) -> Option<(Vec<u8>, Vec<f64>)> {
        let column = code(&Column { values, scale: Scale::Numeric }).unwrap()?;
        let bins = column.blocks.as_flattened()[..column.places.len()].to_vec();
        Some((bins, column.sole_values.into_iter().flatten().collect()))
    }

    #[test]
    fn each_whole_number_gets_a_bin_and_missing_ones_the_last() {
        let expected = Some((vec![2, 0, 3, 1, 2], vec![-3.0, 0.0, 900.0]));
        assert_eq!(bins(Values::Integer(&[900, -3, i32::MIN, 0, 900])), expected);
        assert_eq!(bins(Values::Real(&[900.0, -3.0, f64::NAN, -0.0, 900.0])), expected);
        for end in [i32::MIN + 1, i32::MAX] {
            let found = bins(Values::Integer(&[i32::MIN, end]));
            assert_eq!(found, Some((vec![1, 0], vec![f64::from(end)])));
        }
    }

    #[test]
    fn one_other_value_anywhere_rules_a_column_out() {
        for other in [0.5, 5000.0, f64::INFINITY, 4294967297.0, -2147483648.0, 1e-300] {
            for position in [0, 999] {
                let mut values = [1.0; 1000];
                values[position] = other;
                assert_eq!(bins(Values::Real(&values)), None, "{other}");
            }
        }
        assert_eq!(bins(Values::Integer(&[i32::MIN; 3])), None);
    }
}
