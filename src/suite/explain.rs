//! Why each test stayed or went.

use rayon::prelude::*;

use super::coverage::{Claim, TestId};
use super::line::Line;
use super::minimize::{Minimized, Objective, Request};
use super::relation::{Pair, Product, Suite, Witness};
use super::roles::{Role, Roles};
use super::rows::{Class, Classes, Rows};
use crate::cover::{Instance, Sets, greedy, irredundant};
use crate::error::Result;
use crate::sat::Query;
use crate::{Limits, OutOfTime};

/// Why a test is in a result, or is not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It stayed, because no other test of the result covers this pair. For `executions`: no other
    /// test that runs on that product. With redundancy: too few others.
    Needed(Pair),
    /// It stayed on request.
    Kept,
    /// It stayed because a heuristic took it, though later choices cover all that it does.
    Spare,
    /// It went, and these tests of the result cover all its pairs. None if it has no pair.
    Replaced(Vec<TestId>),
    /// It went on request.
    Excluded,
    /// It went for a budget or a target, and this pair of its own is given up.
    GivenUp(Pair),
}

/// The reason for each of `tests`. The limits matter only where the products are not listed.
pub fn explain(
    suite: &Suite,
    request: &Request,
    result: &Minimized,
    tests: &[TestId],
    limits: &Limits,
) -> Result<Result<Vec<Reason>, OutOfTime>> {
    let roles = Roles::new(suite, &request.keep, &request.exclude)?;
    if let Some(line) = &suite.line {
        return Ok(explain_unlisted(
            suite,
            line,
            &roles,
            &suite.mask(&result.selection.tests),
            tests,
            limits,
        ));
    }
    let classes = Classes::new(suite);
    let rows = Rows::of_suite(suite, &classes, &roles);
    let chosen = suite.mask(&result.selection.tests);
    let columns = rows.instance.columns.iter().zip(&chosen);
    let chosen_columns: Sets = columns
        .map(|(own, &chosen)| own[..if chosen { own.len() } else { 0 }].iter().copied())
        .collect();
    let coverers = chosen_columns.transposed(rows.instance.rows);

    let mut needs = vec![None; chosen.len()];
    let times = result.aim.redundancy();
    note_needs(&rows, &result.selection.tests, times, &mut needs);
    if let (Objective::Executions, Some(plan)) = (result.objective, &result.selection.plan) {
        let of_class = |class: &Class, claims: &[&Claim]| {
            Rows::of_product(suite, class.product, claims, &roles)
        };
        classes.for_each(suite, of_class, |class, rows| {
            note_needs(&rows, plan.tests_on(class.product), times, &mut needs)
        });
    }
    let reason = |&test: &TestId| match roles.of(test) {
        Role::Kept => Reason::Kept,
        Role::Excluded => Reason::Excluded,
        Role::Free if chosen[test.index()] => {
            needs[test.index()].clone().map_or(Reason::Spare, Reason::Needed)
        }
        Role::Free => {
            let own = rows.instance.column(test.0);
            match own.iter().find(|&&row| coverers[row as usize].is_empty()) {
                Some(&row) => Reason::GivenUp(rows.pairs[row as usize].clone()),
                None => Reason::Replaced(stand_ins(own, &coverers)),
            }
        }
    };
    Ok(Ok(tests.par_iter().map(reason).collect()))
}

fn explain_unlisted(
    suite: &Suite,
    line: &Line,
    roles: &Roles,
    chosen: &[bool],
    tests: &[TestId],
    limits: &Limits,
) -> Result<Vec<Reason>, OutOfTime> {
    let (requirements, mut oracle) = (line.requirements(suite), line.oracle());
    let mut shares = vec![Vec::new(); chosen.len()];
    for requirement in &requirements {
        requirement
            .options
            .iter()
            .for_each(|&(test, scope)| shares[test.index()].push((requirement, scope)));
    }
    // A pair of `test` that the tests `others`, in ascending order, do not cover.
    let mut missed = |test: TestId, others: &[TestId]| {
        for &(requirement, scope) in &shares[test.index()] {
            limits.check()?;
            let taken =
                requirement.options.iter().filter(|(other, _)| others.binary_search(other).is_ok());
            let denied = line.cubes(
                taken.map(|&(_, scope)| scope).chain(requirement.covered_otherwise.iter().copied()),
            );
            if let Some(flips) = oracle.find(
                &line.base,
                Query { denied: &denied, ..Query::assuming(line.cube(scope)) },
                limits,
            )? {
                return Ok(Some(Pair {
                    goal: requirement.goal,
                    product: Product::Witness(Witness(flips.into())),
                }));
            }
        }
        Ok(None)
    };
    let reason = |&test: &TestId| {
        let options = shares[test.index()].iter().flat_map(|(requirement, _)| &requirement.options);
        let mut others: Vec<TestId> = options
            .map(|&(other, _)| other)
            .filter(|&other| other != test && chosen[other.index()])
            .collect();
        others.sort_unstable();
        others.dedup();
        Ok(match roles.of(test) {
            Role::Kept => Reason::Kept,
            Role::Excluded => Reason::Excluded,
            Role::Free if chosen[test.index()] => {
                missed(test, &others)?.map_or(Reason::Spare, Reason::Needed)
            }
            Role::Free => {
                for position in (0..others.len()).rev() {
                    let other = others.remove(position);
                    if missed(test, &others)?.is_some() {
                        others.insert(position, other);
                    }
                }
                Reason::Replaced(others)
            }
        })
    };
    tests.iter().map(reason).collect()
}

/// Gives each of `tests` that has no pair yet one that at most `times` of them cover.
fn note_needs(rows: &Rows, tests: &[TestId], times: u32, needs: &mut [Option<Pair>]) {
    let own: Sets = tests.iter().map(|test| rows.instance.column(test.0).iter().copied()).collect();
    let covering = own.frequencies(rows.instance.rows);
    for (test, own) in tests.iter().zip(own.iter()) {
        let alone = own.iter().find(|&&row| covering[row as usize] <= times);
        if needs[test.index()].is_none() {
            needs[test.index()] = alone.map(|&row| rows.pairs[row as usize].clone());
        }
    }
}

/// A few tests that cover `rows`, given each row's `coverers` in ascending order.
fn stand_ins(rows: &[u32], coverers: &Sets) -> Vec<TestId> {
    /// Candidates come from the rarest open rows, since a common row can have thousands.
    const CANDIDATES_PER_ROW: usize = 16;

    let covers = |test: u32, row: u32| coverers[row as usize].binary_search(&test).is_ok();
    let mut open = rows.to_vec();
    open.sort_by_key(|&row| coverers[row as usize].len());
    let mut candidates: Vec<u32> = Vec::new();
    while let Some(&rarest) = open.first() {
        let new = &coverers[rarest as usize];
        let new = &new[..new.len().min(CANDIDATES_PER_ROW)];
        candidates.extend(new);
        open.retain(|&row| row != rarest && !new.iter().any(|&test| covers(test, row)));
    }
    let own_rows =
        |&test: &u32| (0..rows.len() as u32).filter(move |&row| covers(test, rows[row as usize]));
    let columns = candidates.iter().map(own_rows).collect();
    let instance = Instance { rows: rows.len(), columns, costs: vec![1; candidates.len()] };
    let cover = irredundant(&instance, greedy(&instance));
    let mut tests: Vec<TestId> =
        cover.into_iter().map(|column| TestId(candidates[column as usize])).collect();
    tests.sort_unstable();
    tests
}
