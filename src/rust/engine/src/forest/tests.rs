//! Properties of whole forests. R's tests compare them with the original's.

use super::*;
use crate::criterion::Response;
use crate::data::{Scale, Weights};
use crate::testing::Table;

const ROWS: usize = 300;
const SHAPE: Shape = Shape { columns_per_node: 3, node_size: 1, max_leaves: None };

fn bags(seeds: &[u64]) -> Bags<'_> {
    let weights = Weights::default();
    let sampling = Sampling { rows: ROWS, strata: None, draws: &[ROWS], replace: true, weights };
    Bags::new(&sampling, seeds).unwrap()
}

fn plant(table: &Table, shape: Shape, seeds: &[u64], job: &Job) -> Vec<Packed<'static>> {
    let (data, response) = (numbers_and_sets(table), Response::Numeric(&table.signal));
    let planted = Planter::new(&data, &response, shape).unwrap().plant(&bags(seeds), job).unwrap();
    planted.into_iter().map(|planted| planted.tree).collect()
}

/// Forests cut ordered factors as numbers.
fn numbers_and_sets(table: &Table) -> Predictors<'_> {
    let mut columns = table.predictors().columns().to_vec();
    for column in columns.iter_mut().filter(|column| matches!(column.scale, Scale::Ordinal(_))) {
        column.scale = Scale::Numeric;
    }
    Predictors::new(columns, ROWS).unwrap()
}

fn with_forest<T>(table: &Table, trees: &[Packed], job: &Job, work: impl Fn(&Forest) -> T) -> T {
    let data = numbers_and_sets(table);
    let nominal = &Vec::from_iter(data.columns().iter().map(|c| c.scale.levels().is_some()));
    let positions = &Vec::from_iter((0..nominal.len()).map(Some));
    work(&Forest::new(trees, Layout { nominal, positions, vote: None }, &data, job).unwrap())
}

#[test]
fn a_leaf_holds_the_mean_of_its_draws_and_one_of_them() {
    for seed in 0..10 {
        let (table, job, seeds) = (Table::random(seed, ROWS), Job::default(), [seed]);
        let trees = plant(&table, Shape { node_size: 5, ..SHAPE }, &seeds, &job);
        let bag = bags(&seeds).draw(0);
        let check = |member: &Member, data: &Predictors| {
            let mut examples = member.packed.examples.iter();
            member.tree.route(data, &bag.rows(true), |leaf, _, rows| {
                if rows.is_empty() {
                    return;
                }
                let weighted = |&row: &Row| bag.counts[row as usize] * table.signal[row as usize];
                let draws = Weights(Some(&bag.counts)).sum(rows);
                let mean = rows.iter().map(weighted).sum::<f64>() / draws;
                assert!((member.packed.values[leaf] - mean).abs() < 1e-12);
                assert!(rows.contains(&(*examples.next().unwrap() as Row - 1)));
            });
            assert_eq!(examples.next(), None);
            Ok(())
        };
        with_forest(&table, &trees, &job, |forest| {
            forest.in_order(|member| check(member, forest.data), |_, ()| ()).unwrap();
        });
    }
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let (table, seeds) = (Table::random(1, ROWS), Vec::from_iter(0..150));
    let results = |job: &Job| {
        let (trees, bags) = (plant(&table, SHAPE, &seeds, job), bags(&seeds));
        let figures = with_forest(&table, &trees, job, |forest| {
            let mut means = ndarray::Array2::zeros((1, ROWS));
            let tally = forest.tally(Some(&bags), Some(&table.signal), means.view_mut());
            (tally.unwrap(), means, forest.permute(&bags, &table.signal, 1, None).unwrap())
        });
        Ok((trees, figures))
    };
    assert_eq!(Job::run(3, |_| true, results), results(&Job::default()));
}

#[test]
fn a_limit_on_leaves_keeps_the_top_of_the_full_tree() {
    let (table, job) = (Table::random(2, ROWS), Job::default());
    let splits = |max_leaves| {
        let trees = plant(&table, Shape { max_leaves, ..SHAPE }, &[7], &job);
        let tree = with_forest(&table, &trees, &job, |forest| trees[0].unpack(&forest.layout));
        let tree = tree.unwrap();
        Vec::from_iter(breadth_first(&tree).iter().filter_map(|&i| tree.branches()[i].clone()))
    };
    let all = splits(None);
    for leaves in [1, 2, 3, 10, 100, 170, 10_000] {
        assert_eq!(splits(Some(leaves)), all[..all.len().min(leaves - 1)]);
    }
}

#[test]
fn draws_respect_strata_and_weights() {
    let weights = Weights(Some(&[1.0, 0.0, 3.0, 1e308, 1e308, 1.0]));
    let strata = Some(&[1, 1, 1, 2, 2, 3][..]);
    let draw = |draws: &[usize], replace| {
        let sampling = Sampling { rows: 6, strata, draws, replace, weights };
        Bags::new(&sampling, &[1]).map(|bags| bags.draw(0).counts)
    };
    assert_eq!(draw(&[2, 2, 0], false).unwrap(), [1.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
    assert!(draw(&[3, 2, 0], false).is_err());
    let counts = draw(&[4000, 10, 7], true).unwrap();
    assert!((counts[0] - 1000.0).abs() < 100.0);
    assert_eq!([counts[1], counts[3] + counts[4], counts[5]], [0.0, 10.0, 7.0]);
}

#[test]
fn a_damaged_tree_is_refused() {
    let layout = Layout { nominal: &[false, true], positions: &[Some(0), Some(1)], vote: None };
    let unpack = |columns: &[i32], values: &[f64], levels: &[i32]| {
        let (columns, values, levels) = (columns.into(), values.into(), levels.into());
        Packed { columns, values, levels, ..Packed::default() }.unpack(&layout)
    };
    assert!(unpack(&[-2, 0, 0], &[2.0, 1.0, 1.0], &[1, -3]).is_ok());
    let broken = [
        unpack(&[], &[], &[]),
        unpack(&[1, 0], &[0.5, 1.0], &[]),
        unpack(&[0, 0], &[1.0], &[]),
        unpack(&[i32::MIN, 0, 0], &[0.5, 1.0, 1.0], &[]),
        unpack(&[1, 0, 0], &[f64::NAN, 1.0, 1.0], &[]),
        unpack(&[1, 0, 0], &[0.5, f64::NAN, 1.0], &[]),
        unpack(&[2, 0, 0], &[3.0, 1.0, 1.0], &[1, -3]),
        unpack(&[2, 0, 0], &[2.0, 1.0, 1.0], &[1, -1]),
        unpack(&[2, 0, 0], &[2.0, 1.0, 1.0], &[1, -3, 4]),
    ];
    assert!(broken.iter().all(|tree| matches!(tree, Err(Error::Damaged(_)))));
}
