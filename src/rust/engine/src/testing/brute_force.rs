//! Judges splits from their definitions, sharing no arithmetic with the engine.

use crate::criterion::{Impurity, Response};
use crate::data::{Column, Row, Scale, Weights};
use crate::tree::{Rule, Side};

/// The least loss of one prediction for `rows`.
pub fn impurity(response: &Response, weights: Weights, rows: &[Row]) -> f64 {
    let sum = |term: &dyn Fn(usize) -> f64| -> f64 {
        rows.iter().map(|&row| weights.get(row) * term(row as usize)).sum()
    };
    let weight = sum(&|_| 1.0);
    match response {
        Response::Numeric(y) => {
            let mean = sum(&|i| y[i]) / weight;
            sum(&|i| (y[i] - mean).powi(2))
        }
        Response::Class(labels) => {
            let share = |class| sum(&|i| f64::from(labels.labels[i] == class)) / weight;
            let shares = (0..labels.classes as u32).map(share).filter(|&p| p > 0.0);
            let term = |p: f64| if labels.impurity == Impurity::Gini { 1.0 - p } else { -p.ln() };
            weight * shares.map(|p| p * term(p)).sum::<f64>()
        }
        Response::Poisson(counts) => {
            let (events, exposure) = (counts.events, counts.exposure);
            let rate = sum(&|i| events[i]) / sum(&|i| exposure[i]);
            let log = |i: usize| (events[i] / (rate * exposure[i])).ln();
            2.0 * sum(&|i| if events[i] > 0.0 { events[i] * log(i) } else { 0.0 })
        }
        Response::Custom(_) => unreachable!("no test uses one"),
    }
}

pub fn side(rule: &Rule, value: f64) -> Option<Side> {
    match rule {
        _ if value.is_nan() => None,
        Rule::Cut { cut, below } => Some(if value < *cut { *below } else { below.other() }),
        Rule::Levels(levels) => levels.iter().find(|l| f64::from(l.0) == value).map(|l| l.1),
    }
}

/// The rows that `rule` sends left and right.
pub fn divide(rule: &Rule, column: &Column, rows: &[Row]) -> [Vec<Row>; 2] {
    let goes = |row: Row| side(rule, column.values.get(row));
    [Side::Left, Side::Right]
        .map(|side| rows.iter().copied().filter(|&row| goes(row) == Some(side)).collect())
}

/// Every way to split `rows` on `column`.
pub fn all_rules(column: &Column, rows: &[Row]) -> Vec<Rule> {
    let mut values: Vec<f64> = rows.iter().map(|&row| column.values.get(row)).collect();
    values.retain(|value| !value.is_nan());
    values.sort_by(f64::total_cmp);
    values.dedup();
    if let Scale::Nominal(_) = column.scale {
        let subset = |set: u32| {
            let sides = (0..).map(|level| Side::left_if(set >> level & 1 == 1));
            Rule::Levels(values.iter().map(|&value| value as u32).zip(sides).collect())
        };
        (0..1 << values.len().saturating_sub(1)).map(subset).collect()
    } else {
        values.iter().skip(1).map(|&cut| Rule::Cut { cut, below: Side::Left }).collect()
    }
}
