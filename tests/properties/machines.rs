//! Generated and replaced suites against a list of all paths of small random machines.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::{Algorithm, Instance, solve};
use suitecut::formats::{read_machine, read_model};
use suitecut::generate::{Given, MaxLength, Request, Test, generate, replace};
use suitecut::machine::{Criterion, Machine};
use suitecut::suite::{Objective, Products};

/// Each with the products, numbered by their bits A, B and C, on which it holds.
const CONDITIONS: [(&str, u8); 9] = [
    ("true", 0xff),
    ("true", 0xff),
    ("true", 0xff),
    ("A", 0xaa),
    ("!A", 0x55),
    ("B", 0xcc),
    ("B | C", 0xfc),
    ("!B & C", 0x30),
    ("A => C", 0xf5),
];
const CONSTRAINTS: [(&str, u8); 3] = [("A | !A", 0xff), ("A | B", 0xee), ("B <=> !C", 0x3c)];

struct Step {
    from: usize,
    to: usize,
    condition: usize,
    /// The value that the variable must have, and what is added to it.
    guard: Option<i8>,
    change: i8,
}

struct Case {
    steps: Vec<Step>,
    constraint: usize,
    criterion: Criterion,
    bound: usize,
}

/// (goal, product) pairs.
type Pairs = BTreeSet<(String, u8)>;

impl Case {
    fn new(rng: &mut Rng) -> Self {
        let (states, has_variable) = (rng.usize(1..=4), rng.bool());
        let step = |number| Step {
            from: if number == 0 { 0 } else { rng.usize(..states) },
            to: rng.usize(..states),
            condition: rng.usize(..CONDITIONS.len()),
            guard: (has_variable && rng.u8(..3) == 0).then(|| rng.i8(0..=2)),
            change: if has_variable { rng.i8(-1..=1) } else { 0 },
        };
        let steps = (0..3 + states).map(step).collect();
        let criterion =
            [Criterion::States, Criterion::Transitions, Criterion::Pairs][rng.usize(..3)];
        Self { steps, constraint: rng.usize(..3), criterion, bound: rng.usize(1..=5) }
    }

    /// With `idle` features the products are too many to list.
    fn read(&self, idle: usize) -> (Machine, Products) {
        let mut text = "var x: 0..2 = 0\nstart s0\n".to_owned();
        for (number, Step { from, to, condition, guard, change }) in self.steps.iter().enumerate() {
            let guard = guard.map_or(String::new(), |value| format!("when x = {value}"));
            let condition = CONDITIONS[*condition].0;
            text += &format!(
                "e{number}: s{from} -> s{to} for {condition} {guard} do x := x + {change}\n"
            );
        }
        let idle: String = (0..idle).map(|number| format!("   F{number}\n")).collect();
        let constraint = CONSTRAINTS[self.constraint].0;
        let model = format!(
            "features\n R\n  optional\n   A\n   B\n   C\n{idle}constraints\n {constraint}\n"
        );
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str, text| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let machine = read_machine(&path("m.fsm", text), &mut Vec::new()).unwrap();
        (machine, read_model(&path("m.uvl", model), &mut Vec::new()).unwrap().into())
    }

    /// Every path within the bound, with what it covers.
    fn paths(&self) -> BTreeMap<Vec<usize>, Pairs> {
        let mut all = BTreeMap::new();
        let mut pending = vec![(Vec::new(), 0, 0, CONSTRAINTS[self.constraint].1)];
        while let Some((path, state, value, products)) = pending.pop() {
            for (number, step) in self.steps.iter().enumerate() {
                let (products, next) =
                    (products & CONDITIONS[step.condition].1, value + step.change);
                let fires = step.from == state && step.guard.is_none_or(|wanted| wanted == value);
                if fires && products != 0 && (0..=2).contains(&next) && path.len() < self.bound {
                    let path = [&path[..], &[number]].concat();
                    let goals = self.goals(&path);
                    let own = (0..8).filter(|product| products >> product & 1 == 1);
                    let pairs = own
                        .flat_map(|product| goals.iter().map(move |goal| (goal.clone(), product)));
                    all.insert(path.clone(), pairs.collect());
                    pending.push((path, step.to, next, products));
                }
            }
        }
        all
    }

