//! Seeded property tests of whole trees.

use ndarray::Array3;

use super::Table;
use super::brute_force::{all_rules, divide, impurity, side};
use crate::criterion::{
    ClassResponse, ClassRisk, ClassTies, Impurity, PoissonError, PoissonResponse, Response,
    Rounding,
};
use crate::data::{Column, Row, RowSet, Scale, Weights};
use crate::grow::{Detail, Learner, Sample};
use crate::runtime::Job;
use crate::settings::{Growth, Sides, Stop};
use crate::tree::{Candidate, Model, Report, Rule, Side, Split, Surrogate, Unplaced};
use crate::validate::Folds;

/// Calls `test` with each built-in criterion.
fn for_each_response(table: &Table, mut test: impl FnMut(&Response)) {
    test(&Response::Numeric(&table.signal));
    for (classes, impurity) in
        [2, 4].into_iter().flat_map(|k| [(k, Impurity::Gini), (k, Impurity::Entropy)])
    {
        test(&Response::Class(ClassResponse {
            labels: &table.labels(classes),
            classes,
            impurity,
            prior: None,
            loss: None,
            risk: ClassRisk::Loss,
            ties: ClassTies::First,
            rounding: Some(Rounding::OfShares),
        }));
    }
    test(&Response::Poisson(PoissonResponse {
        events: &Vec::from_iter(table.labels(5).into_iter().map(f64::from)),
        exposure: &Vec::from_iter((0..table.signal.len()).map(|i| 1.0 + (i % 7) as f64)),
        shrink: 1.0,
        error: PoissonError::Deviance,
    }));
}

fn growth(seed: u64, max_depth: usize) -> Growth {
    Growth {
        stop: Stop::Complexity(-1.0),
        min_leaf_rows: [1, 1, 6, 1][seed as usize % 4],
        max_depth,
        competitors: 3,
        surrogates: 3,
        unplaced: [Unplaced::Stay, Unplaced::Heavier][seed as usize % 2],
        sides: [Sides::LowerMeanLeft, Sides::FirstLeft][seed as usize / 2 % 2],
        ..Growth::default()
    }
}

/// The tree that each strategy grows, with its gains in the response's units.
fn grow_each_way(table: &Table, response: &Response, growth: &Growth) -> [Model; 3] {
    let (data, job) = (&table.predictors(), &Job::default());
    let weights = Weights(table.weights.as_deref());
    // Always by sorting, always by histogram, and as planned.
    [Some(usize::MAX), Some(0), None].map(|histogram_rows| {
        let learner = Learner::with_grower(data, response, weights, growth, job, |mut grower| {
            grower.plan.histogram_rows = histogram_rows.unwrap_or(grower.plan.histogram_rows);
            grower
        });
        let learner = learner.unwrap();
        let mut model = learner.grow().unwrap();
        for report in model.nodes.iter_mut().filter_map(|node| node.report.as_mut()) {
            report.candidates.iter_mut().for_each(|c| c.gain = learner.unscale(c.gain));
        }
        model
    })
}

/// Calls `test` with each inner node's report and its rows of positive weight.
fn for_each_split(table: &Table, model: &Model, mut test: impl FnMut(&Report, &[Row])) {
    let (data, weights) = (table.predictors(), Weights(table.weights.as_deref()));
    let rows = Vec::from_iter(0..data.rows() as Row);
    model.tree.route(&data, &rows, |node, passing, ending| {
        assert_eq!(passing.len() + ending.len(), model.nodes[node].rows);
        let rows = passing.iter().chain(ending).copied().filter(|&row| weights.get(row) > 0.0);
        if let Some(report) = &model.nodes[node].report {
            test(report, &Vec::from_iter(rows));
        }
    });
}

/// The primary, competing and surrogate splits of all nodes.
fn splits(model: &Model) -> Vec<Split> {
    let reports = model.nodes.iter().filter_map(|node| node.report.as_deref());
    let of_node = |report: &Report| {
        let candidates = report.candidates.iter().map(|c| c.split.clone());
        Vec::from_iter(candidates.chain(report.surrogates.iter().map(|s| s.split.clone())))
    };
    reports.flat_map(of_node).collect()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
}

/// The largest of each column's best values, in descending order.
fn leaders(best: impl Iterator<Item = f64>, above: f64, places: usize) -> Vec<f64> {
    let mut best = Vec::from_iter(best.filter(|&value| value > above + 1e-9));
    best.sort_by(|a, b| b.total_cmp(a));
    best.truncate(places);
    best
}

