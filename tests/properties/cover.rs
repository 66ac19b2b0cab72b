//! The set-cover solver alone.

use std::time::{Duration, Instant};

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::{Algorithm, Cost, Instance, Solution, solve};

/// Each row has `per_row` columns, so that the reductions leave work for the search.
fn random_instance(seed: u64, rows: u32, width: usize, per_row: usize, kind: u8) -> Instance {
    let mut rng = Rng::with_seed(seed);
    let mut cost = || match kind {
        0 => 1,
        1 => rng.u128(0..4),
        2 => rng.u128(10..30),
        3 => 10u128.pow(18) + rng.u128(0..3),
        _ => rng.u128(0..4) * 10u128.pow(rng.u32(0..3) * 15) + rng.u128(0..2),
    };
    let mut columns: Vec<(Cost, Vec<u32>)> = (0..width).map(|_| (cost(), Vec::new())).collect();
    for row in 0..rows {
        (0..per_row).for_each(|_| columns[rng.usize(..width)].1.push(row));
    }
    Instance::new(rows, columns).unwrap()
}

fn covers(instance: &Instance, columns: &[u32]) -> bool {
    let mut covered = vec![false; instance.height()];
    columns
        .iter()
        .flat_map(|&column| instance.column(column))
        .for_each(|&row| covered[row as usize] = true);
    !covered.contains(&false)
}

/// Tries every column for the first open row. There are at most 64 rows.
fn brute_force(instance: &Instance, open: u64, banned: u64) -> Option<Cost> {
    if open == 0 {
        return Some(0);
    }
    let (mut best, mut banned) = (None, banned);
    for column in 0..instance.width() as u32 {
        let rows = instance.column(column).iter().fold(0u64, |rows, row| rows | 1 << row);
        if banned >> column & 1 == 0 && rows >> open.trailing_zeros() & 1 == 1 {
            banned |= 1 << column;
            let rest = brute_force(instance, open & !rows, banned);
            best =
                best.into_iter().chain(rest.map(|rest| rest + instance.cost_of(&[column]))).min();
        }
    }
    best
}

fn on_threads(threads: usize, instance: &Instance) -> Solution {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| solve(instance, Algorithm::Exact, &Limits::default()))
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn exact_and_ilp_equal_brute_force(seed: u64, rows in 1..50u32, width in 2..20usize, kind in 0..5u8) {
        let instance = random_instance(seed, rows, width, 4, kind);
        let optimum = brute_force(&instance, (1 << rows) - 1, 0).unwrap();
        for algorithm in Algorithm::HEURISTICS.into_iter().chain([Algorithm::Exact, Algorithm::Ilp]) {
            let solution = solve(&instance, algorithm, &Limits::default());
            prop_assert!(covers(&instance, &solution.columns));
            prop_assert!(solution.lower_bound <= optimum && optimum <= solution.cost);
            if algorithm.is_exact() {
                prop_assert_eq!((solution.cost, solution.lower_bound), (optimum, optimum), "{:?}", algorithm);
                for position in 0..solution.columns.len() {
                    let mut fewer = solution.columns.clone();
                    fewer.remove(position);
                    prop_assert!(!covers(&instance, &fewer));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::cases(20))]

    #[test]
    fn exact_equals_ilp_where_it_must_branch(seed: u64, kind in 0..3u8) {
        let instance = random_instance(seed, 110, 55, 5, kind);
        let (exact, ilp) = (on_threads(2, &instance), solve(&instance, Algorithm::Ilp, &Limits::default()));
        prop_assert!(exact.is_optimal() && ilp.is_optimal());
        prop_assert_eq!(exact.cost, ilp.cost);
    }
}

#[test]
fn the_cover_does_not_depend_on_the_threads() {
    for seed in 0..4 {
        let instance = random_instance(seed, 130, 60, 5, 2 * (seed % 2) as u8);
        assert_eq!(on_threads(1, &instance), on_threads(3, &instance));
    }
}

#[test]
fn at_the_limit_the_cover_is_valid_and_not_called_optimal() {
    let instance = random_instance(1, 2000, 600, 6, 0);
    for (algorithm, milliseconds) in
        [(Algorithm::Exact, 0), (Algorithm::Exact, 100), (Algorithm::Ilp, 100)]
    {
        let start = Instant::now();
        let solution = solve(
            &instance,
            algorithm,
            &Limits::default().with_time(Duration::from_millis(milliseconds)),
        );
        assert!(covers(&instance, &solution.columns) && !solution.is_optimal());
        assert!(start.elapsed() < Duration::from_secs(30), "the limit was ignored");
    }
}
