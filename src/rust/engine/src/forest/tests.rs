//! Properties of whole forests. R's tests compare them with the original's.

use ndarray::Array2;

use super::*;
use crate::data::{Column, Predictors, Row, Scale, Values, Weights};
use crate::runtime::{Error, Job, Result};
use crate::testing::Table;

pub(super) const SHAPE: Shape =
    Shape { columns_per_node: 3, node_size: 1, max_leaves: None, max_depth: None, monotone: None };

fn bags(rows: usize, seeds: &[u64]) -> Bags<'_> {
    let (weights, draws) = (Weights::default(), &[rows]);
    let sampling = Sampling { rows, strata: None, groups: None, draws, replace: true, weights };
    Bags::new(&sampling, seeds).unwrap()
}

/// Forests cut ordered factors as numbers.
pub(super) fn numbers_and_sets(table: &Table) -> Predictors<'_> {
    let mut columns = table.predictors().columns().to_vec();
    for column in columns.iter_mut().filter(|column| matches!(column.scale, Scale::Ordinal(_))) {
        column.scale = Scale::Numeric;
    }
    Predictors::new(columns, table.signal.len()).unwrap()
}

pub(super) fn plant(
    data: &Predictors,
    target: Target,
    shape: Shape,
    seeds: &[u64],
    job: &Job,
) -> Vec<NewTree> {
    Planter::new(data, target, shape, job).unwrap().plant(&bags(data.rows(), seeds)).unwrap()
}

fn with_forest<T>(
    data: &Predictors,
    trees: &[NewTree],
    job: &Job,
    work: impl Fn(&Forest) -> T,
) -> T {
    let levels = &Vec::from_iter(data.columns().iter().map(|column| column.scale.levels()));
    let positions = &Vec::from_iter((0..levels.len()).map(Some));
    let trees = Vec::from_iter(trees.iter().map(NewTree::stored));
    work(&Forest::new(&trees, Layout { levels, positions, vote: None }, data, job).unwrap())
}

/// The side of a row, from the definition of the stored form.
pub(super) fn goes_left(tree: &StoredTree, node: usize, data: &Predictors, row: Row) -> bool {
    let column = data.columns()[tree.columns[node].unsigned_abs() as usize - 1];
    let (x, value) = (column.values.get(row), tree.values[node]);
    match column.scale.levels() {
        _ if x.is_nan() => tree.columns[node] > 0,
        None => x <= value,
        Some(..=53) => value as u64 >> (x as u32 - 1) & 1 == 1,
        Some(_) => tree.list(value.abs() as i32).unwrap().contains(&(x as i32)) == (value > 0.0),
    }
}

/// The draws that reach each node.
pub(super) fn draws_by_node(tree: &StoredTree, data: &Predictors, seed: u64) -> Vec<Vec<Row>> {
    let counts = bags(data.rows(), &[seed]).draw(0).counts;
    let mut draws = vec![Vec::new(); tree.size()];
    draws[0].extend((0..).zip(counts).flat_map(|(row, count)| vec![row; count as usize]));
    for node in 0..tree.size() {
        if let Some([left, right]) = tree.children(node) {
            (draws[left], draws[right]) =
                draws[node].iter().partition(|&&row| goes_left(tree, node, data, row));
        }
    }
    draws
}

