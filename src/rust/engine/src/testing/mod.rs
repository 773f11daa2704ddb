//! Fixtures, and the tests that hold every strategy to a brute-force search.

mod brute_force;
mod layers;
mod properties;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::data::{Column, Predictors, Scale, Values};
use crate::tree::{Branch, Rule, Side, Split, Tree};

/// A tree from its preorder: `B` for a branch, `.` for a leaf.
pub fn shaped(preorder: &str) -> Option<Tree> {
    let primary = Split { column: 0, rule: Rule::Cut { cut: 0.0, below: Side::Left } };
    let branch = Branch { primary, surrogates: Box::new([]), fallback: None };
    Tree::from_preorder(
        preorder.chars().map(|kind| (kind == 'B').then(|| branch.clone())).collect(),
    )
}

/// Random predictors of every awkward kind, and a signal that depends on them.
pub struct Table {
    reals: Vec<Vec<f64>>,
    integers: Vec<(Vec<i32>, Scale)>,
    pub signal: Vec<f64>,
    pub weights: Option<Vec<f64>>,
}

impl Table {
    pub fn random(seed: u64, rows: usize) -> Table {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut signal: Vec<f64> = (0..rows).map(|_| random.random()).collect();
        let mut draw = |shape: &dyn Fn(f64) -> f64| -> Vec<f64> {
            let (effect, missing) =
                (random.random::<f64>(), [0.0, 0.0, 0.15][random.random_range(0..3)]);
            let mut value = |signal: &mut f64| {
                let uniform: f64 = random.random();
                *signal += effect * (5.0 * uniform).sin();
                if random.random_bool(missing) { f64::NAN } else { shape(uniform) }
            };
            signal.iter_mut().map(&mut value).collect()
        };
        let reals = vec![
            draw(&|u| u),
            draw(&|u| (u * 12.0).round() / 10.0),
            draw(&|u| (std::f64::consts::PI * (u - 0.5)).tan().powi(3)),
            draw(&|u| if u < 0.8 { 0.0 } else { u }),
            draw(&|u| 1e9 + u * 1e-4),
            draw(&|u| if (0.1..0.9).contains(&u) { u * 1e308 } else { (u - 0.5) * f64::INFINITY }),
        ];
        let scales = [(400, Scale::Numeric), (7, Scale::Nominal(8)), (5, Scale::Ordinal(5))];
        let integers = scales.map(|(levels, scale)| {
            let codes = draw(&|u| (u * f64::from(levels)).floor() + 1.0).into_iter();
            (codes.map(|code| if code.is_nan() { i32::MIN } else { code as i32 }).collect(), scale)
        });
        let weights = match seed % 3 {
            0 => None,
            1 => Some((0..rows).map(|_| f64::from(random.random_range(0..4))).collect()),
            _ => Some((0..rows).map(|_| random.random_range(0.01..3.0)).collect()),
        };
        Table { reals, integers: integers.into(), signal, weights }
    }

    pub fn predictors(&self) -> Predictors<'_> {
        let reals = self.reals.iter().map(|values| (Values::Real(values), Scale::Numeric));
        let integers = self.integers.iter().map(|(codes, scale)| (Values::Integer(codes), *scale));
        let columns = reals.chain(integers).map(|(values, scale)| Column { values, scale });
        Predictors::new(columns.collect(), self.signal.len()).unwrap()
    }

    /// Puts a value in place of each missing one.
    pub fn fill_missing(&mut self) {
        self.reals
            .iter_mut()
            .flatten()
            .filter(|value| value.is_nan())
            .for_each(|value| *value = 0.5);
        self.integers
            .iter_mut()
            .flat_map(|column| &mut column.0)
            .for_each(|code| *code = (*code).max(1));
    }

    /// The signal cut into classes.
    pub fn labels(&self, classes: usize) -> Vec<u32> {
        self.signal.iter().map(|signal| (signal.abs() * 1.5) as u32 % classes as u32).collect()
    }
}
