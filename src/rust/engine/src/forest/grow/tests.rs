//! Holds a forest's splits to a brute-force search.

use crate::data::{Column, Predictors, Row, Scale, Values};
use crate::forest::tests::{SHAPE, draws_by_node, goes_left, numbers_and_sets, plant};
use crate::forest::{Shape, Target, Vote, independent_rows};
use crate::runtime::Job;
use crate::testing::Table;
use crate::tree::Trend::{Falling, Free, Rising};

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
