//! Tables of tests that are paths of a behaviour model, or sentences of a grammar.

use std::io::{self, Write};
use std::path::Path;

use super::Notes;
use super::detect::{Format, read_file};
use super::source::{Source, utf8};
use super::table::{Header, Table, TableWriter};
use crate::error::{Error, Place, Result, excerpt};
use crate::generate::{Given, Test};
use crate::machine::Machine;
use crate::suite::{Claim, Coverage};

/// Reads tests with a `path` or a `covers` column, any other coverage table, or a line per test.
pub fn read_paths(path: &Path, notes: &mut Notes) -> Result<Vec<Given>> {
    Source::read(path, |source| {
        let has = |column| Header::find(&source, column).is_some_and(|header| header.width > 1);
        let tests = if has("test") && (has("path") || has("covers")) {
            Table::read(source, "test", rows)?
        } else {
            claims(read_file(source, Some(Format::Lists), &[], notes)?, path)?
        };
        let mut names = foldhash::HashSet::default();
        match tests.iter().find(|test| !names.insert(&test.name)) {
            Some(test) => {
                Err(Error::new(format!("the test `{}` is given twice", excerpt(&test.name)))
                    .with_remedy("give each test one row, with one condition")
                    .at(&test.place))
            }
            None if tests.is_empty() => {
                Err(Error::new("the table has no rows").with_remedy("add a row for each test"))
            }
            None => Ok(tests),
        }
    })
}

fn by_product() -> Error {
    Error::new("these tests are given product by product")
        .with_remedy("give each test a `condition` instead")
}

fn rows(table: &mut Table) -> Result<Vec<Given>> {
    let columns = [table.column("condition")?, table.column("covers")?, table.column("path")?];
    if table.column("product")?.is_some() {
        return Err(by_product());
    }
    for column in table.other_columns(&columns) {
        table.refuse_misspelling(column, &["condition", "covers", "path"])?;
    }
    let mut tests = Vec::new();
    while table.advance()? {
        let [condition, covers, path] = columns.map(|column| utf8(table.optional(column)));
        let words = |cell: &str| cell.split_whitespace().map(str::to_owned).collect();
        let filled = |cell: &&str| !cell.is_empty();
        tests.push(Given {
            name: table.text(table.key)?.to_owned(),
            condition: Some(condition?).filter(filled).map(str::to_owned),
            covers: words(covers?),
            path: Some(path?).filter(filled).map(words),
            place: table.place(),
        });
    }
    Ok(tests)
}

fn claims(coverage: Coverage, file: &Path) -> Result<Vec<Given>> {
    let given = |claim: &Claim| {
        let (scope, _) =
            coverage.scopes.get_index(claim.scope as usize).expect("a claim has a scope");
        scope.product.as_ref().map_or(Ok(()), |_| Err(by_product()))?;
        Ok(Given {
            name: coverage.tests.name(claim.test.0).to_owned(),
            condition: scope.condition.clone(),
            covers: claim.goals.iter().map(|goal| coverage.goals.name(goal.0).to_owned()).collect(),
            path: None,
            place: Place { file: Some(file.to_owned()), line: None },
        })
    };
    coverage.claims.iter().map(given).collect()
}

/// Writes a suite table. If every test has a path, its number of steps is its cost.
pub fn write_paths(out: &mut dyn Write, machine: &Machine, tests: &[Test]) -> io::Result<()> {
    let has_costs = tests.iter().all(|test| test.path.is_some());
    let mut table = TableWriter::new(out);
    let mut row = |[test, cost, condition, covers, path]: [&str; 5]| {
        table.row(
            [test].into_iter().chain(has_costs.then_some(cost)).chain([condition, covers, path]),
        )
    };
    row(["test", "cost", "condition", "covers", "path"])?;
    for Test { name, condition, goals, path } in tests {
        let ids: Vec<&str> = path.iter().flatten().map(|&step| machine.id(step)).collect();
        row([name, &ids.len().to_string(), condition, &goals.join(" "), &ids.join(" ")])?;
    }
    table.finish()
}

/// Writes a suite table of (sentence, goals). A test's cost is its number of events.
pub fn write_sentences(
    out: &mut dyn Write,
    tests: &[(Vec<String>, Vec<String>)],
) -> io::Result<()> {
    let mut table = TableWriter::new(out);
    table.row(["test", "cost", "covers", "path"])?;
    for (number, (sentence, goals)) in (1..).zip(tests) {
        table.row([
            &*format!("t{number}"),
            &sentence.len().to_string(),
            &goals.join(" "),
            &sentence.join(" "),
        ])?;
    }
    table.finish()
}
