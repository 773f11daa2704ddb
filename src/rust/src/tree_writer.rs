//! Lays a tree out as R's fits hold it: numbered nodes, a matrix of splits and one of levels.

use extendr_api::prelude::*;
use ironbark_engine::{Model, Predictors, Result, Rule, Side, Split, Tree};

use crate::vectors::{allocate, elements, matrix, named_list, vector, with_dim};

/// The codes in the matrix of levels.
pub const GOES_LEFT: i32 = 1;
pub const IS_ABSENT: i32 = 2;
pub const GOES_RIGHT: i32 = 3;

/// The columns of the matrix of splits.
pub const KIND: usize = 1;
pub const IMPROVE: usize = 2;
pub const INDEX: usize = 3;
pub const ADJUSTED: usize = 4;
pub const SPLIT_COLUMNS: usize = 5;

/// The root is 1, and the children of node i are 2i and 2i + 1.
pub fn node_numbers(tree: &Tree) -> Vec<i64> {
    let mut numbers = vec![1i64; tree.size()];
    for node in 0..tree.size() {
        if let Some([left, right]) = tree.children(node) {
            numbers[left] = numbers[node].saturating_mul(2);
            numbers[right] = numbers[left].saturating_add(1);
        }
    }
    numbers
}

#[derive(Default)]
struct SplitRows<'a> {
    columns: Vec<i32>,
    rows: Vec<[f64; SPLIT_COLUMNS]>,
    level_rules: Vec<&'a [(u32, Side)]>,
    most_levels: usize,
}

impl<'a> SplitRows<'a> {
    fn push(
        &mut self,
        split: &'a Split,
        data: &Predictors,
        count: usize,
        improve: f64,
        adjusted: f64,
    ) {
        let (kind, index) = match &split.rule {
            &Rule::Cut { cut, below } => (if below == Side::Left { -1.0 } else { 1.0 }, cut),
            Rule::Levels(sides) => {
                let levels = data.columns()[split.column].scale.levels().unwrap_or(0);
                self.most_levels = self.most_levels.max(levels as usize);
                self.level_rules.push(sides);
                (f64::from(levels), self.level_rules.len() as f64)
            }
        };
        self.columns.push(split.column as i32 + 1);
        self.rows.push([count as f64, kind, improve, index, adjusted]);
    }

    fn level_sides(&self) -> Result<Robj> {
        let rules = self.level_rules.len();
        if rules == 0 {
            return Ok(Robj::default());
        }
        let mut matrix = allocate::<i32>(rules.saturating_mul(self.most_levels))?;
        let entries = elements::<i32>(&mut matrix);
        entries.fill(IS_ABSENT);
        for (rule, sides) in self.level_rules.iter().enumerate() {
            for &(level, side) in *sides {
                let code = if side == Side::Left { GOES_LEFT } else { GOES_RIGHT };
                entries[(level as usize - 1) * rules + rule] = code;
            }
        }
        with_dim(matrix, &[rules, self.most_levels])
    }
}

/// The routing table. If `gains_are_shares`, each gain is divided by its node's risk.
pub fn write_tree(model: &Model, data: &Predictors, gains_are_shares: bool) -> Result<Robj> {
    let mut splits = SplitRows::default();
    for node in &model.nodes {
        let Some(report) = &node.report else { continue };
        let unit = if gains_are_shares { node.fit.risk } else { 1.0 };
        for candidate in &report.candidates {
            splits.push(&candidate.split, data, candidate.rows, candidate.gain / unit, 0.0);
        }
        for other in &report.surrogates {
            splits.push(&other.split, data, other.placed, other.agreement, other.adjusted);
        }
    }
    let reports = || model.nodes.iter().map(|node| node.report.as_deref());
    let columns = reports().map(|r| r.map_or(0, |r| r.candidates[0].split.column as i32 + 1));
    let competitors = reports().map(|r| r.map_or(0, |r| r.candidates.len() as i32 - 1));
    let surrogates = reports().map(|r| r.map_or(0, |r| r.surrogates.len() as i32));
    let numbers = node_numbers(&model.tree).into_iter().map(|number| number as i32);
    let shape = [splits.rows.len(), SPLIT_COLUMNS];
    let parts = [
        ("number", vector(numbers)?),
        ("column", vector(columns)?),
        ("weight", vector(model.nodes.iter().map(|node| node.fit.weight))?),
        ("n_competitors", vector(competitors)?),
        ("n_surrogates", vector(surrogates)?),
        ("split_column", vector(splits.columns.iter().copied())?),
        ("splits", matrix(shape, |row, column| splits.rows[row][column])?),
        ("level_sides", splits.level_sides()?),
    ];
    named_list(parts)
}