#[test]
fn splits_and_competitors_are_the_best_there_are() {
    for seed in [0, 1, 3, 4, 5, 7, 8, 9] {
        // No leaf size binds here: under one, the best set of levels need not be a prefix.
        let (table, growth) = (Table::random(seed, 150), growth(seed, 4));
        let (data, weights) = (table.predictors(), Weights(table.weights.as_deref()));
        for_each_response(&table, |response| {
            let gain = |rule: &Rule, column: &Column, rows: &[Row]| {
                let [left, right] = divide(rule, column, rows);
                let of = |rows: &[Row]| impurity(response, weights, rows);
                let is_split = !left.is_empty() && !right.is_empty();
                if is_split {
                    of(&[&left[..], &right].concat()) - of(&left) - of(&right)
                } else {
                    0.0
                }
            };
            let [model, ..] = grow_each_way(&table, response, &growth);
            assert!(model.tree.size() > 3);
            for_each_split(&table, &model, |report, rows| {
                let best = data.columns().iter().map(|column| {
                    let rules = all_rules(column, rows);
                    rules.iter().map(|rule| gain(rule, column, rows)).fold(0.0, f64::max)
                });
                let expected = leaders(best, 0.0, 4);
                assert_eq!(report.candidates.len(), expected.len());
                for (Candidate { split, gain: found, .. }, expected) in
                    report.candidates.iter().zip(expected)
                {
                    assert_close(*found, expected);
                    assert_close(gain(&split.rule, &data.columns()[split.column], rows), expected);
                }
            });
        });
    }
}

#[test]
fn surrogates_are_the_best_there_are() {
    for seed in 0..12 {
        let table = Table::random(seed, 150);
        let (data, weights) = (table.predictors(), Weights(table.weights.as_deref()));
        let [model, ..] =
            grow_each_way(&table, &Response::Numeric(&table.signal), &growth(seed, 4));
        for_each_split(&table, &model, |report, rows| {
            let primary = &report.candidates[0].split;
            let sides = divide(&primary.rule, &data.columns()[primary.column], rows);
            let (placed, whole) = (sides.concat(), weights.sum(&sides.concat()));
            let agreement = |rule: &Rule, column: &Column, left: Side| {
                let agreeing = |rows: &[Row], to: Side| -> f64 {
                    let agree =
                        rows.iter().filter(|&&row| side(rule, column.values.get(row)) == Some(to));
                    agree.map(|&row| weights.get(row)).sum()
                };
                (agreeing(&sides[0], left) + agreeing(&sides[1], left.other())) / whole
            };
            let others = data.columns().iter().enumerate().filter(|&(i, _)| i != primary.column);
            let best = others.map(|(_, column)| {
                // Any set of a factor's levels may be a surrogate, whatever their order.
                let scale = column.scale.levels().map_or(Scale::Numeric, Scale::Nominal);
                let column = &Column { scale, ..*column };
                let least = if scale == Scale::Numeric { 2 } else { 1 };
                let mut rules = all_rules(column, &placed);
                rules.retain(|rule| {
                    divide(rule, column, &placed).iter().all(|side| side.len() >= least)
                });
                let both_ways =
                    |rule| [Side::Left, Side::Right].map(|left| agreement(rule, column, left));
                rules.iter().flat_map(both_ways).fold(0.0, f64::max)
            });
            let majority = weights.sum(&sides[0]).max(weights.sum(&sides[1])) / whole;
            let expected = leaders(best, majority, 3);
            assert_eq!(report.surrogates.len(), expected.len());
            for (Surrogate { split, agreement: found, .. }, expected) in
                report.surrogates.iter().zip(expected)
            {
                assert_close(*found, expected);
                assert_close(
                    agreement(&split.rule, &data.columns()[split.column], Side::Left),
                    expected,
                );
            }
        });
    }
}

#[test]
fn all_strategies_find_the_same_splits() {
    for seed in 0..16 {
        let mut table = Table::random(seed, if seed < 4 { 6000 } else { 900 });
        if seed % 5 == 0 {
            // Histograms that once held this row must not keep its rounding errors.
            table.signal[17] = 1e12;
        }
        for_each_response(&table, |response| {
            let [sorted, others @ ..] = grow_each_way(&table, response, &growth(seed, 8));
            for other in others {
                assert!(
                    sorted.tree == other.tree && splits(&sorted) == splits(&other),
                    "seed {seed}"
                );
            }
        });
    }
}

#[test]
fn a_search_for_one_split_finds_the_first_of_several() {
    for seed in (0..6).chain([29, 59]) {
        let table = Table::random(seed, 700);
        for_each_response(&table, |response| {
            let [several, ..] = grow_each_way(&table, response, &growth(seed, 10));
            let alone =
                grow_each_way(&table, response, &Growth { competitors: 0, ..growth(seed, 10) });
            assert!(alone.iter().all(|model| model.tree == several.tree), "seed {seed}");
        });
    }
}

