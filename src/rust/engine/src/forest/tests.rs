//! Properties of whole forests. R's tests compare them with the original's.

use ndarray::Array2;

use super::*;
use crate::data::{Column, Predictors, Row, Scale, Values, Weights};
use crate::runtime::{Error, Job, Result};
use crate::testing::Table;
use crate::tree::Trend::{Falling, Free, Rising};

const SHAPE: Shape =
    Shape { columns_per_node: 3, node_size: 1, max_leaves: None, max_depth: None, monotone: None };

fn bags(rows: usize, seeds: &[u64]) -> Bags<'_> {
    let (weights, draws) = (Weights::default(), &[rows]);
    let sampling = Sampling { rows, strata: None, groups: None, draws, replace: true, weights };
    Bags::new(&sampling, seeds).unwrap()
}

/// Forests cut ordered factors as numbers.
fn numbers_and_sets(table: &Table) -> Predictors<'_> {
    let mut columns = table.predictors().columns().to_vec();
    for column in columns.iter_mut().filter(|column| matches!(column.scale, Scale::Ordinal(_))) {
        column.scale = Scale::Numeric;
    }
    Predictors::new(columns, table.signal.len()).unwrap()
}

fn plant(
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
fn goes_left(tree: &StoredTree, node: usize, data: &Predictors, row: Row) -> bool {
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
fn draws_by_node(tree: &StoredTree, data: &Predictors, seed: u64) -> Vec<Vec<Row>> {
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

/// Judges splits from their definitions. A response is a vector per row.
struct BruteForce<'a> {
    vectors: &'a [Vec<f64>],
    draws: &'a [Row],
}

impl BruteForce<'_> {
    fn sum(&self, draws: impl Iterator<Item = Row>) -> (f64, Vec<f64>) {
        draws.fold((0.0, vec![0.0; self.vectors[0].len()]), |(count, mut sums), row| {
            sums.iter_mut().zip(&self.vectors[row as usize]).for_each(|(sum, y)| *sum += y);
            (count + 1.0, sums)
        })
    }

    fn score(&self, draws: impl Iterator<Item = Row>) -> f64 {
        let (count, sums) = self.sum(draws);
        sums.iter().map(|sum| sum * sum / count.max(1.0)).sum()
    }

    fn gain(&self, is_left: impl Fn(Row) -> bool) -> f64 {
        let side =
            |left| self.score(self.draws.iter().copied().filter(|&row| is_left(row) == left));
        side(true) + side(false) - self.score(self.draws.iter().copied())
    }

    fn distinct(&self, column: &Column) -> Vec<f64> {
        let mut values = Vec::from_iter(self.draws.iter().map(|&row| column.values.get(row)));
        values.sort_by(f64::total_cmp);
        values.dedup_by(|a, b| a.to_bits() == b.to_bits());
        values
    }

    fn discount(&self, column: &Column) -> f64 {
        let levels = self.distinct(column);
        if column.scale.levels().is_none() || levels.len() <= 2 {
            return 1.0;
        }
        let holding = |level: f64| {
            let holds = move |&row: &Row| column.values.get(row).to_bits() == level.to_bits();
            Vec::from_iter(self.draws.iter().copied().filter(holds))
        };
        let repeats = |draws: &[Row]| {
            draws.chunk_by(|a, b| a == b).map(|run| run.len().pow(2)).sum::<usize>() as f64
                / draws.len() as f64
        };
        let whole = self.score(self.draws.iter().copied());
        let total =
            self.draws.iter().map(|&row| self.score([row].into_iter())).sum::<f64>() - whole;
        let between =
            levels.iter().map(|&l| self.score(holding(l).into_iter())).sum::<f64>() - whole;
        let excess =
            levels.iter().map(|&l| repeats(&holding(l))).sum::<f64>() - repeats(self.draws);
        let charged = (levels.len() as f64 - 2.0) / (levels.len() as f64 - 1.0);
        1.0 - charged * total * excess / (self.draws.len() as f64 - repeats(self.draws)) / between
    }

    /// The best discounted gain of the divisions that `allows` accepts.
    fn best(&self, column: &Column, allows: impl Fn(&dyn Fn(Row) -> bool) -> bool) -> f64 {
        let (values, x) = (self.distinct(column), |row| column.values.get(row));
        let gain =
            |is_left: &dyn Fn(Row) -> bool| if allows(is_left) { self.gain(is_left) } else { 0.0 };
        let best = if column.scale.levels().is_some() {
            let level = |row| values.iter().position(|v| v.to_bits() == x(row).to_bits()).unwrap();
            let sets = 0..1 << (values.len() - 1);
            sets.map(|set: u32| gain(&|row| set >> level(row) & 1 == 1)).fold(0.0, f64::max)
        } else {
            let cuts = values.iter().flat_map(|&cut| [(cut, false), (cut, true)]);
            let of = |(cut, holes)| gain(&|row| x(row) <= cut || (holes && x(row).is_nan()));
            cuts.map(of).fold(0.0, f64::max)
        };
        let in_order = self.cuts_in_order(column).into_iter();
        let in_order = in_order.map(|cut| gain(&|row| x(row).max(0.0) <= cut)).fold(0.0, f64::max);
        if best > 1e-9 { (best * self.discount(column)).max(in_order) } else { 0.0 }
    }

    /// The cuts in a factor's own order that have no discount. A missing level has the code 0.
    fn cuts_in_order(&self, column: &Column) -> Vec<f64> {
        let codes = self.distinct(column).into_iter().map(|code| code.max(0.0));
        let span = codes.clone().fold(0.0, f64::max) - codes.clone().fold(f64::MAX, f64::min);
        let is_tried = column.scale.levels().is_some() && span < 16.0 && self.vectors[0].len() <= 2;
        codes.filter(|_| is_tried).collect()
    }
}

#[test]
fn every_split_is_the_best_that_brute_force_finds() {
    for seed in 0..36 {
        let table = Table::random(seed, [25, 120, 700][seed as usize % 3]);
        let (data, classes) = (numbers_and_sets(&table), [0, 2, 3, 7][seed as usize % 4]);
        let codes = Vec::from_iter(table.labels(classes.max(1)).iter().map(|&c| f64::from(c + 1)));
        let vote = Vote::new(&vec![1.0; classes.max(1)], &vec![1.0; classes.max(1)]).unwrap();
        let indicators = |&code: &f64| (1..=classes).map(|c| f64::from(c as f64 == code)).collect();
        let (target, vectors) = match classes {
            0 => (Target::Numbers(&table.signal), table.signal.iter().map(|&y| vec![y]).collect()),
            _ => (
                Target::Classes { codes: &codes, vote: &vote },
                codes.iter().map(indicators).collect::<Vec<_>>(),
            ),
        };
        let shape = Shape { columns_per_node: data.columns().len(), max_depth: Some(4), ..SHAPE };
        let tree = &plant(&data, target, shape, &[seed], &Job::default())[0];
        let (stored, mut all_gains) = (tree.stored(), 0.0);
        for (node, draws) in draws_by_node(&stored, &data, seed).iter().enumerate() {
            let Some(column) = (stored.columns[node].unsigned_abs() as usize).checked_sub(1) else {
                continue;
            };
            let brute = BruteForce { vectors: &vectors, draws };
            let is_left = |row| goes_left(&stored, node, &data, row);
            let (gain, column) = (brute.gain(is_left), &data.columns()[column]);
            let best = data.columns().iter().map(|c| brute.best(c, |_| true)).fold(0.0, f64::max);
            let is_in_order = brute.cuts_in_order(column).into_iter().any(|cut| {
                let agrees = |&row: &Row| is_left(row) == (column.values.get(row).max(0.0) <= cut);
                draws.iter().all(|row| agrees(row) == agrees(&draws[0]))
            });
            let own = if is_in_order { gain } else { gain * brute.discount(column) };
            assert!((own - best).abs() < 1e-8, "seed {seed}, node {node}: {own} for {best}");
            all_gains += gain;
        }
        assert!((tree.gains.iter().sum::<f64>() - all_gains).abs() < 1e-7);
    }
}

#[test]
fn the_best_set_of_up_to_ten_levels_is_found_for_any_classes() {
    for (seed, levels) in (0..).zip((3..=10).flat_map(|levels| [levels; 3])) {
        let (rows, classes) = [(40, 9), (150, 5), (400, 3)][seed as usize % 3];
        let noise = |seed, count| independent_rows(rows, seed).map(move |x| x % count);
        let x = Vec::from_iter(noise(seed, levels).map(|level| level as i32 + 1));
        let code = |(&x, noise): (&i32, u32)| f64::from((x as u32 * 7 + noise) % classes + 1);
        let codes = Vec::from_iter(x.iter().zip(noise(seed + 100, 2)).map(code));
        let column = Column { values: Values::Integer(&x), scale: Scale::Nominal(levels) };
        let data = Predictors::new(vec![column], x.len()).unwrap();
        let ones = vec![1.0; classes as usize];
        let target = Target::Classes { codes: &codes, vote: &Vote::new(&ones, &ones).unwrap() };
        let shape = Shape { columns_per_node: 1, max_depth: Some(1), ..SHAPE };
        let tree = &plant(&data, target, shape, &[seed], &Job::default())[0];

        let indicators =
            |&code: &f64| (1..=classes).map(|c| f64::from(f64::from(c) == code)).collect();
        let vectors = Vec::from_iter(codes.iter().map(indicators));
        let draws = draws_by_node(&tree.stored(), &data, seed).swap_remove(0);
        let brute = BruteForce { vectors: &vectors, draws: &draws };
        let gain = brute.gain(|row| goes_left(&tree.stored(), 0, &data, row));
        let best = brute.best(&column, |_| true) / brute.discount(&column);
        assert!((gain - best).abs() < 1e-8 && (tree.gains[0] - best).abs() < 1e-8, "seed {seed}");
    }
}

/// Noise leaves many bins open, and so takes several rounds of refinement.
#[test]
fn the_cut_of_a_large_node_is_the_best() {
    const ROWS: usize = 60_000;
    let noise = |seed| Vec::from_iter(independent_rows(ROWS as Row, seed).map(f64::from));
    for seed in 0..8 {
        let (x, y) = (noise(seed), noise(seed + 100));
        let classes = [ROWS, 2, 3, 5][seed as usize % 4];
        let y = Vec::from_iter(y.iter().map(|y| y % classes as f64 + 1.0));
        let column = Column { values: Values::Real(&x), scale: Scale::Numeric };
        let data = Predictors::new(vec![column], ROWS).unwrap();
        let vote = Vote::new(&vec![1.0; classes], &vec![1.0; classes]).unwrap();
        let is_number = classes == ROWS;
        let target = if is_number {
            Target::Numbers(&y)
        } else {
            Target::Classes { codes: &y, vote: &vote }
        };
        let shape = Shape { columns_per_node: 1, max_depth: Some(1), ..SHAPE };
        let tree = &plant(&data, target, shape, &[seed], &Job::default())[0];

        let mut draws = draws_by_node(&tree.stored(), &data, seed).swap_remove(0);
        draws.sort_by(|&a, &b| x[a as usize].total_cmp(&x[b as usize]));
        let add = |mut sums: [f64; 6], &row: &Row| {
            let y = y[row as usize];
            sums[if is_number { 0 } else { y as usize }] += if is_number { y } else { 1.0 };
            sums
        };
        let (all, mut left, mut best) = (draws.iter().fold([0.0; 6], add), [0.0; 6], 0.0_f64);
        for (passed, [row, next]) in (1..).zip(draws.array_windows()) {
            left = add(left, row);
            let share = f64::from(passed) / ROWS as f64;
            let square: f64 =
                left.iter().zip(all).map(|(own, all)| (own - share * all).powi(2)).sum();
            if x[*row as usize] < x[*next as usize] {
                best = best.max(square / (ROWS as f64 * share * (1.0 - share)));
            }
        }
        assert!((tree.gains[0] / best - 1.0).abs() < 1e-8, "seed {seed}");
    }
}

/// Their sums are packed in a node of up to 65,535 draws, and not in a larger one.
#[test]
fn two_classes_gain_twice_what_their_codes_do_as_numbers() {
    let vote = Vote::new(&[1.0; 2], &[1.0; 2]).unwrap();
    for (seed, rows) in (0..).zip([65_535, 65_536].repeat(6)) {
        let noise = |seed, most| independent_rows(rows, seed).map(move |x| (x % most) as i32 + 1);
        let (levels, is_factor) = [(rows, false), (12, true), (40, true)][seed as usize / 2 % 3];
        let x = Vec::from_iter(noise(seed, levels));
        // The second class is the common one, which fills both halves of a word, or is rare.
        let is_second = |(&x, noise): (&i32, i32)| (noise <= 2 + x % 3) == (seed < 6);
        let y = x.iter().zip(noise(seed + 100, 50)).map(is_second);
        let y = Vec::from_iter(y.map(|is_second| 1.0 + f64::from(is_second)));
        let scale = if is_factor { Scale::Nominal(levels) } else { Scale::Numeric };
        let column = Column { values: Values::Integer(&x), scale };
        let data = Predictors::new(vec![column], rows as usize).unwrap();
        let shape = Shape { columns_per_node: 1, max_depth: Some(1), ..SHAPE };
        let [classes, numbers] = [Target::Classes { codes: &y, vote: &vote }, Target::Numbers(&y)]
            .map(|target| plant(&data, target, shape, &[seed], &Job::default())[0].gains[0]);
        assert!((classes / numbers - 2.0).abs() < 1e-8, "seed {seed}");
    }
}

#[test]
fn a_monotone_split_is_the_best_in_order_and_leaves_keep_to_their_bounds() {
    for seed in 0..10 {
        let table = Table::random(seed, 250);
        let data = Predictors::new(table.predictors().columns()[..4].to_vec(), 250).unwrap();
        let (signs, y) = ([1, -1, 0, 1], &table.signal);
        let shape = Shape {
            columns_per_node: 4,
            max_depth: Some(5),
            monotone: Some(&[Rising, Falling, Free, Rising]),
            ..SHAPE
        };
        let tree = &plant(&data, Target::Numbers(y), shape, &[seed], &Job::default())[0];
        let (stored, vectors) = (tree.stored(), Vec::from_iter(y.iter().map(|&y| vec![y])));
        let mut bounds = vec![[f64::MIN, f64::MAX]; stored.size()];
        for (node, draws) in draws_by_node(&stored, &data, seed).iter().enumerate() {
            let (brute, [least, most]) = (BruteForce { vectors: &vectors, draws }, bounds[node]);
            let Some([left, right]) = stored.children(node) else {
                let (count, sums) = brute.sum(draws.iter().copied());
                assert!((stored.values[node] - (sums[0] / count).clamp(least, most)).abs() < 1e-9);
                continue;
            };
            let means = |is_left: &dyn Fn(Row) -> bool| {
                [true, false].map(|side| {
                    let (count, sums) =
                        brute.sum(draws.iter().copied().filter(|&r| is_left(r) == side));
                    sums[0] / count
                })
            };
            let best = data.columns().iter().zip(signs).map(|(column, sign)| {
                brute.best(column, |is_left| {
                    let [low, high] = means(is_left);
                    let parts_holes =
                        draws.iter().all(|&r| is_left(r) != column.values.get(r).is_nan());
                    parts_holes || (high - low) * f64::from(sign) >= 0.0
                })
            });
            let is_left = |row| goes_left(&stored, node, &data, row);
            assert!((brute.gain(is_left) - best.fold(0.0, f64::max)).abs() < 1e-8, "seed {seed}");
            let middle = means(&is_left).iter().map(|x| x.clamp(least, most)).sum::<f64>() / 2.0;
            (bounds[left], bounds[right]) =
                match signs[stored.columns[node].unsigned_abs() as usize - 1] {
                    _ if stored.values[node] == f64::INFINITY => ([least, most], [least, most]),
                    1 => ([least, middle], [middle, most]),
                    -1 => ([middle, most], [least, middle]),
                    _ => ([least, most], [least, most]),
                };
        }
    }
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