    fn goals(&self, path: &[usize]) -> Vec<String> {
        match self.criterion {
            Criterion::States => {
                let states = path.iter().map(|&step| self.steps[step].to).chain([0]);
                states.map(|state| format!("s{state}")).collect()
            }
            Criterion::Transitions => path.iter().map(|step| format!("e{step}")).collect(),
            Criterion::Pairs => {
                path.windows(2).map(|two| format!("e{}>e{}", two[0], two[1])).collect()
            }
        }
    }

    fn request(&self, objective: Objective) -> Request {
        let max_length = MaxLength::Steps(self.bound.try_into().unwrap());
        Request { criterion: self.criterion, objective, max_length }
    }
}

fn least(paths: &BTreeMap<Vec<usize>, Pairs>, wanted: &Pairs, by_steps: bool) -> usize {
    let column = |(path, pairs): (&Vec<usize>, &Pairs)| {
        let rows = (0..).zip(wanted).filter(|(_, pair)| pairs.contains(pair)).map(|(row, _)| row);
        (if by_steps { path.len() as u128 } else { 1 }, rows.collect())
    };
    let instance = Instance::new(wanted.len() as u32, paths.iter().map(column)).unwrap();
    solve(&instance, Algorithm::Exact, &Limits::default()).cost as usize
}

/// It panics on a test that is no path.
fn covered(paths: &BTreeMap<Vec<usize>, Pairs>, tests: &[Test]) -> Pairs {
    let steps = |test: &Test| Vec::from_iter(test.path.iter().flatten().map(|step| step.index()));
    tests.iter().flat_map(|test| paths[&steps(test)].clone()).collect()
}

proptest! {
    #![proptest_config(crate::cases(150))]

    #[test]
    fn a_generated_suite_is_complete_and_least(seed: u64) {
        let case = Case::new(&mut Rng::with_seed(seed));
        let paths = case.paths();
        let all: Pairs = paths.values().flatten().cloned().collect();
        let on = |product| all.iter().filter(|pair| pair.1 == product).cloned().collect();
        let runs = (0..8).map(|product| least(&paths, &on(product), false)).sum();
        let (tests, steps) = (least(&paths, &all, false), least(&paths, &all, true));
        for (objective, idle, optimum) in [
            (Objective::Tests, 0, tests),
            (Objective::Tests, 11, tests),
            (Objective::Cost, 11 * (seed as usize % 2), steps),
            (Objective::Executions, 0, runs),
        ] {
            let (machine, products) = case.read(idle);
            let suite = generate(&machine, products, &case.request(objective), &Limits::default()).unwrap().suite;
            prop_assert_eq!(&covered(&paths, &suite.tests), &all);
            prop_assert_eq!((suite.value, suite.lower_bound), (optimum, optimum), "{:?}", objective);
        }
    }

    #[test]
    fn replacing_keeps_every_pair_and_bounds_truly(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let case = Case::new(&mut rng);
        let paths = case.paths();
        let chosen = rng.choose_multiple(&paths, 6);
        let given = |(number, (path, _)): (usize, &(&Vec<usize>, _))| Given {
            name: format!("old{number}"),
            path: Some(path.iter().map(|step| format!("e{step}")).collect()),
            ..Given::default()
        };
        let tests: Vec<Given> = chosen.iter().enumerate().map(given).collect();
        let before: Pairs = chosen.iter().flat_map(|(_, pairs)| (*pairs).clone()).collect();
        let (machine, products) = case.read(11 * (seed as usize % 2));
        let result = replace(&machine, products, &tests, &case.request(Objective::Tests), &Limits::default()).unwrap();
        prop_assert!(covered(&paths, &result.suite.tests).is_superset(&before));
        prop_assert_eq!(result.suite.value + result.changes.len(), tests.len());
        prop_assert!(result.suite.lower_bound <= least(&paths, &before, false));
    }
}