#[test]
fn strategies_agree_on_many_classes_with_uneven_priors() {
    for seed in 0..6 {
        let table = Table::random(seed, 2500);
        let response = Response::Class(ClassResponse {
            labels: &Vec::from_iter(
                table.signal.iter().map(|signal| (signal.abs() * 5.0) as u32 % 10),
            ),
            classes: 10,
            impurity: Impurity::Gini,
            prior: Some(&[0.5, 1e-4, 0.2, 0.0, 0.1, 0.05, 0.05, 0.0499, 0.03, 0.02]),
            loss: None,
            risk: ClassRisk::Loss,
            ties: ClassTies::First,
            rounding: None,
        });
        let [sorted, others @ ..] = grow_each_way(&table, &response, &growth(seed, 8));
        assert!(
            sorted.tree.size() > 30 && others.iter().all(|other| other.tree == sorted.tree),
            "seed {seed}"
        );
    }
}

#[test]
fn light_rows_survive_beside_very_heavy_ones() {
    let mut table = Table::random(91, 5000);
    for (i, weight) in table.weights.iter_mut().flatten().enumerate() {
        *weight *= ((i * 7919 % 1000) as f64 * 0.06 - 30.0).exp2();
    }
    let [sorted, tallied, _] =
        grow_each_way(&table, &Response::Numeric(&table.signal), &growth(91, 9));
    let gains = |model: &Model| -> Vec<f64> {
        let reports = model
            .nodes
            .iter()
            .filter(|node| node.rows > 12)
            .filter_map(|node| node.report.as_ref());
        reports.flat_map(|report| report.candidates.iter().map(|c| c.gain)).collect()
    };
    for (found, expected) in gains(&tallied).into_iter().zip(gains(&sorted)) {
        assert!((found / expected - 1.0).abs() < 1e-4, "{found} is not {expected}");
    }
}

#[test]
fn the_scale_of_the_weights_changes_no_split() {
    let mut table = Table::random(2, 600);
    let mut grow_all = |factor: f64| {
        table.weights.iter_mut().flatten().for_each(|weight| *weight *= factor);
        let mut trees = Vec::new();
        for_each_response(&table, |response| {
            // The prior of a rate counts as events, whatever the weights.
            if !matches!(response, Response::Poisson(_)) {
                trees
                    .extend(grow_each_way(&table, response, &growth(2, 5)).map(|model| model.tree));
            }
        });
        trees
    };
    let plain = grow_all(1.0);
    assert!(grow_all((-300.0_f64).exp2()) == plain && grow_all(600.0_f64.exp2()) == plain);
}

#[test]
fn reports_after_pruning_are_those_made_during_growth() {
    for seed in 0..6 {
        let table = Table::random(seed, if seed < 3 { 5000 } else { 300 });
        let (data, weights, job) =
            (table.predictors(), Weights(table.weights.as_deref()), Job::default());
        let growth = Growth { stop: Stop::Complexity(0.004), ..growth(seed, 30) };
        for_each_response(&table, |response| {
            let learner = Learner::new(&data, response, weights, &growth, &job).unwrap();
            let during = learner.grow().unwrap().prune(0.004 * learner.root.risk);
            let (after, _) = learner.tabulate(learner.grow_pruned(false).unwrap(), None).unwrap();
            assert!(after.model.tree == during.model.tree && after.complexity == during.complexity);
            assert!(splits(&after.model) == splits(&during.model), "seed {seed}");
        });
    }
}