#[test]
fn rows_reach_the_leaf_that_holds_them_alone_or_together() {
    let labels = Vec::from_iter(independent_rows(400, 1).map(|row| row as i32 % 70 + 1));
    for seed in 0..6 {
        let (table, job) = (Table::random(seed, 400), Job::default());
        let mut columns = numbers_and_sets(&table).columns().to_vec();
        columns.push(Column { values: Values::Integer(&labels), scale: Scale::Nominal(70) });
        let data = Predictors::new(columns, 400).unwrap();
        let y =
            Vec::from_iter(table.signal.iter().zip(&labels).map(|(y, l)| y + f64::from(l % 3 * 3)));
        let trees =
            plant(&data, Target::Numbers(&y), Shape { node_size: 5, ..SHAPE }, &[seed], &job);
        let (tree, mut sizes) = (trees[0].stored(), trees[0].draws.iter());
        assert!(!tree.pool.is_empty());
        with_forest(&data, &trees, &job, |forest| {
            assert_eq!(tree.check(&forest.layout), Ok(()));
            let keys = forest.router.keys(0..400, 400).unwrap();
            let walked = forest.router.walk_together(&[tree, tree], &keys, 400).unwrap();
            assert_eq!(walked[..400], walked[400..]);
            for (leaf, draws) in draws_by_node(&tree, &data, seed).iter().enumerate() {
                let ends_here = |&row: &Row| walked[row as usize] as usize == leaf;
                assert_eq!(draws.iter().all(ends_here), tree.columns[leaf] == 0);
                // Enough copies of the rows are divided all the way down.
                let cases = [(1, 1), (400, 1), (400, 30)].into_iter();
                for (expected_rows, copies) in cases.filter(|_| tree.columns[leaf] == 0) {
                    let route = forest.router.route(tree, expected_rows).unwrap();
                    let [mut rows, mut leaves] = [(); 2].map(|()| draws.repeat(copies));
                    route.descend((&keys, 400), &mut rows, &mut leaves).unwrap();
                    assert!(leaves.iter().all(|&reached| reached as usize == leaf));
                }
            }
        });
        for (leaf, draws) in draws_by_node(&tree, &data, seed).iter().enumerate() {
            if tree.columns[leaf] == 0 {
                let mean =
                    draws.iter().map(|&row| y[row as usize]).sum::<f64>() / draws.len() as f64;
                assert!((tree.values[leaf] - mean).abs() < 1e-12);
                assert!(draws.contains(&(tree.links[leaf] as Row - 1)));
                assert_eq!(sizes.next(), Some(&(draws.len() as i32)));
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let (table, seeds) = (Table::random(1, 600), Vec::from_iter(0..70));
    let (data, y, bags) = (numbers_and_sets(&table), &table.signal, bags(600, &seeds));
    let results = |job: &Job| {
        let trees = plant(&data, Target::Numbers(y), SHAPE, &seeds, job);
        let figures = with_forest(&data, &trees, job, |forest| {
            let [mut means, mut votes] = [1, 0].map(|width| Array2::zeros((width, 600)));
            let totals = Totals {
                sums: means.view_mut(),
                votes: votes.view_mut(),
                keeps_running_means: false,
            };
            let tally =
                forest.tally(Some(&bags), Some(Truth { values: y, responses: Some(y) }), totals);
            (tally.unwrap(), means, forest.permute(&bags, Target::Numbers(y), 1, None).unwrap())
        });
        Ok((trees, figures))
    };
    assert_eq!(Job::run(3, || (), |_| true, results), results(&Job::default()));
}

#[test]
fn a_limit_on_leaves_keeps_the_top_of_the_full_tree() {
    let table = Table::random(2, 300);
    let splits = |max_leaves| {
        let (data, shape) = (numbers_and_sets(&table), Shape { max_leaves, ..SHAPE });
        let tree = &plant(&data, Target::Numbers(&table.signal), shape, &[7], &Job::default())[0];
        let nodes = tree.stored().breadth_first().unwrap().into_iter();
        Vec::from_iter(nodes.map(|i| (tree.columns[i], tree.values[i])).filter(|node| node.0 != 0))
    };
    let all = splits(None);
    for leaves in [1, 2, 3, 10, 100, 170, 10_000] {
        assert_eq!(splits(Some(leaves)), all[..all.len().min(leaves - 1)]);
    }
}

#[test]
fn draws_respect_strata_weights_and_groups() {
    let weights = Weights(Some(&[1.0, 0.0, 3.0, 1e308, 1e308, 1.0]));
    let strata = Some(&[1, 1, 1, 2, 2, 3][..]);
    let draw = |draws: &[usize], replace, groups| {
        let sampling = Sampling { rows: 6, strata, groups, draws, replace, weights };
        Bags::new(&sampling, &[1]).map(|bags| bags.draw(0).counts)
    };
    assert_eq!(draw(&[2, 2, 0], false, None).unwrap(), [1, 0, 1, 1, 1, 0]);
    assert!(draw(&[3, 2, 0], false, None).is_err());
    let counts = draw(&[4000, 10, 7], true, None).unwrap();
    assert!(counts[0].abs_diff(1000) < 100);
    assert_eq!([counts[1], counts[3] + counts[4], counts[5]], [0, 10, 7]);
    assert_eq!(draw(&[2, 3, 1], true, Some(&[1, 1, 1, 2, 2, 3])).unwrap(), [2, 0, 2, 3, 3, 1]);
}

#[test]
fn a_damaged_tree_is_refused_whole_and_where_a_row_meets_it() {
    let number = Column { values: Values::Real(&[9.0]), scale: Scale::Numeric };
    let factor = Column { values: Values::Integer(&[2]), scale: Scale::Nominal(60) };
    let data = Predictors::new(vec![number, factor], 1).unwrap();
    let read = |columns: &[i32], values: &[f64], links: &[i32], pool: &[i32]| -> [Result<()>; 2] {
        let (columns, values, links, pool) =
            (columns.into(), values.into(), links.into(), pool.into());
        let tree =
            NewTree { columns, values, links, pool, draws: vec![1, 1], ..NewTree::default() };
        with_forest(&data, &[tree], &Job::default(), |forest| {
            let predicted = forest.predict_each(Array2::zeros((1, 1)).view_mut());
            [forest.trees[0].check(&forest.layout), predicted]
        })
    };
    assert_eq!(read(&[-2, 0, 0], &[1.0, 1.0, 1.0], &[2, 1, 1], &[1, 3]), [Ok(()), Ok(())]);
    let broken = [
        read(&[], &[], &[], &[]),
        read(&[1, 0, 0], &[0.5, 1.0], &[2, 1, 1], &[]),
        read(&[i32::MIN, 0, 0], &[0.5, 1.0, 1.0], &[2, 1, 1], &[]),
        read(&[1, 0, 0], &[f64::NAN, 1.0, 1.0], &[2, 1, 1], &[]),
        read(&[1, 0, 0], &[0.5, 1.0, f64::NAN], &[2, 1, 1], &[]),
        read(&[1, 0, 0], &[0.5, 1.0, 1.0], &[0, 1, 1], &[]),
        read(&[1, 0, 0], &[0.5, 1.0, 1.0], &[3, 1, 1], &[]),
        read(&[1, 0, 1], &[0.5, 1.0, 1.0], &[2, 1, -2], &[]),
        read(&[2, 0, 0], &[3.0, 1.0, 1.0], &[2, 1, 1], &[1, 3]),
        read(&[2, 0, 0], &[1.0, 1.0, 1.0], &[2, 1, 1], &[2, 3]),
    ];
    assert!(broken.as_flattened().iter().all(|read| matches!(read, Err(Error::Damaged(_)))));
}