#[test]
fn a_folds_shortcuts_change_nothing_that_survives_pruning() {
    for seed in 0..12 {
        let mut table = Table::random(seed, if seed < 4 { 8000 } else { 700 });
        if seed % 2 == 0 {
            table.fill_missing();
        }
        let (data, weights, job) =
            (table.predictors(), Weights(table.weights.as_deref()), Job::default());
        let held_out = RowSet::matching(&Vec::from_iter(0..data.rows()), |row| row % 10 == 3);
        let cp = [0.02, 0.01, 0.003][seed as usize / 2 % 3];
        let growth = Growth { stop: Stop::Complexity(cp), ..growth(seed, 30) };
        for_each_response(&table, |response| {
            let [short, plain] = [Detail::Routing, Detail::Full].map(|detail| {
                let learner = Learner::new(&data, response, weights, &growth, &job).unwrap();
                if detail == Detail::Routing {
                    learner.grow_main(Detail::Primary, true).unwrap();
                }
                let sample = learner.sample_without(held_out.clone());
                let model = learner.grow_on(&Sample { detail, ..sample.clone() }).unwrap();
                let risk = model.root_risk();
                let mut pruned = model.prune(cp * risk);
                if detail == Detail::Routing {
                    learner.serve_held_out(&mut pruned.model, &sample).unwrap();
                }
                pruned
            });
            let [short_ends, plain_ends] = [&short, &plain].map(|pruned| {
                let mut ends = Vec::new();
                let note = |node, _: &[_], ending: &[_]| ends.push((node, ending.to_vec()));
                pruned.model.tree.route(&data, &held_out.to_vec(), note);
                ends
            });
            assert_eq!(short_ends, plain_ends, "seed {seed}");
            assert_eq!(short.model.tree.size(), plain.model.tree.size(), "seed {seed}");
            for (node, branch) in plain.model.tree.branches().iter().enumerate() {
                let [a, b] = [&short, &plain].map(|pruned| &pruned.model.nodes[node]);
                let other = short.model.tree.branches()[node].as_ref();
                assert_eq!(other.map(|b| &b.primary), branch.as_ref().map(|b| &b.primary));
                assert_eq!(a.rows, b.rows);
                assert_close(a.fit.risk, b.fit.risk);
                assert_close(a.fit.value[0], b.fit.value[0]);
                if branch.is_some() {
                    assert_close(short.complexity[node], plain.complexity[node]);
                }
            }
        });
    }
}

#[test]
fn a_fold_predicts_alike_whatever_lower_thresholds_it_must_serve() {
    for seed in 0..12 {
        let mut table = Table::random(seed, if seed < 3 { 3000 } else { 400 });
        if seed % 2 == 0 {
            table.fill_missing();
        }
        let (data, weights, job) =
            (table.predictors(), Weights(table.weights.as_deref()), Job::default());
        let folds =
            Folds::new(Vec::from_iter((0..data.rows() as i32).map(|row| row % 3 + 1))).unwrap();
        let growth = Growth { stop: Stop::Complexity(0.002), ..growth(seed, 30) };
        let shares = [0.002, 0.003, 0.007, 0.015, 0.04];
        for_each_response(&table, |response| {
            let learner = Learner::new(&data, response, weights, &growth, &job).unwrap();
            let predict = |shares: &[f64]| {
                let mut predictions = Array3::zeros((1, shares.len(), data.rows()));
                learner.cross_predict(&folds, shares, predictions.view_mut()).unwrap();
                predictions.into_raw_vec_and_offset().0
            };
            let all = predict(&shares);
            assert!(all[..data.rows()] != all[4 * data.rows()..], "seed {seed}");
            for (&share, expected) in shares.iter().zip(all.chunks(data.rows())).skip(1) {
                predict(&[share]).iter().zip(expected).for_each(|(&a, &b)| assert_close(a, b));
            }
        });
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let table = Table::random(2, 8000);
    let (data, weights) = (table.predictors(), Weights(table.weights.as_deref()));
    let growth = Growth { stop: Stop::Complexity(1e-3), ..growth(1, 30) };
    let labels = Vec::from_iter((0..8000).map(|row| row % 4 + 1));
    for_each_response(&table, |response| {
        let work = |job: &Job| {
            let learner = Learner::new(&data, response, weights, &growth, job)?;
            let (pruned, table) =
                learner.tabulate(learner.grow_pruned(true)?, Some(&Folds::new(&labels)?))?;
            Ok((pruned.model, table))
        };
        assert!(work(&Job::default()).unwrap() == Job::run(3, || (), |_| true, work).unwrap());
    });
}

#[test]
fn the_table_agrees_with_each_pruning_worked_out_alone() {
    for seed in 0..6 {
        let table = Table::random(seed, 300);
        let (data, weights, y) =
            (table.predictors(), Weights(table.weights.as_deref()), &table.signal);
        let (response, job) = (Response::Numeric(y), Job::default());
        let growth = Growth { stop: Stop::Complexity(0.002), ..growth(seed, 30) };
        let learner = Learner::new(&data, &response, weights, &growth, &job).unwrap();
        let (pruned, prunings) =
            learner.tabulate(learner.grow_pruned(false).unwrap(), None).unwrap();
        for pruning in prunings {
            let (model, _) =
                pruned.model.clone().snip(|node| pruned.complexity[node] <= pruning.complexity);
            let mut means = vec![0.0; y.len()];
            model
                .tree
                .locate(&data, &mut means, |node| model.nodes[node].fit.value[0], &job)
                .unwrap();
            let errors = (0..)
                .zip(y)
                .zip(means)
                .map(|((row, y), mean)| weights.get(row) * (y - mean).powi(2));
            assert_close(learner.unscale(pruning.risk), errors.sum());
            assert_eq!(pruning.splits, model.tree.size() / 2);
        }
    }
}
